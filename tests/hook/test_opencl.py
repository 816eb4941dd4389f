"""The OpenCL hook on PoCL, and on a stand-in over it that waits as NVIDIA's runtime does."""

import pytest
from harness import BIN, BUILD, SPINNING_OPENCL, lull, run, summary

USER = BIN / "opencl_user"
pytestmark = pytest.mark.skipif(not USER.exists(), reason="built without OpenCL")


def cases(result):
    rows = [line.split() for line in result.stdout.splitlines()[1:]]
    assert len(rows) == 8
    return {name: (checksum, float(cpu)) for name, checksum, _, cpu in rows}


def checksums(result):
    return {name: checksum for name, (checksum, _) in cases(result).items()}


@pytest.mark.alone
@pytest.mark.parametrize("mode", ["auto", "block"])
def test_a_runtime_that_spins_sleeps_in_its_own_loop(mode):
    stock = run(*SPINNING_OPENCL, USER, 4000000)
    result = lull(*SPINNING_OPENCL, USER, 4000000, flags=["--wait", mode])
    assert checksums(result) == checksums(stock)
    for name in ("finish", "wait_for_events", "blocking_read"):
        assert cases(result)[name][1] < cases(stock)[name][1] / 2


@pytest.mark.parametrize("mode", ["auto", "sleep"])
def test_a_runtime_that_waits_cheaply_is_left_alone(mode):
    stock = run(USER)
    if "NVIDIA" in stock.stdout:
        pytest.skip("the first platform spins")
    result = lull(USER, flags=["--wait", mode])
    assert checksums(result) == checksums(stock)
    assert summary(result).given_back == 0
    assert "the runtime already slept in them" in result.stderr


def test_a_loader_opened_at_run_time_is_reached():
    result = lull(BUILD / "lib/lull/gpu-load", "opencl", "stock", text="calibrate\n")
    assert summary(result).apis == "OpenCL"
    assert summary(result).waits > 0
