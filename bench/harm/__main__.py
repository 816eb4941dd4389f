"""Searches for MPI and OpenMP programs whose results Lull changes, or that it surely slows by 3%.

Ends with status 1 if it finds one.
"""

import argparse
import math
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from . import openmp
from .generate import Limits
from .launch import Launcher
from .libraries import LIBRARIES, PYPI, can_make_two_hosts
from .play import Player
from .search import PARTS, Search, say
from .steps import Job, parse_job
from .twins import StockFails


def job_in(path: str) -> Job:
    """For --replay."""
    try:
        return parse_job(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{path}: {error}") from error


def parse_options() -> argparse.Namespace:
    """The command line."""
    parser = argparse.ArgumentParser(prog="./dev bench harm", description=__doc__)
    add = parser.add_argument
    add("lull", type=lambda path: Path(path).resolve(), help="the lull program, given by ./dev")
    add("--part", action="append", choices=(*PARTS, "openmp"), help="may be repeated (all)")
    add("--mpi", action="append", choices=LIBRARIES, help="may be repeated (all)")
    add("--seed", type=int, default=1, help="(1)")
    add("--programs", type=int, help="on each MPI (1000 for results, 100 for times and openmp)")
    add("--ranks", type=int, default=Limits.ranks, help="the most, from 2 to 256 (256)")
    add("--hosts", type=int, choices=(1, 2), default=2, help="the most (2)")
    add("--bytes", type=int, default=Limits.bytes, help="the most in a message (128 MiB)")
    add("--seconds", type=float, default=math.inf, help="the time for one part on one MPI")
    add("--shrink", type=float, default=300, metavar="SECONDS", help="for each find (300)")
    add("--out", type=Path, default=PYPI.with_name("harm"), help="for the finds (build/harm)")
    add("--replay", type=job_in, metavar="FILE", help="judge one find again, and search no further")
    options = parser.parse_args()
    if not 2 <= options.ranks <= Limits.ranks:
        parser.error(f"--ranks is from 2 to {Limits.ranks}")
    if not 0 <= options.bytes <= Limits.bytes:
        parser.error(f"--bytes is from 0 to {Limits.bytes}")
    if options.programs is not None and options.programs < 1:
        parser.error("--programs is 1 or more")
    return options


def search_all(options: argparse.Namespace, scratch: Path) -> int:
    """Returns how many harms were found."""
    parts = options.part or (*PARTS, *["openmp"] * (not options.mpi))
    mpi_parts, harms = [part for part in parts if part != "openmp"], 0
    if "openmp" in parts and not options.replay:
        programs = options.programs or 100
        harms = openmp.search(options.lull, scratch, options.seed, programs, options.seconds)
    return harms + (search_mpi(options, mpi_parts, scratch) if mpi_parts or options.replay else 0)


def search_mpi(options: argparse.Namespace, parts: list[str], scratch: Path) -> int:
    """The same, on each MPI."""
    hosts = options.replay.hosts if options.replay else options.hosts
    if hosts == 2 and not can_make_two_hosts(scratch):
        if options.replay:
            sys.exit("this job has two hosts, which need the right to make namespaces")
        say("one host only: a second needs the right to make namespaces")
        hosts = 1
    limits, harms = Limits(options.ranks, hosts, options.bytes), 0
    for name in options.mpi or LIBRARIES:
        library = LIBRARIES[name]
        player = Player(Launcher(library, options.lull, scratch), library.build_player(scratch))
        search = Search(player, options.seed, limits, options.seconds, options.shrink, options.out)
        if options.replay:
            try:
                search.replay("the job", options.replay)
            except StockFails as failure:
                say(f"fails without Lull on {name}: {failure}")
        else:
            for part in parts:
                search.run(part, options.programs)
        harms += search.harms
    return harms


def main() -> None:
    """On two cores, like the targets."""
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    try:
        with tempfile.TemporaryDirectory() as scratch:
            harms = search_all(options, Path(scratch))
    except KeyboardInterrupt:
        sys.exit("interrupted")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    sys.exit(f"harms found: {harms}" if harms else 0)


if __name__ == "__main__":
    main()
