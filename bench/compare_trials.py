#!/usr/bin/env python3
"""False alarms and power of `lull compare`, with hyperfine on the same trials.

Usage: bench/compare_trials.py LULL [TRIALS [AT_ONCE]]

A trial plants a machine: a list of the times that successive runs take, whichever command they
belong to. The commands sleep for the next time on the list, and each tool times them by the clock.
hyperfine gives no verdict, so its results are read in the two usual ways.
"""

import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

RUNS = 30
RUN_SECONDS = 0.1
NOISE = 0.02  # standard deviation of one run
WANDER = 0.005  # of the machine's speed, from one run to the next
LARGEST_TREND = 0.1  # over a whole trial, either way
WELCH_LIMIT = 2.002  # Student's t at 5%, both tails, for 58 degrees of freedom
CASES = {"identical": 1.0, "5% slower": 1.05}
VERDICTS = ["faster", "slower", "same", "inconclusive"]
Result = tuple[str, int]  # a verdict, and the runs a side that it took


def machine(seed: str) -> list[float]:
    """The times of a warm-up and of every run, for both sides."""
    draw = random.Random(seed)
    count = 2 * (RUNS + 1)
    trend = draw.uniform(-LARGEST_TREND, LARGEST_TREND) / count
    level, times = 0.0, []
    for _ in range(count):
        level += draw.gauss(trend, WANDER)
        times.append(RUN_SECONDS * math.exp(draw.gauss(level, NOISE)))
    return times


def command(times: list[float], factor: float) -> str:
    """Sleeps for the next of `times`. The count is overwritten in place, which needs no flush."""
    listed = " ".join(f"{time * factor:.6f}" for time in times)
    return f"read n <count; echo $((n + 1)) 1<>count; set -- {listed}; shift $n; exec sleep $1"


def run_tool(arguments: list[str]) -> str:
    """Runs a tool on a fresh count, and returns what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "count").write_text("0\n")
        done = subprocess.run(arguments, cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout


def beyond(difference: float, limit: float) -> Result:
    """The verdict on a difference that counts once it passes `limit`."""
    if abs(difference) <= limit:
        return "inconclusive", RUNS
    return "slower" if difference > 0 else "faster", RUNS


def hyperfine(commands: list[str]) -> dict[str, Result]:
    """Its summary, "ratio ± deviation", when that leaves out 1; and Welch's test on its times."""
    with tempfile.NamedTemporaryFile() as export:
        options = ["--warmup=1", f"--runs={RUNS}", f"--export-json={export.name}"]
        run_tool(["hyperfine", *options, *commands])
        first, second = json.loads(Path(export.name).read_text())["results"]
    ratio = second["mean"] / first["mean"]
    spread = ratio * math.hypot(*(side["stddev"] / side["mean"] for side in (first, second)))
    error = math.hypot(first["stddev"], second["stddev"]) / math.sqrt(RUNS)
    return {
        "hyperfine, ratio ± σ": beyond(ratio - 1, spread),
        "hyperfine, Welch": beyond(second["mean"] - first["mean"], WELCH_LIMIT * error),
    }


def trial(lull: str, case: str, number: int) -> dict[str, Result]:
    """Every tool's result on one planted machine."""
    times = machine(f"{case} {number}")
    commands = [command(times, 1), command(times, CASES[case])]
    output = run_tool([lull, "compare", "--json", f"--runs={RUNS}", f"--seed={number}", *commands])
    (comparison,) = json.loads(output)["comparisons"]
    return {"lull compare": (comparison["verdict"], comparison["runs"]), **hyperfine(commands)}


def main(lull: str, trials: str = "200", at_once: str = "16") -> None:
    """Prints how often each tool gave each verdict."""
    print(f"{'case':10} {'tool':21}", *(f"{name:>12}" for name in [*VERDICTS, "mean runs"]))
    for case in CASES:
        with ThreadPoolExecutor(int(at_once)) as pool:
            one = partial(trial, str(Path(lull).resolve()), case)
            results = list(pool.map(one, range(int(trials))))
        for tool in results[0]:
            counts = Counter(result[tool][0] for result in results)
            runs = statistics.mean(result[tool][1] for result in results)
            cells = (f"{counts[verdict]:12}" for verdict in VERDICTS)
            print(f"{case:10} {tool:21}", *cells, f"{runs:12.1f}", flush=True)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
