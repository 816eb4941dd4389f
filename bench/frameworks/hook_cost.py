#!/usr/bin/env python3
"""What the CUDA hooks cost a host-bound loop. Processes that are alike differ by over 1%, so this
switches the hooks on and off within one, by writing jumps over them. For x86-64.

    lull run -- bench/frameworks/hook_cost.py torch:train cupy:short numba:short
"""

import ctypes
import importlib
import mmap
import random
import re
import struct
import sys
import time
from pathlib import Path
from statistics import median, stdev

from serving import Cycle

CALLS = Path(__file__).parents[2] / "src/hook/runtimes/cuda/calls.def"
SECONDS, BLOCK_SECONDS = 6, 0.004
SPIN, YIELD = 1, 2


class Switch:
    """Turns the wrappers into jumps to the driver, and has the driver spin as it would alone."""

    def __init__(self) -> None:
        libc, driver = ctypes.CDLL("libc.so.6"), ctypes.CDLL("libcuda.so.1")
        libc.dlvsym.restype = ctypes.c_void_p
        signature = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
        true_dlsym = signature(libc.dlvsym(ctypes.c_void_p(libc._handle), b"dlsym", b"GLIBC_2.2.5"))
        set_flags = true_dlsym(driver._handle, b"cuCtxSetFlags")
        self.set_flags = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint)(set_flags)
        self.patches: list[tuple[int, bytes, bytes]] = []
        for name in re.findall(r"^(?:CALL|TWIN)\((\w+)", CALLS.read_text(), re.MULTILINE):
            wrapper, real = (
                true_dlsym(None, name.encode()),
                true_dlsym(driver._handle, name.encode()),
            )
            if not wrapper or wrapper == real:
                sys.exit("hook_cost.py must run under `lull run`")
            if real:
                page = ctypes.c_void_p(wrapper & -mmap.PAGESIZE)
                libc.mprotect(page, 2 * mmap.PAGESIZE, 7)
                jump = b"\xff\x25\0\0\0\0" + struct.pack("<Q", real)
                self.patches.append((wrapper, ctypes.string_at(wrapper, len(jump)), jump))

    def set(self, *, hooked: bool) -> None:
        """No other thread may be in a wrapper."""
        for address, code, jump in self.patches:
            ctypes.memmove(address, code if hooked else jump, len(jump))
        if self.set_flags(YIELD if hooked else SPIN):
            sys.exit("the driver refused the flag")


def time_of(cycle: Cycle, count: int) -> float:
    """The first cycle is untimed, since changed code has to be fetched again."""
    cycle()
    start = time.perf_counter()
    for _ in range(count):
        cycle()
    return (time.perf_counter() - start) / count


def measure(name: str) -> None:
    """Print the median over pairs of blocks, in random order, and its standard error."""
    framework, _, loop = name.partition(":")
    cycle = importlib.import_module(f"{framework}_loops").LOOPS[loop][1]()
    time_of(cycle, 3)
    length, switch, ratios = time_of(cycle, 3), Switch(), []
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        times = {}
        for hooked in random.sample([False, True], 2):
            switch.set(hooked=hooked)
            times[hooked] = time_of(cycle, max(1, int(BLOCK_SECONDS / length)))
        ratios.append(times[True] / times[False] - 1)
    switch.set(hooked=True)
    error = stdev(median(random.choices(ratios, k=len(ratios))) for _ in range(100))
    print(f"{name:16} {length * 1e3:7.3f} ms  longer by {median(ratios):.2%} +- {error:.2%}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        measure(argument)
