"""Matching and replay on small traces whose answers can be worked out by hand. Times are microseconds."""

import json
import random

import pytest

from tests.support.kineto import Trace, call
from tests.support.programs import blamed, notes_of

TRANSFER = 500


def all_reduce_job(folder, work, offsets=None, kept=None, drift=0, marked=True):
    """`work[i][rank]` is the computing before all-reduce i. `kept[rank]` is the captured slice."""
    world = len(work[0])
    for rank in range(world):
        trace = Trace(rank, world, groups=[("0", "default_pg", list(range(world)))], host_name=f"node{rank}")
        now, offset, spans = 0, (offsets or {}).get(rank, 0), []
        for lengths in work:
            spans.append((now, lengths[rank], max(lengths) - lengths[rank] + TRANSFER))
            now += max(lengths) + TRANSFER
        if marked:
            trace.step(1, offset - 100, now * 2)
        for start, computing, communication in spans[(kept or {}).get(rank, slice(None))]:
            start += offset + round(rank * drift * start)
            trace.kernel("gemm", start, computing)
            trace.kernel(
                "ncclDevKernel_AllReduce", start + computing, communication, args=call("allreduce", "0")
            )
        trace.write(folder / f"rank{rank}.json")
    return folder


def random_work(seed, count, world=3, scale=1):
    rng = random.Random(seed)
    return [[rng.randrange(1000, 9000) * scale for _ in range(world)] for _ in range(count)]


def test_waiting_needs_no_clocks_and_the_offsets_are_reported(ringside, tmp_path):
    work = random_work(1, 12)
    answer = ringside.json(
        "comm", all_reduce_job(tmp_path, work, {1: 47_000, 2: -3_600_000_000}), "--group", "0"
    )
    for lengths, operation in zip(work, answer["operations"], strict=True):
        assert [member["wait_us"] for member in operation["members"]] == [
            max(lengths) - own for own in lengths
        ]
        assert (operation["transfer_us"], operation["gb_per_s"]) == (TRANSFER, pytest.approx(4096 / 500e3))
        assert operation["last_rank"] == lengths.index(max(lengths))
    assert [clock["offset_us"] for clock in answer["clocks"]] == [0, 47_000, -3_600_000_000]


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize(
    "kept",
    [
        {0: slice(3, None)},
        {1: slice(5, None), 2: slice(-2)},
        {0: slice(2, None), 1: slice(-2), 2: slice(1, -1)},
    ],
)
def test_captures_that_began_at_different_operations(ringside, tmp_path, kept, marked):
    work = random_work(2, 20)
    job = all_reduce_job(tmp_path, work, {1: 20_000, 2: -9_000}, kept, marked=marked)
    answer = ringside.json("comm", job, "--group", "0")
    shared = sorted(set.intersection(*(set(range(20)[kept.get(rank, slice(None))]) for rank in range(3))))
    whole = [operation for operation in answer["operations"] if operation["complete"]]
    assert [[member["wait_us"] for member in operation["members"]] for operation in whole] == [
        [max(work[i]) - own for own in work[i]] for i in shared
    ]
    assert [clock["offset_us"] for clock in answer["clocks"]] == [0, 20_000, -9_000]


def test_a_drifting_clock(ringside, tmp_path):
    job = all_reduce_job(tmp_path, random_work(3, 60, scale=50), {1: 5000}, drift=20e-6)
    clocks = ringside.json("comm", job)["clocks"]
    assert [clock["drift_ppm"] for clock in clocks] == pytest.approx([0, 20, 40], abs=0.5)
    assert abs(ringside.json("analyze", job)["replay"]["error"]) < 1e-4


@pytest.mark.parametrize(
    ("change", "step"),
    [
        ("compute=2x,ranks=1", 2 * (2000 + 500)),
        ("compute=25%,ranks=1", 2 * (2400 + 500)),
        ("compute=-50%,ranks=0,2", 2 * (4000 + 500)),
        ("compute=0", 2 * 500),
        ("links=2x", 2 * (3000 + 250)),
        ("links=0,group=world,compute=3x", 2 * 1000),
        ("idle=0", 2 * (3000 + 500)),
    ],
)
def test_what_if(ringside, tmp_path, change, step):
    job = all_reduce_job(tmp_path, [[2000, 3000, 1000]] * 2)
    (row,) = ringside.json("analyze", job, "--what-if", change)["what_if"]
    assert (row["step_us"], row["gain_us"]) == pytest.approx((step, 7000 - step), abs=0.01)


@pytest.mark.parametrize(("change", "step"), [("links=2x", 7000), ("links=10x", 6000), ("compute=2x", 9000)])
def test_overlapped_communication_gains_only_what_is_exposed(ringside, tmp_path, change, step):
    """An all-reduce of 8 ms starts after 2 ms of the 5 ms of backward; the optimizer's 1 ms waits for it."""
    for rank in range(2):
        trace = Trace(rank, 2, groups=[("0", "default_pg", [0, 1])]).step(1, -100, 20_000)
        trace.kernel("early", 0, 2000).kernel("late", 2000, 3000).kernel("optimizer", 10_000, 1000)
        trace.kernel("ncclDevKernel_AllReduce", 2000, 8000, args=call("allreduce", "0"))
        trace.write(tmp_path / f"rank{rank}.json")
    (row,) = ringside.json("analyze", tmp_path, "--what-if", change)["what_if"]
    assert row["step_us"] == pytest.approx(step + 500 * (change == "compute=2x"), abs=0.01)


def test_a_buffered_send_does_not_wait_for_its_receive(ringside, tmp_path):
    groups = [("0", "default_pg", [0, 1])]
    sender, receiver = (
        Trace(rank, 2, groups=groups, host_name="one").step(1, -100, 20_000) for rank in range(2)
    )
    for trace in sender, receiver:
        trace.kernel("ncclDevKernel_AllReduce", 0, 100, args=call("allreduce", "0"))
    sender.kernel("ncclDevKernel_SendRecv", 100, 100, args=call("send", "0", **{"Dst Rank": 1})).kernel(
        "a", 200, 9000
    )
    receiver.kernel("b", 100, 5000).kernel(
        "ncclDevKernel_SendRecv", 5100, 100, args=call("recv", "0", **{"Src Rank": 0})
    )
    sender.write(tmp_path / "rank0.json")
    receiver.write(tmp_path / "rank1.json")
    analysis = ringside.json("analyze", tmp_path, "--what-if", "compute=-25%,ranks=1")
    assert analysis["matching"]["matched_share"] == 1
    assert (analysis["replay"]["replayed_step_us"], analysis["what_if"][0]["gain_us"]) == (9200, 0)


def test_operations_that_wait_in_a_circle_do_not_hang_the_replay(ringside, tmp_path):
    for rank, order in enumerate(["12", "21"]):
        trace = Trace(rank, 2, groups=[(name, "undefined", [0, 1]) for name in "12"]).step(1, -100, 20_000)
        for place, name in enumerate(order):
            trace.kernel("ncclDevKernel_AllReduce", place * 20, 20, args=call("allreduce", name))
        trace.write(tmp_path / f"rank{rank}.json")
    assert "circular_waits" in notes_of(ringside.json("analyze", tmp_path))


@pytest.mark.parametrize(
    "options",
    [
        "--format ascend-text --no-trace",
        "--format ascend-db --no-metadata --plain-send",
        "--format kineto --no-metadata",
        "--format kineto --plain-send --overlap",
    ],
)
def test_a_deep_pipeline_is_matched_whole(ringside, simulate, options):
    job, truth = simulate(
        f"--strategy pp=5,dp=2 --ranks-per-host 2 --layers 1 --steps 2 --skew 50ms {options}"
    )
    analysis = ringside.json("analyze", job, "--what-if", "compute=2x,idle=2x,links=2x")
    assert analysis["matching"]["complete_share"] == 1
    assert [clock["offset_us"] for clock in analysis["clocks"]] == pytest.approx(
        [host["clock_offset_us"] for host in truth["hosts"]], abs=60
    )
    assert analysis["what_if"][0]["step_us"] == pytest.approx(
        analysis["replay"]["measured_step_us"] / 2, rel=0.01
    )
    pipelines = ringside.json("comm", job, "--group", "pp")["operations"]
    assert max(operation["transfer_us"] for operation in pipelines) < 3 * min(
        op["transfer_us"] for op in pipelines
    )


@pytest.mark.parametrize("sizes", ["tp=2,dp=4", "tp=2,dp=4,pp=2"])
def test_traces_without_any_group_arguments(ringside, simulate, sizes):
    job, truth = simulate(
        f"--strategy {sizes} --layers 1 --format kineto --fault slow_device:ranks=5,cost=20%"
    )
    for path in job.glob("*.trace.json"):
        trace = json.loads(path.read_text())
        del trace["distributedInfo"]["pg_config"]
        for event in trace["traceEvents"]:
            event["args"] = {k: v for k, v in event.get("args", {}).items() if "Group" not in k}
        path.write_text(json.dumps(trace))
    (finding,) = ringside.json("analyze", job)["findings"]
    assert (finding["kind"], finding["ranks"]) == ("slow_device", [5])
    # A pipeline's groups cannot be told, which must cost the gain and not the finding.
    assert finding["gain_us"] == (
        None if "pp" in sizes else pytest.approx(truth["faults"][0]["cost_us"], rel=0.1)
    )


def stalled_job(folder, stalls):
    """`stalls[step][rank]` is idle time before 50 ms of computing and an all-reduce."""
    world = len(stalls[0])
    for rank in range(world):
        trace, now = Trace(rank, world, groups=[("0", "default_pg", list(range(world)))]), 0
        for step, own in enumerate(stalls):
            length = max(own) + 50_000 + TRANSFER
            trace.step(step, now - 10, length).kernel("gemm", now + own[rank], 50_000)
            arrival = own[rank] + 50_000
            trace.kernel(
                "ncclDevKernel_AllReduce", now + arrival, length - arrival, args=call("allreduce", "0")
            )
            now += length
        trace.write(folder / f"rank{rank}.json")
    return folder


@pytest.mark.parametrize("seed", range(4))
def test_random_stalls_on_all_ranks_name_nobody(ringside, tmp_path, seed):
    rng = random.Random(seed)
    stalls = [[round(rng.expovariate(1 / 8000)) for _ in range(16)] for _ in range(6)]
    assert blamed(ringside.json("analyze", stalled_job(tmp_path, stalls))) == [("slow_host", [])]


@pytest.mark.parametrize(
    "culprits",
    [
        {3: range(3), 9: range(3, 6)},
        {3: range(4), 9: range(2, 6)},
        {3: range(6), 9: range(6), 12: range(6)},
        {3: range(1, 5), 9: range(1, 5), 12: range(1, 5)},
    ],
    ids=["one after the other", "overlapping", "one lasting fault", "one passing fault"],
)
def test_a_few_culprits_are_not_taking_turns(ringside, tmp_path, culprits):
    rng = random.Random(1)
    stalls = [
        [rng.randrange(18_000, 22_000) * (step in culprits.get(rank, ())) for rank in range(16)]
        for step in range(6)
    ]
    found = blamed(ringside.json("analyze", stalled_job(tmp_path, stalls)))
    assert sorted(rank for _, ranks in found for rank in ranks) == sorted(culprits)


def test_a_stall_of_all_ranks_is_a_note(ringside, tmp_path):
    analysis = ringside.json(
        "analyze", stalled_job(tmp_path, [[300_000 * (step == 3)] * 4 for step in range(5)])
    )
    assert (analysis["findings"], notes_of(analysis) & {"long_step", "host_bound"}) == ([], {"long_step"})
