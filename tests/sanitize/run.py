"""Build with sanitizers and run the tests. Any report fails the run, whatever the tests said."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

CANARIES = {
    "address": ["heap-buffer-overflow", "undefined-behavior", "leaked"],
    "thread": ["data race"],
}
TESTS = {
    "address": ["tests"],
    "thread": [
        "tests/hook/test_cuda.py",
        "tests/hook/test_opencl.py",
        "tests/cli/test_set.py",
        "tests/audit",
        "tests/tune",
    ],
}


def sanitizer_options(build, reports):
    """Leaks are looked for in the build's own programs, and not in shells, launchers or Python."""
    own = build / "own-programs"
    own.mkdir(exist_ok=True)
    for pattern in ("bin/*", "*/bin/*", "examples/example-*", "tools/*", "lib/lull/*"):
        for program in build.glob(pattern):
            if "venv" not in program.parts:
                (own / program.name).write_text("detect_leaks=1\n")
    common = f"log_path='{reports}/report':log_exe_name=1:allocator_may_return_null=1"
    return {
        # LLVM, in PoCL, replaces the signal stack, which the runtime then fails to unmap.
        "ASAN_OPTIONS": f"{common}:use_sigaltstack=0:detect_leaks=0:include_if_exists='{own}/%b'",
        "LSAN_OPTIONS": f"suppressions='{HERE}/leaks.supp':print_suppressions=0",
        "UBSAN_OPTIONS": f"{common}:print_summary=1:print_stacktrace=1",
        "TSAN_OPTIONS": f"{common}:suppressions='{HERE}/races.supp'",
    }


def take_reports(folder):
    texts = []
    for path in sorted(folder.iterdir()):
        texts.append(f"--- {path.name}\n{path.read_text(errors='replace')}")
        path.unlink()
    return texts


def check_canaries(kind, build, reports, env):
    for fault in CANARIES[kind]:
        command = [build / "bin/lull", "run", "--", build / "tests/bin/canary", fault]
        subprocess.run(command, env=env, capture_output=True)
        if fault not in "".join(take_reports(reports)):
            sys.exit(f"sanitize: no report of the canary's fault: {fault}")


def sanitize(kind, tests):
    """Whether all was well."""
    build = ROOT / f"build-{kind}"
    subprocess.run(["cmake", "--preset", kind, "--log-level=WARNING"], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    reports = build / "reports"
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir()
    env = {**os.environ, **sanitizer_options(build, reports), "BUILD_DIR": str(build)}
    check_canaries(kind, build, reports, env)

    commands = [] if tests else [["ctest", "--test-dir", build, "--output-on-failure"]]
    commands.append([sys.executable, "-m", "pytest", *(tests or TESTS[kind])])
    statuses = [subprocess.run(command, env=env).returncode for command in commands]
    found = take_reports(reports)
    print(*found, f"sanitize: {len(found)} reports under '{kind}'", sep="\n", flush=True)
    return not found and not any(statuses)


def main():
    parser = argparse.ArgumentParser(prog="./dev sanitize", description=__doc__)
    parser.add_argument("kind", nargs="?", choices=TESTS, help="both if not given")
    parser.add_argument("tests", nargs=argparse.REMAINDER, help="run only pytest, with these")
    options = parser.parse_args()
    os.chdir(ROOT)
    well = [sanitize(kind, options.tests) for kind in TESTS if options.kind in (None, kind)]
    sys.exit(0 if all(well) else 1)


if __name__ == "__main__":
    main()
