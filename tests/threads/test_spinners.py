"""Threads that spin by themselves: NCCL's proxy, a program's own yields, and those out of reach."""

import json
import re

import pytest
from harness import BIN, lull, summary

ALWAYS = ["--poll-loops", "always"]
# A thread that Lull leaves alone may still sleep for a page or a lock.
FEW, MANY = 20, 100


def waiter(mode, flags=()):
    result = lull(BIN / "spinners", mode, flags=flags)
    seen = json.loads(result.stdout)
    if seen["sleeps"] < MANY and seen["cpu"] < 0.3:
        pytest.skip("the machine is too busy for a thread that yields to get any time")
    return seen, result


def test_nccls_proxy_sleeps_on_its_sockets():
    seen, result = waiter("socket")
    assert seen["sleeps"] >= MANY
    assert seen["received"] == sum(b"abc")
    assert summary(result).apis == "NCCL"


def test_nccls_proxy_is_left_alone_where_moving_data_would_not_show():
    seen, result = waiter("no-socket", ALWAYS)
    assert seen["sleeps"] < FEW
    assert "NCCL's proxy polled no socket" in result.stderr


def test_a_programs_yields_sleep_only_on_the_users_word():
    seen, result = waiter("yields")
    assert seen["sleeps"] < FEW
    assert "--poll-loops always lets it sleep" in result.stderr
    assert waiter("yields", ALWAYS)[0]["sleeps"] >= MANY


def test_a_loop_that_works_between_its_yields_never_sleeps():
    assert waiter("works", ALWAYS)[0]["sleeps"] < FEW


def test_a_yield_takes_no_lock_where_another_may_hold_it():
    assert lull(BIN / "yields_anywhere", timeout=20).stdout == "done\n"


def test_a_thread_that_never_sleeps_is_named():
    assert re.search("1 thread of (spinners|lib.san.so) used", waiter("flag")[1].stderr)
    assert "thread of " not in waiter("sleeps")[1].stderr
