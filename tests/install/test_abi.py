"""The library keeps the ABI that `./dev abi` recorded."""

import gzip
import platform
import shutil

import pytest
from harness import BUILD, ROOT, run

HERE = ROOT / "tests/install"
pytestmark = pytest.mark.skipif(
    not shutil.which("abidiff") or platform.machine() != "x86_64",
    reason="needs libabigail, on the architecture of the record",
)


def compare(folder, record):
    (folder / "released.abi").write_text(record)
    options = ["--no-added-syms", "--exported-interfaces-only", "--drop-private-types"]
    options += ["--headers-dir2", ROOT / "include/lull"]
    return run("abidiff", *options, folder / "released.abi", BUILD / "lib/liblull.so", status=None)


@pytest.fixture(scope="module")
def released():
    return gzip.decompress((HERE / "liblull.abi.gz").read_bytes()).decode()


def test_nothing_was_removed_or_changed(tmp_path, released):
    result = compare(tmp_path, released)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("now", "then"),
    [("lull_now", "lull_gone"), ("layout-offset-in-bits='64'", "layout-offset-in-bits='96'")],
)
def test_a_planted_break_is_found(tmp_path, released, now, then):
    assert compare(tmp_path, released.replace(now, then)).returncode & 4
