"""Naming stretches of a Python program in its profile."""

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Only a process that `lull run` started has this. PyDLL spares a release of the GIL.
_record = getattr(ctypes.PyDLL(None), "lull_hook_region", None)
if _record:
    _record.argtypes = [ctypes.c_char_p, ctypes.c_int64]
    _record.restype = None


@contextmanager
def region(name: str) -> Iterator[None]:
    """Count a block, or each call of a decorated function, under `name`.

    Regions may nest, and each has its whole time. They do nothing outside `lull run --out`.
    """
    start = time.monotonic_ns()
    try:
        yield
    finally:
        if _record:
            _record(name.encode(errors="replace"), time.monotonic_ns() - start)
