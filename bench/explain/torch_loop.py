"""Times a host-bound PyTorch loop with a wait in each step: lull run -- python3 torch_loop.py OUT

Two children run it on one core, and one of them records into OUT. They take turns, a batch at a
time, so that a drifting host slows both alike. Each line of output is one batch's seconds without
and with the recording.
"""

import os
import sys
import time
from multiprocessing import Pipe
from typing import Any

import torch

COUPLES, BATCHES, STEPS = 3, 60, 40


def serve(line: Any) -> None:
    """Runs a batch for each request."""
    torch.autograd.set_multithreading_enabled(False)
    model = torch.nn.Sequential(*[torch.nn.Linear(256, 256) for _ in range(4)]).cuda()
    optimiser = torch.optim.SGD(model.parameters(), 1e-4)
    inputs = torch.randn(64, 256, device="cuda")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    while line.recv():
        start = time.perf_counter()
        for _ in range(STEPS):
            optimiser.zero_grad()
            loss = model(inputs).square().mean()
            loss.backward()
            optimiser.step()
            loss.item()
        line.send(time.perf_counter() - start)


def child(settings: dict[str, str]) -> Any:
    """It takes Lull's settings at its first CUDA call."""
    ours, theirs = Pipe()
    if not os.fork():
        os.environ.update(settings)
        serve(theirs)
        os._exit(0)
    theirs.close()
    return ours


def batch(line: Any) -> float:
    """Its seconds."""
    line.send(True)
    return float(line.recv())


torch.optim.SGD([torch.zeros(1)])  # The first imports much more.
for _ in range(COUPLES):
    couple = [child({}), child({"LULL_OUT": sys.argv[1]})]
    for number in range(BATCHES):
        seconds = [batch(line) for line in couple]
        if number >= BATCHES // 6:
            print(*seconds, flush=True)
    for line in couple:
        line.send(False)
        os.wait()
