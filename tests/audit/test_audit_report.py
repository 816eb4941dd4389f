"""The report: what it calls weak, tested and untested."""

import json

import pytest
from auditor import STOPPED, Auditor
from oracles import argon2, crypt, descrypt, lm_hex, nt, nt_hex, pwdump

CPU = "--devices=cpu"


@pytest.fixture
def audit(tmp_path):
    return Auditor(tmp_path)


def reasons(report):
    return {row["login"]: row["reason"] for row in report["untested"]}


def masks_by_login(report):
    searches = [search["options"]["mask"] for search in report["searches"]]
    return {
        login: [searches[place] for place in group["searches"]]
        for group in report["tested"]
        for login in group["logins"]
    }


def test_report(audit):
    accounts = [("ann", "zq7"), ("bob", "Unguessable#1"), ("cy", "Unguessable#1"), ("dee", "")]
    lines = [pwdump(login, password, with_lm=login == "bob") for login, password in accounts]
    audit.write("h", *lines, '<"eve">:', "old:!")
    audit("h", "--format=nt", "--mask=?l?l?d", CPU)
    report = audit.json("--report", "h")
    logins = {key: [row["login"] for row in report[key]] for key in ("weak", "empty", "lm_stored")}
    assert logins == {"weak": ["ann"], "empty": ['<"eve">', "dee"], "lm_stored": ["bob"]}
    assert [group["logins"] for group in report["shared"]] == [["bob", "cy"]]
    [search] = report["searches"]
    assert (search["options"], search["candidates"]) == ({"mask": "?l?l?d"}, 6760)
    assert search["complete"] and search["same_hashes"] and report["locked"] == 1
    text = audit("--report", "h").stdout
    assert "ann (NT)" in text and "bob, cy" in text and "zq7" not in text + str(report)
    assert "ann (NT): zq7" in audit("--report", "--show-passwords", "h").stdout


@pytest.mark.parametrize("flags", [[], ["--format=LM"], ["--format=NT"]])
def test_report_calls_only_empty_passwords_empty(audit, flags):
    lines = [pwdump("ann", "a"), pwdump("no_lm", "b", with_lm=False), "odd::DOMAIN:0123:4567"]
    audit.write("h", *lines, f"guest:501:{lm_hex('')}:NO PASSWORD{'*' * 21}:::", "open::0:0::/:")
    report = audit.json("--report", "h", *flags)
    assert [row["login"] for row in report["empty"]] == ["guest", "open"]
    assert [row["name"] for row in report["hash_formats"]] == ["NT", "LM"]
    assert report["refused_lines"] == 1


def test_no_account_hides_behind_a_carriage_return(audit):
    lines = [pwdump(login, "a") for login in ("ann", "bob", "cy")]
    (audit.folder / "h").write_bytes("\r".join(lines).encode() + b"\n")
    report = audit.json("h", "--mask=?l", "--report", CPU)
    assert (report["accounts"]["all"], report["accounts"]["weak"]) == (3, 3)


def test_report_sees_a_shared_password_under_two_salts(audit):
    audit.write("h", "a:" + descrypt("k", "aa"), "b:" + descrypt("k", "bb"), "c:" + descrypt("m"))
    report = audit.json("h", "--mask=?l", "--report", CPU)
    assert [group["logins"] for group in report["shared"]] == [["a", "b"]]


def test_every_login_has_one_verdict(audit):
    lines = [pwdump("weak", "a"), pwdump("strong", "No-way"), "other:" + argon2("a"), "open::1"]
    lines += ["off:!" + crypt("a"), "away:x:1:1", "odd:{SSHA}c2VjcmV0", "cut:" + crypt("a")[:-1]]
    lines += [f"filler:501:{lm_hex('')}::::"]
    report = audit.json(audit.write("h", *lines), "--mask=?l", "--format=NT", "--report", CPU)
    expected = {"other": "no search", "off": "locked", "away": "shadow", "odd": "h, line 7: no"}
    expected |= {"cut": "cut short", "filler": "no LM hash"}
    assert list(reasons(report)) == list(expected)
    assert all(expected[login] in reason for login, reason in reasons(report).items())
    assert masks_by_login(report) == {"strong": ["?l"]}
    text = audit("--report", "h").stdout
    headline = "9 accounts: 1 weak, 1 empty, 6 untested (1 of them locked), 1 tested and not found"
    assert text.splitlines()[1] == headline
    assert all(f"  {line.split(':')[0]}" in text for line in lines)


def test_passwd_beside_shadow_is_one_account(audit):
    audit.write("passwd", "root:x:0:0", "nis:x:1:1")
    audit.write("shadow", "root:" + crypt("-"))
    report = audit.json("passwd", "shadow", "--mask=a", "--report", CPU)
    assert list(reasons(report)) == ["nis"] and report["accounts"]["all"] == 2


def test_a_search_covers_its_hashes_in_whatever_file_they_come(audit):
    audit.write("one", "ann:" + nt("-1"), "bob:" + nt("-2"))
    audit("one", audit.write("two", "cy:" + nt("-3")), "--mask=?l", CPU)
    audit("two", "--mask=?d", CPU)
    audit.write("now", "ann:" + nt("-1"), "bob:" + nt("a"), "cy:" + nt("-3"), "new:" + nt("b"))
    report = audit.json("--report", "now")
    assert masks_by_login(report) == {"ann": ["?l"], "cy": ["?l", "?d"]}
    assert list(reasons(report)) == ["bob", "new"]
    assert "other hashes" not in audit("--report", "one").stdout


def test_a_lost_pot_file_does_not_clear_a_weak_account(audit):
    audit(audit.write("h", "ann:" + nt("a"), "bob:" + nt("-")), "--mask=?l", CPU)
    audit.pot.unlink()
    assert list(reasons(audit.json("--report", "h"))) == ["ann"]
    assert list(reasons(audit.json("--restore", "--report"))) == ["ann"]


def test_no_candidate_is_no_test(audit):
    flags = [audit.write("h", "ann:" + nt("a")), "--wordlist=" + audit.write("w"), "--report", CPU]
    assert "no candidate" in reasons(audit.json(*flags))["ann"]


def test_a_search_that_was_stopped_is_in_the_headline(audit):
    flags = ["--mask=" + "?l" * 12, "--max-run-time=1", "--report", "--threads=1", CPU]
    text = audit(audit.write("h", "ann:" + nt("-")), *flags, status=STOPPED).stdout
    assert "1 tested only in part, 0 tested and not found" in text.splitlines()[1]


@pytest.mark.parametrize(
    "bad, cause",
    [
        (argon2("a").replace("m=8,", "m=4294967295,"), "memory"),
        (crypt("a").replace("$salt$", "$a-salt-too-long$"), "writes no hash like"),
        ("$y$zzz$salt$" + "." * 43, "refuses"),
    ],
)
def test_a_hash_that_cannot_be_searched_is_the_only_one_untested(audit, bad, cause):
    audit.write("h", "bad:" + bad, "a:" + argon2("-"), "b:" + crypt("-"), "c:" + nt("z"))
    report = audit.json("h", "--mask=?l", "--report", CPU, status=1)
    assert list(reasons(report)) == ["bad"] and cause in reasons(report)["bad"]
    assert sorted(masks_by_login(report)) == ["a", "b"] and audit.found() == ["z"]


def test_a_file_with_no_hash_to_search_fails_and_names_its_accounts(audit):
    result = audit(audit.write("h", "ann:{SHA}x"), "--mask=a", "--report", "--json", status=1)
    assert list(reasons(json.loads(result.stdout))) == ["ann"]


@pytest.mark.parametrize("login", ["ann", "ann:1104"])
def test_bare_hex_is_called_a_guess(audit, login):
    audit.write("h", f"{login}:5f4dcc3b5aa765d61d8327deb882cf99")
    note = audit("h", "--mask=a", "--report", CPU).stdout.splitlines()[2]
    assert "taken for NT" in note and "MD5" in note
    assert not audit.json("--report", audit.write("h", "ann:" + nt("a"), f"b::{nt_hex('b')}"))[
        "notes"
    ]


def test_a_search_of_lm_knows_its_own_hashes(audit):
    audit.write("h", pwdump("new", "-", with_lm=False), pwdump("old", "-"))
    [search] = audit.json("h", "--format=LM", "--mask=a", "--report", CPU)["searches"]
    assert search["same_hashes"]


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_long_report_fits_in_little_memory(audit, flags):
    count = 200_000
    audit.write("h", *(f"user{n}:$NT${n:032x}" for n in range(count)))
    audit("h", "--report=out", *flags, before=["prlimit", f"--data={250 * count}"])
    assert (audit.folder / "out").read_text().count("no search of it is on record") == count
