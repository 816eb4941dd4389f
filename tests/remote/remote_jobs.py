"""What the one-sided tests share: launching ranks here and on another host."""

import os
import shutil

import pytest
from harness import BIN, BUILD, MPICH, OPEN_MPI, run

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
    from hook.test_hosts import NETWORK, REMOTE_SHELL

    need(launcher)
    if os.geteuid() or run("unshare", "--net", "--mount", "true", status=None).returncode:
        pytest.skip("needs the right to make namespaces")
    shell = folder / "remote-shell"
    shell.write_text(REMOTE_SHELL)
    shell.chmod(0o755)
    hosts = "10.77.0.1,10.77.0.2"
    if launcher == HYDRA:
        env = {"UCX_TLS": "tcp,self"}
        where = ["-launcher", "ssh", "-launcher-exec", shell, "-hosts", hosts]
    else:
        env = {name: value for name, value in OPEN_MPI.items() if "ROOT" in name}
        env["UCX_TLS"] = "tcp,self"
        where = ["--mca", "plm_rsh_agent", shell, "-H", hosts, "-x", "HOME", "-x", "UCX_TLS"]
        where += ["--mca", "osc", "pt2pt", "--bind-to", "none"]
    inside = ["unshare", "--net", "--mount", "--uts", "sh", "-c", NETWORK, "sh"]
    return run(*inside, launcher, "-n", 2, *where, *command, env=env, **options)
