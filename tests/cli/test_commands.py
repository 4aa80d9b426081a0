import filecmp
import gzip
import os
import pty
import re
import shlex
import statistics
import subprocess
import unicodedata

import pytest

from tests.support import example
from tests.support.ascend import Capture, Task, Work
from tests.support.kineto import plain
from tests.support.programs import EXAMPLE, ROOT, assert_golden

COMMANDS = {
    "analyze": ["analyze"],
    "analyze-zh": ["analyze", "--lang", "zh", "--what-if", "links=2x"],
    "analyze-json": ["analyze", "--json", "--top", 1, "--what-if", "idle=0"],
    "comm": ["comm"],
    "comm-group": ["comm", "--group", "pp", "--step", 10, "--ranks", 1],
    "comm-json": ["comm", "--group", "pp", "--top", 1, "--json"],
    "summary-mean": ["summary", "--step", "all", "--order-by", "computing", "--top", 3],
    "summary-zh": ["summary", "--lang", "zh", "--step", 10],
    "summary-json": ["summary", "--json", "--ranks", "2-3", "--step", 10],
    "ops": ["ops", "--rank", 3, "--top", 3],
    "ops-grouped": ["ops", "--rank", 3, "--group-by", "name"],
    "ops-json": ["ops", "--rank", 3, "--top", 1, "--json"],
    "groups": ["groups"],
    "groups-json": ["groups", "--json"],
    "matrix": ["comm", "--matrix"],
    "matrix-json": ["comm", "--matrix", "--json", "--ranks", 0],
}
SPANS = ["computing_us", "comm_not_overlapped_us", "free_us"]


def width(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


@pytest.fixture(scope="session")
def thousand(tmp_path_factory):
    """1,024 ranks in groups of eight, of which rank 700 is slow."""
    folder = tmp_path_factory.mktemp("thousand")
    for rank in range(1024):
        computing, name = (
            30_000_000 if rank == 700 else 20_000_000 + rank * 37 % 1000 * 100,
            f"group_name_{rank // 8}",
        )
        tasks = [Task("Memcpy", 0, 9000 + rank, (rank + 1) % 8, 10**5)]
        work = [
            Work("MatMul", 1, 0, computing),
            Work("allReduce", 1, computing, 35_000_000 - computing, 0, name, tasks=tasks),
        ]
        groups = {name: ("tp", list(range(rank // 8 * 8, rank // 8 * 8 + 8)))}
        Capture(rank, {1: (0, 1)}, work, groups, host=rank // 8).write(
            folder / str(rank), "metadata", "steps", "matrix"
        )
    return folder


@pytest.mark.parametrize("name", COMMANDS)
def test_output_is_as_recorded(ringside, name):
    assert_golden(name, ringside.run(*COMMANDS[name], EXAMPLE, "--strict").stdout)


def test_the_example_is_what_its_script_writes(tmp_path):
    example.write(tmp_path)
    files = [str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*") if file.is_file()]
    assert filecmp.cmpfiles(tmp_path, EXAMPLE, files, shallow=False) == (files, [], [])


def test_a_path_alone_means_analyze(ringside):
    assert ringside.run(EXAMPLE).stdout == ringside.run("analyze", EXAMPLE).stdout
    assert (
        ringside.run("--step", 10, "--json", "analyze", "--", EXAMPLE).stdout
        == ringside.run(EXAMPLE, "--step=10", "--json").stdout
    )


def test_analyze_has_all_of_summary(ringside):
    summary, analysis = ringside.json("summary", EXAMPLE), ringside.json("analyze", EXAMPLE)
    assert all(note in analysis["notes"] for note in summary.pop("notes"))
    assert {key: analysis[key] for key in summary} == summary


@pytest.mark.parametrize("columns", [60, 80, 100])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_text_fits_the_terminal(ringside, data, columns, language):
    for profile in data / "ascend/pp2-dp2", data / "kineto/nccl-metadata":
        for command in (
            ["analyze"],
            ["ops", "--rank", 0],
            ["ops", "--rank", 0, "--group-by", "shape"],
            ["groups"],
            ["comm"],
            ["comm", "--matrix"],
        ):
            output = ringside.run(*command, profile, "--lang", language, columns=columns).stdout
            output = re.sub(r"(?s)    from torch.*prof.step", "", output)  # code to paste is never wrapped
            assert max(map(width, output.splitlines())) <= columns


def test_translations_take_the_same_arguments():
    source, others = (
        "".join(
            f.read_text("utf-8") for f in ROOT.glob("src/**/*.[ch]") if (f.parent.name == "chinese") == zh
        )
        for zh in (True, False)
    )
    joined = [re.sub(r'"\s+"', "", text) for text in (source, others)]
    pairs = re.findall(r'\{"(.*?)",\s+"(.*?)"\}', joined[0])
    assert len(pairs) > 100
    for english, chinese in pairs:
        assert f'"{english}"' in joined[1]
        assert re.findall(r"%[+.\d]*(?:zu|[dsf%])", english) == re.findall(r"%[+.\d]*(?:zu|[dsf%])", chinese)


def test_all_steps_is_the_mean(ringside, data):
    summary = ringside.json("summary", data / "kineto/nccl-metadata", "--step", "all")
    assert summary["ranks"][0]["computing_us"] == pytest.approx(
        statistics.mean([38506.406, 38429.422, 38720.019]), abs=0.001
    )
    assert " 38.55 " in ringside.run("summary", data / "kineto/nccl-metadata", "--step", "all").stdout


def test_ratios_are_of_the_total_with_preparing(ringside, data):
    row = ringside.rows(data / "ascend/pair-text-level1")[0, 50]
    assert (row["computing_ratio"], row["comm_ratio"]) == pytest.approx((0.0574, 0.660), abs=1e-4)


@pytest.mark.parametrize(
    ("key", "field"),
    [
        ("computing", "computing_us"),
        ("Pure Computing", "pure_computing_us"),
        ("Communication(Overlapped)", "comm_overlapped_us"),
        ("comm_not_overlapped_us", "comm_not_overlapped_us"),
        ("空闲时间", "free_us"),
        ("rank", "rank"),
    ],
)
def test_order_and_top(ringside, data, key, field):
    profile = data / "kineto/dlrm-8rank"
    values = sorted((row[field] for row in ringside.rows(profile).values()), reverse=field != "rank")
    assert [row[field] for row in ringside.rows(profile, "--order-by", key, "--top", 3).values()] == values[
        :3
    ]
    assert [row[field] for row in ringside.rows(profile, "--order-by", key, "--reverse").values()] == values[
        ::-1
    ]


def test_advice_compares_stages_unless_ranks_are_chosen(ringside, data):
    profile = data / "ascend/pp2-dp2"
    assert ringside.json("summary", profile)["advice"] == []
    summary = ringside.json("summary", profile, "--ranks", "0-3", "--top", 1)
    rows = ringside.rows(profile).values()
    mean = statistics.mean(sum(row[field] for field in SPANS) for row in rows)
    spreads = {f[:-3]: (max(row[f] for row in rows) - min(row[f] for row in rows)) / mean for f in SPANS[:2]}
    assert {advice["metric"]: advice["spread"] for advice in summary["advice"]} == pytest.approx(
        spreads, abs=1e-6
    )
    assert summary["advice"][0]["ranks"] == [0, 1, 2, 3]


@pytest.mark.parametrize(("slower", "advised"), [(24, []), (26, ["computing"])])
def test_advice_begins_above_5_percent(ringside, tmp_path, slower, advised):
    plain(0, 2).write(tmp_path / "a.json")
    plain(1, 2, computing=300 + slower).write(tmp_path / "b.json")
    assert [advice["metric"] for advice in ringside.json("summary", tmp_path)["advice"]] == advised


def test_a_thousand_ranks_fit_on_a_screen(ringside, thousand):
    for command in ["analyze"], ["groups"], ["comm", "--matrix"], ["summary", "--order-by", "free"]:
        assert len(ringside.run(*command, thousand).stdout.splitlines()) < 60
    assert re.search(
        r"Total computing +20\.00 +0 +20\.05 +20\.\d\d +30\.00 +700\n", ringside.run(thousand).stdout
    )
    assert len(ringside.run(thousand, "--top", "all").stdout.splitlines()) > 1024
    assert len(ringside.rows(thousand)) == 1024


def test_output_does_not_depend_on_the_threads(ringside, data, thousand):
    for command in ["summary"], ["groups"], ["comm", "--matrix"]:
        for profile in thousand, data:
            runs = [ringside.run(*command, profile, "--json", "--threads", threads) for threads in (1, 2, 16)]
            assert len({(run.stdout, run.stderr) for run in runs}) == 1


def test_operators_are_filtered_grouped_and_sorted(ringside):
    def computing(*options):
        return [
            (op["name"], op["count"], op["duration_us"])
            for op in ringside.json("ops", EXAMPLE, "--rank", 0, *options)["computing"]
        ]

    assert computing("--filter", "matmul", "--group-by", "name") == [
        ("MatMulGrad", 2, 36000),
        ("MatMul", 2, 18000),
    ]
    assert computing("--core", "mix_aic", "--group-by", "core", "--step", 11) == [(None, 2, 18000)]
    assert computing("--group-by", "shape", "--order-by", "name", "--top", 1) == [
        ("FlashAttention", 2, 12000)
    ]
    assert computing("--kind", "communication") == []


def test_links_are_chosen_by_group_step_and_rank(ringside):
    assert {key[2] for key in ringside.links(EXAMPLE, "--group", "dp")} == {"HCCS"}
    assert list(ringside.links(EXAMPLE, "--group", "group_name_4", "--ranks", 3)) == [
        (1, 3, "RDMA"),
        (3, 1, "RDMA"),
    ]
    assert ringside.links(EXAMPLE, "--step", 10)[0, 1, "HCCS"]["bytes"] == 2**27
    assert ringside.links(EXAMPLE)[0, 1, "HCCS"]["bytes"] == 2**28


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sumary"], "neither a command nor a path"),
        (["summary", "--order-b", "free"], "summary has no option --order-b"),
        (["summary", "--order-by", "speed"], "not one of rank, computing"),
        (["ops", "--rank", 0, "--step", 3], "rank 0 has no step 3; it has steps 10-11"),
        (["summary", "--step", 3], "the profile has steps 10-11"),
        (["summary", "--step", "x"], "--step"),
        (["summary", "--ranks", "3-1"], "such as 0-7,12"),
        (["summary", "--ranks", "0-99999999"], "below 1048576"),
        (["summary", "--ranks", 9], "the profile has ranks 0-3"),
        (["summary", "--top", 0], "--top"),
        (["summary", "--threads=-1"], "--threads"),
        (["summary", "--json=1"], "takes no value"),
        (["summary", "--comm-pattern", "*"], "only * and |"),
        (["ops"], "choose a rank with --rank; the profile has ranks 0-3"),
        (["ops", "--rank", 4], "rank 4 was not captured"),
        (["comm", "--matrix", "--order-by", "wait"], "links are ordered by"),
        (["analyze", "--what-if", "compute=2"], "say 2x for twice as fast"),
        (["analyze", "--what-if", "ranks=1"], "changes nothing"),
        (["analyze", "--what-if", "faster"], "not a setting such as"),
        (["analyze", "--what-if", "idle=0,ranks=9"], "the profile has ranks 0-3"),
        (["analyze", "--what-if", "links=2x,group=tp"], "no group"),
        (["analyze", "--what-if", "idle=0,group=dp"], "goes with links"),
        (["analyze", "--threshold", "loss=5%"], "is not one of outlier"),
        (["analyze", "--threshold", "gain"], "such as gain=5%"),
        (["groups", "--group", "tp"], "no group"),
    ],
)
def test_wrong_usage_exits_with_2(ringside, arguments, message):
    done = ringside.run(*arguments, EXAMPLE, code=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_missing_path_or_value_is_wrong_usage(ringside):
    assert "give a profile" in ringside.run(code=2).stderr
    assert "needs a value" in ringside.run(EXAMPLE, "--step", code=2).stderr


def test_version(ringside):
    assert re.fullmatch(r"ringside \d+\.\d+\.\d+\n", ringside.run("--version").stdout)


@pytest.mark.parametrize("command", ["analyze", "summary", "ops", "groups", "comm", "export"])
def test_the_examples_in_the_help_run_and_its_options_are_documented(ringside, tmp_path, command):
    (tmp_path / "profiles").symlink_to(EXAMPLE)
    for name in "rank0.json.gz", "rank1.json.gz", "traces/a.json":
        plain(int("1" in name), step=12).write(tmp_path / name)
    text = ringside.run(command, "--help").stdout
    examples = text.split("Examples\n")[1].splitlines()
    assert examples[0] in ringside.run("--help").stdout
    for line in examples:
        assert ringside.run(*shlex.split(line)[1:], cwd=tmp_path).stdout
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [
        option for option in re.findall(r"^  (--[a-z-]+)", text, re.M) if f"`{option}" not in manual
    ] == []


def test_a_full_disk_is_an_error(ringside):
    with open("/dev/full", "w") as full:
        done = subprocess.run([ringside.path, EXAMPLE], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "cannot write" in done.stderr) == (1, True)


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_only_on_a_terminal(ringside, no_color, coloured):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([ringside.path, "groups", EXAMPLE], stdout=theirs, env=environment, check=True)
    assert (b"\x1b[" in os.read(ours, 9999)) == coloured
    os.close(ours)
    os.close(theirs)


def test_a_long_read_shows_progress(ringside, tmp_path):
    spaces = gzip.compress(b" " * 2**24)
    record = gzip.compress(b'{"ph": "M"},') + spaces
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(b'{"traceEvents": [') + record * 2000)
    ours, theirs = pty.openpty()
    with subprocess.Popen([ringside.path, tmp_path], stdout=subprocess.DEVNULL, stderr=theirs) as process:
        shown = os.read(ours, 9999)
        process.kill()
    assert re.search(rb"\rReading \[[# ]+\] +\d+%", shown)
    os.close(ours)
    os.close(theirs)


def test_advice_keeps_to_the_steps_that_all_ranks_have(ringside, tmp_path):
    plain(0, 2, step=1, computing=700).write(tmp_path / "a.json")
    plain(0, 2, step=5).write(tmp_path / "b.json")
    plain(1, 2, step=5).write(tmp_path / "c.json")
    summary = ringside.json("summary", tmp_path)
    assert ([rank["computing_us"] for rank in summary["ranks"]], summary["advice"]) == ([500, 300], [])
