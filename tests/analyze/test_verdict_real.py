"""The verdict on real profiles, as they are and with faults put into them."""

import json

import pytest

from tests.support.ascend import read_csv, write_csv
from tests.support.programs import blamed, notes_of


def test_an_uneven_pipeline_is_blamed_on_its_last_stage(ringside, data):
    analysis = ringside.json("analyze", data / "ascend/pp2-dp2")
    assert blamed(analysis) == [("stage_imbalance", [2, 3])]
    (finding,) = analysis["findings"]
    assert 35_000 <= finding["gain_us"] <= 45_000
    assert finding["victims"] == [0, 1]
    kernels = [shown for shown in finding["evidence"] if shown["kind"] == "kernel"]
    assert len(kernels) >= 3
    assert all("151936" in kernel["input_shapes"] for kernel in kernels)
    assert analysis["replay"]["measured_step_us"] == pytest.approx(810_200, abs=200)
    assert analysis["replay"]["replayed_step_us"] == pytest.approx(810_200, rel=0.01)
    assert {"host_bound", "collect_next"} <= notes_of(analysis)


def test_what_ifs_agree_with_an_independent_replay(ringside, data):
    """The figures are from a separate implementation of the replay."""
    changes = ["compute=0.833333x,ranks=3", "compute=0.833333x,ranks=0"]
    analysis = ringside.json("analyze", data / "ascend/pp2-dp2", *(f"--what-if={c}" for c in changes))
    assert [row["step_us"] for row in analysis["what_if"]] == pytest.approx([878_500, 826_100], rel=0.005)


@pytest.mark.parametrize(("name", "rank"), [("pair-text-level1", 5), ("pair-db-level1", 6)])
def test_a_rank_that_was_not_captured_is_named(ringside, data, name, rank):
    analysis = ringside.json("analyze", data / "ascend" / name)
    assert blamed(analysis) == [("late_rank", [rank])]
    assert analysis["findings"][0]["gain_is_rough"]


def test_waiting_for_it_comes_from_the_tasks(ringside, data):
    profile = data / "ascend/pair-text-level1"
    (group,) = ringside.json("comm", profile)["groups"]
    first = ringside.json("comm", profile, "--group", group["name"])["operations"][0]
    assert (first["last_rank"], first["complete"]) == (5, False)
    assert [member["wait_us"] for member in first["members"]] == pytest.approx([78_794, 73_150], abs=100)


def test_the_heavy_stage_of_a_published_trace(ringside, data):
    analysis = ringside.json("analyze", data / "kineto/uneven-stages")
    assert blamed(analysis) == [("stage_imbalance", [6, 7])]
    assert analysis["findings"][0]["gain_us"] == pytest.approx(330_000, rel=0.25)
    assert analysis["replay"]["measured_step_us"] == pytest.approx(2_210_000, rel=0.01)


def test_a_sleeping_rank_on_gloo(ringside, data):
    analysis = ringside.json("analyze", data / "kineto/gloo-slow-rank2")
    assert blamed(analysis) == [("slow_host", [2])]
    assert analysis["findings"][0]["gain_us"] == pytest.approx(80_000 - 20_000, rel=0.15)
    assert analysis["findings"][0]["victims"] == [0, 1, 3]
    assert (
        "before operation 1 of the step (tp all_reduce)" in analysis["findings"][0]["evidence"][1]["message"]
    )


def test_collectives_without_groups_are_matched(ringside, data):
    ranks = ringside.json("comm", data / "kineto/dlrm-8rank")["ranks"]
    assert all(row["operations"] == 8 and row["unmatched_us"] == 0 for row in ranks)
    assert ranks[7]["last_count"] == 5


def test_waiting_and_transfer_of_the_pipeline(ringside, data):
    ranks = ringside.json("comm", data / "ascend/pp2-dp2")["ranks"]
    assert [row["wait_us"] for row in ranks] == pytest.approx([318_300, 339_900, 175_800, 159_700], abs=100)
    assert [row["transfer_us"] for row in ranks] == pytest.approx([101_800] * 4, abs=150)


def test_step_tables_alone_give_the_stage_but_no_gain(ringside, copy):
    profile = copy("ascend/pp2-dp2", without=["*.db", "communication*", "kernel_details.csv"])
    analysis = ringside.json("analyze", profile, "--what-if", "idle=0")
    assert blamed(analysis) == [("stage_imbalance", [2, 3])]
    assert (
        analysis["findings"][0]["gain_us"] is analysis["replay"] is analysis["what_if"][0]["gain_us"] is None
    )
    assert analysis["findings"][0]["excess_us"] == pytest.approx((400_400 - 230_900) / 2, abs=500)


def test_a_slowed_link_in_the_matrices_is_named(ringside, copy):
    profile = copy("ascend/pp2-dp2", without=["*.db"])
    for rank in 2, 3:
        path = profile / f"rank_{rank}_ascend_pt/ASCEND_PROFILER_OUTPUT/communication_matrix.json"
        matrix = json.loads(path.read_text())
        for name, links in matrix["step13"]["collective"].items():
            for link in links.values():
                link["Transit Time(ms)"] *= 3 if name.endswith("@5862276123280252691") else 1
        path.write_text(json.dumps(matrix))
        path.with_name("communication.json").unlink()
        path.with_name("kernel_details.csv").unlink(missing_ok=True)
    assert ("slow_link", [2, 3]) in blamed(ringside.json("analyze", profile))


def test_a_shifted_clock_changes_no_finding(ringside, data, copy):
    profile = copy("ascend/pp2-dp2", without=["*.db"])
    output = profile / "rank_2_ascend_pt/ASCEND_PROFILER_OUTPUT"
    operations = json.loads((output / "communication.json").read_text())
    for section in operations["step13"].values():
        for name in set(section) - {"Total Op Info"}:
            section[name]["Communication Time Info"]["Start Timestamp(us)"] += 3_000_000
    (output / "communication.json").write_text(json.dumps(operations))
    header, *rows = read_csv(output / "kernel_details.csv")
    start = header.index("Start Time(us)")
    for row in rows:
        whole, fraction = row[start].split(".")
        row[start] = f"{int(whole) + 3_000_000}.{fraction}"
    write_csv(output / "kernel_details.csv", [header, *rows])
    shifted, original = (
        ringside.json("analyze", path)["findings"] for path in (profile, data / "ascend/pp2-dp2")
    )
    assert [f["gain_us"] for f in shifted] == pytest.approx([f["gain_us"] for f in original], abs=50)


def test_one_rank_alone_cannot_tell(ringside, data):
    analysis = ringside.json("analyze", data / "kineto/nccl-metadata")
    assert analysis["findings"] == []
    assert analysis["verdict"].startswith("Cannot tell")
    (note,) = (note for note in analysis["notes"] if note["kind"] == "collect_next")
    compile(note["message"].split("\n", 1)[1], "settings", "exec")
    (row,) = ringside.json("comm", data / "kineto/nccl-metadata")["ranks"]
    assert row["wait_us"] is row["transfer_us"] is None


def test_every_profile_gets_a_verdict_whatever_the_threads(ringside, data):
    for profile in sorted(path for path in data.glob("[akr]*/*") if path.is_dir()):
        for command in "analyze", "comm":
            one, two = (ringside.run(command, profile, "--json", "--threads", n, code=(0, 1)) for n in (1, 2))
            assert one.stdout == two.stdout
            assert one.returncode == ringside.run("summary", profile, code=(0, 1)).returncode
