"""A second host: a network namespace with its own host name and process ids."""

import os

import pytest
from harness import OPEN_MPI, run

# Everything happens inside one throw-away namespace, so nothing outlives the test.
NETWORK = r"""
set -e
mount -t tmpfs none /run
ip link set lo up
ip netns add far
ip link add near0 type veth peer name far0 netns far
ip addr add 10.77.0.1/24 dev near0
ip link set near0 up
ip -n far addr add 10.77.0.2/24 dev far0
ip -n far link set far0 up
ip -n far link set lo up
until ip link show near0 | grep -q "state UP" && ip -n far link show far0 | grep -q "state UP"
do sleep 0.1; done
hostname 10.77.0.1
mount -t sysfs none /sys
exec "$@"
"""
# Stands in for ssh, and like it passes on no variable. Open MPI 5 crashes without a HOME.
REMOTE_SHELL = r"""#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
exec ip netns exec far unshare --uts --ipc --pid --fork --mount-proc \
    env -i PATH="$PATH" HOME=/nonexistent \
    sh -c "hostname far; mount -t tmpfs none /dev/shm; $*"
"""


HOSTS = "10.77.0.1,10.77.0.2"
# Goes before a command that is to see both hosts.
INSIDE = ["unshare", "--net", "--mount", "--uts", "sh", "-c", NETWORK, "sh"]


def two_hosts(folder, hydra):
    """The options and the environment with which MPICH's or Open MPI's launcher uses both."""
    if os.geteuid() or run("unshare", "--net", "--mount", "true", status=None).returncode:
        pytest.skip("needs the right to make namespaces")
    shell = folder / "remote-shell"
    shell.write_text(REMOTE_SHELL)
    shell.chmod(0o755)
    env = {"UCX_TLS": "tcp,self"}
    if hydra:
        return ["-launcher", "ssh", "-launcher-exec", shell, "-hosts", HOSTS], env
    env |= {name: value for name, value in OPEN_MPI.items() if "ROOT" in name}
    return ["--mca", "plm_rsh_agent", shell, "-H", HOSTS, "-x", "HOME", "-x", "UCX_TLS"], env
