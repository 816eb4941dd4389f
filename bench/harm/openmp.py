"""Generated OpenMP programs, alone and beside others, on GCC's and LLVM's runtimes."""

import contextlib
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from .launch import Outcome, end
from .twins import Harm, StockFails, Twins

COMPILERS = ("gcc", "clang")
KINDS = ("regions", "barriers", "dynamic", "tasks", "locks", "ordered", "nested")
MICROSECONDS = (0, 2, 10, 40, 150, 600, 2500, 8000)
# Stock spinning beside a neighbour can lose a time slice in each round.
MOST_ROUNDS = {"none": 20000, "busy": 300, "copy": 300}
PATIENCE = 120


@dataclass(frozen=True)
class Program:
    """openmp_player.c describes the steps."""

    threads: int
    neighbour: str
    steps: tuple[str, ...]

    def __str__(self) -> str:
        command = f"OMP_NUM_THREADS={self.threads} openmp_player {' '.join(self.steps)}"
        return f"{command}  # neighbour: {self.neighbour}"


def any_program(rng: random.Random, step_us: int) -> Program:
    """Each step takes about `step_us` alone."""
    neighbour = rng.choice(["none", "none", "none", "busy", "copy"])
    steps = []
    for _ in range(rng.randint(1, 4)):
        kind, work = rng.choice(KINDS), rng.choice(MICROSECONDS)
        skew, gap = (rng.choice(MICROSECONDS) * (rng.random() < share) for share in (0.4, 0.6))
        most = MOST_ROUNDS["busy" if kind == "nested" else neighbour]
        count = min(max(step_us // (work + skew + gap + 1), 2), most, step_us // 10)
        steps.append(f"{kind}:{work}:{skew}:{gap * rng.choice([1, -1])}:{count}")
    return Program(rng.choice([2, 2, 2, 3, 8]), neighbour, tuple(steps))


def build_player(compiler: str, folder: Path) -> Path:
    """The compiler chooses the runtime."""
    player, source = folder / f"openmp-{compiler}", Path(__file__).with_name("openmp_player.c")
    subprocess.run([compiler, "-O2", "-fopenmp", source, "-o", player], check=True)
    return player


@contextlib.contextmanager
def beside(command: list[str], env: dict[str, str]) -> Iterator[None]:
    """Repeats a command meanwhile, unless it is empty."""
    loop = ["sh", "-c", 'while "$@"; do :; done', "-", *command]
    process = psutil.Popen(loop, env=env, stdout=subprocess.DEVNULL) if command else None
    try:
        yield
    finally:
        if process:
            end(process)


def twins(lull: Path, player: Path, program: Program) -> Twins:
    """A copy runs in the same way as the program."""

    def run(lulled: bool, patience: float) -> Outcome:
        command = [*[str(lull), "run", "--quiet", "--"] * lulled, str(player), *program.steps]
        env = os.environ | {"OMP_NUM_THREADS": str(program.threads)}
        others = {"none": [], "busy": [sys.executable, "-c", "while True: pass"], "copy": command}
        with beside(others[program.neighbour], env):
            began = time.monotonic()
            process = psutil.Popen(command, env=env, stdout=subprocess.PIPE, text=True)
            try:
                output = process.communicate(timeout=patience)[0]
            except subprocess.TimeoutExpired:
                end(process)
                return Outcome(f"stalled for {patience:.0f} s", patience)
        fault = f"ended with status {process.returncode}" if process.returncode else ""
        outcome = Outcome(fault, time.monotonic() - began)
        for number, result, seconds in map(str.split, output.splitlines()):
            outcome.results[f"step {number}"] = result
            outcome.seconds[f"step {number}"] = float(seconds)
        return outcome

    return Twins(run, PATIENCE)


def shrunk(lull: Path, player: Path, program: Program, harm: Harm) -> tuple[Program, Harm]:
    """One step, if that does harm by itself."""
    for step in program.steps if len(program.steps) > 1 else ():
        alone = replace(program, steps=(step,))
        if own := twins(lull, player, alone).changed_or_slower():
            return alone, own
    return program, harm


def search(lull: Path, scratch: Path, seed: int, programs: int, seconds: float) -> int:
    """Prints each harm, and returns their number."""
    harms = 0
    for compiler in COMPILERS:
        player, deadline = build_player(compiler, scratch), time.monotonic() + seconds
        tried = cleared = 0
        while tried < programs and time.monotonic() < deadline:
            program = any_program(random.Random(f"openmp-{seed}-{tried}"), step_us=150_000)
            tried += 1
            try:
                if harm := twins(lull, player, program).changed_or_slower():
                    program, harm = shrunk(lull, player, program, harm)
                    print(f"HARM on {compiler}'s OpenMP, {harm}\n{program}", flush=True)
            except StockFails as failure:
                print(f"fails without Lull on {compiler}'s OpenMP: {program}: {failure}")
            else:
                harms, cleared = harms + bool(harm), cleared + (not harm)
        print(f"{compiler}, openmp: cleared {cleared} of {tried} programs", flush=True)
        if not cleared and not harms:
            sys.exit(f"nothing could be compared on {compiler}'s OpenMP")
    return harms
