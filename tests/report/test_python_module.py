"""The Python module names regions, and reads them back."""

import gzip
import os
import sys

import pytest
from harness import LULL, ROOT, run

import lull

PATH = {"PYTHONPATH": str(ROOT / "python")}
PROGRAM = """
import contextlib, time, lull

@lull.region("step <b>ü</b>")
def step():
    time.sleep(0.01)

with lull.region("whole"):
    for _ in range(3):
        step()
with contextlib.suppress(KeyError), lull.region("failed"):
    raise KeyError
print("done")
"""


@pytest.fixture(autouse=True)
def own_program(monkeypatch):
    monkeypatch.setenv("PATH", f"{LULL.parent}:{os.environ['PATH']}")


def record(folder, program):
    run(LULL, "run", "--out", folder, "--", sys.executable, "-c", program, env=PATH)
    return lull.read(folder)


def test_regions_are_counted_apart_from_calls(tmp_path):
    recorded = record(tmp_path, PROGRAM)
    whole, step = recorded.regions["whole"], recorded.regions["step <b>ü</b>"]
    assert (whole.count, step.count, recorded.regions["failed"].count) == (1, 3, 1)
    assert whole.total_s >= step.total_s >= 0.03
    (process,) = recorded.processes
    assert process.regions == recorded.regions
    assert (process.calls, process.waiting_s) == ({}, 0)
    assert "whole" in run(LULL, "report", tmp_path).stdout


def test_names_past_the_limit_share_an_entry(tmp_path):
    program = "import lull\nfor i in range(1000):\n  with lull.region(f'{i}' + 'é' * 200): pass"
    regions = record(tmp_path, program).regions
    assert sum(region.count for region in regions.values()) == 1000
    assert len(regions) <= 257 and "(other regions)" in regions


@pytest.mark.parametrize("prefix", [[], [LULL, "run", "--"]])
def test_regions_are_harmless_without_a_recording(prefix):
    assert run(*prefix, sys.executable, "-c", PROGRAM, env=PATH).stdout == "done\n"


def test_a_folder_without_profiles_is_an_error(tmp_path):
    with pytest.raises(lull.ProfileError, match="holds no profile"):
        lull.read(tmp_path)


def test_sites_launches_and_the_ranks_of_findings_are_typed(tmp_path):
    for packed in (ROOT / "tests/report/version_1_sites").iterdir():
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    recorded = lull.read(tmp_path)
    assert (recorded.findings[0].id, recorded.findings[0].ranks) == ("deadlock", (1, 2))
    assert ("MPI_Mprobe", 10, 0) in [(s.call, s.line, s.late_rank) for s in recorded.sites]
    assert [(launch.launch, launch.ranks) for launch in recorded.launches] == [(1, 3)]
