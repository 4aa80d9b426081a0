"""Curves, dips and comparisons, on runs whose truth is known."""

import pytest

from tests.support.programs import warnings_of
from tests.support.results import SIZES, hccl_log, nccl_log, nccl_row, result_json, save, sweep

MIB = 2**20


@pytest.fixture
def runs_of(ringside, tmp_path):
    def read(*sweeps):
        for index, rows in enumerate(sweeps):
            save(tmp_path / "runs" / f"{index}.json", result_json(rows))
        return ringside.json("bandwidth", tmp_path / "runs")["runs"]

    return read


@pytest.fixture
def compare(ringside, tmp_path):
    def run(new, old):
        for side, files in ("new", new), ("old", old):
            for name, text in files.items():
                save(tmp_path / side / name, text)
        return ringside.json("bandwidth", tmp_path / "new", "--baseline", tmp_path / "old")

    return run


def dips_of(run):
    return [(dip["first_size_bytes"], dip["last_size_bytes"]) for dip in run["dips"]]


def test_landmarks_of_a_plain_curve(runs_of):
    whole, large = runs_of(sweep(latency_us=20, gb_per_s=100), sweep(sizes=[64 * MIB, 128 * MIB]))
    assert (whole["latency_us"], whole["latency_size_bytes"], whole["peak_size_bytes"]) == (
        20.01,
        1024,
        2**30,
    )
    assert (whole["peak_alg_gb_per_s"], whole["peak_bus_gb_per_s"]) == pytest.approx(
        (99.814, 149.721), abs=1e-3
    )
    assert whole["half_peak_size_bytes"] == 2 * MIB  # The first size above 20 us x 100 GB/s.
    assert (large["latency_us"], large["half_peak_size_bytes"]) == (None, None)


def test_a_repeated_size_counts_by_its_median(runs_of):
    (run,) = runs_of([(1024, 10), (2048, 20), (1024, 90), (2048, 21), (1024, 11), (2048, 5)])
    assert [(point["time_us"], point["row_count"]) for point in run["points"]] == [(11, 3), (20, 3)]


def test_a_dip_is_found_at_any_size_and_nowhere_else(runs_of):
    runs = runs_of(*(sweep(slowdowns={size: 2.5}, noise=0.02, seed=size) for size in SIZES))
    assert [dips_of(run) for run in runs] == [[(size, size)] for size in SIZES]
    assert runs[-1]["dips"][0]["loss"] == pytest.approx(0.6, abs=0.04)


def test_neighbouring_slow_sizes_are_one_dip(runs_of):
    (run,) = runs_of(sweep(slowdowns={128 * MIB: 1.5, 256 * MIB: 3, 512 * MIB: 1.5}))
    assert (dips_of(run), run["dips"][0]["size_bytes"]) == ([(128 * MIB, 512 * MIB)], 256 * MIB)


def test_noise_and_lucky_rows_make_no_dips(runs_of):
    noisy = [sweep(noise=noise, seed=seed) for noise in (0.02, 0.05) for seed in range(30)]
    lucky = [sweep(slowdowns={size: 0.5}) for size in SIZES]
    soaks = [sweep(noise=0.1, seed=seed, sizes=[MIB] * 500) for seed in range(5)]
    assert [run["path"] for run in runs_of(*noisy, *lucky, *soaks) if run["dips"]] == []


def test_a_soak_run_dips_in_time(runs_of):
    steady = sweep(noise=0.02, sizes=[64 * MIB] * 5000)

    def slowed(first, last):
        return [
            (size, time * (1.5 if first <= row <= last else 1)) for row, (size, time) in enumerate(steady, 1)
        ]

    brief, lasting = runs_of(slowed(62, 62), slowed(2001, 5000))
    spans = [[(dip["first_row"], dip["last_row"]) for dip in run["dips"]] for run in (brief, lasting)]
    assert spans == [[(62, 62)], [(2001, 5000)]]
    assert "2026-01-31T08:01:01" in brief["dips"][0]["message"]
    assert len(brief["repeats"]) <= 2000
    assert 62 in [repeat["row"] for repeat in brief["repeats"]]


def test_a_comparison_covers_the_sizes_that_both_have(compare):
    old = [(1024, 10), (MIB, 100), (4 * MIB, 200), (64 * MIB, 500)]
    new = [(512, 5), (1024, 20), (MIB - 64, 100), (4 * MIB, 160)]
    answer = compare({"a.json": result_json(new)}, {"a.log": hccl_log(old)})
    (comparison,) = answer["comparisons"]
    assert [size["change"] for size in comparison["sizes"]] == pytest.approx([-0.5, 0, 0.25], abs=1e-4)
    summary = [comparison[f"{figure}_change"] for figure in ("mean", "peak", "latency")]
    assert summary == pytest.approx([0.625 ** (1 / 3) - 1, 0.25, 1], abs=1e-4)
    assert [comparison[key] for key in ("worst_size_bytes", "slower_sizes", "faster_sizes")] == [1024, 1, 1]
    assert answer["warnings"] == []


def test_unlike_runs_are_compared_with_a_warning(compare):
    other = result_json(sweep(sizes=[3000]), rank_count=8, datatype="fp16", zero_copy=True)
    answer = compare({"a": result_json(sweep())}, {"b": other})
    (comparison,) = answer["comparisons"]
    assert (comparison["differs_in"], comparison["mean_change"]) == (
        ["rank_count", "datatype", "modes"],
        None,
    )
    assert "rank_count is 4 against 8, datatype is fp32 against fp16" in warnings_of(answer)
    assert "shares no size" in warnings_of(answer)


def test_each_run_finds_the_baseline_most_like_it(compare):
    twice = nccl_log([nccl_row(*row) for row in sweep()]) * 2
    gather, scatter = (result_json(sweep(), collective=name) for name in ("all_gather", "scatter"))
    answer = compare({"1": twice, "2": gather, "3": scatter}, {"0": gather, "1": twice, "2": gather})
    pairs = [(comparison["run"], comparison["baseline"]) for comparison in answer["comparisons"]]
    assert pairs == [(1, 8), (2, 9), (3, 10), (4, 11), (5, 12)]
    assert [warning["message"][:21] for warning in answer["warnings"]] == ["run 6 is not compared"]
