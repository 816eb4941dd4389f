"""blas_user.py STEP...: uses NumPy's and SciPy's OpenBLAS, and prints a line of JSON for each."""

import hashlib
import json
import os
import sys
import time

import numpy as np

matrix = np.random.default_rng(0).random((300, 300))


def bursts(multiply):
    """`idle` is the CPU time that the process used while it slept."""
    digest, idle = hashlib.sha256(), 0
    for burst in range(-2, 8):
        digest.update(multiply().tobytes())
        before = time.process_time()
        time.sleep(0.03)
        idle += (time.process_time() - before) * (burst >= 0)
    threads = len(os.listdir("/proc/self/task"))
    print(json.dumps({"sum": digest.hexdigest(), "threads": threads, "idle": idle}), flush=True)


for step in sys.argv[1:]:
    if step == "numpy":
        bursts(lambda: matrix @ matrix)
    elif step == "scipy":
        from scipy.linalg import blas

        bursts(lambda: blas.dgemm(1, matrix, matrix))
    elif child := os.fork():
        sys.exit(os.waitpid(child, 0)[1] != 0)
