"""The OpenSHMEM hook on Open MPI's library."""

import re
import shutil

import pytest
from harness import (
    BUILD,
    LIB,
    LULL,
    PROGRAMS,
    ROOT,
    WITNESS,
    by_name,
    lull,
    report,
    run,
    slept,
    summary,
)
from harness import OPEN_SHMEM as ENV

pytestmark = pytest.mark.skipif(not shutil.which("oshrun"), reason="OpenSHMEM is not installed")


def build(folder, *flags):
    run("oshcc", "-O2", "-pthread", *flags, PROGRAMS / "shmem_user.c", "-o", folder / "user")
    return folder / "user"


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    return build(tmp_path_factory.mktemp("shmem"))


def same_as_stock(pes, *program, flags=(), env=None):
    command, env = ["oshrun", "-n", pes, *program], {**ENV, **(env or {})}
    stock = run(*command, env=env)
    result = lull(*command, env=env | WITNESS, flags=flags)
    assert "checksum=" in stock.stdout
    assert result.stdout == stock.stdout
    return result


def calls_of(folder, rank):
    process = next(each for each in report(folder)["processes"] if each["rank"] == rank)
    return by_name(process["calls"]), process


@pytest.mark.parametrize(
    ("case", "pes"),
    [
        ("barrier", 3),
        ("test_loop", 2),
        ("lock", 3),
        ("reduction", 3),
        ("sleeping_target", 2),
        ("values", 2),
        ("signal_storm", 2),
        ("threads", 2),
        ("start_pes", 2),
    ],
)
def test_waits_sleep_and_results_stay(user, case, pes):
    result = same_as_stock(pes, user, case)
    job = summary(result)
    assert (job.processes, job.apis) == (pes, "OpenSHMEM")
    assert slept(result)
    assert "out of reach" not in result.stderr


def test_a_loop_that_works_between_tests_is_no_wait(user, tmp_path):
    """On a busy host, shmem_finalize does wait."""
    result = lull("oshrun", "-n", 1, user, "working_loop", env=ENV, flags=["--out", tmp_path])
    assert summary(result).waits <= 1
    finalize = by_name(report(tmp_path)["calls"])["shmem_finalize"]
    assert summary(result).waited <= finalize["total_s"] * 1.01 + 1e-3


def test_calloc_is_left_to_spin(user):
    result = lull("oshrun", "-n", 2, user, "late_calloc", env=ENV)
    assert "shmem_calloc" in result.stderr


def test_wait_off_sleeps_nowhere(user):
    result = lull("oshrun", "-n", 2, user, "wait_until", env=ENV | WITNESS, flags=["--wait", "off"])
    assert not slept(result)


def test_a_program_with_mpi_too_and_sealed_imports(tmp_path):
    program = build(tmp_path, "-DHYBRID", "-fno-plt", "-Wl,-z,relro,-z,now")
    result = lull("oshrun", "-n", 2, program, "hybrid", env=ENV, flags=["--out", tmp_path / "out"])
    assert (summary(result).processes, summary(result).apis) == (2, "MPI, OpenSHMEM")
    calls, _ = calls_of(tmp_path / "out", 1)
    assert calls["MPI_Allreduce"]["count"] == calls["shmem_long_wait_until"]["count"] == 1


def test_only_some_pes_have_lull(user):
    stock = run("oshrun", "-n", 3, user, "sleeping_target", env=ENV)
    rest = [":", "-n", 2, LULL, "run", "--", user, "sleeping_target"]
    result = run("oshrun", "-n", 1, user, "sleeping_target", *rest, env=ENV)
    assert result.stdout == stock.stdout
    assert "covers 2 of 3 ranks" in result.stderr


def test_a_progress_loop_out_of_reach_is_said_to_pass_through(user):
    env = {**ENV, "LD_PRELOAD": str(LIB / "libprogress_thief.so")}
    result = lull("oshrun", "-n", 2, user, "barrier", env=env)
    assert "OpenSHMEM's progress loop is out of reach" in result.stderr


def test_calls_are_in_the_profile_and_the_log(user, tmp_path):
    same_as_stock(2, user, "values", flags=["--out", tmp_path, "--log-calls"])
    calls, process = calls_of(tmp_path, 0)
    expected = {
        "shmem_init": (1, 0),
        "shmem_calloc": (2, 0),
        "shmem_barrier_all": (4, 0),  # not those that the library makes within shmem_calloc
        "shmem_quiet": (10, 0),
        "shmem_longdouble_p": (10, 160),
        "shmem_ctx_short_iput": (10, 80),
        "shmem_float_g": (10, 40),
        "shmem_finalize": (1, 0),
    }
    assert {name: (calls[name]["count"], calls[name]["bytes"]) for name in expected} == expected
    assert not [name for name in calls if name.startswith("MPI_")]
    peer = next(each for each in process["peers"] if each["rank"] == 1)
    assert (peer["sent_messages"], peer["sent_bytes"]) == (60, 10 * (16 + 8 + 4 + 8 + 8 + 8))
    assert "for the device" not in run(LULL, "report", tmp_path).stdout
    log = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    swap = r"rank=0 .* shmem_long_atomic_compare_swap\(dest=0x\w+, cond=2, value=3, pe=1\) \("
    assert len(re.findall(swap, log)) == 1


def test_the_hook_exports_only_the_call_that_every_library_has():
    exports = run("nm", "-D", "--defined-only", BUILD / "lib/lull/liblull-hook.so").stdout.split()
    assert [name for name in exports if re.match("p?shmem|start_pes", name)] == ["shmem_init"]


def kind_of(declaration):
    """How a parameter travels: as a pointer, a long, an int, or in a floating-point register."""
    if re.search(r"\*|shmem_ctx_t", declaration):
        return "p"
    if re.search(r"\b(float|double)\b", declaration):
        return "real"
    return "l" if re.search(r"\b(long|size_t|ptrdiff_t|u?int64_t)\b", declaration) else "i"


def test_the_table_agrees_with_the_header():
    flags = run("oshcc", "--showme:compile").stdout.split()
    header = run("cc", *flags, "-E", "-P", "-xc", "-", text="#include <shmem.h>\n").stdout
    declared = {
        name: (result, [kind_of(each) for each in params.split(",") if each.strip() != "void"])
        for result, name, params in re.findall(r"([\w *]+?)\b(\w+) ?\(([^()]*)\);", header)
    }
    rows = (
        "#define CALL(name, role, size, arity, params) @ name, word, arity, params;\n"
        "#define REAL(name, role, type, result, arity, params) @ name, result, arity, params;\n"
        '#include "hook/runtimes/shmem/calls.def"\n'
    )
    table = run("cc", "-E", "-P", "-I", ROOT / "src", "-xc", "-", text=rows).stdout
    found = re.findall(r"@ (\w+), ([\w ]+), (\d+), (.*?);", table)
    as_kind = str.maketrans("hoNnDS", "ppliii")
    hooked = set()
    for name, result, arity, params in (row for row in found if row[0] in declared):
        kinds = [each[0].translate(as_kind) for each in "".join(params.split('"')[1::2]).split()]
        real_result, real_kinds = declared[name]
        assert kinds == [kind for kind in real_kinds if kind != "real"], name
        assert len(kinds) == int(arity), name
        assert result == (real_result.strip() if kind_of(real_result) == "real" else "word"), name
        hooked.add(name)
    # Open MPI declares shmem_broadcast, but does not define it.
    local = r"cache|udcflush|accessible|info_get|_(my_pe|n_pes|ptr|query_thread|broadcast)$"
    left = {name for name in declared if name.startswith("shmem_") and not re.search(local, name)}
    assert left - hooked == {"shmem_ctx_create", "shmem_global_exit"}
