"""Runs lull-audit in a folder of its own."""

import functools
import json
import time

import pytest
from harness import BUILD, run, start

AUDIT = BUILD / "bin/lull-audit"
STOPPED = 3


@functools.cache
def devices():
    return [line.split()[0] for line in run(AUDIT, "--list=devices").stdout.splitlines()]


def need(device):
    if device not in devices():
        pytest.skip(f"there is no {device}")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Auditor:
    def __init__(self, folder):
        self.folder = folder
        self.env = {"XDG_DATA_HOME": str(folder / "data")}
        self.pot = folder / "data/lull/audit.pot"

    def write(self, name, *lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return name

    def __call__(self, *flags, before=(), env=None, **options):
        env = {**self.env, **(env or {})}
        return run(*before, AUDIT, *flags, env=env, cwd=self.folder, **options)

    def start(self, *flags, before=(), env=None):
        return start(*before, AUDIT, *flags, env={**self.env, **(env or {})}, cwd=self.folder)

    def json(self, *flags, **options):
        return json.loads(self(*flags, "--json", **options).stdout)

    def candidates(self, *flags, **options):
        return self("--stdout", *flags, **options).stdout.split("\n")[:-1]

    def found(self):
        lines = self.pot.read_bytes().split(b"\n")[:-1]
        return sorted(line.split(b":", 1)[1].decode(errors="replace") for line in lines)

    def standing(self, name="s"):
        path = self.folder / f"{name}.rec"
        return json.loads(path.read_text())["standing"] if path.exists() else {"position": 0}
