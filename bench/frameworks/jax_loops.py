"""JAX loops. XLA waits in threads of its own, and replays its programs as CUDA graphs."""

from functools import partial
from typing import Any

import jax
from serving import Cycle, serve, warmed


def product() -> Cycle:
    """One long kernel."""
    matrix = jax.random.normal(jax.random.key(0), (8192, 8192))
    square = jax.jit(lambda m: (m @ m).sum())
    return warmed(lambda: float(square(matrix)))


def train(batch: int) -> Cycle:
    """Gradient descent on two layers, reading the loss after each step."""
    inputs = jax.random.normal(jax.random.key(0), (batch, 512))
    weights = jax.random.normal(jax.random.key(1), (2, 512, 512)) / 20

    def loss(w: Any, x: Any) -> Any:
        return ((jax.nn.relu(x @ w[0]) @ w[1] - x) ** 2).mean()

    def descend(w: Any, x: Any) -> tuple[Any, Any]:
        value, gradient = jax.value_and_grad(loss)(w, x)
        return w - gradient / 100, value

    step = jax.jit(descend)

    def cycle() -> object:
        nonlocal weights
        weights, value = step(weights, inputs)
        return float(value)

    return warmed(cycle)


if __name__ == "__main__":
    jax.devices("gpu")  # Raises, where JAX would fall back on the CPU.
    serve(
        {
            "product": (25, product),
            "train": (40, partial(train, 131072)),
            "train-short": (200, partial(train, 128)),
        }
    )
