"""The test programs of Debian's scalapack-mpi-test, with their timings taken out."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .program import MPICH, OPEN_MPI, Program, build_preload

INPUTS = Path("/usr/share/scalapack")
RANKS = ("-n", "4")
TIMING_COLUMN = re.compile(r"time|mflop[s2]|wall|cpu", re.IGNORECASE)
VERDICT = re.compile(r"passed|failed|bypass|skipped", re.IGNORECASE)
# These print a residual only when it is over the threshold.
RETICENT = re.compile(r"x[sdcz](lu|llt|ls|dblu|dtlu|gblu|pbllt|ptllt|nep|evc)")
UNSTEADY = ("env", "LD_PRELOAD=./unsteady.so")


def without_timings(output: str, _folder: Path) -> list[str]:
    """Drops the columns whose headings name a time or a rate."""
    lines: list[str] = []
    timings: set[int] = set()
    for line in output.splitlines():
        # A negative number can touch the one before it, and "LU Time" is one heading.
        fields = re.sub(r"(?<=E[-+]\d\d)-", " -", re.sub(r"\S+ Time", "Time", line)).split()
        if ":" not in line and {"CHECK", "RESULT"} & set(fields):
            timings = {i for i, name in enumerate(fields) if TIMING_COLUMN.fullmatch(name)}
        elif any(map(VERDICT.fullmatch, fields)) and "tests" not in fields:
            fields = [field for i, field in enumerate(fields) if i not in timings]
        lines.append(" ".join(fields))
    return lines


def without_rates(output: str, _folder: Path) -> list[str]:
    """The PBLAS timers' output, less the figures after each routine's name."""
    return re.sub(r"(?m)^( +\| +\w+) .*", r"\1", output).splitlines()


def verdicts(output: str, _folder: Path) -> list[str]:
    """The BLACS testers' verdicts. What else they print races with their final abort."""
    return [line for line in output.splitlines() if VERDICT.search(line)]


def copy_inputs(folder: Path) -> None:
    """The package's own input files, less Cholesky's refinement, which deadlocks by itself."""
    for path in INPUTS.rglob("*.dat"):
        shutil.copy(path, folder)
    cholesky = folder / "LLT.dat"
    cholesky.write_text(re.sub(r"(?m)^T(?=\s.*Cond\. Est\.)", "F", cholesky.read_text()))


def prepare(folder: Path) -> None:
    """The inputs, and the library that witnesses preload."""
    copy_inputs(folder)
    build_preload("unsteady", folder)


def prepare_strictly(folder: Path) -> None:
    """The same with a threshold that next to nothing meets, so that residuals are printed."""
    prepare(folder)
    for path in folder.glob("*.dat"):
        path.write_text(re.sub(r"(?m)^[\d.]+(?=\s+threshold)", "1.0E-30", path.read_text()))


def on_open_mpi(path: Path) -> Program:
    """One tester. BLACS adds some sums in the order of arrival, so its witness varies that."""
    blacs, timer = path.name.endswith("btest"), path.name.endswith("tim")
    return Program(
        f"scalapack-openmpi/{path.name}",
        [*OPEN_MPI, *RANKS, str(path)],
        verdicts if blacs else without_rates if timer else without_timings,
        prepare,
        witness=[*OPEN_MPI, *RANKS, *UNSTEADY, str(path)],
        ends_by_abort=blacs,
    )


def on_mpich(twin: Program, path: Path) -> Program:
    """Stock MPICH takes minutes when ranks share cores, so the Open MPI twin is the reference.

    The two libraries add in different orders, so a difference is put to MPICH with yields.
    """
    tester = str(path).replace("openmpi-tests", "mpich-tests")
    return replace(
        twin,
        name=f"scalapack-mpich/{path.name}",
        command=[*MPICH, *RANKS, tester],
        reference=twin.command,
        witness=[*MPICH, *RANKS, *UNSTEADY, tester],
        loss_counts=False,
    )


def programs() -> Iterator[Program]:
    """Each tester on each library, and the reticent ones once more for their residuals."""
    patterns = (f"*/scalapack/openmpi-tests/{name}" for name in ("x*", "**/?pb[123]t??"))
    for path in sorted(path for pattern in patterns for path in Path("/usr/lib").glob(pattern)):
        program = on_open_mpi(path)
        yield program
        yield on_mpich(program, path)
        if RETICENT.fullmatch(path.name):
            yield replace(
                program, name=f"scalapack-residuals/{path.name}", prepare=prepare_strictly
            )
