"""Ranks that share one core."""

import os

from harness import lull, summary


def test_waits_keep_returning_to_the_engine(debian_mpi):
    """Most begin with plain yields, but one in 33 must check that those still help."""
    mpi = debian_mpi
    # As under a batch system, Open MPI does not know that it is oversubscribed.
    env = {**mpi.env, "OMPI_MCA_mpi_yield_when_idle": "0"}
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    result = lull(*mpi.launch(2), *one_core, mpi.user, "rally", env=env)
    assert summary(result).waits > 100
