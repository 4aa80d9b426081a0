"""The files that our benchmark programs save. Those of version 1 here must stay readable for good."""

import csv
import gzip
import io
import json
import random
import re
from pathlib import Path

import pytest

from tests.support.programs import warnings_of
from tests.support.results import save

HERE = Path(__file__).parent
JSON, CSV, LOG = (HERE / f"benchmark-version-1.{ending}" for ending in ("json", "csv", "txt"))
SCAN = HERE / "link-scan-version-1.json"
FIGURES = "size_bytes", "time_us", "alg_gb_per_s", "bus_gb_per_s"
FACTS = "collective", "rank_count", "node_count", "datatype", "op", "root", "backend"


@pytest.fixture
def saved():
    return json.loads(JSON.read_text())


def figures_of(run):
    return [row[key] for row in run["rows"] for key in FIGURES]


def only_run(ringside, path):
    (run,) = ringside.json("bandwidth", path, "--strict")["runs"]
    return run


@pytest.mark.parametrize("path", [JSON, CSV], ids=["json", "csv"])
def test_version_1_gives_what_it_holds(ringside, saved, path):
    run = only_run(ringside, path)
    assert [run[key] for key in FACTS] == [saved[key] for key in FACTS]
    assert figures_of(run) == pytest.approx(figures_of(saved), rel=1e-3, abs=2e-6)
    assert [(row["at"], row["check"]) for row in run["rows"]] == [
        (row["at"], "success") for row in saved["rows"]
    ]


def test_the_printed_table_agrees_with_the_saved_file(ringside, saved):
    run = only_run(ringside, LOG)
    assert all(run[key] == saved[key] for key in ("collective", "rank_count", "node_count", "backend"))
    assert [row["at"] for row in run["rows"]] == [row["at"] for row in saved["rows"]]
    assert figures_of(run) == pytest.approx(figures_of(saved), rel=0.01)


def test_a_scan_of_version_1_gives_what_it_holds(ringside):
    saved, (scan,) = json.loads(SCAN.read_text()), ringside.json("bandwidth", SCAN)["scans"]
    for key in "src", "dst", "gb_per_s":
        assert scan["rank_matrix"][key] == pytest.approx([pair[key] for pair in saved["pairs"]], rel=1e-3)
    assert scan["rank_matrix"]["slow"] == [index for index, pair in enumerate(saved["pairs"]) if pair["slow"]]
    assert [scan["hosts"][node] for node in scan["node_of_rank"]] == [rank["host"] for rank in saved["ranks"]]
    assert saved["findings"]
    for finding, expected in zip(scan["findings"], saved["findings"], strict=True):
        assert all(finding[key] == expected[key] for key in ("kind", "ranks", "message"))
    assert (scan["outcome"], scan["notes"]) == (saved["outcome"], saved["notes"])


def test_the_first_wrong_element_is_told(ringside, saved, tmp_path):
    wrong = {"rank_count": 1, "element_count": 9, "rank": 1, "index": 17, "expected": "3", "actual": "nan"}
    saved["rows"][1] |= {"check": "failed", "wrong": wrong, "added_later": [{}]}
    (run,) = ringside.json("bandwidth", save(tmp_path / "a", json.dumps(saved, sort_keys=True)))["runs"]
    assert (run["outcome"], run["failed_rows"], run["failed_ranks"]) == ("wrong_data", 1, [1])
    assert run["failure"].endswith("element 17 of rank 1 is nan and not 3")


@pytest.mark.parametrize("path", [JSON, CSV, SCAN], ids=["json", "csv", "scan"])
def test_a_newer_version_is_refused(ringside, tmp_path, path):
    newer = save(tmp_path / "newer", re.sub(r'("version": |^)1,', r"\g<1>2,", path.read_text(), flags=re.M))
    advice = "have version 2 and this ringside reads version 1. Use a newer ringside"
    assert advice in ringside.run("bandwidth", newer, code=1).stderr
    assert advice in warnings_of(ringside.json("bandwidth", newer, JSON))


@pytest.mark.parametrize(("path", "place"), [(JSON, r"byte \d+"), (CSV, r"line \d+")], ids=["json", "csv"])
def test_a_cut_off_file_gives_its_whole_rows(ringside, saved, tmp_path, path, place):
    text = path.read_text()
    answer = ringside.json("bandwidth", save(tmp_path / "cut", text[: text.rindex("success") - 60]))
    assert answer["runs"][0]["row_count"] == len(saved["rows"]) - 1
    assert re.search(f"cut: {place}: .*The rows before that are used", warnings_of(answer))


def test_a_damaged_scan_never_passes_for_a_clean_one(ringside, tmp_path):
    text = SCAN.read_text()
    for damaged in text[: text.index('"findings"')], text.replace('"dst": 1', '"dst": 99'):
        assert (
            "scan.json: " in ringside.run("bandwidth", save(tmp_path / "scan.json", damaged), code=1).stderr
        )


def test_a_csv_survives_a_spreadsheet_or_says_why_not(ringside, tmp_path):
    rows = list(csv.reader(io.StringIO(CSV.read_text(encoding="utf-8-sig"))))
    german = [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in reversed(row)] for row in rows]
    text = "".join(";".join(row) + "\r\n" for row in [["Rack 4"], [], *german])
    (tmp_path / "german.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert figures_of(only_run(ringside, tmp_path / "german.gz")) == figures_of(only_run(ringside, CSV))

    rows[1][rows[0].index("size_bytes")] = "1.37E+11"
    rounded = save(tmp_path / "rounded.csv", "".join(",".join(row) + "\n" for row in rows))
    said = ringside.run("bandwidth", rounded, code=1).stderr
    assert 'rounded.csv: line 2: "1.37E+11" in column "size_bytes" was rounded by a spreadsheet' in said


def test_joined_csv_files_are_separate_runs(ringside, saved, tmp_path):
    text = CSV.read_text()
    joined = text + text + text.split("\n", 1)[1].replace("fp32", "int8")
    runs = ringside.json("bandwidth", save(tmp_path / "all.csv", joined), "--strict")["runs"]
    assert [run["datatype"] for run in runs] == ["fp32", "fp32", "int8"]
    assert {run["row_count"] for run in runs} == {len(saved["rows"])}


def test_damaged_files_never_crash(ringside, tmp_path):
    chance = random.Random(7)
    scraps = ["null", "-1", "0", "1e30", "9" * 18, "[]", "{}", '""', "true", "2000000", ""]
    for index in range(300):
        words = re.split(r'([\w.]+|"[^"]*")', chance.choice([JSON, CSV, SCAN]).read_text())
        for _ in range(chance.randint(1, 4)):
            words[chance.randrange(1, len(words), 2)] = chance.choice(scraps)
        save(tmp_path / f"{index}", "".join(words))
    assert ringside.json("bandwidth", tmp_path, "--baseline", tmp_path)["scans"]
    ringside.run("bandwidth", tmp_path, "--sizes")
