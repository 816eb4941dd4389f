#!/usr/bin/env python3
"""The ledger against twin runs, and `lull savings` on a million records: savings.py LULL [PART]

PART is mpich, openmpi or million."""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import MPICH, OPEN_MPI, ROOT

CORES = len(os.sched_getaffinity(0))
JOBS = [(CORES, "idle"), (CORES, "farm"), (CORES, "bsp"), (2 * CORES, "idle"), (2 * CORES, "farm")]
PAIRS = 3
TARGET_ERROR = 0.2
RECORDS, TARGET_SECONDS, TARGET_MIB = 1_000_000, 10, 200


def cpu_of(command: list[str], env: dict[str, str]) -> float:
    """By the kernel's count."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env={**os.environ, **env}, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def twins(lull: Path, folder: Path, mpi: str) -> bool:
    env = MPICH if mpi == "mpich" else OPEN_MPI
    load = str(folder / mpi)
    subprocess.run([f"mpicc.{mpi}", "-O2", ROOT / "bench/mpi_load.c", "-o", load], check=True)
    preload = {"LD_PRELOAD": str(lull.parent.parent / "lib/lull/liblull-hook.so")}
    seen = claimed = 0.0
    for ranks, case in JOBS:
        job = [f"mpiexec.{mpi}", "-n", str(ranks), load, case, "800"]
        ledger = folder / f"{mpi}-{case}-{ranks}"
        under = env | preload | {"LULL_LEDGER": str(ledger)}
        saved = statistics.mean(cpu_of(job, env) - cpu_of(job, under) for _ in range(PAIRS))
        sums = json.loads(subprocess.check_output([lull, "savings", ledger, "--json"]))
        booked = sums["cpu_saved_s"] / PAIRS
        print(f"{mpi}, {case}, {ranks} ranks: twins {saved:.2f} s, ledger {booked:.2f} s")
        seen, claimed = seen + saved, claimed + booked
    print(f"{mpi}, in all: twins {seen:.2f} s, ledger {claimed:.2f} s: {claimed / seen - 1:+.0%}")
    return abs(claimed / seen - 1) <= TARGET_ERROR


def write_year(ledger: Path, files: int) -> None:
    """Of a made-up cluster, whose jobs each had two hosts."""
    rng = random.Random(1)
    ledger.mkdir()
    for number in range(files):
        uid, host, lines = 1000 + number // 2 % 300, number % 500, []
        for job in range(RECORDS // files):
            launch, cpu = number // 2 * RECORDS + job, rng.expovariate(1e-4)
            words = (
                f"lull-ledger=1 id={rng.getrandbits(64):016x} launch={launch:016x}"
                f" start={1_767_225_600 + launch * 7919 % (365 * 86400)} uid={uid} host=n{host}"
                f" job={launch} program=solver{launch % 997} runtimes=MPI processes=32 wall_s=300"
                f" cpu_s={cpu:.3f} saved_s={cpu / 3:.3f} spun_s={cpu / 9:.3f} passed=0 ended=yes"
            )
            lines.append(f"{words:511}\n")
        (ledger / f"{number}.ledger").write_text("".join(lines))


def million(lull: Path, folder: Path) -> bool:
    write_year(folder / "year", files=50_000)
    began = time.perf_counter()
    command = ["time", "-f", "%M", str(lull), "savings", str(folder / "year"), "--json"]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    seconds, mib = time.perf_counter() - began, int(result.stderr) / 1024
    print(f"{json.loads(result.stdout)['records']} records: {seconds:.1f} s, {mib:.0f} MiB")
    return seconds < TARGET_SECONDS and mib < TARGET_MIB


def main() -> None:
    parts = ["mpich", "openmpi", "million"]
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    lull = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        met = [
            million(lull, Path(name)) if part == "million" else twins(lull, Path(name), part)
            for part in sys.argv[2:] or parts
        ]
    if not all(met):
        sys.exit("a target was missed")


if __name__ == "__main__":
    main()
