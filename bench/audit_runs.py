"""Measures real runs of lull-audit. Needs only the standard library."""

import argparse
import contextlib
import json
import math
import os
import random
import statistics
import string
import subprocess
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

SALT_DIGITS = "./" + string.digits + string.ascii_letters
MASK = "--mask=" + "?a" * 7
LONG_MASK = "--mask=" + "?a" * 8
INCREMENTAL = ("--incremental", "--mask=?w?a?a")
# Made-up digests, which no candidate matches.
HASHES = {
    "NT": "$NT$" + "5a" * 16,
    "LM": "$LM$" + "5a" * 8,
    "descrypt": "Lu0123456789A",
    "Argon2": "$argon2id$v=19$m=16384,t=3,p=1$YmVuY2htYXJr$" + "A" * 22,
    "PBKDF2": "$pbkdf2-hmac-sha512$1000.62656e63." + "5a" * 64,
}
CLIFFS = {
    "NT": ["?a" * 8, "?d?d?a?a?a?a?a?a", "ab?a?a?a?a?a?a", "?a?a?l?u?d?d?s?a", "?b?b?b?b?b123"],
    "LM": ["?a" * 7, "?d?a?a?a?a?a?a", "A?b?b?b?b?b1", "?a?a?l?u?d?d?s"],
    "descrypt": ["?a" * 8, "ab?a?a?a?a?a?a", "?d?d?l?u?d?d?s?a"],
}


def settled_cores(process: "subprocess.Popen[str]") -> float:
    """Wait for the process; give its CPU use over 1.5 s near its end, after start-up and tuning."""
    clock = ~process.pid << 3 | 2  # what clock_getcpuclockid() gives
    samples = []
    while process.poll() is None:
        with contextlib.suppress(OSError):
            samples.append((time.monotonic(), time.clock_gettime(clock)))
        time.sleep(0.1)
    if len(samples) < 21:
        return math.nan
    (start, cpu_start), (end, cpu_end) = samples[-21], samples[-6]
    return (cpu_end - cpu_start) / (end - start)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder

    def command(self, lines: list[str], *flags: str) -> list[str]:
        (self.folder / "hashes").write_text("\n".join(lines))
        files = [f"--session={self.folder}/session", "--pot=/dev/null", f"{self.folder}/hashes"]
        choices = [f"--devices={self.options.device}", f"--max-run-time={self.options.seconds}"]
        return [self.options.program, "--json", "--threads=1", *files, *choices, *flags]

    def run(self, lines: list[str], *flags: str, wait: str = "auto") -> Any:
        env = {**os.environ, "LULL_WAIT": wait}
        command = self.command(lines, *flags)
        process = subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, env=env)
        cores = settled_cores(process)
        out, errors = process.communicate()
        if process.returncode not in (0, 3):
            raise SystemExit(errors)
        return {**json.loads(out), "cores": cores}

    def rate(self, label: str, lines: list[str], *flags: str, wait: str = "auto") -> float:
        run = self.run(lines, *flags, wait=wait)
        worker = run["workers"][0]
        print(
            f"{label:28} {run['hashes_per_s']:10.4g}/s  first launch at {worker['began_s']:.2f} s,"
            f" setup {worker['setup_s']:.2f} s, launches of"
            f" {1e3 * worker['search_s'] / max(worker['launches'], 1):.1f} ms,"
            f" {1 - worker['hashes'] / max(worker['computed'], 1):.2%} idle lanes,"
            f" {run['cores']:.1%} of a core",
            flush=True,
        )
        return float(run["hashes_per_s"])

    def formats(self) -> None:
        for name, text in HASHES.items():
            real = self.rate(name, [text], MASK)
            test = self.run([text], MASK, "--test=2")["results"][0]["candidates_per_s"]
            print(f"  --test is {test / real:.1%} of that")

    def standing_after(self, seconds: float) -> Any:
        time.sleep(seconds)
        command = [self.options.program, f"--status={self.folder}/session", "--json"]
        return json.loads(subprocess.run(command, stdout=PIPE, check=True).stdout)

    def abreast(self) -> None:
        """For a CPU device: --test and a real run share one core, so both meet the host's drift."""
        pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        pin += ["env", "POCL_MAX_PTHREAD_COUNT=1"]
        seconds = self.options.seconds
        for name, text in HASHES.items():
            search = [*pin, *self.command([text], MASK, "--max-run-time=0")]
            # On half a core, the second to start would tune afresh, and might choose otherwise.
            tuned = subprocess.run([*search, "--test=1"], capture_output=True, check=True)
            search += [f"--{k}={json.loads(tuned.stdout)['results'][0][k]}" for k in ("gws", "lws")]
            real, shares = subprocess.Popen(search, stdout=DEVNULL, stderr=DEVNULL), []
            time.sleep(3)
            for _ in range(3):
                test = subprocess.Popen([*search, f"--test={seconds}"], stdout=PIPE, stderr=DEVNULL)
                first, last = self.standing_after(1.5), self.standing_after(seconds - 1.5)
                rate = (last["done"] - first["done"]) / (last["elapsed_s"] - first["elapsed_s"])
                shares.append(
                    json.loads(test.communicate()[0])["results"][0]["candidates_per_s"] / rate
                )
            real.terminate()
            real.wait()
            print(f"{name}: --test is {spread(shares)} of a real run", flush=True)

    def modes(self) -> None:
        mask = self.rate("NT, mask", [HASHES["NT"]], LONG_MASK)
        share = self.rate("NT, incremental ?w?a?a", [HASHES["NT"]], *INCREMENTAL) / mask
        print(f"  {share:.1%} of the mask rate")
        share = self.rate("NT, a million targets", million(), LONG_MASK) / mask
        print(f"  {share:.1%} of the one-target rate")

    def cliffs(self) -> None:
        for name, masks in CLIFFS.items():
            rates = [
                self.rate(f"{name} {mask}", [HASHES[name]], f"--mask={mask}") for mask in masks
            ]
            print(f"  the slowest has {min(rates) / max(rates):.1%} of the best")

    def salts(self) -> None:
        one = self.rate("descrypt, 1 salt", [HASHES["descrypt"]], MASK)
        lines = [f"{a}{b}0123456789A" for a in SALT_DIGITS for b in SALT_DIGITS]
        print(f"  {self.rate('descrypt, 4,096 salts', lines, MASK) / one:.1%} of that")

    def waits(self) -> None:
        for name in ("NT", "PBKDF2"):
            for wait in ("spin", "auto", "yield", "sleep", "block"):
                self.rate(f"{name}, wait={wait}", [HASHES[name]], *INCREMENTAL, wait=wait)

    def workers(self) -> None:
        lines = [HASHES["PBKDF2"]]
        one = self.rate("PBKDF2, one process", lines, MASK)
        print(f"  {self.rate('PBKDF2, --fork=2', lines, MASK, '--fork=2') / one:.2f} times that")
        command = self.command(lines, MASK)
        both = [
            subprocess.Popen(
                [*command, f"--session={self.folder}/{name}"], stdout=PIPE, stderr=DEVNULL
            )
            for name in "ab"
        ]
        apart = sum(json.loads(each.communicate()[0])["hashes_per_s"] for each in both)
        print(f"  two unrelated runs reach {apart / one:.2f} times")
        nodes = max(int(95**5 / (one * self.options.seconds)), 1)
        run = self.run(
            lines, "--mask=?a?a?a?a?a", f"--node=1/{nodes}", "--fork=2", "--max-run-time=0"
        )
        ends = [worker["ended_s"] for worker in run["workers"]]
        print(f"two workers end {(max(ends) - min(ends)) / max(ends):.2%} of the run apart")

    def load(self) -> None:
        run = self.run(million(), "--mask=a", "--devices=cpu")
        print(f"a million NT hashes: {run['wall_s']:.2f} s, {run['peak_bytes'] / 2**20:.0f} MiB")


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"


def million() -> list[str]:
    chance = random.Random(1)
    return [f"user{i}:$NT${chance.getrandbits(128):032x}" for i in range(1_000_000)]


def main() -> None:
    parts = ["formats", "modes", "cliffs", "salts", "waits", "workers", "load"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/lull-audit")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seconds", type=float, default=6, help="for each run")
    parser.add_argument(
        "--part", action="append", choices=[*parts, "abreast"], help="by default, all but abreast"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in options.part or parts:
            getattr(Bench(options, Path(folder)), part)()


if __name__ == "__main__":
    main()
