"""`lull tune --replay`, and the files that a search writes."""

import json
import random
import statistics

import pytest
from harness import LULL, run
from tuning import t4

HEADER = ["block", "tile", "method", "time_ms"]
COSTS = {"direct": 1.4, "shared": 1, "texture": 1.2}


def time_of(block, tile, method):
    if block * tile > 4000 or tile == 6:
        return "fail"
    return f"{COSTS[method] * (1 + abs(block - 192) / 300) * (1 + (tile - 5) ** 2 / 20):.5f}"


ROWS = [
    [str(block), str(tile), method, time_of(block, tile, method)]
    for block in range(16, 1000, 16)
    for tile in range(1, 13)
    for method in COSTS
    if block % 7
]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADER, *ROWS])


def replay(tmp_path, data, *options, status=0):
    path = tmp_path / "space.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return run(LULL, "tune", "--replay", path, "--json", *options, status=status)


def trail(tmp_path, data, *options):
    replay(tmp_path, data, "--evaluations=30", "--t4", tmp_path / "t4.json", *options)
    return t4(tmp_path / "t4.json")


def test_comes_close_to_the_best_in_few_evaluations(tmp_path):
    runs = [replay(tmp_path, CLEAN, "--evaluations=40", f"--seed={seed}") for seed in range(9)]
    results = [json.loads(done.stdout) for done in runs]
    assert {result["evaluations"] for result in results} == {40}
    assert statistics.median(result["best"]["time_ms"] for result in results) == 1
    best = {"parameters": {"block": 192, "tile": 5, "method": "shared"}, "time_ms": 1}
    assert best in [result["best"] for result in results]


def test_sees_only_the_rows_that_it_asked_for(tmp_path):
    seen = trail(tmp_path, CLEAN)
    asked = [[str(value) for value in result["configuration"].values()] for result in seen]
    rows = [row if row[:3] in asked else [*row[:3], "0.001"] for row in ROWS]
    assert trail(tmp_path, "\n".join(map(",".join, [HEADER, *rows]))) == seen
    assert len(seen) == 30 and "runtime" in [result["invalidity"] for result in seen]
    assert trail(tmp_path, CLEAN, "--seed=1") != seen


FORMS = {
    "shuffled": "\n".join(map(",".join, [HEADER, *random.Random(1).sample(ROWS, len(ROWS))])),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n,,,\r\n",
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "quoted": "".join(",".join(f'"{cell}"' for cell in row) + ",\n" for row in [HEADER, *ROWS]),
    "titled": "Measured, once\n\n" + CLEAN.replace("time_ms", " Time_MS ").replace("fail", "FAIL"),
    "time first": "\n".join(",".join([row[3], *row[:3]]) for row in [HEADER, *ROWS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_reads_files_as_people_save_them(tmp_path, form):
    assert trail(tmp_path, FORMS[form]) == trail(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "needs a header"),
        ("a,time_ms\n", "no rows"),
        ("a,a,time_ms\n1,1,1", "two columns are called 'a'"),
        ("a,time_ms\n1,1\n\n2,fast", "line 4: time_ms must be a number"),
        ("a,time_ms\n1,-1", "above 0"),
        ("a,b,time_ms\n1,,1", "line 2 has no value for b"),
        ("a,time_ms\n1,1,1", "more cells"),
        ("a,time_ms\n1,1\n1.0,2", "lines 2 and 3"),
        ('a,time_ms\n1,"1,234"', "thousands or decimals"),
        ("a;time_ms\n2.048;1\n64;0,5", "line 2: the point in '2.048' may mark thousands"),
        ("a;time_ms\n64;0.5\n2,048;1", "line 3: the comma in '2,048' may mark thousands"),
        ('a,time_ms\n"1,1', "not closed"),
        ("PK\3\4\0\0", "not a text file"),
        ("a,time_ms\n1,1".encode("utf-16-le").decode(), "UTF-16 with no byte-order mark"),
    ],
)
def test_names_what_is_wrong_with_a_file(tmp_path, data, message):
    assert message in replay(tmp_path, data, status=2).stderr


@pytest.mark.parametrize("cell", ["1\xa0048\xa0576", "1\u202f048\u202f576,0", "1.048.576"])
def test_reads_grouped_thousands(tmp_path, cell):
    best = json.loads(replay(tmp_path, f"a;time_ms\n64;2000\n{cell};1.250,5").stdout)["best"]
    assert best == {"parameters": {"a": 1048576}, "time_ms": 1250.5}


def test_a_space_of_one_repeated_row_costs_one_evaluation(tmp_path):
    found = json.loads(replay(tmp_path, "a,time_ms\nx,2\nx,2", "--evaluations=9").stdout)
    assert (found["evaluations"], found["best"]["parameters"]) == (1, {"a": "x"})


@pytest.mark.parametrize("option", ["--device=cuda:0", "--timeout=1s", "--samples=3"])
def test_refuses_options_that_would_have_no_effect(tmp_path, option):
    assert "no effect on --replay" in replay(tmp_path, CLEAN, option, status=2).stderr


def test_fails_when_every_row_does(tmp_path):
    assert "none of the 2" in replay(tmp_path, "a,time_ms\n1,fail\n2,fail", status=1).stderr


def test_the_page_plots_each_trial_and_keeps_text_as_text(tmp_path):
    page = tmp_path / "page.html"
    replay(tmp_path, "<i>,time_ms\n<script>,1\nb&c,2\nd,fail", "--html", page)
    text = page.read_text()
    assert "<script>" not in text and "<i>" not in text and "&#60;script&#62;" in text
    assert text.count("<circle") == 6 and text.count('class="failed"') == 2


def test_refuses_outputs_that_would_be_lost_or_destroy_the_input(tmp_path):
    assert "overwrite" in replay(tmp_path, CLEAN, "--t4", tmp_path / "space.csv", status=2).stderr
    assert (tmp_path / "space.csv").read_text() == CLEAN
    twice = ["--t4", tmp_path / "out", "--html", f"{tmp_path}/./out"]
    assert "different files" in replay(tmp_path, CLEAN, *twice, status=2).stderr
    assert not (tmp_path / "out").exists()
    assert (
        "cannot write" in replay(tmp_path, CLEAN, "--html", tmp_path / "no/page", status=2).stderr
    )
