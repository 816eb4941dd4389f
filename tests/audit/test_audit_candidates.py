"""Masks, word lists and incremental mode, as --stdout shows them."""

import itertools
import string

import pytest
from auditor import Auditor

PRINTABLE = [chr(code) for code in range(32, 127)]


@pytest.fixture
def audit(tmp_path):
    return Auditor(tmp_path)


def product(*sets):
    return sorted(map("".join, itertools.product(*sets)))


@pytest.mark.parametrize(
    "flags, sets",
    [
        (["--mask=?l?u"], [string.ascii_lowercase, string.ascii_uppercase]),
        (["-mask:?d?s"], [string.digits, string.punctuation + " "]),
        (["--mask=?h?H"], ["0123456789abcdef", "0123456789ABCDEF"]),
        (["--mask", "?a"], [PRINTABLE]),
        ([r"--mask=[a-ca-]\x41??\[[!?]"], ["abc-", "A", "?", "[", "!?"]),
        (["-1=?d[xy]", "--9=[?1z]", "--mask=?1?9"], ["0123456789xy", "0123456789xyz"]),
        (["--mask=[aö€😀ü]x[bé]"], ["aö€😀ü", "x", "bé"]),
        (["--mask=[aöA]", "--format=lm"], ["AÖ"]),
        (["--mask=?a", "--format=LM"], [set(map(str.upper, PRINTABLE))]),
        (["--mask=[ab]?d", "--min-length=3", "--max-len=3"], ["ab", string.digits, string.digits]),
    ],
)
def test_masks(audit, flags, sets):
    assert sorted(audit.candidates(*flags)) == product(*sets)


def test_length_range_cuts_and_repeats(audit):
    lines = audit.candidates("--mask=a[01]", "--min-length=0", "--max-length=3")
    assert lines == ["", "a", "a0", "a1", "a00", "a10", "a01", "a11"]


def test_all_bytes(audit):
    assert len(audit.candidates("--mask=?b", "--encoding=latin1")) == 255


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--mask=?z"], "?z is no set"),
        (["--mask=a?"], "lone ?"),
        (["--mask=[ab"], "not closed"),
        (["--mask=[]"], "no characters"),
        ([r"--mask=\x4"], "two hexadecimal"),
        (["--mask=?1"], "not defined"),
        (["--mask=?1", "-1=?2", "-2=?1"], "defined by itself"),
        (["--mask=?w"], "needs --wordlist"),
        (["--mask=?d", "--incremental"], "needs ?w"),
        (["--mask=" + "a" * 126], "125 places"),
        (["--mask=" + "?a" * 14, "--format=LM"], "limit of LM is 7"),
        (["--mask=€", "--format=LM"], "CP850 has no character U+20AC"),
        (["--mask=a", "--min-length=3", "--max-length=2"], "above --max-length"),
        (["--mask=a", "--min-length=-1"], "whole number"),
        (["--mask=a", "--node=0/2"], "counted from 1"),
        (["--mask=a", "--node=3/2"], "counted from 1"),
        (["--mask=a", "--encoding=klingon"], "unknown encoding"),
        (["--mask=a", "--encoding=shift_jis"], "one-byte code page"),
        (["--mask=a", "--format=md5"], "unknown format"),
        (["--ma=a"], "could be"),
        (["--incremental=nothing"], "neither a file"),
        (["--incremental", "--max-length=25"], "limit is 24"),
    ],
)
def test_bad_usage_names_the_cause(audit, flags, cause):
    assert cause in audit("--stdout", *flags, status=2).stderr


@pytest.mark.parametrize(
    "mode", [["--mask=ab[01]"], ["--wordlist=w", "--mask=?w?d"], ["-inc=digits", "-max-len=3"]]
)
def test_nodes_cover_everything_once(audit, mode):
    audit.write("w", "one", "two", "three", "four")
    shares = [audit.candidates(*mode, f"--node={node}/3") for node in (1, 2, 3)]
    assert sorted(sum(shares, [])) == sorted(audit.candidates(*mode))
    assert sorted(audit.candidates(*mode, "--node=2-3/3")) == sorted(shares[1] + shares[2])


def test_a_space_past_64_bits_begins_right(audit):
    process = audit.start("--stdout", "--mask=" + "?d" * 30, "--node=2/2")
    first, second = process.stdout.readline(), process.stdout.readline()
    process.kill()
    process.communicate()
    assert (first, second) == ("0" * 17 + "5" + "0" * 12 + "\n", "1" + first[1:])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_word_lists_as_people_save_them(audit, encoding, ending):
    words = ["zebra", "möller", " a b ", "#1"]
    (audit.folder / "w").write_bytes(ending.join(["#!comment: x", *words]).encode(encoding))
    assert audit.candidates("--wordlist=w") == words


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("text", ["a\rb\rc\r", "a\rb\rc\n", "a\nb\rc\r\n", "a\r\nb\rc"])
def test_every_line_end_counts_wherever_it_stands(audit, text, piped):
    (audit.folder / "w").write_bytes(text.encode())
    flag, options = ("--stdin", {"text": text}) if piped else ("--wordlist=w", {})
    assert audit.candidates(flag, **options) == ["a", "b", "c"]


@pytest.mark.parametrize("ending", [b"\r", b"\r\n"])
@pytest.mark.parametrize("reads", [1, 2])
def test_a_line_end_at_the_end_of_a_read_counts_once(audit, ending, reads):
    (audit.folder / "w").write_bytes(b"x" * (reads * 65536 - 1) + ending + b"a" + ending)
    assert audit.candidates("--wordlist=w") == ["a"]


def test_a_mark_outranks_the_option_and_a_stray_nul_spoils_one_word(audit):
    (audit.folder / "w").write_bytes("möller\n".encode("utf-8-sig"))
    assert audit.candidates("--wordlist=w", "--encoding=UTF-16BE") == ["möller"]
    assert audit.candidates("--stdin", text="a\0\nb\n") == ["$HEX[6100]", "b"]


def test_words_from_standard_input_with_a_mask_and_lengths(audit):
    text = "a\nbb\n" + "x" * 200_000 + "\ncccc\n$HEX[6464]\n"
    lines = audit.candidates("--stdin", "--mask=[12]?w!", "-min-len=4", "-max-len=5", text=text)
    assert lines == ["1bb!", "2bb!", "1dd!", "2dd!"]


def test_words_in_the_wrong_encoding_are_counted(audit):
    (audit.folder / "w").write_bytes("möller\nok\n".encode("latin1"))
    result = audit("--stdout", "--wordlist=w", "--format=nt")
    assert result.stdout == "ok\n" and "passed over 1 word" in result.stderr
    assert audit.candidates("-w=w", "--format=nt", "--encoding=ISO-8859-1") == ["möller", "ok"]


def test_a_list_that_looks_padded_is_tried_as_it_is_with_a_warning(audit):
    result = audit("--stdout", "--stdin", text="a \nb\t\nc\n")
    assert result.stdout == "a \nb\t\nc\n" and "end in a space" in result.stderr
    assert not audit("--stdout", "--stdin", text="a \nb\nc\n").stderr


def test_words_that_are_too_long_are_counted(audit):
    audit.write("w", "x" * 125, "x" * 126, "x" * 70_000)
    result = audit("--stdout", "--wordlist=w", "--format=nt")
    assert result.stdout == "x" * 125 + "\n" and "2 words too long for NT" in result.stderr


def test_incremental_covers_its_space_once(audit):
    lines = audit.candidates("--incremental=lower", "--max-length=4")
    wanted = [word for n in range(5) for word in product(*[string.ascii_lowercase] * n)]
    assert sorted(lines) == sorted(wanted)
    assert lines.index("sane") < len(lines) / 20 < len(lines) / 2 < lines.index("qxzq")


def test_incremental_with_a_mask(audit):
    lines = audit.candidates("--incremental=digits", "--mask=x?w[ab]", "-min-len=4", "-max-len=4")
    assert sorted(lines) == product("x", string.digits, string.digits, "ab")


def test_trained_statistics_come_first(audit):
    audit.write("w", *["qzxjö"] * 50, "abc", "def")
    audit("--make-charset=mine", "--wordlist=w")
    lines = audit.candidates("--incremental=mine", "--max-length=5")
    assert len(set(lines)) == len(lines) == sum(11**length for length in range(6))
    assert lines.index("qzxjö") < 200
    audit.write("mine", '{"format": 2}')
    assert "newer" in audit("--stdout", "--incremental=mine", status=2).stderr


def test_the_order_that_sessions_rely_on_never_changes(audit):
    lines = audit.candidates("--incremental=alnum", "--max-length=3")
    assert lines[::40_000] == ["", "E3d", "ejE", "rbT", "S3K", "IsH", "XJZ"]
