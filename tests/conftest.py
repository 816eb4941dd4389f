"""The MPI libraries under test: Debian's two, PyPI's MPICH, and any in MPI_PREFIXES."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import MPICH, OPEN_MPI, PROGRAMS, ROOT, run


@dataclass
class Mpi:
    name: str
    tool: str  # a pattern such as "{}.mpich"
    env: dict
    cc: str = "mpicc"
    options: tuple = ()  # for the launcher
    programs: dict = field(default_factory=dict)
    folder: Path = Path()

    @property
    def hydra(self):
        return self.name != "openmpi"

    def launch(self, ranks):
        return [self.tool.format("mpiexec"), *self.options, "-n", ranks]

    def build(self, source, *flags):
        if (source, flags) not in self.programs:
            program = self.folder / f"program{len(self.programs)}"
            compiler = self.tool.format(self.cc if source.endswith(".c") else "mpif90")
            run(compiler, "-O2", "-pthread", *flags, PROGRAMS / source, "-o", program, env=self.env)
            self.programs[source, flags] = program
        return self.programs[source, flags]

    @property
    def user(self):
        return self.build("mpi_user.c")


def libraries():
    found = [Mpi("mpich", "{}.mpich", MPICH), Mpi("openmpi", "{}.openmpi", OPEN_MPI)]
    for prefix in map(Path, filter(None, os.environ.get("MPI_PREFIXES", "").split(":"))):
        env = {**MPICH, "LD_RUN_PATH": f"{prefix}/lib"}
        found.append(Mpi(prefix.name, f"{prefix}/bin/{{}}", env))
        if (prefix / "bin/mpicc_abi").exists():
            found.append(Mpi(f"{prefix.name}-abi", f"{prefix}/bin/{{}}", env, cc="mpicc_abi"))
    return found


def pypi_mpich(netmod):
    """`./dev test` installs it. The launcher names the netmod too, for jobs that replace `env`."""
    choice = ("MPIR_CVAR_CH4_NETMOD", netmod)
    tool = f"{ROOT}/build/pypi/mpich/bin/{{}}"
    return Mpi(f"pypi-mpich-{netmod}", tool, MPICH | dict([choice]), options=("-genv", *choice))


LIBRARIES = libraries()
EVERY_LIBRARY = [*LIBRARIES, pypi_mpich("ucx"), pypi_mpich("ofi")]


def prepared(library, tmp_path_factory):
    if not shutil.which(library.tool.format("mpiexec")):
        pytest.skip(f"{library.name} is not installed")
    if not library.programs:
        library.folder = tmp_path_factory.mktemp(library.name)
    return library


@pytest.fixture(params=LIBRARIES, ids=lambda library: library.name)
def mpi(request, tmp_path_factory):
    return prepared(request.param, tmp_path_factory)


@pytest.fixture(params=LIBRARIES[:2], ids=lambda library: library.name)
def debian_mpi(request, tmp_path_factory):
    return prepared(request.param, tmp_path_factory)


@pytest.fixture(params=EVERY_LIBRARY, ids=lambda library: library.name)
def every_mpi(request, tmp_path_factory):
    return prepared(request.param, tmp_path_factory)


@pytest.fixture
def mpich(tmp_path_factory):
    return prepared(LIBRARIES[0], tmp_path_factory)


@pytest.fixture
def openmpi(tmp_path_factory):
    return prepared(LIBRARIES[1], tmp_path_factory)
