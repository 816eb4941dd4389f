"""The one-sided API on Sandia OpenSHMEM: on a stand-in, and on the library itself if the variable
SANDIA_PREFIX names an installation that was configured with --enable-pmi-simple."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import BUILD, LULL, MPICH, OPEN_SHMEM, ROOT, run
from remote_jobs import ENV, HYDRA, MERGE, ORTE, OSHRUN, SERVE, USER, job, job_on_two_hosts, need

STANDIN = BUILD / "tests/sandia"
BENCH = [LULL, "bench", "atomics", "--json", "--rounds", "1", "--time", "200us"]
PASSED = "passed on 2 ranks over shmem: Sandia OpenSHMEM\n"
NETWORK = {**MPICH, "SHMEM_OFI_PROVIDER": "sockets"}


def installed():
    if "SANDIA_PREFIX" not in os.environ:
        pytest.skip("SANDIA_PREFIX is not set")
    return Path(os.environ["SANDIA_PREFIX"])


@pytest.fixture(params=["stand-in", "installed"])
def prefix(request):
    return STANDIN if request.param == "stand-in" else installed()


@pytest.fixture
def sandia(prefix, tmp_path):
    def launch(*command, **options):
        env = {**NETWORK, "LD_LIBRARY_PATH": str(prefix / "lib")}
        return job(HYDRA, 2, *command, env=env, cwd=tmp_path, **options)

    return launch


@pytest.mark.parametrize("flags", [0, MERGE | SERVE])
def test_every_operation_and_a_silent_exit(sandia, flags):
    cases = ["operations", "table", "copies", "claims", "refusals", "second-remote"]
    if flags:
        cases += ["claims-in-threads", "busy-home"]
    result = sandia(USER, "shmem", f"flags={flags}", "window=50", *cases)
    assert (result.stdout, result.stderr) == (PASSED, "")


def test_a_rank_that_fails_ends_the_job(sandia):
    """The other waits for it, but in no barrier, for longer than the test's own limit."""
    result = sandia(USER, "shmem", "timeout=600000", "one-fails", status=None)
    assert result.returncode
    assert "rank 1 gives up" in result.stdout


@pytest.mark.parametrize("width", ["int32", "int64"])
@pytest.mark.parametrize("op", ["xor", "fetch_xor", "compare_swap"])
def test_the_benchmark_has_a_plain_loop_for_what_open_mpi_lacks(sandia, op, width):
    document = json.loads(sandia(*BENCH, "--api", "shmem", "--op", op, "--type", width).stdout)
    rows = [(row["provider"], row["path"], row["verified"]) for row in document["results"]]
    paths = ["plain", "engine", "merged"][: 3 if op == "xor" else 2]
    assert rows == [("Sandia OpenSHMEM", path, True) for path in paths]


def test_one_job_measures_it_beside_libfabric(sandia):
    result = sandia(*BENCH, "--op", "add")
    document = json.loads(result.stdout)
    assert {"Sandia OpenSHMEM", "sockets"} <= {row["provider"] for row in document["results"]}
    assert [note["api"] for note in document["skipped"]] == ["mpi"]
    assert not result.stderr


@pytest.mark.parametrize("launcher", [HYDRA, ORTE])
def test_the_benchmark_finds_the_library_beside_its_oshrun(prefix, launcher, tmp_path):
    need(launcher)
    if prefix == STANDIN:
        prefix = Path(shutil.copytree(STANDIN, tmp_path / "prefix"))
        (prefix / "bin").mkdir()
        (prefix / "bin/oshrun").write_text('#!/bin/sh\nexec $OSHRUN_LAUNCHER "$@"\n')
        (prefix / "bin/oshrun").chmod(0o755)
    path = f"{prefix}/bin:{os.environ['PATH']}"
    env = {**ENV, **NETWORK, "PATH": path, "OSHRUN_LAUNCHER": launcher}
    result = run(*BENCH, "--api", "shmem", "--op", "add", env=env, cwd=tmp_path)
    document = json.loads(result.stdout)
    if launcher == HYDRA:
        assert {row["provider"] for row in document["results"]} == {"Sandia OpenSHMEM"}
    else:
        assert "built for another launcher" in document["skipped"][0]["reason"]


def test_across_two_hosts(tmp_path):
    settings = ["env", f"LD_LIBRARY_PATH={installed()}/lib", "SHMEM_OFI_PROVIDER=sockets"]
    result = job_on_two_hosts(HYDRA, tmp_path, *settings, USER, "shmem", "operations", "copies")
    assert result.stdout == PASSED


def test_without_the_library_the_error_says_where_to_put_it():
    result = job(HYDRA, 2, USER, "shmem", env={"LD_LIBRARY_PATH": ""}, status=None)
    assert result.returncode
    assert "LD_LIBRARY_PATH (cannot load libsma.so.0" in result.stderr


@pytest.mark.parametrize("arguments", [[], ["starts-it"]])
@pytest.mark.parametrize("library", ["Open MPI", "Sandia"])
def test_a_program_keeps_its_own_library_and_variables(library, arguments, tmp_path):
    if library == "Sandia":
        compiler, launcher, env = installed() / "bin/oshcc", HYDRA, NETWORK
    else:
        compiler, launcher, env = "oshcc", OSHRUN, OPEN_SHMEM
    need(launcher)
    program = tmp_path / "program"
    flags = [f"-I{ROOT}/include", f"-I{ROOT}/src", BUILD / "lib/liblull.a", "-lm", "-o", program]
    run(compiler, ROOT / "tests/remote/with_shmem.c", *flags)
    assert job(launcher, 2, program, *arguments, env=env).stdout == "2 10\n2 20\n"
