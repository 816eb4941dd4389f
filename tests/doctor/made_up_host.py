"""Made-up hosts: a tree of /proc and /sys, the libraries' tools, and an hwloc topology."""

import json
import shutil

from harness import LULL, run

CPU = "sys/devices/system/cpu"


class Host:
    """Eight idle CPUs with nothing wrong, until a test plants something."""

    def __init__(self, root):
        self.root = root
        self.write(f"{CPU}/online", "0-7")
        self.write("proc/self/cgroup", "0::/job/step")
        self.write("proc/loadavg", "0.10 0.10 0.10 1/200 999")
        self.allow("0-7")
        (root / "bin").mkdir()
        (root / "bin/env").symlink_to(shutil.which("env"))

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
        return path

    def allow(self, cpus):
        self.write("proc/self/status", f"Name:\tlull\nCpus_allowed_list:\t{cpus}")

    def thread(self, pid, state, cpu):
        self.write(f"proc/{pid}/task/{pid}/stat", f"{pid} (a) R (b) {state} {'0 ' * 35}{cpu} 0 0")

    def gpu(self, bus, near, node=0, minor=None, model=0x2330):
        bus_id = f"0000:{bus:02x}:00.0"
        files = {"vendor": "0x10de", "class": "0x030200", "device": hex(model)}
        for name, text in {**files, "numa_node": node, "local_cpulist": near}.items():
            self.write(f"sys/bus/pci/devices/{bus_id}/{name}", text)
        if minor is not None:
            text = f"Model: \t\t Made-up\nGPU UUID: \t GPU-{bus:02x}aa-bb\nDevice Minor: \t {minor}"
            self.write(f"proc/driver/nvidia/gpus/{bus_id}/information", text)

    def rdma(self, state="4: ACTIVE"):
        self.write("sys/class/infiniband/mlx5_0/ports/1/state", state)

    def tool(self, name, script):
        self.write(f"bin/{name}", f"#!/bin/sh\n{script}").chmod(0o755)

    def providers(self, names):
        lines = [f"echo 'provider: {name}'; echo '    version: 1.0'" for name in names.split()]
        self.tool("fi_info", "\n".join(['[ -z "$FI_PROVIDER" ] || exit 61', *lines]))

    def transports(self, names):
        self.tool("ucx_info", "\n".join(f"echo '#   Transport: {name}'" for name in names.split()))

    def run(self, *flags, status=0, **env):
        variables = [
            f"{name}={value}" for name, value in {"PATH": self.root / "bin", **env}.items()
        ]
        command = [LULL, "doctor", "--root", self.root, *flags]
        return run("env", "-i", *variables, *command, status=status)

    def report(self, *flags, **env):
        return json.loads(self.run("--json", *flags, **env).stdout)

    def ids(self, *flags, **env):
        return [finding["id"] for finding in self.report(*flags, **env)["findings"]]


def two_sockets(gpu_socket):
    """hwloc XML with CPUs 0-3 and 4-7, and a GPU under one of the sockets."""

    def part(kind, index, cpus, nodes, inside=""):
        sets = f'cpuset="{cpus:#x}" complete_cpuset="{cpus:#x}" nodeset="{nodes:#x}"'
        head = f'<object type="{kind}" os_index="{index}" {sets} complete_nodeset="{nodes:#x}">'
        return f"{head}\n{inside}</object>\n"

    def socket(index):
        cpus, nodes = 0xF << 4 * index, 1 << index
        inside = part("NUMANode", index, cpus, nodes)
        for cpu in range(4 * index, 4 * index + 4):
            inside += part("Core", cpu, 1 << cpu, nodes, part("PU", cpu, 1 << cpu, nodes))
        if index == gpu_socket:
            inside += (
                '<object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[80-81]">\n'
                '<object type="PCIDev" pci_busid="0000:81:00.0" '
                'pci_type="0302 [10de:2330] [10de:0000] a1"/>\n</object>\n'
            )
        return part("Package", index, cpus, nodes, inside)

    machine = part("Machine", 0, 0xFF, 3, socket(0) + socket(1))
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<topology version="2.0">\n{machine}</topology>\n'
    )
