#!/usr/bin/env python3
"""Programs with thread pools: as they are, with their runtimes' passive settings, and with Lull.

Prints medians of interleaved rounds. A case whose program is not installed is skipped.
"""

import argparse
import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

PASSIVE = {"OMP_WAIT_POLICY": "passive", "KMP_BLOCKTIME": "0", "OPENBLAS_THREAD_TIMEOUT": "4"}
WAYS = ("stock", "passive", "lull")
COMPILERS = {"gcc": "gcc", "llvm": "clang"}


class MissingError(Exception):
    """What a case needs is not here."""


@dataclass
class Case:
    """A command that prints a line of figures for each of its phases."""

    command: list[str]
    copies: int = 1
    lull_flags: list[str] = field(default_factory=list)
    quota: bool = False


@dataclass
class Bench:
    """Makes the cases, and runs them."""

    options: argparse.Namespace
    scratch: Path

    def openmp(self, runtime: str, *arguments: int) -> list[str]:
        """Compiled on first use."""
        program = self.scratch / runtime
        build = [COMPILERS[runtime], "-O2", "-fopenmp", str(HERE.parent / "openmp_load.c")]
        if not program.exists() and not succeeds(*build, "-o", str(program)):
            raise MissingError(f"{COMPILERS[runtime]} -fopenmp")
        return [str(program), *map(str, arguments)]

    def python(self, needs: str, *arguments: str) -> list[str]:
        """One of loads.py's."""
        probe = f"import importlib.util as u; exit(not u.find_spec('{needs}'))"
        if not succeeds(self.options.python, "-c", probe):
            raise MissingError(f"{needs} in {self.options.python}")
        return [self.options.python, str(HERE / "loads.py"), *arguments]

    def llama(self) -> list[str]:
        """On a small model of random weights."""
        model = self.scratch / "model.gguf"
        if not shutil.which("llama-bench"):
            raise MissingError("llama-bench")
        if not model.exists() and not succeeds(
            self.options.python, str(HERE / "model.py"), str(model)
        ):
            raise MissingError(f"gguf in {self.options.python}")
        flags = f"-t {self.options.cores} -p 0 -n 256 -r 2 -o json"
        return ["llama-bench", "-m", str(model), *flags.split()]

    def gromacs(self) -> list[str]:
        """Two ranks of two threads."""
        from programs import gromacs, program

        if not shutil.which("gmx_mpi"):
            raise MissingError("gmx_mpi")
        gromacs.make_water(self.scratch)
        flags = "-n 2 gmx_mpi mdrun -s water.tpr -ntomp 2 -pin off -nsteps 100 -nobackup"
        return [*program.OPEN_MPI, *flags.split()]

    def steady(self, name: str, copies: int) -> list[str]:
        """About half a second of work alone."""
        if name in COMPILERS:
            return self.openmp(name, 1, 0, 8000 // copies)
        return self.llama() if name == "llama" else self.python(name, name, "steady", "1")

    def case(self, name: str) -> Case:
        """Raises MissingError."""
        program, _, kind = name.partition("-")
        if kind.isdigit():
            return Case(self.steady(program, int(kind)), int(kind))
        if program in COMPILERS:
            return Case(
                self.openmp(program, *((10, 10000, 60) if kind == "burst" else (1, 1000, 400)))
            )
        if kind == "burst":
            return Case(self.python(program, program, "burst", "1"))
        if name == "nccl" and not Path("/dev/nvidiactl").exists():
            raise MissingError("an NVIDIA GPU")
        if name == "gromacs":
            return Case(self.gromacs())
        needs = {"idle": "numpy", "two-pools": "scipy", "yields": "os"}.get(name, "torch")
        flags = ["--poll-loops", "always"] if name == "yields" else []
        return Case(self.python(needs, name), lull_flags=flags, quota=name == "joins")

    def start(self, case: Case, way: str, extra: dict[str, str]) -> subprocess.Popen[str]:
        """One copy."""
        lull = [self.options.lull, "run", "--quiet", *case.lull_flags, "--"]
        env = {name: value for name, value in os.environ.items() if name not in PASSIVE}
        env |= extra
        if way == "passive":
            env |= PASSIVE
        return subprocess.Popen(
            [*lull * (way == "lull"), *case.command],
            env=env,
            cwd=self.scratch,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, case: Case, way: str) -> list[tuple[float, float]]:
        """For each phase, the mean over the copies of the time and the CPU time for a step."""
        with tempfile.TemporaryDirectory() as place:
            meet = {"MEET": f"{place}:{case.copies}"}
            copies = [self.start(case, way, meet) for _ in range(case.copies)]
            phases = zip(*[figures_in(copy.communicate()[0]) for copy in copies], strict=True)
        return [
            (statistics.mean(w for w, _ in p), statistics.mean(c for _, c in p)) for p in phases
        ]

    def measure(self, name: str) -> None:
        """Prints a row for each phase."""
        case, ways = self.case(name), self.options.ways
        rounds: dict[str, list[list[tuple[float, float]]]] = {way: [] for way in ways}
        with quota_of_one_cpu() if case.quota else contextlib.nullcontext("") as tasks:
            if tasks:
                case.command = ["sh", "-c", 'echo $$ >"$0" && exec "$@"', tasks, *case.command]
            for turn in range(self.options.runs):
                for way in ways[turn % len(ways) :] + ways[: turn % len(ways)]:
                    rounds[way].append(self.run(case, way))
        for phase in range(len(rounds[ways[0]][0])):
            cells = [
                f"{1e3 * statistics.median(run[phase][figure] for run in rounds[way]):10.3f}"
                for figure in range(2)
                for way in ways
            ]
            print(f"{name + ' large' * phase:12}", *cells, flush=True)

    def neighbour(self) -> None:
        """Times the change of pace from outside: a pool that has stopped spinning sleeps in each
        of its loops."""
        load = Case(self.openmp("gcc", 1, 0, 10**9))
        delays: list[tuple[float, float]] = []
        with running(self.start(load, "lull", {})) as process:
            time.sleep(0.3)
            for _ in range(self.options.runs):
                with running(self.start(load, "lull", {})):
                    starts = time_until(process.pid, sleeps=True)
                    time.sleep(0.3)
                delays.append((starts, time_until(process.pid, sleeps=False)))
                time.sleep(0.3)
        for what, times in zip(("starts", "stops"), zip(*delays, strict=True), strict=True):
            middle, most = 1e3 * statistics.median(times), 1e3 * max(times)
            print(f"a neighbour {what}: the new pace after {middle:.0f} ms, at most {most:.0f}")


def succeeds(*command: str) -> bool:
    """Quietly."""
    found = shutil.which(command[0])
    return bool(found) and not subprocess.run(command, capture_output=True, check=False).returncode


def figures_in(output: str) -> list[tuple[float, float]]:
    """Where a program counts no steps, its whole run is one."""
    if own := re.findall(r"wall=(\S+) cpu=(\S+)(?: steps=(\d+))?", output):
        return [(float(w) / int(n or 1), float(c) / int(n or 1)) for w, c, n in own]
    if llama := re.search(r'"avg_ts": ([\d.]+)', output):
        return [(1 / float(llama[1]), float("nan"))]
    if gromacs := re.search(r"Time: +\S+ +(\S+)", output):
        return [(float(gromacs[1]), float("nan"))]
    sys.exit(f"no figures in this output:\n{output}")


@contextlib.contextmanager
def running(process: subprocess.Popen[str]) -> Iterator[subprocess.Popen[str]]:
    """Ends it afterwards."""
    try:
        yield process
    finally:
        process.terminate()
        process.communicate()


def time_until(parent: int, *, sleeps: bool) -> float:
    """Until the program under that `lull run` sleeps over 1,000 times a second, or does not."""
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    threads = [path for child in children for path in Path(f"/proc/{child}/task").glob("*/status")]

    def count() -> int:
        texts = "".join(path.read_text() for path in threads)
        return sum(map(int, re.findall(r"(?m)^voluntary_ctxt_switches:\s+(\d+)", texts)))

    began, before = time.monotonic(), count()
    while time.monotonic() - began < 5:
        time.sleep(0.02)
        before, earlier = count(), before
        if (before - earlier > 20) == sleeps:
            break
    return time.monotonic() - began


@contextlib.contextmanager
def quota_of_one_cpu() -> Iterator[str]:
    """Gives the file that moves a process into a new cgroup."""
    old = Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists()
    group = Path("/sys/fs/cgroup", "cpu" * old, f"lull-bench-{os.getpid()}")
    try:
        try:
            group.mkdir()
            (group / ("cpu.cfs_quota_us" if old else "cpu.max")).write_text("100000")
        except OSError as error:
            raise MissingError("the right to make a cgroup with a quota") from error
        yield str(group / "cgroup.procs")
    finally:
        with contextlib.suppress(OSError):
            group.rmdir()


STEADY = (*COMPILERS, "numpy", "torch", "llama")
CASES = [f"{program}-{copies}" for copies in (1, 2, 4) for program in STEADY]
CASES += [f"{program}-burst" for program in STEADY[:-1]] + [f"{c}-gaps" for c in COMPILERS]
CASES += ["idle", "two-pools", "joins", "gromacs", "yields", "nccl", "neighbour"]


def main() -> None:
    """The command line."""
    parser = argparse.ArgumentParser(prog="./dev bench threads", description=__doc__)
    add = parser.add_argument
    add("lull", type=lambda path: str(Path(path).resolve()), help="given by ./dev")
    add("--cases", nargs="+", choices=CASES, default=CASES, metavar="CASE", help=" ".join(CASES))
    add("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    add("--runs", type=int, choices=range(1, 1000), default=5, metavar="N", help="(5)")
    add("--cores", type=int, choices=range(1, 1025), default=2, metavar="N", help="(2)")
    add("--python", default=sys.executable, help="one with NumPy, SciPy, PyTorch and gguf")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    print("ms for a step: wall time, then CPU time")
    print(" " * 12, *[f"{way:>10}" for way in options.ways * 2])
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.cases:
            try:
                bench.neighbour() if name == "neighbour" else bench.measure(name)
            except MissingError as error:
                print(f"{name:12} skipped: it needs {error}", flush=True)


if __name__ == "__main__":
    main()
