"""`lull top` as people see it: printed once, and live in a terminal."""

import os
import re
import shutil
import subprocess

import pytest
from harness import LULL, ROOT, environment, run
from watching import PROGRAMS, Job, top, under_lull, until

RANKS = 40


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Its MPI gives no turns, and its name would clear a terminal."""
    folder, source = tmp_path_factory.mktemp("crowd"), ROOT / "bench/explain/crowd.c"
    run("cc", "-shared", "-fPIC", "-DLIBRARY", source, "-o", folder / "libmpi.so")
    run("cc", "-g", source, folder / "libmpi.so", "-o", folder / "\x1b[2Jcrowd")
    with under_lull(folder / "\x1b[2Jcrowd", RANKS, env={}) as job:
        job.view(RANKS - 1)
        yield job


def test_ranks_in_one_place_share_a_line(crowd):
    text = run(LULL, "top", "--once", crowd.pid).stdout
    assert text.startswith(f"{RANKS} processes: {RANKS - 1} waiting, 1 working.")
    assert f"Ranks 0,2-{RANKS - 1} wait for rank 1 " in text
    waiting, working = text[text.index("RANK") :].splitlines()[1:]
    assert re.match(
        rf"0,2-{RANKS - 1} +waiting +MPI_Barrier +rank 1 .* crowd.c:\d+ \(main\)", waiting
    )
    assert re.match(r"1 +working .*\d+ \?\[2Jcrowd$", working)


def test_the_live_screen_fits_sorts_and_scrolls(crowd, tmp_path):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    tmux = ["tmux", "-S", tmp_path / "socket", "-f", "/dev/null"]

    def after(keys, pattern):
        if keys:
            run(*tmux, "send-keys", *keys)
        return until(
            lambda: run(*tmux, "capture-pane", "-p").stdout,
            lambda screen: re.search(pattern, screen, re.M),
        )

    script = f"LINES=24 COLUMNS=80 {LULL} top {crowd.pid}; echo status $?; read _"
    run(*tmux, "new-session", "-d", "-x", 120, "-y", 20, script)
    try:
        assert "GAVE BACK" in after([], r"^0,2-39 +waiting(.|\n)*q quit")
        after(["s", "r"], r"^1 +working.*\n0,2-39(.|\n)*by time")
        after(["r", "s", "s", "s", "g"], r"^0 +waiting.*\n1 +working(.|\n)*rows 1-\d+ of 40")
        after(["Down"], r"RANK.*\n1 +working")
        after(["End"], r"^39 +waiting.*\nq quit.*-40 of 40")
        run(*tmux, "resize-window", "-x", 64, "-y", 14)
        after(["Home"], r"RANK.*WHERE( +CPU)?\n0 +waiting +MPI_Barrier.*crowd.c:\d+(.|\n)*q quit")
        after(["q"], "status 0")
    finally:
        run(*tmux, "kill-server")


def test_wide_characters_fit(mpich, tmp_path):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    source = shutil.copy(PROGRAMS / "stuck.c", tmp_path / f"{'計算' * 8}.c")
    run("mpicc.mpich", "-g", "-pthread", source, "-o", tmp_path / "stuck", env=mpich.env)
    tmux, utf8 = ["tmux", "-S", tmp_path / "socket", "-f", "/dev/null"], {"LC_ALL": "C.UTF-8"}
    with under_lull(*mpich.launch(4), tmp_path / "stuck", "cycle", env=mpich.env) as job:
        job.view(4)
        run(*tmux, "new-session", "-d", "-x", 80, "-y", 20, f"{LULL} top {job.pid}", env=utf8)
        try:
            screen = until(
                lambda: run(*tmux, "capture-pane", "-p", env=utf8).stdout,
                lambda screen: "deadlock" in screen and "q quit" in screen,
            )
        finally:
            run(*tmux, "kill-server")
    assert len(re.findall(r"^\S+ +waiting .*計算.*\d%$", screen, re.M)) == 2
    sentence = r"Rank \d has waited \S+ m?s in MPI_Recv at \S+ \(receive\), for rank \d, tag 7\."
    assert len(re.findall(sentence, " ".join(screen.split()))) == 2


def test_an_unknown_terminal_gets_the_plain_form(crowd):
    outer, inner = os.openpty()
    result = subprocess.run(
        [LULL, "top", str(crowd.pid)],
        stdin=inner,
        stdout=inner,
        stderr=subprocess.PIPE,
        env=environment({"TERM": "nonesuch"}),
        timeout=60,
        check=True,
    )
    assert b"no live screen: TERM" in result.stderr
    assert b"processes" in os.read(outer, 4096)
    os.close(outer)
    os.close(inner)


def test_another_user_sees_nothing(crowd):
    if os.geteuid():
        pytest.skip("needs root")
    program = os.open(LULL, os.O_RDONLY)
    other = {"user": 65534, "pass_fds": [program]}
    assert (
        "another user"
        in run(f"/proc/self/fd/{program}", "top", crowd.pid, status=1, **other).stderr
    )
    assert "No process" in run(f"/proc/self/fd/{program}", "top", **other).stdout
    os.close(program)


def test_what_cannot_be_shown(tmp_path):
    with Job("sleep", 60, env={}) as job:
        assert "not running under Lull" in run(LULL, "top", job.pid, status=1).stderr
    assert "no process 4194305" in run(LULL, "top", 4194305, status=1).stderr
    assert "neither a process id nor a folder" in run(LULL, "top", tmp_path / "x", status=2).stderr
    assert top(tmp_path)["processes"] == []
    assert "recording into this folder" in run(LULL, "top", tmp_path).stdout
