"""The one-sided API and work claiming. remote_user checks the values itself."""

import re
from pathlib import Path

import pytest
from harness import BUILD, LIB, LULL, ROOT, run
from remote_jobs import (
    HYDRA,
    MERGE,
    OFF,
    ON,
    ORTE,
    OSHRUN,
    RXM,
    SERVE,
    THREADS,
    USER,
    job,
    job_on_two_hosts,
    need,
)

DEFAULT_TIMEOUT_MS = 30000
STRICT = ["env", f"LD_PRELOAD={LIB}/libstrict_fabric.so"]
CASES = ["operations", "table", "copies", "claims", "refusals"]
TRANSPORTS = [
    (ORTE, "auto", "local: shared memory"),
    (ORTE, "fabric", "fabric: shm"),
    (HYDRA, f"fabric:{RXM}", f"fabric: {RXM}"),
    (HYDRA, "fabric:sockets", "fabric: sockets"),
    (HYDRA, "mpi", "mpi: MPICH"),
    (ORTE, "mpi", "mpi: Open MPI"),
    (OSHRUN, "shmem", "shmem: Open MPI"),
]


@pytest.fixture
def lose_a_rank(tmp_path):
    """Runs a job whose last rank kills itself, while the launcher lets the others run on."""

    def output_of(ranks, api, *words, prefix=()):
        lenient = ["-disable-auto-cleanup", "sh", "-c", 'trap "" USR1; "$@"; true', "sh"]
        command = [*lenient, *prefix, USER, api, "timeout=3000", *words]
        output = job(HYDRA, ranks, *command, status=None, cwd=tmp_path).stdout
        (pid,) = re.findall(r"killing (\d+)", output)
        for left_by_shm in Path("/dev/shm").glob(f"{pid}:*"):
            left_by_shm.unlink()
        return output

    return output_of


def test_threads_and_forked_children_share_a_range_without_a_launcher():
    result = run(USER, "auto", f"flags={SERVE}", *CASES, "claims-in-threads", "claims-in-children")
    assert "passed on 1 ranks over local" in result.stdout


@pytest.mark.parametrize(("launcher", "api", "name"), TRANSPORTS)
def test_every_operation_under_a_profiler(launcher, api, name):
    result = job(launcher, 2, USER, api, "window=50", "sigprof=1", *CASES)
    assert f"passed on 2 ranks over {name}" in result.stdout


@pytest.mark.parametrize(("launcher", "api", "name"), TRANSPORTS)
def test_merging_and_threads_change_no_result(launcher, api, name):
    words = [f"flags={MERGE | SERVE}", *CASES[:3], "claims-in-threads", "busy-home"]
    if api != "shmem":
        words.append("barrier-beside-thread")
    assert f"passed on 2 ranks over {name}" in job(launcher, 2, USER, api, *words).stdout


@pytest.mark.parametrize(
    ("launcher", "api"), [(ORTE, "mpi"), (OSHRUN, "shmem"), (HYDRA, "fabric:shm")]
)
def test_a_rank_s_own_updates_are_atomic_with_its_peers(launcher, api):
    assert "passed on 3 ranks" in job(launcher, 3, USER, api, "contention").stdout


@pytest.mark.parametrize("provider", ["shm", RXM])
@pytest.mark.parametrize("counter", [ON, OFF])
@pytest.mark.parametrize("inject", [ON, OFF])
@pytest.mark.parametrize("selective", [ON, OFF])
def test_each_way_of_completing_on_a_strict_provider(provider, counter, inject, selective):
    ways = [f"counter={counter}", f"inject={inject}", f"selective={selective}", "window=16"]
    cases = ["operations", "copies", "spread"]
    result = job(HYDRA, 3, *STRICT, USER, f"fabric:{provider}", *ways, *cases)
    assert "passed on 3 ranks" in result.stdout


@pytest.mark.parametrize("provider", ["shm", RXM, "sockets"])
@pytest.mark.parametrize("flags", [0, MERGE])
def test_a_quiet_covers_every_word_on_a_strict_provider(provider, flags):
    result = job(HYDRA, 2, *STRICT, USER, f"fabric:{provider}", f"flags={flags}", "table", "spread")
    assert "passed on 2 ranks" in result.stdout


@pytest.mark.parametrize(("counter", "call"), [(OFF, "lull_remote_close"), (0, "lull_remote_open")])
def test_a_refusal_to_close_is_reported(counter, call):
    need()
    command = [*STRICT, "REFUSE_TO_CLOSE=1", USER, "fabric:shm", f"counter={counter}"]
    error = run(*command, status=1).stderr
    assert re.search(rf"{call}.*shm: fi_close of the domain gave error 16", error)


@pytest.mark.parametrize(
    ("launcher", "api", "name"),
    [
        (HYDRA, "auto", "fabric"),
        (ORTE, "auto", "fabric"),
        (HYDRA, "fabric:sockets", "fabric: sockets"),
        (HYDRA, "mpi", "mpi: MPICH"),
        (ORTE, "mpi", "mpi: Open MPI"),
        (OSHRUN, "shmem", "shmem"),
    ],
)
def test_across_two_hosts(launcher, api, name, tmp_path):
    words = [f"flags={SERVE}", "operations", "copies", "claims-in-threads", "busy-home"]
    result = job_on_two_hosts(launcher, tmp_path, USER, api, *words)
    assert f"passed on 2 ranks over {name}" in result.stdout


@pytest.mark.parametrize("api", ["local", "fabric:shm"])
def test_a_transport_for_one_host_says_so(api, tmp_path):
    result = job_on_two_hosts(HYDRA, tmp_path, USER, api, status=None)
    assert result.returncode
    assert "other hosts" in result.stderr


@pytest.mark.parametrize("api", ["local", "fabric:shm", f"fabric:{RXM}", "fabric:sockets"])
def test_a_dead_peer_gives_an_error(api, lose_a_rank):
    output = lose_a_rank(2, api, "dead-target")
    (waited,) = re.findall(r"rank 0: error after (\d+) ms: \w+", output)
    assert int(waited) < DEFAULT_TIMEOUT_MS


@pytest.mark.parametrize("owner", [0, 1])
def test_a_peer_that_dies_inside_a_lock_of_shm_gives_an_error(owner, lose_a_rank):
    prefix = ["env", f"LD_PRELOAD={LIB}/libfatal_unlock.so", f"LOCK_OF={owner}"]
    output = lose_a_rank(2, "fabric:shm", "dead-target", prefix=prefix)
    (pid,) = re.findall(r"pid (\d+), rank 0: .* a rank has held the lock of a queue for 3", output)
    assert not list(Path("/dev/shm").glob(f"{pid}:*"))


@pytest.mark.parametrize("api", ["local", f"fabric:{RXM}"])
def test_a_dead_worker_does_not_stop_the_claims_of_others(api, lose_a_rank):
    output = lose_a_rank(3, api, f"flags={SERVE}", "dead-worker")
    assert len(re.findall(r"rank [01]: error after", output)) == 2


def test_a_late_rank_does_not_hide_a_dead_one(lose_a_rank):
    output = lose_a_rank(3, "local", "dead-behind-late")
    assert re.search(r"rank 0: error after \d+ ms: rank 2 has ended", output)


@pytest.mark.parametrize("api", ["fabric:shm", f"fabric:{RXM}", "mpi"])
def test_memory_stays_flat_without_a_quiet(api):
    assert "passed" in job(HYDRA, 2, USER, api, f"flags={THREADS}", "flat-memory").stdout


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["fabric:nonesuch"], "no provider nonesuch"),
        (["fabric:udp"], "ofi_rxd"),
        (["fabric:shm", f"block={ON}"], "shm: fi_cq_open gave error 38"),
    ],
)
def test_what_is_unsupported_is_refused_with_the_reason(words, reason):
    need()
    assert reason in run(USER, *words, status=1).stderr


@pytest.mark.parametrize(("launcher", "api"), [(HYDRA, "auto"), (HYDRA, "mpi"), (OSHRUN, "shmem")])
def test_ranks_must_agree_on_the_region(launcher, api):
    result = job(launcher, 1, USER, api, ":", "-n", 1, USER, api, "region=64", status=None)
    assert result.returncode
    assert "differ in their" in result.stderr


def test_the_launcher_is_left_after_a_library_that_met_through_it_first():
    result = job(HYDRA, 2, USER, "mpi", "second-remote")
    assert (result.stdout, result.stderr) == ("passed on 2 ranks over mpi: MPICH\n", "")


def test_nothing_links_a_communication_library():
    for file in (LULL, BUILD / "lib/liblull.so"):
        needed = run("ldd", file).stdout
        assert "libc." in needed
        assert not re.search("libmpi|libfabric|shmem|libsma|pmix", needed)


def test_the_example_counts_primes_through_the_shared_library():
    result = job(HYDRA, 3, BUILD / "examples/example-claim")
    assert result.stdout == "148933 primes below 2000000; ranks: 3\n"


def test_a_program_with_its_own_mpi_links_lull_statically(debian_mpi, tmp_path):
    need()
    source, program = ROOT / "tests/remote/with_mpi.c", tmp_path / "program"
    flags = [f"-I{ROOT}/include", BUILD / "lib/liblull.a", "-lm", "-o", program]
    run(debian_mpi.tool.format("mpicc"), source, *flags, env=debian_mpi.env)
    assert run(*debian_mpi.launch(2), program, env=debian_mpi.env).stdout == "3\n3\n3\n"


@pytest.mark.parametrize("api", ["local", "fabric:shm", f"fabric:{RXM}"])
def test_a_waiting_rank_gives_its_core_back(api):
    assert "passed" in job(HYDRA, 2, USER, api, "idle").stdout


def test_a_late_rank_that_answers_is_not_taken_for_dead():
    assert "passed" in job(HYDRA, 2, USER, "fabric", "timeout=3000", "late").stdout
