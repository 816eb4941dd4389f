"""One summary, and one job in the ledger, for ranks on two hosts."""

import pytest
from harness import LULL, run, summary
from hosts import INSIDE, two_hosts
from ledgers import only, records, savings, under_lull


def on_two_hosts(mpi, folder, before, after, *job, **options):
    where, env = two_hosts(folder, hydra=mpi.hydra)
    return run(*INSIDE, *before, *mpi.launch(2), *where, *after, *job, env=env, **options)


@pytest.mark.parametrize("place", ["before", "after"])
def test_one_summary(debian_mpi, tmp_path, place):
    flag = "--ledger" if debian_mpi.hydra == (place == "after") else "--out"
    shared = tmp_path / "shared"
    prefix = [LULL, "run", flag, shared, "--"]
    prefixes = (prefix, []) if place == "before" else ([], prefix)
    result = on_two_hosts(debian_mpi, tmp_path, *prefixes, debian_mpi.user, "point_to_point")
    assert summary(result).processes == 2
    assert "2 hosts" in result.stderr and "covers" not in result.stderr
    assert not list(shared.glob(".hosts*"))
    if flag == "--ledger":
        assert sorted(record["host"] for record in records(shared)) == ["10.77.0.1", "far"]
        assert savings(shared)["jobs"] == 1


@only("mpich")
def test_each_host_prints_where_the_folder_is_not_shared(debian_mpi, tmp_path):
    own = ["sh", "-c", f'exec {LULL} run --ledger "{tmp_path}/$(hostname)" -- "$@"', "sh"]
    result = on_two_hosts(debian_mpi, tmp_path, [], own, debian_mpi.user, "point_to_point")
    assert result.stderr.count("covers 1 of 2 ranks") == 2


@only("openmpi")  # MPICH's launcher kills every `lull run` at once.
def test_a_failed_job_has_a_summary(debian_mpi, tmp_path):
    prefix = [LULL, "run", "--ledger", tmp_path / "shared", "--"]
    result = on_two_hosts(debian_mpi, tmp_path, [], prefix, debian_mpi.user, "killed", status=None)
    assert "without finalizing" in result.stderr


def test_a_bare_preload_counts_one_job(debian_mpi, tmp_path):
    preload = under_lull("preload", "sh", "-c", 'echo "$LD_PRELOAD"').stdout.strip()
    bare = ["env", f"LD_PRELOAD={preload}", f"LULL_LEDGER={tmp_path}/shared"]
    on_two_hosts(debian_mpi, tmp_path, [], bare, debian_mpi.user, "point_to_point")
    found = savings(tmp_path / "shared")
    assert (found["records"], found["jobs"]) == (2, 1)
