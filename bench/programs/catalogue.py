"""All the programs. Those that take little to describe are described here."""

import hashlib
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from . import gromacs, scalapack
from .program import MPICH, OPEN_MPI, Program, build_preload

POOL = Path(__file__).resolve().parents[2] / "examples/task_pool/pool.py"
STOLEN = ("sh", "-c", 'LD_PRELOAD="$LD_PRELOAD ./stolen.so" exec "$@"', "sh")
HPCC_RESULT = re.compile(r"(Success|HPL_\wnorm\w|\w+_(residual|Errors|maxErr))=")


def write_hpcc_input(ranks: int, folder: Path) -> None:
    """The package's sample, on a grid with two columns."""
    sample = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (folder / "hpccinf.txt").write_text(re.sub(r"\d+(?= +Ps)", str(ranks // 2), sample))


def hpcc_results(_output: str, folder: Path) -> list[str]:
    """The norms, residuals and counts of errors in its summary."""
    return list(filter(HPCC_RESULT.match, (folder / "hpccoutf.txt").read_text().splitlines()))


def hpcc(ranks: int) -> Program:
    """The HPC Challenge benchmark."""
    command = [*OPEN_MPI, "-n", str(ranks), "hpcc"]
    return Program(f"hpcc-{ranks}", command, hpcc_results, partial(write_hpcc_input, ranks))


def write_melt(folder: Path) -> None:
    """The package's melt example, for 500 steps and printing every digit."""
    sample = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    ending = "thermo_modify format float %.17g\nrun 500"
    (folder / "in.melt").write_text(re.sub(r"(?m)^run\s.*", ending, sample))


def thermodynamics(output: str, _folder: Path) -> list[str]:
    """The table of temperature, energies and pressure."""
    return output.partition("\nStep ")[2].partition("\nLoop time")[0].splitlines()


def lammps(ranks: int) -> Program:
    """A Lennard-Jones melt."""
    command = [*OPEN_MPI, "-n", str(ranks), "lmp", "-in", "in.melt", "-log", "none"]
    return Program(f"lammps-{ranks}", command, thermodynamics, write_melt)


def tasks_done(output: str, _folder: Path) -> list[str]:
    """The pool checks each answer itself, and aborts on a wrong one."""
    return re.findall(r".* tasks(?= in )", output)


def link_mpich(folder: Path) -> None:
    """mpi4py's wheel knows MPICH's library by another name than Debian's."""
    for library in Path("/usr/lib").glob("*/libmpich.so.12"):
        (folder / "libmpi.so.12").symlink_to(library)


def task_pool(mpi: str, ranks: int, tasks: int) -> Program:
    """The example's pool, on "openmpi" or "mpich"."""
    launcher, library = (MPICH, "libmpi.so.12") if mpi == "mpich" else (OPEN_MPI, "libmpi.so.40")
    python = ["env", "LD_LIBRARY_PATH=.", f"MPI4PY_LIBMPI={library}", sys.executable]
    command = [*launcher, "-n", str(ranks), *python, str(POOL), str(tasks)]
    return Program(f"pool-{mpi}-{ranks}", command, tasks_done, link_mpich)


def hashcat() -> Program:
    """A mask search on the CPU's OpenCL device, for a password that is planted here."""
    planted = hashlib.md5(b"quiet42").hexdigest()
    options = ["--quiet", "--potfile-disable", "--restore-disable", "--logfile-disable", "-O"]
    # It would size its launches by timing them, and it allows that to be overruled only by force.
    launches = ["-D", "1", "--force", "-n", "256", "-u", "1024"]
    search = ["-m", "0", "-a", "3", planted, "?l?l?l?l?l?d?d"]
    return Program("hashcat", ["hashcat", *options, *launches, *search])


def profiled(program: Program, lull: str) -> Program:
    """Holds `lull run --out` against plain `lull run`."""
    return replace(
        program,
        name=f"{program.name}-profiled",
        reference=[lull, "run", "--quiet", "--", *program.command],
        options=["--out", "profile"],
    )


def stolen(program: Program) -> Program:
    """The same MPI job on an imitation of an overcommitted hypervisor."""

    def prepare(folder: Path) -> None:
        program.prepare(folder)
        build_preload("stolen", folder)

    at = program.command.index("-n") + 2
    command = [*program.command[:at], *STOLEN, *program.command[at:]]
    return replace(program, name=f"{program.name}-stolen", command=command, prepare=prepare)


def programs(lull: str) -> list[Program]:
    """Everything, in the order of the table."""
    return [
        *scalapack.programs(),
        *map(hpcc, (2, 4)),
        *map(lammps, (2, 4)),
        *map(gromacs.water, (2, 4)),
        *(task_pool("openmpi", ranks, 1500) for ranks in (2, 4)),
        # Fewer tasks, since stock MPICH is slow when ranks share cores.
        *(task_pool("mpich", ranks, 500) for ranks in (2, 4)),
        stolen(gromacs.water(2)),
        stolen(task_pool("mpich", 2, 4000)),
        hashcat(),
        profiled(hpcc(2), lull),
        profiled(lammps(2), lull),
        Program("start-up", ["echo", "started"], loss_counts=False),
    ]
