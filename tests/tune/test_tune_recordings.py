"""What `lull tune --replay` makes of other tools' results, and of columns that measure."""

import gzip
import json
import random
from pathlib import Path

import pytest
from harness import LULL, run
from tuning import t4

POINTS = [
    {"block": block, "ratio": ratio, "pad": pad, "how": how}
    for block in (32, 64, 96)
    for ratio in (0.5, 1.0)
    for pad in (False, True)
    for how in ("", "01", "1")
]
TIMES = random.Random(1).sample(range(2, 99), len(POINTS))
BEST = {"parameters": POINTS[TIMES.index(min(TIMES))], "time_ms": min(TIMES)}


def replay(tmp_path, data, *options, status=0):
    data = data if isinstance(data, str | bytes) else json.dumps(data)
    (tmp_path / "space").write_bytes(data if isinstance(data, bytes) else data.encode())
    return run(LULL, "tune", "--replay=space", "--json", *options, status=status, cwd=tmp_path)


def found(tmp_path, data, *options):
    return json.loads(replay(tmp_path, data, *options).stdout)


def row(point, time, unit="", invalidity="correct", **more):
    measurements = [{"name": "GFLOP/s", "value": 1}, {"name": "time", "value": time, "unit": unit}]
    return {
        "configuration": point,
        "times": {"compilation": 0.1, "runtimes": [0.001]},
        "invalidity": invalidity,
        "correctness": 1,
        "measurements": measurements,
        "objectives": ["time"],
        **more,
    }


def results(scale=1.0, unit="", **metadata):
    rows = [row(point, time * scale, unit) for point, time in zip(POINTS, TIMES, strict=True)]
    return {"metadata": metadata, "results": rows}


def cache(entries=None, objective="time"):
    """As Kernel Tuner leaves it while it searches: an entry a line, and no closing braces."""
    entries = entries or [{**p, "time": time} for p, time in zip(POINTS, TIMES, strict=True)]
    head = {"kernel_name": "k", "tune_params_keys": list(POINTS[0]), "objective": objective}
    lines = [
        f'"{i}": {json.dumps({**entry, "compile_time": i, "NaN": float("nan")})},'
        for i, entry in enumerate(entries)
    ]
    return "\n".join([json.dumps(head)[:-1] + ', "cache": {', *lines])


FORMS = {
    "t4": results(),
    "t4 of the hub": results(timeunit="miliseconds"),
    "t4 in seconds": results(1e-3, timeunit="seconds"),
    "t4 with its own unit": results(1e3, "us", timeunit="seconds"),
    "t4 from notepad": "\ufeff\r\n" + json.dumps(results(), indent=1).replace("\n", "\r\n"),
    "t4 with runtimes alone": {
        "results": [
            {"configuration": point, "invalidity": "correct", "times": {"runtimes": [t - 1, t + 1]}}
            for point, t in zip(POINTS, TIMES, strict=True)
        ]
    },
    "closed cache": cache()[:-1] + "}\n}",
    "open cache": cache(),
    "open cache in utf-16": (cache() + "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_finds_the_best_with_its_values_in_their_types(tmp_path, form):
    result = found(tmp_path, FORMS[form])
    assert result["evaluations"] == result["points"] == len(POINTS)
    assert result["best"]["time_ms"] == pytest.approx(BEST["time_ms"])
    assert json.dumps(result["best"]["parameters"]) == json.dumps(BEST["parameters"])


def test_replays_its_own_results_with_the_kinds_of_failure(tmp_path):
    kinds = ["compile", "runtime", "timeout", "correctness", "constraints"]
    rows = [row({"n": i}, 0.1, invalidity=kind) for i, kind in enumerate(kinds)]
    rows += [row({"n": 5}, 0.1, correctness=0), row({"n": 6}, "CompilationFailedConfig")]
    first = found(tmp_path, {"results": [*rows, row({"n": 7}, 2.5)]}, "--t4=one.json")
    assert first["failures"] == {"compile": 2, "runtime": 1, "timeout": 1, "correctness": 2}
    assert (first["points"], first["best"]) == (7, {"parameters": {"n": 7}, "time_ms": 2.5})
    found(tmp_path, (tmp_path / "one.json").read_text(), "--t4=two.json")
    assert t4(tmp_path / "two.json") == t4(tmp_path / "one.json")


def test_replays_results_of_version_1(tmp_path):
    result = found(tmp_path, (Path(__file__).parent / "results_1.json").read_text())
    assert result["best"] == {"parameters": {"n": 2}, "time_ms": 2}
    assert (result["points"], result["failures"]["runtime"]) == (3, 1)


def test_reads_each_way_in_which_a_cache_marks_a_failure(tmp_path):
    marks = [
        {"time": "CompilationFailedConfig"},
        {"time": "RuntimeFailedConfig"},
        {"time": 0.1, "__error__": "RuntimeFailedConfig"},
        {"energy": "RuntimeFailedConfig"},
        {"time": 1e20},
        {"time": float("inf")},
        {"__error__": "InvalidConfig"},
        {"time": 3},
    ]
    result = found(tmp_path, cache([{**POINTS[i], **mark} for i, mark in enumerate(marks)]))
    assert result["failures"] == {"compile": 1, "runtime": 5, "timeout": 0, "correctness": 0}
    assert (result["points"], result["best"]) == (7, {"parameters": POINTS[7], "time_ms": 3})


def test_a_repeated_point_has_the_mean_time_unless_it_ever_failed(tmp_path):
    rows = [row({"n": 1}, 1), row({"n": 2}, 2), row({"n": 2}, 4), row({"n": 3}, 3.5)]
    rows += [row({"n": 1}, 1, invalidity="correctness"), row({"n": 1}, 1)]
    assert found(tmp_path, {"results": rows})["best"] == {"parameters": {"n": 2}, "time_ms": 3}


def test_the_quoted_values_of_ktt_are_numbers(tmp_path):
    document = {"metadata": {"autotuner": "KTT"}, "results": [row({"n": "32", "m": "a"}, 1)]}
    assert found(tmp_path, document)["best"]["parameters"] == {"n": 32, "m": "a"}


def test_labels_stay_as_they_are_but_do_not_command_the_terminal(tmp_path):
    point = {"a": 'NaN\\" -Infinity\x1b[2J', "b": [1, 2]}
    best = found(tmp_path, {"results": [row(point, 1)]})["best"]
    assert best["parameters"] == {**point, "b": "[1,2]"}
    assert "Infinity?[2J" in run(LULL, "tune", "--replay", tmp_path / "space").stdout


def test_says_that_it_goes_by_time_whatever_the_objective(tmp_path):
    assert "objective is 'energy'" in replay(tmp_path, cache(objective="energy")).stderr
    assert not replay(tmp_path, cache()).stderr


SCORED = row({"n": 1}, 1, objectives=["score"], measurements=[{"name": "score", "value": 1}])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, 'neither T4\'s "results"'),
        ({"ConfigurationSpace": {}}, "leave out --replay"),
        ({"results": []}, "records no point"),
        ({"results": [1]}, "results[0].configuration"),
        ({"results": [SCORED]}, "results[0] has no time, and a replay cannot go by 'score'"),
        ({"results": [row({"n": 1}, 1), row({"m": 1}, 1)]}, "results[1] has no value for n"),
        ({"results": [row({"n": 1}, 1), row({"n": 1, "m": 1}, 1)]}, "has more parameters"),
        ({"results": [row({"n": 1}, 1, "hours")]}, "unknown unit 'hours'"),
        ({"results": [row({"n": 1}, 1, invalidity="odd")]}, "invalidity 'odd'"),
        ({"cache": {}}, "tune_params_keys"),
        (cache([POINTS[0]]), 'cache["0"] has no time'),
        (cache()[:-9], f"line {len(POINTS) + 1}, column"),
        (json.dumps(results())[:-2], "not JSON"),
        (gzip.compress(cache().encode()), "it is compressed"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "",
)
def test_names_what_is_wrong_with_a_file(tmp_path, data, message):
    assert message in replay(tmp_path, data, status=2).stderr


def sheet(header, count=24):
    """`a` and `b` fill a grid. Other columns follow from them, as their names say."""
    dice = random.Random(2)
    lines = [header]
    for i in range(count):
        known = {"a": i // 4, "b": i % 4, "time_ms": 100 - i, "regs": 32 + i % 3, "gpu": "X"}
        known |= {"spin_time": i % 4, "time_tile": i // 4, "Temperature (C)": 60 + i % 2}
        lines.append(",".join(str(known.get(name, dice.random())) for name in header.split(",")))
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("header", "parameters"),
    [
        ("a,b,time_ms,compile_time,GFLOP/s", "a,b"),
        ("compileTime,a,GB/s,b,time_ms", "a,b"),
        ("time_ms,a,b,Temperature (C),score", "a,b"),
        ("a,score,b,time_ms,regs", "a,b"),
        ("a,time_ms,regs,b,gpu", "a,b,gpu"),
        ("time_tile,spin_time,time_ms,energy", "time_tile,spin_time"),
        ("spin_time,a,time_ms", "spin_time,a"),
        ("a,b,regs,time_ms", "a,b,regs"),
        ("rate,decay,b,time_ms,score", "rate,decay,b"),
        ("delay_ms,time_ms,compile_time", "delay_ms"),
    ],
)
def test_columns_that_measure_are_not_parameters(tmp_path, header, parameters):
    done = replay(tmp_path, sheet(header))
    result = json.loads(done.stdout)
    assert ",".join(result["best"]["parameters"]) == parameters
    assert (result["points"], result["best"]["time_ms"]) == (24, 77)
    others = [name for name in header.split(",") if name not in [*parameters.split(","), "time_ms"]]
    assert f"parameters: {', '.join(others)} (" in done.stderr if others else not done.stderr


def test_a_few_rows_of_a_large_space_keep_a_parameter_after_the_time(tmp_path):
    text = "a,b,time_ms,pad\n" + "".join(f"{i},{i * 7 % 9},{i + 1},{i % 2}\n" for i in range(9))
    assert found(tmp_path, text)["best"]["parameters"] == {"a": 0, "b": 0, "pad": 0}


def test_measurements_may_be_missing_or_very_many(tmp_path):
    rows = "".join(f"{i // 300},{i % 300},{i + 1},{i}.5\n" for i in range(70000))
    result = found(tmp_path, f"a,b,time_ms,energy\n{rows}999,1,fail,\n", "--evaluations=1")
    assert result["points"] == 70001 and list(result["best"]["parameters"]) == ["a", "b"]


def test_a_measurement_does_not_hide_a_point_with_two_times(tmp_path):
    text = "a,time_ms,compile_time\n1,1,80.5\n2,2,70.5\n1,3,60.5"
    assert "lines 2 and 4" in replay(tmp_path, text, status=2).stderr


def test_the_user_can_name_the_parameters(tmp_path):
    text = sheet("a,b,regs,time_ms,energy")
    done = replay(tmp_path, text, "--parameters=b, energy")
    assert list(json.loads(done.stdout)["best"]["parameters"]) == ["b", "energy"]
    assert not done.stderr
    assert "'c', which is no column" in replay(tmp_path, text, "--parameters=a,c", status=2).stderr
    assert "two times" in replay(tmp_path, text, "--parameters=a", status=2).stderr
    assert "for CSV" in replay(tmp_path, cache(), "--parameters=a", status=2).stderr
