import gzip
import json
import random
import re
import shutil
from decimal import Context, Decimal

import pytest

from tests.support import example
from tests.support.ascend import OUTPUT, read_csv, run_sql, write_csv
from tests.support.kineto import Trace, call, plain
from tests.support.programs import EXAMPLE, refuse_constant, rows_of, warnings_of

NUMBER = re.compile(r"\d+\.\d+\t?")


def diagnose(ringside, folder):
    """The commands that match ranks must answer or refuse in words, whatever the damage."""
    for command in ["analyze", "--what-if", "links=2x"], ["comm"], ["comm", "--group", "pp"]:
        done = ringside.run(*command, folder, "--json", code=(0, 1, 2))
        if done.returncode:
            assert done.stderr.startswith("ringside: ")
        else:
            assert json.loads(done.stdout, parse_constant=refuse_constant)["schema"] == 1


@pytest.fixture(autouse=True)
def _diagnose_what_each_test_leaves(ringside, tmp_path):
    yield
    diagnose(ringside, tmp_path)


def respelled(rows, spell):
    return [[spell(cell.strip()) if NUMBER.fullmatch(cell) else cell for cell in row] for row in rows]


def commas(rows, longest=99):
    return respelled(rows, lambda number: number.replace(".", ",") if len(number) <= longest else number)


def grouped(rows, thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    return respelled(rows, lambda number: f"{Decimal(number):,}".translate(marks))


SAVED_AS = {
    "bom": lambda path, rows: write_csv(path, rows, "utf-8-sig", lineterminator="\r\n"),
    "old mac": lambda path, rows: write_csv(path, rows, lineterminator="\r"),
    "utf-16 tabs": lambda path, rows: write_csv(path, rows, "utf-16", delimiter="\t"),
    "gbk": lambda path, rows: write_csv(path, [["性能数据"], *([*row, "备注"] for row in rows)], "gbk"),
    "semicolons": lambda path, rows: write_csv(path, rows, delimiter=";"),
    "decimal commas": lambda path, rows: write_csv(path, commas(rows), delimiter=";"),
    "start kept as text": lambda path, rows: write_csv(path, commas(rows, 18), delimiter="\t"),
    "quoted decimal commas": lambda path, rows: write_csv(path, commas(rows)),
    "thousands": lambda path, rows: write_csv(path, grouped(rows, ",", ".")),
    "german thousands": lambda path, rows: write_csv(path, grouped(rows, ".", ","), delimiter=";"),
    "french thousands": lambda path, rows: write_csv(path, grouped(rows, "\u202f", ","), delimiter=";"),
    "reordered": lambda path, rows: write_csv(path, [row[::-1] for row in rows[:1] + rows[:0:-1]]),
    "blank rows": lambda path, rows: write_csv(path, [[], rows[0], [], *rows[1:], [""] * len(rows[0]), []]),
    "title and case": lambda path, rows: write_csv(
        path, [["sep=,"], [c.upper() for c in rows[0]], *rows[1:]]
    ),
    "wide brackets": lambda path, rows: write_csv(path, [[c.replace("(", "（") for c in rows[0]], *rows[1:]]),
    "all quoted": lambda path, rows: write_csv(path, rows, quoting=1),
}


def lone_table(copy, name):
    others = {"step_trace_time.csv", "kernel_details.csv"} - {name}
    folder = copy("ascend/pp2-dp2/rank_2_ascend_pt", without=[*others, "*.db", "*mem*", "communication*"])
    return folder, folder / OUTPUT / name


@pytest.mark.parametrize("name", ["step_trace_time.csv", "kernel_details.csv"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_from_a_spreadsheet_gives_the_same_figures(ringside, copy, name, form):
    folder, table = lone_table(copy, name)
    before = ringside.json("summary", folder)
    SAVED_AS[form](table, read_csv(table))
    after = ringside.json("summary", folder)
    assert (after["breakdown"], after["warnings"]) == (before["breakdown"], before["warnings"])
    assert after["breakdown"][0]["computing_us"] == 400448.26


@pytest.mark.parametrize(
    ("spell", "cause"),
    [
        (
            lambda start: "1.76E+15",
            r'line 2: "1.76E\+15" in column "Start Time\(us\)" was rounded by a spreadsheet',
        ),
        (
            lambda start: f"{Context(prec=15).create_decimal(start):f}",
            "a spreadsheet rounded them to 15 digits",
        ),
        (lambda start: "soon", 'line 2: "soon" in column'),
    ],
)
def test_lost_digits_are_named_as_the_cause(ringside, copy, spell, cause):
    folder, table = lone_table(copy, "kernel_details.csv")
    write_csv(table, respelled(read_csv(table), lambda number: spell(number) if len(number) > 18 else number))
    assert re.search(f"kernel_details.csv: .*{cause}", ringside.run("summary", folder, code=1).stderr)


HEADER = "Step,Computing,Communication(Not Overlapped),Overlapped,Free\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        (HEADER, "no rows"),
        (HEADER.replace("Free", "Idle") + "1,1,1,1,1\n", 'no column "Free"'),
        (HEADER.replace("\n", ",Free\n") + "1,1,1,1,1,2\n", 'two columns are named "Free"'),
        (HEADER + "10,1,5,2,5,0,3,5\n", "line 2: 8 fields where the header has 5 (are there decimal commas"),
        (HEADER + "10,1,2", "line 2: 3 fields where the header has 5 (the file is cut off)"),
        (HEADER + '10,"1,234",2,0,3\n', "line 2: the ',' in a number such as 1,234 may be"),
        (HEADER + '10,"1,234",2,0,3\n11,1.5,2,0,3\n', "line 2: the ',' in a number such as 1,234 may be"),
        (HEADER + '10,1.25,"2,5",0,3\n', 'line 2: "2,5" in column'),
        (HEADER + "10,2.31E+05,2,0,3\n", "rounded by a spreadsheet"),
        (HEADER + "10,N/A,2,0,3\n", "figure is empty"),
        (HEADER + "10,########,2,0,3\n", '"########"'),
        (HEADER.replace(",", ";") + "10;400.448;277.650;0;131.705\n", "or a thousands separator"),
        (HEADER + "10,-500,2,0,3\n", "cannot be a time"),
        (HEADER + "10,#VALUE!,2,0,3\n", '"#VALUE!"'),
        (HEADER + "10,1,2,0,3\n10,1,2,0,3\n", "step 10 has two rows"),
    ],
)
def test_a_bad_step_table_is_named_and_the_kernels_take_over(ringside, tmp_path, text, cause):
    profile = shutil.copytree(EXAMPLE, tmp_path / "profile")
    table = profile / "rank1_ascend_pt" / OUTPUT / "step_trace_time.csv"
    table.write_text(text)
    summary = ringside.json("summary", profile)
    assert [warning["path"] for warning in summary["warnings"]] == [str(table)]
    assert cause in warnings_of(summary)
    assert [row["computing_us"] for row in summary["breakdown"]] == [
        row["computing_us"] for row in ringside.rows(EXAMPLE).values()
    ]


def test_gbk_names_are_shown_as_chinese(ringside, tmp_path):
    rows = [
        ["Name", "Accelerator Core", "Start Time(us)", "Duration(us)"],
        ["矩阵乘", "AI_CORE", "1.5", "2.5"],
    ]
    write_csv(tmp_path / "kernel_details.csv", rows, "gbk")
    assert ringside.json("ops", tmp_path)["computing"][0]["name"] == "矩阵乘"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_that_an_editor_saved(ringside, data, copy, encoding):
    profile = copy("ascend/pp2-dp2", without=["*.db"])
    for file in profile.rglob("*.json"):
        file.write_bytes(
            json.dumps(json.loads(file.read_text()), indent=2).replace("\n", "\r\n").encode(encoding)
        )
    assert ringside.rows(profile, "--strict") == ringside.rows(data / "ascend/pp2-dp2")


def test_a_cut_off_communication_file_yields_to_the_database(ringside, data, copy):
    profile = copy("ascend/pp2-dp2")
    file = profile / "rank_1_ascend_pt" / OUTPUT / "communication.json"
    file.write_bytes(file.read_bytes()[:1500])
    summary = ringside.json("summary", profile)
    assert rows_of(summary) == ringside.rows(data / "ascend/pp2-dp2")
    assert f"{file}: byte 1500: the file ends early" in warnings_of(summary)


def test_an_ascend_trace_without_its_last_bracket(ringside, copy):
    profile = copy("ascend/pair-text-level1", without=["*.csv"])
    before = ringside.rows(profile)
    for trace in profile.rglob("trace_view.json"):
        trace.write_bytes(trace.read_bytes().rstrip()[:-1] + b",")
    summary = ringside.json("summary", profile)
    assert rows_of(summary) == {key: pytest.approx(row, abs=0.5) for key, row in before.items()}
    assert "the file ends early" in warnings_of(summary)


def test_a_cut_off_kernel_table_keeps_its_rows(ringside, copy):
    folder, table = lone_table(copy, "kernel_details.csv")
    table.write_bytes(table.read_bytes()[:-100])
    summary = ringside.json("summary", folder)
    assert 399_000 < summary["breakdown"][0]["computing_us"] <= 400448.26
    assert "line 2588" in warnings_of(summary)


@pytest.mark.parametrize("damage", [lambda data: data[:5000], lambda data: b"junk" * 999])
def test_a_damaged_database_costs_only_its_rank(ringside, copy, damage):
    profile = copy("ascend/pair-db-level1")
    for database in (profile / "rank0_ascend_pt").rglob("*.db"):
        database.write_bytes(damage(database.read_bytes()))
    summary = ringside.json("summary", profile)
    assert list(rows_of(summary)) == [(1, 50)]
    assert re.search(r"analysis.db: .*database.*\n.*profiler_0.db: .*database", warnings_of(summary))


def test_a_database_never_runs_its_own_sql(ringside, copy):
    profile = copy("ascend/pair-db-level0")
    endless = "WITH RECURSIVE n(step) AS (SELECT 1 UNION ALL SELECT step FROM n) SELECT * FROM n"
    run_sql(
        next(profile.rglob("analysis.db")),
        f"DROP TABLE StepTraceTime; CREATE VIEW StepTraceTime AS {endless}",
    )
    assert len(ringside.rows(profile)) == 2


def test_changes_left_in_a_databases_log_are_not_overlooked(ringside, copy):
    profile = copy("ascend/pair-db-level0")
    next(profile.rglob("analysis.db")).with_name("analysis.db-wal").write_text("frames")
    assert "-wal file holds changes" in warnings_of(ringside.json("summary", profile))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.json", b"", "it is empty"),
        ("b.json", b"\0" * 4096, "byte 0"),
        ("b.json", b'{"schemaVersion": 1, "devi', "cut off"),
        ("b.json.gz", b"\x1f\x8b\x08\x00" + b"\xff" * 99, "gzip data is damaged"),
        ("b.pt.trace.json", b"<html>", "byte 0: expected a JSON object"),
        ("b.pt.trace.json.tmp", b"{", "not finished"),
    ],
)
def test_a_broken_trace_costs_only_its_rank(ringside, tmp_path, name, content, cause):
    plain(0, 2).write(tmp_path / "a.json")
    (tmp_path / name).write_bytes(content)
    summary = ringside.json("summary", tmp_path)
    assert list(rows_of(summary)) == [(0, 1)]
    assert re.search(f"{name}: .*{cause}", warnings_of(summary))


@pytest.mark.parametrize(
    ("start", "unit", "count", "limit"),
    [
        ('{"traceEvents": [{"args": ', "[", 10**6, "limit of 256"),
        ('{"traceEvents": [{"name": "', "x", 65 << 20, "limit of 64 MiB"),
        ('{"schemaVersion": 1, "distributedInfo": {"rank": 1048576}, "traceEvents": []}', "", 0, "1,048,576"),
        (
            '{"distributedInfo": {"rank": 0, "world_size": 99999999999}, "traceEvents": []}',
            "",
            0,
            "1,048,576",
        ),
    ],
)
def test_limits_are_refused(ringside, tmp_path, start, unit, count, limit):
    (tmp_path / "a.json.gz").write_bytes(gzip.compress((start + unit * count).encode(), 1))
    assert limit in ringside.run("summary", tmp_path, code=1).stderr


def test_names_stay_text(ringside, tmp_path):
    name = "\x1b[2J\x9b\u202e%s%n\n=1+1"
    path = Trace(groups=[(name, name, [0])]).kernel(name, 10, 5).write(tmp_path / "\x1b[31m" / "a.json")
    path.write_bytes(path.read_bytes().replace(b"=1+1", b"\xff\xc3")[:-1])
    for command in "ops", "groups":
        done = ringside.run(command, tmp_path)
        assert "%s%n" in done.stdout
        assert "[31m" in done.stderr
        assert not set("\x1b\x9b\u202e") & set(done.stdout + done.stderr)
    assert ringside.json("ops", tmp_path)["computing"][0]["name"] == name.replace("=1+1", "\ufffd\ufffd")


def mutated(content, draw):
    pieces = [b'"', b",", b"{", b"}", b"[", b"]", b"\n", b"-", b"9" * 19, b"e99", b"\0", b"\\", b"null", b""]
    for _ in range(draw.randrange(1, 5)):
        place = draw.randrange(len(content))
        piece = draw.choice(pieces)
        if content.startswith(b"SQLite"):
            piece = bytes([draw.randrange(256)])
        content = (
            content[:place]
            + piece
            + content[place + (len(piece) if content.startswith(b"SQLite") else draw.randrange(4)) :]
        )
    return content


@pytest.mark.parametrize("source", ["steps", "kernels", "trace", "communication", "matrix", "db", "kineto"])
def test_random_damage_never_crashes(ringside, tmp_path, source):
    if source == "kineto":
        trace = plain(groups=[("1", "pp", [0, 1])]).add(
            "cpu_op", "record_param_comms", 1001, 9, call("recv", "1")
        )
        trace.kernel("ncclDevKernel_SendRecv", 1700, 9, args=call("send", "1", **{"Dst Rank": 1})).write(
            tmp_path / "a.json"
        )
    else:
        example.job()[0].write(tmp_path / "a", "metadata", source)
    originals = {file: file.read_bytes() for file in sorted(tmp_path.rglob("*")) if file.is_file()}
    draw = random.Random(source)
    for command in [["summary"], ["ops"], ["groups"], ["comm", "--matrix"]] * 12:
        for file, content in originals.items():
            file.write_bytes(
                mutated(content, draw) if "profiler_m" not in file.name or draw.random() < 0.3 else content
            )
        done = ringside.run(*command, tmp_path, "--json", code=(0, 1))
        assert (
            done.stderr.startswith("ringside: ")
            if done.returncode
            else json.loads(done.stdout)["schema"] == 1
        )


TIME = re.compile(rb'(?:"(?:ts|dur|[^"]*\([um]s\))": ?"?|,)(\d+\.\d+)')
EXTREME_US = [0, -1, 0.001, 10**9, 10**15, 4 * 10**15 - 1, 1 - 4 * 10**15, 2**63]


def with_extreme_times(file, draw):
    if file.suffix == ".db":
        tables = ["COMMUNICATION_OP", "TASK", "STEP_TIME"] if "profiler" in file.name else []
        for table in draw.sample(tables, min(len(tables), 2)):
            value, every = min(draw.choice(EXTREME_US) * 1000, 2**63 - 1), draw.choice([2, 7, 97])
            column = draw.choice(["startNs", "endNs"])
            run_sql(file, f"UPDATE {table} SET {column} = {value} WHERE rowid % {every} = 1")
        return
    share = draw.choice([0, 0.002, 0.02, 0.5])

    def spoil(time):
        if draw.random() >= share:
            return time[0]
        return time[0][: -len(time[1])] + str(draw.choice(EXTREME_US)).encode()

    file.write_bytes(TIME.sub(spoil, file.read_bytes()))


def with_mutations(file, draw):
    file.write_bytes(mutated(file.read_bytes(), draw))


@pytest.mark.parametrize("damage", [with_extreme_times, with_mutations])
@pytest.mark.parametrize("form", ["ascend-text", "ascend-db", "kineto"])
def test_a_damaged_cluster_is_diagnosed_without_a_crash(ringside, simulate, form, damage):
    job, _ = simulate(
        f"--format {form} --strategy tp=2,pp=2,dp=2 --ranks-per-host 4 --layers 1 --micro-batches 2 "
        "--steps 3 --overlap --omit-ranks 6 --fault slow_device:ranks=1,cost=20%"
    )
    originals = {
        file: file.read_bytes()
        for file in sorted(job.glob("rank*/**/*.*")) + sorted(job.glob("*.trace.json"))
    }
    draw = random.Random(form)
    for _ in range(8):
        share = draw.choice([0.2, 1])
        for file, content in originals.items():
            file.write_bytes(content)
            if draw.random() < share:
                damage(file, draw)
        diagnose(ringside, job)
        ringside.run("analyze", job, code=(0, 1))
    assert any(file.read_bytes() != content for file, content in originals.items())


def test_a_later_row_settles_the_decimal_mark(ringside, tmp_path):
    rows = [
        ["Name", "Start Time(us)", "Duration(us)"],
        ["a", "1760000000000000.125\t", "53,741"],
        ["b", "1760000000000100.125\t", "6,5"],
    ]
    write_csv(tmp_path / "kernel_details.csv", rows)
    assert ringside.rows(tmp_path)[0, None]["computing_us"] == 60.241


def test_a_row_of_totals_is_no_step(ringside, copy):
    folder, table = lone_table(copy, "step_trace_time.csv")
    header, row = read_csv(table)
    write_csv(table, [header, row, ["", "", *row[2:]]])
    summary = ringside.json("summary", folder)
    assert list(rows_of(summary)) == [(2, 13)]
    assert "1 row without a step or device" in warnings_of(summary)


@pytest.mark.parametrize("column", ["Step Id", "Device_id"])
def test_operations_that_name_no_step_or_device_stay_with_their_kernels(ringside, copy, column):
    folder, table = lone_table(copy, "kernel_details.csv")
    before, rows = ringside.rows(folder), read_csv(table)
    for row in rows[:-20]:
        if "COMMUNICATION" in row:
            row[rows[0].index(column)] = "N/A"
    write_csv(table, rows)
    assert ringside.rows(folder) == before


def test_a_row_without_a_duration_costs_only_itself(ringside, copy):
    folder, table = lone_table(copy, "kernel_details.csv")
    rows = read_csv(table)
    rows[3][rows[0].index("Duration(us)")] = "N/A"
    write_csv(table, rows)
    summary = ringside.json("summary", folder)
    assert summary["breakdown"][0]["computing_us"] == pytest.approx(400448.26 - 12.06)
    assert "line 4: 1 row without" in warnings_of(summary)


@pytest.mark.parametrize(
    ("start", "end"), [("gemm", "_AllReduce"), ("python", "_AllReduce"), ('"dur": 300', "_AllReduce")]
)
def test_a_zeroed_block_is_damage_and_blames_nobody(ringside, tmp_path, start, end):
    plain(0, 2).write(tmp_path / "a.json")
    trace = plain(1, 2).add("python_function", "f", 1, 1)
    trace.events.insert(1, trace.events.pop())
    text = trace.kernel("gemm", 1900, 5).text()
    first, last = text.index(start), text.index(end)
    (tmp_path / "b.json").write_text(text[:first] + "\0" * (last - first) + text[last:])
    summary = ringside.json("summary", tmp_path)
    assert "or more lost" in warnings_of(summary)
    assert (summary["ranks"][1]["incomplete"], summary["advice"]) == (True, [])
