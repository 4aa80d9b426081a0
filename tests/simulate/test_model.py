"""The simulated job and its faults, against figures worked out from the traces that it writes."""

import json
import statistics
from collections import Counter, defaultdict
from types import SimpleNamespace

import pytest

QUIET = "--format kineto --noise 0 --skew 0 --steps 3"


def trace_of(folder, rank):
    document = json.loads((folder / f"rank{rank}.pt.trace.json").read_text())
    events = [event for event in document["traceEvents"] if event["ph"] == "X"]
    device = [event for event in events if event["cat"] == "kernel"]
    return SimpleNamespace(
        document=document,
        kernels=[event for event in device if not event["name"].startswith("nccl")],
        ops=[event for event in device if event["name"].startswith("nccl")],
        steps=[event for event in events if event["name"].startswith("ProfilerStep#")],
        callers={event["args"]["External id"]: event for event in events if event["cat"] == "cpu_op"},
        launches={event["args"]["correlation"]: event for event in events if event["cat"] == "cuda_runtime"},
    )


def end_of(event):
    return event["ts"] + event["dur"]


def busy_us(folder, rank):
    return sum(kernel["dur"] for kernel in trace_of(folder, rank).kernels)


def ops_of(trace, description):
    return [op for op in trace.ops if op["args"].get("Process Group Description") == description]


def step_ends(folder, rank=0):
    return [end_of(op) for op in ops_of(trace_of(folder, rank), "default_pg")]


def test_the_step_time_is_that_of_the_traces(simulate):
    folder, truth = simulate(QUIET)
    ends = step_ends(folder)
    assert [ends[1] - ends[0], ends[2] - ends[1]] == pytest.approx([truth["step_us"]] * 2, rel=1e-3)
    assert (truth["simulated"], truth["faults"], truth["rank_count"]) == (True, [], 16)


@pytest.mark.parametrize(("stages", "micro_batches"), [(2, 4), (4, 8), (4, 2), (3, 1)])
@pytest.mark.parametrize("sending", ["", "--plain-send"])
def test_a_pipeline_has_the_bubble_of_1f1b(simulate, stages, micro_batches, sending):
    folder, truth = simulate(
        f"{QUIET} --strategy pp={stages} --micro-batches {micro_batches} --layers 6 {sending}"
    )
    once_a_step = ("Fill", "LpNorm", "Adam")
    kernels = trace_of(folder, 0).kernels
    outside = sum(k["dur"] for k in kernels if any(word in k["name"] for word in once_a_step)) / 3
    micro_batch = (busy_us(folder, 0) / 3 - outside) / micro_batches
    assert truth["step_us"] == pytest.approx((micro_batches + stages - 1) * micro_batch + outside, rel=0.04)


def test_inner_stages_issue_more_batches_and_their_kernels_carry_no_group(simulate):
    folder, _ = simulate(f"{QUIET} --strategy pp=4 --micro-batches 8")
    batches = [[op for op in trace_of(folder, rank).ops if "SendRecv" in op["name"]] for rank in range(4)]
    across = [8 + warm_up for warm_up in (3, 2, 1)]
    assert [len(own) / 3 for own in batches] == [a + b for a, b in zip([0, *across], [*across, 0])]
    assert not any("Process Group Name" in op["args"] for op in batches[1])


def test_members_end_together_on_the_true_clock_and_hosts_run_ahead(simulate):
    folder, truth = simulate(
        "--format kineto --strategy tp=2,cp=2,ep=2,dp=4,pp=2 --skew 50ms --steps 2 --overlap"
    )
    offsets = [host["clock_offset_us"] for host in truth["hosts"]]
    assert 1000 < max(offsets) - min(offsets) <= 50_000
    instances = defaultdict(list)
    for rank in range(32):
        trace, seen = trace_of(folder, rank), Counter()
        for op in trace.ops:
            if group := op["args"].get("Process Group Name"):
                seen[group] += 1
                start = op["ts"] - offsets[rank // 8]
                instances[group, seen[group], op["args"]["Group size"]].append((start, start + op["dur"]))
        assert all(trace.launches[k["args"]["correlation"]]["ts"] < k["ts"] for k in trace.kernels)
        assert end_of(trace.steps[-1]) < end_of(trace.kernels[-1])
    for (_, _, size), members in instances.items():
        starts, ends = zip(*members)
        assert len(members) == size
        assert 0 < max(ends) - min(ends) < 60
        assert max(starts) < min(ends) + 25


def test_a_transfer_takes_its_bytes_over_the_links_speed(simulate):
    for ranks_per_host, gb_per_s in (8, 25), (1, 20):
        folder, _ = simulate(f"{QUIET} --strategy dp=2 --ranks-per-host {ranks_per_host}")
        op = ops_of(trace_of(folder, 0), "DATA_PARALLEL_GROUP_WITH_CP")[0]
        assert op["dur"] == pytest.approx(2 * op["args"]["In msg nelems"] / gb_per_s / 1000, rel=0.01)


def test_overlap_hides_part_of_the_gradients_reduction(ringside, simulate):
    plain, overlapped = (
        simulate(f"{QUIET} --strategy dp=4 --layers 4 {flag}", flag or "plain") for flag in ("", "--overlap")
    )
    hidden_us = ringside.rows(overlapped[0])[0, 2]["comm_overlapped_us"]
    assert ringside.rows(plain[0])[0, 2]["comm_overlapped_us"] == 0
    assert plain[1]["step_us"] - overlapped[1]["step_us"] == pytest.approx(hidden_us, rel=0.02)


def test_noise_has_the_sizes_asked_for(simulate):
    job = "--format kineto --strategy dp=64 --steps 1 --layers 1 --micro-batches 1"
    for noise, sigma in ("5%,0", 0.05), ("0,2%", 0.02):
        folder, _ = simulate(f"{job} --noise {noise}")
        times = [busy_us(folder, rank) for rank in range(64)]
        assert statistics.stdev(times) / statistics.mean(times) == pytest.approx(sigma, rel=0.3)


@pytest.mark.parametrize(
    "fault",
    ["slow_device:ranks=5", "slow_host:host=1", "slow_host:ranks=3,cause=loader", "late_rank:ranks=3",
     "slow_link:ranks=4,link=rdma", "slow_link:ranks=4,peer=5", "slow_device:ranks=1,6,steps=2"],
)  # fmt: skip
def test_a_faults_cost_is_the_difference_from_the_healthy_job(simulate, fault):
    _, healthy = simulate("--format kineto --steps 3")
    _, faulty = simulate(f"--format kineto --steps 3 --fault {fault},cost=15%")
    cost_us = faulty["faults"][0]["cost_us"]
    assert cost_us == pytest.approx(faulty["step_us"] - healthy["step_us"], abs=0.01)
    assert cost_us / faulty["step_us"] == pytest.approx(0.15, rel=0.01)


def test_a_slow_device_stretches_its_own_kernels_in_its_own_steps(ringside, simulate):
    folder, truth = simulate(f"{QUIET} --fault slow_device:ranks=5,factor=1.5,steps=2-3")
    rows = ringside.rows(folder)
    ratios = [rows[5, step]["computing_us"] / rows[4, step]["computing_us"] for step in (1, 2, 3)]
    assert ratios == pytest.approx([1, 1.5, 1.5], rel=1e-4)
    assert (truth["faults"][0]["ranks"], truth["faults"][0]["steps"]) == ([5], [2, 3])


def test_a_slow_host_leaves_the_device_idle_and_its_kernels_alone(ringside, simulate):
    rows = ringside.rows(simulate(f"{QUIET} --fault slow_host:ranks=5,cost=20%")[0])
    assert rows[5, 2]["computing_us"] == rows[4, 2]["computing_us"]
    assert rows[5, 2]["free_us"] > 20 * rows[4, 2]["free_us"]
    rows = ringside.rows(simulate(f"{QUIET} --fault slow_host:ranks=5,cause=loader,factor=41")[0])
    assert rows[5, 2]["preparing_us"] == pytest.approx(41_000, rel=0.01)


@pytest.mark.parametrize(
    ("where", "is_slow"),
    [
        ("ranks=4,link=rdma", lambda a, b, link: 4 in (a, b) and link == "RDMA"),
        ("ranks=4,link=hccs", lambda a, b, link: 4 in (a, b) and link == "HCCS"),
        ("ranks=4,peer=6", lambda a, b, link: {a, b} == {4, 6}),
    ],
)
def test_a_slow_link_slows_those_links_only(ringside, simulate, where, is_slow):
    folder, truth = simulate(f"--noise 0 --steps 1 --fault slow_link:{where},factor=4")
    links = {key: link for key, link in ringside.links(folder).items() if link["bytes"] > 1e6}
    for key, link in links.items():
        usual = 20 if key[2] == "RDMA" else 25
        assert link["gb_per_s"] == pytest.approx(usual / (4 if is_slow(*key) else 1), rel=0.02)
    assert truth["faults"][0]["link_ends"] == sorted(
        {rank for key in links if is_slow(*key) for rank in key[:2]}
    )


def test_levelling_the_stages_keeps_the_work(simulate):
    stages, micro_batches = 4, 8
    job = f"{QUIET} --strategy pp={stages} --micro-batches {micro_batches} --layers 4"
    folder, truth = simulate(f"{job} --fault stage_imbalance:stage=3,factor=2")
    extra_us = (busy_us(folder, 3) - busy_us(folder, 2)) / 3 / micro_batches
    expected = extra_us * (micro_batches - (micro_batches + stages - 1) / stages)
    assert truth["faults"][0]["cost_us"] == pytest.approx(expected, rel=0.05)
    assert truth["faults"][0]["ranks"] == [3]


def test_levelling_the_load_keeps_the_work_and_the_heavy_replica_has_other_shapes(simulate):
    folder, truth = simulate(f"{QUIET} --strategy dp=4 --fault load_imbalance:replica=2,factor=1.5")
    times = [busy_us(folder, rank) / 3 for rank in range(4)]
    assert truth["faults"][0]["cost_us"] == pytest.approx(max(times) - statistics.mean(times), rel=0.01)
    for rank, tokens in (1, 4096), (2, 6144):
        trace = trace_of(folder, rank)
        callers = [trace.callers[kernel["args"]["External id"]] for kernel in trace.kernels]
        assert {op["args"]["Input Dims"][0][0] for op in callers if op["name"] == "aten::mm"} == {tokens}


def test_a_rotating_load_visits_each_replica_and_names_none(ringside, simulate):
    folder, truth = simulate(
        "--format kineto --strategy dp=4 --steps 4 --fault load_imbalance:replica=rotating,factor=1.5"
    )
    rows = ringside.rows(folder)
    heaviest = [max(range(4), key=lambda rank: rows[rank, step]["computing_us"]) for step in (1, 2, 3, 4)]
    assert (sorted(heaviest), truth["faults"][0]["ranks"]) == ([0, 1, 2, 3], [])


def test_equal_faults_hide_each_other(simulate):
    _, truth = simulate(
        f"{QUIET} --strategy dp=4 --fault slow_device:ranks=1,factor=2 --fault slow_device:ranks=2,factor=2"
    )
    for fault in truth["faults"]:
        assert fault["cost_us"] == 0
        assert fault["cost_alone_us"] > 0.3 * truth["step_us"]
