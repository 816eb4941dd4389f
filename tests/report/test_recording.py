"""What `--out`, `--trace` and `--log-calls` record from real programs, and how they fail."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from harness import (
    BIN,
    LIB,
    LULL,
    PROGRAMS,
    STANDIN,
    WITNESS,
    by_name,
    finding_ids,
    lull,
    report,
    run,
    slept,
)

CUDA_USER = [BIN / "cuda_user", "v13"]


def record(mpi, ranks, case, folder, flags=(), env=None, **options):
    command = [*mpi.launch(ranks), mpi.user, case]
    return lull(
        *command, flags=["--out", folder, *flags], env={**mpi.env, **(env or {})}, **options
    )


def test_counts_bytes_and_peers_are_exact(mpi, tmp_path):
    record(mpi, 3, "counted", tmp_path)
    ranks = report(tmp_path)["processes"]
    assert [(p["rank"], p["partial"]) for p in ranks] == [(0, False), (1, False), (2, False)]
    for process in ranks:
        seen = {c["name"]: (c["count"], c["bytes"]) for c in process["calls"]}
        own = {0: {"MPI_Send": (100, 4000)}, 2: {"MPI_Recv": (100, 4000)}}.get(process["rank"], {})
        once = ["Init_thread", "Comm_rank", "Comm_size", "Comm_split", "Comm_free", "Finalize"]
        assert seen == {
            **own,
            **{f"MPI_{name}": (1, 0) for name in once},
            **{f"MPI_Type_{name}": (2, 0) for name in ("contiguous", "commit", "free")},
            "MPI_Iprobe": (5000, 0),
            "MPI_Allgather": (1, 16),
            "MPI_Scatter": (1, 24),
            "MPI_Alltoallv": (1, 12),
            "MPI_Bcast": (2, 24),
            "MPI_Reduce": (1, 8),
        }
        assert by_name(process["calls"])["MPI_Iprobe"]["empty_polls"] == 5000
        assert re.search("MPICH|Open MPI", process["mpi_version"])
    assert [(p["rank"], p["sent_messages"], p["sent_bytes"]) for p in ranks[0]["peers"]] == [
        (2, 100, 4000)
    ]
    assert [p["rank"] for p in ranks[2]["peers"]] == [0]


@pytest.mark.parametrize(
    "case", ["point_to_point", "collectives", "one_sided", "errors", "threads"]
)
def test_recording_everything_changes_no_result(debian_mpi, case, tmp_path):
    stock = run(*debian_mpi.launch(3), debian_mpi.user, case, env=debian_mpi.env)
    assert record(debian_mpi, 3, case, tmp_path, ["--trace", "--log-calls"]).stdout == stock.stdout
    first = report(tmp_path)["processes"][0]
    assert len(first["threads"]) == (4 if case == "threads" else 1)
    assert "MPI_Finalize" in by_name(first["calls"])
    assert len(list(tmp_path.glob("*.log"))) == 3


def test_idle_loops_still_sleep_and_are_timed(debian_mpi, tmp_path):
    command = [*debian_mpi.launch(2), debian_mpi.user, "idle_loops"]
    result = lull(*command, env=debian_mpi.env | WITNESS, flags=["--out", tmp_path])
    waiter = by_name(report(tmp_path)["processes"][1]["calls"])
    assert slept(result)
    assert waiter["MPI_Iprobe"]["polls_per_completion"] > 10
    assert waiter["MPI_Iprobe"]["total_s"] > 0


def test_fortran_and_python_calls_are_counted_once(debian_mpi, tmp_path):
    programs = {"f08": [debian_mpi.build("mpi_user.F90", "-DUSE_F08")]}
    if debian_mpi.name == "openmpi":
        programs["python"] = [sys.executable, PROGRAMS / "mpi_user.py"]
    for name, program in programs.items():
        lull(*debian_mpi.launch(2), *program, flags=["--out", tmp_path / name], env=debian_mpi.env)
        calls = by_name(report(tmp_path / name)["processes"][1]["calls"])
        assert calls["MPI_Recv" if name == "f08" else "MPI_Mrecv"]["count"] == (
            1 if name == "f08" else 2
        )


def test_it_says_who_waited_in_what_for_whom(debian_mpi, tmp_path):
    record(debian_mpi, 2, "late_sender", tmp_path)
    assert finding_ids(report(tmp_path)) == ["waiting", "root-cause", "imbalance"]
    first_line = run(LULL, "report", tmp_path).stdout.splitlines()[0]
    assert re.search(r"in MPI_Recv: rank 1 waited .* mostly for rank 0", first_line)


def test_oversubscription_is_named_first(debian_mpi, tmp_path):
    core = str(min(os.sched_getaffinity(0)))
    command = [*debian_mpi.launch(4), "taskset", "-c", core, debian_mpi.user, "late_sender"]
    lull(*command, flags=["--out", tmp_path, "--wait", "off"], env=debian_mpi.env)
    assert finding_ids(report(tmp_path))[0] == "oversubscribed"


@pytest.mark.alone
def test_a_cpu_quota_is_named_first(debian_mpi, tmp_path):
    group = Path(f"/sys/fs/cgroup/cpu/lull-test-{os.getpid()}")
    if not os.access(group.parent / "cpu.cfs_quota_us", os.W_OK):
        pytest.skip("needs the right to make a version 1 cgroup")
    group.mkdir()
    try:
        (group / "cpu.cfs_quota_us").write_text("30000")
        rank = ["sh", "-c", f'echo $$ > {group}/cgroup.procs; exec "$@"', "sh", debian_mpi.user]
        flags = ["--out", tmp_path, "--wait", "off"]
        lull(*debian_mpi.launch(2), *rank, "late_sender", flags=flags, env=debian_mpi.env)
    finally:
        group.rmdir()
    assert finding_ids(report(tmp_path))[0] == "cpu-quota"


def test_a_slow_provider_is_named_first_where_it_is_in_use(mpi, tmp_path):
    for provider in ("sockets", "tcp"):
        record(mpi, 2, "late_sender", tmp_path / provider, env={"FI_PROVIDER": provider})
        document = report(tmp_path / provider)
        in_use = provider == "sockets" and "ch4:ofi" in document["processes"][0]["mpi_version"]
        assert finding_ids(document)[0] == ("slow-provider" if in_use else "waiting")


def test_a_slowed_call_is_ranked_first(debian_mpi, tmp_path):
    script = f'LD_PRELOAD="$LD_PRELOAD:{LIB}/libprofiler.so" exec "$@"'
    for name, env in (("before", {}), ("after", {"SLOW_RECEIVES": "1", "UCX_LOG_LEVEL": "error"})):
        command = [*debian_mpi.launch(2), "sh", "-c", script, "sh", debian_mpi.user, "counted"]
        lull(*command, flags=["--out", tmp_path / name], env={**debian_mpi.env, **env})
    changes = report(tmp_path / "before", tmp_path / "after")["changes"]
    slowed = by_name(changes)["MPI_Recv"]
    assert (slowed["count_before"], slowed["count_after"], changes[0]["name"]) == (
        100,
        100,
        "MPI_Recv",
    )
    text = run(LULL, "report", tmp_path / "before", tmp_path / "after").stdout
    assert "after only:  UCX_LOG_LEVEL=error" in text


def test_the_log_decodes_filters_and_folds(debian_mpi):
    flags = ["--log-calls", "--log-ranks", "1-1", "--log-names", "mpi_*recv, MPI_Iprobe"]
    command = [*debian_mpi.launch(2), debian_mpi.user, "counted"]
    lines = re.findall(
        r"^lull [\d.]+ (.*)", lull(*command, flags=flags, env=debian_mpi.env).stderr, re.M
    )
    assert len(lines) == 101
    assert re.fullmatch(
        r"rank=1 tid=\d+ MPI_Recv\(buf=0x\w+, count=64, datatype=MPI_DOUBLE, "
        r"source=MPI_ANY_SOURCE, tag=0, comm=0x\w+, status=\{source=1, tag=0\}\) = 0 \(.*s\)",
        lines[0],
    )
    assert "MPI_Iprobe x 5000 found nothing" in lines[-1]


def test_a_killed_job_leaves_a_partial_profile(debian_mpi, tmp_path):
    record(debian_mpi, 2, "killed", tmp_path, ["--trace"], status=None)
    document = report(tmp_path)
    assert "partial" in finding_ids(document)
    assert document["processes"][1]["partial"]
    assert "MPI_Comm_size" in by_name(document["processes"][1]["calls"])


def test_ranks_with_their_own_lull_share_a_folder(debian_mpi, tmp_path):
    command = [
        *debian_mpi.launch(3),
        LULL,
        "run",
        "--out",
        tmp_path,
        "--",
        debian_mpi.user,
        "counted",
    ]
    run(*command, env=debian_mpi.env)
    assert len(report(tmp_path)["processes"]) == 3
    assert "an earlier run" in run(*command, env=debian_mpi.env, status=None).stderr
    assert len(report(tmp_path)["processes"]) == 3


def test_cuda_launches_copies_and_kernels(tmp_path):
    env = {**STANDIN, "NCCL_DEBUG": "WARN", "UCX_SECRET_KEY": "hunter2", "PRIVATE": "hunter2"}
    result = lull(*CUDA_USER, "copy", flags=["--out", tmp_path, "--trace"], env=env)
    assert re.search("events=[02]\n", result.stdout)
    (process,) = report(tmp_path)["processes"]
    seen = {c["name"]: (c["count"], c["bytes"]) for c in process["calls"]}
    assert seen == {"cuLaunchKernel": (30, 0), "cuMemcpyDtoH_v2": (30, 30)}
    (kernel,) = process["kernels"]
    assert (kernel["name"], kernel["count"]) == ('churn<"</script>">', 30)
    assert kernel["total_s"] >= 0.299
    assert process["variables"]["NCCL_DEBUG"] == "WARN"
    assert b"hunter2" not in next(tmp_path.glob("*.lull")).read_bytes()

    run(LULL, "report", tmp_path, "--perfetto", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [e["name"] for e in events[1:]] == ["cuLaunchKernel", "cuMemcpyDtoH_v2"] * 30


def test_launches_are_counted_exactly_and_slow_ones_show_among_brief_ones(tmp_path):
    lull(*CUDA_USER, "many_launches", flags=["--out", tmp_path], env=STANDIN)
    (process,) = report(tmp_path)["processes"]
    (launches,), (kernel,) = process["calls"], process["kernels"]
    assert launches["count"] == kernel["count"] == 60000
    assert 60000 - 15 < sum(bucket["count"] for bucket in launches["histogram"]) <= 60000
    # Of the 400 slow launches, a few pass untimed before the first is seen.
    assert sum(b["count"] for b in launches["histogram"] if b["below_ns"] > 1e6) >= 280
    assert launches["total_s"] >= 0.280 + 59600 * 2e-6


@pytest.mark.parametrize("case", ["capture", "forks", "threads", "query_loop"])
def test_recording_cuda_changes_no_result(case, tmp_path):
    stock = run(*CUDA_USER, case, env=STANDIN).stdout.split()[0]
    assert lull(*CUDA_USER, case, flags=["--out", tmp_path], env=STANDIN).stdout.split()[0] == stock
    launches = {"capture": 90, "forks": 60, "threads": 120, "query_loop": 30}[case]
    assert by_name(report(tmp_path)["calls"])["cuLaunchKernel"]["count"] == launches


@pytest.mark.skipif(not (BIN / "opencl_user").exists(), reason="built without OpenCL")
def test_opencl(tmp_path):
    lull(BIN / "opencl_user", flags=["--out", tmp_path])
    document = report(tmp_path)
    assert by_name(document["calls"])["clEnqueueMapBuffer"]["bytes"] == 13 * 4
    assert by_name(document["kernels"])["churn"]["count"] == 13 * 8
    assert by_name(document["kernels"])["churn"]["samples"] > 0


def test_the_timeline_stops_at_its_limit(debian_mpi, tmp_path):
    load = debian_mpi.build("../../bench/mpi_load.c")
    flags = ["--out", tmp_path, "--trace", "--trace-limit", 1]
    lull(*debian_mpi.launch(2), load, "pingpong", 40000, flags=flags, env=debian_mpi.env)
    assert "trace-full" in finding_ids(report(tmp_path))
    assert by_name(report(tmp_path)["calls"])["MPI_Send"]["count"] == 80000
    assert all(file.stat().st_size < 1.5 * 2**20 for file in tmp_path.glob("*.lull"))


@pytest.mark.parametrize(("size", "said"), [("4k", "could not create"), ("64k", "could not grow")])
def test_a_full_disk_stops_the_recording_only(tmp_path, size, said):
    if run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("needs the right to make namespaces")
    fill = f"head -c 4096 /dev/zero > {tmp_path}/filler"
    script = (
        f'mount -t tmpfs -o size={size} none {tmp_path}; {fill}; "$@" && {LULL} report {tmp_path}'
    )
    job = [LULL, "run", "--out", tmp_path, "--trace", "--log-calls", "--", *CUDA_USER, "copy"]
    result = run("unshare", "--mount", "sh", "-c", script, "sh", *job, env=STANDIN, status=None)
    assert "results=" in result.stdout
    assert said in result.stdout + result.stderr


def test_an_earlier_run_is_never_touched(tmp_path):
    lull(*CUDA_USER, "bad_handle", flags=["--out", tmp_path], env=STANDIN)
    result = lull("echo", "ran", flags=["--out", tmp_path], status=2)
    assert (result.stdout, "an earlier run" in result.stderr) == ("", True)
    assert "needs --out" in lull("true", flags=["--trace"], status=2).stderr
    assert "0,4-7" in lull("true", flags=["--log-ranks", "7-4"], status=2).stderr
