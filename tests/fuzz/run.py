#!/usr/bin/env python3
"""Run the libFuzzer targets under the address and undefined-behaviour sanitizers.

Each run goes on from the inputs that earlier ones kept in build-fuzz/corpus. An input that shows a
fault is left in build-fuzz/faults: once that is fixed, add it to tests/fuzz/corpus.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / "build-fuzz"
TARGETS = sorted(folder.name for folder in (HERE / "corpus").iterdir())
FLAGS = (
    "-O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all "
    "-fsanitize=fuzzer-no-link,address,undefined"
)
LIMITS = ["-max_len=4096", "-timeout=20", "-rss_limit_mb=1500"]


def build(target):
    if not (BUILD / "build.ninja").exists():
        settings = ["C_COMPILER=clang", "BUILD_TYPE=None", f"C_FLAGS={FLAGS}"]
        options = ["-GNinja", "-DLULL_FUZZ=ON", *(f"-DCMAKE_{each}" for each in settings)]
        subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, *options], check=True)
    subprocess.run(["cmake", "--build", BUILD, "--target", f"fuzz-{target}"], check=True)


def fuzz(target, minutes):
    """Returns whether it ran without a fault."""
    corpus, faults = BUILD / "corpus" / target, BUILD / "faults"
    corpus.mkdir(parents=True, exist_ok=True)
    faults.mkdir(exist_ok=True)
    command = [BUILD / f"tests/bin/fuzz-{target}", *LIMITS, f"-artifact_prefix={faults}/{target}-"]
    command += [f"-max_total_time={max(1, round(60 * minutes))}", corpus, HERE / "corpus" / target]
    # The targets write each input to a file, so those are best kept in memory.
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as tmp:
        environment = {**os.environ, "TMPDIR": tmp}
        done = subprocess.run(command, env=environment, stderr=subprocess.PIPE, errors="replace")
    if done.returncode:
        print(re.sub(r"(?m)^#\d+\t.*\n", "", done.stderr)[-8000:], file=sys.stderr)
    runs, edges = (re.findall(r"(?m)^#(\d+)\t.* cov: (\d+)", done.stderr) or [(0, 0)])[-1]
    print(f"{target}: {runs} runs, {edges} edges, {'a fault' if done.returncode else 'no fault'}")
    return not done.returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", default="all", choices=["all", *TARGETS])
    parser.add_argument("minutes", nargs="?", default=10, type=float, help="for each; default 10")
    arguments = parser.parse_args()
    passed = True
    for target in TARGETS if arguments.target == "all" else [arguments.target]:
        build(target)
        passed &= fuzz(target, arguments.minutes)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
