"""`lull run` as a wrapper: it must be invisible, and take its settings from three places."""

import os
import shutil
import signal

import psutil
import pytest
from harness import BIN, BUILD, LIB, LULL, STANDIN, lull, run, start, summary
from soak.job import comes_true, is_running

CUDA_USER = [BIN / "cuda_user", "v13", "copy"]
SHOW = ["sh", "-c", 'echo "$LULL_WAIT $LULL_BUDGET $LULL_MAX_SLEEP"']


def test_a_bystander_sees_no_difference():
    ignoring = ["sh", "-c", 'trap "" INT CHLD; exec "$@"', "sh"]
    result = run(*ignoring, LULL, "run", "--", BIN / "bystander")
    assert result.stdout == run(*ignoring, BIN / "bystander").stdout
    assert "MPI_Init 0 1 0" in result.stdout
    assert "saw no CUDA, OpenCL, MPI or OpenSHMEM call" in result.stderr


def test_another_preload_keeps_its_rtld_next():
    result = lull(BIN / "bystander", env={"LD_PRELOAD": str(LIB / "libprofiler.so")})
    assert result.stdout.startswith("wrapped hello\n")


def test_the_hook_needs_libc_alone():
    needed = run("readelf", "-d", BUILD / "lib/lull/liblull-hook.so").stdout
    names = {line.split("[")[1].split(".")[0] for line in needed.splitlines() if "NEEDED" in line}
    assert "libc" in names
    assert all(name in ("libc", "libdl", "libpthread") or name.startswith("ld-") for name in names)


def test_streams_and_status_pass_through():
    result = lull("sh", "-c", "cat; echo oops >&2; exit 7", text="in", status=7, flags=["--quiet"])
    assert (result.stdout, result.stderr) == ("in", "oops\n")


@pytest.mark.parametrize("name", ["TERM", "KILL", "SEGV", "INT"])
def test_death_by_signal_is_mirrored(name):
    script = f"ulimit -c 0; kill -{name} $$"
    assert lull("sh", "-c", script, status=None).returncode == -signal.Signals[f"SIG{name}"]


def test_signals_reach_the_command():
    script = 'trap "exit 9" USR1; echo ready; while :; do sleep 0.05; done'
    with start(LULL, "run", "--", "sh", "-c", script) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        assert process.wait(60) == 9


def test_killing_lull_leaves_no_command_behind():
    with start(LULL, "run", "--", "sh", "-c", "echo $$; exec sleep 600") as process:
        command = psutil.Process(int(process.stdout.readline()))
        process.kill()
        assert process.stdout.read() == ""
    assert comes_true(lambda: not is_running(command), 60)


def test_a_command_that_cannot_run(tmp_path):
    assert "no-such-program" in lull("no-such-program", status=127).stderr
    assert "Permission denied" in lull(tmp_path, status=126).stderr


def test_an_output_folder_is_made_with_its_parents_or_refused(tmp_path):
    lull("true", flags=["--out", tmp_path / "a/b/c"])
    assert (tmp_path / "a/b/c").is_dir()
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", tmp_path / "file/below"):
        result = lull("echo", "ran", flags=["--out", folder], status=2)
        assert f"{folder}: Not a directory" in result.stderr
        assert result.stdout == ""


def test_a_static_program_is_named():
    assert "statically linked" in lull(BIN / "bystander_static").stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_setuid_program_is_named(tmp_path):
    program = shutil.copy(BIN / "bystander", tmp_path)
    os.chown(program, 65534, -1)
    os.chmod(program, 0o4755)
    assert "is setuid" in lull(program).stderr


@pytest.mark.parametrize(
    "setup",
    [
        "mount -t tmpfs -o size=4k none /dev/shm; cat /dev/zero >/dev/shm/x",
        "mount -t tmpfs none /dev",
    ],
)
def test_a_full_or_missing_dev_shm(setup):
    if run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("needs the right to make namespaces")
    inside = ["unshare", "--mount", "sh", "-c", f'{setup}; exec "$@"', "sh"]
    assert summary(run(*inside, LULL, "run", "--", *CUDA_USER, env=STANDIN)).waits > 0


def test_without_room_for_counters_the_program_still_runs():
    result = run(
        "sh", "-c", 'ulimit -f 1; exec "$@"', "sh", LULL, "run", "--", *CUDA_USER, env=STANDIN
    )
    assert "results=" in result.stdout
    assert "no summary" in result.stderr


def test_nested_runs_give_one_summary():
    assert summary(lull(LULL, "run", "--", *CUDA_USER, env=STANDIN)).processes == 1


def test_an_install_works_from_an_awkward_folder(tmp_path):
    prefix = tmp_path / "my tools"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    result = run(prefix / "bin/lull", "run", "--", *CUDA_USER, env=STANDIN)
    assert summary(result).waits > 0

    (prefix / "lib/lull/liblull-hook.so").unlink()
    result = run(prefix / "bin/lull", "run", "--", *CUDA_USER, env=STANDIN)
    assert "results=" in result.stdout
    assert "running the command without Lull" in result.stderr


def test_flag_beats_variable_beats_file(tmp_path):
    (tmp_path / "lull").mkdir()
    (tmp_path / "lull/config").write_text("wait = yield\nbudget = 2%\nmax-sleep = 3ms\n")
    env = {"XDG_CONFIG_HOME": str(tmp_path), "LULL_WAIT": "sleep", "LULL_BUDGET": "1%"}
    assert lull(*SHOW, env=env, flags=["--wait=spin"]).stdout == "spin 1% 3ms\n"


@pytest.mark.parametrize(
    ("flags", "env", "message"),
    [
        (["--wiat", "spin"], {}, "did you mean '--wait'"),
        (["--wai", "spin"], {}, "did you mean '--wait'"),
        (["--max", "1ms"], {}, "unknown option '--max'"),
        (["-x"], {}, "unknown option '-x'"),
        (["--wait", "fast"], {}, "auto, spin, yield, sleep, block or off"),
        (["--budget", "80%"], {}, "from 0% to 50%"),
        (["--max-sleep", "10"], {}, "with its unit"),
        (["--max-sleep"], {}, "needs a value"),
        (["--config", "/no/such/file"], {}, "cannot read /no/such/file"),
        (["--config", "/dev/zero"], {}, "64 KiB"),
        ([], {"LULL_BUDGET": "lots"}, "LULL_BUDGET"),
    ],
)
def test_bad_settings_stop_it_before_the_command(flags, env, message):
    result = lull("echo", "ran", flags=flags, env=env, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_misspelt_variable_gets_a_suggestion():
    assert "did you mean LULL_MAX_SLEEP" in lull("true", env={"LULL_MAXSLEEP": "1ms"}).stderr


@pytest.mark.parametrize(
    "command", ["", "run", "set", "report", "bench", "bench wait", "bench mpi"]
)
def test_help_and_bad_usage(command):
    assert run(LULL, *command.split(), "--help").stdout.startswith("Usage: lull")
    assert run(LULL, *command.split(), "--no-such-option", status=2).stdout == ""


def test_a_linked_program_obeys_the_same_settings():
    example = BUILD / "examples/example-wait"
    assert "gave back 0.00 s" in run(example, env={"LULL_WAIT": "spin"}).stdout
    assert summary(lull(example)).apis == "lull_wait"
