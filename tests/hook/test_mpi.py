"""The MPI hook on real libraries, from each language."""

import os
import re
import sys

import pytest
from harness import (
    BUILD,
    LIB,
    LULL,
    PROGRAMS,
    ROOT,
    WITNESS,
    by_name,
    lull,
    report,
    run,
    slept,
    summary,
)


def same_as_stock(mpi, ranks, *program, flags=(), env=None):
    env = {**mpi.env, **WITNESS, **(env or {})}
    stock = run(*mpi.launch(ranks), *program, env=env)
    result = lull(*mpi.launch(ranks), *program, env=env, flags=flags)
    assert "checksum=" in stock.stdout
    assert result.stdout == stock.stdout
    return result


@pytest.mark.parametrize(
    ("case", "ranks"),
    [("point_to_point", 3), ("threads", 2), ("errors", 2), ("signal_storm", 2)],
)
def test_waits_sleep_and_results_stay(mpi, case, ranks):
    result = same_as_stock(mpi, ranks, mpi.user, case)
    job = summary(result)
    assert (job.processes, job.apis) == (ranks, "MPI")
    assert slept(result)


@pytest.mark.parametrize(("case", "ranks"), [("collectives", 5), ("one_sided", 3)])
def test_collectives_sleep_or_are_said_to_pass_through(mpi, case, ranks):
    result = same_as_stock(mpi, ranks, mpi.user, case)
    if mpi.name in ("mpich", "openmpi"):
        assert "out of reach" not in result.stderr
    assert slept(result) or "out of reach" in result.stderr


@pytest.mark.parametrize("case", ["point_to_point", "errors", "threads", "collectives"])
def test_no_result_changes_out_of_reach(debian_mpi, case):
    """A library ahead of Lull that has the names by which Lull reaches the progress loop."""
    env = {"LD_PRELOAD": str(LIB / "libprogress_thief.so")}
    result = same_as_stock(debian_mpi, 3, debian_mpi.user, case, env=env)
    assert summary(result).apis == "MPI"


def test_polling_loops_that_sleep_keep_their_results(debian_mpi):
    same_as_stock(debian_mpi, 2, debian_mpi.user, "idle_loops", flags=["--poll-loops=always"])


def test_a_loop_that_works_between_polls_is_no_wait(debian_mpi):
    result = same_as_stock(debian_mpi, 1, debian_mpi.user, "working_loop")
    assert summary(result).waits == 0


def test_collectives_leave_zeros_on_the_stack(debian_mpi):
    command = [*debian_mpi.launch(2), debian_mpi.build("mpi_user.c", "-Wl,-z,now"), "leftovers"]
    assert "leftovers=0" not in run(*command, env=debian_mpi.env).stderr
    assert lull(*command, env=debian_mpi.env).stderr.count("leftovers=0\n") == 2


def test_local_calls_are_recorded(debian_mpi, tmp_path):
    mpi = debian_mpi
    lull(*mpi.launch(1), mpi.user, "local_calls", env=mpi.env, flags=["--out", tmp_path])
    assert by_name(report(tmp_path)["calls"])["MPI_Comm_delete_attr"]["count"] == 2052


@pytest.mark.parametrize("mode", ["spin", "yield", "sleep", "block", "off"])
def test_every_mode(debian_mpi, mode):
    result = same_as_stock(debian_mpi, 2, debian_mpi.user, "point_to_point", flags=["--wait", mode])
    if mode != "yield":
        assert slept(result) == (mode in ("sleep", "block"))


@pytest.mark.parametrize("binding", ["-DUSE_MPIF_H", "-DUSE_MPI", "-DUSE_F08"])
def test_fortran(debian_mpi, binding):
    result = same_as_stock(debian_mpi, 2, debian_mpi.build("mpi_user.F90", binding))
    assert slept(result)


def test_mpi4py_picks_its_own_library(debian_mpi, tmp_path):
    pytest.importorskip("mpi4py")
    env = {}
    if debian_mpi.name == "mpich":
        libraries = run("/sbin/ldconfig", "-p").stdout.split()
        real = next(word for word in libraries if word.endswith("/libmpich.so.12"))
        (tmp_path / "libmpi.so.12").symlink_to(real)
        env = {"LD_LIBRARY_PATH": str(tmp_path), "MPI4PY_LIBMPI": "libmpi.so.12"}
    result = same_as_stock(debian_mpi, 2, sys.executable, PROGRAMS / "mpi_user.py", env=env)
    assert ("MPICH" in result.stdout) == (debian_mpi.name == "mpich")
    assert slept(result)


def test_the_hook_exports_nothing_that_an_mpi_lacks(mpi):
    """Programs probe for newer calls through weak references."""

    def exports(library):
        lines = run("nm", "-D", "--defined-only", library).stdout.splitlines()
        return {line.split()[-1] for line in lines if "MPI_" in line}

    loaded = run("ldd", mpi.user).stdout.split()
    library = next(word for word in loaded if re.search(r"/libmpi(ch|_abi)?\.so", word))
    ours = exports(BUILD / "lib/lull/liblull-hook.so")
    assert "MPI_Recv" in ours
    assert ours - exports(library) == set()


def test_spawned_ranks(mpi):
    if run(*mpi.launch(2), mpi.user, "spawn", env=mpi.env, status=None).returncode:
        pytest.skip("this MPI cannot spawn")
    result = same_as_stock(mpi, 2, mpi.user, "spawn")
    job = summary(result)
    assert job.processes == 4
    assert slept(result)


def test_lull_after_the_launcher_gives_one_summary(debian_mpi):
    mpi = debian_mpi
    result = run(*mpi.launch(4), LULL, "run", "--", mpi.user, "collectives", env=mpi.env)
    assert summary(result).processes == 4


@pytest.mark.parametrize("case", ["point_to_point", "collectives", "one_sided"])
def test_only_some_ranks_have_lull(debian_mpi, case):
    mpi = debian_mpi
    stock = run(*mpi.launch(3), mpi.user, case, env=mpi.env)
    rest = [":", "-n", 2, LULL, "run", "--", mpi.user, case]
    result = run(*mpi.launch(1), mpi.user, case, *rest, env=mpi.env)
    assert result.stdout == stock.stdout
    assert "covers 2 of 3 ranks" in result.stderr


def test_a_killed_rank_ends_the_job_as_usual(debian_mpi):
    command = [*debian_mpi.launch(3), debian_mpi.user, "killed"]
    stock = run(*command, env=debian_mpi.env, status=None)
    assert stock.returncode != 0
    result = lull(*command, env=debian_mpi.env | WITNESS, status=stock.returncode)
    assert slept(result)
    assert not [name for name in os.listdir("/dev/shm") if "lull" in name]


@pytest.mark.parametrize("first", [True, False])
def test_a_profiling_tool_sees_the_same_calls(debian_mpi, first):
    mpi, tool = debian_mpi, str(LIB / "libprofiler.so")
    command = [*mpi.launch(2), mpi.user, "point_to_point"]
    stock = run(*command, env={**mpi.env, "LD_PRELOAD": tool})
    order = f"{tool}:$LD_PRELOAD" if first else f"$LD_PRELOAD:{tool}"
    result = lull(
        "sh", "-c", f'LD_PRELOAD="{order}" exec "$@"', "sh", *command, env=mpi.env | WITNESS
    )

    def seen(text):
        return sorted(line for line in text.splitlines() if line.startswith("profiler saw"))

    assert seen(result.stderr) == seen(stock.stderr) != []
    assert slept(result)


def test_the_table_is_in_the_order_that_its_binary_search_needs():
    rows = (ROOT / "src/hook/runtimes/mpi/calls.def").read_text()
    names = re.findall(r"(?m)^(?:CALL|NEWER)\((\w+),", rows)
    assert len(names) > 400
    assert names == sorted(names)
