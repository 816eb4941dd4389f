#!/usr/bin/env python3
"""PyTorch loops without and with `lull run`, in interleaved turns. Needs PyTorch and a GPU."""

import argparse
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TypeAlias

Worker: TypeAlias = "subprocess.Popen[str]"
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


def take_turn(worker: Worker, name: str) -> list[float]:
    """One answer from a worker."""
    assert worker.stdin and worker.stdout
    print(name, file=worker.stdin, flush=True)
    return [float(word) for word in worker.stdout.readline().split()]


def start_workers(lull: str, processes: int, folder: str) -> tuple[list[Worker], list[Worker]]:
    """The stock side and Lull's, started in turns."""
    command = [sys.executable, __file__, "--serve"]
    sides: tuple[list[Worker], list[Worker]] = ([], [])
    for i in range(processes):
        under_lull = [lull, "run", "--quiet", f"--out={folder and f'{folder}/{i}'}", "--"]
        for side, prefix in zip(sides, ([], under_lull), strict=True):
            pipe = subprocess.PIPE
            side.append(subprocess.Popen(prefix + command, stdin=pipe, stdout=pipe, text=True))
    return sides


def measure(workers: list[Worker], name: str, runs: int) -> dict[Worker, list[float]]:
    """Each worker's median seconds a cycle and cores used, after one turn to warm up."""
    turns = []
    for _ in range(runs + 1):
        turns.append({w: take_turn(w, name) for w in random.sample(workers, len(workers))})
        if len({answer[2] for answer in turns[-1].values()}) != 1:
            sys.exit(f"{name} gave another result under Lull")
    return {
        w: [statistics.median(turn[w][field] for turn in turns[1:]) for field in (0, 1)]
        for w in workers
    }


def compare(options: argparse.Namespace) -> None:
    """Print means over processes, with the standard error: two alike can differ by over 1%."""
    sides = start_workers(options.lull, options.processes, options.folder)
    for name in options.cases.split(","):
        medians = measure(sides[0] + sides[1], name, options.runs)
        times = [[medians[w][0] for w in side] for side in sides]
        stock, lulled = map(statistics.mean, times)
        error = (sum(map(statistics.variance, times)) / options.processes) ** 0.5 / stock
        stock_cpu, lull_cpu = (statistics.mean(medians[w][1] for w in side) for side in sides)
        print(f"{name:11} {stock * 1e3:7.3f} ms  speed {stock / lulled:.2%} +- {error:.2%}", end="")
        print(f"  CPU {stock_cpu:.1%} -> {lull_cpu:.1%}", flush=True)
    for worker in sides[0] + sides[1]:
        worker.communicate()


def main() -> None:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lull")
    parser.add_argument("runs", nargs="?", type=int, default=7)
    parser.add_argument("folder", nargs="?", default="", help="record profiles into it")
    parser.add_argument("--processes", type=int, default=3, help="on each side; 2 or more")
    parser.add_argument("--cases", default=",".join(CYCLES))
    compare(parser.parse_args())


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        serve()
    else:
        main()
