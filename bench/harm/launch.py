"""Running one MPI job, without or with Lull, and ending it if it stalls."""

import contextlib
import os
import select
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from .libraries import Library

SECONDS_BETWEEN_LOOKS = 0.5
SECONDS_TO_END = 2


@dataclass
class Outcome:
    """What one run did. `fault` is empty if it ended as it should."""

    fault: str
    # The longest time, in seconds, for which it wrote nothing.
    silence: float
    results: dict[str, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)


def end(process: psutil.Popen) -> None:
    """Ranks are in process groups of their own, and a stalled launcher may leave them behind."""
    family = [process, *process.children(recursive=True)]
    process.terminate()
    for member in psutil.wait_procs(family, SECONDS_TO_END)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


def watch(
    process: psutil.Popen, folder: Path, patience: float, finished: Callable[[], bool]
) -> Outcome:
    """Waits for the process to end, for as long as the files in `folder` keep growing."""
    size, grew, silence = 0, time.monotonic(), 0.0
    with os.fdopen(os.pidfd_open(process.pid)) as ending:
        while not select.select([ending], [], [], SECONDS_BETWEEN_LOOKS)[0]:
            silent = time.monotonic() - grew
            silence = max(silence, silent)
            before, size = size, sum(file.stat().st_size for file in folder.iterdir())
            if size != before:
                grew = time.monotonic()
            elif finished():
                return Outcome("", silence)
            elif silent > patience:
                return Outcome(f"stalled for {patience:.0f} s", silence)
    if status := process.wait():
        words = (folder / "errors").read_text(errors="replace").split()
        return Outcome(f"ended with status {status}: {' '.join(words)[:300]!r}", silence)
    return Outcome("", silence)


@dataclass(frozen=True)
class Launcher:
    """Starts jobs on one MPI."""

    library: Library
    lull: Path
    scratch: Path

    def run(
        self,
        program: list[str],
        folder: Path,
        *,
        ranks: int,
        hosts: int = 1,
        lulled: bool,
        patience: float,
        finished: Callable[[], bool] = lambda: False,
    ) -> Outcome:
        """The job's output goes to the files `output` and `errors` in `folder`."""
        before = [str(self.lull), "run", "--quiet", "--"] if lulled else []
        command, env = self.library.launcher(ranks, hosts, before, self.scratch)
        with (folder / "output").open("w") as output, (folder / "errors").open("w") as errors:
            process = psutil.Popen(
                [*command, *program],
                env=env,
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        try:
            return watch(process, folder, patience, finished)
        finally:
            if process.poll() is None:
                end(process)
