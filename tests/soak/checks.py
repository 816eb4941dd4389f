"""What must hold of a job: right results, no growth, and nothing left behind."""

import contextlib
import time
from itertools import cycle
from pathlib import Path

import psutil
from harness import LULL, run
from soak.job import Fault, comes_true, is_running, kill

# The libraries fill their own pools as the order of messages happens to demand.
ALLOWED_GROWTH = {"private KiB": 1024, "descriptors": 0, "mappings": 2}


def check_results(job, stock):
    for lap, (found, wanted) in enumerate(zip(job.checksums(), cycle(stock))):
        if found != wanted:
            raise Fault(f"result: lap {lap} gave {found}, and {wanted} without Lull")


def check_account(job):
    """However the job ended, its profile opens. One that ended well has one summary."""
    if job.plan.record and (said := run(LULL, "report", job.profile, status=None)).returncode:
        raise Fault(f"result: the profile does not open: {said.stderr}")
    finished = (job.folder / "stop").exists() and job.plan.form != "stock"
    if finished and job.stderr.count(f"lull: {job.plan.ranks} processes") != 1:
        raise Fault("result: not one summary of all ranks")


def size_of(process):
    memory = process.memory_info()
    return {
        "resident KiB": memory.rss >> 10,
        "private KiB": (memory.rss - memory.shared) >> 10,
        "descriptors": process.num_fds(),
        "mappings": Path(f"/proc/{process.pid}/maps").read_bytes().count(b"\n"),
    }


def sizes(job):
    """For each rank and supervisor, the least of a few looks, since some files are open briefly."""
    looks = {process: [] for process in job.ranks + job.supervisors}
    for _ in range(5):
        for process, seen in looks.items():
            seen.append(size_of(process))
        time.sleep(0.02)
    return {
        process: {name: min(look[name] for look in seen) for name in seen[0]}
        for process, seen in looks.items()
    }


def growth(before, after):
    """The most that any one process grew, in each measure."""
    names = next(iter(before.values()))
    return {name: max(after[each][name] - before[each][name] for each in before) for name in names}


def check_growth(grown):
    for name, allowed in ALLOWED_GROWTH.items():
        if grown[name] > allowed:
            raise Fault(f"growth: {name} rose by {grown[name]}")


def check_files(job, shared_memory):
    left = [path for folder in filter(None, (job.home, shared_memory)) for path in folder.iterdir()]
    for path in filter(Path.is_file, left):
        path.unlink()
    if left:
        raise Fault(f"leftover: file {', '.join(map(str, left))}")


def strays(living_jobs):
    """The soak adopts orphans, so these are its descendants outside the jobs that are to live."""
    tops = {job.top.pid for job in living_jobs}
    found = []
    for child in psutil.Process().children():
        if child.pid not in tops:
            with contextlib.suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                found += [child, *child.children(recursive=True)]
                child.wait(0)
    return list(filter(is_running, found))


def check_processes(living_jobs, grace):
    if not comes_true(lambda: not strays(living_jobs), grace):
        left = strays(living_jobs)
        names = ", ".join(process.name() for process in left)
        kill(left)
        raise Fault(f"leftover: process {names}")
