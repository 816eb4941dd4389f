"""The files in stored/ are in each released format. Never change them: add newer ones."""

import itertools
import shutil
from pathlib import Path

import pytest
from auditor import Auditor
from oracles import argon2, crypt, descrypt, nt, pwdump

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


def found_after(audit, name, *flags):
    assert audit.json(f"--restore={name}", *flags)["complete"]
    return sorted(line[-1] for line in (audit.folder / "v1.pot").read_text().splitlines())


def test_a_session_of_one_format_goes_on_and_takes_in_the_others(audit):
    audit.write("hashes", *(make(digit) for make in (descrypt, crypt) for digit in "18"))
    assert found_after(audit, "v1-mixed") == ["1", "8", "8"]


def test_a_session_of_lm_goes_on_without_the_filler(audit):
    audit.write("hashes", pwdump("a", "1"), pwdump("b", "8"), pwdump("c", "-", with_lm=False))
    assert found_after(audit, "v1-lm") == ["8"]


def test_a_session_starts_again_for_hashes_that_were_refused_then(audit):
    audit.write("hashes", argon2("8"), argon2("1"))
    assert "hashes have changed" in audit("--restore=v1-spellings", status=1).stderr
    audit.write("hashes", argon2("8"), "argon2" + argon2("1"))
    assert found_after(audit, "v1-spellings") == ["1", "8"]


def test_a_session_is_told_the_encoding_that_was_guessed_then(audit):
    (audit.folder / "hashes").write_bytes(f"{nt('1')}\n{nt('8')}\n".encode("utf-16-le"))
    (audit.folder / "words").write_bytes("\n".join(NUMBERS[:10]).encode("utf-16-le"))
    flags = ["--hash-encoding=UTF-16LE", "--encoding=UTF-16LE"]
    assert found_after(audit, "v1-unmarked", *flags) == ["8"]


def test_a_session_of_several_formats(audit):
    """descrypt has tried 0 to 4, and crypt 0 and 1."""
    audit.write("hashes", *(make(digit) for make in (descrypt, crypt) for digit in "138"))
    assert found_after(audit, "v2-formats") == ["3", "8", "8"]


def test_the_report_reads_the_hashes_that_a_search_tried(audit):
    audit.write("other", "old:" + nt("-"), "new:" + nt("+"))
    report = audit.json("--report", "--pot=v2.pot", "other")
    assert [group["logins"] for group in report["tested"]] == [["old"]]
    assert [row["login"] for row in report["untested"]] == ["new"]
