#!/usr/bin/env python3
"""Measures real runs of lull-audit. Needs only the standard library."""

import argparse
import contextlib
import json
import math
import os
import random
import shutil
import statistics
import string
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

import peers

SALT_DIGITS = "./" + string.digits + string.ascii_letters
SEVEN = "?a" * 7
MASK = f"--mask={SEVEN}"
LONG_MASK = "--mask=" + "?a" * 8
INCREMENTAL = ("--incremental", "--mask=?w?a?a")
LAUNCH_S = 0.045
MILLION = 1_000_000
# Made-up digests, which no candidate matches.
HASHES = {
    "NT": "$NT$" + "5a" * 16,
    "LM": "$LM$" + "5a" * 8,
    "descrypt": "Lu0123456789A",
    "Argon2, 16 MiB": "$argon2id$v=19$m=16384,t=3,p=1$YmVuY2htYXJr$" + "A" * 22,
    "Argon2, 64 MiB": "$argon2id$v=19$m=65536,t=3,p=1$YmVuY2htYXJr$" + "A" * 22,
    "PBKDF2": "$pbkdf2-hmac-sha512$1000.62656e63." + "5a" * 64,
}
CRYPT_HASHES = {
    "yescrypt": "$y$j9T$benchmarksalt...$" + "." * 43,
    "sha512crypt": "$6$benchmark$" + "." * 86,
    "bcrypt": "$2b$05$" + "." * 53,
    "md5crypt": "$1$bench$" + "." * 22,
}
SIX = "?a" * 6
# The masks of a row have one length.
CLIFFS = [
    ("NT", ["?a" * 7, "a" + SIX]),
    ("NT", ["?a" * 8, "?d?d" + SIX, "ab" + SIX, "?a?a?l?u?d?d?s?a", "?b?b?b?b?b123"]),
    ("NT", ["?a" * 10, "abcd" + SIX, "?h" * 10]),
    ("NT", ["?a" * 12, "abcdef" + SIX, "?d" * 12, "a?a" * 6]),
    ("NT", ["?a" * 18, "Password2024" + SIX]),
    ("NT", ["?a" * 27, "[01]" * 24 + "?a?a?a"]),
    ("LM", ["?a" * 7, "?d" + SIX, "A?b?b?b?b?b1", "?a?a?l?u?d?d?s"]),
    ("descrypt", ["?a" * 8, "ab" + SIX, "?d?d?l?u?d?d?s?a"]),
]


def settled_cores(process: "subprocess.Popen[str]") -> float:
    """Wait for the process; give its CPU use over 1.5 s near its end, after start-up and tuning."""
    clock = ~process.pid << 3 | 2  # what clock_getcpuclockid() gives
    samples = []
    while process.poll() is None:
        with contextlib.suppress(OSError):
            samples.append((time.monotonic(), time.clock_gettime(clock)))
        time.sleep(0.1)
    if len(samples) < 35:
        return math.nan
    (start, cpu_start), (end, cpu_end) = samples[-21], samples[-6]
    return (cpu_end - cpu_start) / (end - start)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder

    def command(self, lines: list[str], *flags: str) -> list[str]:
        """With no lines, there is no hash file, as for a restore."""
        options, hashes = self.options, self.folder / "hashes"
        command = [options.program, "--json", "--threads=1", f"--devices={options.device[0]}"]
        if lines:
            hashes.write_text("\n".join(lines))
            command += [f"--session={self.folder}/session", "--pot=/dev/null", str(hashes)]
        return [*command, f"--max-run-time={options.seconds}", *flags]

    def run(self, lines: list[str], *flags: str, **env: str) -> Any:
        command = self.command(lines, *flags)
        env = {**os.environ, **env}
        process = subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, env=env)
        cores = settled_cores(process)
        out, errors = process.communicate()
        if process.returncode not in (0, 3):
            raise SystemExit(errors)
        run = json.loads(out)
        if run.get("hashes_per_s") == 0:
            raise SystemExit("a run ended before its first hash; raise --seconds")
        return {**run, "cores": cores}

    def rate(self, label: str, lines: list[str], *flags: str, **env: str) -> float:
        run = self.run(lines, *flags, **env)
        worker = run["workers"][0]
        cores = "" if math.isnan(run["cores"]) else f", {run['cores']:.1%} of a core"
        print(
            f"{label:28} {run['hashes_per_s']:10.4g}/s  setup {worker['setup_s']:.2f} s,"
            f" launches of {1e3 * worker['search_s'] / max(worker['launches'], 1):.1f} ms,"
            f" {1 - worker['hashes'] / max(worker['computed'], 1):.2%} idle lanes{cores}",
            flush=True,
        )
        return float(run["hashes_per_s"])

    def starts(self) -> None:
        cases = {name: [text] for name, text in HASHES.items() if "64" not in name}
        for name, lines in (cases | {"descrypt, 4,096 salts": every_salt()}).items():
            with tempfile.TemporaryDirectory() as empty:
                caches = dict.fromkeys(("LULL_CACHE", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"), empty)
                cold, warm = (
                    self.run(lines, "--mask=?d?d", "--max-run-time=0", **caches)["workers"][0]
                    for _ in range(2)
                )
            print(f"{name:28} begins at {cold['began_s']:.2f} s cold, {warm['began_s']:.2f} s warm")

    def formats(self) -> None:
        for name, text in HASHES.items():
            rates = []
            for device in self.options.device:
                flags = [MASK, f"--devices={device}"]
                # This comes first so that the tuning is over when CPU use is measured.
                test = self.run([text], *flags, "--test=1")["results"][0]["candidates_per_s"]
                rates.append(self.rate(f"{name}, {device}", [text], *flags))
                share = f"; the run is {rates[-1] / rates[0]:.1%} of the first" * (len(rates) > 1)
                print(f"  --test is {test / rates[-1]:.1%} of that{share}")

    def contest(
        self,
        name: str,
        peer: str,
        peer_rate: Callable[[], float],
        lines: list[str],
        mask: str = MASK,
    ) -> None:
        own, other = [], []
        try:
            for _ in range(self.options.rounds):
                other.append(peer_rate())
                own.append(self.run(lines, mask)["hashes_per_s"])
        except peers.PeerError as error:
            print(f"{name:28} no rate from {peer}: {error}", flush=True)
            return
        print(
            f"{name:28} {statistics.median(own):10.4g}/s, {peer} {statistics.median(other):.4g}/s:"
            f" {spread([a / b for a, b in zip(own, other, strict=True)])} times",
            flush=True,
        )

    def peers(self) -> None:
        """On the CPU, each side has one thread. Only NT is timed on PoCL, which compiles slowly."""
        options, device = self.options, self.options.device[0]
        for name in ["NT"] if device == "cpu" else HASHES:
            case = (options.hashcat, device, name, HASHES[name], SEVEN, options.seconds)
            self.contest(name, "hashcat", partial(peers.hashcat, *case), [HASHES[name]])
        for name in peers.JOHN_FORMATS if device == "cpu" else ():
            self.contest(
                name,
                "john",
                partial(peers.john, options.john, name, options.seconds),
                [HASHES[name]],
            )

    def goals(self) -> None:
        """Argon2 at 64 MiB, and a million NT targets in turns with hashcat."""
        options, argon2 = self.options, "Argon2, 64 MiB"
        self.run([HASHES[argon2]], MASK, "--test=1")  # so that the tuning is over
        self.rate(argon2, [HASHES[argon2]], MASK, f"--max-run-time={2 * options.seconds}")
        lines, targets = crowd(MILLION), self.folder / "targets"
        targets.write_text("".join(line[-32:] + "\n" for line in lines))
        case = (options.hashcat, options.device[0], "NT", str(targets), "?a" * 8, options.seconds)
        peer_rate = partial(peers.hashcat, *case)
        self.contest("NT, a million targets", "hashcat", peer_rate, lines, LONG_MASK)

    def crypt(self) -> None:
        """Both sides have a thread on each core, and are compared by CPU time."""
        threads, seconds = len(os.sched_getaffinity(0)), self.options.seconds
        for name, text in CRYPT_HASHES.items():
            shares = []
            for _ in range(self.options.rounds):
                plain = peers.crypt_loop(text, threads, seconds)
                run = self.run([text], MASK, f"--threads={threads}")
                shares.append(sum(each["hashes"] for each in run["workers"]) / run["cpu_s"] / plain)
            print(f"{name:12} {spread(shares)} of crypt_r's {plain:.4g} a CPU second", flush=True)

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
        share = self.rate("NT, a million targets", crowd(MILLION), LONG_MASK) / mask
        print(f"  {share:.1%} of the one-target rate")
        mask = self.rate("PBKDF2, mask", [HASHES["PBKDF2"]], MASK)
        share = self.rate("PBKDF2, incremental ?w?a?a", [HASHES["PBKDF2"]], *INCREMENTAL) / mask
        print(f"  {share:.1%} of the mask rate")

    def crowds(self) -> None:
        for count in (1000, 40_000, MILLION, 2 * MILLION, 4 * MILLION):
            for device in self.options.device:
                flags = [LONG_MASK, f"--devices={device}"]
                self.rate(f"NT, {count:,} targets, {device}", crowd(count), *flags)

    def cliffs(self) -> None:
        short = f"--max-run-time={self.options.seconds / 2}"
        for name, masks in CLIFFS:
            rates = [
                self.rate(f"{name} {mask}", [HASHES[name]], f"--mask={mask}", short)
                for mask in masks
            ]
            print(f"  the slowest has {min(rates) / max(rates):.1%} of the best")

    def salts(self) -> None:
        one = self.rate("descrypt, 1 salt", [HASHES["descrypt"]], MASK)
        print(f"  {self.rate('descrypt, 4,096 salts', every_salt(), MASK) / one:.1%} of that")

    def waits(self) -> None:
        """Each goes on from one saved place, past the tuning and the smallest blocks."""
        session, saved = self.folder / "session.rec", self.folder / "saved"
        for name in ("NT", "PBKDF2"):
            [worker] = self.run([HASHES[name]], *INCREMENTAL)["workers"]
            parts = round(worker["search_s"] / worker["launches"] / LAUNCH_S)
            flags = [f"--restore={session}"]
            if parts > 1:
                flags += [f"--gws={worker['gws'] // parts}", f"--lws={worker['lws']}"]
            shutil.copy(session, saved)
            for wait in ("spin", "auto", "yield", "sleep", "block"):
                shutil.copy(saved, session)
                self.rate(f"{name}, wait={wait}", [], *flags, LULL_WAIT=wait)

    def unrelated_pair(self, lines: list[str]) -> float:
        command = self.command(lines, MASK)
        both = [
            subprocess.Popen(
                [*command, f"--session={self.folder}/{name}"], stdout=PIPE, stderr=DEVNULL
            )
            for name in "ab"
        ]
        return float(sum(json.loads(each.communicate()[0])["hashes_per_s"] for each in both))

    def workers(self) -> None:
        lines = [HASHES["PBKDF2"]]
        forked, unrelated, busy = [], [], []
        for _ in range(self.options.rounds):
            run = self.run(lines, MASK, "--fork=2")
            one = self.run(lines, MASK)["hashes_per_s"]
            forked.append(run["hashes_per_s"] / one)
            unrelated.append(self.unrelated_pair(lines) / one)
            busy += [
                each["search_s"] / (each["ended_s"] - each["began_s"] - each["setup_s"])
                for each in run["workers"]
            ]
        print(f"PBKDF2, --fork=2: {spread(forked)} times one process")
        print(f"  each searches for {spread(busy)} of its time")
        print(f"  two unrelated runs reach {spread(unrelated)} times")
        nodes = max(int(95**5 / (one * self.options.seconds)), 1)
        run = self.run(
            lines, "--mask=?a?a?a?a?a", f"--node=1/{nodes}", "--fork=2", "--max-run-time=0"
        )
        ends = [worker["ended_s"] for worker in run["workers"]]
        print(f"two workers end {(max(ends) - min(ends)) / max(ends):.2%} of the run apart")

    def load(self) -> None:
        run = self.run(crowd(MILLION), "--mask=a", "--devices=cpu")
        print(f"a million NT hashes: {run['wall_s']:.2f} s, {run['peak_bytes'] / 2**20:.0f} MiB")


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"


def every_salt() -> list[str]:
    return [f"{a}{b}0123456789A" for a in SALT_DIGITS for b in SALT_DIGITS]


def crowd(count: int) -> list[str]:
    chance = random.Random(1)
    return [f"user{i}:$NT${chance.getrandbits(128):032x}" for i in range(count)]


def main() -> None:
    parts = ["starts", "formats", "peers", "modes", "crowds", "cliffs", "salts", "waits"]
    parts += ["workers", "load", "goals", "crypt"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/lull-audit")
    parser.add_argument(
        "--device", action="append", help="cpu by default; formats compares several with the first"
    )
    parser.add_argument("--hashcat", default="hashcat", help="the program, for peers")
    parser.add_argument("--john", default="john", help="likewise")
    parser.add_argument("--rounds", type=int, default=3, help="for the comparisons")
    parser.add_argument("--seconds", type=float, default=6, help="for each run")
    parser.add_argument(
        "--part", action="append", choices=[*parts, "abreast"], help="by default, all but abreast"
    )
    options = parser.parse_args()
    options.device = options.device or ["cpu"]
    with tempfile.TemporaryDirectory() as folder:
        for part in options.part or parts:
            getattr(Bench(options, Path(folder)), part)()


if __name__ == "__main__":
    main()
