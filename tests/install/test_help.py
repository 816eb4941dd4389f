"""The man pages and the shell's completion know every command and every flag."""

import re

import pytest
from harness import run
from installed import prefix

COMMANDS = [
    "lull",
    *(f"lull {name}" for name in ("run", "set", "report", "doctor", "compare", "tune", "bench")),
    "lull top",
    "lull savings",
    *(f"lull bench {name}" for name in ("wait", "mpi", "threads", "atomics")),
    "lull-audit",
]


def help_of(command):
    program, *words = command.split()
    return run(prefix() / "bin" / program, *words, "--help").stdout


def man_page(command):
    page = prefix() / "share/man/man1" / f"{command.replace(' ', '-')}.1"
    shown = run("man", "--warnings", "-l", page, env={"MANWIDTH": "80", "LC_ALL": "C"})
    assert not shown.stderr
    return shown.stdout


def completions(line):
    script = 'source "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _lull'
    script += '; echo "${COMPREPLY[@]}"'
    completion = prefix() / "share/bash-completion/completions/lull"
    return run("bash", "-c", script, completion, f"{prefix()}/bin/{line}").stdout.split()


def test_there_is_a_page_for_each_command():
    pages = {page.stem for page in prefix().glob("share/man/man1/*.1")}
    assert pages == {command.replace(" ", "-") for command in COMMANDS}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_page_has_every_word_of_the_help_in_80_columns(command):
    page = man_page(command)
    assert max(map(len, page.splitlines())) <= 80
    words = re.sub(r"Usage:|Commands:|Options:|Exit status:", "", help_of(command)).split()
    remaining = iter(page.split())
    assert [word for word in words if word not in remaining] == []


@pytest.mark.parametrize("command", COMMANDS[1:])
def test_every_flag_is_completed(command):
    flags = re.findall(r"^ {1,4}(--[-\w]+)", help_of(command), re.MULTILINE)
    assert flags
    assert completions(f"{command} --") == flags


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("lull r", ["run", "report"]),
        ("lull bench m", ["mpi"]),
        ("lull run --quiet --max-s", ["--max-sleep"]),
        ("lull run -- app --max-s", []),
    ],
)
def test_completion(line, offered):
    assert completions(line) == offered
