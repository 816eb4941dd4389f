"""Rank 0 makes the others wait in mpi4py's recv, in their own probe loop and in a reduction."""

import time

from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    for message in ("received", "probed for"):
        time.sleep(0.4)
        world.send(message, dest=1)
    total = 0
else:
    total = len(world.recv(source=0))
    while not world.Iprobe(source=0):
        pass
    total += len(world.recv(source=0))
total = world.allreduce(total)
if world.rank == 0:
    print(f"checksum={total} from {MPI.get_vendor()[0]}")
