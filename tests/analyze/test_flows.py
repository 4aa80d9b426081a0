"""The flows that `incast` derives, against the closed forms of each algorithm."""

import json

import pytest

from tests.support.ascend import Capture, Task, Work, run_sql
from tests.support.kineto import Trace, call
from tests.support.rdma import FORMS, MS, PORT_BYTES, many_to_one, payload, ring, write_job

MB = 10**6


def write_kineto(folder, hosts, calls_of):
    """`hosts` has each rank's, and `calls_of(rank)` gives (start, duration, arguments) in microseconds."""
    world = len(hosts)
    for rank, host in enumerate(hosts):
        groups = [("0", "default_pg", list(range(world)))]
        trace = Trace(rank, world, groups=groups, host_name=f"node{host}").step(1, 0, 10**6)
        trace.kernel("gemm", 10, 10)
        for start, duration, args in calls_of(rank):
            trace.kernel("ncclDevKernel_Generic", start, duration, args=args)
        for barrier in range(6):
            trace.kernel("ncclDevKernel_Generic", 900_000 + barrier * 100, 10, args=call("barrier", "0"))
        trace.write(folder / f"rank{rank}.json")
    return folder


def flows_of(ringside, folder, *options):
    """The totals, and the episodes that are not harmless."""
    answer = ringside.json("incast", folder, *options)
    return answer["flows"], answer["episodes"]


@pytest.mark.parametrize(
    ("collective", "hosts", "count", "megabytes"),
    [
        ("allreduce", [0, 1, 2, 3], 4, 4 * 2 * 24 * 3 / 4),
        ("allreduce", [0, 0, 1, 1, 2, 2], 6, 6 * 2 * 12 * 2 / 3),  # two rings, of half the buffer each
        ("allreduce", [0, 1, 0, 0], 2, 2 * 2 * 24 * 3 / 4),  # one ring, which leaves each host once
        ("allreduce", [0, 0, 0, 0], 0, 0),
        ("_allgather_base", [0, 1, 2, 3], 4, 4 * 24 * 3),
        ("_reduce_scatter_base", [0, 1, 2, 3], 4, 4 * 24 * 3 / 4),
        ("all_to_all", [0, 0, 1, 1, 2, 2], 24, 24 * 4),
        ("all_to_all", [0, 0, 0, 0, 0, 1], 10, 10 * 4),
        ("broadcast", [0, 1, 2, 3], 3, 3 * 24),
        ("reduce", [0, 1, 2, 3], 3, 3 * 24),
        ("scatter", [0, 1, 2, 3], 3, 3 * 6),
    ],
)
def test_even_collectives_overload_nothing(ringside, tmp_path, collective, hosts, count, megabytes):
    write_kineto(
        tmp_path, hosts, lambda rank: [(1000 + 50 * rank, 5000 - 50 * rank, call(collective, "0", 6 * MB))]
    )
    flows, episodes = flows_of(ringside, tmp_path)
    assert (flows["modelled"], flows["measured"], episodes) == (count, 0, [])
    assert flows["bytes"] == pytest.approx(megabytes * MB, rel=1e-5)


def test_a_large_all_to_all_keeps_its_bytes_in_a_bounded_number_of_flows(ringside, tmp_path):
    write_kineto(tmp_path, range(100), lambda _: [(1000, 5000, call("all_to_all", "0", 25 * MB))])
    flows, episodes = flows_of(ringside, tmp_path)
    assert (flows["count"], episodes) == (100 * 64, [])
    assert flows["bytes"] == pytest.approx(100 * 99 * MB, rel=1e-5)


def test_a_gather_overloads_the_member_that_ends_last(ringside, tmp_path):
    write_kineto(
        tmp_path, range(4), lambda rank: [(1000, 2400 + 20 * (rank == 2), call("gather", "0", 5 * MB))]
    )
    (episode,) = flows_of(ringside, tmp_path)[1]
    assert (episode["target"], episode["senders"], episode["quality"]) == (2, [0, 1, 3], "modelled")
    assert episode["load"] == pytest.approx(3)


@pytest.mark.parametrize(("second_send", "senders"), [(60_000, []), (50_000, [[1, 2]])])
def test_receives_that_wait_together_count_only_when_their_transfers_meet(
    ringside, tmp_path, second_send, senders
):
    sends = {1: 50_000, 2: second_send}

    def calls_of(rank):
        if rank:
            return [(sends[rank], 1600, call("send", "0", 5 * MB, **{"Dst Rank": 0}))]
        return [
            (src, at + 1600 - src, call("recv", "0", 5 * MB, **{"Src Rank": src}))
            for src, at in sends.items()
        ]

    flows, episodes = flows_of(
        ringside,
        write_kineto(
            tmp_path,
            range(3),
            lambda r: [(start + 100, duration, args) for start, duration, args in calls_of(r)],
        ),
    )
    assert (flows["count"], flows["bytes"]) == (2, 40 * MB)
    assert [episode["senders"] for episode in episodes] == senders


def test_operations_without_a_size_are_counted_and_make_no_flow(ringside, tmp_path):
    unsized = {"Collective name": "allreduce", "Process Group Name": "0"}
    flows, _ = flows_of(ringside, write_kineto(tmp_path, range(3), lambda _: [(1000, 5000, unsized)]))
    assert (flows["count"], flows["unsized_operations"]) == (0, 3)


@pytest.mark.parametrize("form", FORMS)
def test_every_ascend_form_gives_the_same_flows(ringside, tmp_path, form):
    write_job(tmp_path, form, 4, [ring(4), many_to_one([1, 3], 2)], skew=7 * MS)
    flows, episodes = flows_of(ringside, tmp_path)
    assert flows["count"] == flows["modelled" if form == "matrix" else "measured"] == 5 * 6
    assert flows["bytes"] == pytest.approx(5 * 6 * PORT_BYTES, rel=1e-5)
    assert [(episode["target"], episode["senders"]) for episode in episodes] == [(2, [1, 3])] * 5


def write_operation(folder, world, files, tasks_of=lambda _: [], host_of=lambda rank: rank):
    for rank in range(world):
        work = [Work("MatMul", 1, 0, MS), Work("allReduce", 1, MS, 9 * MS, group="dp", tasks=tasks_of(rank))]
        capture = Capture(
            rank, {1: (0, 10 * MS)}, work, {"dp": ("dp", list(range(world)))}, host=host_of(rank)
        )
        capture.write(folder / f"rank{rank}", "metadata", *files)
    return folder


def test_adjacent_payloads_are_one_flow_and_signals_none(ringside, tmp_path):
    def tasks_of(rank):
        first = Task("RDMASend", 2 * MS - 1000, 1000, 1 - rank, 3 * MB, "ROCE")
        return [first, *payload(2 * MS, MS, 1 - rank, 4 * MB), *payload(4 * MS, MS, 1 - rank, MB)]

    flows, _ = flows_of(ringside, write_operation(tmp_path, 2, ["trace"], tasks_of))
    assert (flows["measured"], flows["modelled"], flows["bytes"]) == (4, 0, 16 * MB)


@pytest.mark.parametrize("files", [["trace"], ["communication", "matrix"]])
def test_hccs_between_hosts_reaches_no_switch(ringside, tmp_path, files):
    write_operation(tmp_path, 2, files, lambda rank: [Task("Memcpy", 2 * MS, MS, 1 - rank, 20 * MB)])
    flows, _ = flows_of(ringside, tmp_path)
    assert (flows["count"], flows["unsized_operations"], flows["unplaced_operations"]) == (0, 0, 0)


@pytest.mark.parametrize(
    ("algorithm", "world", "count", "buffers", "assumed"),
    [
        ("MESH-RING", 4, 4, 6, False),
        ("MESH-NHR", 4, 4, 6, True),
        ("MESH-HD", 4, 4 * 4, 6, False),
        ("MESH-HD", 6, 4 * 4 + 2 * 2, 6 + 2 * 2, False),  # two members are folded in, and out again
    ],
)
@pytest.mark.parametrize("form", ["trace", "db"])
def test_the_recorded_algorithm_is_followed(
    ringside, tmp_path, form, algorithm, world, count, buffers, assumed
):
    write_operation(tmp_path, world, [form])
    for path in tmp_path.glob("*/*/trace_view.json"):
        path.write_text(
            path.read_text().replace(
                '"count": 512', f'"count": {8 * MB}, "alg_type": {json.dumps(algorithm)}'
            )
        )
    for path in tmp_path.glob("*/*/*.db"):
        run_sql(
            path,
            f"""CREATE TABLE ENUM_HCCL_DATA_TYPE AS SELECT 1 AS id, 'FP16' AS name;
            INSERT INTO STRING_IDS VALUES (1, '{algorithm}');
            ALTER TABLE COMMUNICATION_OP ADD algType DEFAULT 1;
            ALTER TABLE COMMUNICATION_OP ADD dataType DEFAULT 1;
            ALTER TABLE COMMUNICATION_OP ADD count DEFAULT {8 * MB};""",
        )
    flows, episodes = flows_of(ringside, tmp_path)
    assert (flows["modelled"], flows["assumes_algorithm"], episodes) == (count, assumed, [])
    assert flows["bytes"] == pytest.approx(buffers * 16 * MB, rel=1e-5)


def test_a_database_gives_the_samples_of_its_own_port_only(ringside, tmp_path):
    write_operation(tmp_path, 2, ["db"])
    for path in tmp_path.glob("rank1/*/*.db"):
        run_sql(
            path,
            """CREATE TABLE NETDEV_STATS(deviceId, timestampNs, macRxPfcPkt);
            INSERT INTO NETDEV_STATS SELECT 0, endNs, 12 FROM STEP_TIME;
            INSERT INTO NETDEV_STATS SELECT 0, startNs, 5 FROM STEP_TIME;
            INSERT INTO NETDEV_STATS SELECT 3, startNs + 1, 900 FROM STEP_TIME;""",
        )
    (port,) = ringside.json("incast", tmp_path)["counters"]["ports"]
    assert (port["rank"], port["pauses_received"], port["pauses_sent"]) == (1, 7, None)
