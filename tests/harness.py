"""What the end-to-end tests share: paths, running commands, and reading Lull's summary."""

import contextlib
import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build")).resolve()
LULL = BUILD / "bin/lull"
BIN = BUILD / "tests/bin"
LIB = BUILD / "tests/lib"
PROGRAMS = ROOT / "tests/programs"
STANDIN = {"LD_LIBRARY_PATH": str(LIB)}
# Before a command, this preloads the stand-in for NVIDIA's OpenCL after Lull's own library.
SPINNING_OPENCL = ["sh", "-c", 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"', LIB / "libnvidia-opencl.so"]
WITNESS = {"LD_PRELOAD": str(LIB / "libsleep_witness.so")}
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
MPICH = {
    "MPICH_CC": "gcc",
    "MPICH_FC": "gfortran",
    "UCX_TLS": "self,sm",
    "FI_TCP_IFACE": "lo",
    "FI_SOCKETS_IFACE": "lo",
}
OPEN_SHMEM = {**OPEN_MPI, "OMPI_MCA_memory": "^patcher", "UCX_TLS": "self,sm"}

# A shell starts its background jobs with these ignored, and every command would inherit that.
# A handler is not inherited.
for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


def environment(extra=None):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("LULL_")}
    folders = {"XDG_CONFIG_HOME": "/nonexistent", "LULL_CACHE": str(BUILD / "tests/cache")}
    return {**clean, **folders, "LULL_SITE_CONFIG": os.devnull, **(extra or {})}


def start(*command, env=None, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [str(part) for part in command],
        env=environment(env),
        text=True,
        errors="replace",
        start_new_session=True,
        **{**pipes, **options},
    )


def stop(process):
    """Ends a `lull run`, and returns its standard error."""
    process.terminate()
    try:
        return process.communicate(timeout=5)[1]
    except subprocess.TimeoutExpired:
        # Open MPI's launcher can hang in PMIx_server_finalize if a rank was in MPI_Finalize.
        for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
        return process.communicate(timeout=60)[1]


def run(*command, env=None, status=0, text="", timeout=60, **options):
    """Run to the end and check the exit status, unless `status` is None."""
    process = start(*command, env=env, **options)
    try:
        out, err = process.communicate(text, timeout=timeout)
    except subprocess.TimeoutExpired:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(5)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        raise
    assert status is None or process.returncode == status, f"{command}\n{out}\n{err}"
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def lull(*command, flags=(), **options):
    return run(LULL, "run", *flags, "--", *command, **options)


@dataclass
class Summary:
    processes: int
    apis: str
    waited: float
    waits: int
    given_back: float


def summary(result):
    """The job's one summary."""
    found = re.findall(
        r"lull: (\d+) process\w* \((.*)\) ran .*, waited (\S+) (\w+) in (\d+) wait.*"
        r"gave back (\S+) (\w+)",
        result.stderr,
    )
    assert len(found) == 1, result.stderr
    count, apis, waited, waited_unit, waits, given, given_unit = found[0]
    return Summary(
        int(count),
        apis,
        float(waited) * SECONDS[waited_unit],
        int(waits),
        float(given) * SECONDS[given_unit],
    )


def slept(result):
    """Of a run with WITNESS, which does not go by Lull's counters."""
    return "witness: asleep" in result.stderr


def report(*folders):
    return json.loads(run(LULL, "report", *folders, "--json").stdout)


def by_name(rows):
    return {row["name"]: row for row in rows}


def finding_ids(document):
    return [finding["id"] for finding in document["findings"]]
