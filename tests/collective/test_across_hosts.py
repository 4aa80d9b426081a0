"""Hostfile runs across three network namespaces."""

import threading

import pytest

from tests.support.network import NODES, SLOW_RATE, sh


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
