"""Ranks that share cores."""

import os

import pytest
from harness import lull, summary


def test_waits_keep_returning_to_the_engine(debian_mpi):
    """Most begin with plain yields, but one in 33 must check that those still help."""
    mpi = debian_mpi
    # As under a batch system, Open MPI does not know that it is oversubscribed.
    env = {**mpi.env, "OMPI_MCA_mpi_yield_when_idle": "0"}
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    result = lull(*mpi.launch(2), *one_core, mpi.user, "rally", env=env)
    assert summary(result).waits > 100


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize("flags", [[], ["--spread", "off"], ["--wait", "yield"]], ids=str)
@pytest.mark.alone
def test_huddled_ranks_are_evened_out_and_keep_their_affinity(debian_mpi, flags):
    mpi = debian_mpi
    two_cores = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
    result = lull(*mpi.launch(4), *two_cores, mpi.user, "huddle", env=mpi.env, flags=flags)
    assert ("evened out" in result.stderr) == (not flags), result.stderr
