"""GROMACS on a box of water that its own tools make."""

import hashlib
import subprocess
from pathlib import Path

from .program import OPEN_MPI, Program

TOPOLOGY = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
Water
[ molecules ]
"""
FORCES = {"coulombtype": "PME", "rcoulomb": 0.9, "rvdw": 0.9}
RELAXING = {"integrator": "steep", "nsteps": 50}
DYNAMICS = {
    "integrator": "md",
    "dt": 0.002,
    "nsteps": 400,
    "tcoupl": "v-rescale",
    "tc-grps": "System",
    "tau-t": 0.1,
    "ref-t": 300,
    "gen-vel": "yes",
    "gen-seed": 1,
    "ld-seed": 1,
    "nstenergy": 100,
    "nstxout": 200,
    "nstvout": 200,
}


def make_water(folder: Path) -> None:
    """Fills a 3 nm box, relaxes it, and writes the run's input."""
    (folder / "topol.top").write_text(TOPOLOGY)
    for name, settings in ("relax", RELAXING), ("water", DYNAMICS):
        lines = [f"{key} = {value}\n" for key, value in {**FORCES, **settings}.items()]
        (folder / f"{name}.mdp").write_text("".join(lines))
    for step in (
        "solvate -cs spc216 -box 3 -p topol.top -o box.gro",
        "grompp -f relax.mdp -c box.gro -o relax.tpr",
        "mdrun -deffnm relax -nt 1 -reprod",
        "grompp -f water.mdp -c relax.gro -o water.tpr",
    ):
        subprocess.run(["gmx", *step.split()], cwd=folder, check=True, capture_output=True)


def digests(_output: str, folder: Path) -> list[str]:
    """Energies, positions and velocities, to the last bit."""
    return [
        f"{name} {hashlib.sha256((folder / name).read_bytes()).hexdigest()}"
        for name in ("ener.edr", "traj.trr", "confout.gro")
    ]


def water(ranks: int) -> Program:
    """With -reprod, nothing that it computes depends on a timing."""
    run = ["gmx_mpi", "mdrun", "-s", "water.tpr", "-reprod", "-ntomp", "1", "-pin", "off"]
    return Program(f"gromacs-{ranks}", [*OPEN_MPI, "-n", str(ranks), *run], digests, make_water)
