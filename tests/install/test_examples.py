"""Each installed example builds against the installed library, and gives its right answer."""

import re

import pytest
from harness import BUILD, ROOT, run
from installed import link_flags, prefix

OUTPUTS = {
    "batch": r"\d+ items in groups of \d+: \S+ a second, [1-9]\d* answers found",
    "claim": r"148933 primes below 2000000; ranks: 1",
    "device": r"999 squared is 998001",
    "opencl_loop": r"counted to 50000000; waited (?!0\.000)\S+ s and gave back \S+ s",
    "tune": r"\d+ by \d+ takes \S+ ms",
    "tune_kernel": r"groups of \d+ items with \d+ numbers each take \S+ ms",
    "verify": r"whole search: \S+ items a second\nhalf search: refused: the work missed .*",
    "wait": r"waited (?!0\.00)\S+ s and gave back \S+ s",
}
ON_A_DEVICE = {"batch", "device", "opencl_loop", "tune_kernel"}


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("examples/*.c")))
def test_example(name, tmp_path):
    if not (BUILD / f"examples/example-{name}").exists():
        pytest.skip("the build left it out")
    if (
        name in ON_A_DEVICE
        and "opencl:" not in run(BUILD / "bin/lull-audit", "--list=devices").stdout
    ):
        pytest.skip("no OpenCL device")
    source = prefix() / f"share/doc/lull/examples/{name}.c"
    extra = ["-lOpenCL"] if name == "opencl_loop" else []
    run(
        "cc",
        "-O2",
        source,
        *link_flags(),
        *extra,
        f"-Wl,-rpath,{prefix()}/lib",
        "-o",
        tmp_path / name,
    )
    output = run(tmp_path / name).stdout
    assert re.fullmatch(OUTPUTS[name] + "\n", output), output
