"""The preloaded library leaves a program's stacks, cancellations, descriptors and signals alone."""

import os
import re
import sys
from pathlib import Path

import pytest
from harness import BIN, BUILD, LULL, STANDIN, by_name, lull, report, run

GUEST = BIN / "guest"
LAUNCHES = 9  # in one round of the guest's work
MOST_STACK = 4096
SANITIZED = re.search(r"^LULL_SANITIZE:\w+=\w", (BUILD / "CMakeCache.txt").read_text(), re.M)
plain_build = pytest.mark.skipif(bool(SANITIZED), reason="sanitizers have frames of their own")


@pytest.fixture(params=["default", "recorded", "logged"])
def flags(request, tmp_path):
    recorded = ["--out", tmp_path / "run", "--trace", "--log-calls", "--ledger", tmp_path]
    return {"default": [], "recorded": recorded, "logged": ["--log-calls"]}[request.param]


def launches(folder):
    return [by_name(p["calls"])["cuLaunchKernel"]["count"] for p in report(folder)["processes"]]


def logged_launches(folder):
    return sum(log.read_text().count("cuLaunchKernel(") for log in folder.glob("*.log"))


@plain_build
def test_cuda_calls_take_little_more_stack(flags):
    # With everything bound at the start, the stock run is as shallow as it can be.
    stock = int(run(GUEST, "stack", env={**STANDIN, "LD_BIND_NOW": "1"}).stdout)
    assert int(lull(GUEST, "stack", flags=flags, env=STANDIN).stdout) - stock <= MOST_STACK


@plain_build
@pytest.mark.parametrize("ranks", [2, 5])
def test_mpi_calls_take_little_more_stack(debian_mpi, ranks, flags):
    job = [*debian_mpi.launch(ranks), debian_mpi.build("mpi_guest.c"), "stack"]
    env = {**debian_mpi.env, "LD_BIND_NOW": "1"}
    stock = int(run(*job, env=env).stdout)
    assert int(lull(*job, flags=flags, env=env).stdout) - stock <= MOST_STACK


def test_cuda_calls_act_on_no_cancellation(flags):
    stock = run(GUEST, "cancelled", env=STANDIN).stdout
    assert stock == "failures=0 cancelled=0\n"
    assert lull(GUEST, "cancelled", flags=flags, env=STANDIN).stdout == stock


def test_mpi_calls_act_on_no_cancellation(debian_mpi, flags):
    job = [*debian_mpi.launch(2), debian_mpi.build("mpi_guest.c"), "cancelled"]
    assert lull(*job, flags=flags, env=debian_mpi.env).stdout == "size=2 cancelled=0\n" * 2


def test_the_log_goes_on_when_its_descriptor_is_reused(tmp_path):
    flags = ["--out", tmp_path / "run", "--log-calls"]
    lull(GUEST, "descriptors", tmp_path / "data", 3, flags=flags, env=STANDIN)
    assert (tmp_path / "data").read_text() == "data\n"
    assert logged_launches(tmp_path / "run") == 2 * LAUNCHES


def test_a_file_that_took_the_place_of_standard_error_gets_no_log(tmp_path):
    result = lull(GUEST, "descriptors", tmp_path / "data", 2, flags=["--log-calls"], env=STANDIN)
    assert (tmp_path / "data").read_text() == "data\n"
    assert result.stderr.count("cuLaunchKernel(") == LAUNCHES


def test_a_log_that_cannot_be_written_raises_no_signal(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    lull(GUEST, flags=["--log-calls"], env=STANDIN, stderr=writer)
    os.close(writer)
    log = tmp_path / "log"
    log.write_text("x" * 500)
    script = 'ulimit -f 1; exec "$0" 2>>"$1"'
    lull("sh", "-c", script, GUEST, log, flags=["--log-calls"], env=STANDIN)
    assert log.stat().st_size == 512


def test_settings_survive_exec(tmp_path):
    before = set(Path("/").glob("*.l[ou][gl]*"))
    flags = ["--out", "run", "--log-calls", "--log-names", "cuLaunch*"]
    lull(GUEST, "exec", GUEST, flags=flags, env=STANDIN, cwd=tmp_path)
    assert launches(tmp_path / "run") == [LAUNCHES, LAUNCHES]
    logs = "".join(log.read_text() for log in (tmp_path / "run").glob("*.log"))
    assert logs.count("cuLaunchKernel(") == logs.count("\n") == 2 * LAUNCHES
    assert set(Path("/").glob("*.l[ou][gl]*")) == before


def test_a_program_can_give_its_successor_another_folder(tmp_path):
    lull(GUEST, "exec", "env", f"LULL_OUT={tmp_path}/a/b", GUEST, env=STANDIN)
    assert launches(tmp_path / "a/b") == [LAUNCHES]


def test_a_relative_folder_stays_where_it_was(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    command = [LULL, "run", "--", "env", "LULL_OUT=run", GUEST, "move", "elsewhere"]
    run(*command, env=STANDIN, cwd=tmp_path)
    assert launches(tmp_path / "run") == [2 * LAUNCHES]


@plain_build
def test_the_loader_has_little_to_rewrite():
    """Each page of addresses is copied in every process, whether or not it uses a runtime."""
    table = run("readelf", "--relocs", "--wide", BUILD / "lib/lull/liblull-hook.so").stdout
    pages = {int(offset, 16) // 4096 for offset in re.findall(r"^([0-9a-f]{16}) ", table, re.M)}
    assert 0 < len(pages) <= 4
    assert len(re.findall("_GLOB_DAT", table)) <= 16, "each is a search of every library"


def test_a_closed_stream_stays_closed_under_a_low_limit():
    code = "import ctypes, os; ctypes.CDLL('libcuda.so.1').cuCtxSynchronize()"
    code += "; os._exit(os.dup(2) + 40)"
    job = ["sh", "-c", 'ulimit -n 100; exec "$@" >&-', "sh", sys.executable, "-c", code]
    run(*job, env=STANDIN, status=41)
    assert "(CUDA)" in lull(*job, env=STANDIN, status=41).stderr
