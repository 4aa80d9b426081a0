"""What the benchmark's programs print and save today reads back alike."""

import pytest

from tests.support.mpi import QUICKLY, Benchmark
from tests.support.programs import BUILDS, Ringside
from tests.support.results import save

RINGSIDE = Ringside(BUILDS["release"].ringside)
PROGRAMS = Benchmark(RINGSIDE.path.parent)


# One for each bus factor, and one whose counts are padded.
@pytest.mark.parametrize("collective", ["all_reduce", "reduce_scatterv", "broadcast", "alltoall"])
def test_the_table_and_both_files_agree(tmp_path, collective):
    options = f"-b 5000 -e 80000 -f 4 {QUICKLY} --timestamps --csv {tmp_path}/b.csv"
    done, saved = PROGRAMS.json(tmp_path / "a.json", collective, options, ranks=3)
    save(tmp_path / "c.log", done.stdout + done.stderr)
    runs = RINGSIDE.json("bandwidth", tmp_path, "--strict")["runs"]
    assert [run["format"] for run in runs] == ["ringside-json", "ringside-csv", "hccl-test"]
    for run in runs:
        assert (run["collective"], run["rank_count"], run["result"]) == (collective, 3, "correct")
        for row, expected in zip(run["rows"], saved["rows"], strict=True):
            assert (row["size_bytes"], row["at"]) == (expected["size_bytes"], expected["at"])
            assert row["time_us"] == pytest.approx(expected["time_us"], abs=0.006)
            for key in "alg_gb_per_s", "bus_gb_per_s":
                assert row[key] == pytest.approx(expected[key], rel=0.002, abs=2e-5)


def test_a_scan_reads_back_with_its_findings(tmp_path):
    options = "-b 4K -n 1 --repeats 1 --min-bandwidth 100000"
    done, saved = PROGRAMS.json(tmp_path / "scan.json", "link_scan", options, code=4)
    (scan,) = RINGSIDE.json("bandwidth", tmp_path)["scans"]
    assert (scan["outcome"], scan["rank_matrix"]["slow"]) == ("too_slow", [0, 1])
    speeds = [pair["gb_per_s"] for pair in saved["pairs"]]
    assert scan["rank_matrix"]["gb_per_s"] == pytest.approx(speeds, rel=1e-3)
    assert scan["findings"][0]["message"] in done.stdout
