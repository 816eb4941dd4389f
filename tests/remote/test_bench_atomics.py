"""`lull bench atomics`. No speed is judged."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest
from harness import LIB, LULL, run, start
from remote_jobs import HYDRA, ORTE, OSHRUN, RXM, job, job_on_two_hosts, need

BENCH = [LULL, "bench", "atomics", "--rounds", "1", "--time", "200us"]
UPDATES = ["add", "increment", "and", "or", "xor"]
FETCHES = ["fetch_add", "fetch_and", "fetch_or", "fetch_xor", "swap", "compare_swap"]


def bench(*options, **more):
    return json.loads(run(*BENCH, "--json", *options, **more).stdout)


def paths(document):
    assert all(row["verified"] and row["ops_per_s"] > 0 for row in document["results"])
    return [row["path"] for row in document["results"]]


def test_it_starts_ranks_for_every_api():
    for launcher in (HYDRA, ORTE, OSHRUN):
        need(launcher)
    document = bench("--op", "add", "--type", "int32", "--pattern", "random", "--window", "16")
    assert document["format"] == 1
    assert set(paths(document)) == {"plain", "engine", "merged"}
    assert {(row["api"], row["provider"]) for row in document["results"]} == {
        ("local", "shared memory"),
        ("tcp", "loopback"),
        ("shmem", "Open MPI"),
        ("mpi", "MPICH"),
        ("mpi", "Open MPI"),
        ("fabric", "shm"),
        ("fabric", RXM),
        ("fabric", "sockets"),
    }
    for row in document["results"]:
        assert (row["op"], row["type"]) == ("add", "int32")
        assert row["bytes_per_s"] == pytest.approx(4 * row["ops_per_s"], rel=1e-4)
        assert 0 < row["window_p50_ns"] <= row["window_p99_ns"]
    assert any("On shm use --inject" in line for line in document["advice"])


@pytest.mark.parametrize("op", UPDATES + FETCHES)
def test_each_operation_leaves_the_right_values(op):
    shape = ["--ranks", "3", "--topology", "many-to-one", "--direction", "both"]
    document = bench("--api", "local", "--op", op.upper(), "--pattern", "sequential", *shape)
    assert paths(document) == ["plain", "engine", "merged"][: 3 if op in UPDATES else 2]


@pytest.mark.parametrize(("launcher", "api"), [(HYDRA, "fabric"), (ORTE, "mpi"), (OSHRUN, "shmem")])
def test_the_standard_cases_under_a_launcher(launcher, api):
    only = ["--provider", "shm", "--wait", "auto"] if api == "fabric" else []
    document = json.loads(job(launcher, 2, *BENCH, "--json", "--api", api, *only).stdout)
    assert paths(document)
    assert {row["op"] for row in document["results"]} == {"add", "fetch_add", "put", "get", "claim"}


def test_across_two_hosts_what_cannot_run_is_skipped(tmp_path):
    options = ["--api", "fabric", "--wait", "auto", "--op", "compare_swap", "--json"]
    document = json.loads(job_on_two_hosts(HYDRA, tmp_path, *BENCH, *options).stdout)
    assert len(paths(document)) == 4
    assert [note["provider"] for note in document["skipped"]] == ["shm"]


def test_blocking_is_skipped_where_the_provider_has_no_descriptor():
    need()
    text = run(*BENCH, "--wait", "block", "--op", "add").stdout
    assert "Skipped fabric, shm: no descriptor to block on: shm: fi_cq_open gave error" in text
    assert re.search(rf"fabric \({RXM}\).*wait block.*\n.*million op/s.*million B/s", text)


def test_lost_updates_are_noticed():
    faulty = ["env", f"LD_PRELOAD={LIB}/libfaulty_mpi.so", *BENCH, "--api", "mpi", "--op", "add"]
    result = job(HYDRA, 2, *faulty, "--json", status=None)
    assert result.returncode
    # If rank 0 fails before the other has ended, the launcher adds its own words to the output.
    rows = json.JSONDecoder().raw_decode(result.stdout)[0]["results"]
    assert [row["verified"] for row in rows[:2]] == [False, False]


def test_a_library_s_error_comes_with_its_code_and_text():
    faulty = ["env", f"LD_PRELOAD={LIB}/libfaulty_mpi.so", "FAULT=1", *BENCH, "--api", "mpi"]
    result = job(HYDRA, 2, *faulty, status=None)
    assert result.returncode
    assert re.search(r"MPICH: MPI_Accumulate gave error \d+ \(\w+", result.stdout)


def test_a_provider_s_name_stays_text():
    need()
    (note,) = bench("--provider", '"; $(x) <b>')["skipped"]
    assert note["provider"] == '"; $(x) <b>'


def ranks_of(process):
    """The two forked ranks, once both have an address."""
    for _ in range(2000):
        pids = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        if len(pids) == 2 and all(listeners(pid) for pid in pids):
            return pids
        time.sleep(0.01)
    pytest.fail("the ranks did not start")


def listeners(pid):
    lines = run("ss", "-Hltnp").stdout.splitlines()
    return [line.split()[3] for line in lines if f"pid={pid}," in line]


@pytest.mark.parametrize("provider", [RXM, "sockets"])
def test_ranks_listen_on_loopback_and_a_killed_one_is_reported(provider):
    need()
    ways = ["--completion", "queue", "--inject", "on"]
    process = start(*BENCH, "--provider", provider, *ways, "--op", "add", "--time", "20s")
    try:
        pids = ranks_of(process)
        places = [place for pid in pids for place in listeners(pid)]
        os.kill(int(pids[1]), signal.SIGKILL)
        out, _ = process.communicate(timeout=60)
    finally:
        process.kill()
    assert all(place.startswith(("127.0.0.1:", "[::1]:")) for place in places), places
    assert process.returncode == 1
    # Whichever comes first: the launcher sees the death, or the survivor's transport does.
    assert "rank 1 was killed by signal 9" in out or " gave error " in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--api", "ucx"], "local, tcp, fabric, shmem or mpi"),
        (["--op", "multiply"], "no operation 'multiply'"),
        (["--window", "0"], "from 1 to 65536"),
        (["--op", "put", "--bytes", "99999999999"], "from 1 to 4194304"),
        (["--bytes", "8"], "only with --op put or get"),
        (["--api", "mpi", "--inject", "on"], "--inject goes only with --api fabric"),
        (["--api", "local", "--launcher", "oshrun"], "--launcher goes only with"),
        (["--op", "put", "--bytes", "4194304", "--window", "65"], "at most 268435456"),
        (["--json=no"], "takes no value"),
        (["--ranks", "1"], "from 2 to 256"),
        (["extra"], "unexpected argument"),
    ],
)
def test_bad_usage(options, message):
    assert message in run(*BENCH, *options, status=2).stderr
