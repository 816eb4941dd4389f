"""The module and the Slurm prolog find a moved install, and turn Lull on for a job."""

import shutil

import pytest
from harness import BIN, BUILD, ROOT, STANDIN, run
from installed import prefix

JOB = [BIN / "cuda_user", "v13", "stream_sync"]
plain_build = pytest.mark.skipif(
    "-fsanitize" in (BUILD / "build.ninja").read_text(),
    reason="an instrumented library cannot be preloaded alone",
)


def from_prolog(folder, **env):
    """The variables that Slurm would set."""
    link = folder / "prolog"
    link.unlink(missing_ok=True)
    link.symlink_to(prefix() / "share/lull/slurm-task-prolog")
    lines = run(link, env={"PATH": "/nonexistent", **env}).stdout.splitlines()
    return dict(line.removeprefix("export ").split("=", 1) for line in lines)


@plain_build
def test_the_prolog_turns_lull_on_once_and_lets_users_out(tmp_path):
    added = from_prolog(tmp_path, LD_PRELOAD="libm.so.6")
    assert added["LD_PRELOAD"] == f"libm.so.6:{prefix()}/lib/lull/liblull-hook.so"
    run(*JOB, env={**STANDIN, **added, "LULL_LEDGER": str(tmp_path / "ledger")})
    assert "in 1 job" in run(prefix() / "bin/lull", "savings", tmp_path / "ledger").stdout
    assert from_prolog(tmp_path, **added) == {}
    assert from_prolog(tmp_path, LULL_DISABLE="Yes") == {}


@plain_build
def test_the_module_turns_lull_on_and_off(tmp_path):
    if not shutil.which("modulecmd"):
        pytest.skip("needs Environment Modules")
    (tmp_path / "lull").mkdir()
    (tmp_path / "lull/1").symlink_to(next(prefix().glob("share/lull/modulefiles/lull/*")))
    script = 'eval "$(modulecmd sh load lull)"; "$@"; eval "$(modulecmd sh unload lull)"; "$@"'
    env = {**STANDIN, "MODULEPATH": str(tmp_path), "LULL_LEDGER": str(tmp_path / "ledger")}
    run("sh", "-ec", script, "sh", *JOB, env=env)
    assert "in 1 job" in run(prefix() / "bin/lull", "savings", tmp_path / "ledger").stdout


def test_the_example_is_valid_with_its_lines_turned_on(tmp_path):
    lines = (prefix() / "share/lull/config").read_text().splitlines()
    config = tmp_path / "config"
    config.write_text("\n".join(line[1:] for line in lines if line[1:2].strip()))
    assert "[" in config.read_text()
    run(prefix() / "bin/lull", "run", "--config", config, "--ledger=off", "true")


def test_the_conda_recipe_has_this_version():
    version = run(prefix() / "bin/lull", "--version").stdout.split()[-1]
    assert f'version: "{version}"' in (ROOT / "packaging/conda/recipe.yaml").read_text()
