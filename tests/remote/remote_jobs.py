"""What the one-sided tests share: launching ranks here and on another host."""

import shutil

import pytest
from harness import BIN, BUILD, MPICH, OPEN_MPI, run
from hosts import INSIDE, two_hosts

USER = BIN / "remote_user"
RXM = "tcp;ofi_rxm"
HYDRA, ORTE, OSHRUN = "mpiexec.mpich", "mpiexec.openmpi", "oshrun"
ENV = {**OPEN_MPI, "UCX_TLS": MPICH["UCX_TLS"]}
MERGE, THREADS, SERVE = 1, 2, 4
ON, OFF = 1, 2


def need(launcher=None):
    if "one-sided" in (BUILD / "left-out.txt").read_text():
        pytest.skip("a one-sided back end was left out of the build")
    if launcher and not shutil.which(launcher):
        pytest.skip(f"{launcher} is not installed")


def job(launcher, ranks, *command, env=None, **options):
    need(launcher)
    return run(launcher, "-n", ranks, *command, env={**ENV, **(env or {})}, **options)


def job_on_two_hosts(launcher, folder, *command, **options):
    """Rank 0 here, and rank 1 in another network namespace."""
    need(launcher)
    where, env = two_hosts(folder, hydra=launcher == HYDRA)
    if launcher != HYDRA:
        where += ["--mca", "osc", "pt2pt", "--bind-to", "none"]
    return run(*INSIDE, launcher, "-n", 2, *where, *command, env=env, **options)
