"""`lull compare`, mostly on commands that print their own figure, so no test judges a speed."""

import json
import os
import shlex
import signal
import time

import pytest
from harness import LULL, run, start

METRIC = ["--metric", r"t=([\d.]+)"]
NOISY = "echo t=$(cycle 100 150 70 120 90)"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Work in an empty folder, where `cycle A B ...` prints its next argument on each call."""
    script = tmp_path / "cycle"
    script.write_text(
        "#!/bin/sh\nn=$(cat count 2>/dev/null || echo 0)\necho $((n + 1)) >count\n"
        'shift $((n % $#))\necho "$1"\n'
    )
    script.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return tmp_path


def compare(*arguments, **options):
    return json.loads(run(LULL, "compare", "--json", *arguments, **options).stdout)


def verdicts(report):
    return [comparison["verdict"] for comparison in report["comparisons"]]


def notes(report, variant):
    return [note["id"] for note in report["variants"][variant]["notes"]]


def await_pid(path):
    deadline = time.monotonic() + 20
    while not (path.exists() and path.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return int(path.read_text())


def assert_gone(pid):
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_each_verdict_and_stopping_early():
    report = compare(*METRIC, "echo t=100", "echo t=110", "echo t=50", "echo t=101", NOISY)
    assert report["format"] == 1
    assert verdicts(report) == ["slower", "faster", "same", "inconclusive"]
    slower, faster, same, unclear = report["comparisons"]
    assert (slower["ratio"], faster["ratio"]) == pytest.approx((1.1, 0.5))
    assert slower["runs"] < same["runs"] < unclear["runs"] == 30
    assert unclear["ratio_low"] < 1 < unclear["ratio_high"]


def test_wall_time_is_the_default():
    report = compare("--runs", 2, "--warmup", 0, "true", "sleep 0.1")
    assert report["metric"] is None
    assert [sample["wall_s"] >= 0.1 for sample in report["variants"][1]["samples"]] == [True] * 2


def test_rounds_are_shuffled_by_the_seed(folder):
    def order(seed):
        commands = [f"printf {name} >>order; echo t=1" for name in "ab"]
        compare(*METRIC, "--min-runs", 30, "--warmup", 0, "--seed", seed, *commands)
        text = (folder / "order").read_text()
        (folder / "order").unlink()
        return [text[i : i + 2] for i in range(0, len(text), 2)]

    rounds = order(1)
    assert len(rounds) == 30 and set(rounds) == {"ab", "ba"}
    assert rounds == order(1) != order(2)


def test_warm_up_is_not_counted():
    cold = "if [ -e warm ]; then echo t=1; else touch warm; echo t=9; fi"
    report = compare(*METRIC, "echo t=1", cold)
    assert {sample["metric"] for sample in report["variants"][1]["samples"]} == {1}


def test_a_rate_is_turned_over():
    report = compare(*METRIC, "--higher-is-better", "echo t=100", "echo t=50")
    assert (verdicts(report), report["comparisons"][0]["ratio"]) == (["slower"], 2)


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        (r"^t=(\d+)$", r"printf '\357\273\277t=20\r\n\r\n'"),
        (r"t=\S+", "printf 't=1\nt=2e1'"),
        (r"t=\s*([\d.e\-]+)", "echo t= 200e-1 >&2"),
        (r"t=([[:digit:]]+)", "head -c 300000 /dev/zero | tr '\\0' x; echo; echo t=20"),
    ],
)
def test_metrics_as_programs_print_them(pattern, command):
    assert compare("--metric", pattern, "echo t=10", command)["comparisons"][0]["ratio"] == 2


def test_vary_tries_every_combination():
    report = compare(*METRIC, "--vary", "A=1,2", "--vary=B=,5", "echo t=$A${B-0}", env={"B": "7"})
    assert [(each["environment"], each["median"]["metric"]) for each in report["variants"]] == [
        ({"A": "1", "B": None}, 10),
        ({"A": "1", "B": "5"}, 15),
        ({"A": "2", "B": None}, 20),
        ({"A": "2", "B": "5"}, 25),
    ]


def test_outside_text_stays_text(folder):
    command = 'echo "$V" >>seen # <b>|`x`\n#\x1b[2J'
    options = ["--runs", 2, "--markdown", "out.md", r"--vary=V=a\,b,$(touch run)", command]
    assert compare(*options)["variants"][0]["command"] == command
    assert set((folder / "seen").read_text().splitlines()) == {"a,b", "$(touch run)"}
    assert not (folder / "run").exists()
    rows = (folder / "out.md").read_text().splitlines()
    assert len(rows) == 4 and r"\<b\>\|\`x\`" in rows[2]
    assert "\x1b" not in run(LULL, "compare", *options).stdout


def test_two_humps_and_system_time():
    report = compare(*METRIC, "--min-runs", 20, "echo t=10", "echo t=$(cycle 10 10.1 20)")
    assert (notes(report, 0), notes(report, 1)) == ([], ["two_humps"])
    kernel = "dd if=/dev/urandom of=/dev/null bs=1M count=40"
    assert notes(compare("--runs", 3, "true", kernel), 1) == ["system_time_jump"]
    sometimes = f"t=$(cycle 1 1 2); [ $t = 1 ] || {kernel}; echo t=$t"
    report = compare(*METRIC, "--runs", 9, "echo t=1", sometimes)
    assert notes(report, 1) == ["two_humps", "system_time_in_slow_runs"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo t=1; echo no licence >&2; exit 3", "exited with status 3: no licence"),
        ("echo t=1; exit $(cycle 0 0 0 0 4)", "exited with status 4"),
        ("kill -9 $$", "killed by signal 9"),
        ("echo done", "no line that matches"),
        ("echo t=0", "needs a positive number"),
        ("echo t=1.2.3", "not one plain number"),
    ],
)
def test_a_failed_variant_is_not_timed_and_the_rest_go_on(command, message):
    result = run(LULL, "compare", "--json", *METRIC, "echo t=1", command, "echo t=2", status=1)
    report = json.loads(result.stdout)
    assert message in result.stderr and message in report["variants"][1]["error"]
    assert verdicts(report) == ["inconclusive", "slower"]
    assert report["comparisons"][0]["ratio"] is None


def test_a_hang_is_ended_with_its_children(folder):
    hang = "sleep 600 & echo $! >pid; wait"
    result = run(LULL, "compare", "--timeout", "1s", hang, "true", status=1)
    assert "still running after 1.00 s" in result.stderr and "failed" in result.stdout
    assert_gone(await_pid(folder / "pid"))


def test_an_interruption_keeps_the_results_so_far(folder):
    command = "echo t=1; [ $(cycle 0 0 0 1) = 0 ] || { echo $$ >pid; exec sleep 600; }"
    process = start(LULL, "compare", "--json", *METRIC, "echo t=1", command)
    pid = await_pid(folder / "pid")
    process.terminate()
    report = json.loads(process.communicate(timeout=20)[0])
    assert process.returncode == -signal.SIGTERM
    assert report["interrupted"] and report["variants"][1]["runs"] == 2
    assert_gone(pid)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["echo t=100"], 0),
        (["echo t=104"], 0),
        (["echo t=50"], 0),
        (["echo t=106"], 1),
        ([NOISY], 125),
        (["exit 1"], 125),
        (["no-such-program"], 125),
        ([], 128),
        (["--runs", "many", "true"], 128),
    ],
)
def test_exit_status_for_bisection(arguments, status):
    result = run(
        LULL, "compare", *METRIC, "echo t=100", *arguments, "--fail-slower", "5%", status=None
    )
    assert result.returncode == status, result.stderr


def test_git_bisect_finds_the_slow_commit(folder):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    for i, text in enumerate(["t=100", "broken", "t=101", "t=100", "t=120", "t=121", "t=119"]):
        (folder / "result").write_text(text)
        run(*git, "add", "result")
        run(*git, "commit", "-m", f"step {i}")
    run(*git, "bisect", "start", "HEAD", "HEAD~6")
    check = [LULL, "compare", "--fail-slower", "5%", *METRIC, "echo t=100", "cat result"]
    run(*git, "bisect", "run", *check)
    assert run(*git, "log", "-1", "--format=%s", "refs/bisect/bad").stdout == "step 4\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give the commands"),
        ("true", "nothing to compare with"),
        ("true ' '", "command 2 is empty"),
        ("--runs 1001 true true", "from 2 to 1000"),
        ("--runs 5 --min-runs 6 true true", "more than --runs"),
        ("--metric '(' true true", "--metric '('"),
        ("--metric 'a.*?(1)' true true", "'*?' is not part of POSIX"),
        ("--higher-is-better true true", "needs --metric"),
        ("--vary A true", "NAME=A,B"),
        ("--vary 'A;B=1,2' true", "not the name of a variable"),
        ("--vary A=1,2 --vary A=3 true", "names A twice"),
        ("--vary A=1,2,3,4,5,6,7,8 --vary B=1,2,3,4,5,6,7,8,9 true", "more than 64 variants"),
        ("--preset mpi /nowhere/mpiexec", "cannot tell which MPI"),
        ("--markdown nowhere/out.md true true", "cannot write nowhere/out.md"),
        ("--out . true true", "is not empty"),
    ],
)
def test_bad_usage_names_its_cause(arguments, message):
    assert message in run(LULL, "compare", *shlex.split(arguments), status=2).stderr


def test_progress_goes_to_standard_error():
    assert "warming up" in run(LULL, "compare", "--runs", 2, "true", "true").stderr
    assert run(LULL, "compare", "--quiet", "--runs", 2, "true", "true").stderr == ""
