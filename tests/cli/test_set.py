"""`lull set` on running programs."""

import os
import shutil
import tempfile

import pytest
from harness import BIN, LULL, STANDIN, run, start


@pytest.fixture
def job():
    command = [BIN / "cuda_user", "v13", "on_demand"]
    with start(LULL, "run", "--wait", "off", "--", *command, env=STANDIN) as process:
        yield process
        process.communicate()


def cycle(job):
    """The program's process id, and how many turns its driver has given."""
    print(file=job.stdin, flush=True)
    return tuple(map(int, job.stdout.readline().split()))


def test_a_process_changes_its_way_of_waiting(job):
    pid, turns = cycle(job)
    assert turns == 0
    assert run(LULL, "set", pid, "wait=spin").stdout == "wait=spin in 1 process\n"
    _, turns = cycle(job)
    assert turns > 0
    assert "join the job later" in run(LULL, "set", job.pid, "WAIT=off").stdout
    _, turns = cycle(job)  # The wait that notices the change still has turns.
    assert cycle(job)[1] == turns


def test_a_change_reaches_processes_that_start_later():
    script = f"echo $$; read _; exec {BIN}/cuda_user v13 on_demand"
    with start(LULL, "run", "--wait", "off", "--", "sh", "-c", script, env=STANDIN) as job:
        run(LULL, "set", int(job.stdout.readline()), "wait=spin")
        print(file=job.stdin, flush=True)
        assert cycle(job)[1] > 0
        job.communicate()


def test_one_bad_change_applies_none(job):
    pid, _ = cycle(job)
    assert (
        "did you mean 'budget'" in run(LULL, "set", pid, "wait=spin", "buget=1%", status=2).stderr
    )
    assert "cannot change" in run(LULL, "set", pid, "quiet=on", status=2).stderr
    assert cycle(job)[1] == 0


def test_a_process_without_lull():
    assert "not running under Lull" in run(LULL, "set", os.getpid(), "wait=spin", status=1).stderr
    assert "no process" in run(LULL, "set", 2**31 - 1, "wait=spin", status=1).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_another_user_is_refused(job):
    pid, _ = cycle(job)
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        result = run(shutil.copy(LULL, folder), "set", pid, "wait=spin", user=65534, status=1)
    assert "another user" in result.stderr
    assert cycle(job)[1] == 0
