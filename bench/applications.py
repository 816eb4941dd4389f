#!/usr/bin/env python3
"""Runs programs that were not written for Lull, without and with it, on two cores.

Compares their results, and prints time and CPU time with Lull over those without. Ends with status
1 on a hang, a failure, a changed result, or a row that surely loses more than 3%.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from fnmatch import fnmatch
from pathlib import Path

from programs import catalogue, judge
from programs.program import Program
from programs.runs import Run, Store

STOCK_RUNS_TO_CONVICT = 40
# ScaLAPACK's programs are found on disk, so they are asked for by name to notice their absence.
EVERYTHING = ["scalapack-*", "*"]
HINT = "docs/performance.md lists what must be installed"


def parse_options() -> argparse.Namespace:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("lull", type=lambda path: str(Path(path).resolve()), help="the lull program")
    add(
        "names",
        nargs="*",
        default=EVERYTHING,
        metavar="NAME",
        help="groups or programs, such as '*/x?lu' (all)",
    )
    add("--pairs", type=int, default=2, help="pairs of runs for each program (2)")
    add("--limit", type=float, default=300, help="seconds after which a run has hung (300)")
    add("--keep", type=Path, metavar="FOLDER", help="keep the runs there, and add to those there")
    add("--seconds", type=float, default=float("inf"), help="start no pair after this long")
    add("--each", action="store_true", help="a row for each program, not for each group")
    return parser.parse_intermixed_args()


def choose(programs: list[Program], patterns: list[str]) -> list[Program]:
    """Those whose name or group matches a pattern."""

    def matches(program: Program, pattern: str) -> bool:
        return fnmatch(program.name, pattern) or fnmatch(program.group, pattern)

    for pattern in patterns:
        if not any(matches(program, pattern) for program in programs):
            groups = ", ".join(dict.fromkeys(program.group for program in programs))
            sys.exit(f"no program matches {pattern!r}; the groups are {groups}; {HINT}")
    return [p for p in programs if any(matches(p, pattern) for pattern in patterns)]


def runs_without_lull(program: Program, store: Store) -> list[Run]:
    """Those whose results a run with Lull must match."""
    stock, witnesses = store.runs[program.name, "stock"], store.runs[program.name, "witness"]
    return witnesses if program.reference and program.witness and witnesses else stock + witnesses


def fault_of(program: Program, store: Store) -> str:
    """What has gone wrong with a program so far."""
    return judge.fault(runs_without_lull(program, store), store.runs[program.name, "lull"])


def run_pair(program: Program, store: Store, options: argparse.Namespace, flip: bool) -> None:
    """One run without Lull and one with it."""
    stock = list(program.reference or program.command)
    lulled = [options.lull, "run", "--quiet", *program.options, "--", *program.command]
    sides = [("stock", stock), ("lull", lulled)][:: -1 if flip else 1]
    store.add(program, {side: store.run(program, line, options.limit) for side, line in sides})


def call_witnesses(program: Program, store: Store, options: argparse.Namespace) -> None:
    """A result that seems changed gets more stock runs, since two can agree by chance."""
    witness = list(program.witness or program.reference or program.command)
    witnesses = store.runs[program.name, "witness"]
    while fault_of(program, store).startswith("changed") and len(witnesses) < STOCK_RUNS_TO_CONVICT:
        store.add(program, {"witness": store.run(program, witness, options.limit)})


def measure(programs: list[Program], store: Store, options: argparse.Namespace) -> None:
    """In rounds, so that a slow spell of the host does not fall on one program."""
    deadline = time.monotonic() + options.seconds
    for turn in range(options.pairs):
        for place, program in enumerate(programs):
            if time.monotonic() >= deadline:
                return
            if len(store.runs[program.name, "lull"]) <= turn:
                run_pair(program, store, options, flip=(turn + place) % 2 == 1)
            call_witnesses(program, store, options)


def report_row(name: str, programs: list[Program], store: Store) -> list[str]:
    """Prints a row, and returns its faults."""
    faults = [f"{p.name}: {fault}" for p in programs if (fault := fault_of(p, store))]
    stocks = [runs_without_lull(p, store) for p in programs]
    varying = sum(map(judge.varying_lines, stocks))
    lines = sum(len(runs[0].results) for runs in stocks)
    result = "FAULT" if faults else f"same in {lines - varying} of {lines} lines"
    pairs = [
        pair
        for p in programs
        for pair in zip(store.runs[p.name, "stock"], store.runs[p.name, "lull"], strict=True)
    ]
    wall = judge.median_of([lulled.wall / stock.wall for stock, lulled in pairs])
    cpu = judge.median_of([lulled.cpu / stock.cpu for stock, lulled in pairs])
    seconds = sum(stock.wall for stock, _ in pairs) / len(pairs)
    print(f"{name:29} {len(pairs):5} {seconds:8.3f}  {wall!s:22}  {cpu.median:5.3f}  {result}")
    if wall.low > judge.MOST_LOSS and all(p.loss_counts for p in programs):
        faults.append(f"{name}: slower by more than 3%")
    return faults


def report(programs: list[Program], store: Store, each: bool) -> list[str]:
    """Prints the table of those that have run, and returns the faults."""
    rows = defaultdict(list)
    for program in programs:
        if store.runs[program.name, "lull"]:
            rows[program.name if each else program.group].append(program)
    print(f"{'':29} pairs  stock s  {'time (95% interval)':22}  CPU    result")
    return [fault for name, row in rows.items() for fault in report_row(name, row, store)]


def main() -> None:
    """Measures, and then reports."""
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    try:
        programs = choose(catalogue.programs(options.lull), options.names)
        with tempfile.TemporaryDirectory() as scratch:
            store = Store(options.keep or Path(scratch))
            measure(programs, store, options)
    except KeyboardInterrupt:
        sys.exit("interrupted; with --keep, the same command carries on")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}; {HINT}")
    faults = report(programs, store, options.each)
    if waiting := sum(len(store.runs[p.name, "lull"]) < options.pairs for p in programs):
        print(f"{waiting} programs have fewer than {options.pairs} pairs so far")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
