"""What every command does alike: --help, --version, and progress that suits where it goes."""

import contextlib
import json
import os
import pty
import re
import subprocess

import pytest
from harness import BUILD, LULL, ROOT, run, start

AUDIT = BUILD / "bin/lull-audit"
STOPPED = 3
ERASE_TO_THE_END = "\x1b[K"
VERSION = re.search(r'LULL_VERSION "(.*)"', (ROOT / "include/lull/lull.h").read_text())[1]
SUBCOMMANDS = ["run", "set", "top", "report", "savings", "doctor", "compare", "tune", "bench"]
BENCHMARKS = ["wait", "mpi", "threads", "atomics"]
COMMANDS = {
    "lull": [LULL],
    "lull-audit": [AUDIT],
    **{f"lull {name}": [LULL, name] for name in SUBCOMMANDS},
    **{f"lull bench {name}": [LULL, "bench", name] for name in BENCHMARKS},
}
SPEC = {
    "ConfigurationSpace": {"TuningParameters": [{"Name": "n", "Type": "int", "Values": "[1, 2]"}]},
    "KernelSpecification": {"Language": "Command", "Command": ["sleep", "0.0{n}"]},
}
# Each with words of its progress line.
LONG_RUNS = {
    "compare": ([LULL, "compare", "--runs=2", "sleep 0.03", "sleep 0.04"], "warming up"),
    "tune": ([LULL, "tune", "spec.json", "--samples=1"], "evaluation 1 of at most 2"),
}


def own_files(folder):
    return {"XDG_DATA_HOME": str(folder), "LULL_CACHE": "off"}


def on_a_terminal(command, folder, status=0):
    ours, theirs = pty.openpty()
    env = {**own_files(folder), "NO_COLOR": "1"}
    with start(*command, stdout=theirs, stderr=theirs, cwd=folder, env=env) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # EIO once the other side is closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == status, shown
    return shown.decode().replace("\r\n", "\n")


def in_a_pipe(command, folder, status=0):
    """As bytes, since text mode would hide carriage returns."""
    with start(*command, stderr=subprocess.STDOUT, cwd=folder, env=own_files(folder)) as process:
        shown = process.stdout.buffer.read()
    assert process.returncode == status, shown
    return shown


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))
    return tmp_path


@pytest.mark.parametrize(("command", "names"), [([], SUBCOMMANDS), (["bench"], BENCHMARKS)])
def test_these_tests_know_every_subcommand(command, names):
    assert re.findall(r"^  ([a-z]+)  ", run(LULL, *command, "--help").stdout, re.M) == names


@pytest.mark.parametrize("name", COMMANDS)
def test_help_and_version(name):
    command = COMMANDS[name]
    helped = run(*command, "--help")
    assert helped.stdout.startswith(f"Usage: {name} ")
    assert not helped.stderr
    assert run(*command, "--version").stdout == f"{command[0].name} {VERSION}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_an_unknown_option_is_bad_usage(name):
    refused = run(*COMMANDS[name], "--no-such-option", status=2)
    assert "no-such-option" in refused.stderr
    assert not refused.stdout


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "lull-audit"])
def test_output_that_cannot_be_written_is_a_failure(name):
    with open("/dev/full", "w") as full:
        assert "No space left" in run(*COMMANDS[name], "--help", stdout=full, status=1).stderr


@pytest.mark.parametrize("name", [*SUBCOMMANDS[2:-1], *(f"bench {name}" for name in BENCHMARKS)])
def test_a_flag_takes_no_value(name):
    assert "--json takes no value" in run(LULL, *name.split(), "--json=no", status=2).stderr


@pytest.mark.parametrize("name", LONG_RUNS)
def test_a_pipe_gets_whole_lines_of_progress(name, folder):
    command, words = LONG_RUNS[name]
    shown = in_a_pipe(command, folder)
    assert words.encode() in shown
    assert not re.search(rb"[\r\x1b]", shown)


@pytest.mark.parametrize("name", LONG_RUNS)
def test_a_terminal_gets_one_line_that_is_wiped_and_no_colour(name, folder):
    command, words = LONG_RUNS[name]
    shown = on_a_terminal(command, folder)
    assert f"\rlull: {words}" in shown
    assert "\x1b" not in shown
    line = ""
    for part in shown.split("\r")[:-1]:
        line = part + line[len(part) :]
    assert not line.strip()


def test_the_auditor_redraws_only_on_a_terminal_and_has_no_colour(folder):
    (folder / "hashes").write_text("user:" + "0123456789abcdef" * 2 + "\n")
    command = [AUDIT, "hashes", "--format=nt", "--devices=cpu", "--mask=?a?a?a?a?a?a?a"]
    command += ["--threads=1", "--max-run-time=2"]
    piped = in_a_pipe([*command, "--session=piped", "--progress-every=1"], folder, STOPPED)
    assert piped
    assert not re.search(rb"[\r\x1b]", piped)
    shown = on_a_terminal([*command, "--session=shown"], folder, STOPPED)
    assert set(re.findall(r"\x1b\[[0-9;]*.", shown)) <= {ERASE_TO_THE_END}
