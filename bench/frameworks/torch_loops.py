"""PyTorch loops: reading results, training, token generation, graphs, compiled code and Triton."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import triton
import triton.language as tl
from serving import Cycle, Loop, serve, warmed

LONG, SHORT = 6912, 3456  # Products of these sizes take 13 ms and 1.7 ms on an H100.


def product(size: int, read: Callable[[Any], object]) -> Cycle:
    """A matrix product, whose first row is read back."""
    matrix = torch.randn(size, size, device="cuda")
    return lambda: read((matrix @ matrix)[0])


def by_item(row: Any) -> object:
    """A copy to pinned memory, then a wait for the stream."""
    return row[0].item()


def by_copy(row: Any) -> object:
    """A copy to pageable memory, which blocks."""
    return row.cpu()[0].item()


def by_polling(row: Any) -> object:
    """The program's own loop on the stream."""
    stream = torch.cuda.current_stream()
    while not stream.query():
        pass
    return row[0].item()


def perceptron() -> Any:
    """A model whose kernels are all shorter than their launches."""
    return torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10))


def training_step(model: Any, *shape: int) -> Callable[[], Any]:
    """A step on one made-up batch, which leaves its loss on the GPU."""
    optimiser = torch.optim.SGD(model.cuda().parameters(), lr=0.001)
    inputs = torch.randn(*shape, device="cuda")
    labels = torch.randint(10, shape[:1], device="cuda")

    def step() -> Any:
        optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimiser.step()
        return loss.detach()

    return step


def train(make_model: Callable[[], Any], *shape: int) -> Cycle:
    """Training that reads the loss after each step."""
    step = training_step(make_model(), *shape)
    return warmed(lambda: step().item())


def resnet() -> Any:
    """ResNet-18, untrained."""
    import torchvision

    return torchvision.models.resnet18(num_classes=10)


def graph() -> Cycle:
    """A training step that is captured once and replayed."""
    step = training_step(perceptron(), 65536, 256)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda.synchronize()
        for _ in range(3):
            step()
        torch.cuda.synchronize()
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        loss = step()

    def replay(_keeps_the_tensors: object = step) -> object:
        captured.replay()
        return loss.item()

    return replay


def generate() -> Cycle:
    """Greedy generation with an untrained model of GPT-2's shape."""
    import transformers

    model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).cuda().eval()
    prompt = torch.randint(50000, (4, 32), device="cuda")
    mask = torch.ones_like(prompt)
    return lambda: model.generate(
        prompt, attention_mask=mask, max_new_tokens=8, do_sample=False, pad_token_id=0
    ).tolist()


def loader() -> Cycle:
    """Batches from forked workers, through the thread that pins memory."""
    data = torch.utils.data.TensorDataset(torch.randn(64, 65536))
    source = torch.utils.data.DataLoader(
        data, batch_size=8, num_workers=2, pin_memory=True, persistent_workers=True
    )
    batches = itertools.chain.from_iterable(itertools.repeat(source))
    matrix = torch.randn(SHORT, SHORT, device="cuda")
    return lambda: (next(batches)[0].cuda(non_blocking=True).sum() + (matrix @ matrix)[0, 0]).item()


def nccl() -> Cycle:
    """An all-reduce in a group of one, with NCCL's watchdog thread polling beside it."""
    torch.distributed.init_process_group(
        "nccl", store=torch.distributed.HashStore(), rank=0, world_size=1
    )

    def reduce(row: Any) -> object:
        torch.distributed.all_reduce(row)
        return row[0].item()

    return product(SHORT, reduce)


def sines(values: tl.tensor, out: tl.tensor) -> None:
    """A Triton kernel."""
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x = tl.load(values + at)
    for _ in range(64):
        x = tl.sin(x) + 0.5
    tl.store(out + at, x)


def triton_kernel() -> Cycle:
    """A kernel from Triton's own launcher, then a wait for the whole device."""
    values = torch.randn(1 << 25, device="cuda")
    out, kernel = torch.empty_like(values), triton.jit(sines)

    def cycle() -> object:
        kernel[(len(values) // 1024,)](values, out)
        torch.cuda.synchronize()
        return out[0].item()

    return warmed(cycle)


LOOPS: dict[str, Loop] = {
    "item-13ms": (16, partial(product, LONG, by_item)),
    "copy-13ms": (16, partial(product, LONG, by_copy)),
    "poll-13ms": (16, partial(product, LONG, by_polling)),
    "item-2ms": (50, partial(product, SHORT, by_item)),
    "train": (100, partial(train, perceptron, 128, 256)),
    "resnet": (4, partial(train, resnet, 128, 3, 224, 224)),
    "generate": (1, generate),
    "graph": (50, graph),
    "compile": (50, partial(train, lambda: torch.compile(perceptron()), 65536, 256)),
    "loader": (32, loader),
    "nccl": (40, nccl),
    "triton": (30, triton_kernel),
}

if __name__ == "__main__":
    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    serve(LOOPS)
