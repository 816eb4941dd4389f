"""The lines that wait, and the ranks that came late there."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from harness import BIN, LIB, LULL, SPINNING_OPENCL, STANDIN, finding_ids, lull, report, run
from watching import PROGRAMS, built, line_of, named, under_lull

# PYTHONS=/a/bin/python3:/b/bin/python3 adds further interpreters.
PYTHONS = [sys.executable, *filter(None, os.environ.get("PYTHONS", "").split(":"))]


def recorded(mpi, folder, *program):
    lull(*mpi.launch(2), *program, flags=["--out", folder], env=mpi.env)
    return report(folder)


def longest(document, count):
    return {
        (Path(site["file"]).name, site["line"], site["function"], site["late_rank"])
        for site in document["sites"][:count]
    }


@pytest.mark.parametrize(
    ("source", "flags", "scope"),
    [
        ("late.cpp", ["-x", "c++", "-Wl,--no-as-needed", "-lstdc++"], "grid::Solver::"),
        ("late.F90", [], ""),
        ("late.F90", ["-DUSE_F08", "-O0"], ""),
        ("late.py", [], ""),
    ],
)
def test_each_line_has_its_own_late_rank(debian_mpi, source, flags, scope, tmp_path):
    if source == "late.py":
        program = [sys.executable, PROGRAMS / source]
        if debian_mpi.hydra:  # mpi4py's wheel looks for MPICH under the name that others give it.
            library = run("cc", "-print-file-name=libmpich.so.12").stdout.strip()
            (tmp_path / "libmpi.so.12").symlink_to(library)
            program = ["env", f"LD_LIBRARY_PATH={tmp_path}", "MPI4PY_MPIABI=mpich", *program]
    else:
        compiler = debian_mpi.tool.format("mpif90" if source == "late.F90" else "mpicc")
        program = [tmp_path / "late"]
        run(
            compiler,
            "-g",
            "-O2",
            *flags,
            PROGRAMS / source,
            "-o",
            *program,
            cwd=tmp_path,
            env=debian_mpi.env,
        )
    document = recorded(debian_mpi, tmp_path / "out", *program)
    assert longest(document, 2) == {
        (source, line_of(source, "load"), f"{scope}load", 1),
        (source, line_of(source, "solve"), f"{scope}solve", 0),
    }


def test_a_changed_program_gives_addresses_and_a_note(mpich, tmp_path):
    program = tmp_path / "late"

    def site_after(change, name):
        change()
        site = next(s for s in report(tmp_path / name)["sites"] if s["call"] == "MPI_Barrier")
        assert site["late_rank"] == 1
        assert (site["note"] or "") in run(LULL, "report", tmp_path / name).stdout
        return site

    for name in ("build-id", "build-id=none"):
        shutil.copy(built(mpich, "late.c", f"-Wl,--{name}"), program)
        recorded(mpich, tmp_path / name, program, 1)
        assert site_after(lambda: None, name)["line"] == line_of("late.c", "meet")
        for change, function, note in [
            (lambda: run("strip", "-g", program), "main", "no line numbers"),
            (lambda: run("strip", program), None, "no line numbers"),
            (lambda: shutil.copy(built(mpich, "late.c", "-O0"), program), None, "rebuilt"),
            (program.unlink, None, "is missing"),
        ][2 * ("none" in name) :]:
            site = site_after(change, name)
            assert (site["file"], site["line"], site["function"]) == (None, None, function)
            assert (site["library"], site["address"][:2]) == (str(program), "0x")
            assert note in site["note"]


def test_steps_and_spawned_ranks_are_told_apart(openmpi, tmp_path):
    launch, program = " ".join(map(str, openmpi.launch(2))), built(openmpi, "late.c")
    script = f"{launch} {program} 1 && {launch} {program} 0 1"
    lull("sh", "-c", script, flags=["--out", tmp_path], env=openmpi.env)
    document = report(tmp_path)
    assert [(p["launch"], p["rank"]) for p in document["processes"]] == [
        (launch, rank) for launch in (1, 2, 3) for rank in (0, 1)
    ]
    barriers = [s for s in document["sites"] if s["call"] == "MPI_Barrier"]
    assert {s["launch"]: s["late_rank"] for s in barriers} == {1: 1, 2: 0, 3: 1}
    assert "missing-ranks" not in finding_ids(document)
    assert "rank 0 of launch 2" in run(LULL, "report", tmp_path).stdout


def test_balance_follows_from_the_ranks_useful_time(mpich, tmp_path):
    document = recorded(mpich, tmp_path, built(mpich, "late.c"), 1)
    (launch,), (quick, slow) = document["launches"], [p["useful_s"] for p in document["processes"]]
    assert 8 * 0.01 <= quick < 8 * 0.04 <= slow <= launch["runtime_s"]
    assert launch["load_balance"] == pytest.approx((quick + slow) / 2 / slow)
    assert launch["communication_efficiency"] == pytest.approx(slow / launch["runtime_s"])
    assert launch["balance_gain_s"] == pytest.approx((slow - quick) / 2)
    assert named(document, "imbalance") == named(document, "root-cause") == [[1]]


def test_ranks_that_never_communicate_can_be_uneven(mpich, tmp_path):
    document = recorded(mpich, tmp_path, built(mpich, "apart.c"))
    assert named(document, "imbalance") == [[1]]
    assert "little-waiting" not in finding_ids(document)


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    program = tmp_path_factory.mktemp("device") / "device"
    run("cc", "-g", "-O1", PROGRAMS / "device.c", LIB / "libcuda.so.1", "-o", program)
    return program


@pytest.mark.parametrize("mode", ["auto", "block"])
def test_gpu_waits_have_the_users_line(device, mode, tmp_path):
    flags = ["--out", tmp_path, "--wait", mode]
    with under_lull(device, "long", flags=flags, env=STANDIN) as job:
        (process,) = job.view(1, 1.2)["processes"]
    last = line_of("device.c", "last")
    assert (process["rank"], process["call"], process["site"]["line"]) == (
        None,
        "cuStreamSynchronize",
        last,
    )
    assert f"in cuStreamSynchronize at device.c:{last} (main)" in job.summary
    counts = {site["line"]: site["count"] for site in report(tmp_path)["sites"]}
    assert counts == {last: 1, line_of("device.c", "long"): 5, line_of("device.c", "short"): 5}


@pytest.mark.skipif(not (BIN / "opencl_user").exists(), reason="built without OpenCL")
def test_opencl_waits_have_the_users_file(tmp_path):
    lull(BIN / "opencl_user", flags=["--out", tmp_path])
    assert {Path(site["file"]).name for site in report(tmp_path)["sites"]} == {"opencl_user.c"}


@pytest.mark.skipif(not (BIN / "opencl_user").exists(), reason="built without OpenCL")
def test_a_gpu_wait_is_timed_from_its_start_through_the_runtimes_chores():
    with under_lull(*SPINNING_OPENCL, BIN / "opencl_user", 4_000_000_000, env={}) as job:
        (process,) = job.view(1, 1.5)["processes"]
    assert process["call"] == "clFinish"


@pytest.mark.parametrize("python", PYTHONS)
def test_python_sites_skip_libraries_and_stay_text(python, tmp_path):
    script = shutil.copy(PROGRAMS / "device.py", tmp_path / "\x1b[31m<b>π.py")
    lull(python, script, flags=["--out", tmp_path / "out"], env=STANDIN)
    sites = report(tmp_path / "out")["sites"]
    assert {(Path(s["file"]).name, s["line"], s["function"], s["count"]) for s in sites} == {
        ("?[31m<b>π.py", line_of("device.py", "inner"), "größe", 100),
        ("?[31m<b>π.py", line_of("device.py", "outer"), "<module>", 100),
    }
    assert "\x1b" not in run(LULL, "report", tmp_path / "out").stdout
