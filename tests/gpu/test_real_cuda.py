"""The GPU hooks on a real GPU, with each kind of runtime. Skipped where there is none."""

import re
import shutil

import pytest
from harness import BIN, ROOT, lull, run

pytestmark = pytest.mark.skipif(
    not (shutil.which("nvcc") and shutil.which("nvidia-smi")), reason="needs nvcc and a GPU"
)


def compiled(name, folder, flags=""):
    source = ROOT / f"tests/gpu/{name}.cu"
    run("nvcc", "-O2", "-arch=native", *flags.split(), source, "-o", folder / name, timeout=300)
    return folder / name


@pytest.mark.parametrize("flags", ["", "-cudart shared --default-stream per-thread"])
def test_every_kind_of_wait(tmp_path, flags):
    program = compiled("cuda_cases", tmp_path, flags)
    stock = [line.split() for line in run(program).stdout.splitlines()]
    assert len(stock) == 15
    for mode in ("auto", "block", "spin"):
        result = lull(program, flags=["--wait", mode])
        assert [line.split()[:2] for line in result.stdout.splitlines()] == [s[:2] for s in stock]
        assert "(CUDA)" in result.stderr


def without_times(line):
    return re.sub(r"[\d.]+(ms|%)|(waits|kernels)=\d+", "", line)


def test_threads_captures_and_rarer_calls(tmp_path):
    program = compiled("semantics", tmp_path)
    for case in run(program, "list").stdout.split():
        stock = run(program, case, status=None).stdout
        assert without_times(lull(program, case, status=None).stdout) == without_times(stock)


@pytest.mark.parametrize("flags", ["--wait=auto", "--wait=sleep", "--wait=block", "--trace"])
@pytest.mark.parametrize("api", ["cuda", "opencl"])
def test_calls_keep_their_place(api, flags, tmp_path):
    command = [BIN / "scenes", api, 0, 120]
    flags = [flags, "--out", tmp_path] if flags == "--trace" else [flags]
    assert lull(*command, flags=flags).stdout == run(*command).stdout


def test_the_program_sees_its_own_flags_and_codes():
    command = [BIN / "cuda_flags", 1, 100, 1]
    assert lull(*command).stdout == run(*command).stdout
