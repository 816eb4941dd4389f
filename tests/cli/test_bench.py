"""`lull bench` runs and reports. No test here judges a speed."""

import json

import pytest
from harness import LULL, STANDIN, run


def test_wait_reports_every_way():
    options = ["--api", "cuda", "--cases", "2ms,1ms+3ms,shared:2ms", "--runs", 1, "--turn", "20ms"]
    report = json.loads(run(LULL, "bench", "wait", *options, "--json", env=STANDIN).stdout)
    (device,) = report["devices"]
    assert (report["format"], device["name"]) == (1, "stand-in")
    assert [case["name"] for case in device["cases"]] == ["2ms", "1ms+3ms", "shared:2ms"]
    for case in device["cases"]:
        assert [way["name"] for way in case["ways"]] == ["stock", "lull", "blocking", "john"]
        for way in case["ways"]:
            assert way["cycle_s"] > 0
            assert ("worker_speed_ratio" in way) == case["name"].startswith("shared")
    assert "the worker's speed" in run(LULL, "bench", "wait", *options, env=STANDIN).stdout


def test_mpi_reports_its_cases(debian_mpi):
    tools = [f"--{name}={debian_mpi.tool.format(name)}" for name in ("mpicc", "mpiexec")]
    options = ["--cases", "bsp,wake", "--ranks", 2, "--runs", 1, "--json"]
    report = json.loads(run(LULL, "bench", "mpi", *tools, *options, env=debian_mpi.env).stdout)
    assert [(case["name"], case["metric"]) for case in report["cases"]] == [
        ("bsp", "wall"),
        ("wake", "latency"),
    ]
    assert all(case["stock_s"] > 0 and case["lull_s"] > 0 for case in report["cases"])


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("wait --cases 2", 2, "with its unit"),
        ("wait --runs 0", 2, "from 1 to 1000"),
        ("mpi --cases sprint", 2, "no case 'sprint'"),
        ("mpi --mpiexec no-such-launcher", 1, "cannot run no-such-launcher"),
        ("mpi --mpiexec true --mpicc false", 1, "false exited with status 1"),
    ],
)
def test_failures_name_their_cause(arguments, status, message):
    assert message in run(LULL, "bench", *arguments.split(), status=status).stderr
