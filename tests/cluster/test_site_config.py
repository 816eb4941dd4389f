"""The site's config file, rules by program name, and opting out."""

import os
import shutil

import pytest
from harness import LULL, STANDIN, lull, run, start
from ledgers import CUDA_JOB, HOOK, each_way, records, under_lull

SHOW = ["sh", "-c", 'echo "$LD_PRELOAD"']


@pytest.fixture
def site(tmp_path):
    """Writes the site's file and the user's, and gives the environment that leads to them."""

    def write(sites, users=""):
        (tmp_path / "lull").mkdir(exist_ok=True)
        (tmp_path / "site").write_text(f"ledger = {tmp_path}\n{sites}")
        (tmp_path / "lull/config").write_text(users)
        return {"LULL_SITE_CONFIG": str(tmp_path / "site"), "XDG_CONFIG_HOME": str(tmp_path)}

    return write


def turns(result):
    """By the driver's own count. It gives turns only where Lull has asked for them."""
    return int(result.stdout.split()[-2])


@each_way
@pytest.mark.parametrize(
    ("sites", "users", "variables", "acts"),
    [
        ("", "", {}, True),
        ("[cuda_*]\ndisable = yes", "", {}, False),
        ("[sh other]\ndisable = yes", "", {}, True),
        ("disable = yes\n[cuda_user]\ndisable = no", "", {}, True),
        ("[cuda_user]\ndisable = yes", "wait = sleep", {}, False),
        ("[cuda_user]\ndisable = yes", "disable = no", {}, True),
        ("[cuda_user]\ndisable = no", "disable = yes", {}, False),
        ("", "disable = no\n[cuda_user]\ndisable = yes", {}, False),
        ("[*]\ndisable = no", "disable = no", {"LULL_DISABLE": "1"}, False),
    ],
)
def test_who_has_the_last_word(site, tmp_path, way, sites, users, variables, acts):
    job = ["sh", "-c", '"$@"; true', "sh", *CUDA_JOB]
    result = under_lull(way, *job, env=site(sites, users) | variables)
    assert (turns(result) > 0) == acts
    assert [record["program"] for record in records(tmp_path)] == ["cuda_user"] * acts
    assert ("left cuda_user alone" in result.stderr) == (way == "run" and not acts)
    assert "wait is off" not in result.stderr


def test_a_rule_gives_settings_by_a_link_or_by_its_target(site, tmp_path):
    link = tmp_path / "alias"
    link.symlink_to(CUDA_JOB[0])
    for name in ("alias", "cuda_user"):
        env = site(f"[{name}]\nwait = off") | STANDIN
        assert turns(lull("env", link, *CUDA_JOB[1:], env=env)) == 0
        assert turns(lull("env", link, *CUDA_JOB[1:], env=env, flags=["--wait=auto"])) > 0


def test_a_chosen_file_is_found_from_any_folder(tmp_path):
    (tmp_path / "mine").write_text("[cuda_user]\nwait = off")
    job = ["env", "-C", "/", *CUDA_JOB]
    assert turns(lull(*job, flags=["--config=mine"], cwd=tmp_path, env=STANDIN)) == 0


@each_way
@pytest.mark.parametrize("fault", ["budget = lots", "wiat = spin", "ledger = here", "[oops"])
def test_a_sites_bad_line_stops_no_job(site, tmp_path, way, fault):
    result = under_lull(way, *CUDA_JOB, env=site(fault))
    assert turns(result) > 0 and len(records(tmp_path)) == 1
    assert f"{tmp_path}/site:2: " in result.stderr if way == "run" else not result.stderr


@each_way
def test_a_sites_bad_file_stops_no_job(tmp_path, way):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path / "missing", tmp_path, LULL):
        assert turns(under_lull(way, *CUDA_JOB, env={"LULL_SITE_CONFIG": str(path)})) > 0


def test_a_shared_folder_for_profiles_stops_no_job(site, tmp_path):
    shared = tmp_path / "shared"
    lull(*CUDA_JOB, flags=["--out", shared], env=STANDIN)
    first = sorted(shared.iterdir())
    for env in ({"LULL_OUT": str(shared)}, site(f"out = {shared}\ntrace = on"), site("trace = on")):
        result = lull(*CUDA_JOB, env=env | STANDIN)
        assert turns(result) > 0 and sorted(shared.iterdir()) == first
    with start(LULL, "run", "--out", tmp_path / "busy", "sh", "-c", "echo; read x") as holder:
        holder.stdout.readline()
        assert "unrecorded" in lull("true", env={"LULL_OUT": str(tmp_path / "busy")}).stderr


def test_lull_run_replaces_the_sites_copy(tmp_path):
    other = shutil.copy(HOOK, tmp_path)
    alone = lull(*SHOW).stdout.strip().split(":")
    theirs = " ".join([*alone[:-1], other, "libm.so.6"])
    seen = run(LULL, "run", *SHOW, env={"LD_PRELOAD": theirs}).stdout.strip().split(":")
    assert seen == [*alone[:-1], "libm.so.6", str(HOOK)]


@pytest.mark.parametrize("line", ["out = ~/runs", "out = $HOME/runs", "ledger = /proc/$USER"])
def test_a_shells_shorthand_makes_no_folder(tmp_path, line):
    (tmp_path / "mine").write_text(line)
    options = {"env": {"LULL_CONFIG": "mine"}, "cwd": tmp_path}
    assert "mine:1: no shell reads" in under_lull("run", *CUDA_JOB, status=2, **options).stderr
    assert turns(under_lull("preload", *CUDA_JOB, **options)) > 0
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
