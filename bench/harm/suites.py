"""Programs that others wrote: the Intel MPI Benchmarks, and mpi4py's test suite."""

import re
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .launch import Launcher, Outcome
from .libraries import HERE, from_pypi
from .play import lines_in
from .twins import Twins

PATIENCE = 30
# Intel's programs, each with its options.
IMB = {
    "IMB-MPI1": "-msglog 0:20 -iter 200",
    "IMB-NBC": "-msglog 0:18 -iter 50",
    "IMB-RMA": "-msglog 0:16 -iter 50",
}


def with_library(launcher: Launcher) -> list[str]:
    """Goes before a prebuilt program, which knows MPICH's library by another name than Debian's."""
    library = launcher.library.shared_object()
    if library.name.startswith("libmpich"):
        link = launcher.scratch / "libmpi.so.12"
        link.unlink(missing_ok=True)
        link.symlink_to(library)
        library = link
    return ["env", f"MPI4PY_LIBMPI={library}", f"LD_LIBRARY_PATH={library.parent}"]


def imb_tables(output: str) -> Iterator[tuple[str, list[dict[str, str]]]]:
    """Each table's title, and its rows by the names of their columns."""
    for i, part in enumerate(output.split("# Benchmarking ")[1:]):
        heading = re.search(r"(?m)^ +(#bytes|#repetitions).*", part)
        columns = heading[0].split() if heading else []
        rows = [line.split() for line in part.splitlines() if re.match(r" +\d", line)]
        yield f"{part.split()[0]} (table {i})", [dict(zip(columns, r, strict=False)) for r in rows]


def run_imb(launcher: Launcher, command: list[str], lulled: bool, patience: float) -> Outcome:
    """These builds do not check their data, so a result is only that a row was measured."""
    with tempfile.TemporaryDirectory(dir=launcher.scratch) as name:
        outcome = launcher.run(command, Path(name), ranks=2, lulled=lulled, patience=patience)
        output = Path(name, "output").read_text()
    for title, rows in imb_tables(output):
        outcome.results[title] = " ".join(row.get("#bytes", "0") for row in rows)
        outcome.seconds[title] = sum(
            int(row["#repetitions"]) * float(microseconds) / 1e6
            for row in rows
            for microseconds in [v for column, v in row.items() if "[usec]" in column][:1]
        )
    if not outcome.results:
        outcome.fault = outcome.fault or "measured nothing"
    return outcome


def intel_benchmarks(launcher: Launcher) -> Iterator[tuple[str, Twins]]:
    """They are linked for MPICH's ABI, so there are none for Open MPI."""
    if launcher.library.hydra:
        folder = from_pypi("impi-devel") / "bin"
        for name, options in IMB.items():
            command = [*with_library(launcher), str(folder / name), *options.split()]
            yield name, Twins(partial(run_imb, launcher, command), PATIENCE)


def run_module(launcher: Launcher, module: Path, lulled: bool, patience: float) -> Outcome:
    """A result is how one test ended on one rank."""
    with tempfile.TemporaryDirectory(dir=launcher.scratch) as name:
        python = [*with_library(launcher), sys.executable, "-m", "mpi4py"]
        command = [*python, str(HERE / "unittests.py"), str(module), name]
        outcome = launcher.run(command, Path(name), ranks=2, lulled=lulled, patience=patience)
        for rank in range(2):
            for test, ending in map(str.split, lines_in(Path(name, str(rank)))):
                outcome.results[f"{test}, rank {rank}"] = ending
    return outcome


def mpi4py_tests(launcher: Launcher) -> Iterator[tuple[str, Twins]]:
    """A launch for each module, so that one that fails without Lull costs no others."""
    for module in sorted((from_pypi("mpi4py") / "test").glob("test_*.py")):
        yield module.stem, Twins(partial(run_module, launcher, module), PATIENCE)
