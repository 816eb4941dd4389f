"""The CUDA hook against the stand-in driver."""

import pytest
from harness import BIN, STANDIN, lull, run, summary

ROUTES = ["linked", "dlsym", "v11", "v13", "ptsz"]
WAITS = ["stream_sync", "event_sync", "context_sync", "copy", "copy_pageable"]


def both(route, case, flags=(), env=None):
    """Check that Lull changes no result; return its run, the driver's spin in ms and queries."""
    program = BIN / ("cuda_user_linked" if route == "linked" else "cuda_user")
    env = {**STANDIN, **(env or {})}
    stock = run(program, route, case, env=env)
    lulled = lull(program, route, case, env=env, flags=["--guard=off", *flags])
    results, counts = lulled.stdout.splitlines()
    assert results == stock.stdout.splitlines()[0]
    return lulled, *map(int, counts.split())


@pytest.mark.parametrize("case", WAITS)
@pytest.mark.parametrize("route", ROUTES)
def test_every_wait_is_reached_by_every_route(route, case):
    result, _, _ = both(route, case)
    assert summary(result).apis == "CUDA"
    assert summary(result).given_back > 0


def test_an_old_driver_has_its_last_stream_watched():
    result, _, _ = both("v11", "context_sync", env={"STANDIN_VERSION": "12000"})
    assert summary(result).given_back > 0


@pytest.mark.parametrize("route", ["dlsym", "ptsz"])
def test_copies_that_do_not_block_are_not_made_to(route):
    _, _, queries = both(route, "copy_without_waiting")
    assert queries == 0


def test_a_copy_that_stops_blocking_does_not_hang():
    assert summary(both("v13", "copy_stops_blocking")[0]).given_back > 0


def test_brief_waits_are_counted_and_sleep_once_they_grow():
    found = summary(both("v13", "brief_then_long")[0])
    assert found.waits == 20 * 100 + 10
    assert found.given_back > 0


def test_an_idle_query_loop_sleeps():
    assert summary(both("v13", "query_loop")[0]).given_back > 0


def test_a_query_loop_that_works_is_left_alone():
    assert summary(both("v13", "working_loop")[0]).waits == 0


def test_query_loops_can_be_switched_off():
    assert summary(both("v13", "query_loop", ["--poll-loops=off"])[0]).waits == 0


def test_a_capture_is_not_spoilt_and_waits_sleep_again_after_it():
    result, _, _ = both("v13", "capture")
    assert "a CUDA stream capture was in progress" in result.stderr
    assert summary(result).given_back > 0


def test_the_drivers_error_comes_back():
    assert summary(both("v13", "bad_handle")[0]).waits == 30


def test_threads_wait_side_by_side():
    assert summary(both("v13", "threads")[0]).waits == 120


def test_forked_children_join_the_job():
    assert summary(both("v13", "forks")[0]).processes == 31


def test_wait_off_asks_the_driver_nothing():
    result, _, queries = both("v13", "copy", ["--wait", "off"])
    assert queries == 0
    assert summary(result).waits == 30
    assert "wait is off" in result.stderr


@pytest.mark.parametrize("flags", [["--wait", "spin"], ["--max-sleep", "0"]])
def test_spinning_polls_without_sleep(flags):
    result, _, queries = both("v13", "copy", flags)
    assert queries > 30
    assert summary(result).given_back == 0


@pytest.mark.parametrize("mode", ["yield", "sleep", "block"])
@pytest.mark.parametrize("case", ["stream_sync", "context_sync"])
def test_other_modes_change_no_result(mode, case):
    assert summary(both("v13", case, ["--wait", mode])[0]).waits == 30
