#!/usr/bin/env python3
"""Measure how CPU time and peak memory grow when each kind of input grows tenfold.

The target is at most 15 times for both, which leaves room for sorting and for cache misses.
Each figure is the least of several runs. It needs GNU time, and exits with 1 on a miss.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tools"))
from made_up_run import CALLS, FACTS, call, chunk, header, profile

TARGET = 15
Command = list[str]


def write(name: str, lines: Iterable[str]) -> str:
    """Write a file in the current folder, and return its name."""
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def nt_hashes(count: int) -> list[str]:
    """Made-up ones, the same on every call."""
    rng = random.Random(count)
    return [f"$NT${rng.getrandbits(128):032x}" for _ in range(count)]


def accounts(count: int) -> str:
    """A hash file."""
    return write("hashes", (f"user{i}:{text}" for i, text in enumerate(nt_hashes(count))))


def hash_file(count: int) -> Command:
    """accounts in a hash file"""
    return ["lull-audit", accounts(count), "--show=left", "--pot=" + write("pot", [])]


def pot_file(count: int) -> Command:
    """found passwords, in a report"""
    pot = write("pot", (f"{text}:word{i // 3}" for i, text in enumerate(nt_hashes(count))))
    return ["lull-audit", accounts(count), "--report", f"--pot={pot}"]


def searches(count: int) -> Command:
    """earlier searches, in a report"""
    search = {"hash_format": "NT", "date": "2026-01-01", "candidates": 1}
    entry = {"format": 1, "files": [str(Path(accounts(1)).resolve())]}
    entries = (entry | {"search": search | {"options": {"mask": str(i)}}} for i in range(count))
    write("pot.searches", map(json.dumps, entries))
    return ["lull-audit", "hashes", "--report", "--pot=" + write("pot", [])]


def word_list(count: int) -> Command:
    """words in a list"""
    return ["lull-audit", "--stdout", "--wordlist=" + write("words", map(hex, range(count)))]


def run_of(profiles: Iterable[bytes]) -> str:
    """A recorded run."""
    Path("run").mkdir()
    for rank, data in enumerate(profiles):
        Path(f"run/{rank}.lull").write_bytes(data)
    return "run"


def ranks(count: int) -> Command:
    """ranks in a run, dealt to hosts in turn"""
    hosts = (f"host\0node{rank % (count // 8)}\0".encode() for rank in range(count))
    bodies = (chunk(FACTS, host) + chunk(CALLS, call("MPI_Recv", 1, 9, 9)) for host in hosts)
    run = run_of(header(i, count, 10**9, len(body)) + body for i, body in enumerate(bodies))
    return ["lull", "report", run, "--json"]


def threads(count: int) -> Command:
    """threads with a kernel each, in two runs"""
    body = b"".join(chunk(CALLS, call(f"k{i}", 1, 9, 9), thread=i) for i in range(count))
    run = run_of([header(0, 1, 10**9, len(body)) + body])
    return ["lull", "report", run, run]


def events(count: int) -> Command:
    """events in a timeline"""
    run = run_of([profile(0, 1, count)])
    return ["lull", "report", run, "--html=page.html", "--perfetto=/dev/null"]


def recorded_space(count: int) -> Command:
    """rows in a recorded space"""
    rows = (f"{i % 50},m{i // 50 % 40},{i // 2000},{1 + i * 7919 % 1000}" for i in range(count))
    space = write("space.csv", ["a,b,c,time_ms", *rows])
    return ["lull", "tune", "--replay", space, "--evaluations=1"]


def spec(count: int) -> Command:
    """values, conditions and places in a spec"""
    names = {"Name": "name", "Type": "string", "Values": [f"v{i}" for i in range(count)]}
    conditions = ["name == 'v0'", *(f"x != {i + 2}" for i in range(count))]
    parameters = [names, {"Name": "x", "Type": "int", "Values": [1]}]
    document = {
        "ConfigurationSpace": {"TuningParameters": parameters, "Conditions": conditions},
        "KernelSpecification": {"Language": "Command", "Command": ["true", "{x}" * count]},
    }
    return ["lull", "tune", write("spec.json", [json.dumps(document)]), "--samples=1"]


USUAL: dict[Callable[[int], Command], int] = {
    hash_file: 100_000,
    pot_file: 30_000,
    searches: 2_000,
    word_list: 1_000_000,
    ranks: 2_000,
    threads: 3_000,
    events: 200_000,
    recorded_space: 100_000,
    spec: 5_000,
}


def cost(command: Command) -> tuple[float, float]:
    """CPU seconds and peak MiB. A child of Python would start with Python's own peak."""
    environment = {**os.environ, "LULL_CACHE": "off", "XDG_DATA_HOME": os.getcwd()}
    before = children_seconds()
    subprocess.run(
        ["time", "-f", "%M", "-o", "peak", *command],
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=True,
    )
    return children_seconds() - before, int(Path("peak").read_text()) / 1024


def children_seconds() -> float:
    """The CPU time of all the commands so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(programs: Path, command: Command, runs: int) -> tuple[float, float]:
    """The least of each cost."""
    seconds, peaks = zip(
        *(cost([str(programs / command[0]), *command[1:]]) for _ in range(runs)), strict=True
    )
    return min(seconds), min(peaks)


def main() -> int:
    """Print a row for each kind of input."""
    kinds = {make.__name__: make for make in USUAL}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with lull and lull-audit")
    parser.add_argument("--only", choices=kinds)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    programs, missed = arguments.programs.resolve(), False
    print("| Input | CPU, ms | Growth | Peak, MiB | Growth |\n|---|---|---|---|---|")
    for make in [kinds[arguments.only]] if arguments.only else USUAL:
        costs = []
        for count in USUAL[make], 10 * USUAL[make]:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                costs.append(measure(programs, make(count), arguments.runs))
        (time, peak), (more_time, more_peak) = costs
        missed |= max(more_time / time, more_peak / peak) > TARGET
        print(
            f"| {USUAL[make]:,} {make.__doc__} | {1e3 * time:.0f} to {1e3 * more_time:.0f} "
            f"| {more_time / time:.1f} | {peak:.0f} to {more_peak:.0f} | {more_peak / peak:.1f} |",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
