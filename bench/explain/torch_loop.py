"""Times a host-bound PyTorch loop with a wait in each step: lull run -- python3 torch_loop.py

Each line of input names a folder to record into, or is empty. It is run by a child of its own,
which has Lull's settings from its first CUDA call and so spares an import of PyTorch.
"""

import os
import statistics
import sys
import time

import torch


def seconds_a_step() -> float:
    """The median of batches, once it is warm."""
    model = torch.nn.Sequential(*[torch.nn.Linear(256, 256) for _ in range(4)]).cuda()
    optimiser = torch.optim.SGD(model.parameters(), 1e-4)
    inputs, batches = torch.randn(64, 256, device="cuda"), []
    for _ in range(15):
        start = time.perf_counter()
        for _ in range(100):
            optimiser.zero_grad()
            loss = model(inputs).square().mean()
            loss.backward()
            optimiser.step()
            loss.item()
        batches.append((time.perf_counter() - start) / 100)
    return statistics.median(batches[3:])


torch.optim.SGD([torch.zeros(1)])  # The first imports much more.
for line in sys.stdin:
    if not os.fork():
        if line.strip():
            os.environ["LULL_OUT"] = line.strip()
        print(seconds_a_step(), flush=True)
        os._exit(0)
    if os.wait()[1]:
        sys.exit("the loop failed")
