#!/usr/bin/env python3
"""Installs conda-forge's glibc 2.28, with its headers, as FOLDER/sysroot: sysroot.py FOLDER"""

import asyncio
import platform
import sys
from pathlib import Path

import rattler

MACHINE = platform.machine()
PLATFORM = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}[MACHINE]


async def install(folder: Path) -> None:
    wanted = [f"sysroot_{PLATFORM} 2.28.*", f"libgcc-devel_{PLATFORM} 12.*"]
    packages = await rattler.solve(["conda-forge"], wanted)
    await rattler.install(packages, folder, show_progress=False)
    sysroot = folder / f"{MACHINE}-conda-linux-gnu/sysroot"
    # The preloaded library holds the compiler's unwinder, and the host's needs a newer glibc.
    (sysroot / "usr/lib64/libgcc_eh.a").symlink_to(next(folder.glob("lib/gcc/*/*/libgcc_eh.a")))
    (folder / "sysroot").symlink_to(sysroot)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(install(Path(sys.argv[1]).resolve()))
