"""One running job of the soak: its processes, its output and its folders."""

import contextlib
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from harness import LULL, start
from soak.libraries import Library, own_files_in

DISTINCT_LAPS = 3


class Fault(Exception):
    """A check failed. The message starts with the check's name."""


@dataclass
class Plan:
    library: Library
    ranks: int
    form: str  # `lull run` "before" the launcher or "after" it, or "stock"
    threads: bool = False
    record: bool = False
    flags: tuple = ()

    def __str__(self):
        extras = ["threads"] * self.threads + ["--out"] * self.record + list(self.flags)
        return " ".join([self.library.name, f"-n {self.ranks}", self.form, *extras])


def comes_true(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


class Job:
    def __init__(self, plan, folder: Path, patience, env=None):
        self.plan, self.folder, self.patience = plan, folder, patience
        self.home, self.profile = folder / "home", folder / "profile"
        for name in ("home", "library"):
            (folder / name).mkdir(parents=True)
        homes = ["HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "LULL_CACHE"]
        env = {
            **plan.library.env,
            **own_files_in(folder / "library"),
            **dict.fromkeys(homes, str(self.home)),
            **(env or {}),
        }
        with open(folder / "stdout", "w") as out, open(folder / "stderr", "w") as err:
            self.top = start(
                *self.command(),
                env=env,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )
        self.ranks, self.supervisors = [], []

    def command(self):
        plan = self.plan
        lull = [LULL, "run", *plan.flags, *["--out", self.profile] * plan.record, "--"]
        return [
            *lull * (plan.form == "before"),
            *[plan.library.launcher, "-n", plan.ranks],
            *lull * (plan.form == "after"),
            *[plan.library.program, self.folder / "stop", DISTINCT_LAPS],
            *["threads"] * plan.threads,
        ]

    def processes(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            top = psutil.Process(self.top.pid)
            return [top, *top.children(recursive=True)]
        return []

    @property
    def stderr(self):
        return (self.folder / "stderr").read_text(errors="replace")

    def checksums(self):
        whole_lines = (self.folder / "stdout").read_text(errors="replace").split("\n")[:-1]
        return [line.removeprefix("lap ") for line in whole_lines if line.startswith("lap ")]

    def await_laps(self, count, after):
        wanted = len(self.checksums()) + count
        if not comes_true(lambda: self.ended() or len(self.checksums()) >= wanted, self.patience):
            raise Fault(f"hang: no lap in {self.patience} s after {after}")
        if self.ended():
            raise Fault(f"crash: it ended with status {self.top.returncode} after {after}")

    def await_start(self):
        self.await_laps(1, "the start")
        processes = self.processes()
        self.ranks = [each for each in processes if each.name() == self.plan.library.program.name]
        self.supervisors = [each for each in processes if each.name() == LULL.name]
        if self.plan.form == "stock":
            self.supervisors = processes[:1]

    def ended(self):
        return self.top.poll() is not None

    def await_end(self, after):
        if not comes_true(self.ended, self.patience):
            raise Fault(f"hang: it has not ended {self.patience} s after {after}")

    def finish(self):
        (self.folder / "stop").touch()
        self.await_end("being asked to finish")
        if self.top.returncode:
            raise Fault(f"crash: it finished with status {self.top.returncode}")

    def abandon(self):
        if not self.ended():
            kill(self.processes())
            self.top.wait()
