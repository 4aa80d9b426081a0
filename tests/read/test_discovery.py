import gzip
import json
import os
import shutil
import tarfile
from dataclasses import replace

import pytest

from tests.support import example
from tests.support.ascend import OUTPUT, Capture, Work, run_sql
from tests.support.kineto import plain
from tests.support.programs import EXAMPLE, notes_of, rows_of, warnings_of

SETS = ["ascend/pp2-dp2", "ascend/pair-db-level1", "ascend/pair-text-level0", "kineto/dlrm-8rank"]


@pytest.fixture
def profile(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "profile")


@pytest.mark.parametrize("name", SETS)
def test_any_nesting_and_any_folder_names(ringside, data, copy, tmp_path, name):
    profile = copy(name, "训练 run #1/50%?/a/b")
    for number, folder in enumerate(sorted(profile.glob(f"*/{OUTPUT}"), reverse=True)):
        folder.rename(folder.parent / "输出 data")
        folder.parent.rename(profile / f"卡 {number}")
    assert ringside.rows(tmp_path, "--strict") == ringside.rows(data / name)


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("renamed", [False, True])
def test_every_file_gzipped_or_renamed(ringside, data, copy, name, renamed):
    profile = copy(name)
    for number, file in enumerate([file for file in profile.rglob("*") if file.is_file()]):
        content = file.read_bytes()
        file.unlink()
        # Two members, as parallel compressors write.
        members = gzip.compress(content[:999], 1) + gzip.compress(content[999:], 1)
        target = file.with_name(f"file{number}" if renamed else file.name + ".gz")
        target.write_bytes(content if file.suffix == ".gz" else members)
    assert ringside.rows(profile, "--strict") == ringside.rows(data / name)
    assert ringside.links(profile) == ringside.links(data / name)


def test_links_and_loops_count_nothing_twice(ringside, profile, tmp_path):
    expected = ringside.json("summary", profile)
    plain(rank=9).write(tmp_path / "neighbour" / "trace.json")
    (profile / "rank1_ascend_pt").rename(tmp_path / "elsewhere")
    for name, target in {
        "rank1": "../elsewhere",
        "latest": f"rank0_ascend_pt/{OUTPUT}",
        "again": "rank2_ascend_pt",
        "self": "self",
        "here": ".",
        "up": "..",
        "rank3_ascend_pt/root": "/",
    }.items():
        (profile / name).symlink_to(target)
    assert ringside.json("summary", profile) == expected


def test_paths_may_overlap_and_name_files(ringside, profile):
    expected = ringside.rows(profile)
    assert ringside.rows(profile / "rank0_ascend_pt" / OUTPUT, f"{profile}/", profile, "--strict") == expected
    assert ringside.rows(*(file for file in profile.rglob("*") if file.is_file()), "--strict") == expected
    assert ringside.rows(".", "--strict", cwd=profile) == expected


def test_output_folders_alone_know_their_ranks(ringside, profile):
    for rank in range(4):
        (profile / f"rank{rank}_ascend_pt").rename(profile / f"host_{9 - rank}")
    assert ringside.rows(*profile.glob(f"*/{OUTPUT}"), "--strict") == ringside.rows(EXAMPLE)


def test_a_linked_output_folder_counts_once(ringside, profile):
    output = profile / "rank2_ascend_pt" / OUTPUT
    output.symlink_to(output.rename(profile / "a_store"))
    assert ringside.rows(profile, "--strict") == ringside.rows(EXAMPLE)


def test_a_lone_table_takes_its_rank_from_the_path(ringside, profile):
    summary = ringside.json("summary", profile / "rank2_ascend_pt" / OUTPUT / "step_trace_time.csv")
    assert list(rows_of(summary)) == [(2, 10), (2, 11)]
    assert "rank 2 is assumed from its path" in warnings_of(summary)


def test_databases_side_by_side_are_separate_ranks(ringside, data, tmp_path):
    for number, database in enumerate(
        sorted((data / "ascend/pair-db-level1").rglob("ascend_*.db"), reverse=True)
    ):
        shutil.copyfile(database, tmp_path / "ab"[number])
    assert ringside.rows(tmp_path, "--strict") == ringside.rows(data / "ascend/pair-db-level1")


def test_input_is_left_as_it_was(ringside, copy):
    profile = copy("ascend/pair-db-level1")
    for database in profile.rglob("*.db"):
        run_sql(database, "PRAGMA journal_mode = WAL")

    def state():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in profile.rglob("*")
        }

    before = state()
    for command in ["summary"], ["groups"], ["comm", "--matrix"], ["ops", "--rank", 0]:
        ringside.run(*command, profile, "--strict")
    assert state() == before


def test_text_and_db_ranks_mix(ringside, copy, tmp_path):
    copy("ascend/pair-text-level1/rank0_ascend_pt", "a")
    copy("ascend/pair-db-level1/rank1_ascend_pt", "b")
    summary = ringside.json("summary", tmp_path)
    assert summary["info"]["format"] == "mixed"
    assert "distant_captures" in notes_of(summary)
    assert [row["computing_us"] for row in summary["breakdown"]] == [8873.756, 8915.634]


def test_a_missing_rank_is_named(ringside, profile):
    shutil.rmtree(profile / "rank3_ascend_pt")
    assert "1 of 4 ranks is missing (3)" in warnings_of(ringside.json("summary", profile))
    assert (1, 3, "RDMA") in ringside.links(profile)
    assert "--strict" in ringside.run("summary", profile, "--strict", code=1).stderr


def test_of_two_captures_the_one_that_fits_the_other_ranks_is_used(ringside, profile):
    later = replace(example.job()[2], rank=3, end=10**13)
    later.groups = {}
    later.write(profile / "rerun", "steps")
    summary = ringside.json("summary", profile)
    assert rows_of(summary) == ringside.rows(EXAMPLE)
    assert (
        f"rerun: rank 3 was captured more than once: this capture is left out, and {profile}/rank3"
        in warnings_of(summary)
    )


def test_of_two_whole_runs_the_newer_is_used(ringside, data):
    summary = ringside.json("summary", data / "ascend/pair-text-level1", data / "ascend/pair-text-level0")
    assert rows_of(summary) == ringside.rows(data / "ascend/pair-text-level1")
    assert len(summary["warnings"]) == 2


def test_a_backup_of_the_output_is_not_another_rank(ringside, profile):
    shutil.copytree(profile / "rank0_ascend_pt" / OUTPUT, profile / "rank0_ascend_pt" / "backup")
    summary = ringside.json("summary", profile)
    assert rows_of(summary) == ringside.rows(EXAMPLE)
    assert "backup: rank 0 was captured more than once" in warnings_of(summary)


def test_windows_of_one_run_are_joined(ringside, tmp_path):
    for step in 7, 2:
        plain(step=step, computing=step * 10).write(tmp_path / f"window{9 - step}.json")
    summary = ringside.json("summary", tmp_path, "--strict")
    assert [(row["step"], row["computing_us"]) for row in summary["breakdown"]] == [(2, 20), (7, 70)]
    assert "joined_windows" in notes_of(summary)


@pytest.mark.parametrize("other", [{"step": 1}, {"step": 2, "pid": 200}, {"step": 2, "host_name": "b"}])
def test_windows_of_two_runs_are_not(ringside, tmp_path, other):
    plain(host_name="a").write(tmp_path / "a.json")
    plain(**other).write(tmp_path / "b.json")
    summary = ringside.json("summary", tmp_path)
    assert len(summary["breakdown"]) == 1
    assert "captured more than once" in warnings_of(summary)


def test_traces_without_ranks_are_never_merged(ringside, tmp_path):
    for step, name in enumerate(["worker10", "worker9", "rank1"]):
        plain(None, step=step).write(tmp_path / "lora_rank16" / f"{name}.json")
    assert list(ringside.rows(tmp_path)) == [(0, 1), (1, 2), (2, 0)]


def test_other_files_are_passed_over(ringside, tmp_path):
    plain(notes="x" * 100_000).write(tmp_path / "trace_view.json")
    (tmp_path / "execution.json").write_text('{"schema": "1.0.1", "nodes": []}')
    (tmp_path / "summary.json").write_text(ringside.run("summary", EXAMPLE, "--json").stdout)
    (tmp_path / "train.log").write_text("step 1: computing, overlapped, free\n")
    run_sql(tmp_path / "other.db", "CREATE TABLE t(x)")
    os.mkfifo(tmp_path / "pipe.json")
    assert list(ringside.rows(tmp_path, "--strict")) == [(0, 1)]


def test_no_profile_says_what_was_sought_and_found(ringside, tmp_path):
    (tmp_path / "train.log").write_text("hello")
    with tarfile.open(tmp_path / "all.tar.xz", "w:xz") as archive:
        archive.add(EXAMPLE, "profile")
    message = ringside.run(tmp_path, code=1).stderr
    for part in "step_trace_time.csv", "traceEvents", "2 other files: all.tar.xz, train.log", "Unpack":
        assert part in message
    assert "No such file" in ringside.run(tmp_path / "absent", code=1).stderr


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (
            ["w_ascend_pt/profiler_info_0.json", "w_ascend_pt/PROF_1/device_0/info.json.0"],
            "torch_npu.profiler",
        ),
        (
            ["w_ascend_pt/FRAMEWORK/torch.op_range", "w_ascend_pt/PROF_1/device_0/data/stars_soc.data"],
            "torch_npu.profiler",
        ),
        (["w_ascend_ms/profiler_info_0.json"], "mindspore.profiler"),
        (["PROF_1/device_0/info.json.0", "PROF_1/device_0/data/stars_soc.data"], "msprof --export=on"),
    ],
)
def test_raw_data_gets_the_command_that_parses_it(ringside, tmp_path, files, command):
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("{}")
    message = ringside.run(tmp_path, code=1).stderr
    assert message.count("Parse the raw data") == 1
    assert command in message


@pytest.mark.parametrize(
    ("process", "level", "hours", "joined"),
    [(7, 1, 1, True), (8, 1, 1, False), (7, 0, 1, False), (7, 1, 99, False)],
)
def test_ascend_windows_join_only_within_one_run(ringside, tmp_path, process, level, hours, joined):
    for step, (pid, setting, end) in enumerate([(7, 1, 0), (process, level, hours * 3600 * 10**9)]):
        folder = tmp_path / f"node_1_{pid}_2025010100000{step}000_ascend_pt"
        Capture(0, {step: (0, 1)}, [Work("MatMul", step, 5, 5000)], end=end).write(folder, "steps")
        info = json.loads((folder / "profiler_info_0.json").read_text())
        info["config"] = {"experimental_config": {"_profiler_level": f"Level{setting}"}}
        (folder / "profiler_info_0.json").write_text(json.dumps(info))
    summary = ringside.json("summary", tmp_path)
    assert (len(summary["breakdown"]), len(summary["warnings"])) == ((2, 0) if joined else (1, 1))


def test_copies_of_windows_cost_no_step(ringside, tmp_path):
    for name, step in ("a", 1), ("b", 1), ("c", 5), ("d", 5):
        plain(step=step).write(tmp_path / f"{name}.json")
    assert list(ringside.rows(tmp_path)) == [(0, 1), (0, 5)]


def test_an_empty_rank_folder_is_pointed_out(ringside, profile):
    (profile / "rank4_ascend_pt").mkdir()
    assert "rank4_ascend_pt: it is empty" in warnings_of(ringside.json("summary", profile))
