"""Stopping, killing and restoring searches, in one process and in many."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import pytest
from auditor import AUDIT, STOPPED, Auditor, need, wait_until
from harness import run
from hosts import INSIDE, two_hosts
from oracles import nt, pbkdf2
from remote.remote_jobs import HYDRA, ORTE, job_on_two_hosts
from remote.remote_jobs import need as need_launcher

CPU = "--devices=cpu"
WORDS = [f"{number:04}" for number in range(10_000)]
SEARCH = ["h", "--mask=?d?d?d?d", "--session=s", CPU]


@pytest.fixture
def audit(tmp_path):
    return Auditor(tmp_path)


@pytest.fixture
def every_candidate(audit):
    """Each candidate is a password, so a skipped one shows. A costly salt paces the search."""
    audit.write("h", *(pbkdf2(word, rounds=1) for word in WORDS), pbkdf2("-", "slow", 1500))


def children_of(pid):
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def stall_after_a_checkpoint(audit, process):
    """Lets the search run in short bursts, so that no machine finishes before a checkpoint."""
    wait_until((audit.folder / "s.rec").exists)
    start = audit.standing()["position"]
    while audit.standing()["position"] == start:
        assert process.poll() is None
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(0.3)
        os.killpg(process.pid, signal.SIGCONT)
        time.sleep(0.05)


def test_sigkill_skips_nothing_whatever_the_number_of_workers(audit, every_candidate):
    for flags in ([*SEARCH, "--threads=1"], ["--restore=s", "--fork=3"]):
        process = audit.start(*flags)
        stall_after_a_checkpoint(audit, process)
        assert audit.json("--status=s")["running"]
        assert "another run" in audit("--restore=s", status=1).stderr
        process.kill()
        process.communicate()
    position = audit.standing()["position"]
    assert "(stopped)" in audit("--status=s").stdout
    summary = audit.json("--restore=s", "--fork=1", "--threads=2")
    assert audit.found() == WORDS and summary["complete"]
    assert sum(worker["hashes"] for worker in summary["workers"]) <= 2 * (10_000 - position)
    assert audit.json("--restore=s")["workers"] == []


def test_a_killed_child_stops_the_job_and_loses_nothing(audit, every_candidate):
    process = audit.start(*SEARCH, "--fork=3", "--json")
    stall_after_a_checkpoint(audit, process)
    os.kill(children_of(process.pid)[0], signal.SIGKILL)
    assert "lost process" in process.communicate(timeout=30)[1] and process.returncode == 1
    audit("--restore=s", "--fork=2")
    assert audit.found() == WORDS


def test_a_stop_among_the_salts_goes_on_from_that_salt(audit):
    audit.write("h", *(pbkdf2("-", str(salt)) for salt in range(51)))
    audit("h", "--mask=z", "--session=s", CPU)
    session = json.loads((audit.folder / "s.rec").read_text())
    session["standing"] |= {"complete": False, "position": 0, "partial_end": 1, "partial_salts": 40}
    (audit.folder / "s.rec").write_text(json.dumps(session))
    assert sum(worker["hashes"] for worker in audit.json("--restore=s")["workers"]) == 11


@pytest.mark.parametrize("first, second", [("cpu", "opencl:0"), ("opencl:0", "cpu")])
def test_positions_are_the_same_where_launches_join_blocks(audit, first, second):
    need("opencl:0")
    mode = ["--incremental=digits", "--min-length=1", "--max-length=3"]
    order = audit.candidates(*mode)
    audit.write("h", *(pbkdf2(word, salt, 1) for salt in "ab" for word in [*order, "-"]))
    audit("h", *mode, "--session=s", f"--devices={first}")
    session = json.loads((audit.folder / "s.rec").read_text())
    assert session["standing"]["position"] == len(order)
    stop = {"complete": False, "position": 300, "partial_end": 700, "partial_salts": 1}
    session["standing"] |= stop
    audit.pot.unlink()
    audit.write("s.rec", json.dumps(session))
    audit("--restore=s", f"--devices={second}")
    assert audit.found() == sorted(order[300:] + order[700:])


def test_small_blocks_fill_whole_launches(audit):
    need("opencl:0")
    flags = ["--incremental=digits", "--min-length=1", "--max-length=3", "--gws=512", "--lws=32"]
    [worker] = audit.json(audit.write("h", pbkdf2("-")), "--devices=opencl:0", *flags)["workers"]
    assert (worker["hashes"], worker["launches"]) == (1110, 3)


def test_a_session_of_the_first_release_opens_past_32_bits(audit):
    audit.write("h", nt("999999999994"), nt("000000000005"), nt("321000000005"))
    standing = {"complete": False, "position": 5 * 10**11, "partial_end": 0, "partial_salts": 0}
    standing |= {"found": 0, "left": 3, "done": 5e11, "size": 1e12, "elapsed_s": 9.5}
    session = {
        "format": 1,
        "directory": str(audit.folder),
        "arguments": ["--mask=?d", "--min-length=12", f"--pot={audit.pot}", "--", "h"],
        "hashes": "002b9df1a05d1666",
        "space": "0000000000000000",
        "standing": standing | {"candidates_per_s": 1e6, "hashes_per_s": 1e6},
    }
    audit.pot.parent.mkdir(parents=True)
    audit.write("s.rec", json.dumps(session))
    process = audit.start("--restore=s", CPU, "--json")
    wait_until(lambda: audit.pot.exists() and len(audit.found()) == 2)
    process.terminate()
    assert json.loads(process.communicate()[0])["position"] >= 5 * 10**11
    assert audit.found() == ["000000000005", "321000000005"] and process.returncode == STOPPED


def test_time_limit_and_changed_inputs(audit):
    audit.write("h", nt("-"))
    audit.write("w", "a", "b")
    flags = ["h", "--wordlist=w", "--mask=?w" + "?a" * 12, "--session=s", "--max-run-time=0.2", CPU]
    errors = audit(*flags, status=STOPPED).stderr
    assert "ETA" in errors and "--restore=s" in errors
    assert "cannot change --mask" in audit("--restore=s", "--mask=a", status=2).stderr
    audit.write("w", "a", "c")
    assert "words or statistics have changed" in audit("--restore=s", status=1).stderr
    audit.write("h", nt("+"))
    assert "hashes have changed" in audit("--restore=s", status=1).stderr


@pytest.mark.parametrize("text, cause", [("REC4", "damaged"), ('{"format": 9}', "newer")])
def test_unusable_session_files(audit, text, cause):
    assert cause in audit("--restore=" + audit.write("s.rec", text), status=1).stderr


@pytest.mark.parametrize("name", ["", "=s"])
def test_new_searches_keep_unfinished_ones_for_a_restore(audit, name):
    flags = [audit.write("h", nt("a"), nt("b"), nt("-")), CPU, *[f"--session{name}"] * bool(name)]
    for _ in range(2):
        process = audit.start(*flags, "--stdin", "--max-run-time=0.1")
        assert process.wait(20) == STOPPED
        process.communicate()
    assert "kept an unfinished session" in audit(*flags, "--mask=x").stderr
    assert "kept" not in audit(*flags, "--mask=y").stderr
    assert audit.json(f"--status{name}")["complete"]
    assert "1 more unfinished" in audit(f"--restore{name}", text="a\n").stderr
    audit(f"--restore{name}", text="b\n")
    assert audit.found() == ["a", "b"] and audit.json(f"--restore{name}")["workers"] == []


def test_a_false_start_does_not_hide_a_session_with_work_in_it(audit):
    flags = [audit.write("h", nt("-")), CPU, "--threads=1"]
    audit(*flags, "--mask=" + "?l" * 12, "--max-run-time=1", status=STOPPED)
    (audit.folder / "w").write_text("a\nb\n", encoding="utf-16-le")
    audit(*flags, "--wordlist=w", status=1)
    audit(*flags, "--wordlist=w", "--encoding=UTF-16LE")
    assert "kept-1" in audit("--restore", "--max-run-time=0.1", status=STOPPED).stderr


@pytest.mark.parametrize("text", ["REC4\n3\n--wordlist=w", '{"format": 9}'])
def test_another_program_s_session_is_never_overwritten(audit, text):
    audit.pot.parent.mkdir(parents=True)
    files = [audit.folder / "john.rec", audit.pot.parent / "audit.rec"]
    for file in files:
        file.write_text(text)
    flags = [audit.write("h", nt("a")), "--mask=a", CPU]
    assert "another --session" in audit(*flags, "--session=john", status=1).stderr
    assert "spoil a session" in audit(*flags, "--report=john.rec", status=2).stderr
    audit(*flags)
    assert audit.found() == ["a"] and [file.read_text() for file in files] == [text, text]


def test_a_restore_without_its_piped_words_does_not_complete(audit):
    audit(audit.write("h", nt("c")), "--stdin", "--session=s", CPU, text="a\nb\n")
    session = json.loads((audit.folder / "s.rec").read_text())
    session["standing"]["complete"] = False
    audit.write("s.rec", json.dumps(session))
    assert "from their start" in audit("--restore=s", status=1).stderr
    audit("--restore=s", text="a\nb\nc\n")
    assert audit.found() == ["c"]


def test_a_restore_elsewhere_writes_its_report_there(audit):
    audit(audit.write("h", nt("a")), "--mask=a", "--session=s", CPU)
    elsewhere = Auditor(audit.folder / "data")
    elsewhere("--restore=../s", "--report=r")
    assert "1 found" in (elsewhere.folder / "r").read_text()


def test_a_silent_pipe_does_not_hold_up_a_stop(audit):
    process = audit.start(audit.write("h", nt("a")), "--stdin", "--max-run-time=0.2", CPU)
    assert process.wait(20) == STOPPED
    process.communicate()


def test_two_runs_share_a_pot_and_see_each_other(audit):
    audit.write("h", *map(nt, WORDS))
    waiting = audit.start("h", "--mask=" + "?l" * 20, "--threads=1", CPU)
    wait_until((audit.pot.parent / "audit.rec").exists)
    halves = [audit.start("h", "--mask=?d?d?d?d", f"--node={i}/2", "--json", CPU) for i in (1, 2)]
    for process in (*halves, waiting):
        process.communicate(timeout=30)
        assert process.returncode == 0
    assert audit.found() == WORDS


@pytest.mark.parametrize("flags", [["--fork=3", CPU], ["--devices=cpu,opencl:0", "--threads=2"]])
def test_workers_share_a_word_list_exactly(audit, flags):
    if "--threads=2" in flags:
        need("opencl:0")
    words = [f"w{number}" for number in range(60_000)]
    audit.write("h", *(pbkdf2(word) for word in words[::7]), pbkdf2("-"))
    summary = audit.json("h", "--wordlist=" + audit.write("w", *words), *flags)
    assert len(summary["workers"]) == 3 and audit.found() == sorted(words[::7])
    assert sum(worker["hashes"] for worker in summary["workers"]) == len(words)


def test_processes_refuse_a_pipe(audit):
    assert "pipe" in audit(audit.write("h", nt("a")), "--stdin", "--fork=2", status=2).stderr


def test_a_hash_found_by_one_rank_is_dropped_by_all(audit, debian_mpi):
    audit.write("h", nt("b" + "a" * 19))
    launch = {"before": debian_mpi.launch(3), "env": debian_mpi.env}
    result = audit("h", "--mask=" + "?l" * 20, CPU, **launch)
    assert result.stderr.count("DONE") == result.stdout.count("baaa") == len(audit.found()) == 1


def test_ranks_restore_what_one_process_began(audit, every_candidate, debian_mpi):
    audit(*SEARCH, "--threads=1", "--max-run-time=0.15", status=STOPPED)
    summary = audit.json("--restore=s", before=debian_mpi.launch(2), env=debian_mpi.env)
    assert {worker["process"] for worker in summary["workers"]} == {0, 1}
    assert audit.found() == WORDS


def test_a_killed_rank_ends_the_job_and_loses_nothing(audit, every_candidate, debian_mpi):
    process = audit.start(*SEARCH, before=debian_mpi.launch(2), env=debian_mpi.env)
    wait_until(lambda: audit.pot.exists() and audit.found())
    ranks = children_of(process.pid)
    os.kill((ranks if len(ranks) == 2 else children_of(ranks[0]))[1], signal.SIGKILL)
    process.communicate(timeout=30)
    assert process.returncode and len(audit.found()) < len(WORDS)
    wait_until(lambda: not audit.json("--status=s")["running"])
    audit("--restore=s")
    assert audit.found() == WORDS


@pytest.mark.parametrize("launcher", [HYDRA, ORTE])
def test_ranks_on_two_hosts(audit, every_candidate, launcher):
    flags = [*SEARCH, "--threads=1", f"--pot={audit.pot}", "--json"]
    audit.pot.parent.mkdir(parents=True)
    result = job_on_two_hosts(launcher, audit.folder, AUDIT, *flags, cwd=audit.folder)
    assert all(worker["hashes"] for worker in json.loads(result.stdout)["workers"])
    assert audit.found() == WORDS


def test_an_onlooker_sees_no_password_between_hosts(audit):
    need_launcher(HYDRA)
    audit.write("h", *(pbkdf2("Secret" + word, rounds=1) for word in WORDS), pbkdf2("-", "s", 1500))
    where, env = two_hosts(audit.folder, hydra=True)
    onlooker = [sys.executable, Path(__file__).with_name("onlooker.py"), "capture"]
    audit.write("w", *("Secret" + word for word in WORDS))
    search = [AUDIT, "h", "--wordlist=w", "--session=s", "--pot=p", "--threads=1", "--json", CPU]
    result = run(*INSIDE, *onlooker, HYDRA, "-n", 2, *where, *search, env=env, cwd=audit.folder)
    far = json.loads(result.stdout)["workers"][1]
    capture = (audit.folder / "capture").read_bytes()
    assert (audit.folder / "p").read_text().count("Secret") == len(WORDS)
    assert far["hashes"] > 100 and len(capture) > 100_000 and b"Secret" not in capture
