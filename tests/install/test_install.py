"""An install, moved elsewhere, serves the main job, and C and C++ programs."""

import re

import pytest
from harness import BIN, ROOT, STANDIN, run, summary
from installed import link_flags, prefix

EXAMPLE = ROOT / "examples/wait.c"


def test_the_main_job_runs():
    command = [BIN / "cuda_user_linked", "linked", "context_sync"]
    result = run(prefix() / "bin/lull", "run", "--", *command, env=STANDIN)
    assert summary(result).apis == "CUDA"


def test_pkg_config_links_statically(tmp_path):
    flags = [flag.replace("-llull", "-l:liblull.a") for flag in link_flags("--static")]
    run("cc", EXAMPLE, *flags, "-o", tmp_path / "user")
    assert "gave back" in run(tmp_path / "user").stdout


def test_cmake_package(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(user C)\nfind_package(lull 0.2 REQUIRED)\n"
        + "".join(
            f'add_executable({kind} "{EXAMPLE}")\ntarget_link_libraries({kind} lull::{kind})\n'
            for kind in ("lull", "static")
        )
    )
    run("cmake", "-S", tmp_path, "-B", tmp_path / "b", f"-DCMAKE_PREFIX_PATH={prefix()}")
    run("cmake", "--build", tmp_path / "b")
    run(tmp_path / "b/lull")
    run(tmp_path / "b/static")


@pytest.mark.parametrize("language", [["c", "-std=c99"], ["c++", "-std=c++11"]])
def test_each_header_compiles_alone(language):
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    run(
        "cc",
        "-x",
        *language,
        *strict,
        "-I",
        prefix() / "include",
        *prefix().glob("include/lull/*.h"),
    )


def test_the_library_exports_what_the_headers_declare_and_nothing_else():
    headers = "".join(path.read_text() for path in prefix().glob("include/lull/*.h"))
    declared = set(re.findall(r"^LULL_API [^(;]*\b(\w+)\(", headers, re.MULTILINE))
    symbols = run("nm", "-D", "--defined-only", prefix() / "lib/liblull.so").stdout
    exported = set(re.findall(r" [^A] (\w+)", symbols))
    assert exported == declared
    assert all(name.startswith("lull_") for name in exported)
