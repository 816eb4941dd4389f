"""A recorded run as typed values. `lull report` reads the files, so every version opens."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass, field, fields
from importlib import metadata
from pathlib import Path
from typing import Any


class ProfileError(Exception):
    """A profile cannot be read; the message says why."""


@dataclass(frozen=True)
class Call:
    """The totals of one function, kernel or region."""

    name: str
    count: int
    total_s: float
    bytes: int


@dataclass(frozen=True)
class Finding:
    """Something that the report points out."""

    id: str
    message: str
    advice: str
    ranks: tuple[int, ...] = ()


@dataclass(frozen=True)
class Site:
    """One call on one line. What is not known is None."""

    call: str
    file: str | None
    line: int | None
    function: str | None
    launch: int | None
    count: int
    total_s: float
    late_rank: int | None


@dataclass(frozen=True)
class Launch:
    """Ranks that were started together. A profile from Lull 0.3 has none of the figures."""

    launch: int
    ranks: int
    runtime_s: float | None
    load_balance: float | None
    communication_efficiency: float | None
    balance_gain_s: float | None


@dataclass(frozen=True)
class Process:
    """One process of a run. `fields` has all that `lull report --json` says of it."""

    pid: int
    rank: int | None
    host: str
    partial: bool
    wall_s: float
    cpu_s: float
    waiting_s: float
    calls: dict[str, Call]
    kernels: dict[str, Call]
    regions: dict[str, Call]
    fields: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class Run:
    """A whole job. Its calls, kernels and regions are sums over its processes."""

    wall_s: float
    findings: list[Finding]
    calls: dict[str, Call]
    kernels: dict[str, Call]
    regions: dict[str, Call]
    processes: list[Process]
    sites: list[Site]
    launches: list[Launch]


def program() -> Path:
    """The `lull` that came with this package, or else the one on PATH."""
    try:
        files = metadata.files("lull") or []
    except metadata.PackageNotFoundError:
        files = []
    own = [Path(file.locate()).resolve() for file in files if file.match("bin/lull")]
    found = own[0] if own else shutil.which("lull")
    if not found:
        raise ProfileError("the lull program is neither in this package nor on PATH")
    return Path(found)


def _totals(rows: list[dict[str, Any]]) -> dict[str, Call]:
    return {r["name"]: Call(r["name"], r["count"], r["total_s"], r["bytes"]) for r in rows}


def _process(row: dict[str, Any]) -> Process:
    plain = ("pid", "rank", "host", "partial", "wall_s", "cpu_s", "waiting_s")
    return Process(
        **{name: row[name] for name in plain},
        calls=_totals(row["calls"]),
        kernels=_totals(row["kernels"]),
        regions=_totals(row["regions"]),
        fields=row,
    )


def read(folder: str | os.PathLike[str], *, arguments: bool = False) -> Run:
    """The run that was recorded into a folder. `arguments` is `lull report --arguments`."""
    flags = ["--json", "--arguments"] if arguments else ["--json"]
    command = [str(program()), "report", *flags, "--", os.fspath(folder)]
    result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode:
        raise ProfileError(result.stderr.decode(errors="replace").strip())
    report = json.loads(result.stdout)
    return Run(
        wall_s=report["wall_s"],
        findings=[
            Finding(f["id"], f["message"], f["advice"], tuple(f.get("ranks", ())))
            for f in report["findings"]
        ],
        calls=_totals(report["calls"]),
        kernels=_totals(report["kernels"]),
        regions=_totals(report["regions"]),
        processes=[_process(row) for row in report["processes"]],
        sites=[Site(*(row[f.name] for f in fields(Site))) for row in report["sites"]],
        launches=[Launch(*(row[f.name] for f in fields(Launch))) for row in report["launches"]],
    )
