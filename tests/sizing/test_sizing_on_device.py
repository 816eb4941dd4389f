"""The sizer and the verified benchmark on a real device."""

import re

import pytest
from harness import BUILD, run


def test_example_sizes_a_batch_and_finds_its_answers():
    if run(BUILD / "examples/example-device", status=None).returncode:
        pytest.skip("no device")
    output = run(BUILD / "examples/example-batch").stdout
    found = re.fullmatch(
        r"(\d+) items in groups of \d+: \S+ a second, (\d+) answers found\n", output
    )
    assert found, output
    assert 1 <= int(found[1]) <= 1 << 30
    assert int(found[2]) >= 4
