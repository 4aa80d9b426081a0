"""`ringside compare`: on simulated pairs and real profiles."""

import statistics

import pytest

from bench.compare_accuracy import job_named, run_pair
from tests.support.programs import notes_of

JOB = "--strategy tp=2,pp=2,dp=2 --layers 1 --micro-batches 2 --format kineto"
RERUN = f"{JOB} --run-seed 1"


@pytest.fixture(scope="module")
def baseline(shared_job):
    return shared_job(JOB)


@pytest.fixture
def compare(ringside):
    """Also checks what holds for every pair: the parts add up to the change, both ways of counting."""

    def run(*arguments):
        answer = ringside.json("compare", *arguments)
        for key in "difference_us", "caused_us":
            known = [part[key] for part in answer["parts"] if part[key] is not None]
            assert sum(known) == pytest.approx(answer["step"]["difference_us"] or 0, abs=0.01)
        return answer

    return run


def named(answer):
    return [(cause["kind"], cause["ranks"]) for cause in answer["causes"]]


def differences(value):
    if isinstance(value, dict):
        yield from (value[key] for key in ("difference_us", "caused_us") if key in value)
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from differences(item)


@pytest.mark.parametrize("name", ["F0", "F4", "F8", "H3"])
def test_a_sample_of_the_benchmark(ringside, name):
    assert run_pair(job_named(name), str(ringside.path), seed=1, most_ranks=8).right


def test_every_real_profile_equals_itself(compare, data):
    profiles = [path for kind in ("ascend", "kineto", "reported") for path in data.glob(f"{kind}/*/")]
    assert len(profiles) > 20
    for profile in profiles:
        answer = compare(profile, profile)
        assert set(differences(answer)) <= {0, None}, profile
        assert answer["step"]["change"] == (None if profile.name == "no-gpu-events" else 0), profile
        assert answer["causes"] == [], profile
        assert {finding["status"] for finding in answer["findings"]} <= {"stayed"}, profile


def test_a_slow_kernel_is_the_cause_and_its_peers_only_wait(compare, simulate, baseline):
    new, truth = simulate(f"{RERUN} --fault slow_kernel:name=FlashAttentionScoreGrad,ranks=5,cost=15%")
    answer, fault = compare(baseline, new), truth["faults"][0]
    assert answer["step"]["new_us"] == pytest.approx(truth["step_us"], rel=0.005)
    assert answer["step"]["beyond_noise"]
    cause, operator = answer["causes"][0], answer["operators"][0]
    assert (cause["name"], cause["ranks"], cause["stage"]) == (fault["kernel"], [5], 1)
    assert (operator["name"], operator["shapes"]) == (cause["name"], cause["shapes"])
    parts = {part["part"]: part for part in answer["parts"]}
    assert parts["computing"]["caused_us"] == pytest.approx(fault["cost_us"], rel=0.1)
    assert parts["waiting"]["difference_us"] > 3 * parts["computing"]["difference_us"]

    fixed = compare(new, baseline)["causes"][0]
    assert (fixed["ranks"], fixed["change_us"]) == ([5], -cause["change_us"])


def test_two_regressions_across_formats(compare, simulate, baseline):
    faults = "--fault slow_device:ranks=3,cost=10% --fault slow_host:ranks=4,cause=loader,cost=25%"
    new, _ = simulate(f"{RERUN} --format ascend-db {faults}")
    answer = compare(baseline, new)
    assert sorted(named(answer)[:2]) == [("computing", [3]), ("idle", [4])]
    assert "other_operators" in notes_of(answer)
    for status, document in ("appeared", answer), ("went", compare(new, baseline)):
        assert (status, "slow_host", [4]) in [
            (f["status"], f["kind"], f["ranks"]) for f in document["findings"]
        ]


def test_a_rank_on_one_side_is_missing_and_leaves_the_means_alone(compare, simulate):
    uneven = f"{JOB} --fault stage_imbalance:stage=1,factor=2"
    whole, part = simulate(uneven, "whole")[0], simulate(f"{uneven} --omit-ranks 4-7", "part")[0]
    answer = compare(whole, part)
    assert [row["only_in"] for row in answer["ranks"]] == [None] * 4 + ["baseline"] * 4
    lone = answer["ranks"][7]["computing"]
    assert (lone["baseline_us"] > 0, lone["new_us"], lone["difference_us"]) == (True, None, None)
    assert answer["parts"][0]["difference_us"] == 0
    assert {row["difference_us"] for row in answer["operators"]} == {0}


def test_the_wait_for_a_partner_that_one_run_lacks_is_not_a_transfer(compare, simulate):
    job = f"{JOB} --format ascend-text --no-trace"
    old, _ = simulate(f"{job} --omit-ranks 1", "old")
    new, _ = simulate(f"{job} --omit-ranks 6 --fault slow_device:ranks=2,cost=20%", "new")
    assert named(compare(old, new)) == [("computing", [2])]


@pytest.mark.parametrize(
    ("job", "fault", "cause"),
    [
        # The two runs are inferred as TP 8 and as DP 8.
        ("tp=8,dp=1,pp=1 --no-metadata", "slow_host:ranks=2,cause=loader,cost=40%", ("idle", [2])),
        # The embedding's all-reduce is small, but tells the port from its peer.
        ("tp=1,dp=1,pp=8 --micro-batches 6", "slow_link:ranks=7,cost=12%", ("transfer", [7])),
        ("tp=4,dp=4,pp=1", "slow_host:host=0,cost=35%", ("idle", list(range(8)))),
    ],
)
def test_one_fault_is_one_cause(compare, simulate, job, fault, cause):
    job = f"--layers 1 --micro-batches 2 --no-trace --strategy {job}"
    answer = compare(simulate(job, "old")[0], simulate(f"{job} --run-seed 1 --fault {fault}", "new")[0])
    assert named(answer)[0] == cause


def test_another_strategy_is_compared_by_the_mean_rank(compare, simulate, baseline):
    new, truth = simulate(f"{RERUN} --strategy tp=2,pp=2,dp=3 --fault slow_kernel:name=MatMulV3,cost=30%")
    answer = compare(baseline, new)
    assert (answer["same_layout"], answer["method"]) == (False, "mean_rank")
    assert answer["causes"][0]["name"] == truth["faults"][0]["kernel"]
    assert [row["rank"] for row in answer["ranks"] if row["only_in"] == "new"] == [8, 9, 10, 11]


def test_the_noise_is_the_interval_of_students_t(compare, simulate, baseline):
    rerun, _ = simulate(RERUN)
    steps = [compare(baseline, rerun, "--step", step)["step"] for step in range(1, 6)]
    assert {step["noise_us"] for step in steps} == {None}
    variances = [statistics.variance(step[side] for step in steps) for side in ("baseline_us", "new_us")]
    answer = compare(baseline, rerun)
    assert answer["step"]["noise_us"] == pytest.approx(2.306 * (sum(variances) / 5) ** 0.5, rel=1e-3)
    assert (answer["step"]["beyond_noise"], answer["causes"]) == (False, [])


def test_text_against_db(compare, data):
    answer = compare(data / "ascend/pair-text-level1", data / "ascend/pair-db-level1")
    assert [(f["status"], f["ranks"]) for f in answer["findings"]] == [("appeared", [6]), ("went", [5])]
    # One model ran in both, so its kernels pair up by name and shape.
    paired = [row for row in answer["operators"] if not row["only_in"]]
    assert sum(row["new_us"] for row in paired) > 0.99 * sum(
        row["new_us"] or 0 for row in answer["operators"]
    )


def test_a_wait_that_only_one_run_can_see_is_not_a_change(compare, data):
    """Level 0 records no tasks, so its 69 ms of waiting for absent ranks look like transfer."""
    answer = compare(data / "ascend/pair-text-level0", data / "ascend/pair-text-level1")
    assert "waiting_unknown" in notes_of(answer)
    assert answer["causes"][0]["kind"] == "communication"
    assert "transfer" not in {cause["kind"] for cause in answer["causes"]}


def test_kineto_against_ascend(compare, data):
    answer = compare(data / "kineto/dlrm-8rank", data / "ascend/pp2-dp2")
    assert {"other_layout", "other_operators", "ranks_on_one_side"} <= notes_of(answer)
    computing_us = [1034, 1246, 1068, 1240, 1126, 1041, 1051, 1059]
    assert answer["parts"][0]["baseline_us"] == pytest.approx(sum(computing_us) / 8, abs=1)
