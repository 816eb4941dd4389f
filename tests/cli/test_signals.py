"""Signals, stops and pipes behave under `lull run` as they do without it."""

import contextlib
import os
import pty
import select
import signal
import subprocess
import sys

import psutil
import pytest
from harness import LULL, environment, run
from soak.job import comes_true, is_running

# Prints the number of each signal that it gets. Its real-time signals queue, so none is merged.
LISTENER = """
import os, signal
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGRTMIN, signal.SIGRTMAX}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print(os.getpid(), flush=True)
while (number := signal.sigwait(wanted)) != signal.SIGRTMAX:
    print(int(number), flush=True)
"""
UNDER_LULL = [str(LULL), "run", "--quiet", "--"]
NUMBERS = [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGRTMIN]


class Job:
    """In a group of its own within this session, as a shell starts one."""

    def __init__(self, *wrapper):
        self.process = subprocess.Popen(
            [*UNDER_LULL, *wrapper, sys.executable, "-c", LISTENER],
            env=environment(),
            stdout=subprocess.PIPE,
            bufsize=0,
            process_group=0,
        )
        self.command = psutil.Process(self.next())
        self.lull = psutil.Process(self.process.pid)
        self.members = [self.lull, *self.lull.children(recursive=True)]

    def next(self):
        assert select.select([self.process.stdout], [], [], 60)[0]
        return int(self.process.stdout.readline())

    def rest(self):
        """The highest signal is passed on last, and ends the command."""
        self.lull.send_signal(signal.SIGRTMAX)
        return [int(line) for line in self.process.communicate(timeout=60)[0].split()]

    def is_stopped(self, wanted=True):
        both = (self.lull, self.command)
        return comes_true(lambda: all((p.status() == "stopped") == wanted for p in both), 60)


@pytest.fixture
def start_job():
    jobs = []
    yield lambda *wrapper: jobs.append(Job(*wrapper)) or jobs[-1]
    for member in (member for job in jobs for member in job.members):
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    for job in jobs:
        job.process.communicate()


SENDERS = {
    "lull": lambda job, number: job.lull.send_signal(number),
    "group": lambda job, number: os.killpg(job.lull.pid, number),
    "each": lambda job, number: [member.send_signal(number) for member in job.members[::-1]],
}


@pytest.mark.parametrize("to", SENDERS)
def test_a_signal_arrives_once(start_job, to):
    job = start_job()
    for number in NUMBERS:
        SENDERS[to](job, number)
        assert job.next() == number
    assert job.rest() == []


def test_queued_signals_are_neither_doubled_nor_lost(start_job):
    job = start_job()
    for to in ["group", "lull"] * 4:
        SENDERS[to](job, signal.SIGRTMIN)
    assert job.rest() == [signal.SIGRTMIN] * 8


@pytest.mark.parametrize("wrapper", [UNDER_LULL, ["setsid"]], ids=["nested", "own session"])
def test_the_group_reaches_a_command_further_away(start_job, wrapper):
    job = start_job(*wrapper)
    SENDERS["group"](job, signal.SIGRTMIN)
    assert job.rest() == [signal.SIGRTMIN]


def test_signals_are_passed_on_without_the_witness(start_job):
    job = start_job()
    (witness,) = [member for member in job.members if member.name() == "signal-witness"]
    assert os.path.basename(witness.exe()) != "lull"
    witness.kill()
    job.lull.send_signal(signal.SIGTERM)
    assert job.rest() == [signal.SIGTERM]


def test_the_terminal_interrupts_once():
    outer, inner = pty.openpty()
    command = ["setsid", "--ctty", *UNDER_LULL, sys.executable, "-c", LISTENER]
    with subprocess.Popen(command, env=environment(), stdin=inner, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        os.write(outer, b"\x03")
        first = job.stdout.readline()
        job.send_signal(signal.SIGRTMAX)
        assert (first + job.stdout.read()).split() == [b"2"]
    os.close(outer)
    os.close(inner)


@pytest.mark.parametrize("resume", ["lull", "group", "command"])
@pytest.mark.parametrize(
    ("to", "number"),
    [
        ("lull", signal.SIGTSTP),
        ("group", signal.SIGTSTP),
        ("command", signal.SIGSTOP),
        ("group", signal.SIGSTOP),
    ],
)
def test_the_job_stops_and_continues_as_one(start_job, to, number, resume):
    if (to, number, resume) == ("group", signal.SIGSTOP, "command"):
        pytest.skip("no process is left running that could continue Lull")
    senders = {**SENDERS, "command": lambda job, number: job.command.send_signal(number)}
    job = start_job()
    senders[to](job, number)
    assert job.is_stopped()
    assert os.waitid(os.P_PID, job.lull.pid, os.WSTOPPED).si_status == number
    senders[resume](job, signal.SIGCONT)
    assert job.is_stopped(False)
    assert job.rest() == []


def test_the_witness_ends_with_lull(start_job):
    job = start_job()
    job.lull.kill()
    job.process.wait()
    assert comes_true(lambda: not any(map(is_running, job.members)), 60)


@pytest.mark.parametrize("fd", [1, 2, 7])
def test_a_reader_sees_the_end_when_the_command_closes_its_pipe(fd):
    script = f'exec "$@" {fd}>&1' + (" >/dev/null" if fd != 1 else "")
    command = ["sh", "-c", script, "sh", LULL, "run", "--", "sh", "-c", f"exec {fd}>&-; read line"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment(), **pipes) as job:
        assert select.select([job.stdout], [], [], 60)[0]
        assert job.stdout.read() == b""
        assert job.poll() is None


def test_the_summary_still_reaches_a_pipe_that_others_keep_open():
    script = '"$0" run -- sh -c "exec 2>&-; sleep 1"; exit'
    assert "lull: saw no CUDA" in run("sh", "-c", script, LULL).stderr
