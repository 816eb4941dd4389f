"""`--bind gpu` on a made-up host whose two sockets are two of this machine's CPUs."""

import os
from pathlib import Path

import pytest
from harness import BIN, lull, run
from made_up_host import Host

CPUS = sorted(os.sched_getaffinity(0))[:2]
pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


@pytest.fixture
def host(tmp_path):
    made = Host(tmp_path)
    made.gpu(0x81, CPUS[1], node=1, minor=0)
    made.gpu(0x17, CPUS[0], minor=1)
    return made


def bind(host, variables="", allowed=(0, 1)):
    """The sockets that the process ends up on, and what it said."""
    mask = ",".join(str(CPUS[socket]) for socket in allowed)
    command = ["env", "-i", *variables.split(), BIN / "bind_under", host.root]
    result = run("taskset", "-c", mask, *command)
    return [
        CPUS.index(int(cpu)) for cpu in result.stdout.replace("-", ",").split(",")
    ], result.stderr


@pytest.mark.parametrize(
    ("variables", "sockets"),
    [
        ("", [0, 1]),
        ("CUDA_VISIBLE_DEVICES=1", [1]),
        ("CUDA_VISIBLE_DEVICES=GPU-81", [1]),
        ("CUDA_VISIBLE_DEVICES=0,-1,1", [0]),
        ("MPI_LOCALRANKID=0", [0]),
        ("OMPI_COMM_WORLD_LOCAL_RANK=3", [1]),
        ("LOCAL_RANK=1 CUDA_VISIBLE_DEVICES=1,0", [0]),
        ("SLURM_LOCALID=1 SLURM_STEP_ID=0", [1]),
        ("SLURM_LOCALID=0", [0, 1]),
        ("SLURM_LOCALID=0 SLURM_STEP_ID=0 MPI_LOCALRANKID=1", [1]),
    ],
)
def test_it_follows_cuda_and_the_launcher(host, variables, sockets):
    assert bind(host, variables) == (sockets, "")


@pytest.mark.parametrize("visible", ["", "2", "GPU-", "MIG-1234"])
def test_no_gpu_to_place_leaves_the_mask(host, visible):
    sockets, said = bind(host, f"CUDA_VISIBLE_DEVICES={visible}")
    assert sockets == [0, 1]
    assert "names no GPU" in said


def test_it_never_leaves_the_mask(host):
    assert bind(host, allowed=[0]) == ([0], "")
    sockets, said = bind(host, "CUDA_VISIBLE_DEVICES=1", allowed=[0])
    assert sockets == [0]
    assert "may only use" in said


def test_a_container_counts_only_its_own_gpus(host):
    host.write("dev/nvidia0", "")
    assert bind(host, "CUDA_VISIBLE_DEVICES=0") == ([1], "")


def test_mixed_models_need_a_known_order(host):
    host.gpu(0x17, CPUS[0], minor=1, model=0x1EB8)
    sockets, said = bind(host, "CUDA_VISIBLE_DEVICES=0")
    assert sockets == [0, 1]
    assert "CUDA_DEVICE_ORDER" in said
    assert bind(host, "CUDA_VISIBLE_DEVICES=0 CUDA_DEVICE_ORDER=PCI_BUS_ID") == ([0], "")
    assert bind(host, "CUDA_VISIBLE_DEVICES=GPU-17") == ([0], "")


def test_a_real_launcher_gives_each_rank_its_gpu(host, debian_mpi):
    command = [*debian_mpi.launch(2), "--bind-to", "none", BIN / "bind_under", host.root]
    assert sorted(map(int, run(*command, env=debian_mpi.env).stdout.split())) == CPUS


def test_without_a_gpu_the_command_still_runs():
    status = "/proc/self/status"
    env = {"CUDA_VISIBLE_DEVICES": ""}
    result = lull("grep", "Cpus_allowed_list", status, flags=["--bind", "gpu"], env=env)
    assert result.stdout in Path(status).read_text()
    assert "running the command unbound" in result.stderr
