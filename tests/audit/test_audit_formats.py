"""The crypt format, applications' spellings, and several formats in one search."""

import base64
import hashlib
import json

import pytest
from auditor import STOPPED, Auditor, need
from oracles import FORMATS, argon2, crypt, descrypt, lm_hex, nt, nt_hex, pbkdf2, pwdump

CPU = "--devices=cpu"


@pytest.fixture
def audit(tmp_path):
    return Auditor(tmp_path)


BCRYPT = "$2b$04$abcdefghijklmnopqrstuu"
SETTINGS = ["$y$j75$saltsalt$", "$gy$j75$saltsalt$", "$7$8/..../....salt$", BCRYPT]
SETTINGS += [BCRYPT.replace("2b", "2y"), "$6$rounds=1000$salt$", "$5$s$", "$1$$", "$3$$"]
SETTINGS += ["$sha1$10$salt$", "$md5$salt$", "$md5,rounds=5$salt$x", "_J9..salt", "ab" + "." * 22]
MAKERS = [*FORMATS.values(), crypt]


@pytest.mark.parametrize("setting", SETTINGS)
def test_each_method_of_libcrypt(audit, setting):
    word = "Pässwort-1"
    audit.write(
        "h", f"weak:{crypt(word, setting)}:19700:0", "ok:" + crypt("No-way-at-all", setting)
    )
    audit.write("w", "short", f"$HEX[{word.encode().hex()}00]", word, "x" * 100)
    report = audit.json("h", "--wordlist=w", "--report")
    assert audit.pot.read_text() == f"{crypt(word, setting)}:{word}\n"
    assert [report["accounts"][key] for key in ("weak", "tested", "untested")] == [1, 1, 0]


@pytest.mark.parametrize(
    "text, cause",
    [
        (crypt("a", BCRYPT)[:-1], "cut short"),
        (crypt("a", BCRYPT).replace("$04$", "$31$"), "limit of 20"),
        ("$apr1$salt$" + "." * 22, "known format"),
        ("bcrypt_sha256$" + crypt("a", BCRYPT), "known format"),
        ("{PLAIN-MD5}" + nt_hex("a"), "known format"),
        ("$pbkdf2-sha512$1000$c2FsdA$!!!!", "not base64"),
        ("5a" * 12, "known format"),
    ],
)
def test_what_is_not_a_hash_of_ours_is_refused(audit, text, cause):
    assert cause in audit(audit.write("h", "u:" + text), "--mask=a", CPU, status=1).stderr


def pbkdf2_as(layout, salt=b"\xfb\xef\xbe\xff", adapted=False):
    fields = [salt, hashlib.pbkdf2_hmac("sha512", b"q", salt, 3)]
    fields = [base64.b64encode(field).decode() for field in fields]
    return layout.format(*(f.replace("+", ".").rstrip("=") if adapted else f for f in fields))


SPELLINGS = [
    "argon2" + argon2("q"),
    "{ARGON2}" + argon2("q", kind="i"),
    "{argon2id}" + argon2("q"),
    "{CRYPT}" + descrypt("q"),
    "{SHA512-CRYPT}" + crypt("q", "$6$s$"),
    "{MD5}" + crypt("q"),
    "{BLF-CRYPT}" + crypt("q", BCRYPT),
    "bcrypt$" + crypt("q", BCRYPT),
    "crypt$$" + descrypt("q"),
    "{NTLM}" + nt_hex("q"),
    "{LANMAN}" + lm_hex("q"),
    lm_hex("q")[:16],
    pbkdf2_as("$pbkdf2-sha512$3${}${}", adapted=True),
    pbkdf2_as("{{PBKDF2-SHA512}}3${}${}", adapted=True),
    pbkdf2_as("{{PBKDF2-SHA512}}3${}${}"),
    pbkdf2_as("pbkdf2_sha512$3$salt${1}", b"salt"),
    pbkdf2_as("sha512:3:{}:{}"),
]


@pytest.mark.parametrize("text", SPELLINGS, ids=lambda text: text[:16])
def test_spellings_with_and_without_a_login(audit, text):
    audit(audit.write("h", text, f"ann:{text}:7:8"), "--mask=?l", CPU)
    shown = audit("--show", "h").stdout.lower()
    assert shown == "?:q\nann:q:7:8\n\n2 password hashes cracked, 0 left\n"


@pytest.mark.parametrize(
    "line",
    ["u::{nt}", "u::{nt}:::", "u:" + "*" * 32 + ":{nt}", "u:7:{nt}", "sha512:7:{lm}:{nt}:::"],
)
def test_an_nt_hash_with_no_lm_hash_before_it(audit, line):
    audit(audit.write("h", line.format(nt=nt_hex("q"), lm=lm_hex(""))), "--mask=?l", CPU)
    assert audit.pot.read_text() == nt("q") + ":q\n"


def plant_in_each(audit, words):
    """Each format has the words, and a hash that keeps its search going to the end."""
    audit.write("h", *(make(word) for make in MAKERS for word in [*words, "-"]))
    return sorted(words * len(MAKERS))


@pytest.mark.parametrize(
    "flags", [[CPU], [CPU, "--fork=3"], ["--devices=opencl:0,cpu"], ["--devices=opencl:0"]], ids=str
)
def test_one_search_covers_every_format(audit, flags):
    if "opencl" in flags[0]:
        need("opencl:0")
    expected = plant_in_each(audit, ["00", "57", "99"])
    summary = audit.json("h", "--mask=?d?d", *flags)
    assert audit.found() == expected and summary["complete"]
    assert [each["position"] for each in summary["hash_formats"]] == [100] * len(MAKERS)
    assert "18 password hashes cracked, 6 left" in audit("--show", "h").stdout


def test_ranks_cover_every_format(audit, debian_mpi):
    expected = plant_in_each(audit, ["000", "571", "999"])
    audit("h", "--mask=?d?d?d", CPU, before=debian_mpi.launch(2), env=debian_mpi.env)
    assert audit.found() == expected


def test_formats_take_turns_and_a_session_spans_them(audit):
    """No format comes to the end of this search, and the first word is a password in each."""
    plant_in_each(audit, ["0" * 7])
    flags = ["--max-run-time=2", "--threads=1", CPU]
    first = audit.json("h", "--mask=" + "[0?a]" * 7, *flags, status=STOPPED)["hash_formats"]
    assert audit.found() == ["0" * 7] * len(MAKERS)
    assert audit.json("--status")["left"] == len(MAKERS)
    second = audit.json("--restore", *flags, status=STOPPED)["hash_formats"]
    assert all(0 < a["position"] < b["position"] for a, b in zip(first, second, strict=True))


def test_each_format_goes_on_from_its_own_place(audit):
    words = [str(digit) for digit in range(10)]
    audit.write("h", *(make(word) for make in (nt, crypt, pbkdf2) for word in [*words, "-"]))
    audit("h", "--mask=?d", "--session=s", CPU)
    session = json.loads((audit.folder / "s.rec").read_text())
    for job, position in zip(session["more_jobs"], (3, 8), strict=True):
        job["standing"] |= {"complete": False, "position": position}
    audit.write("s.rec", json.dumps(session))
    audit.pot.unlink()
    audit("--restore=s")
    expected = [f"{pbkdf2(w)}:{w}" for w in words[3:]] + [f"{crypt(w)}:{w}" for w in words[8:]]
    assert sorted(audit.pot.read_text().splitlines()) == sorted(expected)


def test_a_format_that_ended_before_a_kill_counts_as_tested(audit):
    audit(audit.write("h", "a:" + nt("-"), "b:" + crypt("-")), "--mask=?d", CPU)
    audit.pot.with_suffix(".pot.searches").unlink()
    assert audit.json("--restore", "--report")["accounts"]["tested"] == 2


@pytest.mark.parametrize("threads", [1, 3])
def test_formats_share_words_from_a_pipe(audit, threads):
    """There are more words than any buffer holds, and Argon2 needs only the first."""
    words = [f"{number:06}" for number in range(300_000)]
    lines = [make(word) for make in (nt, descrypt) for word in (words[0], words[-1], "-")]
    audit.write("h", *lines, argon2(words[0]))
    audit("h", "--stdin", f"--threads={threads}", CPU, text="\n".join(words))
    assert audit.found() == [words[0]] * 3 + [words[-1]] * 2


def test_formats_share_a_file_on_standard_input(audit):
    expected = plant_in_each(audit, ["1", "2"])
    audit.write("w", "1", "2")
    audit("h", "--stdin", CPU, before=["sh", "-c", 'exec "$@" <w', "sh"])
    assert audit.found() == expected


def test_a_silent_pipe_does_not_pass_for_the_end_of_the_words(audit):
    plant_in_each(audit, [])
    process = audit.start("h", "--stdin", "--max-run-time=0.3", CPU)
    assert process.wait(20) == STOPPED
    process.communicate()
    assert not any(each["complete"] for each in audit.json("--status")["hash_formats"])


@pytest.mark.parametrize(
    "flags",
    [
        ["--mask=abcde?d?dxyz"],
        ["--incremental=digits", "--mask=abcde?wxyz", "--min-length=10", "--max-length=10"],
    ],
)
def test_a_long_mask_is_cut_for_the_formats_that_cut(audit, flags):
    audit(audit.write("h", pwdump("u", "abcde42xyz"), descrypt("abcde42xyz")), *flags, CPU)
    assert audit.found() == ["ABCDE42", "abcde42x", "abcde42xyz"]


def test_a_format_that_cannot_take_the_mask_is_untested(audit):
    audit.write("h", "old:$LM$" + lm_hex("a")[:16], "new:" + nt("€"))
    [row] = audit.json("h", "--mask=€", "--report", CPU)["untested"]
    assert audit.found() == ["€"] and row["login"] == "old" and "CP850" in row["reason"]
