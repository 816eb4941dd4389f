"""What recording costs a job, what watching costs it, and how fast the tools are on a large one."""

import os
import re
import shutil
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from .judge import Setup

RANKS, SITES = 1024, 1000
COUPLES = 10  # since processes that are alike differ by over 1%
RECORDING_TARGET, WATCHING_TARGET = 0.02, 0.01
REFRESH_TARGET_S, REPORT_TARGET_S, REPORT_TARGET_MIB = 0.1, 2, 200
LAMMPS = """\
units lj
lattice fcc 0.8442
region box block 0 20 0 10 0 10
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
run 600
"""
STEPS = """\
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime(), value = argc, sum;
    for (int step = 0; step < 800; step++) {
        for (int i = 0; i < 100000; i++)
            value = value * 0.999 + 1;
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    printf("took %f\\n", MPI_Wtime() - start);
    return MPI_Finalize();
}
"""
# A stand-in for an MPI of any size, whose barrier never ends: a real one needs a real cluster.
CROWD = Path(__file__).with_name("crowd.c")


def output(command: Sequence[object], setup: Setup, folder: Path) -> str:
    """Of a command that must succeed."""
    words, env = [str(word) for word in command], os.environ | setup.env
    return subprocess.run(
        words, cwd=folder, env=env, text=True, capture_output=True, check=True
    ).stdout


def compare(name: str, timed: Callable[[bool], float], pairs: int, target: float) -> bool:
    """The two ways take turns to go first."""
    ratios = []
    for pair in range(pairs):
        seconds = {way: timed(way) for way in ((False, True) if pair % 2 else (True, False))}
        ratios.append(seconds[True] / seconds[False] - 1)
    low, middle, high = statistics.quantiles(ratios, n=4)
    print(f"{name}: {middle:+.1%} (quartiles {low:+.1%} and {high:+.1%}; target: {target:.0%})")
    return middle <= target


def recording(name: str, job: list[str], setup: Setup, folder: Path, pairs: int) -> bool:
    """By the program's own clock where it prints one."""

    def timed(records: bool) -> float:
        shutil.rmtree(folder / "out", ignore_errors=True)
        start = time.perf_counter()
        text = output([setup.lull, "run", *["--out", "out"] * records, "--", *job], setup, folder)
        own = re.search(r"Loop time of (\S+)", text)
        return float(own[1]) if own else time.perf_counter() - start

    return compare(f"--out on {name}", timed, pairs, RECORDING_TARGET)


def lammps(setup: Setup, folder: Path, pairs: int) -> bool:
    """8,000 atoms on two ranks."""
    (folder / "in.melt").write_text(LAMMPS)
    job = [*setup.launcher, "-n", "2", "lmp", "-log", "none", "-in", "in.melt"]
    return recording("LAMMPS", job, setup, folder, pairs)


def hpcc(setup: Setup, folder: Path, pairs: int) -> bool:
    """Debian's sample input, on two ranks."""
    sample = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (folder / "hpccinf.txt").write_text(re.sub(r"^2(\s+Ps)", r"1\1", sample, flags=re.M))
    return recording("hpcc", [*setup.launcher, "-n", "2", "hpcc"], setup, folder, pairs)


def torch(setup: Setup, folder: Path, pairs: int) -> bool:
    """With the python3 on PATH. Processes take turns on one core, so that drift slows all alike."""
    if not Path("/dev/nvidiactl").exists():
        print("skipped: this part needs an NVIDIA GPU")
        return True

    def start(*flags: str) -> "subprocess.Popen[str]":
        job = ["python3", str(CROWD.with_name("torch_loop.py"))]
        command = [str(setup.lull), "run", "--quiet", *flags, "--", *job]
        return subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def batch(worker: "subprocess.Popen[str]") -> float:
        assert worker.stdin
        assert worker.stdout
        print(file=worker.stdin, flush=True)
        return float(worker.stdout.readline())

    sides = [start() for _ in range(COUPLES)], [start(f"--out=out{i}") for i in range(COUPLES)]
    for worker in sides[False] + sides[True]:
        batch(worker)
    met = compare(
        "--out on PyTorch", lambda out: sum(map(batch, sides[out])), 3 * pairs, RECORDING_TARGET
    )
    for worker in sides[False] + sides[True]:
        worker.communicate()
    site = setup.json("report", folder / "out0")["sites"][0]
    print(f"most waiting: {site['call']} at {site['file']}:{site['line']}")
    return met


def watching(setup: Setup, folder: Path, pairs: int) -> bool:
    """Eight ranks, beside the live screen in a terminal."""
    (folder / "steps.c").write_text(STEPS)
    output([*setup.compiler, "-O2", "-g", "steps.c", "-o", "steps"], setup, folder)

    used = []

    def timed(watched: bool) -> float:
        outer, inner = os.openpty()
        start = time.perf_counter()
        top = [str(setup.lull), "top"] if watched else ["cat"]
        with subprocess.Popen(top, stdin=inner, stdout=inner, env={"TERM": "xterm"}) as watcher:
            text = output(
                [setup.lull, "run", "--", *setup.launcher, "-n", 8, "./steps"], setup, folder
            )
            spent = Path(f"/proc/{watcher.pid}/schedstat").read_text().split()[0]
            used.extend([int(spent) / 1e9 / (time.perf_counter() - start)] * watched)
            watcher.kill()
        os.close(outer)
        os.close(inner)
        return float(text.split()[1])

    met = compare("lull top beside 8 ranks", timed, pairs, WATCHING_TARGET)
    print(f"it used {statistics.median(used):.2%} of a core, with its start")
    return met


def refresh(setup: Setup, folder: Path, runs: int) -> bool:
    """All of `lull top --once`, which also starts, loads libdw and reads the program's lines."""
    output(["cc", "-shared", "-fPIC", "-DLIBRARY", CROWD, "-o", "libmpi.so"], setup, folder)
    output(["cc", "-g", CROWD, folder / "libmpi.so", "-o", "crowd"], setup, folder)
    met = True
    for flags in ([], ["--out", "out"]):
        command = [str(setup.lull), "run", "--quiet", *flags, "--", "./crowd", str(RANKS)]
        with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE) as job:
            while not re.search(
                f"0,2-{RANKS - 1} +waiting",
                screen := output([setup.lull, "top", job.pid], setup, folder),
            ):
                time.sleep(0.5)
            for form in ([job.pid, "--once"], [job.pid, "--json"], ["--once"]):
                times = []
                for _ in range(runs):
                    start = time.perf_counter()
                    output([setup.lull, "top", *form], setup, folder)
                    times.append(time.perf_counter() - start)
                words = " ".join(map(str, form)) + " on a recorded job" * bool(flags)
                print(f"lull top {words}: {statistics.median(times) * 1e3:.0f} ms")
                met &= statistics.median(times) <= REFRESH_TARGET_S
    print(f"{screen}(target: {REFRESH_TARGET_S * 1e3:.0f} ms)")
    return met


def report(setup: Setup, folder: Path, _: int) -> bool:
    """Four real ranks wait at 1,000 lines, and copies of their profiles stand for the rest."""
    late = "if (rank == 1) usleep(100); MPI_Barrier(MPI_COMM_WORLD);\n"
    (folder / "sites.c").write_text(
        "#include <mpi.h>\n#include <unistd.h>\nint main(void) { int rank; MPI_Init(0, 0);\n"
        f"MPI_Comm_rank(MPI_COMM_WORLD, &rank); for (int i = 0; i < 4; i++) {{\n{late * SITES}}}\n"
        "return MPI_Finalize(); }\n"
    )
    output([*setup.compiler, "-g", "sites.c", "-o", "sites"], setup, folder)
    output(
        [setup.lull, "run", "--out", "few", "--", *setup.launcher, "-n", 4, "./sites"],
        setup,
        folder,
    )
    where = 36  # of the rank and the world's size: see src/engine/profile_format.h
    profiles = {data[where]: data for data in map(Path.read_bytes, folder.glob("few/*.lull"))}
    (folder / "many").mkdir()
    for rank in range(RANKS):
        data = bytearray(profiles[rank if rank < 4 else 2 + rank % 2])
        struct.pack_into("=ii", data, where, rank, RANKS)
        (folder / f"many/{rank}.lull").write_bytes(data)
    met = True
    for form in ([], ["--json"], ["--html", "page.html"]):
        start = time.perf_counter()
        with (folder / "report").open("w") as out:
            tool = subprocess.Popen([setup.lull, "report", "many", *form], cwd=folder, stdout=out)
            _, status, usage = os.wait4(tool.pid, 0)
        seconds, mib = time.perf_counter() - start, usage.ru_maxrss / 1024
        if status:
            sys.exit("lull report failed")
        print(f"{' '.join(['lull report', *form[:1]])}: {seconds:.2f} s and {mib:.0f} MiB")
        met &= seconds <= REPORT_TARGET_S and mib <= REPORT_TARGET_MIB
    found = len(setup.json("report", folder / "many")["sites"])
    print(f"{found} sites (target: {REPORT_TARGET_S} s and {REPORT_TARGET_MIB} MiB)")
    return met and found == SITES


PARTS = {part.__name__: part for part in (lammps, hpcc, torch, watching, refresh, report)}
