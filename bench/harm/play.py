"""Generated jobs on one MPI: playing them, judging them, and shrinking those that Lull harms."""

import re
import tempfile
import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from .launch import Launcher, Outcome
from .shrink import shrink
from .steps import Job, line_of, number
from .twins import Harm, StockFails, Twins

TIMED_SECONDS = 1.2
ROUNDS_TO_FIT = 5
MOST_GROWTH = 300
# A step that the MPI refuses takes no time, however often it is repeated.
MOST_REPEATS = 10**8
MOST_DROPPED_STEPS = 5
PAIRS_WHILE_SHRINKING = 3


def lines_in(file: Path) -> list[str]:
    """The whole ones, of which a rank that never started has none."""
    return file.read_text().split("\n")[:-1] if file.exists() else []


@dataclass
class Player:
    """player/, compiled for one MPI."""

    launcher: Launcher
    program: Path
    # The steps that failed without Lull, and how.
    dropped: list[str] = field(default_factory=list)

    def run(self, job: Job, lulled: bool, patience: float) -> Outcome:
        """Results are named as in "step 0, rank 1", and come in the order of the steps."""
        with tempfile.TemporaryDirectory(dir=self.launcher.scratch) as name:
            folder = Path(name)
            (folder / "steps").write_text("".join(f"{line_of(step)}\n" for step in job.steps))

            def written() -> list[list[str]]:
                return [lines_in(folder / str(rank)) for rank in range(job.ranks)]

            def complete() -> bool:
                return all(len(lines) == len(job.steps) for lines in written())

            outcome = self.launcher.run(
                [str(self.program), name],
                folder,
                ranks=job.ranks,
                hosts=job.hosts,
                lulled=lulled,
                patience=patience,
                # Over TCP, MPICH can hang in MPI_Finalize by itself.
                finished=lambda: job.hosts > 1 and complete(),
            )
            if not outcome.fault and not complete():
                outcome.fault = "ended early"
            for i, lines in enumerate(zip(*written(), strict=False)):
                outcome.results |= {f"step {i}, rank {r}": line for r, line in enumerate(lines)}
            times = enumerate(lines_in(folder / "times"))
            outcome.seconds = {f"step {i}": float(line) for i, line in times}
        return outcome

    def twins(self, job: Job) -> Twins:
        """Stock MPICH takes a time slice for each message when ranks share cores."""
        return Twins(partial(self.run, job), stock_patience=10 + job.ranks / 2)

    def fitted(self, job: Job) -> Job:
        """With each step repeated until it takes its share of a second or two, without Lull."""
        share = TIMED_SECONDS / len(job.steps)
        for _ in range(ROUNDS_TO_FIT):
            times = self.twins(job).stock().seconds.values()
            growths = [min(share / seconds, MOST_GROWTH) for seconds in times]
            steps = tuple(
                {**step, "repeat": min(round(number(step, "repeat") * growth) or 1, MOST_REPEATS)}
                for step, growth in zip(job.steps, growths, strict=True)
            )
            job = replace(job, steps=steps)
            if max(growths) < 4:
                break
        return job

    def judge(self, job: Job, timed: bool) -> tuple[Job, Harm | None]:
        """What was run in the end, which lacks the steps that fail without Lull, and its harm."""
        for _ in range(MOST_DROPPED_STEPS):
            try:
                if not timed:
                    return job, self.twins(job).changed()
                job = self.fitted(job)
                return job, self.twins(job).changed_or_slower()
            except StockFails as failure:
                place = min(len(failure.outcome.results) // job.ranks, len(job.steps) - 1)
                alone = str(replace(job, steps=(job.steps[place],))).replace("\n", " ")
                self.dropped.append(f"{alone}: {failure}")
                job = replace(job, steps=job.steps[:place] + job.steps[place + 1 :])
                if not job.steps:
                    break
        return replace(job, steps=()), None

    def shrunk(self, job: Job, harm: Harm, seconds: float) -> tuple[Job, Harm]:
        """A smaller job with harm of the same kind, as far as one is found within `seconds`."""
        deadline = time.monotonic() + seconds
        # A cut may lose some of a slowdown, but not so much that noise could pass for the rest.
        least = min(1 + (harm.slowdown - 1) / 2, 3)
        latest = harm

        def harmed(smaller: Job) -> bool:
            nonlocal latest
            if time.monotonic() > deadline:
                return False
            twins = self.twins(smaller)
            try:
                if harm.slowdown:
                    found = twins.changed_or_slower(least, PAIRS_WHILE_SHRINKING)
                else:
                    found = twins.changed()
            except StockFails:
                return False
            latest = found or latest
            return bool(found)

        if len(job.steps) > 1 and (named := re.match(r"step (\d+)", harm.where)):
            alone = replace(job, steps=(job.steps[int(named[1])],))
            job = alone if harmed(alone) else job
        return shrink(job, harmed), latest
