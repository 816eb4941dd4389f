"""The doorbell loses no wake-up in any interleaving of its model."""

import shutil

import pytest
from harness import ROOT, run

pytestmark = pytest.mark.skipif(not shutil.which("spin"), reason="needs spin")


def verdict(folder, *defines):
    shutil.copy(ROOT / "tests/engine/doorbell.pml", folder)
    run("spin", *defines, "-a", "doorbell.pml", cwd=folder)
    run("cc", "-DSAFETY", "-w", "pan.c", "-o", "pan", cwd=folder)
    return run("./pan", cwd=folder).stdout


def test_no_wake_up_is_lost(tmp_path):
    said = verdict(tmp_path)
    assert "errors: 0" in said
    assert "not completed" not in said and "too small" not in said


@pytest.mark.parametrize("fault", ["CLEAR_LAST", "TICKET_LAST", "NO_SECOND_POLL"])
def test_the_model_finds_a_planted_fault(tmp_path, fault):
    assert "pan:1: invalid end state" in verdict(tmp_path, f"-DFAULT_{fault}")
