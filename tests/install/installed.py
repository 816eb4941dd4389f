"""One install of the build, moved away from its prefix, for all the tests of this folder."""

import functools
import shlex
import tempfile
from pathlib import Path

from harness import BUILD, run

FOLDER = tempfile.TemporaryDirectory(prefix="lull-install-")


@functools.cache
def prefix():
    first = Path(FOLDER.name, "first")
    run("cmake", "--install", BUILD, "--prefix", first)
    return first.rename(first.with_name("moved"))


def link_flags(*options):
    folder = {"PKG_CONFIG_PATH": str(prefix() / "lib/pkgconfig")}
    return shlex.split(run("pkg-config", "--cflags", "--libs", *options, "lull", env=folder).stdout)
