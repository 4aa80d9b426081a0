"""`comm`'s causes of slow transfers and its comparison with a benchmark, on captures worked out by hand."""

import json

import pytest

from tests.support.ascend import Capture, Task, Work
from tests.support.kineto import Trace, call
from tests.support.results import hccl_log, save

MB, MS = 2**20, 10**6


def copy_op(size, ns, beside_kernel=False, link="HCCS"):
    return size, ns, beside_kernel, link


def ascend_job(folder, program_of, ranks=2, files=("db",)):
    """One step: 50 ms of computing, then the all-reduces of `program_of(rank)`, each with one transfer."""
    for rank in range(ranks):
        capture = Capture(rank, {1: (0, 10**10)}, [Work("MatMul", 1, 0, 50 * MS)], end=10**10)
        capture.groups["gradients"] = "dp", list(range(ranks))
        now, peer = 50 * MS, (rank + 1) % ranks
        for ops in zip(*map(program_of, range(ranks)), strict=True):
            size, ns, beside_kernel, link = ops[rank]
            length = max(op[1] for op in ops)
            tasks = [Task("Memcpy", now, ns, peer, size, link)]
            if link == "ROCE":
                signals = [Task("RDMASend", now + i, 1, peer, 4, link) for i in (1, 3)]
                waits = [Task("Notify_Wait", now + 2, 1, peer), Task("Notify_Wait", now + 4, ns - 4, peer)]
                tasks = [Task("RDMASend", now, 1, peer, size, link), *signals, *waits]
            capture.work.append(Work("allReduce", 1, now, length, group="gradients", tasks=tasks))
            if beside_kernel:
                capture.work.append(Work("MatMul", 1, now, length))
            now += length
        capture.write(folder / f"rank{rank}", "metadata", *files)
    return folder


def checks_of(ringside, *arguments):
    return {check["kind"]: check for check in ringside.json("comm", *arguments)["checks"]}


def raised(checks):
    return {kind: check["stake_us"] for kind, check in checks.items() if check["state"] == "raised"}


SOUND = [copy_op(20 * MB, MS)] * 3


@pytest.mark.parametrize("source", ["db", "trace"])
def test_each_cause_is_priced_and_the_dearest_comes_first(ringside, tmp_path, source):
    program = [
        *SOUND,
        *[copy_op(1024, MS // 10)] * 101,
        *[copy_op(20 * MB + 4, 3 * MS)] * 2,
        *[copy_op(20 * MB, 2 * MS, beside_kernel=True)] * 2,
        *SOUND,
    ]
    job = ascend_job(tmp_path, lambda _: program, files=[source])
    checks = checks_of(ringside, job)
    expected = {"small_packets": 10_000, "unaligned_sizes": 4000, "contention": 2000}
    assert raised(checks) == pytest.approx(expected, rel=0.01)
    assert list(checks) == [*expected, "retransmission"]
    assert [check["operations"] for check in checks.values()] == [100, 2, 2, None]
    assert checks["small_packets"]["step_share"] == pytest.approx(10 / 76.1, rel=0.01)
    assert "! Unaligned sizes: 4.00 ms per step (5.3%)" in ringside.run("comm", job).stdout
    assert "! 字节未对齐：每迭代 4.00 ms" in ringside.run("comm", job, "--lang", "zh").stdout


def test_what_costs_nothing_or_cannot_be_priced_is_not_raised(ringside, tmp_path):
    harmless = [
        *SOUND,
        copy_op(8, 2 * MS),
        copy_op(20 * MB + 4, MS),
        *[copy_op(20 * MB, 1_100_000, True)] * 30,
    ]
    checks = checks_of(ringside, ascend_job(tmp_path / "a", lambda _: harmless))
    assert [checks[kind]["state"] for kind in ("small_packets", "unaligned_sizes", "contention")] == [
        "clear",
        "minor",
        "minor",
    ]
    assert checks["contention"]["step_share"] > 0.03

    checks = checks_of(ringside, ascend_job(tmp_path / "b", lambda _: [copy_op(20 * MB + 4, 9 * MS, True)]))
    for kind in "unaligned_sizes", "contention":
        assert (checks[kind]["state"], checks[kind]["stake_us"]) == ("uncompared", None)


def test_one_slow_link_is_not_contention(ringside, tmp_path):
    job = ascend_job(tmp_path, lambda rank: [*SOUND, copy_op(20 * MB, (9 if rank == 2 else 1) * MS, True)], 4)
    assert checks_of(ringside, job)["contention"]["state"] == "minor"


def test_a_stall_is_a_retransmission_and_a_long_transfer_is_not(ringside, tmp_path):
    rdma = [copy_op(20 * MB, MS, link="ROCE")] * 3
    stalled = ascend_job(
        tmp_path / "a", lambda rank: [*rdma, copy_op(20 * MB, (4301 if rank else 1) * MS, link="ROCE")]
    )
    checks = checks_of(ringside, stalled)
    assert raised(checks) == pytest.approx({"retransmission": 4_300_000}, rel=1e-4)
    assert checks["retransmission"]["rank"] == 1
    huge = ascend_job(tmp_path / "b", lambda _: [*rdma, copy_op(100_000 * MB, 5000 * MS, link="ROCE")])
    assert checks_of(ringside, huge)["retransmission"]["state"] == "clear"


def kineto_job(folder, operations):
    """Four ranks, with operations given as (collective, elements of 4 bytes, microseconds)."""
    for rank in range(4):
        trace, now = Trace(rank, 4, groups=[("0", "default_pg", [0, 1, 2, 3])]).step(1, 0, 10**5), 10_100
        trace.kernel("gemm", 100, 10_000)
        for collective, elements, length in operations:
            trace.kernel("ncclDevKernel_Generic", now, length, args=call(collective, "0", elements))
            now += length
        trace.write(folder / f"rank{rank}.json")
    return folder


def test_pytorch_traces_show_small_messages_and_say_what_they_cannot(ringside, tmp_path):
    checks = checks_of(ringside, kineto_job(tmp_path, [("allreduce", 1, 200)] * 11 + [("broadcast", 1, 900)]))
    assert raised(checks) == pytest.approx({"small_packets": 2000}, rel=0.01)
    for kind in "unaligned_sizes", "retransmission":
        assert (checks[kind]["state"], checks[kind]["stake_us"]) == ("unrecorded", None)


@pytest.mark.parametrize("form", ["ascend-text", "ascend-db", "kineto"])
def test_other_faults_raise_none(ringside, simulate, form):
    faults = "--fault slow_link:ranks=6,factor=3 --fault slow_device:ranks=3,factor=1.5"
    job, _ = simulate(f"--format {form} --strategy tp=2,dp=8 --steps 2 --layers 1 --overlap {faults}")
    checks = checks_of(ringside, job)
    assert (raised(checks), checks["small_packets"]["state"]) == ({}, "clear")


def test_achieved_bandwidth_stands_beside_the_run_that_fits(ringside, tmp_path):
    operations = [
        ("_allgather_base", MB // 2, 4000),
        ("_allgather_base", 64 * MB, 3000),
        ("allreduce", MB, 2000),
        ("broadcast", MB, 1000),
    ]
    job = kineto_job(tmp_path / "job", operations)
    # 4 and 16 GB/s, and so 8 GB/s half way between them on logarithmic scales.
    sweep = hccl_log([(4 * MB, 4 * MB / 4e3), (16 * MB, 16 * MB / 16e3)])
    save(tmp_path / "results" / "all_gather_4npu.log", sweep)
    save(tmp_path / "results" / "all_reduce_8npu.log", sweep)
    rows = ringside.json("comm", job, "--benchmark", tmp_path / "results")["benchmark"]
    assert [(row["bytes"], row["message"]) for row in rows] == [
        (8 * MB, None),
        (1024 * MB, "outside the run's sizes"),
        (4 * MB, "no run on like ranks and hosts"),
        (4 * MB, "no run of this collective"),
    ]
    assert [row["benchmark_gb_per_s"] for row in rows] == [pytest.approx(8, rel=1e-3), None, None, None]
    assert rows[0]["of_benchmark"] == pytest.approx(8 * MB / 4e6 / 8, rel=1e-3)
    assert "26.2%" in ringside.run("comm", job, "--benchmark", tmp_path / "results").stdout
    assert ringside.json("comm", job)["benchmark"] is None
    assert "--benchmark" in ringside.run("comm", job, "--benchmark", tmp_path / "absent", code=1).stderr
    ringside.run("comm", job, "--matrix", "--benchmark", tmp_path / "results", code=2)


def test_packets_give_the_sizes_that_the_trace_records(ringside, data):
    profile = data / "ascend/pair-text-level1"
    events = json.loads(next(profile.rglob("trace_view.json")).read_text())
    sizes = [4 * event["args"]["count"] for event in events if "alg_type" in event.get("args", {})]
    answer = ringside.json("comm", profile, "--benchmark", data / "benchmark-logs/hccl-test")
    assert sorted(row["bytes"] for row in answer["benchmark"]) == pytest.approx(sorted(sizes), rel=0.005)
    assert {check["state"] for check in answer["checks"]} == {"minor", "clear"}
