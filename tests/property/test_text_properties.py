"""Users' text stays text on its way through CSV, profiles, JSON and HTML; figures add up."""

import collections
import csv
import io
import json
import re
import sys
from html.parser import HTMLParser

from harness import LULL, ROOT, by_name, report, run
from seeded import as_saved, awkward_text, cases
from tune.tuning import t4

sys.path.append(str(ROOT / "tools"))
from made_up_run import CALLS, call, chunk, header


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = collections.Counter(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1

    def handle_data(self, data):
        self.text += data


def label(rng, number):
    return f"x{awkward_text(rng, 3)}{number}"


def as_csv(rng, rows):
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=rng.choice(",;\t|"), quoting=quoting).writerows(rows)
    return as_saved(rng, text.getvalue().splitlines())


def test_a_recorded_space_comes_back_row_for_row(tmp_path):
    space, results, page = (tmp_path / name for name in ("space.csv", "t4.json", "page.html"))
    for rng in cases(20):
        names, labels = ([label(rng, i) for i in range(count)] for count in (2, 4))
        numbers = [rng.choice([-3, 0.25, 1e-7, 12]) * i for i in (1, 7, 11)]
        rows = [[text, n, rng.randrange(1, 999) / 4] for text in labels for n in numbers]
        space.write_bytes(as_csv(rng, [[*names, "time_ms"], *rng.sample(rows, len(rows))]))
        run(LULL, "tune", "--replay", space, "--t4", results, "--html", page)
        found = [
            [*(each["configuration"][name] for name in names), each["measurements"][0]["value"]]
            for each in t4(results)
        ]
        assert sorted(found) == sorted(rows)
        shown = Page(page)
        assert "script" not in shown.tags and all(text in shown.text for text in names + labels)


def write_run(rng, folder, names):
    """Returns each call's count and time over all processes and threads."""
    counts, times = collections.Counter(), collections.Counter()
    folder.mkdir()
    for rank in range(rng.randint(1, 5)):
        body = b""
        for _ in range(rng.randint(1, 8)):
            name, count, each_ns = rng.choice(names), rng.randint(1, 999), rng.randint(1, 999)
            body += chunk(CALLS, call(name, 1, count, each_ns), thread=rng.randint(1, 3))
            counts[name] += count
            times[name] += count * each_ns
        (folder / f"{rank}.lull").write_bytes(header(rank, 5, 10**9, len(body)) + body)
    return counts, times


def totals(calls):
    rows = by_name(calls).items()
    return (
        {name: row["count"] for name, row in rows},
        {name: round(row["total_s"] * 1e9) for name, row in rows},
    )


def test_a_report_adds_up_each_call_under_its_own_name(tmp_path):
    page = tmp_path / "page.html"
    for number, rng in enumerate(cases(20)):
        names = [label(rng, i) for i in range(6)]
        first, second = tmp_path / f"{number}a", tmp_path / f"{number}b"
        before, after = write_run(rng, first, names), write_run(rng, second, names)
        document = report(first)
        assert totals(document["calls"]) == before
        for process in document["processes"]:
            threads = [thread["tid"] for thread in process["threads"]]
            assert len(set(threads)) == len(threads)
        for change in report(first, second)["changes"]:
            counts = before[0][change["name"]], after[0][change["name"]]
            assert (change["count_before"], change["count_after"]) == counts
        run(LULL, "report", first, "--html", page)
        data = json.loads(re.search(r"const run = (.*);\n", Page(page).text)[1])
        assert totals(data["calls"])[0] == before[0]
