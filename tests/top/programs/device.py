"""Waits for the stand-in CUDA driver without the GIL, from a module that poses as torch."""

import ctypes

driver = ctypes.CDLL(None)
library = {"driver": driver}
source = "def synchronize():\n    driver.cuStreamSynchronize(None)"
exec(compile(source, "/site-packages/torch/cuda.py", "exec"), library)
ctypes.CDLL("libcuda.so.1", ctypes.RTLD_GLOBAL)
context = ctypes.c_void_p()
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxSetCurrent(context)


def größe():
    yield library["synchronize"]()  # inner


for _ in range(100):
    list(größe())
    library["synchronize"]()  # outer
