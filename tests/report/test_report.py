"""`lull report` on stored profiles: large runs, damaged files, and the page in a real browser."""

import gzip
import html
import json
import random
import re
import shutil
import sys

import pytest
from harness import BIN, LULL, ROOT, STANDIN, by_name, lull, report, run


def made_up(folder, ranks, events=0):
    run(sys.executable, ROOT / "tools/made_up_run.py", folder, ranks, events)
    return folder


def test_version_1_opens_whole_and_the_straggler_is_named(tmp_path):
    document = report(made_up(tmp_path / "run", 1024))
    assert [process["rank"] for process in document["processes"]] == list(range(1024))
    assert by_name(document["calls"])["MPI_Sendrecv"]["bytes"] == 1024 * 100 * 800
    (finding,) = document["findings"]
    assert re.search("in MPI_Allreduce: .* probably for rank 1,", finding["message"])


def test_a_released_recording_of_version_1_opens(tmp_path):
    """From `lull run --out --trace` on 50 trips of mpi_load's pingpong. Never record it anew."""
    for packed in (ROOT / "tests/report/version_1").iterdir():
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    document = report(tmp_path)
    receives = by_name(document["calls"])["MPI_Recv"]
    assert (receives["count"], receives["bytes"]) == (100, 800)
    assert receives["total_s"] == pytest.approx(0.014807568)
    first, second = document["processes"]
    assert (first["rank"], second["rank"], first["partial"]) == (0, 1, False)
    assert first["mpi_version"].startswith("Open MPI v4.1.4")
    assert [(peer["rank"], peer["sent_bytes"]) for peer in first["peers"]] == [(1, 400)]
    run(LULL, "report", tmp_path, "--perfetto", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert sum(event["name"] == "MPI_Send" for event in events) == 100


def with_sites(folder):
    """Rank 0 is slow in a chain; then ranks 1 and 2 are in a deadlock. Never record it anew."""
    folder.mkdir()
    for packed in (ROOT / "tests/report/version_1_sites").iterdir():
        (folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    return folder


def test_a_released_recording_with_sites_opens(tmp_path):
    document = report(with_sites(tmp_path / "run"))
    named = {finding["id"]: finding.get("ranks") for finding in document["findings"]}
    assert (named["deadlock"], named["root-cause"]) == ([1, 2], [0])
    probes = {s["line"]: s for s in document["sites"] if s["call"] == "MPI_Mprobe"}
    assert {line: (s["count"], s["late_rank"]) for line, s in probes.items()} == {
        10: (60, 0),
        14: (2, None),
    }
    assert [p["pending"][0]["peer"] for p in document["processes"]] == [None, 2, 1]


def test_damage_to_sites_and_boards_never_crashes_it(tmp_path):
    file = with_sites(tmp_path / "run") / "1.lull"
    good, dice = file.read_bytes(), random.Random(1)
    used = [at for at in range(len(good)) if any(good[at - at % 8 : at - at % 8 + 8])]
    for _ in range(100):
        data = bytearray(good)
        for at in dice.sample(used, 20):
            data[at] = dice.choice([0, 1, 127, 128, 255])
        file.write_bytes(data)
        result = run(LULL, "report", file.parent, "--json", "--html", tmp_path / "p", status=None)
        assert "1.lull" in result.stderr if result.returncode else json.loads(result.stdout)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:-1], "is truncated"),
        (lambda data: data[:20], "is truncated"),
        (lambda data: b"", "is truncated"),
        (lambda data: b"%PDF-1.7" + data[8:], "is not a Lull profile"),
        (lambda data: data[:8] + b"\x07" + data[9:], "has format version 7"),
        (lambda data: data[:256] + bytes(8) + data[264:], "is damaged at byte 248"),
    ],
)
def test_a_bad_file_is_named(tmp_path, change, message):
    file = made_up(tmp_path / "run", 2) / "1.lull"
    file.write_bytes(change(file.read_bytes()))
    result = run(LULL, "report", file.parent, status=1)
    assert f"{file} {message}" in result.stderr
    assert result.stdout == ""


def test_random_damage_never_crashes_it(tmp_path):
    file = made_up(tmp_path / "run", 2, 20) / "1.lull"
    good, dice = file.read_bytes(), random.Random(1)
    forms = ["--json", "--html", tmp_path / "page", "--perfetto", tmp_path / "trace"]
    for _ in range(150):
        data = bytearray(good)
        for _ in range(3):
            data[dice.choice([dice.randrange(1000), -dice.randrange(1, 700)])] = dice.randrange(256)
        file.write_bytes(data)
        for form in (forms, []):
            assert run(LULL, "report", file.parent, *form, status=None).returncode in (0, 1)


def test_what_cannot_be_reported(tmp_path):
    assert "holds no profile" in run(LULL, "report", tmp_path, status=1).stderr
    assert "No such file" in run(LULL, "report", tmp_path / "none", status=1).stderr
    folder = made_up(tmp_path / "run", 2)
    assert "--trace" in run(LULL, "report", folder, "--perfetto", tmp_path / "t", status=1).stderr
    assert "No space" in run(LULL, "report", folder, "--html", "/dev/full", status=1).stderr
    assert (
        "name of a profile"
        in run(LULL, "report", folder, "--html", folder / "0.lull", status=1).stderr
    )


def shown(folder, tmp_path):
    """The page's body once a browser has run its script."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    page = tmp_path / "page.html"
    run(LULL, "report", folder, "--html", page)
    assert not re.search(r"(src|href)=|https?:", page.read_text())
    flags = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={tmp_path}/browser"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    dom = run("chromium", *flags, *offline, "--dump-dom", page.as_uri(), timeout=180).stdout
    return dom[dom.index("<main>") : dom.index("</main>")]


@pytest.mark.parametrize("ranks", [2, 256])
def test_the_page_draws_every_figure(tmp_path, ranks):
    body = shown(made_up(tmp_path / "run", ranks, 200), tmp_path)
    for label in ("Time in each process", "Timeline", "Traffic", "Durations of MPI_Other19"):
        assert f'aria-label="{label}"' in body
    assert f"{ranks} processes" in body


def test_the_page_has_sites_lateness_and_processes(tmp_path):
    body = shown(with_sites(tmp_path / "run"), tmp_path)
    for label in ("Where it waited", "Who waited for whom", "Processes"):
        assert f'aria-label="{label}"' in body
    cells = re.findall(r"<td[^>]*>([^<]*)", body)
    at = cells.index("swap.py:10 (&lt;module&gt;)")
    assert (cells[at + 1], cells[at + 2], cells[at + 5]) == ("MPI_Mprobe", "60", "0")
    assert "MPI_Barrier swap.py:15 (&lt;module&gt;)" in cells


def test_names_stay_text_in_the_page(tmp_path):
    name = "<img onerror=alert(1)><!--"
    command = ["bash", "-c", 'exec -a "$0" "$@"', name, BIN / "cuda_user", "v13", "copy"]
    lull(*command, flags=["--out", tmp_path / "run"], env=STANDIN)
    body = shown(tmp_path / "run", tmp_path)
    assert f">{html.escape(name)}</code>" in body
    assert '<td class="">churn&lt;"&lt;/script&gt;"&gt;</td>' in body
