#!/usr/bin/env python3
"""Write version 1 profiles of a made-up ring exchange, for testing and timing `lull report`.

Usage: tools/made_up_run.py FOLDER RANKS [EVENTS_PER_RANK]

It spells the format out apart from src/engine/profile_format.h, so a change to it fails a test.
"""

import struct
import sys
from pathlib import Path

FACTS, CALLS, PEERS, EVENTS = 1, 2, 3, 4
STEP_NS = 1_000_000
EVENTS_PER_CHUNK = 10_000


def header(rank: int, ranks: int, wall: int, body_size: int) -> bytes:
    """Of a process that ran to its end on 8 cores."""
    start = struct.pack(
        "=8sIIQQ4i", b"LULLPROF", 1, 1, 248, 248 + body_size, 100 + rank, rank, ranks, 8
    )
    return start + struct.pack("=9q16Q", 10**18, wall, wall, *[0] * 6, 255, *[0] * 15)


def chunk(kind: int, data: bytes, thread: int = 1) -> bytes:
    """One chunk with its own header."""
    return struct.pack("=IiQQqq", kind, thread, 40 + len(data), len(data), 0, 0) + data


def call(name: str, number: int, count: int, each_ns: int) -> bytes:
    """A blocking call that always takes as long."""
    histogram = [count * (bucket == each_ns.bit_length() - 1) for bucket in range(40)]
    figures = (count, count * 800, 0, 0, count, count * each_ns)
    return struct.pack("=208sII46q", name.encode(), number, 1, *figures, *histogram)


def profile(rank: int, ranks: int, events: int) -> bytes:
    """Rank 1 is slow, and the others wait for it in MPI_Allreduce."""
    steps = max(events // 2, 100)
    exchange, reduce = 20_000 + rank % 16 * 5_000, 30_000 if rank == 1 else 500_000
    calls = call("MPI_Sendrecv", 1, steps, exchange) + call("MPI_Allreduce", 2, steps, reduce)
    calls += b"".join(call(f"MPI_Other{i}", 3 + i, 1, 900) for i in range(20))
    peers = b"".join(
        struct.pack("=4q", (rank + hop) % ranks, steps, steps * 800 // hop, 0) for hop in (1, 16)
    )
    body = chunk(FACTS, f"host\0node{rank // 8}\0command\0ring\0".encode())
    body += chunk(CALLS, calls) + chunk(PEERS, peers)
    pieces = [body]
    for first in range(0, events // 2, EVENTS_PER_CHUNK):
        pairs = (
            struct.pack("=qqIi", at + 1000, exchange, 1, (rank + 1) % ranks)
            + struct.pack("=qqIi", at + STEP_NS - reduce, reduce, 2, -1)
            for at in range(
                first * STEP_NS, min(events // 2, first + EVENTS_PER_CHUNK) * STEP_NS, STEP_NS
            )
        )
        pieces.append(chunk(EVENTS, b"".join(pairs)))
    body = b"".join(pieces)
    return header(rank, ranks, steps * STEP_NS, len(body)) + body


def main() -> None:
    """Write one file for each rank."""
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    folder, ranks = Path(sys.argv[1]), int(sys.argv[2])
    folder.mkdir(parents=True)
    for rank in range(ranks):
        data = profile(rank, ranks, int(sys.argv[3]) if len(sys.argv) == 4 else 0)
        (folder / f"{rank}.lull").write_bytes(data)


if __name__ == "__main__":
    main()
