"""The three formats say the same, and the files of one profile agree with each other."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

FORMATS = ["ascend-text", "ascend-db", "kineto"]
JOB = "--strategy tp=2,cp=2,ep=2,dp=2,pp=3 --steps 2 --layers 1 --micro-batches 3 --overlap"
FIGURES = ["computing_us", "comm_overlapped_us", "comm_not_overlapped_us", "free_us", "preparing_us"]
DERIVED = ["step_trace_time.csv", "kernel_details.csv", "communication*.json", "analysis.db"]


def figures(rows):
    return {(*key, figure): row[figure] for key, row in rows.items() for figure in FIGURES}


def query(folder, rank, sql):
    (path,) = folder.glob(f"rank{rank}_*/*/ascend_pytorch_profiler_{rank}.db")
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


@pytest.mark.parametrize("sending", ["", "--plain-send"])
def test_every_format_gives_the_same_figures(ringside, simulate, sending):
    rows = [ringside.rows(simulate(f"{JOB} {sending} --format {name}")[0], "--strict") for name in FORMATS]
    assert len(rows[0]) == 24 * 2
    assert figures(rows[1]) == pytest.approx(figures(rows[0]), abs=0.002)
    assert figures(rows[2]) == pytest.approx(figures(rows[0]), abs=0.002)


@pytest.mark.parametrize("name", FORMATS[:2])
@pytest.mark.parametrize(
    "job", [JOB, "--strategy tp=3,dp=6 --steps 1", "--strategy ep=32,dp=32 --steps 1 --layers 1"]
)
def test_the_derived_tables_follow_from_the_kernels_and_tasks(ringside, simulate, name, job):
    folder, _ = simulate(f"{job} --format {name}")
    rows, links = ringside.rows(folder), ringside.links(folder)
    assert {transport for _, _, transport in links} == {"HCCS", "RDMA"}
    for pattern in DERIVED:
        for file in folder.glob(f"*/*/{pattern}"):
            file.unlink()
    assert figures(ringside.rows(folder, "--strict")) == pytest.approx(figures(rows), abs=0.002)
    assert ringside.links(folder) == {key: pytest.approx(link, abs=0.01) for key, link in links.items()}


@pytest.mark.parametrize("name", FORMATS)
def test_its_groups_are_those_of_the_strategy(ringside, simulate, name):
    strategy = "tp=2,cp=2,ep=2,dp=4,pp=3"
    folder, _ = simulate(f"--format {name} --strategy {strategy} --steps 1 --layers 1 --micro-batches 1")

    def groups(*arguments):
        return {(g["kind"], tuple(g["ranks"])) for g in ringside.json("groups", *arguments)["groups"]}

    def members(found):
        return {ranks for kind, ranks in found if kind != "world"}

    written, implied = groups(folder), groups("--strategy", strategy)
    assert members(written) <= members(implied)
    for kind in "tp", "cp", "dp", "pp", "ep", "dp_cp", "mp", "embd":
        assert {g for g in written if g[0] == kind} == {g for g in implied if g[0] == kind} != set()
    for group in ringside.json("groups", folder)["groups"]:
        assert group["cross_host"] == (len({rank // 8 for rank in group["ranks"]}) > 1)


@pytest.mark.parametrize("name", FORMATS)
def test_without_metadata_no_group_has_a_role(simulate, name):
    words = [b"distributed_args", b"parallel_group_info", b"pg_config", b"PARALLEL_GROUP", b"Input Dims"]
    for flag, has_words in ("", True), ("--no-metadata", False):
        folder, _ = simulate(f"--format {name} --strategy tp=2 --steps 1 {flag}")
        content = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
        assert any(word in content for word in words) == has_words


def test_every_rank_is_marked_as_simulated(simulate):
    folder, truth = simulate("--format ascend-db --strategy dp=2 --steps 1")
    assert json.loads((folder / "simulation.json").read_text()) == truth
    assert (
        json.loads((folder / "rank1_ascend_pt/profiler_info_1.json").read_text())["ringside_simulated"]
        is True
    )
    assert query(folder, 1, "SELECT value FROM META_DATA WHERE name = 'ringside_simulated'") == [("true",)]
    folder, _ = simulate("--format kineto --strategy dp=2 --steps 1")
    keys = list(json.loads((folder / "rank1.pt.trace.json").read_text()))
    assert keys.index("ringside_simulated") < keys.index("traceEvents")


def test_the_longest_wait_names_a_late_rank_that_has_no_profile(ringside, simulate):
    folder, _ = simulate(
        "--format ascend-db --strategy tp=4,dp=2 --steps 2 "
        "--fault late_rank:ranks=6,factor=200 --omit-ranks 0"
    )
    assert {rank for rank, _ in ringside.rows(folder)} == {1, 2, 3, 4, 5, 7}
    waits = query(
        folder,
        5,
        "SELECT srcRank, dstRank, endNs - startNs AS ns FROM COMMUNICATION_TASK_INFO info JOIN TASK USING "
        "(globalTaskId) JOIN STRING_IDS ON id = info.taskType WHERE value = 'Notify_Wait' "
        "ORDER BY ns DESC LIMIT 2",
    )
    assert [(own, awaited, ns > 190e6) for own, awaited, ns in waits] == [(1, 2, True)] * 2


def test_tasks_stay_inside_their_operation_and_do_not_multiply_with_the_group(simulate):
    most = []
    for size in 16, 64:
        folder, _ = simulate(
            f"--format ascend-db --strategy dp={size} --steps 1 --layers 1 --micro-batches 1"
        )
        tasks = query(
            folder,
            9,
            "SELECT opId, task.startNs >= op.startNs AND task.endNs <= op.endNs FROM COMMUNICATION_OP op "
            "JOIN COMMUNICATION_TASK_INFO USING (opId) JOIN TASK task USING (globalTaskId)",
        )
        assert all(inside for _, inside in tasks)
        most.append(max(Counter(op for op, _ in tasks).values()))
    assert most[1] <= most[0] + 1
