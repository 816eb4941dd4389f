#!/usr/bin/env python3
"""Debian's ScaLAPACK, HPC Challenge and LAMMPS programs, and start-up, without and with Lull.

Usage: bench/applications.py LULL [PAIRS [CASE...]]

Runs on two cores, in interleaved pairs, and prints medians of whole-command wall time.
The "profiled" cases hold `lull run --out` against plain `lull run`.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OPEN_MPI = ["mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
LAMMPS = ["lmp", "-in", "/usr/share/lammps/examples/melt/in.melt", "-log", "none"]
Pair = tuple[list[str], list[str]]


def xdlu(mpi: str) -> str:
    """ScaLAPACK's LU test for one MPI."""
    return str(next(Path("/usr/lib").glob(f"*/scalapack/{mpi}-tests/xdlu")))


def cases(lull: list[str]) -> dict[str, Pair]:
    """Each case's reference command, and the command that is held against it."""

    def plain(*command: str) -> Pair:
        return list(command), lull + list(command)

    def profiled(*command: str) -> Pair:
        return lull + list(command), [*lull[:-1], "--out", "profile", "--", *command]

    open_xdlu = [*OPEN_MPI, "-n", "4", xdlu("openmpi")]
    return {
        "start-up": plain("true"),
        "xdlu-mpich-against-openmpi": (
            open_xdlu,
            [*lull, "mpiexec.mpich", "-n", "4", xdlu("mpich")],
        ),
        "xdlu-4": plain(*open_xdlu),
        "hpcc-2": plain(*OPEN_MPI, "-n", "2", "hpcc"),
        "hpcc-4": plain(*OPEN_MPI, "-n", "4", "hpcc"),
        "lammps-2": plain(*OPEN_MPI, "-n", "2", *LAMMPS),
        "hpcc-profiled": profiled(*OPEN_MPI, "-n", "2", "hpcc"),
        "lammps-profiled": profiled(*OPEN_MPI, "-n", "2", *LAMMPS),
        "lammps-4": plain(*OPEN_MPI, "-n", "4", *LAMMPS),
    }


def write_inputs(folder: Path, name: str) -> None:
    """The packages' own sample inputs; hpcc's grid of 2 x 2 becomes 1 x 2 for two ranks."""
    shutil.copy(Path(xdlu("openmpi")).with_name("LU.dat"), folder)
    lines = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text().splitlines()
    if name != "hpcc-4":
        lines = ["1 Ps" if line.split()[-1:] == ["Ps"] else line for line in lines]
    (folder / "hpccinf.txt").write_text("\n".join(lines) + "\n")


def seconds(command: list[str], folder: Path) -> float:
    """The wall time of one run, which must succeed."""
    shutil.rmtree(folder / "profile", ignore_errors=True)
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    """Measure the cases named on the command line, or all."""
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    table = cases([str(Path(sys.argv[1]).resolve()), "run", "--quiet", "--"])
    pairs = int(sys.argv[2]) if len(sys.argv) > 2 else 30
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    for name in sys.argv[3:] or table:
        times: tuple[list[float], list[float]] = ([], [])
        with tempfile.TemporaryDirectory() as folder:
            write_inputs(Path(folder), name)
            for pair in range(pairs):
                for side in (pair % 2, 1 - pair % 2):
                    times[side].append(seconds(table[name][side], Path(folder)))
        ratio = statistics.median(b / a for a, b in zip(*times, strict=True))
        stock, lulled = map(statistics.median, times)
        print(
            f"{name:27} stock {stock:.4f} s  lull {lulled:.4f} s  lull/stock {ratio:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
