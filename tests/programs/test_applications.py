"""bench/applications.py notices what it is there to notice. Scripts stand in for a faulty Lull."""

import sys

import pytest
from harness import LULL, ROOT, run

sys.path.insert(0, str(ROOT / "bench"))
from programs import judge, scalapack  # noqa: E402
from programs.runs import Run  # noqa: E402


def benchmark(lull, *options, status=0):
    return run(sys.executable, ROOT / "bench/applications.py", lull, *options, status=status)


def runs(*results):
    return [Run(1, 1, "", list(lines)) for lines in results]


def test_a_second_command_adds_to_kept_runs(tmp_path):
    options = ["start-up", "--keep", tmp_path]
    assert "fewer than 2 pairs" in benchmark(LULL, *options, "--pairs", 2, "--seconds", 0).stdout
    for pairs in 2, 3:
        row = benchmark(LULL, *options, "--pairs", pairs).stdout.splitlines()[-1]
        assert row.split()[:2] == ["start-up", str(pairs)]
        assert row.endswith("same in 1 of 1 lines")


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("echo other", "changed 'started' to 'other'"),
        ("echo started; echo more", "changed None to 'more'"),
        ("true", "with Lull, gave no result"),
        ("echo started; exit 3", "with Lull, ended with status 3"),
        ("exec sleep 50", "with Lull, hung"),
    ],
)
def test_a_fault_fails_it(tmp_path, script, complaint):
    lull = tmp_path / "lull"
    lull.write_text(f"#!/bin/sh\n{script}\n")
    lull.chmod(0o755)
    assert complaint in benchmark(lull, "start-up", "--pairs", 1, "--limit", 3, status=1).stderr


def test_an_unknown_name_is_refused():
    assert "no program matches 'hpc'" in benchmark(LULL, "hpc", status=1).stderr


def test_only_lines_on_which_stock_runs_agree_count():
    stock = runs("abc", "axc")
    assert judge.varying_lines(stock) == 1
    assert judge.fault(stock, runs("ayc")) == ""
    assert judge.fault(stock, runs("abc", "abz")) == "changed 'c' to 'z'"


@pytest.mark.parametrize(("count", "low", "high"), [(6, 1, 6), (10, 2, 9), (100, 40, 61)])
def test_the_interval_is_the_sign_tests(count, low, high):
    ratio = judge.median_of(list(range(count, 0, -1)))
    assert (ratio.low, ratio.median, ratio.high) == (low, (count + 1) / 2, high)


@pytest.mark.parametrize(
    ("heading", "row", "kept"),
    [
        ("TIME N BRD Time MFLOPS Residual CHECK", "WALL 4 0.01 0.22 1.07 PASSED", "4 1.07 PASSED"),
        ("N WALL CPU CHK CHECK", "5 0.00 -1.00 0.97E-01 FAILED", "5 0.97E-01 FAILED"),
        ("RESULT WALL CPU M CHK", "Passed 0.434E-01-0.100E+01 9 0.23", "Passed 9 0.23"),
    ],
)
def test_scalapack_tables_lose_their_timings_alone(heading, row, kept):
    total = "63 tests completed and passed residual checks."
    assert scalapack.without_timings(f"{heading}\n{row}\n{total}", ROOT)[1:] == [kept, total]
