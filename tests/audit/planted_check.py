"""Plants passwords and checks that lull-audit finds just those. Needs only the standard library:

python3 planted_check.py PATH_TO_LULL_AUDIT DEVICE...
"""

import json
import random
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from oracles import FORMATS, argon2, descrypt, nt, pbkdf2

CHARACTERS = string.ascii_uppercase + string.digits
# Of a search that takes many launches, and little time.
CPU_LENGTHS = dict(zip(FORMATS, (4, 4, 3, 2, 3), strict=True))
GPU_LENGTHS = dict(zip(FORMATS, (7, 7, 6, 4, 5), strict=True))


class Checker:
    def __init__(self, program, device, folder, env=None):
        self.program, self.device, self.folder, self.env = program, device, Path(folder), env

    def search(self, planted, *flags):
        """`planted` maps each hash to its password, or to None if it must not be found."""
        hashes, pot = self.folder / "hashes", self.folder / "pot"
        hashes.write_text("".join(f"{text}\n" for text in planted))
        pot.unlink(missing_ok=True)
        command = [self.program, f"--devices={self.device}", f"--pot={pot}", "--json", hashes]
        command += [f"--session={self.folder}/session", *flags]
        result = subprocess.run(command, capture_output=True, text=True, env=self.env, timeout=300)
        assert result.returncode == 0, result.stderr
        lines = pot.read_text(encoding="utf-8").splitlines()
        wanted = [f"{text}:{word}" for text, word in planted.items() if word is not None]
        assert sorted(lines) == sorted(wanted), set(lines) ^ set(wanted)
        return json.loads(result.stdout)

    def plant(self, name, passwords):
        return {FORMATS[name](word): word for word in passwords} | {FORMATS[name]("~"): None}

    def every_position(self, name):
        """So the first, the last and the edges of all batches are among them."""
        words = [a + b + c for a in CHARACTERS for b in CHARACTERS for c in "XYZ"]
        summary = self.search(self.plant(name, words), "--mask=[A-Z0-9][A-Z0-9][XYZ]")
        assert summary["position"] == len(words)

    def ends_of_a_long_run(self, name):
        length = GPU_LENGTHS[name] if self.device.startswith("cuda") else CPU_LENGTHS[name]
        chance = random.Random(1)
        words = ["".join(chance.choices(CHARACTERS, k=length)) for _ in range(20)]
        flags = ["-1=[A-Z0-9]", "--mask=" + "?1" * length]
        summary = self.search(self.plant(name, ["A" * length, "9" * length, *words]), *flags)
        assert sum(worker["hashes"] for worker in summary["workers"]) == 36**length
        self.search({FORMATS[name]("9" * length): "9" * length}, *flags)

    def in_a_crowd(self, name):
        """NT has enough other hashes here for the coarse filter of NVIDIA's cards."""
        if name != "NT":
            return
        length = GPU_LENGTHS[name] if self.device.startswith("cuda") else CPU_LENGTHS[name]
        chance = random.Random(2)
        words = ["".join(chance.choices(CHARACTERS, k=length)) for _ in range(50)]
        crowd = dict.fromkeys(f"$NT${chance.getrandbits(128):032x}" for _ in range(100_000))
        self.search(self.plant(name, words) | crowd, "-1=[A-Z0-9]", "--mask=" + "?1" * length)

    def words_with_a_mask(self, name):
        words = self.folder / "words"
        words.write_text("".join(f"W{number}\n" for number in range(300)))
        planted = self.plant(name, ["AW00", "BW2999", "AW425"])
        self.search(planted, f"--wordlist={words}", "--mask=[AB]?w?d")
        self.search(self.plant(name, ["W0", "W299"]), f"--wordlist={words}")

    def incremental(self, name):
        planted = self.plant(name, ["Q", "1Q", "666Z", "070Z"])
        self.search(planted, "--incremental=digits", "--mask=?w[QZ]", "--max-length=4")

    def every_position_of_small_blocks(self, name):
        """A slow format's launches join incremental mode's first blocks, of several lengths."""
        words = [f"{n:0{length}}" for length in (1, 2, 3) for n in range(10**length)]
        summary = self.search(self.plant(name, words), "--incremental=digits", "--max-length=3")
        assert sum(worker["hashes"] for worker in summary["workers"]) == summary["position"]

    def beyond_ascii(self, name):
        if name == "LM":
            self.search({FORMATS[name]("möller"): "MÖLLER"}, "--mask=mö?l?ler")
        else:
            self.search({FORMATS[name]("möller"): "möller"}, "--mask=m[oö€]?l?ler")
        if name == "NT":
            self.search({nt("a😀b"): "a😀b"}, "--mask=a[x😀😁]?l")

    def salts_and_costs(self, name):
        salted = {
            "descrypt": lambda word, i: descrypt(word, CHARACTERS[i] + "z"),
            "Argon2": lambda word, i: argon2(
                word, f"saltsal{i}", 16 << i % 3, 1 + i % 2, 1 + i % 2
            ),
            "PBKDF2-HMAC-SHA512": lambda word, i: pbkdf2(word, f"s{i}", 1 + 7 * i),
        }
        if name == "descrypt":
            salts = [a + b for a in CHARACTERS for b in "./"]
            words = [salt[0] + "9" for salt in salts]
            self.search(dict(zip(map(descrypt, words, salts), words, strict=True)), "--mask=?a?d")
        if name in salted:
            words = ["a0", "z9", "m5", "a0", "k1", "b7"]
            self.search(
                {salted[name](word, i): word for i, word in enumerate(words)}, "--mask=?l?d"
            )


CHECKS = [
    Checker.every_position,
    Checker.ends_of_a_long_run,
    Checker.in_a_crowd,
    Checker.words_with_a_mask,
    Checker.incremental,
    Checker.every_position_of_small_blocks,
    Checker.beyond_ascii,
    Checker.salts_and_costs,
]


def main(program, *devices):
    failures = 0
    for device, name, check in ((d, n, c) for d in devices for n in FORMATS for c in CHECKS):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check(Checker(program, device, folder), name)
                verdict = "ok"
            except AssertionError as error:
                failures += 1
                verdict = f"FAILED: {str(error)[:500]}"
        print(device, name, check.__name__, verdict, flush=True)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
