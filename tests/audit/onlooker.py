"""Runs a command, and writes what crossed the link of tests/hosts.py meanwhile to a file."""

import contextlib
import socket
import subprocess
import sys
from pathlib import Path

EVERY_PROTOCOL = 3

with (
    socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(EVERY_PROTOCOL)) as link,
    Path(sys.argv[1]).open("wb") as capture,
):
    link.bind(("near0", 0))
    link.settimeout(0.1)
    command = subprocess.Popen(sys.argv[2:])
    while command.poll() is None:
        with contextlib.suppress(TimeoutError):
            capture.write(link.recv(1 << 17))
sys.exit(command.returncode)
