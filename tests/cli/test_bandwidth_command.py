"""`ringside bandwidth` as a user meets it."""

import json
import re
import shlex

import pytest

from tests.support.programs import EXAMPLE, ROOT, assert_golden
from tests.support.results import hccl_log, result_json, save, scan_json, sweep


@pytest.fixture
def folder(tmp_path):
    sizes = [4**exponent for exponent in range(6, 15)]
    save(tmp_path / "new.json", result_json(sweep(slowdowns={2**26: 2}, sizes=sizes), failed=[2**14]))
    save(tmp_path / "old.json", result_json(sweep(gb_per_s=120, sizes=sizes)))
    save(tmp_path / "hccl.log", hccl_log(sweep()))
    save(tmp_path / "results" / "scan.json", scan_json(2, 2, slow_link=(1, 3)))
    save(tmp_path / "results" / "deep" / "reduce.txt", hccl_log(sweep(sizes=sizes)))
    save(tmp_path / "results" / "notes.txt", "Rack 4 | row 2\n")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "options"),
    [("bandwidth", "new.json --baseline old.json"), ("bandwidth-zh", "results --sizes --lang zh")],
)
def test_text(ringside, folder, name, options):
    assert_golden(name, ringside.run("bandwidth", *options.split(), cwd=folder).stdout)


def test_the_help_runs_and_is_documented(ringside, folder):
    text = ringside.run("bandwidth", "--help").stdout
    for line in text.split("Examples\n")[1].splitlines():
        assert ringside.run(*shlex.split(line)[1:], cwd=folder).stdout
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [
        option for option in re.findall(r"^  (--[a-z-]+)", text, re.M) if f"`{option}" not in manual
    ] == []


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("bandwidth", 2, "give the results' folder"),
        ("bandwidth absent", 1, "absent: No such file or directory; give a benchmark's"),
        (f"bandwidth {EXAMPLE}", 1, "Looked in 20 files"),
        ("bandwidth new.json --baseline results/notes.txt", 1, "--baseline: no benchmark results in"),
        ("bandwidth hccl.log --collective sum", 2, "is not one of all_gather, "),
        ("bandwidth hccl.log --rank-count 0", 2, "--rank-count"),
        ("bandwidth hccl.log --html old.json", 2, "is not an HTML file"),
        ("bandwidth new.json --strict", 1, "the run gave wrong data"),
        ("bandwidth results/scan.json --strict", 1, "too slow"),
        ("bandwidth old.json results/notes.txt --strict", 1, "notes.txt: it holds no benchmark results"),
        ("old.json", 1, "use `ringside bandwidth`"),
        (f"analyze {EXAMPLE} --benchmark old.json", 2, "give --html FILE too"),
    ],
    ids=range(12),
)
def test_refusals(ringside, folder, arguments, code, message):
    assert message in ringside.run(*arguments.split(), cwd=folder, code=code).stderr


def test_a_large_scan_is_summed_up_from_node_to_node(ringside, tmp_path):
    path = save(tmp_path / "scan.json", scan_json(20, 4, slow_link=(6, 42)))
    (scan,) = ringside.json("bandwidth", path)["scans"]
    assert scan["verdict"] == "Slow link: ranks 6, 42 on node-1, node-10"
    nodes, ranks = scan["node_matrix"], scan["rank_matrix"]
    columns = "src", "dst", "gb_per_s", "of_reference"
    assert [[nodes[key][index] for key in columns] for index in nodes["slow"]] == [
        [1, 10, 5, 0.2],
        [10, 1, 5, 0.2],
    ]
    pairs = json.loads(path.read_text())["pairs"]
    assert all(ranks[key] == [pair[key] for pair in pairs] for key in columns[:3])
    assert len(nodes["src"]) == 400
    assert re.search(r"GB/s\)\nnode-1 +node-10 +5.00\* +25.00\n", ringside.run("bandwidth", path).stdout)
    few = save(tmp_path / "few.json", scan_json(3, 8, slow_link=(9, 17)))
    assert re.search(r"\n1 node-1 +25.00 +200.00 +5.00\*\n", ringside.run("bandwidth", few).stdout)
