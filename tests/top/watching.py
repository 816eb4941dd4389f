"""Jobs that run until a test has seen enough of them."""

import contextlib
import json
import re
import time
from pathlib import Path

from harness import LULL, run, start, stop

PROGRAMS = Path(__file__).parent / "programs"


def line_of(name, mark):
    """The number of the line that ends in this comment."""
    lines = (PROGRAMS / name).read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if re.search(rf"[*!#] {mark}( \*/)?$", line)]
    return number


def built(mpi, name, *flags):
    return mpi.build(f"../top/programs/{name}", "-g", *flags)


def top(*words):
    return json.loads(run(LULL, "top", "--json", *words).stdout)


def until(look, is_enough):
    deadline = time.monotonic() + 60
    while not is_enough(seen := look()):
        assert time.monotonic() < deadline, seen
        time.sleep(0.1)
    return seen


def named(document, kind):
    return [finding.get("ranks") for finding in document["findings"] if finding["id"] == kind]


class Job(contextlib.AbstractContextManager):
    def __init__(self, *command, env):
        self.process = start(*command, env=env)
        self.pid = self.process.pid

    def view(self, waiters, longer_than=0.2, subject=None):
        """The first in which so many processes have been in a call for so long."""
        return until(
            lambda: json.loads(
                run(LULL, "top", "--json", subject or self.pid, status=None).stdout or "{}"
            ),
            lambda view: (
                waiters
                <= sum((p["waiting_s"] or 0) > longer_than for p in view.get("processes", []))
            ),
        )

    def __exit__(self, *error):
        self.summary = stop(self.process)


def under_lull(*command, flags=(), env):
    return Job(LULL, "run", *flags, "--", *command, env=env)
