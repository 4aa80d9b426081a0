"""Slow kernels, hot experts and second runs, as the kernel table shows them."""

from collections import Counter

import pytest

from tests.support.ascend import read_csv

JOB = "--strategy ep=4,dp=4 --steps 1 --layers 1 --micro-batches 1 --no-trace"


def kernels_of(folder):
    """For each rank, its kernel table's rows."""
    tables = map(read_csv, sorted(folder.glob("*/*/kernel_details.csv")))
    return [[dict(zip(header, row)) for row in rows] for header, *rows in tables]


def times_of(kernels):
    times = Counter()
    for row in kernels:
        times[row["Type"]] += 0 if row["Name"].startswith("hcom") else float(row["Duration(us)"])
    return +times


def test_a_slow_kernel_changes_nothing_else(simulate):
    healthy = kernels_of(simulate(JOB, "healthy")[0])
    folder, truth = simulate(f"{JOB} --fault slow_kernel:name=rmsnorm,ranks=1,factor=3")
    assert truth["faults"][0]["kernel_type"] == "RmsNorm"
    expected = [times_of(kernels) for kernels in healthy]
    expected[1]["RmsNorm"] *= 3
    assert [times_of(kernels) for kernels in kernels_of(folder)] == [
        pytest.approx(e, rel=1e-3) for e in expected
    ]


def test_hot_experts_take_their_tokens_from_the_others(simulate):
    folder, _ = simulate(f"{JOB} --fault expert_imbalance:ep_rank=2,factor=2.5")
    shapes = [
        next(r["Input Shapes"] for r in rows if r["Type"] == "GroupedMatmul") for rows in kernels_of(folder)
    ]
    tokens = [int(text.strip('"').split(",")[0]) for text in shapes]
    assert [4 * count / sum(tokens) for count in tokens] == [0.5, 0.5, 2.5, 0.5]


@pytest.mark.parametrize(("noise", "same"), [("5%,0", True), ("0,5%", False)])
def test_a_second_run_draws_only_the_passing_noise_anew(simulate, noise, same):
    first, second = (simulate(f"{JOB} --noise {noise} --run-seed {run}", f"run{run}")[0] for run in (0, 1))
    assert (list(map(times_of, kernels_of(first))) == list(map(times_of, kernels_of(second)))) == same


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--fault expert_imbalance:ep_rank=0", "raise ep"),
        (f"{JOB} --fault expert_imbalance:ep_rank=4", "ep_rank"),
        (f"{JOB} --fault expert_imbalance:ep_rank=0,factor=5", "all the tokens"),
        ("--fault slow_kernel:name=Grad", "several kernels"),
        ("--fault slow_kernel:name=Conv", "no kernel"),
    ],
)
def test_faults_that_cannot_be_planted_are_refused(ringside, tmp_path, options, message):
    assert message in ringside.run("simulate", "-o", tmp_path / "job", *options.split(), code=2).stderr


@pytest.mark.parametrize(
    ("fault", "blames_kernel"),
    [("slow_kernel:name=RmsNorm,ranks=1", True), ("load_imbalance:replica=1", False)],
)
def test_the_advice_tells_one_slow_kernel_from_more_data(ringside, simulate, fault, blames_kernel):
    folder, _ = simulate(f"--strategy dp=4 --steps 3 --no-trace --fault {fault}")
    finding = ringside.json("analyze", folder)["findings"][0]
    assert finding["kind"] == "load_imbalance"
    assert ("in one kernel" in finding["advice"]) == blames_kernel
