"""Running a program once, and keeping the runs so that a later command can add to them."""

import contextlib
import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

from .program import Program

SECONDS_TO_CLEAN_UP = 5


@dataclass(frozen=True)
class Run:
    """What one run did. `fault` is empty if it ended as it should."""

    wall: float
    cpu: float
    fault: str
    results: list[str]


def cpu_of_children() -> float:
    """Launchers wait for their ranks, so this counts those too."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def end(process: subprocess.Popen[str]) -> None:
    """Lets a launcher end its ranks, which are in process groups of their own."""
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(SECONDS_TO_CLEAN_UP)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def run_in(folder: Path, program: Program, command: list[str], limit: float) -> Run:
    """A timer ends a hang, because a wait with a timeout polls, and would blur the time."""
    start, cpu = time.perf_counter(), cpu_of_children()
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        timer = threading.Timer(limit, end, [process])
        timer.start()
        try:
            output, errors = process.communicate()
        except KeyboardInterrupt:
            end(process)
            raise
        finally:
            timer.cancel()
    wall, cpu = time.perf_counter() - start, cpu_of_children() - cpu
    if wall >= limit:
        return Run(wall, cpu, f"hung: no end within {limit:g} s", [])
    if bool(process.returncode) != program.ends_by_abort:
        return Run(wall, cpu, f"ended with status {process.returncode}: {errors[-400:]}", [])
    results = program.results(output, folder)
    return Run(wall, cpu, "" if results else "gave no result", results)


class Store:
    """A folder with each program's inputs and runs. Sides are "stock", "lull" and "witness"."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.journal = folder / "runs.v1.jsonl"
        self.runs: dict[tuple[str, str], list[Run]] = defaultdict(list)
        folder.mkdir(parents=True, exist_ok=True)
        self.journal.touch()
        for line in self.journal.read_text().splitlines():
            name, sides = json.loads(line)
            for side, run in sides.items():
                self.runs[name, side].append(Run(**run))

    def add(self, program: Program, sides: dict[str, Run]) -> None:
        """In one line, so that an interrupted command leaves no half of a pair."""
        with self.journal.open("a") as journal:
            line = json.dumps([program.name, {side: asdict(run) for side, run in sides.items()}])
            journal.write(line + "\n")
        for side, run in sides.items():
            self.runs[program.name, side].append(run)

    def inputs(self, program: Program) -> Path:
        """Made once, so that every run starts from the same bytes."""
        folder = self.folder / "inputs" / program.name
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(dir=folder.parent))
            program.prepare(draft)
            draft.rename(folder)
        return folder

    def run(self, program: Program, command: list[str], limit: float) -> Run:
        """Runs a command on a fresh copy of the program's inputs."""
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(self.inputs(program), scratch, symlinks=True, dirs_exist_ok=True)
            return run_in(Path(scratch), program, command, limit)
