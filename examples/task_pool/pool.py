"""A task pool of the kind that data-frame libraries build on MPI.

Rank 0 hands out chunks of a column. Each worker probes for a pickled task, sums the chunk and
sends the sum back. Usage: mpiexec -n RANKS python3 pool.py [TASKS [CHUNK_KIB]]
"""

import sys
import time
import zlib

from mpi4py import MPI

WORLD = MPI.COMM_WORLD


def serve() -> None:
    """Answers tasks until it is sent None."""
    while (chunk := WORLD.recv(source=0)) is not None:
        WORLD.send(zlib.adler32(chunk), dest=0)


def lead(tasks: int, chunk: bytes) -> None:
    """Keeps every worker busy until all tasks are done, and checks each answer."""
    expected, status = zlib.adler32(chunk), MPI.Status()
    idle, sent = list(range(1, WORLD.size)), 0
    start = time.perf_counter()
    for _ in range(tasks):
        while idle and sent < tasks:
            WORLD.send(chunk, dest=idle.pop())
            sent += 1
        if WORLD.recv(status=status) != expected:
            print(f"rank {status.source} gave a wrong sum", file=sys.stderr)
            WORLD.Abort(1)
        idle.append(status.source)
    seconds = time.perf_counter() - start
    for worker in idle:
        WORLD.send(None, dest=worker)
    name, version = MPI.get_vendor()
    print(f"{name} {'.'.join(map(str, version))}: {tasks} tasks in {seconds:.4f} s")


def main(tasks: str = "500", chunk_kib: str = "256") -> None:
    """Leads on rank 0 and serves on the others."""
    if WORLD.size < 2:
        sys.exit(__doc__)
    if WORLD.rank == 0:
        lead(int(tasks), bytes(range(256)) * 4 * int(chunk_kib))
    else:
        serve()


if __name__ == "__main__":
    main(*sys.argv[1:])
