"""`expert_imbalance`: on planted faults, and on made-up traces of what the simulator does not write."""

import re

import pytest

from tests.support.ascend import Capture, Work
from tests.support.kineto import Trace, call
from tests.support.programs import notes_of

JOB = "--strategy ep=4,dp=4,pp=2 --layers 2 --micro-batches 2 --no-trace"
GROUPED, EP = "cutlass_grouped_gemm", "EXPERT_MODEL_PARALLEL_GROUP"


def named(answer):
    return [(finding["kind"], finding["ranks"]) for finding in answer["findings"]]


def evidence_of(finding):
    return {each["kind"]: each for each in finding["evidence"]}


@pytest.mark.parametrize("format_name", ["ascend-text", "ascend-db", "kineto"])
def test_hot_experts_are_named_with_their_gain_and_tokens(ringside, simulate, format_name):
    job = JOB if format_name == "ascend-text" else JOB.removesuffix(" --no-trace")
    folder, truth = simulate(f"{job} --format {format_name} --fault expert_imbalance:ep_rank=1,factor=1.8")
    answer = ringside.json("analyze", folder)
    assert named(answer) == [("expert_imbalance", [1, 5])]
    (finding,) = answer["findings"]
    assert finding["gain_us"] == pytest.approx(truth["faults"][0]["cost_us"], rel=0.1)
    evidence = evidence_of(finding)
    ratio = evidence["experts"]["measured_us"] / evidence["experts"]["reference_us"]
    assert (ratio, evidence["tokens"]["ratio"]) == pytest.approx((1.8, 1.8), rel=0.03)
    assert finding["confidence"] == "high"
    assert "ringside experts --plan" in finding["advice"]
    chinese = ringside.json("analyze", folder, "--lang", "zh")["findings"][0]
    sentences = [chinese["title"], chinese["advice"], *(each["message"] for each in chinese["evidence"])]
    assert not any(re.search(r"\b(the|of|on)\b", sentence) for sentence in sentences)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", []),
        ("--noise 2%,8%", []),
        ("--fault slow_device:ranks=2,factor=1.3", [("slow_device", [2])]),
        ("--fault load_imbalance:replica=3,factor=1.4", [("load_imbalance", [3, 7])]),
        ("--fault expert_imbalance:ep_rank=0,stage=1,factor=3", [("expert_imbalance", [4])]),
        (
            "--fault slow_device:ranks=2,factor=1.6 --fault expert_imbalance:ep_rank=1,factor=2",
            [("expert_imbalance", [1, 5]), ("slow_device", [2])],
        ),
    ],
)
def test_each_cause_keeps_its_own_name(ringside, simulate, options, expected):
    assert sorted(named(ringside.json("analyze", simulate(f"{JOB} {options}")[0]))) == expected


def test_ranks_that_are_hot_in_turn_are_found_though_their_totals_agree(ringside, simulate):
    folder, truth = simulate("--strategy ep=4,dp=4 --layers 4 --fault expert_imbalance:ep_rank=rotating")
    answer = ringside.json("analyze", folder)
    assert named(answer) == [("expert_imbalance", [0, 1, 2, 3])]
    assert answer["findings"][0]["gain_us"] == pytest.approx(truth["faults"][0]["cost_us"], rel=0.1)


def test_experts_that_are_hot_in_some_steps(ringside, simulate):
    folder, _ = simulate(f"{JOB} --fault expert_imbalance:ep_rank=3,steps=2-3,factor=2")
    (finding,) = ringside.json("analyze", folder)["findings"]
    assert (finding["kind"], finding["ranks"], finding["steps"]) == ("expert_imbalance", [3, 7], [2, 3])


def test_hot_experts_that_change_with_the_step_name_no_rank(ringside, simulate):
    faults = " ".join(f"--fault expert_imbalance:ep_rank={s % 4},steps={s},factor=2" for s in range(1, 6))
    answer = ringside.json("analyze", simulate(f"{JOB} {faults}")[0])
    assert named(answer) == [("expert_imbalance", [])]
    assert "no fixed placement" in answer["findings"][0]["advice"]


def test_more_time_on_the_same_shapes_is_not_blamed_on_the_router(ringside, simulate):
    folder, _ = simulate(f"{JOB} --fault slow_kernel:name=GroupedMatmul,ranks=2,factor=2")
    (finding,) = ringside.json("analyze", folder)["findings"]
    assert (finding["ranks"], finding["confidence"]) == ([2], "low")
    assert evidence_of(finding)["tokens"]["ratio"] == 1
    assert "slow there" in finding["advice"]


def timetable(rank, dispatches):
    """Each step's (what, start, duration) in us. Rank 2's experts take 7 ms and the others' 3 ms, so that
    4 ms for all gains 3 ms in each of the two layers."""
    now = 1000
    for step in 1, 2, 3:
        own, experts = [], 7000 if rank == 2 else 3000
        layer = [("dense", 5000), *[("dispatch", 500)] * dispatches, ("experts", experts)]
        for what, duration in [*layer, ("combine", 7500 - experts)] * 2:
            own.append((what, now, duration))
            now += duration + 10
        yield step, own


def write_traces(folder, names, label=EP, dispatches=1):
    """What `names` leaves out is an all-to-all of NCCL."""
    for rank in range(4):
        trace = Trace(rank, 4, groups=[("0", "default_pg", [0, 1, 2, 3]), ("7", label, [0, 1, 2, 3])])
        for step, work in timetable(rank, dispatches):
            trace.step(step, work[0][1] - 6, sum(duration + 10 for *_, duration in work) - 1)
            for what, start, duration in work:
                args = None if what in names else call("all_to_allv", "7")
                trace.kernel(names.get(what, "ncclDevKernel_SendRecv"), start, duration, args=args)
        trace.write(folder / f"rank{rank}.json")
    return folder


def assert_rank_2_is_hot(answer):
    assert named(answer) == [("expert_imbalance", [2])]
    assert answer["findings"][0]["gain_us"] == pytest.approx(6000, rel=0.01)


@pytest.mark.parametrize("dispatches", [1, 2])
@pytest.mark.parametrize(("product", "label"), [(GROUPED, EP), (GROUPED, "undefined"), ("expert_gemm", EP)])
def test_experts_are_found_by_their_products_or_their_group(ringside, tmp_path, product, label, dispatches):
    names = {"dense": "gemm", "experts": product}
    assert_rank_2_is_hot(ringside.json("analyze", write_traces(tmp_path, names, label, dispatches)))


def test_the_all_to_alls_of_context_parallelism_are_no_dispatch(ringside, tmp_path):
    folder = write_traces(tmp_path, {"dense": "gemm", "experts": "flash_fwd"}, "CONTEXT_PARALLEL_GROUP")
    assert named(ringside.json("analyze", folder)) == [("load_imbalance", [2])]


def write_deep_ep(folder):
    exchanges = {what: f"void deep_ep::intranode::{what}<8>(int*)" for what in ("dispatch", "combine")}
    write_traces(folder, {"dense": "gemm", "experts": GROUPED, **exchanges})
    return "deep_ep"


def write_moe_distribute(folder):
    names = {"dense": "MatMul", "experts": "GroupedMatmul"}
    for rank in range(4):
        capture = Capture(rank)
        for step, work in timetable(rank, 1):
            for what, start, duration in work:
                name = names.get(what, f"MoeDistribute{what.title()}")
                capture.work.append(Work(name, step, start * 1000, duration * 1000))
        capture.write(folder / f"rank{rank}", "kernels")
    return "MoeDistribute"


@pytest.mark.parametrize("write", [write_deep_ep, write_moe_distribute])
def test_a_note_names_the_option_that_uncovers_fused_exchanges(ringside, tmp_path, write):
    pattern = write(tmp_path)
    assert f"--comm-pattern {pattern}" in ringside.run("analyze", tmp_path).stdout
    answer = ringside.json("analyze", tmp_path, "--comm-pattern", pattern)
    assert_rank_2_is_hot(answer)
    assert "fused_exchanges" not in notes_of(answer)


def test_the_all_to_alls_of_a_real_recommender_are_no_dispatch(ringside, data):
    answer = ringside.json("analyze", data / "kineto" / "dlrm-8rank")
    assert "expert" not in str(answer["findings"] + answer["notes"]).lower()
