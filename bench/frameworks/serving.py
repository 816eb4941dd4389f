"""The worker's side of the comparison: run the loops that standard input names, and time them."""

import json
import os
import sys
import time
import zlib
from collections.abc import Callable, Mapping
from typing import TypeAlias

# One cycle of a loop. It returns something that depends on the GPU's result.
Cycle: TypeAlias = Callable[[], object]
# Cycles in a turn, and what sets the loop up. The count is fixed so that results can be compared.
Loop: TypeAlias = tuple[int, Callable[[], Cycle]]


def warmed(cycle: Cycle) -> Cycle:
    """Runs it once, so that the workers compile side by side and not in their turns."""
    cycle()
    return cycle


def pin(core: int) -> None:
    """Move every thread to one core."""
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), {core})


def take_turn(cycle: Cycle, count: int) -> dict[str, float]:
    """The first cycle is untimed, since it takes the GPU over from another process."""
    cycle()
    wall, cpu = time.perf_counter(), time.process_time()
    results = [cycle() for _ in range(count)]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return {"seconds": wall / count, "cpu": cpu / wall, "sum": zlib.crc32(repr(results).encode())}


def serve(loops: Mapping[str, Loop]) -> None:
    """Print the loops' names, then a line of JSON for each name that is read.

    A loop's first mention only sets it up. The program's argument, if any, is a core to run on.
    """
    answers, sys.stdout = sys.stdout, sys.stderr
    print(json.dumps({"loops": list(loops)}), file=answers, flush=True)
    ready: dict[str, Cycle] = {}
    for name in map(str.strip, sys.stdin):
        count, set_up = loops[name]
        try:
            if name in ready:
                answer = json.dumps(take_turn(ready[name], count))
            else:
                ready[name], answer = set_up(), "{}"
                if sys.argv[1:]:
                    pin(int(sys.argv[1]))
        except Exception as error:
            answer = json.dumps({"error": repr(error)})
        print(answer, file=answers, flush=True)
