"""The records that jobs leave."""

import os
import resource
import shutil
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import BIN, LIB, LULL, STANDIN, lull, run, start
from ledgers import CUDA_JOB, HOOK, as_root, each_way, line, only, records, savings, under_lull

ALICE, BOB, ADMIN, USERS, ADMINS = 61001, 61002, 61003, 61100, 61101


@each_way
def test_a_job_leaves_one_record_without_its_arguments(debian_mpi, tmp_path, way):
    env = {**debian_mpi.env, "LULL_LEDGER": "new/ledger", "SLURM_JOB_ID": "4242"}
    under_lull(way, *debian_mpi.launch(3), debian_mpi.user, "late_sender", env=env, cwd=tmp_path)
    (file,) = (tmp_path / "new/ledger").iterdir()
    assert "late_sender" not in file.read_text()
    (record,) = records(file.parent)
    expected = {"uid": str(os.geteuid()), "job": "4242", "program": debian_mpi.user.name}
    expected |= {"runtimes": "MPI", "processes": "3", "ended": "yes", "host": os.uname().nodename}
    assert record.items() >= expected.items()
    assert file.name.startswith(time.strftime("%Y-%m-", time.gmtime(int(record["start"]))))


@only("mpich")
def test_one_lull_run_for_each_rank_leaves_one_record(debian_mpi, tmp_path):
    rank = [LULL, "run", "--ledger", tmp_path, debian_mpi.user, "late_sender"]
    run(*debian_mpi.launch(3), *rank, env=debian_mpi.env)
    assert [record["processes"] for record in records(tmp_path)] == ["3"]
    assert len(list(tmp_path.iterdir())) == 1


@each_way
def test_the_cpu_time_is_what_the_kernel_counted(tmp_path, way):
    job = ["bash", "-c", '"$@"; times', "bash", *CUDA_JOB]
    result = under_lull(way, *job, env={"LULL_LEDGER": str(tmp_path), "LULL_WAIT": "spin"})
    used = sum(float(word[2:-1]) for word in result.stdout.split()[-2:])
    (record,) = records(tmp_path)
    assert float(record["cpu_s"]) == pytest.approx(used, rel=0.2, abs=0.02)
    assert float(record["saved_s"]) == 0 < float(record["spun_s"]) <= float(record["cpu_s"])


@each_way
@only("mpich")
def test_a_killed_job_has_a_record(debian_mpi, tmp_path, way):
    env = {**debian_mpi.env, "LULL_LEDGER": str(tmp_path)}
    under_lull(way, *debian_mpi.launch(2), debian_mpi.user, "killed", env=env, status=None)
    assert [record["program"] for record in records(tmp_path)] == [debian_mpi.user.name]


@only("mpich")
def test_a_running_job_keeps_its_one_record_up_to_date(debian_mpi, tmp_path):
    job = [*debian_mpi.launch(2), debian_mpi.build("../../bench/mpi_load.c"), "idle", 600_000]
    with start(LULL, "run", "--ledger", tmp_path, *job, env=debian_mpi.env) as running:
        try:
            while not any(float(record["wall_s"]) > 0.5 for record in records(tmp_path)):
                assert running.poll() is None
                time.sleep(0.05)
            assert [record["ended"] for record in records(tmp_path)] == ["no"]
        finally:
            running.send_signal(signal.SIGTERM)
            running.communicate()
    assert len(records(tmp_path)) == 1


@only("mpich")
def test_ranks_that_sleep_on_one_core_do_not_spin(debian_mpi, tmp_path):
    job = ["taskset", "-c", min(os.sched_getaffinity(0)), *debian_mpi.launch(3)]
    lull(*job, debian_mpi.build("mpi_worker.c"), flags=["--ledger", tmp_path], env=debian_mpi.env)
    (record,) = records(tmp_path)
    assert float(record["spun_s"]) < 0.3 < float(record["saved_s"])


@only("mpich")
def test_a_rank_that_skips_exits_handlers_is_counted(debian_mpi, tmp_path):
    job = [*debian_mpi.launch(1), debian_mpi.build("mpi_worker.c")]
    under_lull("preload", *job, env={**debian_mpi.env, "LULL_LEDGER": str(tmp_path)})
    (record,) = records(tmp_path)
    assert float(record["cpu_s"]) >= 0.2


def test_jobs_at_once_lose_no_record(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: lull("true", flags=["--ledger", tmp_path]), range(64)))
    found = savings(tmp_path)
    assert (found["jobs"], found["passed_over"]) == (64, 0)


def test_any_name_stays_one_word(tmp_path):
    name = "a b=%41\nlull-ledger=1 \u00e9"
    program = shutil.copy(CUDA_JOB[0], tmp_path / name)
    env = {**STANDIN, "PBS_JOBID": "1 2\n3"}
    lull(program, *CUDA_JOB[1:], flags=["--ledger", tmp_path / "ledger"], env=env)
    assert [(r["program"], r["job"]) for r in records(tmp_path / "ledger")] == [(name, "1 2\n3")]
    assert savings(tmp_path / "ledger")["programs"][0]["program"] == name.replace("\n", "?")


@each_way
@pytest.mark.parametrize("value", ["off", ""])
def test_a_user_may_keep_no_record(tmp_path, way, value):
    (tmp_path / "site").write_text(f"ledger = {tmp_path}")
    env = {"LULL_SITE_CONFIG": str(tmp_path / "site"), "LULL_LEDGER": value}
    under_lull(way, *CUDA_JOB, env=env, cwd=tmp_path)
    assert os.listdir(tmp_path) == ["site"]


@each_way
def test_a_sites_missing_folder_stops_no_job(tmp_path, way):
    (tmp_path / "site").write_text(f"ledger = {tmp_path}/missing")
    result = under_lull(way, *CUDA_JOB, env={"LULL_SITE_CONFIG": str(tmp_path / "site")})
    assert "results=" in result.stdout and os.listdir(tmp_path) == ["site"]
    assert "no record of this job" in result.stderr if way == "run" else not result.stderr


@as_root
@each_way
def test_a_full_folder_stops_no_job(tmp_path, way):
    if run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("needs the right to make namespaces")
    script = 'mount -t tmpfs -o size=4k none "$0"; head -c 4096 /dev/zero >"$0/.full"; exec "$@"'
    job = [LULL, "run", *CUDA_JOB] if way == "run" else CUDA_JOB
    full = ["unshare", "--mount", "sh", "-ec", script, tmp_path, "env", f"LULL_LEDGER={tmp_path}"]
    result = under_lull("preload", *full, *job)
    assert "results=" in result.stdout
    assert "No space left" in result.stderr if way == "run" else not result.stderr


@each_way
def test_a_limit_on_file_size_stops_no_job(tmp_path, way):
    env, most = {"LULL_LEDGER": str(tmp_path)}, 8 << 20
    under_lull(way, *CUDA_JOB, env=env)
    os.truncate(next(tmp_path.iterdir()), most)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))  # noqa: E731
    under_lull(way, *CUDA_JOB, env=env, preexec_fn=limit)
    assert savings(tmp_path)["jobs"] == 2


@pytest.mark.parametrize("plant", [os.symlink, os.link, lambda _, name: os.mkfifo(name)])
def test_what_stands_under_its_name_is_left_alone(tmp_path, plant):
    ledger, other = tmp_path / "ledger", tmp_path / "other"
    other.write_text("")
    lull("true", flags=["--ledger", ledger])
    (usual,) = ledger.iterdir()
    usual.unlink()
    plant(other, usual)
    lull("true", flags=["--ledger", ledger])
    assert other.read_text() == "" and savings(ledger)["jobs"] == 1


@pytest.fixture
def public():
    """A folder that other users can reach, with Lull and a job in it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "lib/lull").mkdir(parents=True)
        (folder / "bin").mkdir()
        for file in (HOOK, HOOK.with_name("signal-witness")):
            shutil.copy(file, folder / "lib/lull")
        for file in (LULL, BIN / "cuda_user", LIB / "libcuda.so.1"):
            shutil.copy(file, folder / "bin")
        run("chmod", "-R", "a+rX", folder)
        yield folder


@as_root
@pytest.mark.parametrize(("mode", "admin_reads"), [(0o3773, True), (0o1777, False)])
def test_users_neither_read_nor_change_each_others_records(public, mode, admin_reads):
    ledger = public / "ledger"
    ledger.mkdir()
    os.chown(ledger, 0, ADMINS)
    ledger.chmod(mode)

    def as_user(user, *command, **options):
        groups = {"group": USERS, "extra_groups": [ADMINS] * (user == ADMIN)}
        env = {"LD_LIBRARY_PATH": str(public / "bin"), "LULL_LEDGER": str(ledger)}
        return run(*command, user=user, **groups, env=env, cwd=public, **options)

    for user, umask in ((ALICE, 0), (BOB, 0o77), (ALICE, 0)):
        as_user(user, "bin/lull", "run", "bin/cuda_user", *CUDA_JOB[1:], umask=umask)
    alices, bobs = sorted(ledger.iterdir())
    for attempt in ('cat "$0"', 'echo >>"$0"', 'rm -f "$0"', 'mv "$0" "$0.old"'):
        assert as_user(BOB, "sh", "-c", attempt, alices, status=None).returncode
    seen = as_user(ADMIN, "bin/lull", "savings", ledger).stdout
    assert ("in 3 jobs" in seen) == admin_reads

    as_user(BOB, "tee", "-a", bobs, text=line(uid=ALICE))
    assert {u["user"]: u["jobs"] for u in savings(ledger)["users"]} == {f"{ALICE}": 2, f"{BOB}": 2}
