"""The runtimes under test, and twin runs of programs that print lines of JSON."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, lull, run

HERE = Path(__file__).parent
HOOK = BUILD / "lib/lull/liblull-hook.so"
OPENMPS = ("gcc", "llvm", "intel")
# A thread that yields on a busy machine uses no CPU time, however long it spins.
ENV = {"KMP_USE_YIELD": "0", "OPENBLAS_NUM_THREADS": "2"}

two_cores = pytest.mark.skipif(
    len(os.sched_getaffinity(0)) < 2 or os.uname().machine != "x86_64",
    reason="pools spin only with a core for each thread, and are paced only on x86-64",
)


def from_pypi(name):
    """`./dev test` installs it."""
    prefix = ROOT / "build/pypi" / name
    if not prefix.exists():
        pytest.skip(f"{name} is not installed")
    return prefix


def python_with(name, script, *arguments):
    """A command."""
    packages = next(from_pypi(name).glob("lib/python*/site-packages"))
    return ["env", f"PYTHONPATH={packages}", sys.executable, HERE / script, *arguments]


def build(openmp, output, source=HERE / "openmp_user.c", flags=()):
    """Clang's code runs on Intel's runtime too, which is found first under LLVM's name."""
    compiler = "gcc" if openmp == "gcc" else "clang"
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    runtime = ["-fopenmp"]
    if openmp == "intel":
        folder = from_pypi("intel-openmp") / "lib"
        runtime = ["-Xclang", "-fopenmp", folder / "libiomp5.so", f"-Wl,-rpath,{folder}"]
    run(
        compiler, "-O2", "-D_GNU_SOURCE", source, *runtime, *flags, "-pthread", "-ldl", "-o", output
    )
    return output


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def twins(*command, env=None, flags=()):
    """For each line, the idle CPU time with Lull over that without; and the summary. All else in
    the lines must be equal."""
    env = ENV | (env or {})
    stock, lulled = run(*command, env=env), lull(*command, env=env, flags=flags)
    for before, after in zip(lines(stock), lines(lulled), strict=True):
        assert before | {"idle": 0} == after | {"idle": 0}
    idle = [[line["idle"] for line in lines(result)] for result in (stock, lulled)]
    assert idle[0]
    return [after / before for before, after in zip(*idle, strict=True)], lulled.stderr


def paced(share):
    """Of the stock CPU time of an idle pool."""
    return share < 0.25


def spins(share):
    return share > 0.25
