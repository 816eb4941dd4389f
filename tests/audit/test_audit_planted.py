"""Every format finds planted passwords on every back end."""

import pytest
from auditor import AUDIT, Auditor, need
from harness import environment
from oracles import FORMATS
from planted_check import CHECKS, Checker

DEVICES = ["cpu", "opencl:0", "cuda:0"]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", FORMATS)
def test_planted_passwords(name, device, tmp_path):
    need(device)
    for check in CHECKS:
        check(Checker(AUDIT, device, tmp_path, environment()), name)


@pytest.mark.parametrize("name", FORMATS)
def test_benchmark_finds_its_answers(name, tmp_path):
    flags = [f"--format={name}", "--devices=cpu", "--threads=1", "--mask=x?d?d?l"]
    [result] = Auditor(tmp_path).json("--test=0.05", *flags)["results"]
    assert (result["name"], result["device"]) == (name, "cpu")
    assert result["answers_found"] >= 3 and result["candidates_per_s"] > 0


def test_short_launches_of_nt_leave_no_lane_idle(tmp_path):
    need("opencl:0")
    checker = Checker(AUDIT, "opencl:0", tmp_path, environment())
    flags = ["--mask=?a?a?a?d?d", "--gws=2500", "--lws=128"]
    [worker] = checker.search({FORMATS["NT"]("~"): None}, *flags)["workers"]
    assert worker["launches"] > 10 and worker["computed"] < 1.01 * worker["hashes"]


def test_fixed_launch_sizes_are_used_or_refused(tmp_path):
    need("opencl:0")
    checker = Checker(AUDIT, "opencl:0", tmp_path, environment())
    planted = checker.plant("PBKDF2-HMAC-SHA512", ["000", "360", "460", "999"])
    [worker] = checker.search(planted, "--mask=?d?d?d", "--gws=64", "--lws=32")["workers"]
    assert (worker["gws"], worker["lws"], worker["launches"]) == (64, 32, 16)
    flags = ["hashes", "--mask=?d", "--devices=opencl", "--lws=1000000"]
    assert "1000000" in Auditor(tmp_path)(*flags, status=1).stderr
