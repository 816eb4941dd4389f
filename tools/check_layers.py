#!/usr/bin/env python3
"""Fails on an include that points the wrong way, or that closes a circle: check_layers.py [ROOT]"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# Each column runs from top to bottom. A file may include from its own layer and those below.
# A layer that ends in /* is a row of folders, none of which may include another.
SHARED = ["engine", "engine/job", "engine/policy", "base"]
COLUMNS = [
    ["cmd/main.c", "cmd/*", "cmd/common", "lib", *SHARED],
    ["hook/runtimes/*", "hook/runtimes", "hook/waiting", "hook/record", "hook/loader", *SHARED],
]
# The settings and the formats lie beside the waiter, but the layers below it are made of them too.
ANYWHERE_ABOVE_BASE = re.compile(r"engine/(settings|config|\w+_format)\.h")
LAYERS = {layer for column in COLUMNS for layer in column}


def place(name: str) -> tuple[str, str]:
    """A file's layer, and the folder of that layer which holds it."""
    for holder in (Path(name), *Path(name).parents):
        if str(holder) in LAYERS:
            return str(holder), str(holder)
        if f"{holder.parent}/*" in LAYERS and str(holder) != name:
            return f"{holder.parent}/*", str(holder)
    return "", name


def allowed(user: str, used: str) -> bool:
    (upper, own), (lower, other) = place(user), place(used)
    if ANYWHERE_ABOVE_BASE.fullmatch(used) and upper != "base":
        return True
    if upper == lower:
        return own == other
    return any(upper in each and lower in each[each.index(upper) :] for each in COLUMNS)


def includes(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*.[ch]")):
        for used in re.findall(r'^#\s*include "([^"]+)"', path.read_text(), re.MULTILINE):
            yield str(path.relative_to(folder)), used


def circles(title: str, uses: dict[str, set[str]]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield f"{title} include each other: {' <- '.join(error.args[1])}"


def source_faults(src: Path) -> Iterator[str]:
    modules: dict[str, set[str]] = defaultdict(set)
    for user, used in includes(src):
        if not place(user)[0]:
            yield f"src/{user} is in no layer"
        elif (src / used).exists() and not allowed(user, used):
            yield f"src/{user} must not include {used}"
        elif ".." in used:
            yield f"src/{user} must name {used} from src"
        modules[user].add(used)
    yield from circles("files of src", modules)


def auditor_faults(audit: Path, src: Path) -> Iterator[str]:
    folders: dict[str, set[str]] = defaultdict(set)
    for user, used in includes(audit):
        if not (audit / used).exists():
            if (src / used).exists() or "src/" in used:
                yield f"apps/audit/{user} must use Lull's public headers, not {used}"
        elif Path(user).parts[0] != Path(used).parts[0]:
            folders[Path(user).parts[0]].add(Path(used).parts[0])
    yield from circles("folders of apps/audit", folders)


def main() -> None:
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent
    faults = [*source_faults(root / "src"), *auditor_faults(root / "apps/audit", root / "src")]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
