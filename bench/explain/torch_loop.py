"""A host-bound PyTorch loop with a wait in each step. For each line of input it runs a batch of
steps, and prints the seconds that they took."""

import os
import sys
import time

import torch

STEPS = 40

torch.autograd.set_multithreading_enabled(False)
model = torch.nn.Sequential(*[torch.nn.Linear(256, 256) for _ in range(4)]).cuda()
optimiser = torch.optim.SGD(model.parameters(), 1e-4)
inputs = torch.randn(64, 256).cuda()
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
for _ in sys.stdin:
    start = time.perf_counter()
    for _ in range(STEPS):
        optimiser.zero_grad()
        loss = model(inputs).square().mean()
        loss.backward()
        optimiser.step()
        loss.item()
    print(time.perf_counter() - start, flush=True)
