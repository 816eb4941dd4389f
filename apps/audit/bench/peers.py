"""Times hashcat, John the Ripper and libcrypt on the hashes that runs.py gives lull-audit."""

import base64
import ctypes
import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import DEVNULL

HASHCAT_MODES = {
    "NT": 1000,
    "LM": 3000,
    "descrypt": 1500,
    "Argon2, 16 MiB": 34000,
    "Argon2, 64 MiB": 34000,
    "PBKDF2": 12100,
}
# With a million targets on an H100, these make hashcat 9% faster than its defaults do.
CROWD_BITMAPS = ("--bitmap-min=22", "--bitmap-max=22")
JOHN_FORMATS = ("LM", "descrypt")  # Debian's has neither NT nor the KDFs


class PeerError(Exception):
    """The peer cannot run this case."""


def output_of(command: list[str], **env: str) -> str:
    try:
        result = subprocess.run(
            command, stdin=DEVNULL, capture_output=True, text=True, env={**os.environ, **env}
        )
    except OSError as error:
        raise PeerError(str(error)) from error
    return result.stdout + result.stderr


def no_rate(output: str) -> PeerError:
    return PeerError(" ".join(output.split())[:200] or "it printed nothing")


def as_hashcat_reads(text: str) -> str:
    if not text.startswith("$pbkdf2"):
        return text.removeprefix("$NT$").removeprefix("$LM$")
    rounds, *fields = text.rpartition("$")[2].split(".")
    salt, key = (base64.b64encode(bytes.fromhex(field)).decode() for field in fields)
    return f"sha512:{rounds}:{salt}:{key}"


def hashcat_device(device: str) -> list[str]:
    api, _, number = device.partition(":")
    if api == "cpu":
        # PoCL, whose versions in Debian it accepts only by force.
        return ["--backend-ignore-cuda", "--opencl-device-types=1", "--force"]
    other = "opencl" if api == "cuda" else "cuda"
    return [f"--backend-ignore-{other}", f"--backend-devices={int(number or 0) + 1}"]


def hashcat(program: str, device: str, name: str, text: str, mask: str, seconds: float) -> float:
    """Give a real run's rate with its fastest kernels. `text` is a hash, or a file of them."""
    command = [program, f"--hash-type={HASHCAT_MODES[name]}", "--attack-mode=3", "-O", "-w3"]
    command += ["--quiet", "--status", "--status-json", f"--runtime={max(round(seconds), 1)}"]
    command += ["--potfile-disable", "--restore-disable", "--logfile-disable"]
    command += [f"--session=lull-bench-{os.getpid()}", *hashcat_device(device)]
    if os.path.isfile(text):
        command += CROWD_BITMAPS
    output = output_of([*command, as_hashcat_reads(text), mask], POCL_MAX_PTHREAD_COUNT="1")
    reports = re.findall(r'\{ ?"session".*\}', output)
    rate = sum(each["speed"] for each in json.loads(reports[-1])["devices"]) if reports else 0
    if not rate:
        raise no_rate(output)
    return float(rate)


def john(program: str, name: str, seconds: float) -> float:
    """Give one thread's rate in its own benchmark, since Debian's has no mask mode."""
    command = [program, f"--test={max(round(seconds), 1)}", f"--format={name}"]
    output = output_of(command, OMP_NUM_THREADS="1")
    found = re.search(r"(?:Raw|Only one salt):\s*([\d.]+)([KM]?) c/s real", output)
    if not found:
        raise no_rate(output)
    return float(found[1]) * {"": 1, "K": 1e3, "M": 1e6}[found[2]]


def crypt_loop(text: str, threads: int, seconds: float) -> float:
    """Give the hashes a CPU second of plain crypt_r loops. ctypes lets go of the GIL in a call."""
    crypt_r, setting = ctypes.CDLL("libcrypt.so.1").crypt_r, text.encode()
    start, end = time.process_time(), time.monotonic() + seconds

    def loop(_: int) -> int:
        data, count = ctypes.create_string_buffer(1 << 18), 0
        while time.monotonic() < end:
            crypt_r(b"%07d" % count, setting, data)
            count += 1
        return count

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(loop, range(threads))) / (time.process_time() - start)
