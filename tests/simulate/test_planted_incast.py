"""The simulated traffic between hosts, against the transfers in the databases that it writes."""

import csv
import itertools
import sqlite3
import subprocess
from collections import namedtuple
from contextlib import closing

import pytest

from tests.support.programs import BUILDS, ROOT

SMALL = "--format ascend-db --steps 2 --layers 1 --micro-batches 1"
EIGHT = f"{SMALL} --strategy tp=2,dp=4 --ranks-per-host 2"
CABLE_BYTES_PER_NS, LATENCY_NS = 25, 10_000
Transfer = namedtuple("Transfer", "sender peer group operation start end size")


def query(folder, rank, sql):
    (path,) = folder.glob(f"rank{rank}_ascend_pt/*/ascend_pytorch_profiler_*.db")
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def transfers_of(folder, rank):
    """From each RDMA payload to the end of the wait after it. The peer is a position in the group."""
    rows = query(
        folder,
        rank,
        """SELECT dstRank, (SELECT value FROM STRING_IDS WHERE id = groupName),
                  (SELECT value FROM STRING_IDS WHERE id = name), payload.startNs, wait.endNs, size
           FROM COMMUNICATION_TASK_INFO AS info JOIN TASK AS payload USING (globalTaskId)
           JOIN TASK AS wait ON wait.globalTaskId = info.globalTaskId + 2 WHERE rdmaType = 1""",
    )
    return [Transfer(rank, *row) for row in rows]


def cables_of(folder):
    with open(folder / "topology.csv", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("spec", "case", "target", "cables", "groups"),
    [
        ("npu,target=3,senders=0,4-5,7", "npu_incast", 3, 1, 4),
        ("one_group,leaf=1,uplinks=2", "switch_one_group", "leaf-1", 2, 1),
        ("switch_multi_group,senders=0,2,6", "switch_multi_group", "leaf-0", 1, 3),
    ],
)
def test_planted_sends_fill_their_cable_and_no_more(simulate, spec, case, target, cables, groups):
    folder, truth = simulate(f"{EIGHT} --noise 0 --skew 0 --fault incast:case={spec},steps=2,factor=5")
    (episode,) = truth["episodes"]
    sends = [each for rank in range(8) for each in transfers_of(folder, rank) if "send" in each.operation]
    assert (episode["case"], episode["target"], episode["step"]) == (case, target, 2)
    assert [send.sender for send in sends] == episode["senders"] == truth["faults"][0]["ranks"]
    assert {send.size for send in sends} == {50_000_000}
    assert len({send.group for send in sends}) == groups

    busy_ns = max(send.end for send in sends) - LATENCY_NS - min(send.start for send in sends)
    least_ns = 50_000_000 * len(sends) / (cables * CABLE_BYTES_PER_NS)
    assert least_ns - 1 <= busy_ns <= 1.01 * least_ns
    assert episode["duration_us"] == pytest.approx(busy_ns / 1000, rel=0.02)
    ((origin,),) = query(folder, 0, "SELECT min(startNs) FROM COMMUNICATION_OP")
    assert episode["start_us"] == pytest.approx((sorted(s.start for s in sends)[1] - origin) / 1000, abs=1)
    unhindered_ns = 50_000_000 / 20
    assert truth["faults"][0]["cost_us"] == pytest.approx((busy_ns - unhindered_ns) / 2000, rel=0.03)
    if case != "npu_incast":
        assert [row["count"] for row in cables_of(folder) if row["node"] == target] == [str(cables)]


def test_a_cost_is_met_with_one_truth_in_every_format(simulate):
    truths = [
        simulate(f"{EIGHT} --format {name} --fault incast:case=npu,cost=12%")[1]
        for name in ("ascend-text", "ascend-db", "kineto")
    ]
    assert truths[0]["faults"][0]["cost_us"] == pytest.approx(0.12 * truths[0]["step_us"], rel=0.01)
    assert [episode["step"] for episode in truths[0]["episodes"]] == [1, 2]
    assert truths[0]["episodes"] == truths[1]["episodes"] == truths[2]["episodes"]


def clashing_receivers(folder, ranks):
    """Of the all-to-alls of a group that holds every rank."""
    rounds = [
        each for rank in range(ranks) for each in transfers_of(folder, rank) if "alltoall" in each.operation
    ]
    rounds.sort(key=lambda each: (each.peer, each.start))
    assert rounds
    return {
        a.peer for a, b in itertools.pairwise(rounds) if a.peer == b.peer and b.start < a.end - LATENCY_NS
    }


@pytest.mark.parametrize("per_host", [2, 4])
def test_an_even_all_to_all_takes_turns(simulate, per_host):
    folder, truth = simulate(f"{SMALL} --strategy ep=8 --ranks-per-host {per_host} --noise 2%,5% --skew 0")
    assert clashing_receivers(folder, 8) == set()
    assert truth["episodes"] == []


def test_the_truth_lists_overloads_that_nobody_planted(simulate):
    folder, truth = simulate(f"{SMALL} --strategy ep=8 --ranks-per-host 6 --noise 0 --skew 0")
    at_cards = {episode["target"] for episode in truth["episodes"] if episode["case"] == "npu_incast"}
    assert at_cards == clashing_receivers(folder, 8) != set()
    assert not any(episode["planted"] for episode in truth["episodes"])


def test_the_topology_names_the_profiles_hosts_and_goes_with_the_simulation(ringside, simulate):
    folder, _ = simulate(EIGHT)
    cards = [(row["node"], int(row["device"])) for row in cables_of(folder) if row["kind"] == "nic"]
    identity = "SELECT hostName, deviceId FROM HOST_INFO, RANK_DEVICE_MAP"
    assert cards == [query(folder, rank, identity)[0] for rank in range(8)]
    answer = ringside.json("incast", folder, "--topology", folder / "topology.csv")
    assert (answer["warnings"], answer["topology"]["unplaced"], answer["episodes"]) == ([], [], [])
    simulate(f"{SMALL} --strategy dp=2")
    assert not (folder / "topology.csv").exists()


def test_port_counters_add_up_and_pause_the_throttled_senders(ringside, simulate):
    folder, _ = simulate(f"{EIGHT} --port-counters --fault incast:case=npu,target=1,senders=2,5")
    sql = "SELECT timestampNs, macRxPfcPkt, macTxByte, macRxByte FROM NETDEV_STATS"
    ports = [query(folder, rank, sql) for rank in range(8)]
    assert {b[0] - a[0] for port in ports for a, b in itertools.pairwise(port)} == {10_000_000}
    assert [rank for rank, port in enumerate(ports) if port[-1][1]] == [2, 5]
    sent = [sum(each.size for each in transfers_of(folder, rank)) for rank in range(8)]
    assert [port[-1][2] for port in ports] == pytest.approx(sent, abs=100)
    assert sum(port[-1][3] for port in ports) == pytest.approx(sum(sent), abs=800)
    assert [episode["grade"] for episode in ringside.json("incast", folder)["episodes"]] == ["confirmed"] * 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--fault incast", "incast needs case"),
        ("--fault incast:case=npu --strategy dp=8", "two hosts or more"),
        ("--fault incast:case=npu,target=16", "there is no rank 16"),
        ("--fault incast:case=npu,senders=1,8", "rank 1 is on the host of rank 0"),
        ("--fault incast:case=npu,senders=8", "2 senders or more"),
        ("--fault incast:case=npu,leaf=1", "neither leaf nor uplinks"),
        ("--fault incast:case=one_group,target=1", "leaf=N"),
        ("--fault incast:case=one_group,senders=0,9", "rank 9 hangs on leaf 1"),
        ("--fault incast:case=one_group,uplinks=2", "3 senders or more"),
        ("--fault incast:case=one_group --ranks-per-host 1", "no card on another host and leaf"),
        ("--fault incast:case=one_group,factor=2 --strategy ep=16", "the job's own traffic"),
        ("--fault incast:case=npu --fault incast:case=one_group", "only one incast"),
        ("--port-counters", "--format ascend-db"),
    ],
)
def test_an_impossible_incast_is_refused(ringside, tmp_path, options, cause):
    assert cause in ringside.run("simulate", "-o", tmp_path / "job", *options.split(), code=2).stderr
    assert not (tmp_path / "job").exists()


def test_a_sample_of_the_incast_benchmark_meets_its_targets(build):
    sample = ["--faulty=3", "--healthy=1"] if build is BUILDS["sanitized"] else ["--faulty=12", "--healthy=4"]
    command = [ROOT / "bench" / "accuracy", "--incast", *sample, f"--ringside={build.ringside}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
