"""The files in stored/ are in each released format. Never change them: add newer ones."""

import itertools
import shutil
from pathlib import Path

import pytest
from auditor import Auditor
from oracles import descrypt, nt

NUMBERS = [str(number) for number in range(30_000)]
STRINGS = ["".join(word) for n in range(4) for word in itertools.product("abö", repeat=n)]
SALTS = ["Zz", "ab", "./", "ba"]


@pytest.fixture
def audit(tmp_path):
    shutil.copytree(Path(__file__).parent / "stored", tmp_path, dirs_exist_ok=True)
    return Auditor(tmp_path)


def restore(audit, name, hashes):
    """Each candidate is a password, so the new lines of the pot file show what was tried."""
    audit.write("hashes", *hashes)
    assert "(stopped)" in audit(f"--status={name}").stdout
    assert audit.json(f"--restore={name}")["complete"]
    return sorted((audit.folder / "v1.pot").read_text(encoding="utf-8").splitlines())


def pot_lines(hash_of, words):
    return [f"{hash_of(word)}:{word}" for word in words]


def test_a_word_list_goes_on_within_a_chunk(audit):
    """The first chunk ends after 12774, and gives its lengths in the order 4, 5, 3, 2, 1."""
    audit.write("words", *NUMBERS)
    left = NUMBERS[:1000] + NUMBERS[11_000:]
    assert restore(audit, "v1-words", map(nt, NUMBERS)) == sorted(pot_lines(nt, left))


def test_incremental_mode_goes_on_with_a_trained_charset(audit):
    left = [
        "aöa",
        "ööa",
        "bba",
        "aba",
        "öba",
        "baö",
        "aaö",
        "öaö",
        "böö",
        "aöö",
        "ööö",
        "bbö",
        "abö",
        "öbö",
        "",
    ]
    assert restore(audit, "v1-incremental", map(nt, STRINGS)) == sorted(pot_lines(nt, left))


def test_a_mask_goes_on_among_the_salts(audit):
    """0 and 1 were tried on every salt, and 2 to 4 on the first two."""
    lines = {salt: [f"{descrypt(word, salt)}:{word}" for word in NUMBERS[:10]] for salt in SALTS}
    hashes = [line[:13] for salt in SALTS for line in lines[salt]]
    left = lines["./"][5:] + lines["Zz"][5:] + lines["ab"][2:] + lines["ba"][2:]
    assert restore(audit, "v1-salts", hashes) == sorted(left)


def test_the_report_reads_recorded_searches(audit):
    audit.write("hashes", nt("-"), *map(nt, STRINGS))
    [search] = audit.json("--report", "--pot=v1.pot", "hashes")["searches"]
    assert search["options"] == {"incremental": "v1-charset.json", "max-length": "3"}
    assert (search["candidates"], search["complete"], search["same_hashes"]) == (40, True, True)
