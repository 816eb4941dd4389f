"""The OpenCL hook on PoCL."""

import pytest
from harness import BIN, BUILD, lull, run, summary

USER = BIN / "opencl_user"
pytestmark = pytest.mark.skipif(not USER.exists(), reason="built without OpenCL")


def checksums(result):
    return [line.split()[:2] for line in result.stdout.splitlines()[1:]]


@pytest.fixture(scope="module")
def stock():
    result = run(USER)
    assert len(checksums(result)) == 8
    return result


@pytest.mark.parametrize(
    "flags", [["--wait", "sleep"], ["--wait", "sleep", "--fixed-sleep", "1ms"]]
)
def test_results_are_the_programs_own_when_lull_does_the_waiting(stock, flags):
    result = lull(USER, flags=flags)
    assert checksums(result) == checksums(stock)
    assert summary(result).given_back > 0


def test_a_runtime_that_waits_cheaply_is_left_alone(stock):
    if "NVIDIA" in stock.stdout:
        pytest.skip("the first platform spins")
    result = lull(USER)
    assert checksums(result) == checksums(stock)
    assert summary(result).given_back == 0
    assert "not seen to spin" in result.stderr


def test_a_loader_opened_at_run_time_is_reached():
    load = BUILD / "lib/lull/gpu-load"
    result = lull(load, "opencl", "stock", text="calibrate\n", flags=["--wait", "sleep"])
    assert summary(result).apis == "OpenCL"
    assert summary(result).given_back > 0
