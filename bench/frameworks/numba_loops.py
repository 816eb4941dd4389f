"""Numba loops. It reaches the driver through NVIDIA's Python bindings, with no CUDA runtime."""

import math
from functools import partial
from typing import Any

import numpy
from numba import cuda
from serving import Cycle, Loop, serve, warmed


def sines(values: Any, out: Any, rounds: int) -> None:
    """The kernel."""
    at = cuda.grid(1)
    x = values[at]
    for _ in range(rounds):
        x = math.sin(x) + 0.5
    out[at] = x


def kernel_loop(rounds: int) -> Cycle:
    """A launch, a wait for the context, and a copy."""
    values = cuda.to_device(numpy.linspace(0, 1, 1 << 20))
    out, kernel = cuda.device_array_like(values), cuda.jit(sines)

    def cycle() -> object:
        kernel[len(values) // 256, 256](values, out, rounds)
        cuda.synchronize()
        return out[1000]

    return warmed(cycle)


LOOPS: dict[str, Loop] = {
    "long": (15, partial(kernel_loop, 2000)),
    "short": (200, partial(kernel_loop, 1)),
}

if __name__ == "__main__":
    # Numba's CUDA target still refers to this alias, which NumPy 2.5 has dropped.
    vars(numpy).setdefault("row_stack", numpy.vstack)
    serve(LOOPS)
