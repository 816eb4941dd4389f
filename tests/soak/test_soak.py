"""A short soak, and the proof that each of its checks can fail."""

import shutil
import sys

import pytest
from harness import ROOT, run
from soak.libraries import LIBRARIES

pytestmark = pytest.mark.skipif(
    not all(shutil.which(library.launcher) for library in LIBRARIES.values()),
    reason="needs MPICH, Open MPI and OpenSHMEM",
)


def soak(*options, status):
    command = [sys.executable, "-m", "soak", *options]
    return run(*command, cwd=ROOT / "tests", status=status, timeout=600).stdout


def test_a_short_soak_finds_nothing():
    said = soak("--jobs", 5, status=0)
    assert "5 short jobs" in said
    assert said.count("most growth") == len(LIBRARIES)


@pytest.mark.parametrize(
    ("fault", "options", "finding"),
    [
        ("hang", ["--patience", 2], "hang: no lap"),
        ("crash", [], "crash: it ended"),
        ("result", [], "result: lap 2 "),
        ("memory", [], "growth: private KiB"),
        ("descriptors", [], "growth: descriptors"),
        ("mappings", [], "growth: mappings"),
        ("file", [], "home/stray"),
        ("segment", [], "leftover: file /dev/shm/stray"),
        ("process", ["--grace", 0.5], "leftover: process sleep"),
    ],
)
def test_a_planted_fault_is_found(fault, options, finding):
    if fault == "segment" and run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("needs the right to make namespaces")
    said = soak("--jobs", 0, "--libraries", "mpich", "--plant", fault, *options, status=1)
    assert finding in said
