"""Passwords in a command's arguments and variables stay with the recording's owner."""

import gzip
import json
import shutil
import stat

import pytest
from harness import BIN, LULL, ROOT, STANDIN, lull, report, run

SECRET = "hunter2"
VARIABLES = {"NCCL_PROXY": f"me:{SECRET}@proxy", "UCX_TLS": "self"}


def record(folder, title, variables=VARIABLES):
    command = ["bash", "-c", 'exec -a "$0" "$@"', title, BIN / "cuda_user", "v13", "bad_handle"]
    lull(*command, flags=["--out", folder, "--log-calls"], env={**STANDIN, **variables}, umask=0)
    return folder


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def every_form(folder, other, page, *flags):
    forms = [[], ["--json"], [other]]
    texts = [run(LULL, "report", folder, *form, *flags).stdout for form in forms]
    run(LULL, "report", folder, "--html", page, *flags, umask=0)
    return [*texts, page.read_text()]


def test_a_recording_is_its_owners_alone(tmp_path):
    folder = record(tmp_path / "run", "app")
    assert mode(folder) == 0o700
    assert {file.suffix: mode(file) for file in folder.iterdir()} == dict.fromkeys(
        ["", ".lull", ".log"], 0o600
    )


def test_arguments_are_shown_on_request_only(tmp_path):
    folder, other = record(tmp_path / "run", "my app"), record(tmp_path / "other", "app")
    for text in every_form(folder, other, tmp_path / "page"):
        assert "my app" in text
        assert "v13" not in text
    for text in every_form(folder, other, tmp_path / "whole", "--arguments"):
        assert "my app v13 bad_handle" in text
    assert (mode(tmp_path / "page"), mode(tmp_path / "whole")) == (0o666, 0o600)


def test_only_harmless_variables_are_shown_unasked(tmp_path):
    folder = record(tmp_path / "run", "app", {**VARIABLES, "FI_db_Pwd": "never-kept"})
    other = record(tmp_path / "other", "app", {"NCCL_PROXY": "none"})
    text, document, changes, page = every_form(folder, other, tmp_path / "page")
    assert SECRET not in text + document + changes + page
    assert "before only: NCCL_PROXY=(hidden)" in changes
    assert "before only: UCX_TLS=self" in changes
    whole = report(folder, "--arguments")["processes"][0]["variables"]
    assert VARIABLES.items() <= whole.items()
    assert b"never-kept" not in next(folder.glob("*.lull")).read_bytes()


@pytest.mark.parametrize(("title", "shown"), [(f"app --password={SECRET}", "app"), (None, None)])
def test_a_command_of_one_string(tmp_path, title, shown):
    """A title that the program set may hold its arguments; a path with a blank does not."""
    program = shutil.copy(BIN / "guest", tmp_path / "my app")
    command = ["bash", "-c", 'exec -a "$0" "$1"', title or program, program]
    lull(*command, flags=["--out", tmp_path / "run"], env=STANDIN)
    assert report(tmp_path / "run")["processes"][0]["command"] == (shown or str(program))


def test_a_released_recording_keeps_its_arguments_to_itself(tmp_path):
    for packed in (ROOT / "tests/report/version_1").iterdir():
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    name, *arguments = report(tmp_path, "--arguments")["processes"][0]["command"].split()
    assert "pingpong" in arguments
    assert report(tmp_path)["processes"][0]["command"] == name
    assert "pingpong" not in json.dumps(report(tmp_path))
