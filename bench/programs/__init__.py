"""The parts of bench/applications.py."""
