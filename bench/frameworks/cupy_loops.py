"""CuPy loops: library calls, a stream of its own, and short element-wise kernels."""

import cupy
from serving import Cycle, Loop, serve


def product() -> Cycle:
    """cuBLAS, and a blocking copy."""
    matrix = cupy.random.rand(5120, 5120, dtype="float32")
    return lambda: float((matrix @ matrix)[0, 0])


def transform() -> Cycle:
    """cuFFT on a stream, and a wait for an event."""
    signal = cupy.random.rand(8192, 8192, dtype="float32").astype("complex64")
    cupy.cuda.Device().synchronize()
    stream = cupy.cuda.Stream(non_blocking=True)

    def cycle() -> object:
        with stream:
            spectrum = cupy.fft.fft2(signal)
            stream.record().synchronize()
            return complex(spectrum[1, 1])

    return cycle


def short() -> Cycle:
    """A few kernels of microseconds each."""
    values = cupy.random.rand(4096, dtype="float32")
    return lambda: float((values * values + 1).sum())


LOOPS: dict[str, Loop] = {"product": (15, product), "fft": (50, transform), "short": (500, short)}

if __name__ == "__main__":
    cupy.random.seed(0)
    serve(LOOPS)
