"""The MPIs that are searched: how each is installed, compiles the player, and starts a job."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import harness
import hosts
import pytest

HERE = Path(__file__).resolve().parent
PYPI = HERE.parents[1] / "build/pypi"


def from_pypi(package: str) -> Path:
    """Its folder, which is filled the first time."""
    subprocess.run([HERE / "install.sh", package], check=True)
    return PYPI / package


def can_make_two_hosts(folder: Path) -> bool:
    """It takes the right to make namespaces."""
    try:
        hosts.two_hosts(folder, hydra=True)
    except pytest.skip.Exception:
        return False
    return True


@dataclass(frozen=True)
class Library:
    """One MPI, from PyPI if it has a package, and else from Debian."""

    name: str
    hydra: bool
    package: str = ""
    # Variables that choose a transport, on one host or two.
    settings: tuple[tuple[str, str], ...] = ()
    # Whether it reports a truncated message depends on timing, without Lull too.
    loses_truncations: bool = False

    def tool(self, name: str) -> str:
        """Such as mpiexec."""
        return f"{PYPI / self.package}/bin/{name}" if self.package else f"{name}.{self.name}"

    @property
    def env(self) -> dict[str, str]:
        """For a job on one host."""
        return {**(harness.MPICH if self.hydra else harness.OPEN_MPI), **dict(self.settings)}

    def shared_object(self) -> Path:
        """The library's own file."""
        if self.package:
            return next((PYPI / self.package).glob("lib/libmpi.so.??"))
        return next(Path("/usr/lib").glob("*/libmpich.so.12" if self.hydra else "*/libmpi.so.40"))

    def build_player(self, folder: Path) -> Path:
        """Installs the library if need be."""
        if self.package:
            from_pypi(self.package)
        player, sources = folder / f"player-{self.name}", sorted(HERE.glob("player/*.c"))
        command = [self.tool("mpicc"), "-O2", "-pthread", *sources, "-o", player]
        subprocess.run(list(map(str, command)), env=harness.environment(self.env), check=True)
        return player

    def launcher(
        self, ranks: int, host_count: int, before: list[str], folder: Path
    ) -> tuple[list[str], dict[str, str]]:
        """The command and environment that start a job, with `before` in front of mpiexec."""
        command, env = [*before, self.tool("mpiexec"), "-n", str(ranks)], self.env
        if host_count == 2:
            where, env = hosts.two_hosts(folder, self.hydra)
            # Open MPI takes the hosts for two machines, and would bind both to the same core.
            spread = ["--oversubscribe", "--map-by", "node", "--bind-to", "none"]
            spread = ["-ppn", "1"] if self.hydra else spread
            command = [*hosts.INSIDE, *command, *map(str, where), *spread]
        return command, harness.environment(env | dict(self.settings))


INTEL = (("I_MPI_ROOT", f"{PYPI}/impi-devel"),)
OVERSUBSCRIBE = (("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),)
LIBRARIES = {
    library.name: library
    for library in (
        Library("mpich", True),
        Library("openmpi", False),
        Library("pypi-mpich-ucx", True, "mpich", (("MPIR_CVAR_CH4_NETMOD", "ucx"),)),
        Library("pypi-mpich-ofi", True, "mpich", (("MPIR_CVAR_CH4_NETMOD", "ofi"),)),
        Library("pypi-openmpi", False, "openmpi", OVERSUBSCRIBE),
        Library("impi-rt", True, "impi-devel", INTEL, loses_truncations=True),
    )
}
