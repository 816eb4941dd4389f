"""The manual's links lead somewhere, and its flags exist."""

import re

import pytest
from harness import LULL, ROOT, run

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("apps/*/docs/*.md")),
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    """The file and the anchor of each link within the project."""
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    return [((page.parent / (name or page.name)).resolve(), anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@each_page
def test_flags_are_those_of_the_help(page):
    command = (
        r"\blull (run|top|report|savings|doctor|compare|tune|bench (?:wait|mpi|threads|atomics))\b"
    )
    for name, rest in re.findall(command + r"((?:(?! -- )[^`'#\n])*)", page.read_text()):
        known = re.findall(r"^  (--[-\w]+)", run(LULL, *name.split(), "--help").stdout, re.M)
        assert set(re.findall(r" (--\w[-\w]*)", rest)) <= set(known), f"lull {name}{rest}"


@each_page
def test_named_source_files_exist(page):
    path = r"`((?:src|apps|tests|tools|bench|examples|packaging)/[-\w./]+)[` ]"
    names = [name for name in re.findall(path, page.read_text()) if not re.search("API|NAME", name)]
    assert [name for name in names if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()
