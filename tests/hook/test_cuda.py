"""The CUDA hook against the stand-in driver. Savings are judged by the driver's own clock."""

import resource
from dataclasses import dataclass

import pytest
from harness import BIN, STANDIN, lull, run, summary

ROUTES = ["linked", "dlsym", "v11", "v13", "ptsz"]
WAITS = ["stream_sync", "event_sync", "context_sync", "copy", "copy_pageable", "free_memory"]
MODES = ["auto", "spin", "yield", "sleep", "block", "off"]
# On a busy machine sleeps end late, and the default budget would then forbid them.
STEADY = ["--guard=off", "--budget=20%"]
# Where the question is only whether a wait is reached. Tests of the policy's choice run alone.
ALWAYS = ["--wait=sleep"]
SPIN, YIELD, BLOCK = "1", "2", "4"


@dataclass
class Seen:
    """A run, as the driver and the kernel saw it."""

    result: object
    spun: int
    turns: int
    idle: int
    cpu: float
    sleeps: int


def observe(start, *arguments, **options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = start(*arguments, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    counts = map(int, result.stdout.splitlines()[1].split())
    return Seen(result, *counts, cpu, after.ru_nvcsw - before.ru_nvcsw)


def twins(case, flags=(), route="v13", **env):
    """Runs without and with Lull, which must give the same results."""
    program = BIN / ("cuda_user_linked" if route == "linked" else "cuda_user")
    env = {**STANDIN, **env}
    stock = observe(run, program, route, case, env=env)
    lulled = observe(lull, program, route, case, env=env, flags=[*STEADY, *flags])
    assert lulled.result.stdout.splitlines()[0] == stock.result.stdout.splitlines()[0]
    return stock, lulled


def assert_it_sleeps(case, flags=ALWAYS, **options):
    stock, lulled = twins(case, flags, **options)
    assert lulled.spun < stock.spun / 2
    return lulled.result


def assert_it_never_sleeps(case, flags=(), **options):
    stock, lulled = twins(case, flags, **options)
    assert lulled.sleeps < stock.sleeps + 25  # those of `lull run` itself; there are 30 waits
    return lulled


@pytest.mark.parametrize("case", WAITS)
@pytest.mark.parametrize("route", ROUTES)
def test_every_wait_is_reached_by_every_route(route, case):
    assert summary(assert_it_sleeps(case, route=route)).apis == "CUDA"


@pytest.mark.alone
@pytest.mark.parametrize("case", [*WAITS, "unwrapped", "capture", "threads"])
def test_the_default_mode_sleeps(case):
    assert_it_sleeps(case, [])


@pytest.mark.parametrize("context", ["created", "second_device", "after_reset"])
def test_every_kind_of_context(context):
    assert_it_sleeps("stream_sync", CONTEXT=context)


@pytest.mark.parametrize("flags", [SPIN, YIELD])
def test_a_context_that_asked_to_spin_or_yield(flags):
    stock, lulled = twins("stream_sync", ALWAYS, FLAGS=flags)
    assert lulled.turns < stock.turns / 2 if flags == YIELD else lulled.spun < stock.spun / 2


@pytest.mark.parametrize(
    ("case", "env"),
    [
        ("stream_sync", {"FLAGS": BLOCK}),
        ("stream_sync", {"FLAGS": BLOCK, "CONTEXT": "created"}),
        ("blocking_event", {}),
    ],
)
def test_what_asked_to_block_is_left_alone(case, env):
    _, lulled = twins(case, **env)
    assert lulled.turns == 0
    assert "the runtime already slept in them" in lulled.result.stderr


@pytest.mark.parametrize("mode", MODES)
def test_the_program_sees_its_own_flags_and_codes(mode):
    command = [BIN / "cuda_flags", MODES.index(mode), 3000, 2]
    stock = run(*command, env=STANDIN).stdout
    assert all(f"={code} " in stock for code in (1, 101, 201, 708))
    assert lull(*command, env=STANDIN, flags=["--wait", mode]).stdout == stock


def test_a_driver_without_turns_is_passed_through():
    lulled = assert_it_never_sleeps("stream_sync", STANDIN_NO_TURNS="1")
    assert "in a loop that is out of reach" in lulled.result.stderr
    assert (summary(lulled.result).waits, summary(lulled.result).given_back) == (30, 0)


def test_a_call_without_a_wrapper_is_counted_and_sleeps():
    assert summary(assert_it_sleeps("unwrapped")).waits >= 29


def test_launches_that_block():
    assert_it_sleeps("launch_only", CUDA_LAUNCH_BLOCKING="1")


@pytest.mark.alone
def test_a_full_launch_queue():
    assert_it_sleeps("full_queue", [])


@pytest.mark.parametrize(("case", "waits"), [("copy_in_pieces", 16), ("unwrapped_chain", 101)])
def test_waits_in_a_row_are_not_taken_for_one(case, waits):
    """A busy machine can take the core for the whole of a short wait, which then has no turns."""
    assert summary(twins(case)[1].result).waits > 30 * waits / 2


@pytest.mark.parametrize("route", ["dlsym", "ptsz"])
def test_copies_that_do_not_block_are_not_made_to(route):
    assert twins("copy_without_waiting", route=route)[1].turns == 0


@pytest.mark.alone
def test_brief_waits_are_counted_and_sleep_once_they_grow():
    assert 1000 < summary(assert_it_sleeps("brief_then_long", [])).waits <= 20 * 100 + 10


@pytest.mark.alone
def test_an_idle_query_loop_sleeps():
    stock, lulled = twins("query_loop")
    assert lulled.cpu < stock.cpu * 0.75


def test_a_query_loop_that_works_is_left_alone():
    assert_it_never_sleeps("working_loop")


def test_query_loops_can_be_switched_off():
    assert_it_never_sleeps("query_loop", ["--poll-loops=off"])


def test_waits_sleep_beside_captures():
    assert_it_sleeps("capture")


def test_the_drivers_error_comes_back():
    assert summary(twins("bad_handle")[1].result).apis == "CUDA"


def test_threads_wait_side_by_side():
    assert summary(assert_it_sleeps("threads")).waits == 120


def test_forked_children_join_the_job():
    assert summary(twins("forks")[1].result).processes == 31


def test_wait_off_asks_the_driver_nothing():
    lulled = assert_it_never_sleeps("copy", ["--wait", "off"])
    assert lulled.turns == 0
    assert summary(lulled.result).waits == 30
    assert "wait is off" in lulled.result.stderr


@pytest.mark.parametrize("flags", [["--wait", "spin"], ["--wait", "yield"], ["--max-sleep", "0"]])
def test_settings_that_forbid_sleep(flags):
    assert assert_it_never_sleeps("copy", flags).turns > 30


def test_wait_block_has_the_driver_block():
    stock, lulled = twins("stream_sync", ["--wait", "block"])
    assert lulled.turns == 0
    assert lulled.spun < stock.spun / 2
