"""bench/picture.py puts each result in its place, and refuses what is not a result."""

import json
import sys
from xml.etree import ElementTree

import pytest
from harness import ROOT, run

PICTURE = [sys.executable, ROOT / "bench/picture.py"]
DEVICE = "<b>GPU</b> & co"


def results(speed=0.5):
    figures = {"stock": (1, 1), "blocking": (speed, 0.5), "lull": (1, 0)}
    ways = [{"name": n, "speed_ratio": s, "cpu_cores": c} for n, (s, c) in figures.items()]
    cases = [{"name": name, "ways": ways} for name in ("2ms", "shared:2ms")]
    return json.dumps({"format": 1, "devices": [{"api": "cuda", "name": DEVICE, "cases": cases}]})


def place(panel, way):
    transform = panel.find(f"*[@class='{way}']").get("transform")
    return tuple(map(float, transform.removeprefix("translate(").rstrip(")").split()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_marks_lie_at_their_figures(tmp_path, encoding):
    (tmp_path / "in.json").write_text(results() + "\r\n", encoding)
    svg = ElementTree.fromstring(run(*PICTURE, tmp_path / "in.json").stdout)
    assert DEVICE in svg.find("{*}title").text
    (panel,) = svg.findall("{*}g")
    stock, blocking, lull = (place(panel, way) for way in ("stock", "blocking", "lull"))
    assert lull[0] < blocking[0] == (lull[0] + stock[0]) / 2
    assert lull[1] == stock[1] < blocking[1] == float(panel.find("{*}rect").get("height"))


@pytest.mark.parametrize(
    ("text", "api", "cause"),
    [
        ("", "cuda", "Expecting value"),
        ("[]", "cuda", "is not from `lull bench wait --json`"),
        ('{"format": 2}', "cuda", "its format is 2"),
        (results(), "opencl", "no opencl results"),
        (results(speed=float("nan")), "cuda", "speed_ratio cannot be nan"),
        (" " * (2 << 20), "cuda", "over 1 MiB"),
    ],
    ids=["empty", "other", "newer", "api", "nan", "large"],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, text, api, cause):
    (tmp_path / "in.json").write_text(text)
    result = run(*PICTURE, tmp_path / "in.json", api, status=1)
    assert cause in result.stderr
    assert not result.stdout


def test_the_readmes_picture_is_what_its_results_give():
    picture = ROOT / "docs/speed-against-cpu.svg"
    assert run(*PICTURE, picture.with_suffix(".json")).stdout == picture.read_text()
