"""`lull compare` with real MPI libraries: the preset, and --explain."""

import json
import shlex

import pytest
from harness import LULL, run

LATE_RANK = """
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sleep(rank ? 0 : atoi(argv[1]));
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
"""


@pytest.fixture
def late_by(debian_mpi, tmp_path):
    """Makes the command in which rank 0 comes to a barrier late, by whole seconds."""
    source = tmp_path / "late_rank.c"
    source.write_text(LATE_RANK)
    words = [*debian_mpi.launch(2), debian_mpi.build(str(source))]
    return lambda seconds: shlex.join(map(str, [*words, seconds]))


def test_the_preset_fits_the_launcher_and_every_setting_runs(debian_mpi, late_by):
    options = ["--preset", "mpi", "--runs", 2, "--warmup", 0, "--json"]
    result = run(LULL, "compare", *options, late_by(0), env=debian_mpi.env)
    baseline, *others = (each["environment"] for each in json.loads(result.stdout)["variants"])
    assert baseline == {} and {len(each) for each in others} == {1}
    names = {name for each in others for name in each}
    assert ("UCX_RNDV_THRESH" in names) == (debian_mpi.name == "mpich")
    assert ("OMPI_MCA_mpi_yield_when_idle" in names) == (debian_mpi.name == "openmpi")


def test_explain_names_the_call_that_waits(debian_mpi, late_by, tmp_path):
    options = ["--runs", 2, "--warmup", 0, "--json", "--out", tmp_path / "profiles"]
    sides = [late_by(0), late_by(1)]
    result = run(LULL, "compare", *options, *sides, env=debian_mpi.env)
    changes = json.loads(result.stdout)["comparisons"][0]["changes"]
    largest = next(change for change in changes if change["name"].startswith("MPI_"))
    assert largest["name"] == "MPI_Barrier" and largest["change_s"] > 0
    assert sorted(path.name for path in (tmp_path / "profiles").iterdir()) == ["1", "2"]


def test_explain_without_calls_says_so_and_leaves_nothing(tmp_path):
    options = ["--explain", "--runs", 2, "true", "true"]
    result = run(LULL, "compare", *options, env={"TMPDIR": str(tmp_path)})
    assert "made no MPI or GPU call" in result.stdout
    assert not list(tmp_path.iterdir())
