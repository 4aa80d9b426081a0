"""Times, bandwidths, result files and the profile. Where a time is asserted, the clock is a planted one."""

import csv
import json
import re
from datetime import datetime

import pytest

from tests.support.mpi import QUICKLY
from tests.support.programs import notes_of

SECOND_US = 1e6


def close_to(value):
    return pytest.approx(value, rel=0.005)


@pytest.fixture
def clocked(benchmark, faulty, tmp_path):
    """Rank r's call number k, warm-ups included, takes 1,000 (r + 1) k seconds."""

    def run(options, **more):
        env = faulty(benchmark, CALL_S=1000)
        return benchmark.json(tmp_path / "r.json", "all_reduce", options, ranks=3, env=env, **more)

    return run


def spread(*seconds):
    return {name: close_to(1000 * s * SECOND_US) for name, s in zip(("min", "mean", "p99", "max"), seconds)}


def test_the_spread_over_ranks_and_iterations(clocked):
    _, saved = clocked("-b 4 -e 4 -w 2 -n 200")
    (row,) = saved["rows"]
    assert row["rank_us"] == spread(102.5, 205, 307.5, 307.5)
    assert row["iteration_us"] == spread(3 * 3, 307.5, 3 * 200, 3 * 202)
    assert row["slowest_rank"] == 2


@pytest.mark.parametrize(
    ("options", "factor"), [("", 1), ("-r 1", 2), ("--time-of mean", 2), ("--time-of max", 3)]
)
def test_whose_time_the_table_shows(clocked, options, factor):
    done, saved = clocked(f"-b 4 -e 4 -w 1 -n 3 {options}")
    assert done.rows[0].time_us == close_to(3000 * factor * SECOND_US)
    assert saved["rows"][0]["time_us"] == pytest.approx(done.rows[0].time_us, abs=0.01)


@pytest.mark.parametrize(
    ("name", "ranks", "options", "moved", "bus_factor"),
    [
        ("all_reduce", 3, "", 5000, 4 / 3),
        ("reduce", 3, "-b 5001 -e 5001", 5004, 1),
        ("broadcast", 2, "-d fp64 -b 1 -e 1", 8, 1),
        ("all_gatherv", 4, "--uneven", 5008, 3 / 4),
        ("reduce_scatter", 4, "", 5008, 3 / 4),
        ("scatter", 4, "", 5008, 3 / 4),
        ("alltoallv", 8, "", 8192, 7 / 8),
        ("alltoall", 2, "-b 1000 -e 1000", 1000, 1 / 2),
        ("alltoall", 2, "-b 1000 -e 1000 -z 1", 1024, 1 / 2),
    ],
)
def test_the_bytes_that_bandwidth_counts(benchmark, tmp_path, name, ranks, options, moved, bus_factor):
    _, saved = benchmark.json(tmp_path / "r.json", name, f"-b 5000 -e 5000 {QUICKLY} {options}", ranks=ranks)
    (row,) = saved["rows"]
    assert row["moved_bytes"] == moved
    assert row["alg_gb_per_s"] == pytest.approx(moved / row["time_us"] / 1000, rel=0.01, abs=2e-6)
    assert row["bus_gb_per_s"] == pytest.approx(row["alg_gb_per_s"] * bus_factor, abs=2e-6)


def test_the_floor_judges_the_largest_size(clocked):
    """The rows reach about 4e-12, 1.4e-9 and nothing else: calls 1 and 3 are the timed ones."""
    sweep = f"-b 4 -e 4K -f 1024 {QUICKLY}"
    assert clocked(f"{sweep} --min-bandwidth 1e-9")[1]["outcome"] == "passed"
    done, saved = clocked(f"{sweep} --min-bandwidth 2e-9", code=4)
    assert (saved["outcome"], done.checks) == ("too_slow", {"success"})
    assert "size 4096" in done.errors[0]


def test_a_soak_run_repeats_its_size_with_timestamps(clocked, tmp_path):
    """On the last rank's clock, the rounds end after 9,000, 30,000 and 63,000 seconds."""
    done, saved = clocked(f"-b 1K -e 1M -i 0 {QUICKLY} --duration 10h --timestamps --csv {tmp_path}/r.csv")
    assert done.sizes == [1024] * 3
    dates = re.findall(r"^(\S+Z) size 1024: ", done.stderr, re.M)
    assert dates == [row["at"] for row in saved["rows"]]
    assert all(datetime.strptime(date, "%Y-%m-%dT%H:%M:%S.%fZ") for date in dates)

    with open(tmp_path / "r.csv", encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    assert len(lines) == 3
    for line, row in zip(lines, saved["rows"]):
        flat = {"ringside_benchmark_version": saved["version"], **saved, **row}
        for part in "rank", "iteration":
            flat |= {f"{part}_{name}_us": value for name, value in row[f"{part}_us"].items()}
        for name, cell in line.items():
            assert flat[name] == (float(cell) if cell[:1].isdigit() and name != "at" else cell or None), name


@pytest.mark.parametrize("target", ["absent/r.json", "."])
def test_a_result_file_that_cannot_be_written_stops_the_run_at_once(benchmark, tmp_path, target):
    done = benchmark.run("all_reduce", f"-b 8 -e 8 --json {tmp_path / target}", code=2)
    assert f"cannot write {tmp_path}" in done.errors[0]
    assert not done.rows
    assert not list(tmp_path.iterdir())


def test_a_result_file_is_written_through_a_link(benchmark, tmp_path):
    (tmp_path / "real.json").write_text("x" * 10000)
    (tmp_path / "latest.json").symlink_to("real.json")
    benchmark.run("all_reduce", f"-b 8 -e 8 --json {tmp_path}/latest.json", None)
    assert json.loads((tmp_path / "real.json").read_text())["outcome"] == "passed"


def test_the_profile_opens_in_ringside(benchmark, ringside, tmp_path):
    env = {"HCCL_TEST_PROFILING": 1, "HCCL_TEST_PROFILING_PATH": tmp_path / "new" / "profiles"}
    benchmark.run("reduce_scatter", "-b 3K -e 12K -f 2 -w 1 -n 2", 3, env)
    analysis = ringside.json("analyze", tmp_path, "--strict")
    assert (analysis["info"]["rank_count"], analysis["info"]["step_count"]) == (3, 3)
    assert all(row["comm_not_overlapped_us"] > 0 for row in analysis["breakdown"])
    assert (analysis["findings"], "benchmark_profile" in notes_of(analysis)) == ([], True)
    (group,) = ringside.json("comm", tmp_path, "--group", "world", "--step", 3)["groups"]
    assert group["ranks"] == [0, 1, 2]


def test_a_run_that_fails_early_leaves_no_earlier_pass(benchmark, tmp_path):
    benchmark.json(tmp_path / "r.json", "all_reduce", "-b 8 -e 8", ranks=None)
    benchmark.run("all_reduce", f"-b 4096G -e 4096G --json {tmp_path}/r.json", None, code=2)
    assert not (tmp_path / "r.json").read_text()


def test_a_profile_folder_that_cannot_be_made_is_an_error(benchmark, tmp_path):
    (tmp_path / "file").touch()
    env = {"HCCL_TEST_PROFILING": 1, "HCCL_TEST_PROFILING_PATH": tmp_path / "file" / "below"}
    (error,) = benchmark.run("all_reduce", "-b 8 -e 8", env=env, code=2).errors
    assert error.startswith("HCCL_TEST_PROFILING_PATH must name a folder")
