"""A search for MPI programs that Lull changes or slows: ./dev bench harm"""
