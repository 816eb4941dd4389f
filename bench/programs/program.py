"""What the benchmark needs to know about a program."""

import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

OPEN_MPI = ("mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none")
MPICH = ("mpiexec.mpich",)


def build_preload(name: str, folder: Path) -> None:
    """Compiles NAME.c, which lies beside this file, into NAME.so in a folder."""
    source = Path(__file__).resolve().with_name(f"{name}.c")
    command = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", f"{name}.so", str(source)]
    subprocess.run(command, cwd=folder, check=True)


def printed(output: str, _folder: Path) -> list[str]:
    """The result of a program that prints no timings."""
    return output.splitlines()


@dataclass(frozen=True)
class Program:
    """A program, which is named GROUP or GROUP/MEMBER. A group shares one row of the table."""

    name: str
    command: Sequence[str]
    # The lines to compare, from its standard output and the folder that it ran in.
    results: Callable[[str, Path], list[str]] = printed
    # Writes its input files into a folder.
    prepare: Callable[[Path], None] = lambda _folder: None
    # What it is held against, if not the same command without Lull.
    reference: Sequence[str] = ()
    # What is run when a result differs, if not more of the same. It then overrules a reference.
    witness: Sequence[str] = ()
    # Options for `lull run`.
    options: Sequence[str] = ()
    ends_by_abort: bool = False
    # False where the time ratio is not Lull's cost to a job, and so has no target.
    loss_counts: bool = True

    @property
    def group(self) -> str:
        """The name of its row."""
        return self.name.partition("/")[0]
