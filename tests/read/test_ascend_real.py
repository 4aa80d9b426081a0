"""Real Ascend profiles against the figures that the vendor's profiler wrote into them."""

import csv
import json
import sqlite3
from collections import defaultdict
from contextlib import closing

import pytest

from tests.support.ascend import read_csv, run_sql, write_csv
from tests.support.programs import pick, rows_of, warnings_of

PAIRS = ["pair-text-level0", "pair-text-level1", "pair-db-level0", "pair-db-level1"]
FIGURES = "computing", "comm_not_overlapped", "comm_overlapped", "free"
TABLES = "step_trace_time.csv", "analysis.db"


def vendor_rows(profile):
    """By rank and step: the four figures, the communication, preparing, and stage plus bubble."""
    rows = {}
    for rank, folder in enumerate(sorted(profile.glob("*/ASCEND_PROFILER_OUTPUT"))):
        if (folder / TABLES[0]).exists():
            table = [row[-10:] for row in read_csv(folder / TABLES[0])[1:]]
        else:
            with closing(sqlite3.connect(f"file:{folder / TABLES[1]}?immutable=1", uri=True)) as db:
                table = [row[-10:] for row in db.execute("SELECT * FROM StepTraceTime")]
        for step, *times in table:
            computing, alone, overlapped, communication, free, stage, bubble, _, preparing = map(float, times)
            rows[rank, int(step)] = (
                (computing, alone, overlapped, free),
                communication,
                preparing,
                stage + bubble,
            )
    return rows


def assert_matches(row, vendor, has_preparing=True):
    figures, communication, preparing, span = vendor
    assert pick(row, *FIGURES) == pytest.approx(figures, abs=0.5)
    assert sum(pick(row, "comm_overlapped", "comm_not_overlapped")) == pytest.approx(communication, abs=0.5)
    assert sum(pick(row, "stage", "bubble")) == pytest.approx(span, abs=0.5)
    assert row["pure_computing_us"] == pytest.approx(figures[0] - figures[2], abs=0.5)
    assert row["preparing_us"] == (pytest.approx(preparing, abs=0.5) if has_preparing else None)


@pytest.mark.parametrize("name", [*PAIRS, "pp2-dp2"])
def test_figures_are_the_vendors(ringside, data, name):
    rows, vendor = ringside.rows(data / "ascend" / name, "--strict"), vendor_rows(data / "ascend" / name)
    assert rows.keys() == vendor.keys()
    for key, row in rows.items():
        assert_matches(row, vendor[key])


@pytest.mark.parametrize(
    ("name", "without"),
    [
        *((name, ()) for name in PAIRS),
        *((name, (file,)) for name in PAIRS[:2] for file in ("kernel_details.csv", "trace_view.json")),
    ],
)
def test_figures_are_derived_without_the_step_tables(ringside, data, copy, name, without):
    rows = ringside.rows(copy(f"ascend/{name}", without=TABLES + without), "--strict")
    for key, vendor in vendor_rows(data / "ascend" / name).items():
        assert_matches(rows[key], vendor, has_preparing="trace_view.json" not in without)


@pytest.mark.parametrize(
    "without", [(), ("communication.json",), TABLES[:1], (TABLES[0], "communication.json")]
)
def test_bubble_includes_batched_send_receive(ringside, copy, without):
    rows = ringside.rows(copy("ascend/pp2-dp2", without=without))
    assert [round(row["bubble_us"] / 1000, 1) for row in rows.values()] == [313.9, 323.0, 72.7, 75.0]


def test_ranks_without_kernels_or_tables_are_unknown_not_zero(ringside, data, copy):
    summary = ringside.json("summary", copy("ascend/pp2-dp2", without=TABLES))
    rows, vendor = rows_of(summary), vendor_rows(data / "ascend/pp2-dp2")
    for rank in 0, 2:
        assert_matches(rows[rank, 13], vendor[rank, 13], has_preparing=False)
    assert pick(rows[1, 13], *FIGURES, "stage", "total") == (None,) * 6
    assert rows[1, 13]["bubble_us"] == pytest.approx(322981, abs=1)
    assert "rank 1 has no usable step table" in warnings_of(summary)


def test_the_profilers_zero_bubble_is_not_believed_in_a_pipeline(ringside, copy):
    rows = ringside.rows(copy("ascend/pp2-dp2", without=("communication.json", "analysis.db")))
    assert pick(rows[1, 13], "stage", "bubble") == (None, None)
    assert rows[0, 13]["bubble_us"] == pytest.approx(313878, abs=1)


def test_a_table_from_before_preparing_takes_it_from_the_trace(ringside, copy):
    profile = copy("ascend/pair-text-level1")
    for table in profile.rglob(TABLES[0]):
        write_csv(table, [row[:-1] for row in read_csv(table)])
    assert ringside.rows(profile)[0, 50]["preparing_us"] == pytest.approx(17902.5, abs=0.5)


def test_base_info(ringside, data):
    profile = data / "ascend/pp2-dp2"
    summary = ringside.json("summary", profile)
    assert summary["info"] == {
        "format": "ascend-text",
        "rank_count": 4,
        "world_size": 4,
        "step_count": 1,
        "steps": [13],
        "data_bytes": sum(file.stat().st_size for file in profile.rglob("*") if file.is_file()),
        "duration_us": pytest.approx(401131.7 + 261498.44 + 147520.2 + 278.75),
    }
    assert [summary["strategy"][key] for key in ("tp", "pp", "dp", "cp", "ep", "source")] == [
        1,
        2,
        2,
        1,
        1,
        "profile",
    ]
    assert [(rank["device"], rank["pipeline_stage"]) for rank in summary["ranks"]] == [
        (0, 0),
        (1, 0),
        (4, 1),
        (5, 1),
    ]


def test_a_database_lasts_from_capture_start_to_stop(ringside, data):
    info = ringside.json("summary", data / "ascend/pair-db-level1")["info"]
    assert (info["format"], info["duration_us"]) == (
        "ascend-db",
        (1736410576683455000 - 1736410576286992000) / 1000,
    )


def test_summary_opens_no_large_file_that_it_does_not_need(ringside, data, copy):
    profile = copy("ascend/pair-text-level1")
    for name in "trace_view.json", "kernel_details.csv", "communication_matrix.json":
        for file in profile.rglob(name):
            file.write_text("reading this would be a warning")
    assert ringside.rows(profile, "--strict") == ringside.rows(data / "ascend/pair-text-level1")


def test_links_reach_the_ranks_that_were_not_captured(ringside, data):
    profile = data / "ascend/pair-text-level1"
    expected = defaultdict(lambda: [0, 0])
    for matrix in profile.rglob("communication_matrix.json"):
        for name, links in json.loads(matrix.read_text())["step50"]["collective"].items():
            for ends, link in links.items():
                if "-total@" in name and link["Transport Type"] != "LOCAL":
                    total = expected[(*map(int, ends.split("-")), link["Transport Type"])]
                    total[0] += link["Transit Size(MB)"] * 1e6
                    total[1] += link["Transit Time(ms)"] * 1e3
    links = ringside.links(profile)
    assert len(links) == 14
    for key, (size, time) in expected.items():
        assert [links[key][field] for field in ("bytes", "time_us")] == pytest.approx([size, time], abs=0.01)
        assert links[key]["gb_per_s"] == pytest.approx(size / time / 1000, abs=1e-4)
        assert links[key]["inferred"] == (key[1] > 1)


@pytest.mark.parametrize(
    ("name", "without"),
    [
        ("pair-text-level1", ["communication_matrix.json"]),
        ("pair-db-level1", ["analysis.db"]),
        ("pp2-dp2", ["communication_matrix.json"]),
    ],
)
def test_links_are_the_same_from_the_next_source(ringside, data, copy, name, without):
    best, derived = (
        ringside.links(data / "ascend" / name),
        ringside.links(copy(f"ascend/{name}", without=without)),
    )
    assert derived.keys() == best.keys()
    for key, link in best.items():
        assert derived[key]["bytes"] == link["bytes"]
        assert derived[key]["time_us"] == pytest.approx(link["time_us"], abs=0.05)


def test_level_0_says_how_to_get_links(ringside, data):
    for name in "pair-text-level0", "pair-db-level0":
        matrix = ringside.json("comm", "--matrix", data / "ascend" / name)
        assert matrix["links"] == []
        assert "Level1" in matrix["notes"][0]["message"]


def test_groups_have_roles_and_ranks(ringside, data):
    groups = {group["name"]: group for group in ringside.json("groups", data / "ascend/pp2-dp2")["groups"]}
    assert len(groups) == 14
    assert sum(group["collectives"] + group["point_to_point"] > 0 for group in groups.values()) == 12
    pipeline = groups["group_name_19"]
    assert [pipeline[key] for key in ("kind", "id", "ranks", "cross_host")] == [
        "pp",
        "3985310405473756128",
        [0, 2],
        False,
    ]


def test_a_group_without_metadata_is_as_wide_as_its_links(ringside, data):
    (group,) = ringside.json("groups", data / "ascend/pair-db-level1")["groups"]
    assert [group[key] for key in ("kind", "id", "ranks", "members", "cross_host")] == [
        None,
        "17148521525495523210",
        list(range(8)),
        "inferred",
        None,
    ]


def test_operators_have_every_column_of_the_kernel_table(ringside, data):
    profile = data / "ascend/pp2-dp2"
    with (profile / "rank_2_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv").open() as file:
        table = [row for row in csv.DictReader(file) if row["Accelerator Core"] != "COMMUNICATION"]
    ops = ringside.json("ops", profile, "--rank", 2, "--order-by", "start")
    assert len(ops["computing"]) == len(table)
    cores = defaultdict(float)
    for row, op in zip(table, ops["computing"]):
        cores[row["Accelerator Core"]] += float(row["Duration(us)"])
        tensors = [
            f"{end} {what}" for end in ("Input", "Output") for what in ("Shapes", "Data Types", "Formats")
        ]
        for column in "Name", "Type", *tensors:
            assert (op[column.lower().replace(" ", "_")] or "") == row[column].strip('"').replace("N/A", "")
        assert op["block_dim"] == int(row["Block Dim"])
        assert pick(op, "duration", "wait") == pytest.approx(
            (float(row["Duration(us)"]), float(row["Wait Time(us)"])), abs=0.001
        )
        start_ns = int(row["Start Time(us)"].strip().replace(".", ""))
        assert round(op["start_us"] * 1000) + int(ops["origin_ns"]) == start_ns
    assert {core["core"]: core["duration_us"] for core in ops["cores"]} == pytest.approx(cores)
    assert len(ops["communication"]) == 23


def test_operators_from_the_trace_agree_with_the_kernel_table(ringside, data, copy):
    arguments = "--rank", 0, "--order-by", "start"
    table = ringside.json("ops", data / "ascend/pair-text-level1", *arguments)
    trace = ringside.json("ops", copy("ascend/pair-text-level1", without=["kernel_details.csv"]), *arguments)
    for kind in "computing", "communication":
        assert [op["name"] for op in trace[kind]] == [op["name"] for op in table[kind]]
        for ours, vendor in zip(trace[kind], table[kind]):
            assert pick(ours, "duration", "wait") == pytest.approx(pick(vendor, "duration", "wait"), abs=0.5)


def test_operators_from_the_database(ringside, data):
    ops = ringside.json("ops", data / "ascend/pair-db-level1", "--rank", 1, "--order-by", "start")
    assert (len(ops["computing"]), len(ops["communication"])) == (187, 4)
    first = ops["computing"][0]
    assert [first[key] for key in ("name", "type", "core", "block_dim", "input_shapes", "input_formats")] == [
        "trans_TransData_0",
        "TransData",
        "AI_VECTOR_CORE",
        32,
        "32,3,224,224",
        "NCHW",
    ]
    assert sum(core["duration_us"] for core in ops["cores"]) == pytest.approx(8915.634, abs=0.001)


@pytest.mark.parametrize(
    "table", ["STEP_TIME", "CANN_API", "PYTORCH_API", "CONNECTION_IDS", "RANK_DEVICE_MAP", "HOST_INFO"]
)
def test_a_database_may_lack_a_table(ringside, data, copy, table):
    profile = copy("ascend/pair-db-level1", without=TABLES)
    for database in profile.rglob("*.db"):
        run_sql(database, f"DROP TABLE {table}")
    rows = ringside.rows(profile, "--strict")
    for key, vendor in vendor_rows(data / "ascend/pair-db-level1").items():
        assert_matches(rows[key], vendor)


@pytest.mark.parametrize(
    ("damage", "computing"),
    [
        ("DROP TABLE COMPUTE_TASK_INFO", None),
        ("DELETE FROM TASK", None),
        ("DROP TABLE COMMUNICATION_OP", 8903.431),
    ],
)
def test_a_lost_table_gives_no_zeros(ringside, copy, damage, computing):
    profile = copy("ascend/pair-db-level1", without=TABLES)
    run_sql(next(profile.rglob("*_0.db")), damage)
    summary = ringside.json("summary", profile)
    assert pick(rows_of(summary)[0, 50], *FIGURES) == (computing, None, None, None)
    assert f"table {damage.split()[-1]} is missing or empty" in warnings_of(summary)
    assert summary["advice"] == []


def test_a_step_that_was_never_closed(ringside, data, copy):
    profile = copy("ascend/pair-db-level1", without=TABLES)
    run_sql(next(profile.rglob("*_0.db")), "UPDATE STEP_TIME SET endNs = NULL")
    assert ringside.rows(profile) == ringside.rows(data / "ascend/pair-db-level1")


def test_a_step_that_the_operation_lists_lack_has_no_bubble_of_zero(ringside, copy):
    profile = copy("ascend/pp2-dp2")
    for table in profile.rglob(TABLES[0]):
        header, row = read_csv(table)
        write_csv(table, [header, row, [row[0], 14, *row[2:]]])
    rows = ringside.rows(profile)
    assert (round(rows[1, 13]["bubble_us"]), rows[1, 14]["bubble_us"]) == (322981, None)


def test_a_rank_without_kernels_still_lists_its_communication(ringside, data):
    ops = ringside.json("ops", data / "ascend/pp2-dp2", "--rank", 1, "--filter", "batchSendRecv")
    assert sum(op["duration_us"] for op in ops["communication"]) == pytest.approx(322980.56)
    assert "has no kernels" in warnings_of(ops)


def test_a_group_has_one_name_in_every_command_and_in_a_pack(ringside, data, tmp_path):
    profile, packed = data / "ascend/pair-db-level1", tmp_path / "run.rspack"
    ringside.run("pack", profile, "-o", packed)
    names = {
        ringside.json(command, path)["groups"][0]["name"]
        for command in ("groups", "comm")
        for path in (profile, packed)
    }
    (name,) = names
    assert "%enp189s0f0_" in name
    assert "\n[0-7] " in ringside.run("comm", profile).stdout


def test_small_messages_do_not_pass_for_a_transports_bandwidth(ringside, data):
    matrix = ringside.json("comm", data / "ascend/pp2-dp2", "--matrix")
    speeds = [link["gb_per_s"] for link in matrix["links"] if link["bytes"] >= 1e6]
    assert min(link["gb_per_s"] for link in matrix["links"]) < min(speeds)
    (transport,) = matrix["transports"]
    assert (transport["min_gb_per_s"], transport["max_gb_per_s"]) == (min(speeds), max(speeds))
