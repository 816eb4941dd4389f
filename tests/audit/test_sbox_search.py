"""The search for S-box circuits, and the header that it generated."""

import pytest
from harness import BUILD, ROOT, run

SEARCH = BUILD / "tools/sbox-search"
STATE = ROOT / "apps/audit/tools/sbox_search/state.txt"
HEADER = ROOT / "apps/audit/formats/des/circuits.h"


def improve(state):
    """Gives each box one turn, and returns the boxes' costs."""
    costs = run(SEARCH, "improve", state, 3, 0, 2).stdout.split("=")[0]
    return [int(cost) for cost in costs.split("+")]


def test_the_header_is_what_the_state_gives():
    assert run(SEARCH, "emit", STATE).stdout == HEADER.read_text()


def test_a_search_starts_from_nothing_and_resumes(tmp_path):
    state = tmp_path / "state"
    costs = [improve(state) for _ in range(3)]
    for box in range(8):
        assert costs[0][box] >= costs[1][box] >= costs[2][box]
    assert sum(costs[2]) < sum(costs[0])
    assert "no circuit of 2 inputs for box 1" in run(SEARCH, "emit", state, status=1).stderr
    run(SEARCH, "merge", state, STATE)
    assert run(SEARCH, "emit", state).stdout.count("DES_FUNCTION") == 16


def test_a_state_of_version_1_is_read(tmp_path):
    state = tmp_path / "state"
    state.write_bytes((ROOT / "tests/audit/stored/v1-sbox-state.txt").read_bytes())
    assert improve(state)[0] <= 27


def test_how_the_state_was_saved_does_not_matter(tmp_path):
    state = tmp_path / "state"
    state.write_bytes(b"\xef\xbb\xbf" + STATE.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert run(SEARCH, "emit", state).stdout == HEADER.read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version 1", "version 2", ":1: not a state file of version 1"),
        ("\n3 1 ", "\n3 2 ", ":2: not a circuit for its box"),
        ("\n3 1 ", "\n3 x ", ":2: not a circuit for its box"),
    ],
)
def test_a_bad_state_is_refused_and_kept(tmp_path, old, new, cause):
    state = tmp_path / "state"
    text = STATE.read_text().replace(old, new, 1)
    state.write_text(text)
    assert cause in run(SEARCH, "improve", state, 3, 0, 1, status=1).stderr
    assert state.read_text() == text
