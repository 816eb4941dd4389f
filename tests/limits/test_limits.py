"""Past each stated limit, the programs name it and stop, within caps on memory and CPU time."""

import json
import re
import resource
import shlex

import pytest
from harness import BUILD, run
from tune.tuning import spec

MIB = 1 << 20
SANITIZED = re.search(r"^LULL_SANITIZE:.*=.", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
NT = "8846f7eaee8fb117ad06bdd830b7586c"
TRUE = {"Language": "Command", "Command": ["true"]}


@pytest.fixture
def capped(tmp_path):
    """Runs a line of shell, in a folder with a hash file `h` and a sparse file `huge`."""
    (tmp_path / "h").write_text(NT + "\n")
    for name in ("huge", "huge.rec"):
        with open(tmp_path / name, "wb") as file:
            file.truncate(10_000 * MIB)

    def shell(line, mib=128, status=None):
        def cap():
            # A runaway ends here; this is far above what any case needs.
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60) if SANITIZED else (10, 10))
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_AS, (mib * MIB, mib * MIB))

        env = {"XDG_DATA_HOME": str(tmp_path), "LULL_CACHE": "off"}
        line = f"PATH={shlex.quote(str(BUILD / 'bin'))}:$PATH; {line}"
        return run("sh", "-c", line, env=env, cwd=tmp_path, preexec_fn=cap, status=status)

    return shell


def assert_refused(result, cause):
    assert result.returncode in (1, 2, 125), result.stderr
    assert cause in result.stderr


def repeated(text, count):
    """Shell that prints the text `count` times, with N as its number."""
    return f"$(seq {count} | sed 's/.*/{text.replace('N', '&')}/')"


@pytest.mark.parametrize(
    "line, cause",
    [
        ("LULL_CONFIG=/dev/zero lull run true", "64 KiB"),
        ("LULL_CONFIG=huge lull run true", "64 KiB"),
        ("lull run --budget=51% true", "to 50%"),
        ("lull run --fixed-sleep=61s true", "to 60s"),
        ("lull run --trace-limit=65537 true", "to 65536"),
        (f"lull run --out={'x' * 1000} true", "under 1000 bytes"),
        (f"lull run --log-names={'x' * 1000} true", "under 1000 bytes"),
        ("lull compare --runs=1001 true true", "to 1000"),
        ("lull compare --vary A=$(seq -s, 65) true", "64 variants"),
        (f"lull compare {repeated('--vary=VN=1,2', 16)} true", "at most 15"),
        (f"lull compare --metric={'x' * 1001} true true", "1000"),
        ("lull doctor --topology=huge", "16 MiB"),
        ("lull doctor --topology=/dev/zero", "16 MiB"),
        ("lull doctor --cpus=0-1024", "below 1024"),
        ("lull bench wait --runs=1001", "to 1000"),
        ("lull bench mpi --runs=1001", "to 1000"),
        ("lull bench atomics --window=65537", "to 65536"),
        ("lull bench atomics --op=put --bytes=4194304 --window=65", "at most 268435456"),
        ("lull bench atomics --ranks=257", "to 256"),
        ("mkdir r; ln -s /dev/zero r/0.lull; lull report r", "not a Lull profile"),
        ("lull tune /dev/zero", "4 MiB"),
        ("lull tune huge", "4 MiB"),
        ("lull tune --replay huge", "256 MiB"),
        ("lull tune huge --evaluations=65537", "to 65536"),
        ("lull tune huge --samples=33", "to 32"),
        ("(echo x,time_ms; seq -f %g,1 65536) | lull tune --replay /dev/stdin", "65535 values"),
        (
            "(echo $(seq -s, 65),time_ms; seq -s, 66) | lull tune --replay /dev/stdin",
            "64 parameters",
        ),
        ("(echo x,time_ms; seq -s, 257) | lull tune --replay /dev/stdin", "256 cells"),
    ],
    ids=lambda text: text[:50],
)
def test_lull(capped, line, cause):
    assert_refused(capped(line), cause)


def test_an_endless_recorded_space_takes_no_more_than_its_limit(capped):
    assert_refused(capped("yes 1,1 | lull tune --replay /dev/stdin", mib=256 + 64), "256 MiB")


def of_values(*values, kernel=TRUE, kind="int"):
    parameters = [{"Name": f"p{i}", "Type": kind, "Values": each} for i, each in enumerate(values)]
    return spec(parameters, kernel)


def of_kernel(**fields):
    kernel = {"Language": "OpenCL", "KernelName": "k", "KernelFile": "h", "ProblemSize": 1}
    return of_values([1], kernel=kernel | {"LocalSize": {"X": 1}} | fields)


DOUBLING = "[[a, a] for a in " * 50 + "[1]" + "]" * 50
LONG_TEXT = repr("x" * 500_000)
WASTEFUL = "[len(range(60000)) for i in range(20)]"
SPECS = {
    "parameters": (of_values(*[[1]] * 65), "64 parameters"),
    "values": (of_values("range(65536)"), "65535 values"),
    "combinations": (of_values(*[[0, 1]] * 62), "2^62"),
    "list": (of_values("range(10**12)"), "65536 items"),
    "expression": (of_values(" " * MIB + "[1]"), "1048576 bytes"),
    "nesting": (of_values("[" * 1000), "too deep"),
    "operators": (of_values("1" + "+1" * 5000), "too many operators"),
    "steps": (of_values("[1 for a in range(9999) for b in range(9999) if 0]"), "steps"),
    "steps in nested lists": (of_values(f"[{DOUBLING} == {DOUBLING}]"), "steps"),
    "steps in texts": (
        of_values(f"[1 for a in range(999) for b in range(999) if {LONG_TEXT} < {LONG_TEXT}]"),
        "steps",
    ),
    "memory of many expressions": (of_values(*[WASTEFUL] * 20, "[]"), "not empty"),
    "source": (of_kernel(KernelFile="huge"), "64 MiB"),
    "endless source": (of_kernel(KernelFile="/dev/zero"), "64 MiB"),
    "arguments": (of_kernel(Arguments=[{}] * 65), "64 arguments"),
    "argument": (
        of_kernel(Arguments=[{"Type": "int", "MemoryType": "Vector", "Size": "2**50"}]),
        "GiB on the host",
    ),
}


@pytest.mark.parametrize("name", SPECS)
def test_specs(capped, tmp_path, name):
    document, cause = SPECS[name]
    (tmp_path / "spec.json").write_text(json.dumps(document))
    assert_refused(capped("lull tune spec.json"), cause)


NESTED_SETS = " ".join(f"-{n}='{f'?{n + 1}' * 20}'" for n in range(1, 9)) + " -9='[]'"


@pytest.mark.parametrize(
    "line, cause",
    [
        ("lull-audit --show /dev/zero", "no line end in 256 MiB"),
        ("lull-audit --show h --pot=/dev/zero", "no line end in 256 MiB"),
        ("lull-audit --stdout --stdin </dev/zero", "no line end in 256 MiB"),
        ("lull-audit --make-charset=c --wordlist=/dev/zero", "no line end in 256 MiB"),
        ("yes | lull-audit --show -", "no hash in 1,000,000 lines"),
        ("(head -c 65537 /dev/zero | tr '\\0' a; echo) | lull-audit --show -", "65,536 bytes"),
        ("lull-audit --restore=huge", "16 MiB"),
        ("lull-audit --stdout --incremental=huge", "16 MiB"),
        ("yes '' | lull-audit --stdout --incremental=/dev/stdin", "16 MiB"),
        ("lull-audit --stdout --incremental --max-length=25", "limit is 24"),
        (f"lull-audit --stdout --mask={'a' * 126}", "125 places"),
        ("lull-audit --stdout --mask='[\u1000-\u2000]'", "4096 characters"),
        (f"lull-audit --stdout --format=LM --mask='[{'a-■' * 500}]'", "too intricate"),
        (f"lull-audit --stdout --mask='?1' {NESTED_SETS}", "too intricate"),
        ("lull-audit --stdout --mask=a --max-length=126", "is 125"),
        ("lull-audit h --mask=a --threads=513", "to 512"),
        ("lull-audit h --mask=a --fork=1025", "to 1024"),
        (f"echo '$pbkdf2-hmac-sha512$1.{'00' * 257}.{NT}' | lull-audit --show -", "to 256"),
        (f"echo '$argon2id$m=8,t=1,p=1${NT}${NT * 11}' | lull-audit --show -", "to 256"),
    ],
    ids=lambda text: text[:50],
)
def test_the_auditor(capped, line, cause):
    assert_refused(capped(line), cause)


def test_a_word_longer_than_the_memory_is_passed_over(capped):
    result = capped("truncate -s 300M w; echo '\nlast' >>w; lull-audit --stdout -w=w", status=0)
    assert result.stdout == "last\n" and "passed over 1 word" in result.stderr


def test_a_mask_whose_candidates_are_all_too_long_ends_at_once(capped):
    result = capped(f"lull-audit --stdout --mask='{'[é€]' * 100}'", status=0)
    assert not result.stdout and "no candidate" in result.stderr
