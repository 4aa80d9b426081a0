"""Benchmark results on the server, alone and beside a profile."""

import pytest

from tests.support.programs import EXAMPLE, warnings_of
from tests.support.results import hccl_log, result_json, save, scan_json, sweep


@pytest.fixture
def result(tmp_path):
    return save(tmp_path / "results" / "run.json", result_json(sweep()))


def test_the_server_gives_the_commands_answer(ringside, serve, result, tmp_path):
    save(result.parent / "scan.json", scan_json(2, 2, slow_link=(1, 3)))
    old = save(tmp_path / "all_reduce.log", hccl_log(sweep(gb_per_s=120)))
    arguments = result.parent, "--baseline", old, "--rank-count", 4
    expected, server = ringside.json("bandwidth", *arguments, "--lang", "zh"), serve(*arguments)
    matrices = {key: expected["scans"][0].pop(key) for key in ("rank_matrix", "node_matrix")}
    for run in expected["runs"]:
        del run["rows"]
    assert server.ask("status")["views"] == ["benchmark"]
    assert server.ask("benchmark", lang="zh") == expected
    assert matrices.items() <= server.ask("scan", index=0).items()
    server.ask("scan", index=1, status=400)
    assert "no profile" in server.ask("info", status=422)["error"]


def test_results_stand_beside_a_profile_only_when_given(serve, result):
    both, profile = serve(EXAMPLE, "--benchmark", result), serve(EXAMPLE)
    of_profile = ["summary", "communication", "network", "timeline"]
    assert both.ask("status")["views"] == [*of_profile, "benchmark", "experts"]
    assert both.ask("info") == profile.ask("info")
    assert both.ask("benchmark") == serve("--benchmark", result).ask("benchmark")
    both.ask("scan", status=422)
    assert profile.ask("status")["views"] == [*of_profile, "experts"]
    assert "--benchmark" in profile.ask("benchmark", status=422)["error"]


def test_results_that_cannot_be_read_say_why(serve, tmp_path):
    server = serve(save(tmp_path / "run.json", result_json(sweep(), version=2)))
    assert "Use a newer ringside" in server.ask("status")["error"]
    server.stop(code=1)


def test_links_out_of_the_paths_are_not_followed(serve, result, tmp_path):
    (result.parent / "link.json").symlink_to(save(tmp_path / "outside.json", result.read_text()))
    answer = serve(result.parent).ask("benchmark")
    assert (len(answer["runs"]), "leads out of the given paths" in warnings_of(answer)) == (1, True)
