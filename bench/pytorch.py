#!/usr/bin/env python3
"""PyTorch loops without and with `lull run`, in interleaved turns. Needs PyTorch and a GPU.

Usage: bench/pytorch.py LULL [RUNS [FOLDER]]

With FOLDER, Lull also records profiles into it.
"""

import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

PROCESSES = 3
CYCLES = {"item-13ms": 25, "cpu-13ms": 15, "query-13ms": 10, "item-2ms": 100, "train": 300}


def make_cases() -> dict[str, Callable[[], float]]:
    """One cycle of each loop; it returns a number that depends on the GPU's result."""
    import torch

    torch.manual_seed(0)
    big = torch.randn(6912, 6912, device="cuda")
    small = torch.randn(3456, 3456, device="cuda")
    layers = [torch.nn.Linear(256, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10)]
    model = torch.nn.Sequential(*layers).cuda()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    inputs = torch.randn(128, 256, device="cuda")
    labels = torch.randint(10, (128,), device="cuda")

    def train() -> float:
        optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimiser.step()
        return float(loss.item())

    def query() -> float:
        product, stream = big @ big, torch.cuda.current_stream()
        while not stream.query():
            pass
        return float(product[0, 0].item())

    return {
        "item-13ms": lambda: float((big @ big)[0, 0].item()),
        "cpu-13ms": lambda: float((big @ big)[0].cpu()[0]),
        "item-2ms": lambda: float((small @ small)[0, 0].item()),
        "query-13ms": query,
        "train": train,
    }


def serve() -> None:
    """Run each case named on standard input; print seconds a cycle, cores used and the result."""
    cases = make_cases()
    for line in sys.stdin:
        cycle, count = cases[line.strip()], CYCLES[line.strip()]
        cycle()
        wall, cpu = time.perf_counter(), time.process_time()
        total = sum(cycle() for _ in range(count))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(wall / count, cpu / wall, total, flush=True)


def take_turn(worker: "subprocess.Popen[str]", name: str) -> list[float]:
    """One answer from a worker."""
    assert worker.stdin and worker.stdout
    print(name, file=worker.stdin, flush=True)
    return [float(word) for word in worker.stdout.readline().split()]


def compare(lull: str, runs: int, folder: str) -> None:
    """Print medians. Each side has several processes, since two alike can differ by over 1%."""
    command = [sys.executable, __file__, "--serve"]
    prefixes = [
        [lull, "run", "--quiet", f"--out={folder and f'{folder}/{i}'}", "--"]
        for i in range(PROCESSES)
    ]
    plain: list[list[str]] = [[]] * PROCESSES
    sides = [
        [
            subprocess.Popen(
                prefix + command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            for prefix in side
        ]
        for side in (plain, prefixes)
    ]
    workers = sides[0] + sides[1]
    for name in CYCLES:
        rows = []
        for _ in range(runs + 1):
            answers = {w: take_turn(w, name) for w in random.sample(workers, len(workers))}
            if len({answer[2] for answer in answers.values()}) != 1:
                sys.exit(f"{name} gave another result under Lull")
            stock, lulled = (
                [statistics.median(answers[w][field] for w in side) for field in (0, 1)]
                for side in sides
            )
            rows.append((stock[0], stock[0] / lulled[0], stock[1], lulled[1]))
        cycle, speed, stock_cpu, lull_cpu = map(statistics.median, zip(*rows[1:], strict=True))
        print(f"{name:11} {cycle * 1e3:7.3f} ms  speed {speed:.2%}", end="  ")
        print(f"CPU {stock_cpu:.1%} -> {lull_cpu:.1%}", flush=True)
    for worker in workers:
        worker.communicate()


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        serve()
    elif len(sys.argv) in (2, 3, 4):
        compare(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 7, "".join(sys.argv[3:]))
    else:
        sys.exit(__doc__)
