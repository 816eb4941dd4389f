"""The libraries that the soak runs on, each with its build of the program."""

from dataclasses import dataclass
from pathlib import Path

from harness import MPICH, OPEN_MPI, OPEN_SHMEM, run

HERE = Path(__file__).resolve().parent


@dataclass
class Library:
    name: str
    compiler: str
    launcher: str
    env: dict
    sources: tuple
    program: Path = Path()

    def build(self, folder):
        self.program = folder / f"laps-{self.name}"
        sources = [HERE / name for name in ("laps.c", *self.sources)]
        flags = ["-O2", "-pthread", "-D_GNU_SOURCE", "-o", self.program]
        run(self.compiler, *sources, *flags, env=self.env)


MPI_SOURCES = ("mpi_steps.c", "planted.c")
LIBRARIES = {
    library.name: library
    for library in (
        Library("mpich", "mpicc.mpich", "mpiexec.mpich", MPICH, MPI_SOURCES),
        Library("openmpi", "mpicc.openmpi", "mpiexec.openmpi", OPEN_MPI, MPI_SOURCES),
        Library("shmem", "oshcc", "oshrun", OPEN_SHMEM, ("shmem_steps.c",)),
    )
}


def own_files_in(folder):
    """Variables that send the libraries' own files there, so that any other file is Lull's."""
    open_mpi = [
        "orte_tmpdir_base",
        "btl_vader_backing_directory",
        "osc_sm_backing_directory",
        "osc_rdma_backing_directory",
    ]
    others = ["UCX_POSIX_DIR", "POCL_CACHE_DIR"]  # hwloc opens OpenCL to list devices
    return dict.fromkeys([*others, *(f"OMPI_MCA_{name}" for name in open_mpi)], str(folder))
