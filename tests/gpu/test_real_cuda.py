"""The CUDA hook on a real GPU, with each kind of runtime. Skipped where there is none."""

import shutil

import pytest
from harness import ROOT, lull, run

pytestmark = pytest.mark.skipif(
    not (shutil.which("nvcc") and shutil.which("nvidia-smi")), reason="needs nvcc and a GPU"
)


@pytest.mark.parametrize("flags", ["", "-cudart shared --default-stream per-thread"])
def test_every_kind_of_wait(tmp_path, flags):
    program = tmp_path / "cases"
    source = ROOT / "tests/gpu/cuda_cases.cu"
    run("nvcc", "-O2", "-arch=native", *flags.split(), source, "-o", program, timeout=300)
    stock = [line.split() for line in run(program).stdout.splitlines()]
    assert len(stock) == 15
    for mode in ("auto", "block", "spin"):
        result = lull(program, flags=["--wait", mode])
        assert [line.split()[:2] for line in result.stdout.splitlines()] == [s[:2] for s in stock]
        assert "(CUDA)" in result.stderr
