"""Runs a generated job under Lull, and says what Lull got wrong."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import stop

from .generate import Job

# Lull calls a cycle a deadlock after half a second.
WATCHED_S = 1.0
PATIENCE_S = 60
FALSE_DEADLOCK = "a deadlock was claimed where there is none"


@dataclass
class Setup:
    """Lull and an MPI."""

    lull: Path
    compiler: list[str]
    launcher: list[str]
    env: dict[str, str]

    def json(self, *words: object) -> Any:
        """What a subcommand prints."""
        return json.loads(subprocess.check_output([self.lull, *map(str, words), "--json"]))

    def start(self, job: Job, folder: Path, *flags: object) -> "subprocess.Popen[str]":
        """Compiles the job, and starts it under Lull."""
        env = os.environ | self.env
        (folder / "job.c").write_text(job.source)
        subprocess.run(
            [*self.compiler, *job.flags, "job.c", "-o", "job"], cwd=folder, env=env, check=True
        )
        command = [self.lull, "run", *flags, "--", *self.launcher, "-n", job.ranks, folder / "job"]
        return subprocess.Popen(
            [str(word) for word in command],
            env=env,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )


def named(document: Any, kind: str) -> list[list[int]]:
    """The ranks of each finding of a kind."""
    return [finding["ranks"] for finding in document["findings"] if finding["id"] == kind]


def judge_late(job: Job, setup: Setup, folder: Path) -> list[str]:
    """The planted line must have the planted rank, which must be the first root cause."""
    setup.start(job, folder, "--out", folder / "out").communicate(timeout=PATIENCE_S)
    report = setup.json("report", folder / "out")
    place = ("job.c", job.line("planted"), "planted")
    late = [
        site["late_rank"]
        for site in report["sites"]
        if (Path(site["file"] or "").name, site["line"], site["function"]) == place
    ]
    faults = [FALSE_DEADLOCK] * bool(named(report, "deadlock"))
    if late != job.culprits:
        faults.append(f"the late rank at line {place[1]} is {late}, not {job.culprits}")
    if named(report, "root-cause")[:1] != [job.culprits]:
        faults.append(f"the root causes are {named(report, 'root-cause')}, not {job.culprits}")
    return faults


def judge_hung(job: Job, setup: Setup, folder: Path) -> list[str]:
    """Watches it with `lull top` until all have long been waiting, then kills it."""
    running, views = setup.start(job, folder), []
    waiting = job.ranks - (job.kind == "slow")
    try:
        for _ in range(PATIENCE_S * 5):
            time.sleep(0.2)
            views.append(view := setup.json("top", running.pid))
            ranks = {process["rank"]: process for process in view["processes"]}
            long = [each for each in ranks.values() if (each["waiting_s"] or 0) > WATCHED_S]
            if len(long) >= waiting:
                break
    finally:
        summary = stop(running)
    faults = []
    if job.kind == "slow" and (any(named(v, "deadlock") for v in views) or "deadlock" in summary):
        faults.append(FALSE_DEADLOCK)
    if job.kind == "cycle" and "in a deadlock" not in summary:
        faults.append(f"the summary names no deadlock: {summary}")
    if named(view, "deadlock" if job.kind == "cycle" else "root-cause") != [job.culprits]:
        faults.append(f"the findings are {view['findings']}, not about {job.culprits}")
    for rank, (peer, tag) in job.waits.items():
        process = ranks.get(rank, {})
        seen = (process.get("peer"), process.get("tag"), (process.get("site") or {}).get("line"))
        if seen != (right := (peer, tag, job.line(f"rank{rank}"))):
            faults.append(f"rank {rank}'s peer, tag and line are {seen}, not {right}")
    return faults


def judge(job: Job, setup: Setup, folder: Path) -> list[str]:
    """Empty if all is right."""
    return (judge_late if job.kind == "late" else judge_hung)(job, setup, folder)
