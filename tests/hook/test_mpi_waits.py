"""Which MPI waits sleep, as the ranks' own clocks and the kernel's counts show."""

import platform

import pytest
from harness import BIN, LIB, LULL, lull, report, run, summary

THIEF = {"LD_PRELOAD": str(LIB / "libprogress_thief.so")}


def twins(mpi, case, ranks=2, flags=(), env=None, macros=()):
    command = [*mpi.launch(ranks), mpi.build("mpi_waits.c", *macros), case]
    env = {**mpi.env, **(env or {})}
    stock, lulled = run(*command, env=env), lull(*command, env=env, flags=flags)
    assert lulled.stdout.splitlines()[:-1] == stock.stdout.splitlines()[:-1]
    return stock, lulled


def cpu(result):
    return float(result.stdout.split()[-2])


def sleeps(result):
    return int(result.stdout.split()[-1])


@pytest.mark.parametrize(
    ("case", "ranks"),
    [("collective", 2), ("collective", 6), ("threads", 2), ("late_after_prompt", 2)],
)
@pytest.mark.alone
def test_blocking_calls_sleep(every_mpi, case, ranks):
    stock, lulled = twins(every_mpi, case, ranks)
    assert cpu(lulled) < cpu(stock) / 2
    assert summary(lulled).apis == "MPI"


@pytest.mark.alone
def test_a_program_that_uses_only_a_session(every_mpi, tmp_path):
    if every_mpi.name == "openmpi":
        pytest.skip("Open MPI 4 has no sessions")
    stock, lulled = twins(every_mpi, "receive", flags=["--out", tmp_path], macros=["-DIN_SESSION"])
    assert cpu(lulled) < cpu(stock) / 2
    assert "without finalizing" not in lulled.stderr


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the proof reads x86-64 code")
@pytest.mark.alone
def test_a_loop_that_only_polls_sleeps(every_mpi):
    stock, lulled = twins(every_mpi, "idle_loop")
    assert cpu(lulled) < cpu(stock) / 2
    assert "--poll-loops" not in lulled.stderr


def test_any_other_loop_is_left_awake_and_named(debian_mpi):
    stock, lulled = twins(debian_mpi, "watching_loop")
    assert sleeps(lulled) <= sleeps(stock) + 3
    assert "rank 1 spun for" in lulled.stderr
    assert "--poll-loops always" in lulled.stderr


@pytest.mark.alone
def test_the_user_may_say_that_all_loops_are_idle(debian_mpi):
    stock, lulled = twins(debian_mpi, "watching_loop", flags=["--poll-loops", "always"])
    assert cpu(lulled) < cpu(stock) / 2


@pytest.mark.parametrize("spelling", ["off", "no", "0"])
def test_or_that_none_is(debian_mpi, spelling):
    stock, lulled = twins(debian_mpi, "idle_loop", flags=["--poll-loops", spelling])
    assert sleeps(lulled) <= sleeps(stock) + 3


@pytest.mark.alone
def test_the_programs_own_yields_are_made(debian_mpi):
    """Each of the 600 would otherwise burn a time slice."""
    stock, lulled = twins(debian_mpi, "own_yields")
    assert cpu(lulled) < 2 * cpu(stock) + 0.2


@pytest.mark.parametrize("ranks", [2, 6])
def test_the_summary_and_the_report_agree_on_brief_waits(debian_mpi, ranks, tmp_path):
    command = [*debian_mpi.launch(ranks), debian_mpi.build("mpi_waits.c"), "brief_waits"]
    result = lull(*command, env=debian_mpi.env, flags=["--out", tmp_path])
    reported = sum(process["waiting_s"] for process in report(tmp_path)["processes"])
    assert summary(result).waited == pytest.approx(reported, rel=0.4)


def test_open_mpis_standard_abi_is_not_taken_for_its_native_one():
    assert lull(BIN / "standard_abi_user").stdout == "world 0x101\n"


@pytest.mark.alone
def test_out_of_reach_a_receive_looks_and_a_collective_is_passed_through(debian_mpi):
    assert "out of reach" in twins(debian_mpi, "collective", env=THIEF)[1].stderr
    if debian_mpi.name == "mpich":
        stock, lulled = twins(debian_mpi, "receive", env=THIEF)
        assert cpu(lulled) < cpu(stock) / 2


@pytest.mark.parametrize("env", [{}, THIEF], ids=["reached", "out of reach"])
def test_errors_reach_the_handler_once(every_mpi, env):
    assert "handled=4" in twins(every_mpi, "errors", env=env)[1].stdout


@pytest.mark.parametrize("case", ["receive", "collective", "truncated"])
def test_a_sleeper_is_rung(debian_mpi, case):
    """Without its ring, the job would never end."""
    command = [*debian_mpi.launch(2), debian_mpi.build("mpi_waits.c"), case]
    env = {**debian_mpi.env, "LD_PRELOAD": str(LIB / "libno_timeouts.so")}
    assert 1 <= sleeps(lull(*command, env=env, flags=["--wait=block"], timeout=20)) <= 8


def test_sleeps_time_out_under_a_preloaded_clock(debian_mpi):
    """The sender has no Lull, and so cannot ring."""
    program = [debian_mpi.build("mpi_waits.c"), "receive"]
    clock = ["env", f"LD_PRELOAD={LIB}/libother_clock.so"]
    command = [*debian_mpi.launch(1), *program, ":", "-n", 1, *clock, LULL, "run", "--", *program]
    assert sleeps(run(*command, env=debian_mpi.env, timeout=30)) > 10


@pytest.mark.parametrize("serial_first", [True, False])
def test_each_module_reaches_its_own_mpi(debian_mpi, serial_first):
    mpi, library = debian_mpi, ["-shared", "-fPIC", "-Wl,--as-needed"]
    stand_in = mpi.build("two_mpis.c", "-DSTAND_IN", *library)
    needs = ["-Wl,--no-as-needed", stand_in, "-Wl,--as-needed"]
    serial = mpi.build("two_mpis.c", "-DMODULE", "-DWORLD=0", *library, *needs)
    real = mpi.build("two_mpis.c", "-DMODULE", "-DWORLD=MPI_COMM_WORLD", *library)
    modules = [serial, real] if serial_first else [real, serial]
    command = [*mpi.launch(2), mpi.build("two_mpis.c", "-Wl,--as-needed"), *modules]
    sizes = "1 2" if serial_first else "2 1"
    line = f"next=0 sizes {sizes}, {sizes}, {sizes}\n"
    assert run(*command, env=mpi.env).stdout == lull(*command, env=mpi.env).stdout == 2 * line
