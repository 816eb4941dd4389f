"""Generated MPI programs give the stock results under Lull, and bench/harm notices if not."""

import itertools
import random
import sys

import psutil
import pytest
from harness import LULL, ROOT, run

sys.path.insert(0, str(ROOT / "bench"))
from harm import steps  # noqa: E402
from harm.generate import MIB, Limits, Shape, any_program, any_shape  # noqa: E402
from harm.launch import Launcher, Outcome  # noqa: E402
from harm.libraries import LIBRARIES  # noqa: E402
from harm.play import Player  # noqa: E402
from harm.shrink import shrink  # noqa: E402
from harm.steps import Job  # noqa: E402
from harm.twins import StockFails, Twins  # noqa: E402

QUICK = Limits(bytes=MIB, think_us=3000)
# With the number of programs. Three ranks crawl on two cores, but their sums have an order.
LAUNCHES = {
    "two": (Shape(2, 1, threaded=False), 80),
    "three": (Shape(3, 1, threaded=False), 5),
    "threads": (Shape(2, 1, threaded=True), 4),
}
PLAYERS = {}


def quick_job(name):
    (shape, programs), rng = LAUNCHES[name], random.Random(name)
    chosen = [step for _ in range(programs) for step in any_program(rng, shape, QUICK)]
    return Job(shape.ranks, shape.hosts, tuple(chosen))


@pytest.fixture
def player(every_mpi):
    if every_mpi.name not in PLAYERS:
        library = LIBRARIES[every_mpi.name]
        launcher = Launcher(library, LULL, every_mpi.folder)
        PLAYERS[every_mpi.name] = Player(launcher, library.build_player(every_mpi.folder))
    return PLAYERS[every_mpi.name]


@pytest.mark.parametrize("launch", LAUNCHES)
def test_generated_programs_give_the_stock_results(player, launch):
    job = quick_job(launch)
    if harm := player.twins(job).changed():
        job, harm = player.shrunk(job, harm, seconds=5)
        pytest.fail(f"for ./dev bench harm --replay:\n# {harm}\n{job}")


def test_the_quick_programs_use_every_word():
    used = {pair for step in quick_job("two").steps for pair in step.items()}
    every = {(field, word) for field, words in steps.CHOICES.items() for word in words[1:]}
    assert not every - used


def test_the_full_search_reaches_its_limits():
    rng = random.Random(1)
    shapes = [any_shape(rng, Limits()) for _ in range(2000)]
    sizes = {s.get("bytes", 0) for shape in shapes for s in any_program(rng, shape, Limits())}
    assert {(2, 1), (2, 2), (256, 1)} <= {(shape.ranks, shape.hosts) for shape in shapes}
    assert {0, 1} < sizes and max(sizes) == 128 * MIB


# Stands in for a faulty Lull: it loses the tag of every large message that MPI_Recv receives.
LOSES_TAGS = """#include <mpi.h>
int MPI_Recv(void *in, int n, MPI_Datatype t, int from, int tag, MPI_Comm c, MPI_Status *status)
{
    int code = PMPI_Recv(in, n, t, from, tag, c, status);
    if (n > 100)
        status->MPI_TAG = 0;
    return code;
}
"""


def search(*options, status):
    command = [sys.executable, "-m", "harm", *options, "--mpi", "mpich"]
    return run(*command, env={"PYTHONPATH": f"{ROOT}/bench:{ROOT}/tests"}, status=status)


def test_a_planted_fault_is_found_shrunk_and_replayed(tmp_path):
    preload, faulty = tmp_path / "faulty.so", tmp_path / "lull"
    run("mpicc.mpich", "-shared", "-fPIC", "-o", preload, "-xc", "-", text=LOSES_TAGS)
    faulty.write_text(f'#!/bin/sh\nshift 3\nLD_PRELOAD={preload} exec "$@"\n')
    faulty.chmod(0o755)

    small = ["--part", "results", "--programs", 3, "--ranks", 2, "--hosts", 1, "--seed", 1]
    assert "harms found: 1" in search(faulty, *small, "--out", tmp_path, status=1).stderr
    (find,) = tmp_path.glob("*.steps")
    (step,) = steps.parse_job(find.read_text()).steps
    assert step.keys() == {"call", "bytes"}
    assert 100 * 8 < step["bytes"] < 101 * 8 * 8
    assert "statuses=" in search(faulty, "--replay", find, status=1).stdout


def test_shrinking_keeps_two_steps_that_harm_only_together():
    one, other = {"call": "flag", "think_us": 900}, {"call": "bcast", "bytes": 5, "loop": "test"}
    filler = [{"call": "ring", "repeat": 3}] * 5

    def harmed(job):
        first = any(step["call"] == "flag" and step["think_us"] > 100 for step in job.steps)
        return first and job.ranks > 4 and any(step.get("loop") == "test" for step in job.steps)

    job = shrink(Job(24, 2, (*filler, one, *filler, other, *filler)), harmed)
    assert str(job) == "ranks=6 hosts=1\ncall=flag think_us=112\ncall=bcast loop=test"


def scripted(stock, lulled):
    """Twins whose runs end with these outcomes, over and over."""
    sides = itertools.cycle(stock), itertools.cycle(lulled)
    return Twins(lambda with_lull, _: next(sides[with_lull]), 1)


def gave(result, fault=""):
    return Outcome(fault, 0, {"sum": result} if result else {})


def took(*seconds):
    return Outcome("", 0, {}, dict(zip("ab", seconds, strict=False)))


def test_a_result_counts_only_where_stock_runs_agree():
    assert str(scripted([gave("1")], [gave("2")]).changed()) == "sum: '1' became '2'"
    assert str(scripted([gave("1")], [gave("", "stalled")]).changed()) == "sum: stalled"
    assert str(scripted([gave("1")], [gave("1", "aborted")]).changed()) == "at the end: aborted"
    assert not scripted([gave("1"), gave("1"), gave("3")], [gave("2")]).changed()
    with pytest.raises(StockFails):
        scripted([gave("1"), gave("", "stalled")], [gave("", "stalled")]).changed()


@pytest.mark.parametrize(
    ("lulled", "where"),
    [
        ([took(1.05, 1)], "a"),
        ([took(0.1, 1.2)], "b"),
        ([took(1.02, 1.02)], None),
        ([took(1.5, 1)] * 9 + [took(1, 1)], None),
        ([took(1.05, 1), took(1, 1.05)], None),
    ],
)
def test_a_loss_counts_only_when_every_pair_shows_it(lulled, where):
    harm = scripted([took(1, 1)], lulled).changed_or_slower()
    assert (harm and harm.where) == where


def test_a_stalled_job_is_ended_with_its_ranks(tmp_path):
    launcher = Launcher(LIBRARIES["mpich"], LULL, tmp_path)
    rank = ["sh", "-c", "echo $$; trap '' TERM; exec sleep 50"]
    outcome = launcher.run(rank, tmp_path, ranks=2, lulled=False, patience=0.5)
    assert outcome.fault.startswith("stalled")
    ranks = set(map(int, (tmp_path / "output").read_text().split()[:2]))
    left = [process for process in psutil.process_iter(["status"]) if process.pid in ranks]
    assert len(ranks) == 2
    assert all(process.info["status"] == psutil.STATUS_ZOMBIE for process in left)


def test_a_job_is_read_as_people_save_it():
    job = quick_job("three")
    assert str(steps.parse_job(f"# a find\n\n{job}\n".upper().replace("\n", "\r\n"))) == str(job)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("ranks=2", "a line for each step"),
        ("ranks=1\ncall=ring", "'ranks=1' is not a number from 2"),
        ("hosts=3\ncall=ring", "one host or two"),
        ("ranks=2\ncall=ping", "'call=ping' is not one of pingpong"),
        ("ranks=2\nsize=5", "'size=5' is not one of call"),
    ],
)
def test_a_bad_job_is_refused(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        steps.parse_job(text)
