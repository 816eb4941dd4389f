"""Hash files, the pot file and --show."""

import bz2
import json
import lzma
import os
import pty
import shutil
import stat

import pytest
from auditor import AUDIT, Auditor, need
from harness import run
from oracles import argon2, descrypt, lm_hex, nt, nt_hex, pbkdf2, pwdump

CPU = "--devices=cpu"


@pytest.fixture
def audit(tmp_path):
    return Auditor(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32-be"])
def test_hash_files_as_people_save_them(audit, encoding):
    text = "\r\n\r\n  $NT$546EB10CA558A01011F8E9B3FAC2ED74 \r\n# note\r\n"
    mark = "\ufeff" if encoding.endswith("-be") else ""
    (audit.folder / "h").write_bytes((mark + text).encode(encoding))
    assert "Warning" not in audit("h", "--mask=?l?d", CPU).stderr
    assert audit.pot.read_text() == "$NT$546eb10ca558a01011f8e9b3fac2ed74:a1\n"


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE", "utf-32le"])
def test_a_file_with_no_mark_needs_its_encoding_stated(audit, encoding):
    (audit.folder / "h").write_bytes(f"jürgen:{pbkdf2('пароль')}\r\n".encode(encoding))
    (audit.folder / "w").write_bytes("пароль\nслово\n".encode(encoding))
    flags = ["h", "--wordlist=w", CPU]
    for option in ("--hash-encoding", "--encoding"):
        result = audit(*flags, status=None)
        assert result.returncode and "byte-order mark" in result.stderr
        assert f" {option}=UTF-16LE" in result.stderr
        flags.append(f"{option}={encoding}")
    assert audit(*flags).stdout.split() == ["пароль", "(jürgen)"]


@pytest.mark.parametrize(
    "line",
    ["u::{lm}:{nt}:::", "u:::{nt}", "u:{lm}:{nt}", "u:9:" + "X" * 32 + ":{nt}:[U]", "{nt}:::"],
)
def test_other_shapes_of_a_pwdump_line(audit, line):
    audit.write("h", line.format(lm=lm_hex("q"), nt=nt_hex("q")))
    result = audit("h", "--format=nt", "--mask=?l", "--report", "--json", CPU)
    assert audit.found() == ["q"] and "Warning" not in result.stderr
    assert json.loads(result.stdout)["empty"] == []


def test_descrypt_at_several_lengths(audit):
    audit.write("h", "abxxB7HlIeckU", "ab86c4j7Rz9To")
    audit("h", "--mask=[a-z]?a", "--min-length=1", "--max-length=3", CPU)
    assert audit.found() == ["a", "b7"]


def test_a_bad_line_is_named_and_the_others_load(audit):
    good = "$argon2id$v=19$m=8,t=1,p=1$c2FsdHNhbHQ$NirnWZ0+yQg"
    audit.write("h", good, "$argon2d$m=2048,t=1,p=1$xxxxxxxxxxxxxxxx", "u:$6$x$y", "x" * 70_000)
    errors = audit("h", "--mask=?l", CPU).stderr
    assert all(f"h, line {number}: " in errors for number in (2, 3, 4))
    assert audit.found() == ["x"]


def test_argon2_of_16_mib(audit):
    audit.write("h", "$argon2d$v=19$m=16384,t=3,p=1$c2hvcnRfc2FsdA$TLSTPihIo+5F67Y1vJdfWdB9")
    assert audit.json("h", "--mask=[ab]", CPU)["position"] == 2


@pytest.mark.parametrize("device", ["cpu", "opencl:0", "cuda:0"])
def test_a_hash_too_large_for_memory_spares_the_others(audit, device):
    need(device)
    audit.write("h", argon2("q"), argon2("x").replace("m=8,", "m=4294967295,"))
    errors = audit("h", "--mask=?l", f"--devices={device}", "--session=s", status=1).stderr
    assert errors.count("iB") >= 2
    assert audit.found() == ["q"] and audit.standing()["position"] == 0


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "no password hashes"),
        (b"root:x:0:0::/:/bin/sh\n", "shadow"),
        (b"\x1f\x8b\x08\x00", "compressed"),
        (lzma.compress(b"a"), "compressed"),
        (bz2.compress(b"a"), "compressed"),
        (("€" + nt("a")).encode("utf-16-le"), "byte-order mark"),
    ],
)
def test_files_with_nothing_to_audit(audit, content, cause):
    (audit.folder / "h").write_bytes(content)
    result = audit("h", "--mask=a", status=None)
    assert result.returncode in (1, 2) and cause in result.stderr


def test_a_format_that_is_asked_for_names_those_that_it_leaves_out(audit):
    audit.write("h", nt_hex("a"), "u:" + descrypt("b"))
    errors = audit("h", "--mask=?l", "-form=descrypt", CPU).stderr
    assert "leaves out 1 NT hash" in errors and audit.found() == ["b"]


def test_long_words_are_cut_as_the_format_cuts_them(audit):
    audit.write("w", "correcthorse")
    audit(audit.write("d", descrypt("correcthorse")), "--wordlist=w", CPU)
    audit(audit.write("l", pwdump("u", "correcthorse")), "--wordlist=w", CPU)
    assert audit.found() == ["CORRECT", "HORSE", "correcth", "correcthorse"]


def test_target_encoding(audit):
    audit.write("h", pbkdf2("mö".encode("cp1252")))
    audit("h", "--mask=m[oö]", "--target-encoding=cp1252", CPU)
    assert audit.found() == ["mö"]


def test_show(audit):
    audit.write("h", f"ann:{descrypt('a')}:1:2::/:/bin/sh", descrypt("b"), "cy:" + descrypt("long"))
    audit("h", "--mask=?l", CPU)
    shown = "ann:a:1:2::/:/bin/sh\n?:b\n\n2 password hashes cracked, 1 left\n"
    assert audit("--show", "h").stdout == shown
    assert audit("--show=left", "h").stdout == f"cy:{descrypt('long')}\n"
    assert audit.json("h", "--mask=?l", CPU)["found"] == 0 and audit.found() == ["a", "b"]


@pytest.mark.parametrize("password", ["a:b", "\x1b[2J\x07", "a\nb", "x\r", "$HEX[41]", "\x9b2J"])
def test_awkward_passwords_survive(audit, password):
    audit.write("h", "\x1b[31mu:" + nt(password))
    audit.write("w", f"$HEX[{password.encode().hex()}]")
    shown = password if password == "a:b" else f"$HEX[{password.encode().hex()}]"
    assert audit("h", "--wordlist=w", CPU).stdout == f"{shown:16} (\\x1b[31mu)\n"
    assert audit("--show", "h").stdout.startswith(f"\\x1b[31mu:{shown}\n")
    assert len(audit.found()) == 1


def test_candidates_cannot_drive_a_terminal(audit):
    ours, theirs = pty.openpty()
    run(AUDIT, "--stdout", r"--mask=\x1bc", stdout=theirs)
    assert os.read(ours, 100) == b"$HEX[1b63]\r\n"
    os.close(ours)
    os.close(theirs)


def test_files_are_private_and_a_pot_without_a_line_end_is_kept(audit):
    (audit.folder / "p").write_text(nt("a") + ":a")
    audit(audit.write("h", nt("a"), nt("b")), "--mask=?l", "--pot=p", "--session=s", "--report=r")
    assert (audit.folder / "p").read_text() == f"{nt('a')}:a\n{nt('b')}:b\n"
    for name in ("p", "p.searches", "s.rec", "r"):
        assert stat.S_IMODE((audit.folder / name).stat().st_mode) == 0o600


@pytest.mark.parametrize("flag", ["--pot=h", "--report=h"])
def test_an_input_is_never_written_over(audit, flag):
    assert "spoil" in audit(audit.write("h", nt("a")), "--mask=a", flag, status=2).stderr
    assert (audit.folder / "h").read_text() == nt("a") + "\n"


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["h", "--report=none/r"], "cannot write none/r"),
        (["h", "--pot=-"], "name a file"),
        (["-", "--report"], "pipe"),
    ],
)
def test_what_would_fail_later_is_refused_before_the_search(audit, flags, cause):
    audit.write("h", nt("a"))
    result = audit(*flags, "--mask=a", CPU, text=nt("a"), status=None)
    assert result.returncode and cause in result.stderr and not audit.pot.exists()


def test_a_report_follows_a_link_and_spares_its_neighbours(audit):
    (audit.folder / "r").symlink_to(audit.write("real"))
    audit("--report=r", audit.write("r.new", nt("a")))
    assert "1 account" in (audit.folder / "real").read_text()
    assert (audit.folder / "r.new").read_text() == nt("a") + "\n"


def test_a_missing_pot_is_named(audit):
    assert "no pot file typo" in audit("--report", "--pot=typo", audit.write("h", nt("a"))).stderr


def test_a_pot_line_cut_by_a_kill_is_no_password(audit):
    torn = nt("secret") + ":sec"
    before = "other:".ljust(4095 - len(torn), "x") + "\n"
    (audit.folder / "p").write_text(before + torn)
    flags = [audit.write("h", nt("secret"), nt("a")), "--pot=p", CPU]
    assert "0 password hashes cracked" in audit(*flags, "--show").stdout
    audit(*flags, "--mask=a")
    audit(*flags, "--mask=secret")
    assert (audit.folder / "p").read_text() == f"{before}#{torn}\n{nt('a')}:a\n{torn}ret\n"


def test_a_pot_that_cannot_grow_loses_nothing(audit):
    words = [f"{number:03}" for number in range(1000)]
    audit.write("h", *map(nt, words))
    others = ["other:" + "x" * 993] * 8000
    audit.pot.parent.mkdir(parents=True)
    audit.write(audit.pot, *others)
    limit = ["prlimit", "--fsize=8004000"]
    result = audit("h", "--mask=?d?d?d", "--session=s", CPU, before=limit, status=1)
    assert "cannot write" in result.stderr
    audit("--restore=s")
    assert audit.found()[: -len(others)] == words


@pytest.mark.parametrize("kind", ["LM", "descrypt"])
@pytest.mark.parametrize("finder", ["john", "lull-audit"])
def test_john_shares_the_pot_file(audit, kind, finder):
    john = shutil.which("john") or shutil.which("john", path="/usr/sbin")
    if not john:
        pytest.skip("john is not installed")
    words = ["a:b", "passwor", "d", "x"]
    if kind == "LM":
        audit.write("h", pwdump("u", "password"), pwdump("v", "a:b"), pwdump("w", "passwor!!"))
    else:
        audit.write("h", *(f"u{i}:{descrypt(word)}:1:2" for i, word in enumerate([*words, "no"])))
    audit.write("w", *words)
    # Debian's john has no --pot, and ignores HOME.
    (audit.folder / ".john").mkdir()
    in_folder = ["unshare", "--mount", "sh", "-c", 'mount --bind "$PWD" ~root && exec "$@"', "sh"]
    if os.geteuid() or run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("needs the right to make namespaces")
    ours = [AUDIT, "--pot=.john/john.pot", "--session=s", f"--format={kind}"]
    theirs = [*in_folder, john]
    run(*(theirs if finder == "john" else ours), "--wordlist=w", "h", cwd=audit.folder)
    shown = [run(*each, "--show", "h", cwd=audit.folder).stdout for each in (ours, theirs)]
    assert shown[0] == shown[1] and "cracked, 1 left" in shown[0]
