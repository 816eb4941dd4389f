"""Shapes of waiting in GPU frameworks.   shapes.py phases | run_ahead"""

import sys
import time
from collections.abc import Callable
from functools import partial

SOURCE = """extern "C" __global__ void work(unsigned *out, unsigned rounds)
{ unsigned a = threadIdx.x; while (rounds--) a = a * a + 12345; *out = a; }"""
ROUNDS_PER_US = 440  # on an H100


def measure(name: str, steps: int, step: Callable[[], object], finish: Callable[[], None]) -> None:
    """Print a line as shapes.cu does."""
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(steps):
        step()
    finish()
    wall = time.perf_counter() - wall
    print(f"{name} step_us={wall / steps * 1e6:.1f} cpu={(time.process_time() - cpu) / wall:.3f}")


def phases() -> None:
    """One CuPy kernel whose length changes."""
    import cupy

    kernel, out = cupy.RawKernel(SOURCE, "work"), cupy.zeros(1, cupy.uint32)

    def step(us: int) -> object:
        kernel((132,), (128,), (out, cupy.uint32(us * ROUNDS_PER_US)))
        return out.get()

    step(0)
    for us in (20, 200, 2000, 45000):
        measure(f"cupy_{us}us", 2000000 // (us + 20), partial(step, us), lambda: None)


def run_ahead() -> None:
    """Training that never reads its loss, so the host waits for room in the launch queue."""
    import torch

    layers = [m for _ in range(6) for m in (torch.nn.Linear(2048, 2048), torch.nn.ReLU())]
    net, x = torch.nn.Sequential(*layers).cuda(), torch.randn(4096, 2048, device="cuda")
    optimizer = torch.optim.SGD(net.parameters(), 0.1, momentum=0.9)

    def step() -> None:
        optimizer.zero_grad()
        (net(x) - x).square().mean().backward()
        optimizer.step()

    step()
    torch.cuda.synchronize()
    measure("run_ahead", 300, step, torch.cuda.synchronize)


if __name__ == "__main__":
    {"phases": phases, "run_ahead": run_ahead}[sys.argv[1]]()
