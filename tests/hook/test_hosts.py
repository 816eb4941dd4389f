"""Ranks on another host: a network namespace with its own host name and process ids."""

import os

import pytest
from harness import LULL, run, summary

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
# Stands in for ssh, and like it passes on no variable.
REMOTE_SHELL = r"""#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
exec ip netns exec far unshare --uts --ipc --pid --fork --mount-proc env -i PATH="$PATH" \
    sh -c "hostname far; mount -t tmpfs none /dev/shm; $*"
"""


def test_a_rank_on_another_host_waits_cheaply(debian_mpi, tmp_path):
    if os.geteuid() or run("unshare", "--net", "--mount", "true", status=None).returncode:
        pytest.skip("needs the right to make namespaces")
    shell = tmp_path / "remote-shell"
    shell.write_text(REMOTE_SHELL)
    shell.chmod(0o755)
    hosts = "10.77.0.1,10.77.0.2"
    if debian_mpi.name == "mpich":
        env = {"UCX_TLS": "tcp,self"}
        where = ["-launcher", "ssh", "-launcher-exec", shell, "-hosts", hosts]
    else:
        env = {name: value for name, value in debian_mpi.env.items() if "ROOT" in name}
        where = ["--mca", "plm_rsh_agent", shell, "-H", hosts, "-x", "HOME"]
    inside = ["unshare", "--net", "--mount", "--uts", "sh", "-c", NETWORK, "sh"]
    # Each rank says which settings it was given, and whether the hook is loaded.
    hooked = "$(grep -c -m1 lull-hook /proc/$$/maps)"
    rank = f'echo "$(hostname) $LULL_BUDGET {hooked} ${{ASAN_OPTIONS##*:}}" >&2; exec "$@"'
    job = [*debian_mpi.launch(2), *where, "sh", "-c", rank, "sh", debian_mpi.user]

    for case in ("point_to_point", "collectives"):
        # On one host, because MPICH over TCP can hang in MPI_Finalize when Lull is not there.
        stock = run(*debian_mpi.launch(2), debian_mpi.user, case, env=debian_mpi.env)
        result = run(*inside, LULL, "run", "--budget", "1%", "--", *job, case, env=env)
        assert result.stdout == stock.stdout != ""
        assert "far 1% 1 verify_asan_link_order=0" in result.stderr
        assert "covers 1 of 2 ranks" in result.stderr
        assert summary(result).given_back > 0
