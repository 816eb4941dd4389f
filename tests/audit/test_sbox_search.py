"""The search for S-box circuits, and the header that it generated."""

import tempfile
import unittest
from pathlib import Path

from harness import BUILD, ROOT, run

SEARCH = BUILD / "tools/sbox-search"
STATE = ROOT / "tools/sbox_search/state.txt"
HEADER = ROOT / "apps/audit/formats/des/circuits.h"


class SboxSearch(unittest.TestCase):
    def setUp(self):
        self.state = Path(self.enterContext(tempfile.TemporaryDirectory())) / "state"

    def improve(self):
        """Gives each box one turn, and returns the boxes' costs."""
        costs = run(SEARCH, "improve", self.state, 3, 0, 2).stdout.split("=")[0]
        return [int(cost) for cost in costs.split("+")]

    def test_the_header_is_what_the_state_gives(self):
        self.assertEqual(run(SEARCH, "emit", STATE).stdout, HEADER.read_text())

    def test_a_search_starts_from_nothing_and_resumes(self):
        first, second = self.improve(), self.improve()
        self.assertEqual(len(first), 8)
        for before, after in zip(first, second, strict=True):
            self.assertLessEqual(after, before)
        self.assertLess(sum(second), sum(first))
        refusal = run(SEARCH, "emit", self.state, status=1).stderr
        self.assertIn("no circuit of 2 inputs for box 1", refusal)
        run(SEARCH, "merge", self.state, STATE)
        self.assertEqual(run(SEARCH, "emit", self.state).stdout.count("DES_FUNCTION"), 16)

    def test_how_the_state_was_saved_does_not_matter(self):
        self.state.write_bytes(b"\xef\xbb\xbf" + STATE.read_bytes().replace(b"\n", b"\r\n\r\n"))
        self.assertEqual(run(SEARCH, "emit", self.state).stdout, HEADER.read_text())

    def test_a_bad_state_is_refused_and_kept(self):
        for old, new, cause in [
            ("version 1", "version 2", ":1: not a state file of version 1"),
            ("\n3 1 ", "\n3 2 ", ":2: not a circuit for its box"),
            ("\n3 1 ", "\n3 x ", ":2: not a circuit for its box"),
        ]:
            with self.subTest(new):
                text = STATE.read_text().replace(old, new, 1)
                self.state.write_text(text)
                self.assertIn(cause, run(SEARCH, "improve", self.state, 3, 0, 1, status=1).stderr)
                self.assertEqual(self.state.read_text(), text)
