"""Python programs with thread pools. Each prints its wall time, CPU time and time for a step.

loads.py numpy|torch steady|burst SECONDS | idle | two-pools | joins | yields | nccl
"""

import importlib
import mmap
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Step = Callable[[], object]


def module(name: str) -> Any:
    """Only a load's own libraries are loaded, as each brings a pool."""
    return importlib.import_module(name)


def meet_copies() -> None:
    """MEET=FOLDER:COPIES, so that no copy is timed while another still starts."""
    folder, _, copies = os.environ.get("MEET", "").rpartition(":")
    if folder:
        Path(folder, str(os.getpid())).touch()
        while len(os.listdir(folder)) < int(copies):
            time.sleep(0.005)


def measure(step: Step, steps: int = 0, seconds: float = 0, gap: float = 0) -> None:
    """For so many steps, or for so long."""
    done, wall, cpu = 0, time.perf_counter(), time.process_time()
    while done < steps or time.perf_counter() - wall < seconds:
        step()
        done += 1
        if gap:
            time.sleep(gap)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"wall={wall:.6f} cpu={cpu:.6f} steps={done}", flush=True)


def numpy_step() -> Step:
    """A product and a solve."""
    np = module("numpy")
    a = np.random.default_rng(0).random((300, 300))
    return lambda: np.linalg.solve(a @ a.T + np.eye(300), a)


def torch_step() -> Step:
    """One layer of a transformer."""
    torch = module("torch")
    torch.set_grad_enabled(False)
    layer = torch.nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True).eval()
    batch = torch.rand(2, 64, 256)
    return lambda: layer(batch)


def repeat(step: Step, mode: str, seconds: str) -> None:
    """A burst is one step, and then 20 ms of sleep."""
    step()
    meet_copies()
    measure(step, seconds=float(seconds), gap=0.02 if mode == "burst" else 0)


def idle() -> None:
    """A small product now and then."""
    a = module("numpy").random.default_rng(0).random((200, 200))
    time.sleep(0.2)
    measure(lambda: a @ a, steps=20, gap=0.05)


def two_pools() -> None:
    """NumPy's and SciPy's wheels each bring an OpenBLAS."""
    np, linalg = module("numpy"), module("scipy.linalg")
    a = np.random.default_rng(0).random((300, 300))
    measure(lambda: linalg.cholesky(a @ a.T + np.eye(300)), steps=60)


def joins() -> None:
    """Serial work that joins tensors now and then, with a core for each thread."""
    os.environ["OMP_PROC_BIND"] = "true"
    cores = len(os.sched_getaffinity(0))
    torch = module("torch")
    torch.set_num_threads(cores)
    parts = [torch.ones(64, 2048) for _ in range(4)]
    torch.cat(parts)
    measure(lambda: (torch.cat(parts).add_(1), sum(i * i for i in range(20000))), steps=500)


def yields() -> None:
    """A server's worker watches shared memory for a second, and yields between its looks."""
    slot, wall = mmap.mmap(-1, 1), time.perf_counter()
    if (worker := os.fork()) == 0:
        while not slot[0]:
            os.sched_yield()
        os._exit(0)
    time.sleep(1)
    slot[0] = 1
    use = os.wait4(worker, 0)[2]
    print(f"wall={time.perf_counter() - wall:.6f} cpu={use.ru_utime + use.ru_stime:.6f} steps=1")


def nccl(folder: str = "") -> None:
    """Two ranks share the GPU as two hosts on loopback. Prints a line for small all-reduces in
    three groups, to which rank 1 comes 40 ms late, and a line for large ones back to back."""
    rank = int(bool(folder))
    with tempfile.TemporaryDirectory() as own:
        command = [sys.executable, __file__, "nccl", own]
        peer = None if rank else subprocess.Popen(command, stdout=subprocess.DEVNULL)
        os.environ.update(NCCL_HOSTID=f"host{rank}", NCCL_NET="Socket", NCCL_SOCKET_IFNAME="lo")
        os.environ.update({f"NCCL_{name}_DISABLE": "1" for name in ("IB", "P2P", "SHM")})
        os.environ.update(NCCL_NVLS_ENABLE="0", NCCL_RAS_ENABLE="0")
        torch, dist = module("torch"), module("torch.distributed")
        store = dist.FileStore(f"{folder or own}/store", 2)
        dist.init_process_group("nccl", store=store, rank=rank, world_size=2)
        parts = [(dist.new_group([0, 1]), torch.zeros(1024, device="cuda")) for _ in range(3)]
        large = torch.zeros(8 << 20, device="cuda")

        def reduce(group: object, tensor: object) -> None:
            dist.all_reduce(tensor, group=group)
            torch.cuda.synchronize()

        def late() -> None:
            time.sleep(0.04 * rank)
            for work in [dist.all_reduce(part, group=g, async_op=True) for g, part in parts]:
                work.wait()
            torch.cuda.synchronize()

        for group, part in [*parts, (parts[0][0], large)]:
            reduce(group, part)
        measure(late, steps=50)
        measure(lambda: reduce(parts[0][0], large), steps=50)
        dist.destroy_process_group()
        if peer:
            peer.wait()


LOADS: dict[str, Callable[..., None]] = {
    "numpy": lambda *how: repeat(numpy_step(), *how),
    "torch": lambda *how: repeat(torch_step(), *how),
    "idle": idle,
    "two-pools": two_pools,
    "joins": joins,
    "yields": yields,
    "nccl": nccl,
}

if __name__ == "__main__":
    LOADS[sys.argv[1]](*sys.argv[2:])
