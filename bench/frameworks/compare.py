#!/usr/bin/env python3
"""GPU frameworks without and with `lull run`: results, speed and CPU use, in interleaved turns.

Exits with 1 if a loop hangs or fails under Lull, or gives another result where stock runs agree.
"""

import argparse
import json
import os
import random
import select
import shlex
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import mean, median, variance
from typing import Any

HERE = Path(__file__).parent
FRAMEWORKS = sorted(path.stem.removesuffix("_loops") for path in HERE.glob("*_loops.py"))
PATIENCE_SECONDS = 180
# So that processes share the card, choose the same kernels and lay their dictionaries out alike.
ENVIRONMENT = {
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "XLA_FLAGS": "--xla_gpu_autotune_level=0",
    "PYTHONHASHSEED": "0",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
    "NCCL_SOCKET_IFNAME": "lo",
}


class Worker:
    """A process that serves one framework's loops."""

    def __init__(self, framework: str, prefix: list[str], core: list[str]) -> None:
        self.process = subprocess.Popen(
            [*prefix, sys.executable, HERE / f"{framework}_loops.py", *core],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ENVIRONMENT,
            text=True,
        )

    def ask(self, loop: str) -> None:
        """Start a turn."""
        print(loop, file=self.process.stdin, flush=True)

    def answer(self) -> Any:
        """Its next line."""
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]:
            self.process.terminate()
            sys.exit(f"no answer in {PATIENCE_SECONDS} s from {self.process.args!r}")
        line = self.process.stdout.readline()
        return json.loads(line) if line else sys.exit(f"{self.process.args!r} ended early")


@dataclass
class Team:
    """The workers of one framework."""

    stock: list[Worker]
    lulled: list[Worker]

    @property
    def workers(self) -> list[Worker]:
        """Both sides."""
        return self.stock + self.lulled


def start_team(framework: str, options: argparse.Namespace) -> Team:
    """Start the sides in turns, so that neither gets the earlier processes."""
    team, core = Team([], []), [options.core] if options.core else []
    for i in range(options.processes):
        flags = shlex.split(options.flags)
        if options.out:
            flags.append(f"--out={options.out}/{framework}-{i}")
        team.stock.append(Worker(framework, [], core))
        team.lulled.append(Worker(framework, [options.lull, "run", "--quiet", *flags, "--"], core))
    return team


def take_turns(workers: list[Worker], loop: str, runs: int) -> dict[Worker, list[Any]]:
    """Each worker's answers. All set the loop up at once, and then run one at a time."""
    for worker in workers:
        worker.ask(loop)
    answers = {worker: [worker.answer()] for worker in workers}
    if any("error" in first for (first,) in answers.values()):
        return answers
    for _ in range(runs + 1):
        for worker in random.sample(workers, len(workers)):
            worker.ask(loop)
            answers[worker].append(worker.answer())
    return answers


def judge_results(team: Team, answers: dict[Worker, list[Any]]) -> str:
    """A word or a sentence, which starts with FAULT if Lull is to blame."""
    for side, verdict in ((team.stock, "not run"), (team.lulled, "FAULT")):
        for error in (a["error"] for worker in side for a in answers[worker] if "error" in a):
            return f"{verdict}: {error}"
    sums = {worker: tuple(a["sum"] for a in answers[worker][1:]) for worker in team.workers}
    if len({sums[worker] for worker in team.stock}) > 1:
        return "stock runs differ"
    return "same" if len(set(sums.values())) == 1 else "FAULT: another result"


def describe_speed(team: Team, answers: dict[Worker, list[Any]]) -> str:
    """Means over processes of their medians, with the standard error: two alike can differ.

    Each time is taken as a share of its round's, which removes the host's drift.
    """
    timed = {worker: turns[2:] for worker, turns in answers.items()}
    rounds = [median(a["seconds"] for a in turns) for turns in zip(*timed.values(), strict=True)]

    def relative_time(worker: Worker) -> float:
        return median(float(a["seconds"] / r) for a, r in zip(timed[worker], rounds, strict=True))

    sides = (team.stock, team.lulled)
    times = [list(map(relative_time, side)) for side in sides]
    stock, lulled = map(mean, times)
    error = (sum(map(variance, times)) / len(team.stock)) ** 0.5 / stock
    before, after = (mean(median(a["cpu"] for a in timed[w]) for w in side) for side in sides)
    return (
        f"{stock * median(rounds) * 1e3:7.3f} ms  speed {stock / lulled:6.1%} +- {error:.1%}"
        f"  CPU {before:6.1%} -> {after:6.1%}"
    )


def compare(options: argparse.Namespace) -> bool:
    """Print a line for each loop. Returns whether all went well."""
    wanted = options.loops.split(",")
    names = sorted({name.partition(":")[0] for name in wanted})
    teams = {name: start_team(name, options) for name in names if find_spec(name)}
    for name in set(names) - set(teams):
        print(f"{name}: not installed")
    offered = {name: [w.answer() for w in team.workers][0]["loops"] for name, team in teams.items()}
    faultless = True
    for name, team in teams.items():
        for loop in offered[name]:
            if name not in wanted and f"{name}:{loop}" not in wanted:
                continue
            answers = take_turns(team.workers, loop, options.runs)
            verdict = judge_results(team, answers)
            speed = "" if ":" in verdict else describe_speed(team, answers)
            print(f"{name + ':' + loop:16} {speed}  {verdict}", flush=True)
            faultless &= not verdict.startswith("FAULT")
        for worker in team.workers:
            assert worker.process.stdin
            worker.process.stdin.close()
        for worker in team.workers:
            worker.process.wait(PATIENCE_SECONDS)
    return faultless


def main() -> None:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lull", help="the lull program")
    parser.add_argument("--loops", default=",".join(FRAMEWORKS), help="such as cupy,torch:train")
    parser.add_argument("--runs", type=int, default=7, help="turns for each process")
    parser.add_argument("--processes", type=int, default=3, help="on each side; 2 or more")
    parser.add_argument("--core", help="run on this one, which steadies a host-bound loop")
    parser.add_argument("--flags", default="", help="more options for lull run")
    parser.add_argument("--out", help="record profiles into this folder")
    sys.exit(0 if compare(parser.parse_args()) else 1)


if __name__ == "__main__":
    main()
