"""What the tests of a site share: jobs that leave records, and reading and making those."""

import json
import os
from urllib.parse import unquote

import pytest
from conftest import LIBRARIES
from harness import BIN, BUILD, LULL, STANDIN, environment, lull, run

HOOK = BUILD / "lib/lull/liblull-hook.so"
CUDA_JOB = [BIN / "cuda_user", "v13", "stream_sync"]
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
each_way = pytest.mark.parametrize("way", ["run", "preload"])


def only(name):
    """One MPI, where the launcher makes no difference."""
    chosen = [library for library in LIBRARIES if library.name == name]
    return pytest.mark.parametrize("debian_mpi", chosen, ids=[name], indirect=True)


def under_lull(way, *command, env=None, **options):
    if way == "run":
        return lull(*command, env={**STANDIN, **(env or {})}, **options)
    preload = lull("sh", "-c", 'echo "$LD_PRELOAD"').stdout.strip()  # with a sanitizer's runtime
    bare = {**STANDIN, "LD_PRELOAD": preload, "ASAN_OPTIONS": asan_options()}
    return run(*command, env={**bare, **(env or {})}, **options)


def asan_options():
    return environment().get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"


def records(folder):
    lines = [line for file in folder.glob("*.ledger") for line in file.read_text().splitlines()]
    pairs = ([word.split("=") for word in line.split()] for line in lines)
    return [{name: unquote(value) for name, value in words} for words in pairs]


def line(**fields):
    usual = {"lull-ledger": 1, "id": "a1", "launch": "a1", "start": 1_800_000_000, "uid": 0}
    usual |= {"host": "n1", "job": 7, "program": "solver", "runtimes": "MPI", "processes": 2}
    usual |= {"wall_s": 5, "cpu_s": 6, "saved_s": 4, "spun_s": 1, "passed": 0, "ended": "yes"}
    return " ".join(f"{name}={value}" for name, value in (usual | fields).items()) + "\n"


def savings(folder, **options):
    return json.loads(run(LULL, "savings", folder, "--json", env={"TZ": "UTC"}, **options).stdout)
