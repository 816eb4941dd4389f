"""A runtime that is one folder and one line gets all that Lull does: see toy/."""

import re
import shutil

import pytest
from harness import BIN, BUILD, LULL, by_name, report, run, summary


@pytest.fixture(scope="module")
def toy_lull(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("toy")
    shutil.copytree(BUILD / "lib/lull", prefix / "lib/lull")
    shutil.copytree(BUILD / "tests/toy", prefix / "lib/lull", dirs_exist_ok=True)
    (prefix / "bin").mkdir()
    return shutil.copy(LULL, prefix / "bin")


def test_its_waits_sleep_and_are_counted(toy_lull):
    result = run(toy_lull, "run", "--", BIN / "toy_user")
    *stock_values, stock_cpu = run(BIN / "toy_user").stdout.split()
    *values, cpu = result.stdout.split()
    assert values == stock_values == ["0"] * 3
    assert float(cpu) < 0.05 or float(cpu) < float(stock_cpu) / 3
    assert (summary(result).apis, summary(result).waits) == ("Toy", 3)


def test_it_has_a_profile_and_a_call_log(toy_lull, tmp_path):
    run(toy_lull, "run", "--out", tmp_path / "out", "--", BIN / "toy_user")
    row = by_name(report(tmp_path / "out")["calls"])["toy_wait"]
    assert row["count"] == 3
    assert row["total_s"] >= 0.29

    log = run(toy_lull, "run", "--log-calls", "--", BIN / "toy_user").stderr
    assert len(re.findall(r'toy_wait\(milliseconds=100, why="for nothing"\) = 0', log)) == 3
