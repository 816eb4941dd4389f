"""Generated programs of several threads see the same values and codes without and with Lull."""

import functools

import pytest
from harness import BIN, SPINNING_OPENCL, STANDIN, lull, run

SCENES = BIN / "scenes"
RUNTIMES = {
    "cuda": ([SCENES, "cuda"], STANDIN),
    "pocl": ([SCENES, "opencl"], {}),
    "spinning": ([*SPINNING_OPENCL, SCENES, "opencl"], {"SCENES_OVER_STANDIN": "1"}),
}
pytestmark = pytest.mark.skipif(not SCENES.exists(), reason="built without OpenCL")


@functools.cache
def stock(runtime):
    command, env = RUNTIMES[runtime]
    lines = run(*command, 0, 60, env=env).stdout
    assert "read=111" in lines
    assert "read=22" not in lines
    assert "-1/" not in lines
    return lines


@pytest.mark.parametrize("flags", ["--wait=auto", "--wait=sleep", "--wait=block", "--trace"])
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_calls_keep_their_place(runtime, flags, tmp_path):
    command, env = RUNTIMES[runtime]
    flags = [flags, "--out", tmp_path] if flags == "--trace" else [flags]
    assert lull(*command, 0, 60, env=env, flags=flags).stdout == stock(runtime)
