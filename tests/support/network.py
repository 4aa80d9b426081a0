"""Three network namespaces on a bridge, with the launcher in a fourth."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.mpi import finish, lack, start

NODES = (1, 2, 3)
SUBNET = "10.77.0"
# Far below what the cores can copy, so that their load does not decide a link's speed.
USUAL_RATE, SLOW_RATE = "160mbit", "16mbit"
REMOTE_SHELL = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
node=${{1##*.}}
shift
exec ip netns exec {prefix}$node unshare --uts --mount sh -c "{first} $*"
"""


def sh(*commands):
    for command in commands:
        subprocess.run(command.split(), check=True, capture_output=True)


@dataclass(frozen=True)
class Network:
    prefix: str
    folder: Path

    def limit(self, source, target, rate):
        tc = f"tc -n {self.prefix}{source}"
        sh(f"{tc} class replace dev eth0 parent 1: classid 1:{target} htb rate {rate} burst 64k")

    def build(self):
        head = f"ip -n {self.prefix}0"
        sh(f"{head} link add eth0 type bridge", f"{head} address add {SUBNET}.254/24 dev eth0")
        sh(f"{head} link set eth0 up", f"{head} link set lo up")
        for node in NODES:
            name = f"{self.prefix}{node}"
            sh(
                f"{head} link add port{node} type veth peer name eth0 netns {name}",
                f"{head} link set port{node} master eth0 up",
                f"ip -n {name} address add {SUBNET}.{node}/24 dev eth0",
                f"ip -n {name} link set eth0 up",
                f"ip -n {name} link set lo up",
                f"tc -n {name} qdisc add dev eth0 root handle 1: htb",
            )
            for peer in set(NODES) - {node}:
                self.limit(node, peer, USUAL_RATE)
                match = f"u32 match ip dst {SUBNET}.{peer}"
                sh(f"tc -n {name} filter add dev eth0 parent 1: {match} flowid 1:{peer}")

    def mpirun(self, benchmark, command, slots=1, code=0, renames=True, on_node=""):
        """`on_node` is a command that each node runs first, with mounts of its own; it may use $node."""
        shell, hostfile = self.folder / "ssh", self.folder / "hostfile"
        first = "hostname node$node;" * renames + (on_node and f"{on_node};")
        shell.write_text(REMOTE_SHELL.format(prefix=self.prefix, first=first))
        shell.chmod(0o755)
        if benchmark.family == "mpich":
            line = "{}:{}\n"
            launcher = ["-f", hostfile, "-launcher", "ssh", "-launcher-exec", shell, "-iface", "eth0"]
        else:
            line = "{} slots={}\n"
            launcher = [
                "-hostfile",
                hostfile,
                "--mca",
                "plm_rsh_agent",
                shell,
                "--mca",
                "plm_rsh_no_tree_spawn",
                1,
            ]
        hostfile.write_text("".join(line.format(f"{SUBNET}.{node}", slots) for node in NODES))
        env = {
            "UCX_TLS": "self,tcp",
            "UCX_NET_DEVICES": "eth0",
            "OMPI_MCA_btl": "self,vader,tcp",
            "OMPI_MCA_btl_tcp_if_include": "eth0",
            "OMPI_MCA_oob_tcp_if_include": "eth0",
            "OMPI_MCA_rtc": "^hwloc",
            "HCCL_SOCKET_IFNAME": "=eth0",
        }
        mpirun = ["ip", "netns", "exec", f"{self.prefix}0", benchmark.tool("mpirun"), *launcher]
        return finish(start([*mpirun, "-n", slots * len(NODES), *command], env), code)

    def run(self, benchmark, name, options, **more):
        saved = self.folder / "saved.json"
        done = self.mpirun(benchmark, [benchmark.program(name), *options.split(), "--json", saved], **more)
        return done, json.loads(saved.read_text())


@pytest.fixture
def network(tmp_path):
    made = Network(f"ringside-{os.getpid()}-", tmp_path)
    names = [f"{made.prefix}{node}" for node in (0, *NODES)]
    try:
        try:
            sh(*(f"ip netns add {name}" for name in names))
        except (OSError, subprocess.CalledProcessError):
            lack("network namespaces need root and iproute2")
        made.build()
        yield made
    finally:
        for name in names:
            subprocess.run(f"ip netns delete {name}", shell=True, capture_output=True)
