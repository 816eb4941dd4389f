"""GCC's, LLVM's and Intel's OpenMP, each beside a twin run without Lull."""

import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest
from harness import LULL, ROOT, lull, run
from pools import ENV, HOOK, OPENMPS, build, lines, paced, spins, twins, two_cores

sys.path.insert(0, str(ROOT / "bench"))
from harm import openmp as harm  # noqa: E402

pytestmark = [two_cores, pytest.mark.alone]
LIBRARY = ("-shared", "-fPIC")


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openmp")

    def built(openmp, *flags):
        output = folder / "".join([openmp, *flags]).replace(",", "")
        return output if output.exists() else build(openmp, output, flags=flags)

    return built


@pytest.mark.parametrize("openmp", OPENMPS)
def test_an_idle_pool_sleeps_and_gives_the_same_bits(user, openmp):
    shares, summary = twins(user(openmp), "bursts")
    assert paced(*shares)
    name = {"gcc": "libgomp", "llvm": "libomp", "intel": "libiomp5"}[openmp]
    assert f"the OpenMP pool ({name}" in summary
    assert "2 threads) was set to sleep when idle" in summary
    assert "setuid" not in summary


def test_a_bare_preload_paces_a_program_whose_imports_are_sealed(user):
    program = user("gcc", "-fno-plt", "-Wl,-z,now,-z,relro")
    [stock], [lulled] = (lines(run(program, "bursts", env=e)) for e in ({}, {"LD_PRELOAD": HOOK}))
    assert lulled["sum"] == stock["sum"]
    assert paced(lulled["idle"] / stock["idle"])


@pytest.mark.parametrize("openmp", ["gcc", "llvm"])
def test_a_library_that_is_opened_later_is_paced_by_its_own_calls(user, openmp):
    """The first steps leave the pool spinning, so only the library's calls can change that."""
    library = user(openmp, *LIBRARY)
    for binding in "-+" if openmp == "gcc" else "-":
        stock, lulled = (
            lines(how(user(openmp), "crowd", *[f"{binding}{library}"] * 2, env=ENV, **flags))[-1]
            for how, flags in ((run, {}), (lull, {"flags": ["--budget", "0.2%"]}))
        )
        assert lulled["sum"] == stock["sum"]
        assert paced(lulled["idle"] / stock["idle"])


def test_each_of_several_copies_keeps_its_own_callers(user, tmp_path):
    """As in a wheel, the copy differs from the system's libgomp in its name alone."""
    system = Path(run("gcc", "-print-file-name=libgomp.so.1").stdout.strip())
    library = tmp_path / "library.so"
    for source, target in (system, tmp_path / "libgomp-a.so"), (user("gcc", *LIBRARY), library):
        target.write_bytes(source.read_bytes().replace(b"libgomp.so.1\0", b"libgomp-a.so\0"))
    host = build("gcc", tmp_path / "host", Path(__file__).with_name("opens.c"), ["-Wl,--as-needed"])
    libraries = library, user("gcc", *LIBRARY), user("llvm", *LIBRARY), library
    shares, summary = twins(host, *libraries, env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert all(map(paced, shares))
    assert all(f"pool ({name}" in summary for name in ("libgomp-a.so", "libgomp.so", "libomp.so"))


@pytest.mark.parametrize(
    ("openmp", "steps"),
    [("gcc", "fork bursts"), ("gcc", "thread"), ("llvm", "bursts fork bursts")],
)
def test_a_pool_is_paced_in_a_child_and_from_another_thread(user, openmp, steps):
    """libgomp cannot be used again after a fork."""
    assert all(map(paced, twins(user(openmp), *steps.split())[0]))


@pytest.mark.parametrize(
    ("openmp", "variable", "value"),
    [
        ("gcc", "GOMP_SPINCOUNT", "300000"),
        ("gcc", "OMP_WAIT_POLICY", "active"),
        ("llvm", "KMP_BLOCKTIME", "200"),
    ],
)
def test_the_users_setting_wins(user, openmp, variable, value):
    shares, summary = twins(user(openmp), "bursts", env={variable: value})
    assert spins(*shares)
    assert f"left alone, because of {variable}" in summary


def test_a_block_time_that_the_program_sets_wins_but_ggmls_default_does_not(user):
    (before, after), summary = twins(user("llvm"), "as-ggml", "bursts", "blocktime", "bursts")
    assert paced(before)
    assert spins(after)
    assert "because of kmp_set_blocktime" in summary


@pytest.mark.parametrize("flag", ["--wait=off", "--disable"])
def test_lull_can_be_told_to_leave_pools_alone(user, flag):
    shares, summary = twins(user("gcc"), "bursts", flags=[flag])
    assert spins(*shares)
    assert "set to sleep" not in summary


def test_a_build_that_lull_does_not_know_is_left_alone_and_named(user, tmp_path):
    system = Path(run("gcc", "-print-file-name=libgomp.so.1").stdout.strip()).read_bytes()
    stock, other = (count.to_bytes(4, "little") for count in (300000, 300001))
    (tmp_path / "libgomp.so.1").write_bytes(system.replace(stock, other))
    shares, summary = twins(user("gcc"), "bursts", env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert spins(*shares)
    assert "does not know this build. OMP_WAIT_POLICY=passive" in summary


def test_threads_that_share_a_core_sleep_and_fewer_are_suggested(user):
    """libgomp itself sees two cores, and would spin through each of the other's time slices."""
    core = min(os.sched_getaffinity(0))
    result = lull(user("gcc"), "crowd", env={"OMP_PLACES": f"{{{core}}},{{{core}}}"})
    assert lines(result)[0]["sleeps"] > 0.5
    assert "Try fewer threads" in result.stderr


def test_a_quota_is_not_spun_away(user):
    old = Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists()
    group = Path("/sys/fs/cgroup", "cpu" * old, f"lull-test-{os.getpid()}")
    try:
        try:
            group.mkdir()
            (group / ("cpu.cfs_quota_us" if old else "cpu.max")).write_text("100000")
        except OSError:
            pytest.skip("needs the right to make a cgroup with a quota")
        inside = ["sh", "-c", 'echo $$ >"$0" && exec "$@"', group / "cgroup.procs"]
        result = lull(*inside, user("gcc"), "crowd")
    finally:
        if group.exists():
            group.rmdir()
    assert lines(result)[0]["sleeps"] > 0.5
    assert "with a quota of 1 CPU" in result.stderr


@pytest.mark.parametrize("compiler", harm.COMPILERS)
def test_generated_programs_give_the_same_results(compiler, tmp_path):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    player, rng = harm.build_player(compiler, tmp_path), random.Random(1)
    steps = [f"{kind}:{rng.choice([0, 40])}:10:{rng.choice([-300, 5])}:12" for kind in harm.KINDS]
    for threads in 2, 5:
        program = harm.Program(threads, "none", tuple(steps))
        pair = harm.twins(LULL, player, program)
        assert len(pair.stock().results) == len(steps)
        assert pair.changed() is None


def test_the_benchmark_compares_three_ways():
    result = run(LULL, "bench", "threads", "--cases", "burst", "--runs", "1", "--json")
    [row] = json.loads(result.stdout)["cases"]
    assert row["lull"]["cpu_s"] < row["stock"]["cpu_s"] > row["passive"]["cpu_s"] > 0
    assert "no case 'x'" in run(LULL, "bench", "threads", "--cases", "x", status=2).stderr
    assert "no-such-cc" in run(LULL, "bench", "threads", "--cc", "no-such-cc", status=1).stderr
