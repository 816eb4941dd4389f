"""Runs one module of mpi4py's test suite, on each rank: unittests.py FILE FOLDER

A rank adds a line to FOLDER/RANK after each test, with its name and how it ended.
"""

import importlib
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

from mpi4py import MPI


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    """In the order of the suite."""
    for member in suite:
        yield from cases(member) if isinstance(member, unittest.TestSuite) else [member]


def main() -> None:
    """Each test is a suite of its own, so that its class is set up."""
    module, folder = map(Path, sys.argv[1:])
    sys.path[0] = str(module.parent)
    suite = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module.stem))
    with (folder / str(MPI.COMM_WORLD.rank)).open("w", buffering=1) as lines:
        for case in cases(suite):
            result = unittest.TestSuite([case]).run(unittest.TestResult())
            ending = "skipped" if result.skipped else "passed"
            print(case.id(), ending if result.wasSuccessful() else "failed", file=lines)


if __name__ == "__main__":
    main()
