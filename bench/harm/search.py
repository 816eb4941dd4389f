"""The parts of the search on one MPI, and what they print."""

import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import suites
from .generate import Limits, any_program, any_shape
from .play import Player
from .steps import Job
from .twins import Harm, StockFails, Twins

PARTS = ("results", "times", "imb", "mpi4py")
MOST_PROGRAMS_IN_A_LAUNCH = 40
# A launch has fewer programs as it has more ranks.
RANKS_TIMES_PROGRAMS = 100


def say(text: str) -> None:
    """At once, since a search takes hours."""
    print(text, flush=True)


@dataclass
class Search:
    """`harms` counts what it has found."""

    player: Player
    seed: int
    limits: Limits
    seconds: float
    shrink_seconds: float
    out: Path
    harms: int = 0

    @property
    def mpi(self) -> str:
        """Its name."""
        return self.player.launcher.library.name

    def found(self, name: str, harm: Harm) -> None:
        """Counts and prints."""
        self.harms += 1
        say(f"HARM on {self.mpi}, {name}, {harm}")

    def conclude(self, part: str, cleared: int, tried: str) -> None:
        """An MPI that runs nothing must not pass for one on which Lull does no harm."""
        say(f"{self.mpi}, {part}: cleared {cleared} of {tried}")
        if not cleared and not self.harms:
            sys.exit(f"nothing could be compared on {self.mpi}")

    def keep(self, name: str, job: Job, harm: Harm) -> None:
        """Shrinks a job, and writes it where --replay can read it."""
        self.found(name, harm)
        job, harm = self.player.shrunk(job, harm, self.shrink_seconds)
        file = self.out / f"{self.mpi}-{name}.steps"
        self.out.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# {harm}\n{job}\n")
        say(f"{file}:\n{file.read_text()}")

    def generated(self, part: str, wanted: int) -> None:
        """Programs share a launch unless they are timed."""
        timed, deadline = part == "times", time.monotonic() + self.seconds
        launches = programs = steps = cleared = 0
        while programs < wanted and time.monotonic() < deadline:
            name = f"{part}-{self.seed}-{launches}"
            rng = random.Random(name)
            shape = any_shape(rng, self.limits)
            room = min(RANKS_TIMES_PROGRAMS // shape.ranks, MOST_PROGRAMS_IN_A_LAUNCH)
            count = 1 if timed else min(max(room, 1), wanted - programs)
            chosen = [step for _ in range(count) for step in any_program(rng, shape, self.limits)]
            if self.player.launcher.library.loses_truncations:
                chosen = [{k: v for k, v in step.items() if v != "truncate"} for step in chosen]
            job, harm = self.player.judge(Job(shape.ranks, shape.hosts, tuple(chosen)), timed)
            while self.player.dropped:
                say(f"fails without Lull on {self.mpi}: {self.player.dropped.pop(0)}")
            if harm:
                self.keep(name, job, harm)
            launches, programs = launches + 1, programs + count
            steps, cleared = steps + len(chosen), cleared + (0 if harm else len(job.steps))
        self.conclude(part, cleared, f"{steps} steps, in {programs} programs")

    def suite(self, part: str, members: Iterator[tuple[str, Twins]], timed: bool) -> None:
        """These are not shrunk."""
        deadline, tried, cleared = time.monotonic() + self.seconds, 0, 0
        for name, twins in members:
            if time.monotonic() > deadline:
                break
            tried += 1
            try:
                if harm := twins.changed_or_slower() if timed else twins.changed():
                    self.found(name, harm)
                else:
                    cleared += 1
            except StockFails as failure:
                say(f"fails without Lull on {self.mpi}: {name}: {failure}")
        if tried:
            self.conclude(part, cleared, f"{tried} programs")

    def run(self, part: str, programs: int | None) -> None:
        """One of PARTS."""
        if part == "imb":
            self.suite(part, suites.intel_benchmarks(self.player.launcher), timed=True)
        elif part == "mpi4py":
            self.suite(part, suites.mpi4py_tests(self.player.launcher), timed=False)
        else:
            self.generated(part, programs or (100 if part == "times" else 1000))

    def replay(self, name: str, job: Job) -> None:
        """Compares results and times. Raises StockFails."""
        if harm := self.player.twins(job).changed_or_slower():
            self.found(name, harm)
        else:
            say(f"{self.mpi}, {name}: the same results, and not surely slower")
