"""Build with sanitizers and run the tests. Any report fails the run, whatever the tests said."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from kinds import IDLE_LOOPS, KINDS
from reports import take_reports

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def environment(kind, build, reports):
    """Leaks are looked for in the build's own programs, and not in shells, launchers or Python."""
    own = build / "own-programs"
    own.mkdir(exist_ok=True)
    for pattern in ("bin/*", "*/bin/*", "examples/example-*", "tools/*", "lib/lull/*"):
        for program in build.glob(pattern):
            (own / program.name).write_text("detect_leaks=1\n")
    common = f"log_path='{reports}/report':log_exe_name=1:allocator_may_return_null=1"
    address = [
        common,
        "use_sigaltstack=0",  # LLVM, in PoCL, replaces that stack, and unmapping it then fails
        "intercept_tls_get_addr=0",  # GCC 12's misreads glibc's blocks, and its leak check crashes
        "abort_on_error=1",
        "detect_leaks=0",
        f"include_if_exists='{own}/%b'",
        "verify_asan_link_order=0",  # some tests preload libraries of their own
    ]
    thread = [
        common,
        "ignore_noninstrumented_modules=1",  # whose atomics it cannot see
        f"suppressions='{HERE}/threads.supp'",
    ]
    options = {
        "ASAN_OPTIONS": ":".join(address),
        "LSAN_OPTIONS": f"suppressions='{HERE}/leaks.supp':print_suppressions=0:exitcode=0",
        "UBSAN_OPTIONS": f"{common}:print_summary=1:print_stacktrace=1",
        "TSAN_OPTIONS": ":".join(thread),
    }
    assignments = ";".join(f"{name}={value}" for name, value in options.items())
    to_other_hosts = {"OMPI_MCA_mca_base_env_list_internal": assignments}
    return {**os.environ, **KINDS[kind].env, **options, **to_other_hosts, "BUILD_DIR": str(build)}


def check_canaries(kind, build, reports, env):
    for fault in KINDS[kind].canaries:
        command = [build / "bin/lull", "run", "--", build / "tests/bin/canary", fault]
        subprocess.run(command, env=env, capture_output=True)
        if fault not in "".join(take_reports(reports)):
            sys.exit(f"sanitize: no report of the canary's fault: {fault}")


def pytest_command(kind, tests):
    left_out = [f"--deselect=tests/{test}" for test in KINDS[kind].left_out]
    chosen = tests or [f"tests/{test}" for test in KINDS[kind].tests]
    return [sys.executable, "-m", "pytest", *left_out, *chosen]


def sanitize(kind, tests):
    """Whether all was well."""
    build = ROOT / f"build-{kind}"
    subprocess.run(["cmake", "--preset", kind, "--log-level=WARNING"], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    reports = build / "reports"
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir()
    env = environment(kind, build, reports)
    check_canaries(kind, build, reports, env)

    commands = [pytest_command(kind, tests)]
    if not tests:
        subprocess.run([*commands[0], "-k", IDLE_LOOPS], env=env, capture_output=True)
        commands[0] += ["-k", f"not ({IDLE_LOOPS})"]
        commands.insert(0, ["ctest", "--test-dir", build, "--output-on-failure"])
    statuses = [subprocess.run(command, env=env).returncode for command in commands]
    found = take_reports(reports)
    print(*found, f"sanitize: {len(found)} reports under '{kind}'", sep="\n", flush=True)
    return not found and not any(statuses)


def main():
    parser = argparse.ArgumentParser(prog="./dev sanitize", description=__doc__)
    parser.add_argument("kind", nargs="?", choices=KINDS, help="both if not given")
    parser.add_argument("tests", nargs=argparse.REMAINDER, help="run only pytest, with these")
    options = parser.parse_args()
    os.chdir(ROOT)
    well = [sanitize(kind, options.tests) for kind in KINDS if options.kind in (None, kind)]
    sys.exit(0 if all(well) else 1)


if __name__ == "__main__":
    main()
