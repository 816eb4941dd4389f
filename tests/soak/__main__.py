"""Soak Lull: run MPI and OpenSHMEM jobs under signals, stops, kills and changes of mode.

One job for each library lives through the whole soak, and is watched for growth. Short ones come
and go beside those. No job may hang, change its results, or leave a file or a process behind.
"""

import argparse
import contextlib
import ctypes
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path
from random import Random

import psutil
from soak import checks
from soak.job import DISTINCT_LAPS, Fault, Job, Plan, kill
from soak.libraries import LIBRARIES
from soak.trouble import CHEAP_MODES, DISTURBANCES, ENDINGS

RESIDENT_RANKS = 3
WARM_UP = 0.1  # the share of the soak after which sizes must stay as they are
RECORDINGS = [(), ("--trace", "--trace-limit=1"), ("--log-calls",)]


def adopt_orphans():
    pr_set_child_subreaper = 36
    if ctypes.CDLL(None).prctl(pr_set_child_subreaper, ctypes.c_ulong(1)):
        sys.exit("soak: cannot become a subreaper")


def private_shared_memory():
    """An empty /dev/shm for this process and its children, or None without the right to one."""
    clone_newns, ms_rec_private = 0x20000, ctypes.c_ulong(0x4000 | 0x40000)
    libc = ctypes.CDLL(None)
    failed = (
        libc.unshare(clone_newns)
        or libc.mount(None, b"/", None, ms_rec_private, None)
        or libc.mount(b"none", b"/dev/shm", b"tmpfs", ctypes.c_ulong(0), None)
    )
    return None if failed else Path("/dev/shm")


class Soak:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.libraries = [LIBRARIES[name] for name in options.libraries]
        self.shared_memory = private_shared_memory()
        self.stock, self.residents, self.warm_sizes = {}, [], {}
        self.numbers, self.done, self.faults = count(), Counter(), 0

    def start(self, plan):
        planted = {"SOAK_PLANTED": self.options.plant} if plan.form != "stock" else {}
        return Job(plan, self.folder / str(next(self.numbers)), self.options.patience, planted)

    def stock_checksums(self, plan):
        key = plan.library.name, plan.ranks
        if key not in self.stock:
            job = self.start(Plan(plan.library, plan.ranks, "stock"))
            job.finish()
            self.stock[key] = job.checksums()
            if len(set(self.stock[key])) != DISTINCT_LAPS:
                sys.exit(f"soak: {job.plan} printed {self.stock[key]}")
        return self.stock[key]

    @contextlib.contextmanager
    def watching(self, job, label):
        """Reports a fault of the job, clears it away, and lets the soak go on."""
        try:
            yield
        except (Fault, psutil.NoSuchProcess) as fault:
            self.faults += 1
            text = fault if isinstance(fault, Fault) else f"crash: {fault}"
            print(f"FAULT {text}\n  in {label}: {job.plan}\n{job.stderr[-2000:]}", flush=True)
            job.abandon()
            if job in self.residents:
                self.residents.remove(job)
            kill(checks.strays(self.residents))

    def disturb(self, job, random):
        action = random.choice(DISTURBANCES)
        action(job, random)
        job.await_laps(1, action.__name__)
        self.done[action.__name__] += 1

    def judge_ended(self, job):
        checks.check_processes(self.residents, self.options.grace)
        checks.check_results(job, self.stock_checksums(job.plan))
        checks.check_account(job)
        # A library may have files in /dev/shm for as long as its job runs.
        checks.check_files(job, None if self.residents else self.shared_memory)
        self.done["laps"] += len(job.checksums())
        shutil.rmtree(job.folder)

    def plan(self, library, ranks, form, **features):
        if self.options.stock:
            return Plan(library, ranks, "stock", features["threads"])
        return Plan(library, ranks, form, **features)

    def start_residents(self):
        # A recording grows with each new thread, up to its stated limit, so no resident has both.
        for index, library in enumerate(self.libraries):
            odd = (self.options.seed + index) % 2 == 1
            form = "after" if odd else "before"
            job = self.start(self.plan(library, RESIDENT_RANKS, form, threads=not odd, record=odd))
            self.residents.append(job)
            with self.watching(job, "a resident"):
                job.await_start()

    def visit(self, seed):
        """One short job, and one disturbance of each resident, all drawn from `seed`."""
        random = Random(seed)
        record = random.random() < 0.5
        plan = self.plan(
            self.libraries[seed % len(self.libraries)],
            random.randint(2, 5),
            random.choice(["before", "after"]),
            threads=random.random() < 0.3,
            record=record,
            flags=(f"--wait={random.choice(CHEAP_MODES)}", *random.choice(RECORDINGS) * record),
        )
        job, ending = self.start(plan), ENDINGS[seed % len(ENDINGS)]
        with self.watching(job, f"the job of seed {seed}"):
            job.await_start()
            for _ in range(random.randint(1, 4)):
                self.disturb(job, random)
            time.sleep(random.uniform(0, 0.1))
            ending(job, random)
            self.judge_ended(job)
            self.done[ending.__name__] += 1
        for job in list(self.residents):
            with self.watching(job, "a resident"):
                self.disturb(job, random)

    def measure_warm(self):
        for job in list(self.residents):
            with self.watching(job, "a resident"):
                job.await_laps(max(0, 2 * DISTINCT_LAPS - len(job.checksums())), "warming up")
                self.warm_sizes[job] = checks.sizes(job)

    def end_residents(self):
        for job in list(self.residents):
            with self.watching(job, "a resident"):
                job.await_laps(DISTINCT_LAPS, "the last disturbance")
                grown = checks.growth(self.warm_sizes[job], checks.sizes(job))
                print(f"{job.plan}: {len(job.checksums())} laps; most growth {grown}")
                checks.check_growth(grown)
                job.finish()
                self.residents.remove(job)
                self.judge_ended(job)

    def run(self):
        for library in self.libraries:
            library.build(self.folder)
        self.start_residents()
        began, jobs = time.monotonic(), 0
        while True:
            if self.options.jobs is None:
                progress = (time.monotonic() - began) / (60 * self.options.minutes)
            else:
                progress = jobs / self.options.jobs if self.options.jobs else 1
            if progress >= WARM_UP and not self.warm_sizes:
                self.measure_warm()
            if progress >= 1:
                break
            self.visit(self.options.seed + jobs)
            jobs += 1
        self.end_residents()
        print(", ".join(f"{name} {number}" for name, number in sorted(self.done.items())))
        print(f"{jobs} short jobs in {time.monotonic() - began:.0f} s, {self.faults} faults")
        if not self.shared_memory:
            print("/dev/shm was not checked, as that takes root")


def positive(text):
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    add = parser.add_argument
    add("minutes", nargs="?", type=positive, default=30, help="how long to run (30)")
    add("--jobs", type=int, help="run this many short jobs instead")
    add("--seed", type=int, default=0, help="the first short job's seed; the next has one more")
    add("--libraries", nargs="+", choices=LIBRARIES, default=list(LIBRARIES))
    add("--patience", type=positive, default=60, help="seconds after which a wait is a hang (60)")
    add("--grace", type=positive, default=60, help="seconds for a job's orphans to end (60)")
    add("--stock", action="store_true", help="leave Lull out, to see if a fault is the library's")
    add("--plant", default="", metavar="FAULT", help="commit one of the faults in planted.c")
    return parser.parse_args()


def main():
    options = parse_options()
    adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("soak: ended early"))
    with tempfile.TemporaryDirectory(prefix="soak") as folder:
        soak = Soak(options, Path(folder))
        try:
            soak.run()
        finally:
            kill(psutil.Process().children(recursive=True))
    sys.exit(1 if soak.faults else 0)


main()
