#!/usr/bin/env python3
"""What Lull adds to the start of a process that uses no runtime: startup.py LULL [LULL...]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STARTS = 1000
TRUE = "/bin/true"
# Points of the bare time, over a preloaded library that has nothing in it.
TARGET = 3


def start(command: list[str], preload: str) -> float:
    began = time.perf_counter()
    os.waitpid(os.posix_spawn(command[0], command, {"LD_PRELOAD": preload}), 0)
    return time.perf_counter() - began


def medians(ways: dict[str, tuple[list[str], str]]) -> dict[str, float]:
    """The ways take turns, so that a busy host slows all alike."""
    rounds = [[start(*way) for way in ways.values()] for _ in range(STARTS)]
    return dict(zip(ways, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def main() -> None:
    programs = [Path(name).resolve() for name in sys.argv[1:]]
    if not programs:
        sys.exit(__doc__)
    hooks = [str(lull.parent.parent / "lib/lull/liblull-hook.so") for lull in programs]
    with tempfile.TemporaryDirectory() as folder:
        empty = f"{folder}/empty.so"
        subprocess.run(["cc", "-shared", "-x", "c", "/dev/null", "-o", empty], check=True)
        ways = {"bare": ([TRUE], ""), "an empty library": ([TRUE], empty)}
        ways |= {hook: ([TRUE], hook) for hook in hooks}
        ways |= {f"{lull} run": ([str(lull), "run", "--quiet", TRUE], "") for lull in programs}
        times = medians(ways)
    for name, seconds in times.items():
        print(f"{seconds * 1e6:6.0f} us {seconds / times['bare'] - 1:+7.1%}  {name}")
    for hook in hooks:
        points = 100 * (times[hook] - times["an empty library"]) / times["bare"]
        print(f"{points:.1f} points over an empty library (target: {TARGET}): {hook}")


if __name__ == "__main__":
    main()
