"""An install, moved elsewhere, serves the main job, C and C++ programs, man and the shell."""

import re
import shlex

import pytest
from harness import BIN, BUILD, ROOT, STANDIN, run, summary

EXAMPLE = ROOT / "examples/wait.c"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_main_job_runs(prefix):
    command = [BIN / "cuda_user_linked", "linked", "context_sync"]
    result = run(prefix / "bin/lull", "run", "--", *command, env=STANDIN)
    assert summary(result).apis == "CUDA"


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix, tmp_path, static):
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * static, "lull"]
    flags = run(*query, env={"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}).stdout
    if static:
        flags = flags.replace("-llull", "-l:liblull.a")
    run("cc", EXAMPLE, *shlex.split(flags), "-o", tmp_path / "user")
    run(tmp_path / "user", env={} if static else {"LD_LIBRARY_PATH": str(prefix / "lib")})


def test_cmake_package(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(user C)\nfind_package(lull 0.2 REQUIRED)\n"
        + "".join(
            f'add_executable({kind} "{EXAMPLE}")\ntarget_link_libraries({kind} lull::{kind})\n'
            for kind in ("lull", "static")
        )
    )
    run("cmake", "-S", tmp_path, "-B", tmp_path / "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "b")
    run(tmp_path / "b/lull")
    run(tmp_path / "b/static")


@pytest.mark.parametrize("language", [["c", "-std=c99"], ["c++", "-std=c++11"]])
def test_each_header_compiles_alone(prefix, language):
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    run("cc", "-x", *language, *strict, "-I", prefix / "include", *prefix.glob("include/lull/*.h"))


def test_the_library_exports_what_the_headers_declare_and_nothing_else(prefix):
    headers = "".join(path.read_text() for path in prefix.glob("include/lull/*.h"))
    declared = set(re.findall(r"^LULL_API [^(;]*\b(\w+)\(", headers, re.MULTILINE))
    symbols = run("nm", "-D", "--defined-only", prefix / "lib/liblull.so").stdout
    exported = set(re.findall(r" [^A] (\w+)", symbols))
    assert exported == declared
    assert all(name.startswith("lull_") for name in exported)


def test_man_pages_render_without_warnings(prefix):
    pages = {page.stem: page for page in prefix.glob("share/man/man1/*.1")}
    assert {"lull", "lull-run", "lull-bench-mpi"} <= set(pages)
    for page in pages.values():
        shown = run("man", "--warnings", "-l", page, env={"MANWIDTH": "120"})
        assert not shown.stderr
        assert "SYNOPSIS" in shown.stdout


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("lull r", ["run", "report"]),
        ("lull bench m", ["mpi"]),
        ("lull run --quiet --max-s", ["--max-sleep"]),
        ("lull run -- app --max-s", []),
    ],
)
def test_completion(prefix, line, offered):
    script = 'source "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _lull'
    script += '; echo "${COMPREPLY[@]}"'
    completion = prefix / "share/bash-completion/completions/lull"
    result = run("bash", "-c", script, completion, f"{prefix}/bin/{line}")
    assert result.stdout.split() == offered
