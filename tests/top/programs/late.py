"""Rank 1 is late at one line and rank 0 at another, which waits in mpi4py's own Python."""

import time

from mpi4py import MPI
from mpi4py.util import pkl5

world = MPI.COMM_WORLD


def load():
    time.sleep(0.02 * world.rank)
    world.Barrier()  # load


def solve():
    time.sleep(0.02 * (1 - world.rank))
    pkl5.Intracomm(world).sendrecv(0, 1 - world.rank, source=1 - world.rank)  # solve


for _ in range(8):
    load()
    solve()
