"""The output of msprof-analyze, which is run here on the real profiles."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import notes_of, rows_of, warnings_of

CLUSTER = "cluster_analysis_output"


@pytest.fixture(scope="session", params=["ascend-text", "ascend-db"])
def output(request, data, tmp_path_factory):
    profile = tmp_path_factory.mktemp("vendor") / "profile"
    ignore = shutil.ignore_patterns(*(["analysis.db"] if request.param == "ascend-text" else []))
    shutil.copytree(data / "ascend/pp2-dp2", profile, ignore=ignore, copy_function=shutil.copyfile)
    subprocess.run(["chmod", "-R", "u+w,go-w", profile], check=True)
    script = (
        Path(importlib.util.find_spec("msprof_analyze").origin).parent / "cluster_analyse/cluster_analysis.py"
    )
    subprocess.run([sys.executable, script, "-m", "all", "-d", profile], check=True, capture_output=True)
    return request.param, profile / CLUSTER


def test_alone_it_gives_the_ranks_own_figures(ringside, data, output):
    summary, own = ringside.json("summary", output[1], "--strict"), ringside.rows(data / "ascend/pp2-dp2")
    assert rows_of(summary) == {key: pytest.approx(row, abs=0.5) for key, row in own.items()}
    assert summary["info"]["format"] == output[0]
    assert [summary["strategy"][axis] for axis in ("tp", "pp", "dp")] == [1, 2, 2]
    assert [stage["ranks"] for stage in summary["stages"]] == [[0, 1], [2, 3]]
    assert summary["advice"] == []


def test_the_vendor_maps_links_to_the_same_global_ranks(ringside, data, output):
    ours, vendor = ringside.links(data / "ascend/pp2-dp2"), ringside.links(output[1])
    assert len(ours) == 12
    assert vendor == {key: pytest.approx(link, abs=0.01) for key, link in ours.items()}


def test_the_vendor_finds_the_same_groups(ringside, data, output):
    def used(path):
        groups = ringside.json("groups", path)["groups"]
        return {
            g["id"]: (g["ranks"], g["collectives"]) for g in groups if g["collectives"] or g["point_to_point"]
        }

    assert used(output[1]) == used(data / "ascend/pp2-dp2")


def test_beside_its_ranks_it_is_not_counted_twice(ringside, copy, output):
    profile = copy("ascend/pp2-dp2")
    before = ringside.json("summary", profile), ringside.links(profile)
    shutil.copytree(output[1], profile / "renamed")
    assert (ringside.json("summary", profile), ringside.links(profile)) == before


def test_it_supplies_the_ranks_that_are_absent(ringside, copy, output):
    profile = copy("ascend/pp2-dp2", without=["rank_3_*"])
    shutil.copytree(output[1], profile / CLUSTER)
    summary = ringside.json("summary", profile, "--strict")
    assert rows_of(summary)[3, 13]["computing_us"] == 401131.7
    assert "cluster_output" in notes_of(summary)


def test_one_of_another_capture_is_not_mixed_in(ringside, copy, output):
    profile = copy("ascend/pair-db-level0")
    shutil.copytree(output[1], profile / CLUSTER)
    summary = ringside.json("summary", profile)
    assert list(rows_of(summary)) == [(0, 50), (1, 50)]
    assert "another capture" in warnings_of(summary)


def test_it_supplies_the_figures_that_a_rank_lacks(ringside, data, copy, output):
    profile = copy(
        "ascend/pp2-dp2", without=["step_trace_time.csv", "analysis.db", "communication_matrix.json"]
    )
    shutil.copytree(output[1], profile / CLUSTER)
    assert ringside.rows(profile, "--strict")[1, 13]["computing_us"] == 230903.72
    assert ringside.links(profile).keys() == ringside.links(data / "ascend/pp2-dp2").keys()


def test_it_lists_communication_and_says_that_it_has_no_kernels(ringside, output):
    ops = ringside.json("ops", output[1], "--rank", 2)
    assert (len(ops["communication"]), ops["computing"]) == (23, [])
    assert "kernel_details.csv" in warnings_of(ops)


def test_stage_rows_serve_where_there_are_no_indices(ringside, tmp_path):
    rows = [f"1,rank,{rank},{100 + rank // 2 * 100},1,0,1" for rank in range(4)]
    rows += ['1,stage,"(3, 2)",200,1,0,1', '1,stage,"(0, 1)",100,1,0,1']
    header = "Step,Type,Index,Computing,Communication(Not Overlapped),Overlapped,Free"
    (tmp_path / "table.csv").write_text("\n".join([header, *rows, ""]))
    summary = ringside.json("summary", tmp_path)
    assert ([stage["ranks"] for stage in summary["stages"]], summary["advice"]) == ([[0, 1], [2, 3]], [])
