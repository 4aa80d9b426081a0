"""Hostfile runs across three network namespaces on a bridge, with the launcher in a fourth."""

import json
import os
import subprocess
import threading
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
exec ip netns exec {prefix}$node unshare --uts sh -c "{rename} $*"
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

    def run(self, benchmark, name, options, slots=1, code=0, renames=True):
        shell, hostfile, saved = self.folder / "ssh", self.folder / "hostfile", self.folder / "saved.json"
        shell.write_text(REMOTE_SHELL.format(prefix=self.prefix, rename="hostname node$node;" * renames))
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
        program = [benchmark.program(name), *options.split(), "--json", saved]
        done = finish(start([*mpirun, "-n", slots * len(NODES), *program], env), code)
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


def test_a_collective_crosses_the_hosts(each_mpi, network):
    done, saved = network.run(each_mpi, "alltoall", "-b 3M -e 3M -n 1 -w 0 -p 2 --time-of max", slots=2)
    assert done.checks == {"success"}
    assert [rank["host"] for rank in saved["ranks"]] == [f"node{node}" for node in NODES for _ in range(2)]
    assert done.rows[0].gb_per_s < 0.1, "it went round the links' rate limit"


@pytest.mark.full
def test_a_node_that_is_cut_off_does_not_blame_the_others(each_mpi, network):
    for peer in 2, 3:
        sh(f"tc -n {network.prefix}1 qdisc add dev eth0 parent 1:{peer} pfifo")
    cut = [f"tc -n {network.prefix}1 qdisc change dev eth0 parent 1:{peer} pfifo limit 0" for peer in (2, 3)]
    timer = threading.Timer(4, sh, cut)
    timer.start()
    done, _ = network.run(each_mpi, "all_reduce", "-b 3K -e 3K -i 0 -n 500 --timeout 2", code=3)
    timer.join()
    assert done.errors[0].split(": ")[2].startswith("rank 0 on node1 ")


SCAN = "-b 512K -n 3"


def test_the_scan_names_the_slowed_link(each_mpi, network):
    network.limit(1, 3, SLOW_RATE)
    network.limit(3, 1, SLOW_RATE)
    done, saved = network.run(each_mpi, "link_scan", f"{SCAN} --repeats 2", code=4)
    assert [(f["kind"], f["hosts"]) for f in saved["findings"]] == [("slow_link", ["node1", "node3"])]
    assert "Slow link: between rank 0 (node1) and rank 2 (node3)" in done.stdout


def test_the_scan_names_nothing_when_no_link_is_slowed(each_mpi, network):
    _, saved = network.run(each_mpi, "link_scan", SCAN, renames=each_mpi.family != "mpich")
    assert (saved["findings"], len(saved["pairs"])) == ([], 6)
    assert len({rank["host"] for rank in saved["ranks"]}) == 3
