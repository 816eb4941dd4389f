"""What `lull top`, the summary and the report say of jobs that hang, or only seem to."""

import os
import re
import signal
import sys

import pytest
from harness import LULL, MPICH, OPEN_SHMEM, ROOT, by_name, finding_ids, lull, report, run
from hosts import INSIDE, two_hosts
from watching import PROGRAMS, Job, built, line_of, named, top, under_lull, until

sys.path.insert(0, str(ROOT / "bench"))
from explain.generate import job_of  # noqa: E402
from explain.judge import Setup, judge  # noqa: E402

# Lull is sure of a deadlock well before this.
LONG = 1.0


def stuck(mpi, ranks, case, flags=()):
    return under_lull(*mpi.launch(ranks), built(mpi, "stuck.c"), case, flags=flags, env=mpi.env)


def deadlock_in(job):
    job.view(1)
    return until(lambda: top(job.pid), lambda view: named(view, "deadlock"))


def test_a_cycle_is_named_live_in_the_summary_and_in_the_profile(every_mpi, tmp_path):
    with stuck(every_mpi, 4, "cycle", ["--out", tmp_path]) as job:
        view = deadlock_in(job)
        job.view(4, LONG)
        alone = top(view["processes"][2]["pid"])
        by_folder, everything = top(tmp_path), top()
    line = line_of("stuck.c", "receive")
    assert named(view, "deadlock") == named(by_folder, "deadlock") == [[1, 2]]
    assert [
        (p["rank"], p["state"], p["call"], p["peer"], p["tag"]) for p in by_folder["processes"]
    ] == [
        (0, "waiting", "MPI_Barrier", None, None),
        (1, "waiting", "MPI_Recv", 2, 7),
        (2, "waiting", "MPI_Recv", 1, 7),
        (3, "waiting", "MPI_Barrier", None, None),
    ]
    assert by_folder["processes"][0]["waits_for"] == [1, 2]
    ((site, rank),) = [(p["site"], p["rank"]) for p in alone["processes"]]
    assert (rank, site["line"], site["function"]) == (2, line, "receive")
    assert site["file"].endswith("stuck.c")
    assert {p["pid"] for p in view["processes"]} <= {p["pid"] for p in everything["processes"]}
    assert re.search(f"Ranks 1 and 2 were in a deadlock.* at stuck.c:{line} ", job.summary)

    recorded = report(tmp_path)
    assert (finding_ids(recorded)[0], named(recorded, "deadlock")) == ("deadlock", [[1, 2]])
    (pending,) = recorded["processes"][1]["pending"]
    assert (pending["call"], pending["peer"], pending["site"]["line"]) == ("MPI_Recv", 2, line)
    assert LONG < by_name(recorded["calls"])["MPI_Recv"]["total_s"] / 2 <= recorded["wall_s"]
    assert max(map(float, re.findall(r"([\d.]+)%", run(LULL, "report", tmp_path).stdout))) <= 100


@pytest.mark.parametrize(
    ("case", "flags"),
    [
        ("wrong_tag", []),
        ("finalized", []),
        ("crossed", []),
        ("head_to_head", []),
        ("wrong_tag", ["--wait", "off"]),
    ],
)
def test_other_deadlocks(openmpi, case, flags):
    with stuck(openmpi, 2, case, flags) as job:
        assert named(deadlock_in(job), "deadlock") == [[0, 1]]


@pytest.mark.parametrize("wait", ["auto", "off"])
def test_a_deadlock_of_ranks_that_yield_by_themselves(openmpi, wait):
    command = [*openmpi.launch(2), built(openmpi, "stuck.c"), "wrong_tag"]
    env = {**openmpi.env, "OMPI_MCA_mpi_yield_when_idle": "1"}
    with under_lull(*command, flags=["--wait", wait], env=env) as job:
        assert named(deadlock_in(job), "deadlock") == [[0, 1]]


@pytest.mark.parametrize(
    ("case", "ranks", "waiters", "roots"),
    [
        ("wildcard", 3, 2, [[2]]),
        ("reduction", 4, 1, [[3]]),
        ("partly_met", 3, 2, [[2]]),
        ("helper", 2, 2, []),
        ("polling", 2, 2, []),
    ],
)
def test_what_may_yet_end_is_no_deadlock(case, ranks, waiters, roots, mpich):
    with stuck(mpich, ranks, case) as job:
        view = job.view(waiters, LONG)
        if case == "helper":
            view = until(lambda: top(job.pid), lambda view: view["findings"])
    assert (named(view, "deadlock"), named(view, "root-cause")) == ([], roots)
    assert "deadlock" not in job.summary
    assert (case == "helper") == (named(view, "stalled") == [[0, 1]])
    assert view["processes"][0]["state"] == ("polling" if case == "polling" else "waiting")


@pytest.mark.parametrize("flags", [[], ["--wait", "off"]])
def test_a_slow_reduction_is_no_deadlock(flags, mpich):
    with stuck(mpich, 2, "slow_operation", flags) as job:
        view = job.view(2, 2.5)
    assert named(view, "deadlock") == []
    assert "deadlock" not in job.summary


@pytest.mark.parametrize("library", ["mpich", "openmpi"])
def test_a_slow_callback_of_finalize_is_no_deadlock(library, request):
    with stuck(request.getfixturevalue(library), 2, "slow_callback") as job:
        view = job.view(2, LONG)
    assert view["processes"][0]["call"] == "MPI_Finalize"
    assert named(view, "deadlock") == []
    assert "deadlock" not in job.summary


def test_a_send_that_a_wildcard_took_is_not_waited_for(mpich):
    with stuck(mpich, 3, "after_wildcard") as job:
        view = job.view(2)
    assert [process["peer"] for process in view["processes"]] == [1, 2, None]


def test_a_hang_is_not_blamed_on_the_rank_that_was_late_before(mpich, tmp_path):
    with stuck(mpich, 2, "late_then_stuck", ["--out", tmp_path]) as job:
        job.view(1, 1.5)
    recorded = report(tmp_path)
    assert named(recorded, "root-cause") == [[1]]
    assert recorded["sites"][0]["late_rank"] != 0


def test_a_stopped_rank_is_the_cause_and_the_launcher_stands_for_its_job(mpich):
    command = [*mpich.launch(4), LULL, "run", "--", built(mpich, "stuck.c"), "straggler"]
    with Job(*command, env=mpich.env) as job:
        slow = job.view(3)["processes"][1]
        os.kill(slow["pid"], signal.SIGSTOP)
        view = until(lambda: top(job.pid), lambda view: view["processes"][1]["state"] == "stopped")
        os.kill(slow["pid"], signal.SIGCONT)
    assert (slow["state"], slow["call"], slow["site"], slow["waiting_s"]) == (
        "working",
        *[None] * 3,
    )
    assert view["findings"][0]["rank"] == 1
    assert "stopped" in view["findings"][0]["message"]


def test_a_shared_folder_shows_every_host(mpich, tmp_path):
    where, env = two_hosts(tmp_path, hydra=True)
    command = [*mpich.launch(4), *where, built(mpich, "stuck.c"), "cycle"]
    with Job(*INSIDE, LULL, "run", "--out", tmp_path / "out", "--", *command, env=env) as job:
        job.view(1, subject=tmp_path / "out")
        view = deadlock_in(job)
    assert named(view, "deadlock") == [[1, 2]]
    assert [(p["rank"], p["launch"], p["host"] == "far") for p in view["processes"]] == [
        (rank, 1, rank % 2 == 1) for rank in range(4)
    ]


def test_openshmem(tmp_path):
    run("oshcc", "-g", PROGRAMS / "late_shmem.c", "-o", tmp_path / "late")
    flags = ["--out", tmp_path / "out"]
    with under_lull(
        "oshrun", "-n", 2, tmp_path / "late", "hang", flags=flags, env=OPEN_SHMEM
    ) as job:
        view = deadlock_in(job)
    assert named(view, "deadlock") == [[0, 1]]
    assert view["processes"][1]["site"]["line"] == line_of("late_shmem.c", "never")
    late = {site["line"]: site["late_rank"] for site in report(tmp_path / "out")["sites"]}
    assert [late[line_of("late_shmem.c", mark)] for mark in ("load", "solve")] == [1, 0]


@pytest.mark.parametrize("seed", [1, 3, 13, 14, 18])
def test_planted_faults_are_found(debian_mpi, seed, tmp_path):
    """Two cycles, a slow rank, a late one in a halo exchange, and one at the head of a chain."""
    mpi = debian_mpi
    setup = Setup(LULL, [mpi.tool.format("mpicc")], [mpi.tool.format("mpiexec")], mpi.env)
    assert judge(job_of(seed), setup, tmp_path) == []


@pytest.mark.parametrize("records", [False, True])
def test_a_failed_call_that_returns_success_is_not_looked_into(records, tmp_path):
    """MPICH 5 does that once the program's handler has run."""
    compiler = ROOT / "build/pypi/mpich/bin/mpicc"
    if not compiler.exists():
        pytest.skip("PyPI's MPICH is not installed")
    run(compiler, PROGRAMS / "errors.c", "-o", tmp_path / "errors", env=MPICH)
    flags = ["--out", tmp_path / "out"] * records
    assert lull(tmp_path / "errors", flags=flags, env=MPICH).stdout == "6\n"
    assert run(tmp_path / "errors", env=MPICH).stdout == "6\n"
