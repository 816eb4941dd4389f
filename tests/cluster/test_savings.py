"""`lull savings`."""

import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from harness import LULL, run
from ledgers import line, savings

DAY = 86400


def column(rows, key, value):
    return {row[key]: row[value] for row in rows}


def test_the_first_format_still_opens():
    found = savings(Path(__file__).with_name("version_1"))
    assert (found["jobs"], found["cpu_saved_s"], found["passed_over"]) == (4, 2.887, 0)
    assert column(found["programs"], "program", "jobs") == {"load": 3, "true": 1}


def test_sums_by_day_user_and_program(tmp_path):
    rng = random.Random(21)
    saved, jobs, spun = Counter(), Counter(), Counter()
    (tmp_path / "below").mkdir()
    for number in range(300):
        day, uid, program = rng.randrange(1, 4), 61000 + rng.randrange(3), rng.choice("abcd")
        keys = ["all", f"1970-01-0{day + 1}", str(uid), program]
        jobs.update(keys)
        for host in rng.sample(range(5), rng.randint(1, 3)):
            times = {"saved_s": rng.randrange(999) / 8, "spun_s": rng.randrange(99) / 8}
            saved.update(dict.fromkeys(keys, times["saved_s"]))
            spun[program] += times["spun_s"]
            fields = {"launch": number, "host": host, "uid": uid, "program": program, **times}
            with open(tmp_path / rng.choice([".", "below"]) / f"{host}", "a") as file:
                file.write(line(start=day * DAY + rng.randrange(DAY), **fields))
    found = savings(tmp_path)
    for value, expected in (("jobs", jobs), ("cpu_saved_s", saved)):
        seen = {"all": found[value]}
        for key in ("day", "user", "program"):
            seen |= column(found[f"{key}s"], key, value)
        assert seen == expected
    assert list(column(found["still_spinning"], "program", "spun_s").items()) == spun.most_common()
    assert "in 300 jobs" in run(LULL, "savings", tmp_path).stdout


def test_days_are_the_readers(tmp_path):
    (tmp_path / "a").write_text(line(start=DAY - 60))
    assert "1970-01-02" in run(LULL, "savings", tmp_path, env={"TZ": "EAST-2"}).stdout


@pytest.mark.parametrize(
    ("damaged", "reason"),
    [
        (line().partition(" saved_s")[0], "is missing"),
        (line(saved_s=-1), "saved_s is not valid"),
        (line(saved_s="nan"), "saved_s is not valid"),
        (line(cpu_s=10**15), "cpu_s is not valid"),
        (line(start=10**15), "start is not valid"),
        (line(program="%4"), "program is not valid"),
        (line(ended="yes uid=1"), "uid stands twice"),
        (line(**{"lull-ledger": 2}), "later release"),
        ("\0" * 512, "not plain text"),
        ("hello\n", "no ledger record"),
    ],
    ids=lambda text: repr(text[-20:]),
)
def test_a_damaged_record_is_named_and_passed_over(tmp_path, damaged, reason):
    (tmp_path / "a").write_text(line() + damaged + line())
    found = savings(tmp_path)
    assert (found["jobs"], found["cpu_saved_s"], found["passed_over"]) == (2, 8, 1)
    assert re.search(f"{tmp_path}/a:2: .*{reason}", run(LULL, "savings", tmp_path).stderr)


def test_a_file_that_went_through_an_editor_or_has_more_fields(tmp_path):
    text = "\ufeff" + line() + "\n" + line(energy_j=5).rstrip()
    (tmp_path / "a").write_text(text, newline="\r\n")
    found = savings(tmp_path)
    assert (found["jobs"], found["passed_over"]) == (2, 0)


def test_records_across_the_readers_buffer(tmp_path):
    (tmp_path / "a").write_text(line() * 5000)
    assert savings(tmp_path)["cpu_saved_s"] == 4 * 5000


def test_strangers_in_the_folder_are_named(tmp_path):
    (tmp_path / "good").write_text(line())
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(tmp_path)
    for name, size in (("huge", 1 << 40), ("zeros", 1 << 31)):
        with open(tmp_path / name, "w") as file:
            file.truncate(size)
    found = savings(tmp_path)
    named = {Path(fault["file"]).name for fault in found["damaged"]}
    assert (found["jobs"], named) == (1, {"pipe", "loop", "huge", "zeros"})


def test_countless_programs_share_a_row(tmp_path):
    (tmp_path / "a").write_text("".join(line(program=number) for number in range(20_005)))
    assert column(savings(tmp_path)["programs"], "program", "jobs")["(others)"] == 5


def test_names_stay_text(tmp_path):
    ledger, page = tmp_path / "ledger", tmp_path / "page.html"
    ledger.mkdir()
    (ledger / "a").write_text(line(program='<script>"%1B[2J%FF') + line(start=1_800_000_000 + DAY))
    (ledger / "\x1b[2J").write_text("?")
    shown = run(LULL, "savings", ledger)
    assert '<script>"?[2J?' in shown.stdout and "\x1b" not in shown.stdout + shown.stderr
    run(LULL, "savings", ledger, "--html", page, umask=0)
    assert "<script" not in page.read_text() and "&#60;script&#62;" in page.read_text()
    assert page.read_text().count("<g><title>2027-01-1") == 2
    assert page.stat().st_mode & 0o77 == 0


def test_an_empty_or_missing_folder_and_other_slips(tmp_path):
    assert savings(tmp_path)["jobs"] == 0
    run(LULL, "savings", tmp_path, "--html", os.devnull)
    assert "No such file" in run(LULL, "savings", tmp_path / "none", status=1).stderr
    (tmp_path / "a").write_text(line())
    assert "overwrite" in run(LULL, "savings", tmp_path, "--html", tmp_path / "a", status=2).stderr
    tmp_path.chmod(0o777)
    assert "chmod +t" in run(LULL, "savings", tmp_path).stderr
