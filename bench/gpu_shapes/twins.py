#!/usr/bin/env python3
"""Shapes of GPU waiting without and with `lull run`, in interleaved runs, beside their targets."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

HERE = Path(__file__).parent
NATIVE = ["free", "transfer", "queue", "random", "phases"]
PYTHON = {"cupy": "phases", "run_ahead": "run_ahead"}
# The least speed and the most CPU use.
TARGETS = {
    "free": (0.99, 0.05),
    "transfer": (0.99, 0.05),
    "queue": (0.995, 0.1),
    "random": (0.99, 0.15),
    "run_ahead": (0.99, 0.35),
    "cupy_2000us": (0.99, 0.12),
    "cupy_45000us": (0.997, 0.02),
}


def compare(command: list[str], lull: str, runs: int) -> None:
    """Print the medians of each line that the command prints."""
    steps: dict[tuple[int, str, bool], list[tuple[float, float]]] = defaultdict(list)
    for run in range(runs):
        for lulled in (False, True) if run % 2 else (True, False):
            prefix = [lull, "run", "--quiet", "--"] if lulled else []
            out = subprocess.run(prefix + command, stdout=subprocess.PIPE, text=True, check=True)
            lines = re.findall(r"(\S+) step_us=(\S+) cpu=(\S+)", out.stdout)
            for i, (name, step, cpu) in enumerate(lines):
                steps[i, name, lulled].append((float(step), float(cpu)))
    for i, name in sorted({key[:2] for key in steps}):
        stock, before = map(median, zip(*steps[i, name, False], strict=True))
        time, after = map(median, zip(*steps[i, name, True], strict=True))
        line = f"{name:14} {stock:9.1f} us  speed {stock / time:6.1%}"
        line += f"  CPU {before:6.1%} -> {after:6.1%}"
        if name in TARGETS:
            speed, cpu = TARGETS[name]
            met = stock / time >= speed and after <= cpu
            line += f"  {'meets' if met else 'MISSES'} {speed:.1%} at {cpu:.0%}"
        print(line, flush=True)


def main() -> None:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lull", help="the lull program")
    parser.add_argument("--cases", default=",".join([*NATIVE, *PYTHON]))
    parser.add_argument("--runs", type=int, default=3, help="on each side")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        native = f"{folder}/shapes"
        subprocess.run(
            ["nvcc", "-O2", "-arch=native", HERE / "shapes.cu", "-o", native], check=True
        )
        for case in options.cases.split(","):
            python = [sys.executable, str(HERE / "shapes.py"), PYTHON.get(case, "")]
            compare(python if case in PYTHON else [native, case], options.lull, options.runs)


if __name__ == "__main__":
    main()
