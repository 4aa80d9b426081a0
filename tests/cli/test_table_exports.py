"""`export --to sqlite` and `--to csv` hold what the commands' JSON holds, as docs/exports.md describes it."""

import csv
import re
import resource
import shlex
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.support.kineto import plain
from tests.support.programs import EXAMPLE, ROOT, assert_golden, limited

MANUAL = (ROOT / "docs" / "exports.md").read_text()
FORMATS = ["sqlite", "csv"]


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql)]


def tables_of(path):
    names = [row["name"] for row in query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    return {name: query(path, f"SELECT * FROM {name}") for name in names}


def sheets_of(folder):
    return {
        path.stem: list(csv.DictReader(path.read_bytes().decode("utf-8-sig").splitlines(keepends=True)))
        for path in folder.glob("*.csv")
    }


def files_below(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def expected_tables(ringside, folder, *options):
    """From the commands. A row may hold more than its table does."""
    analysis, comm = ringside.json("analyze", folder, *options), ringside.json("comm", folder, *options)
    groups = ringside.json("groups", folder, *options)["groups"]
    # `groups` may open no file that has a group's name, and then shows its id.
    if len(groups) == len(comm["groups"]) == 1 and groups[0]["name"] == groups[0]["id"]:
        groups[0]["name"] = comm["groups"][0]["name"]
    findings = [{**finding, "finding": n} for n, finding in enumerate(analysis["findings"], 1)]
    strategy = analysis["strategy"] or {}
    profile = {**analysis["info"], **strategy, **(analysis["replay"] or {}), "verdict": analysis["verdict"]}
    links = ringside.json("comm", "--matrix", folder, *options)["links"]
    return {
        "profile": [
            {**profile, "strategy_order": strategy.get("order"), "strategy_source": strategy.get("source")}
        ],
        **{name: analysis[name] for name in ("ranks", "breakdown", "advice")},
        "findings": findings,
        "culprits": [{**finding, "rank": rank} for finding in findings for rank in finding["ranks"]],
        "victims": [{**finding, "rank": rank} for finding in findings for rank in finding["victims"]],
        "evidence": [{**piece, "finding": f["finding"]} for f in findings for piece in f["evidence"]],
        "comm_groups": [{**group, "group_name": group["name"]} for group in groups],
        "group_ranks": [
            {"group_name": group["name"], "rank": rank} for group in groups for rank in group["ranks"]
        ],
        "group_waiting": [{**group, "group_name": group["name"]} for group in comm["groups"]],
        "member_waiting": [
            {**m, "group_name": group["name"]} for group in comm["groups"] for m in group["members"]
        ],
        "rank_waiting": comm["ranks"],
        "links": [{**link, "group_name": link.get("group")} for link in links],
    }


def assert_rows(rows, expected):
    assert rows == [{name: wanted.get(name) for name in rows[0]} for wanted in expected]


def assert_agrees_with_commands(ringside, folder, database, *options):
    ringside.run("export", folder, "--to", "sqlite", "-o", database, *options)
    tables = tables_of(database)
    for name, expected in expected_tables(ringside, folder, *options).items():
        assert bool(tables[name]) == bool(expected), name
        assert_rows(tables[name], expected)
    for group in [row["group_name"] for row in tables["group_waiting"] if row["group_name"]][:2]:
        operations = ringside.json("comm", folder, "--group", group, *options)["operations"]
        expected = [{**row, "group_name": group} for row in operations if row["group"] == group]
        rows = [row for row in tables["operations"] if row["group_name"] == group]
        assert_rows(
            rows,
            [{**wanted, "operation": row["operation"]} for row, wanted in zip(rows, expected, strict=True)],
        )
        calls = [
            {**m, "operation": r["operation"]}
            for r, e in zip(rows, expected, strict=True)
            for m in e["members"]
        ]
        numbers = {row["operation"] for row in rows}
        assert_rows([call for call in tables["calls"] if call["operation"] in numbers], calls)
    return tables


@pytest.mark.parametrize(
    "pattern",
    ["ascend/pp2-dp2", "kineto/gloo-slow-rank2", "reported/no-gpu-events"]
    + [pytest.param(f"{top}/*/", marks=pytest.mark.full) for top in ("ascend", "kineto", "reported")],
)
def test_real_sets_agree_with_the_commands(ringside, data, tmp_path, pattern):
    folders = sorted(data.glob(pattern))
    assert folders
    for folder in folders:
        assert_agrees_with_commands(ringside, folder, tmp_path / "run.db")


@pytest.fixture(scope="module")
def tried(ringside, tmp_path_factory):
    """The folder in which the manual's example has run."""
    folder = tmp_path_factory.mktemp("tables")
    for line in re.findall(r"```sh\n(.*?)```", MANUAL, re.S)[1].splitlines():
        ringside.run(*shlex.split(line)[1:], cwd=folder)
    return folder


def test_a_job_with_findings_agrees_with_the_commands(ringside, tried, tmp_path):
    tables = assert_agrees_with_commands(ringside, tried / "job", tmp_path / "run.db")
    assert all(tables[name] for name in ("findings", "victims", "evidence", "advice", "calls", "links"))
    chosen = assert_agrees_with_commands(ringside, tried / "job", tmp_path / "run.db", "--ranks", "1,2")
    assert [row["rank"] for row in chosen["ranks"]] == [1, 2]
    assert len({tuple(note.values()) for note in tables["notes"]}) == len(tables["notes"])


def test_the_options_of_the_verdict_apply(ringside, simulate, tmp_path):
    job, _ = simulate(
        "--steps 2 --strategy tp=8,dp=4 --layers 1 --micro-batches 1 --fault incast:case=multi_group"
    )
    topology, seen = ("--topology", job / "topology.csv"), []
    for options in (), topology, (*topology, "--threshold", "gain=90%"):
        ringside.run("export", job, "--to", "sqlite", "-o", tmp_path / "run.db", *options)
        titles = [row["title"] for row in query(tmp_path / "run.db", "SELECT title FROM findings")]
        assert titles == [finding["title"] for finding in ringside.json("analyze", job, *options)["findings"]]
        seen.append(titles)
    assert seen[0] != seen[1] != seen[2]
    assert (
        "--to sqlite" in ringside.run("export", job, "--to", "perfetto", "-o", "x", *topology, code=2).stderr
    )


def test_operators_agree_with_ops(ringside, data, tmp_path):
    folder = data / "ascend" / "pair-text-level1"
    ringside.run("export", folder, "--to", "sqlite", "-o", tmp_path / "run.db", "--operators")
    tables = tables_of(tmp_path / "run.db")
    ops = [
        ringside.json("ops", folder, "--rank", row["rank"], "--order-by", "start") for row in tables["ranks"]
    ]
    for kind in "computing", "communication":
        assert_rows(tables[f"{kind}_ops"], [{**row, "rank": one["rank"]} for one in ops for row in one[kind]])


def test_no_column_is_always_unknown(ringside, data, simulate, tried, tmp_path):
    """A misspelt source would be, and would agree with JSON that lacks it too."""
    exports = [tables_of(tried / "run.db")]
    lone_rank = simulate("--no-metadata --steps 1")[0] / "rank5_ascend_pt"
    reported = [data / "reported" / name for name in ("warmup-kernels", "unescaped-quotes")]
    for folder in data / "ascend" / "pair-db-level1", lone_rank, *reported:
        ringside.run("export", folder, "--to", "sqlite", "-o", tmp_path / "run.db", "--operators")
        exports.append(tables_of(tmp_path / "run.db"))
    cells = [
        (t, *cell) for tables in exports for t, rows in tables.items() for row in rows for cell in row.items()
    ]
    assert {(t, name) for t, name, _ in cells} == {(t, name) for t, name, value in cells if value is not None}
    assert {table for table, _, _ in cells} == set(exports[0])


def test_the_schema_is_version_1_and_is_the_manuals(tried):
    database = tried / "run.db"
    assert_golden(
        "tables-version-1", "".join(f"{r['sql']};\n" for r in query(database, "SELECT * FROM sqlite_master"))
    )
    assert query(database, "PRAGMA user_version") == [{"user_version": 1}]
    assert query(database, "SELECT ringside_schema AS version FROM export") == [{"version": 1}]
    text = MANUAL
    for name, columns in re.findall(r"^\| (\*\w+\*) \| (.*) \|$", MANUAL, re.M):
        text = text.replace(name, columns)
    described = re.findall(r"^\| `(\w+)` \| [^|]+ \| (`.*) \|$", text, re.M)
    assert {name: re.findall(r"\w+", columns) for name, columns in described} == {
        name: [column["name"] for column in query(database, f"PRAGMA table_info({name})")]
        for name in tables_of(database)
    }


def test_the_manuals_queries_find_the_planted_fault(tried):
    queries = re.findall(r"```sql\n(.*?)```", MANUAL, re.S)
    assert [next(iter(query(tried / "run.db", sql)[0].values())) for sql in queries] == [5, 5, 5, 5]


def test_csv_holds_the_same_cells(ringside, tried, tmp_path):
    told = ringside.json("export", "job", "--to", "csv", "-o", tmp_path / "out", "--operators", cwd=tried)
    tables, sheets = tables_of(tried / "run.db"), sheets_of(tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == sorted(
        f"{name}.csv" for name in tables
    )
    assert (told["table_count"], told["row_count"]) == (len(tables), sum(map(len, tables.values())))
    for name, rows in tables.items():
        for row, line in zip(rows, sheets[name], strict=True):
            assert row == {
                key: cell or None if row[key] is None else type(row[key])(cell) for key, cell in line.items()
            }


def test_names_stay_text(ringside, tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2", 'a,"b"\nc', "x;=y", "'); DROP TABLE ranks; --", "算子"]
    trace = plain()
    for number, name in enumerate(names):
        trace.kernel(name, 1700 + 10 * number, 5)
    path = trace.write(tmp_path / "rank0.json")
    for form in FORMATS:
        ringside.run("export", path, "--to", form, "-o", tmp_path / form, "--operators")
    assert [row["name"] for row in tables_of(tmp_path / "sqlite")["computing_ops"]][-7:] == names
    safe = ["'=1+1", "'@SUM(A1)", "'-2", names[3], "x;'=y", "'); DROP TABLE ranks;' --", "算子"]
    assert [row["name"] for row in sheets_of(tmp_path / "csv")["computing_ops"]][-7:] == safe


def test_a_pack_gives_the_same_tables_but_no_operators(ringside, tried, tmp_path):
    ringside.run("pack", tried / "job", "-o", tmp_path / "job.rspack")
    arguments = "export", tmp_path / "job.rspack", "--to", "sqlite", "-o", tmp_path / "run.db"
    assert "pack" in ringside.run(*arguments, "--operators", code=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["job.rspack"]
    ringside.run(*arguments)
    packed, whole = tables_of(tmp_path / "run.db"), tables_of(tried / "run.db")
    for name in whole.keys() - {"computing_ops", "communication_ops", "notes"}:
        assert packed[name] == whole[name]


@pytest.mark.parametrize("form", FORMATS)
def test_only_an_earlier_export_is_replaced_and_it_is_no_input(ringside, tmp_path, form):
    job = shutil.copytree(EXAMPLE, tmp_path / "job")
    with closing(sqlite3.connect(job / "mine.db")) as database:
        database.execute("CREATE TABLE ranks (rank)")
    before, analysis = files_below(job), ringside.json("analyze", job)
    for target in job, job / "mine.db", next(job.rglob("step_trace_time.csv")):
        assert "not replaced" in ringside.run("export", job, "--to", form, "-o", target, code=2).stderr
    assert files_below(job) == before
    ringside.run("export", job, "--to", form, "-o", job / "out", "--operators", "--strict")
    assert ringside.json("analyze", job) == analysis
    ringside.run("export", job, "--to", form, "-o", job / "out", "--ranks", 2)
    tables = (tables_of if form == "sqlite" else sheets_of)(job / "out")
    assert [int(row["rank"]) for row in tables["ranks"]] == [2]
    assert "computing_ops" not in tables


@pytest.mark.parametrize("form", FORMATS)
def test_a_failure_leaves_what_was_there(ringside, tried, tmp_path, form):
    full_disk = limited(resource.RLIMIT_FSIZE, 50_000, ignored=signal.SIGXFSZ)
    ringside.run("export", EXAMPLE, "--to", form, "-o", tmp_path / "earlier")
    before = files_below(tmp_path)
    for name in "earlier", "new":
        done = ringside.run("export", tried / "job", "--to", form, "-o", tmp_path / name, code=1, **full_disk)
        assert f"cannot write {tmp_path / name}" in done.stderr
    assert (
        "absent/out"
        in ringside.run("export", EXAMPLE, "--to", form, "-o", tmp_path / "absent/out", code=1).stderr
    )
    assert (
        "--to perfetto"
        in ringside.run("export", EXAMPLE, "--to", form, "-o", "x", "--raw-clocks", code=2).stderr
    )
    assert files_below(tmp_path) == before


@pytest.mark.parametrize("form", ["perfetto", "cluster-analysis"])
def test_other_formats_refuse_what_only_the_tables_act_on(ringside, form, tmp_path):
    for option in "--threshold=gain=5%", "--port-speed=200", "--xoff=1M", "--xon=1K", "--pause-delay=0":
        said = ringside.run("export", EXAMPLE, "--to", form, "-o", tmp_path / "out", option, code=2).stderr
        assert f"{option.split('=')[0]} is only for --to sqlite" in said
