#!/usr/bin/env python3
"""OpenSHMEM's idle CPU time and atomic rate, without and with Lull, on Open MPI.

Usage: bench/shmem.py LULL [PAIRS [CASE...]]

Runs bench/shmem_load.c on two cores, in interleaved pairs, and prints medians. An idle case gives
the CPU seconds of all PEs over 2 s; any other gives the nanoseconds that one operation takes.
Whole runs can differ by the cores that they get, so "hooked/direct" also compares hooked and
unhooked calls within each run under Lull.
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


def figures(command: list[str]) -> list[float]:
    """What one run, which must succeed, prints."""
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return [float(word) for word in output.split()]


def measure(lull: list[str], program: str, case: str, pairs: int) -> str:
    """One line of the result."""
    load, _, pes = case.partition(":")
    command = [*OSHRUN, "-n", pes or "2", program, load]
    runs: tuple[list[list[float]], list[list[float]]] = ([], [])
    for pair in range(pairs):
        for side in (pair % 2, 1 - pair % 2):
            runs[side].append(figures(lull + command if side else command))
    ratio = statistics.median(b[0] / a[0] for a, b in zip(*runs, strict=True))
    scale, unit = (1.0, "s") if load in IDLE else (1e9, "ns")
    stock, lulled = (statistics.median(run[0] for run in side) * scale for side in runs)
    line = f"{case:19} stock {stock:8.3f} {unit:2}  lull {lulled:8.3f} {unit:2}"
    line += f"  lull/stock {ratio:.3f}"
    if load not in IDLE:
        line += f"  hooked/direct {statistics.median(run[1] for run in runs[1]):.3f}"
    return line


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
