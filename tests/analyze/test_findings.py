"""Findings on simulated jobs, in the situations that the accuracy benchmark leaves out."""

import shutil

import pytest

from tests.support.programs import blamed, notes_of

JOB = "--strategy tp=2,dp=4,pp=2 --layers 1 --no-trace"


def planted(truth):
    return [(fault["kind"], fault["ranks"]) for fault in truth["faults"]]


@pytest.mark.parametrize("format_name", ["ascend-text", "ascend-db", "kineto"])
def test_several_faults_each_get_their_own_gain(ringside, simulate, format_name):
    faults = "--fault slow_device:ranks=3,cost=20% --fault slow_host:ranks=12,cause=loader,cost=30%"
    job, truth = simulate(f"--strategy tp=2,dp=4,pp=2 --layers 1 --format {format_name} {faults}")
    analysis = ringside.json("analyze", job)
    assert sorted(blamed(analysis)) == planted(truth)
    gains = {finding["kind"]: finding["gain_us"] for finding in analysis["findings"]}
    assert gains == pytest.approx(
        {f["kind"]: f["cost_us"] for f in truth["faults"]}, abs=0.015 * truth["step_us"]
    )
    assert list(gains.values()) == sorted(gains.values(), reverse=True)
    assert analysis["replay"]["joint_gain_us"] > max(gains.values())
    assert "simulated" in notes_of(analysis)


def test_equally_slow_ranks_that_hide_each_other_are_one_finding(ringside, simulate):
    job, truth = simulate(f"{JOB} --fault slow_device:ranks=1,6,factor=1.4")
    analysis = ringside.json("analyze", job)
    assert blamed(analysis) == planted(truth)
    assert analysis["findings"][0]["gain_us"] == pytest.approx(truth["faults"][0]["cost_us"], rel=0.1)


def test_a_lesser_fault_shows_what_it_gains_after_the_greater(ringside, simulate):
    job, _ = simulate(f"{JOB} --fault slow_device:ranks=1,factor=2 --fault slow_device:ranks=6,factor=1.3")
    analysis = ringside.json("analyze", job)
    assert blamed(analysis) == [("slow_device", [1]), ("slow_device", [6])]
    lesser = analysis["findings"][1]
    assert lesser["gain_us"] < lesser["gain_after_others_us"] / 10


@pytest.mark.parametrize(
    "fault",
    [
        "slow_device:ranks=5",
        "slow_host:ranks=5,cause=loader",
        "slow_link:ranks=5",
        "stage_imbalance:stage=1",
        "load_imbalance:replica=2",
        "late_rank:ranks=5",
    ],
)
@pytest.mark.parametrize("steps", [[2, 3, 4], [3, 7]])
def test_a_fault_in_some_steps_only(ringside, simulate, fault, steps):
    spec = f"{fault},steps={','.join(map(str, steps))},cost=6%"
    job, truth = simulate(f"--strategy tp=2,dp=4,pp=2 --layers 1 --format kineto --steps 8 --fault {spec}")
    analysis = ringside.json("analyze", job)
    assert blamed(analysis) == planted(truth)
    (finding,) = analysis["findings"]
    assert finding["steps"] == steps
    assert finding["gain_us"] == pytest.approx(truth["faults"][0]["cost_us"], rel=0.15)
    assert finding["gain_in_steps_us"] == pytest.approx(finding["gain_us"] * 8 / len(steps), rel=0.001)
    assert blamed(ringside.json("analyze", job, "--step", 1)) == []


def test_waits_are_followed_through_the_groups(ringside, simulate):
    job, _ = simulate("--strategy tp=4,dp=4 --layers 1 --no-trace --fault slow_device:ranks=6,factor=1.5")
    (finding,) = ringside.json("analyze", job)["findings"]
    assert finding["victims"] == [rank for rank in range(16) if rank != 6]
    direct, *further = (shown for shown in finding["evidence"] if shown["kind"] == "victims")
    assert {4, 5, 7} <= set(direct["ranks"]) <= {4, 5, 7, 2, 10, 14}
    assert {0, 1, 3} <= {rank for shown in further for rank in shown["ranks"]}


@pytest.mark.parametrize("format_name", ["ascend-db", "kineto"])
@pytest.mark.parametrize("omitted", ["4", "13", "0,7"])
def test_an_uncaptured_victim_is_not_blamed(ringside, simulate, format_name, omitted):
    options = f"--strategy tp=2,dp=4,pp=2 --layers 1 --format {format_name} --omit-ranks {omitted}"
    assert blamed(ringside.json("analyze", simulate(options, "healthy")[0])) == []
    job, truth = simulate(f"{options} --fault slow_device:ranks=5,cost=20%")
    analysis = ringside.json("analyze", job)
    assert blamed(analysis) == planted(truth)
    assert analysis["findings"][0]["gain_is_rough"]
    assert analysis["findings"][0]["gain_us"] == pytest.approx(truth["faults"][0]["cost_us"], rel=0.25)


def test_a_cut_off_trace_is_not_taken_for_an_idle_rank(ringside, simulate):
    job, _ = simulate("--strategy tp=2,dp=4 --layers 1 --format kineto")
    trace = sorted(job.glob("*.trace.json"))[3]
    trace.write_bytes(trace.read_bytes()[: trace.stat().st_size * 3 // 4])
    assert blamed(ringside.json("analyze", job)) == []


@pytest.mark.parametrize(
    ("kept", "kind", "has_gain"),
    [
        (["step_trace_time.csv"], "slow_device", False),
        (["step_trace_time.csv", "communication.json"], "slow_device", True),
        (["communication.json"], "late_rank", True),
        (["kernel_details.csv"], "slow_device", True),
    ],
)
def test_less_data_says_less(ringside, simulate, kept, kind, has_gain):
    job, truth = simulate(f"{JOB} --fault slow_device:ranks=5,cost=20%")
    for file in job.glob("*/ASCEND_PROFILER_OUTPUT/*"):
        if file.name not in kept:
            file.unlink()
    analysis = ringside.json("analyze", job)
    assert blamed(analysis) == [(kind, [5])]
    (finding,) = analysis["findings"]
    assert finding["gain_us"] == (
        pytest.approx(truth["faults"][0]["cost_us"], rel=0.15) if has_gain else None
    )
    assert finding["confidence"] == ("high" if "kernel_details.csv" in kept else "low")
    assert "collect_next" in notes_of(analysis)


def test_thresholds_can_be_set(ringside, simulate):
    job, truth = simulate(f"{JOB} --fault slow_device:ranks=5,cost=8%")
    assert blamed(ringside.json("analyze", job)) == planted(truth)
    strict = ringside.json("analyze", job, "--threshold", "gain=15%")
    assert (strict["findings"], "latent" in notes_of(strict)) == ([], True)
    lax = ringside.json("analyze", job, "--threshold", "outlier=90%")
    assert (lax["findings"], "latent" in notes_of(lax)) == ([], False)


def test_ranks_of_two_runs_give_no_gains(ringside, simulate):
    job, _ = simulate(f"{JOB} --fault slow_device:ranks=5,factor=2")
    other, _ = simulate(f"{JOB} --seed 2 --fault slow_device:ranks=2,factor=4", "other")
    for ours, theirs in list(zip(sorted(job.glob("*_pt")), sorted(other.glob("*_pt"))))[::3]:
        shutil.rmtree(ours)
        shutil.move(theirs, ours)
    analysis = ringside.json("analyze", job)
    assert notes_of(analysis) & {"poor_replay", "unmatched_operations"}


@pytest.mark.parametrize(
    "fault", ["slow_device:ranks={},factor=2", "slow_host:ranks={},cause=loader,factor=60"]
)
def test_two_culprits_in_different_steps_are_both_named(ringside, simulate, fault):
    job, truth = simulate(f"{JOB} --fault {fault.format(3)},steps=1,2 --fault {fault.format(11)},steps=3,4")
    assert sorted(blamed(ringside.json("analyze", job))) == planted(truth)


def test_a_small_loss_on_the_same_host_does_not_join_the_culprit(ringside, simulate):
    stall = "--fault slow_host:cause=loader,ranks={},factor={}"
    job, _ = simulate(f"--strategy dp=4 --layers 1 --no-trace {stall.format(1, 2000)} {stall.format(3, 100)}")
    assert blamed(ringside.json("analyze", job))[0] == ("slow_host", [1])


def test_a_slow_majority_is_measured_against_the_fast_rest(ringside, simulate):
    job, truth = simulate("--strategy dp=16 --layers 1 --no-trace --fault slow_device:ranks=0-11,cost=20%")
    analysis = ringside.json("analyze", job)
    assert blamed(analysis) == planted(truth)
    assert analysis["findings"][0]["gain_us"] == pytest.approx(truth["faults"][0]["cost_us"], rel=0.15)


def test_the_slow_ports_of_one_host_are_one_finding(ringside, simulate):
    job, truth = simulate(f"{JOB} --fault slow_link:host=0,cost=20%")
    assert blamed(ringside.json("analyze", job)) == planted(truth)


def test_matrices_alone_show_a_slow_link(ringside, simulate):
    job, truth = simulate(f"{JOB} --fault slow_link:ranks=3,cost=20%")
    for file in job.glob("*/ASCEND_PROFILER_OUTPUT/*"):
        if file.name != "communication_matrix.json":
            file.unlink()
    analysis = ringside.json("analyze", job)
    assert (blamed(analysis), analysis["findings"][0]["gain_us"]) == (planted(truth), None)


def test_one_rank_of_each_host_narrows_the_culprit_to_a_host(ringside, simulate):
    options = "--strategy tp=8,dp=4 --layers 1 --format kineto --omit-ranks 1-7,9-15,17-23,25-31"
    job, _ = simulate(f"{options} --fault slow_device:ranks=19,cost=20%")
    assert blamed(ringside.json("analyze", job)) == [("late_rank", list(range(17, 24)))]
    healthy = ringside.json("analyze", simulate(options)[0])
    assert (healthy["findings"], healthy["verdict"][:11]) == ([], "Cannot tell")


def test_buckets_that_queue_behind_a_wait_are_not_idle_time(ringside, simulate):
    options = "--strategy tp=2,ep=2,dp=2,pp=2 --micro-batches 3 --overlap --no-trace"
    job, truth = simulate(f"{options} --fault load_imbalance:replica=0,factor=7")
    analysis = ringside.json("analyze", job)
    assert blamed(analysis) == planted(truth)
    assert analysis["findings"][0]["gain_us"] == pytest.approx(truth["faults"][0]["cost_us"], rel=0.1)
