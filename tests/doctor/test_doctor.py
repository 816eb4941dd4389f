"""`lull doctor` names each planted cause first, and none where it is absent."""

import json
import os
import shutil
import sys

import pytest
from harness import LULL, run, start
from made_up_host import CPU, Host, two_sockets

FABRIC = "tcp;ofi_rxm udp;ofi_rxd shm sockets"
UCX = "self tcp sysv posix cma"


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def test_a_healthy_host_has_no_findings(host):
    host.providers(FABRIC)
    host.transports(UCX)
    host.gpu(0x17, "0-7")
    host.write(f"{CPU}/cpu0/cpufreq/scaling_governor", "performance")
    report = host.report()
    assert (report["format"], report["findings"]) == (1, [])
    assert report["libraries"]["libfabric_providers"] == ["tcp", "udp", "shm", "sockets"]
    assert "MPICH build: mpichversion is not on the path" in report["not_checked"]
    assert host.run().stdout.startswith("No problem found.")


@pytest.mark.parametrize(
    ("limit", "found"), [("150000 100000", True), ("800000 100000", False), ("max 100000", False)]
)
def test_quota(host, limit, found):
    host.write("sys/fs/cgroup/job/cpu.max", limit)
    assert host.ids() == ["cpu-quota"] * found
    assert ("1.5 cores, but programs here see 8 CPUs" in host.run().stdout) == found


@pytest.mark.parametrize(
    ("flags", "env", "found"),
    [
        ("--ranks 9", {}, True),
        ("--ranks 8", {}, False),
        ("--ranks 4", {"OMP_NUM_THREADS": "4,2"}, True),
        ("--ranks 4", {"OMP_NUM_THREADS": "2"}, False),
        ("", {"MPI_LOCALNRANKS": 16}, True),
        ("--cpus 3", {"OMPI_COMM_WORLD_LOCAL_SIZE": 8}, False),
        ("--cpus 3", {"OMPI_COMM_WORLD_LOCAL_SIZE": 2, "OMP_NUM_THREADS": 4}, True),
    ],
)
def test_more_ranks_than_cpus(host, flags, env, found):
    assert host.ids(*flags.split(), **env) == ["oversubscribed"] * found


@pytest.mark.parametrize(
    ("enabled", "group", "files", "found"),
    [
        (1, "0::/job/step", [], True),
        (0, "0::/job/step", [], False),
        (1, "0::/job/step", ["job/cpu.weight"], False),
        (1, "1:cpu:/", ["cpu/cpu.shares", "cpu/cgroup.sane_behavior"], True),
        (1, "1:cpu:/", ["cpu/cpu.shares"], False),
    ],
)
def test_autogroups_count_outside_a_cpu_cgroup(host, enabled, group, files, found):
    host.write("proc/sys/kernel/sched_autogroup_enabled", enabled)
    host.write("proc/self/cgroup", group)
    for name in files:
        host.write(f"sys/fs/cgroup/{name}", 1)
    assert host.report()["host"]["autogroups"] == found
    assert host.ids("--ranks", "9") == ["oversubscribed"]
    host.tool("mpichversion", "echo 'MPICH Version: 4.0.2'")
    assert host.ids("--ranks", "9") == ["oversubscribed"] + ["autogroups"] * found
    assert host.ids("--ranks", "8") == []


@pytest.mark.parametrize(("running", "found"), [(10, True), (9, False)])
def test_load_on_the_whole_host_leaves_out_the_doctor(host, running, found):
    host.write("proc/loadavg", f"30.00 30.00 30.00 {running}/200 999")
    assert host.ids() == ["oversubscribed"] * found


def test_load_counts_only_the_allowed_cpus(host):
    for pid, (state, cpu) in enumerate(["R0", "R1", "R1", "S2", "D2", "S3", "R3"], 100):
        host.thread(pid, state, cpu)
    assert host.ids("--cpus", "0-1") == ["oversubscribed"]
    assert host.ids("--cpus", "2-3") == []


@pytest.mark.parametrize(
    ("offered", "forced", "rdma", "expected"),
    [
        (FABRIC, "sockets", False, "slow-provider"),
        (FABRIC, "UDP;ofi_rxd", False, "slow-provider"),
        (FABRIC, "^tcp", False, "slow-provider"),
        (FABRIC, "tcp", False, None),
        (FABRIC, "shm", False, None),
        (FABRIC, "sockets,tcp", False, None),
        (FABRIC, "^sockets", False, None),
        (FABRIC, "ofi_rxm", False, None),
        (FABRIC, "verbs", False, "no-provider"),
        (f"psm3 {FABRIC}", "tcp", False, None),
        (f"verbs;ofi_rxm {FABRIC}", "tcp", True, "slow-provider"),
        (f"verbs;ofi_rxm {FABRIC}", "", True, None),
        (FABRIC, "", True, "slow-provider"),
        ("sockets shm", "", False, "slow-provider"),
        (None, "sockets", False, "slow-provider"),
        (None, "verbs", True, None),
    ],
)
def test_libfabric(host, offered, forced, rdma, expected):
    if offered:
        host.providers(offered)
    host.rdma("4: ACTIVE" if rdma else "1: DOWN")
    assert host.ids(FI_PROVIDER=forced) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("offered", "env", "rdma", "found"),
    [
        (UCX, {"UCX_TLS": "tcp,self"}, False, True),
        (UCX, {"UCX_TLS": "^sm"}, False, True),
        (UCX, {"UCX_TLS": "^posix"}, False, False),
        (UCX, {"UCX_TLS": "tcp,sm"}, False, False),
        (UCX, {"UCX_TLS": "all"}, False, False),
        (UCX, {}, True, True),
        ("self tcp", {}, False, True),
        (f"{UCX} rc_mlx5", {}, True, False),
        (f"{UCX} rc_mlx5", {"UCX_TLS": "tcp,sm"}, True, True),
        (f"{UCX} rc_mlx5", {"UCX_TLS": "self,sm"}, True, False),
        (f"{UCX} rc_mlx5", {"UCX_NET_DEVICES": "eth0"}, True, True),
        (f"{UCX} rc_mlx5", {"UCX_NET_DEVICES": "mlx5_0:1"}, True, False),
        (None, {"UCX_TLS": "tcp"}, False, True),
        (None, {"OMPI_MCA_btl": "tcp,self"}, False, True),
        (None, {"OMPI_MCA_btl": "^vader"}, False, True),
        (None, {"OMPI_MCA_btl": "^openib,smcuda"}, False, False),
        (None, {"OMPI_MCA_btl": "tcp,self", "OMPI_MCA_pml": "ucx"}, False, False),
        (None, {"MPIR_CVAR_NOLOCAL": "1"}, False, True),
        (None, {"MPIR_CVAR_NOLOCAL": "0"}, False, False),
    ],
)
def test_transports(host, offered, env, rdma, found):
    if offered:
        host.transports(offered)
    if rdma:
        host.rdma()
    assert host.ids(**env) == ["slow-transport"] * found


@pytest.mark.parametrize(
    ("device", "options", "found"),
    [("ch4:ofi", "--enable-fast=O2", 0), ("ch3:sock", "", 1), ("ch4:ucx", "--enable-g=all", 1)],
)
def test_mpich_build(host, device, options, found):
    lines = f"MPICH Version: 4.1\nMPICH Device:\t{device}\nMPICH configure: --prefix=/x {options}"
    host.tool("mpichversion", f"echo '{lines}'")
    assert host.ids() == ["slow-mpi-build"] * found


@pytest.mark.parametrize(
    ("cpus", "expected"), [("0-3", ["gpu-far"]), ("4-7", []), ("0-7", ["gpu-unbound"])]
)
def test_gpu_in_a_recorded_topology(host, cpus, expected):
    host.allow(cpus)
    report = host.report("--topology", host.write("node.xml", two_sockets(1)))
    assert [finding["id"] for finding in report["findings"]] == expected
    assert report["topology"] == {"sockets": 2, "numa_nodes": 2, "cores": 8, "cpus": 8}
    assert [(gpu["numa_node"], gpu["near_cpus"]) for gpu in report["gpus"]] == [(1, "4-7")]


@pytest.mark.parametrize("libxml", [0, 1])
def test_a_topology_as_an_editor_saves_it(host, libxml):
    saved = host.write("node.xml", "\ufeff\r\n" + two_sockets(0).replace("\n", "\r\n\r\n"))
    (finding,) = host.report("--cpus", "5", HWLOC_XMLFILE=saved, HWLOC_LIBXML=libxml)["findings"]
    assert finding["id"] == "gpu-far"
    assert "taskset -c 0-3 " in finding["advice"]


def test_the_gpu_that_counts_is_the_one_in_use(host):
    host.gpu(0x17, "0-3")
    host.gpu(0x81, "4-7", node=1)
    host.allow("0-3")
    assert host.ids() == host.ids(MPI_LOCALRANKID=2) == host.ids(CUDA_VISIBLE_DEVICES="") == []
    assert host.ids(CUDA_VISIBLE_DEVICES=1) == host.ids(MPI_LOCALRANKID=1) == ["gpu-far"]


def test_problems_come_before_notes(host):
    host.write(f"{CPU}/cpu0/cpufreq/scaling_governor", "powersave")
    host.write("proc/self/timerslack_ns", 1000000)
    for state, (name, latency, off) in enumerate([("C1", 2, 0), ("C6", 170, 0), ("C8", 900, 1)]):
        for file, text in {"name": name, "latency": latency, "disable": off}.items():
            host.write(f"{CPU}/cpu0/cpuidle/state{state}/{file}", text)
    findings = host.report(UCX_TLS="tcp")["findings"]
    assert [(finding["id"], finding["severity"]) for finding in findings] == [
        ("slow-transport", "problem"),
        ("governor", "note"),
        ("deep-idle", "note"),
        ("timer-slack", "note"),
    ]
    assert "C6 is enabled, and takes up to 170 us" in findings[2]["message"]


def test_a_variable_stays_text(host):
    value = 'sockets,"$(x)\x1b[2J'
    (finding,) = host.report(FI_PROVIDER=value)["findings"]
    assert value in finding["message"]
    assert "$(x)" not in finding["advice"]
    assert "\x1b" not in host.run(FI_PROVIDER=value).stdout


def test_a_tool_that_hangs_or_crashes_costs_one_fact(host):
    host.tool("fi_info", f"exec {shutil.which('sleep')} 600")
    host.tool("ucx_info", "kill -KILL $$")
    host.tool("ompi_info", "echo 'Open MPI v5.0.1'")
    report = host.report()
    assert "ran out of time" in str(report["not_checked"])
    assert "killed by signal 9" in str(report["not_checked"])
    assert report["libraries"]["open_mpi_version"] == "5.0.1"


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--cpus 3-1", 2, "--cpus must list CPUs below 1024"),
        ("--ranks 0", 2, "from 1 to"),
        ("--json=no", 2, "takes no value"),
        ("now", 2, "unexpected argument 'now'"),
        ("--root {}/bin", 1, "not a folder with proc or sys"),
        ("--topology {}/absent.xml", 1, "absent.xml: No such file"),
        ("--topology {}/cut.xml", 1, "cut.xml is not a topology"),
        ("--topology {}/proc/loadavg", 1, "loadavg is not a topology"),
        ("--topology {}/huge.xml", 1, "at most 16 MiB"),
        ("--topology {}/node.xml --cpus 8", 1, "has no CPU 8"),
    ],
)
def test_bad_input_names_its_cause(host, flags, status, message):
    host.write("node.xml", two_sockets(0))
    host.write("cut.xml", two_sockets(0)[:900])
    os.truncate(host.write("huge.xml", ""), 17 << 20)
    assert message in host.run(*flags.format(host.root).split(), status=status).stderr


def here(*flags, before=(), **options):
    return json.loads(run(*before, LULL, "doctor", "--json", *flags, **options).stdout)


def test_this_host_is_measured():
    report = here()
    assert report["topology"]["cpus"] >= len(os.sched_getaffinity(0))
    calls = {row["call"] for row in report["sleep_lateness"]}
    assert calls == {"auto", "nanosleep", "usleep", "select", "poll", "futex"}
    assert all(0 <= row["median_s"] <= row["worst_s"] for row in report["sleep_lateness"])
    assert len({row["sleep_s"] for row in report["work_after_sleep"]}) == 5
    assert all(
        0 < row["lower_quartile_ratio"] <= row["ratio"] for row in report["work_after_sleep"]
    )


def test_without_hwloc_the_rest_still_runs(tmp_path):
    (tmp_path / "libhwloc.so.15").touch()
    report = here("--quick", env={"LD_LIBRARY_PATH": str(tmp_path), "UCX_TLS": "tcp"})
    assert report["topology"] is None
    assert "hwloc 2 is not installed" in report["not_checked"][0]
    assert "slow-transport" in [finding["id"] for finding in report["findings"]]


def test_real_spinners_on_one_cpu():
    pin = ["taskset", "-c", min(os.sched_getaffinity(0))]
    spinners = [start(*pin, sys.executable, "-uc", "print()\nwhile True: pass") for _ in range(2)]
    try:
        for spinner in spinners:
            spinner.stdout.readline()
        report = here("--quick", before=pin, env={"PATH": os.defpath})
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.communicate()
    assert "oversubscribed" in [finding["id"] for finding in report["findings"]]


@pytest.mark.parametrize(
    ("tool", "field", "name"),
    [("fi_info", "libfabric_providers", "tcp"), ("ucx_info", "ucx_transports", "posix")],
)
def test_the_real_tools_are_understood(host, tool, field, name):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    (host.root / "bin" / tool).symlink_to(shutil.which(tool))
    assert name in host.report(FI_PROVIDER="sockets", UCX_TLS="tcp")["libraries"][field]
