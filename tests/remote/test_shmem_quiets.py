"""The OpenSHMEM hook's shortcut for quiets."""

from harness import LULL, OPEN_SHMEM, ROOT, WITNESS, run, slept
from remote_jobs import OSHRUN, job, need


def test_quiets_sleep_again_once_one_has_had_to_wait(tmp_path):
    need(OSHRUN)
    program = tmp_path / "program"
    run("oshcc", "-O2", ROOT / "tests/remote/shmem_quiets.c", "-o", program)
    # Only PE 0 has Lull, and it waits long nowhere but in its quiets.
    command = [LULL, "run", "--", program, ":", "-n", 1, program]
    result = job(OSHRUN, 1, *command, env=OPEN_SHMEM | WITNESS)
    assert result.stdout == "200000 4\n"
    assert slept(result)
