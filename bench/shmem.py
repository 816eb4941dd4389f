#!/usr/bin/env python3
"""OpenSHMEM's idle CPU time and atomic rate, without and with Lull, on Open MPI.

Usage: bench/shmem.py LULL [PAIRS [CASE...]]

Runs bench/shmem_load.c on two cores, in interleaved pairs, and prints medians. An idle case gives
the CPU seconds of all PEs over 2 s; any other gives the nanoseconds that one operation takes.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

OSHRUN = ["oshrun", "--allow-run-as-root", "--oversubscribe", "--mca", "memory", "^patcher"]
IDLE = ["idle-barrier", "idle-wait", "idle-test"]
RATES = ["add", "add-watched", "fetch-add", "add-quiet", "static-fetch-add"]
# A case is a load of shmem_load.c and a number of PEs.
CASES = [f"{load}:{pes}" for pes in (2, 8) for load in IDLE] + [f"{load}:2" for load in RATES]


def figure(command: list[str]) -> float:
    """What one run, which must succeed, prints."""
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def measure(lull: list[str], program: str, case: str, pairs: int) -> str:
    """One line of the result."""
    load, _, pes = case.partition(":")
    command = [*OSHRUN, "-n", pes or "2", program, load]
    figures: tuple[list[float], list[float]] = ([], [])
    for pair in range(pairs):
        for side in (pair % 2, 1 - pair % 2):
            figures[side].append(figure(lull + command if side else command))
    ratio = statistics.median(b / a for a, b in zip(*figures, strict=True))
    scale, unit = (1.0, "s") if load in IDLE else (1e9, "ns")
    stock, lulled = (f"{statistics.median(each) * scale:8.3f} {unit:2}" for each in figures)
    return f"{case:19} stock {stock}  lull {lulled}  lull/stock {ratio:.3f}"


def main() -> None:
    """Measure the cases named on the command line, or all."""
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    lull = [str(Path(sys.argv[1]).resolve()), "run", "--quiet", "--"]
    pairs = int(sys.argv[2]) if len(sys.argv) > 2 else 9
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("shmem_load.c"), f"{folder}/shmem_load"
        subprocess.run(["oshcc", "-O2", source, "-o", program], check=True)
        for case in sys.argv[3:] or CASES:
            print(measure(lull, program, case, pairs), flush=True)


if __name__ == "__main__":
    main()
