"""Checks what `lull top` and `lull report` say of jobs whose faults are known, and their cost."""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import MPICH, OPEN_MPI

from . import costs
from .generate import job_of
from .judge import FALSE_DEADLOCK, Setup, judge

TARGET_SHARE = 0.95
TARGET_POINTS = 5
# The atoms fill the box, of which rank 0 gets seven tenths.
UNEVEN = costs.LAMMPS.replace("run ", "balance 1.0 x 0.7\nrun ").replace(
    "units", "processors 2 1 1\nunits"
)


def planted(setup: Setup, folder: Path, seeds: range, at_once: int) -> bool:
    """Jobs with a late rank, a cycle or a slow rank."""

    def faults_of(seed: int) -> list[str]:
        (own := folder / str(seed)).mkdir()
        faults = judge(job_of(seed), setup, own)
        for fault in faults:
            print(f"  seed {seed}: {fault}")
        return faults

    with ThreadPoolExecutor(at_once) as pool:
        faults = list(pool.map(faults_of, seeds))
    right, false = faults.count([]), sum(FALSE_DEADLOCK in each for each in faults)
    print(f"{right} of {len(seeds)} right (target: {TARGET_SHARE:.0%}); {false} false deadlocks")
    return right >= TARGET_SHARE * len(seeds) and not false


def balance(setup: Setup, folder: Path) -> bool:
    """LAMMPS's table gives the mean and the most that a rank spent in each of its sections."""
    (folder / "in.uneven").write_text(UNEVEN)
    job = [*setup.launcher, "-n", "2", "lmp", "-log", "none", "-in", "in.uneven"]
    table = costs.output([setup.lull, "run", "--out", "out", "--", *job], setup, folder)
    rows = re.findall(r"^(?:Pair|Neigh|Modify) +\| +\S+ +\| +(\S+) +\| +(\S+)", table, re.M)
    own = 100 * sum(float(mean) for mean, _ in rows) / sum(float(most) for _, most in rows)
    lulls = 100 * setup.json("report", folder / "out")["launches"][0]["load_balance"]
    print(f"load balance: {lulls:.1f}%, and {own:.1f}% by LAMMPS (target: within {TARGET_POINTS})")
    return bool(abs(lulls - own) <= TARGET_POINTS)


def main() -> None:
    """Ends with status 1 if a target is missed."""
    parts = ["planted", "balance", *costs.PARTS]
    parser = argparse.ArgumentParser(prog="./dev bench explain", description=__doc__)
    add = parser.add_argument
    add("lull", type=lambda path: Path(path).resolve(), help="the lull program, given by ./dev")
    add("--part", action="append", choices=parts, help="may be repeated (all)")
    add("--mpi", action="append", choices=["mpich", "openmpi"], help="for planted jobs (both)")
    add("--seed", type=int, default=0, help="of the first planted job (0)")
    add("--jobs", type=int, default=100, help="planted ones, on each MPI (100)")
    add("--at-once", type=int, default=1, help="planted jobs that run together (1)")
    add("--pairs", type=int, default=15, help="of runs, for each cost (15)")
    options = parser.parse_args()
    setups = {
        name: Setup(options.lull, [f"mpicc.{name}"], [f"mpiexec.{name}"], env)
        for name, env in (("mpich", MPICH), ("openmpi", OPEN_MPI))
    }
    met = True
    for part in options.part or parts:
        for name in (options.mpi or list(setups)) if part == "planted" else ["openmpi"]:
            print(f"{part}, on {name}", flush=True)
            with tempfile.TemporaryDirectory() as made:
                setup, folder = setups[name], Path(made)
                try:
                    if part == "planted":
                        seeds = range(options.seed, options.seed + options.jobs)
                        met &= planted(setup, folder, seeds, options.at_once)
                    elif part == "balance":
                        met &= balance(setup, folder)
                    else:
                        met &= costs.PARTS[part](setup, folder, options.pairs)
                except subprocess.CalledProcessError as error:
                    sys.exit(f"{error}\n{error.stderr}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
