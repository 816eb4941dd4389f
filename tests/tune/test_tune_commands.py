"""`lull tune` on commands, and the parts of a spec that all runners share."""

import json
import signal
import time
from pathlib import Path

import pytest
from harness import LULL, start
from tuning import parameter, result, spec, t4, tune

SIZES = [parameter("n", list(range(1, 21)))]


def shell(script, *words, **more):
    command = ["sh", "-c", script, "sh", *words]
    return {"Language": "Command", "Command": command, "Metric": r"took (\S+)", **more}


def test_records_each_fault_and_goes_on(tmp_path):
    script = """case $1 in
        crash) kill -SEGV $$;; hang) sleep 60;; wrong) echo sum 7 took 1;; mute) echo sum 6;;
        slow) echo sum 6 took 9;; *) echo sum 6 took 2;; esac"""
    modes = ["crash", "hang", "wrong", "mute", "unbuilt", "fast", "slow"]
    kernel = shell(script, "{mode}", Result=r"sum (\d+)", Build=["test", "{mode}", "!=", "unbuilt"])
    document = spec([parameter("mode", modes, Default="slow")], kernel, General={"OutputFile": "o"})
    found = result(tmp_path, document, "--timeout=2s")
    assert found["best"] == {"parameters": {"mode": "fast"}, "time_ms": 2}
    assert found["checked_against"] == "mode=slow"
    assert {row["configuration"]["mode"]: row["invalidity"] for row in t4(tmp_path / "o.json")} == {
        "crash": "runtime",
        "hang": "timeout",
        "wrong": "correctness",
        "mute": "runtime",
        "unbuilt": "compile",
        "fast": "correct",
        "slow": "correct",
    }


def test_an_expected_result_overrules_the_defaults(tmp_path):
    kernel = shell("echo is $1 took $1", "{n}", Result=r"is (\d+)", Expected="13")
    assert result(tmp_path, spec(SIZES, kernel))["best"]["parameters"] == {"n": 13}


def test_says_when_trials_cannot_be_stored(tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    done = tune(tmp_path, spec(SIZES, shell("echo took 1")), "--samples=1")
    assert "were not stored" in done.stderr
    assert "Not a directory" in done.stderr


def test_says_when_stored_trials_are_dropped(tmp_path):
    document = spec(SIZES, shell("echo took $(cat time)"))
    for time_ms, dropped in [(1, False), (1, False), (9, True)]:
        (tmp_path / "time").write_text(str(time_ms))
        said = tune(tmp_path, document, "--samples=1").stderr
        assert ("its 20 trials were dropped" in said) == dropped
        assert "not stored" not in said


def test_values_stay_text(tmp_path):
    values = ["a b", "$(touch hit)", "; touch hit", "`touch hit`", "'\"*", "{v}", ""]
    kernel = shell('printf "%s|%s\\n" "$1" "${TUNE_v}" >>log; echo took 1', "<{v}>")
    result(tmp_path, spec([parameter("v", values)], kernel), "--samples=1")
    assert set((tmp_path / "log").read_text().splitlines()) == {f"<{v}>|{v}" for v in values}
    assert not (tmp_path / "hit").exists()


def test_a_script_file_takes_values_after_its_own_c_option(tmp_path):
    (tmp_path / "run.sh").write_text("echo took $2")
    kernel = shell("", Command=["sh", "run.sh", "-c", "{n}"])
    assert result(tmp_path, spec(SIZES, kernel), "--samples=1")["best"]["parameters"] == {"n": 1}


def test_a_json_list_of_texts_keeps_its_tabs_and_drops_repeats(tmp_path):
    values = {"Name": "v", "Type": "string", "Values": ["a\tb", "c", "a\tb"]}
    result(tmp_path, spec([values], shell("echo took 1")), "--samples=1", "--t4=t4.json")
    assert [row["configuration"]["v"] for row in t4(tmp_path / "t4.json")] == ["a\tb", "c"]


def test_conditions_types_and_budgets(tmp_path):
    parameters = [*SIZES, parameter("on", [False, True]), parameter("rate", [0.5, 2.0])]
    budget = [{"Type": "ConfigurationFraction", "BudgetValue": 0.5}]
    conditions = ["on and n % 4 == 0", "rate > 1"]
    document = spec(parameters, shell("echo took $1", "{n}"), conditions, Budget=budget)
    assert result(tmp_path, document)["evaluations"] == 3
    found = result(tmp_path, document, "--evaluations=50")
    assert (found["points"], found["evaluations"], found["restored"]) == (5, 5, 3)
    assert found["best"]["parameters"] == {"n": 4, "on": True, "rate": 2.0}

    document = spec(SIZES, shell("echo took 1"), ["4 % (n - 1) == 0"])
    assert "Expression: division by zero at n=1" in tune(tmp_path, document).stderr


def test_resumes_after_an_interrupt_and_rebuilds_a_broken_cache(tmp_path):
    script = "echo $1 >>log; if [ -e trap -a $(wc -l <log) = 8 ]; then sleep 60; fi; echo took $1"
    document, log = spec(SIZES, shell(script, "{n}")), tmp_path / "log"
    assert not result(tmp_path, document, "--samples=1")["rechecked"]
    log.write_text("")
    assert result(tmp_path, document)["rechecked"] and log.read_text() == "1\n"

    for path in (tmp_path / "cache").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-9])
    log.write_text("")
    (tmp_path / "trap").touch()
    env = {"LULL_CACHE": str(tmp_path / "cache")}
    process = start(LULL, "tune", "spec.json", "--samples=1", env=env, cwd=tmp_path)
    while len(log.read_text().split()) < 8:
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert "resumes" in process.communicate()[1] and process.returncode == 130
    found = result(tmp_path, document, "--samples=1")
    assert (found["restored"], found["evaluations"]) == (7, 20)
    assert result(tmp_path, document, "--samples=1", "--fresh")["restored"] == 0


TRUE = {"Language": "Command", "Command": ["true"]}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "must be an object"),
        (spec([], TRUE), "ConfigurationSpace.TuningParameters: must list"),
        (spec(SIZES * 2, TRUE), "TuningParameters[1].Name: two parameters"),
        (spec([parameter("a b", [1])], TRUE), "TuningParameters[0].Name"),
        (spec([parameter("n", [1, 2.5])], TRUE), "TuningParameters[0].Values: item 1"),
        (spec([parameter("n", [1], Type="long")], TRUE), "[0].Type: must be one of int"),
        (spec([parameter("n", [1], Values="[1,")], TRUE), "[0].Values: expected a value"),
        (spec(SIZES, TRUE, ["size > 1"]), "Conditions[0].Expression: unknown name 'size'"),
        (spec(SIZES, TRUE, Budgte=[]), "Budgte: unknown field; did you mean 'Budget'?"),
        (spec(SIZES, TRUE, Budget=[{"Type": "ConfigurationCount"}]), "Budget[0].BudgetValue"),
        (spec(SIZES, {"Language": "Vulkan"}), "KernelSpecification.Language"),
        (spec(SIZES, {**TRUE, "Command": "true {n}"}), "Command: must be a list of words"),
        (spec(SIZES, {**TRUE, "Command": ["./none"]}), "Command[0]: there is no program"),
        (
            spec(SIZES, {**TRUE, "Command": ["bash", "-c", "-o", "pipefail", "echo {n}"]}),
            "Command[4]: a shell would read {n} as code",
        ),
        (spec(SIZES, {**TRUE, "Metric": "("}), "KernelSpecification.Metric"),
        (
            spec(SIZES, shell("echo {n}")),
            'Command[2]: a shell would read {n} as code; write "$TUNE',
        ),
    ],
)
def test_errors_name_the_field(tmp_path, document, message):
    assert message in tune(tmp_path, document, status=2).stderr


def with_output(parameters=SIZES, script="echo took $TUNE_n"):
    return spec(parameters, shell(script), General={"OutputFile": "o"})


def results_of(configuration, **metadata):
    return json.dumps({"metadata": metadata, "results": [{"configuration": configuration}]})


@pytest.mark.parametrize(
    "content",
    [
        "notes",
        '{"name": "a package"}',
        results_of({"n": 1}, timeunit="milliseconds"),
        results_of({"n": 1}, timeunit="milliseconds", device="gpu", autotuner="KTT"),
        results_of({"n": 1, "m": 1}, timeunit="milliseconds", device="gpu"),
        results_of({"n": 1}, device="gpu", autotuner="Lull", input="other.json"),
        results_of({"m": 1}, device="gpu", autotuner="Lull", input="spec.json"),
    ],
)
def test_a_specs_output_file_spares_an_unrelated_file(tmp_path, content):
    (tmp_path / "o.json").write_text(content)
    document = with_output(script="touch ran; echo took 1")
    assert "would overwrite o.json" in tune(tmp_path, document, status=2).stderr
    assert (tmp_path / "o.json").read_text() == content and not (tmp_path / "ran").exists()
    tune(tmp_path, document, "--t4=o.json", "--evaluations=1")
    assert len(t4(tmp_path / "o.json")) == 1


def test_a_specs_output_file_spares_a_file_that_came_during_the_search(tmp_path):
    document = with_output(script="echo notes > o.json; echo took 1")
    assert "would overwrite" in tune(tmp_path, document, "--evaluations=1", status=1).stderr
    assert (tmp_path / "o.json").read_text() == "notes\n"


def test_a_specs_output_file_replaces_its_own_results(tmp_path):
    (tmp_path / "o.json").write_text(Path(__file__).with_name("results_1.json").read_text())
    tune(tmp_path, with_output(), "--evaluations=1")
    assert len(t4(tmp_path / "o.json")) == 1
    tune(tmp_path, with_output([*SIZES, parameter("m", [1])]), "--evaluations=2")
    assert len(t4(tmp_path / "o.json")) == 2


@pytest.mark.parametrize(
    ("count", "conditions", "points", "words"),
    [
        (100, [], 10**6, "among 1000000 points"),
        (10, ["a < 5"], 500, "among 500 points"),
        (100, ["a < 50"], 500000, "among an estimated 500000 points"),
    ],
)
def test_an_estimated_number_of_points_is_called_one(tmp_path, count, conditions, points, words):
    parameters = [parameter(name, list(range(count))) for name in "abc"]
    document = spec(parameters, shell("echo took 1"), conditions)
    assert words in tune(tmp_path, document, "--evaluations=1").stdout
    found = result(tmp_path, document, "--evaluations=1")
    assert found["points_estimated"] == ("estimated" in words)
    assert found["points"] == pytest.approx(points, rel=0.01 * found["points_estimated"])
