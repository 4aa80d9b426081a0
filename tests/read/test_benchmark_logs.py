"""Logs of HCCL Test and nccl-tests, real and made up."""

import gzip
import random
import re

import pytest

from tests.support.programs import notes_of, warnings_of
from tests.support.results import HCCL_HEADER, hccl_log, hccl_row, nccl_log, nccl_row, save, sweep

ROWS = sweep(sizes=[2**exponent for exponent in range(20, 25)])
NCCL_ROWS = [nccl_row(*row) for row in ROWS]
LOGS = {"hccl": hccl_log(ROWS), "nccl": nccl_log(NCCL_ROWS)}


@pytest.fixture
def read(ringside, tmp_path):
    return lambda text, *options, name="run.log": ringside.json(
        "bandwidth", save(tmp_path / name, text), *options
    )


def measured(run):
    return [(row["size_bytes"], row["time_us"]) for row in run["rows"]]


def checks(run):
    return [row["check"] for row in run["rows"]]


@pytest.mark.parametrize(
    "collective", ["all_gather", "all_reduce", "alltoall", "broadcast", "reduce", "reduce_scatter"]
)
def test_real_nccl_logs_give_their_printed_figures_whatever_they_are_named(read, data, collective):
    text = (data / f"benchmark-logs/nccl-tests/nccl_{collective.replace('_', '')}.log").read_text()
    table = [line.split() for line in text.splitlines() if re.match(r" +\d", line)]
    answer = read(text)
    assert (answer["warnings"], notes_of(answer)) == ([], {"inferred_collective"})
    for run, first, placement in zip(answer["runs"], (-8, -4), ("out_of_place", "in_place"), strict=True):
        assert (run["collective"], run["rank_count"], run["placement"]) == (collective, 8, placement)
        assert (run["checked_rows"], run["result"], run["dips"]) == (0, "not checked", [])
        printed = [(int(row[0]), *map(float, row[first : first + 3])) for row in table]
        assert measured(run) == [row[:2] for row in printed]
        for row, (size, _, alg, bus) in zip(run["rows"], printed, strict=True):
            expected = pytest.approx((alg, bus), abs=0.006, rel=6e-4) if size else (None, None)
            assert (row["alg_gb_per_s"], row["bus_gb_per_s"]) == expected
        assert run["latency_us"] == next(time for size, time, *_ in printed if size)
        assert run["peak_bus_gb_per_s"] == pytest.approx(max(row[3] for row in printed), abs=0.02)


def test_the_vendors_sample_is_in_gib(ringside, data):
    answer = ringside.json("bandwidth", data / "benchmark-logs/hccl-test")
    (run,) = answer["runs"]
    assert notes_of(answer) == {"binary_units", "inferred_collective", "inferred_rank_count"}
    assert (run["latency_us"], run["half_peak_size_bytes"], run["dips"]) == (764.55, 2**25, [])
    peak = 67108864 / 2630.20 / 1e3
    assert (run["peak_alg_gb_per_s"], run["peak_bus_gb_per_s"]) == pytest.approx(
        (peak, peak * 14 / 8), rel=1e-5
    )


def prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True)).encode()


DISGUISES = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "colour": lambda text: re.sub(r"\d+\.\d+|^#", "\033[1;32m\\g<0>\033[0m", text, flags=re.M).encode(),
    "pasted": lambda text: text.replace("  ", "\xa0 ").encode(),
    "holes": lambda text: text.replace("\n", "\n\0\0").encode(),
    "mpich": prefixed("[0] "),
    "open-mpi": prefixed("[1,0]<stdout>:"),
    "open-mpi-5": prefixed("[prterun-node-a-81@1,0]<stdout>: "),
    "srun": prefixed(" 0: "),
    "dated": prefixed("2026-01-31 08:00:00 node-a: "),
    "pieces": lambda text: re.sub(r" +\d+\.\d+", "[1,0]<stdout>:\\g<0>", text).encode(),
}


@pytest.mark.parametrize("log", LOGS)
def test_encodings_and_launchers_change_nothing(ringside, tmp_path, log):
    plain = ringside.json("bandwidth", save(tmp_path / "plain", LOGS[log]))["runs"]
    assert measured(plain[0]) == ROWS
    for name, disguise in DISGUISES.items():
        (tmp_path / name).write_bytes(disguise(LOGS[log]))
        answer = ringside.json("bandwidth", tmp_path / name, "--strict")
        assert [run | {"path": ""} for run in answer["runs"]] == [run | {"path": ""} for run in plain], name


def test_runs_in_one_log_keep_their_own_units_and_commands(read):
    first = "+ mpirun -f hosts -n 16 ./bin/all_gather_test -n 20 -p 8\n" + hccl_log(ROWS, unit=2**30)
    runs = read(first + hccl_log(ROWS).replace("aveg", "  avg") + LOGS["nccl"])["runs"]
    facts = [(run["line"], run["collective"], run["rank_count"]) for run in runs]
    assert facts == [(2, "all_gather", 16), (9, None, None), (16, "all_reduce", 4), (16, "all_reduce", 4)]
    peak = ROWS[-1][0] / ROWS[-1][1] / 1e3
    assert [run["peak_alg_gb_per_s"] for run in runs[:3]] == pytest.approx([peak] * 3)
    assert [run["peak_bus_gb_per_s"] for run in runs[:2]] == [pytest.approx(peak * 15 / 16), None]


@pytest.mark.parametrize(
    ("name", "options", "collective", "rank_count"),
    [
        ("ReduceScatter-16npu.txt", "", ("reduce_scatter", "inferred"), (16, "inferred")),
        ("alltoallv_2x8npu.log", "", ("alltoallv", "inferred"), (None, None)),
        ("reduce_and_broadcast_2nodes_8npu", "", (None, None), (None, None)),
        ("reduce_8npu.log", "--collective AllGather --rank-count 4", ("all_gather", "user"), (4, "user")),
    ],
)
def test_what_a_log_does_not_say_is_given_or_inferred(read, name, options, collective, rank_count):
    answer = read(LOGS["hccl"], *options.split(), name=name)
    (run,) = answer["runs"]
    assert (run["collective"], run["collective_source"]) == collective
    assert (run["rank_count"], run["rank_count_source"]) == rank_count
    assert (
        ("no_bus_bandwidth" in notes_of(answer)) == (run["peak_bus_gb_per_s"] is None) == (not rank_count[0])
    )


def test_other_ranks_failures_overrule_the_roots_success(read):
    lines = LOGS["hccl"].splitlines(keepends=True)
    complaint = "total err is 7\nlocal rank_id {}, check result failed, {}".format
    lines[4] = complaint(0, hccl_row(*ROWS[2], "failed"))
    lines.insert(3, complaint(5, hccl_row(ROWS[1][0], 99, "failed")))
    lines.insert(1, complaint(3, f"{HCCL_HEADER}\n{hccl_row(ROWS[0][0], 99, 'failed')}"))
    answer = read("".join(lines))
    (run,) = answer["runs"]
    assert (measured(run), checks(run)) == (ROWS, ["failed"] * 3 + ["success"] * 2)
    assert (run["outcome"], run["failed_ranks"]) == ("wrong_data", [0, 3, 5])
    assert "line 1: the run gave wrong data" in warnings_of(answer)


def test_our_own_stderr_goes_with_its_run_wherever_it_lands(read):
    hello = "[0] {}_test: back end hccl (HCCL 8.1, Ascend910B3), {} ranks on 2 nodes\n".format
    banner, table = LOGS["hccl"].split("\n", 1)
    stamp = f"2026-01-31T08:00:00.250Z size {ROWS[0][0]}: 30.49 us, 34.39 GB/s\n"
    floor = "Error: [--min-bandwidth] size 16777216 reached 89.35 GB/s, below the floor of 90 GB/s\n"
    first = hello("reduce", 4) + LOGS["hccl"] + stamp + floor
    second = f"{banner}\n{hello('all_gather', 16)}{table}"
    runs = read(first + second + hello("scatter", 8) + "Error: rank 3 on node-b: out of memory\n")["runs"]
    assert [(run["collective"], run["rank_count"], run["outcome"]) for run in runs] == [
        ("reduce", 4, "too_slow"),
        ("all_gather", 16, "passed"),
        ("scatter", 8, "backend_error"),
    ]
    assert [run["rows"][0]["at"] for run in runs[:2]] == ["2026-01-31T08:00:00.250Z", None]


def test_a_log_of_return_codes_has_no_figures(read):
    errors = "hccl interface return err ./common/src/hccl_test_common.cc:503, retcode: 7\n" * 8
    answer = read(LOGS["hccl"].splitlines(keepends=True)[0] + errors)
    (run,) = answer["runs"]
    assert (run["outcome"], run["latency_us"], run["peak_alg_gb_per_s"]) == ("backend_error", None, None)
    assert warnings_of(answer).count("retcode: 7") == 1


@pytest.mark.parametrize(
    ("text", "outcome", "warning"),
    [
        (hccl_log(ROWS, max_bytes=2**25), "unfinished", "line 1: the run stops before its end"),
        (hccl_log(ROWS[:1], max_bytes=2**25), "unfinished", "the run stops before its end"),
        (hccl_log(ROWS, max_bytes=2**25 - 1), "passed", ""),
        (LOGS["hccl"][:-25].replace("\n", "\r\n"), "unfinished", "line 7: a row is cut off"),
        (hccl_log(ROWS, unit=5e8), "passed", "line 6: 161.49 GB/s does not follow"),
        (nccl_log(NCCL_ROWS, footer=None), "unfinished", "stops before its end"),
        (nccl_log(NCCL_ROWS, footer=None)[:-20], "unfinished", "line 13: a row is cut off"),
        (nccl_log([]), "passed", "what cannot be read is left out"),
        (nccl_log(NCCL_ROWS, footer="1 FAILED"), "wrong_data", "wrong data"),
        (LOGS["nccl"].replace("84.8558", "84.8558 FAILED"), "too_slow", "too slow"),
        (nccl_log(["node-a: Test NCCL failure common.cu:1102\n"], footer=None), "backend_error", "cu:1102"),
        (nccl_log(NCCL_ROWS, hosts=["node-a"] * 2), "passed", "not that of all_reduce on 2 ranks"),
    ],
    ids=range(12),
)
def test_how_a_run_ended_is_never_hidden(read, text, outcome, warning):
    answer = read(text)
    assert answer["runs"][0]["outcome"] == outcome
    assert warning in warnings_of(answer)
    assert bool(warning) == bool(answer["warnings"])


@pytest.mark.parametrize("host", ["node-a", "10-0-0-7", "unlisted"])
def test_rows_cut_anywhere_by_nccl_are_joined(read, host):
    listed = [host.replace("unlisted", "node-a")] * 4
    whole = nccl_row(*ROWS[0], wrong=(0, "N/A"))
    chatter = f"{host}:70:81 [0] NCCL INFO 12 coll channels, 2 p2p\n{host}:71:82 [1] NCCL INFO Connected\n"
    cuts = [0] + [cell.end() for cell in re.finditer(r"\S+", whole)][4:]
    table = [whole[:cut] + chatter + whole[cut:] for cut in cuts]
    answer = read(nccl_log(table, hosts=listed), "--strict")
    first, second = answer["runs"]
    assert (measured(first), checks(first)) == ([ROWS[0]] * len(cuts), ["success"] * len(cuts))
    assert (measured(second), checks(second)) == ([(2**20, 33.54)] * len(cuts), [None] * len(cuts))


def test_each_type_operation_and_placement_is_a_run(read):
    table = [*NCCL_ROWS, nccl_row(*ROWS[0], kind="half", op="max", wrong=(0, "1.2e+06"))]
    runs = read(nccl_log(table, footer="1 FAILED"))["runs"]
    assert [(run["title"], run["row_count"], run["outcome"]) for run in runs] == [
        ("all_reduce fp32 sum", 5, "passed"),
        ("all_reduce fp32 sum, in place", 5, "passed"),
        ("all_reduce fp16 max", 1, "passed"),
        ("all_reduce fp16 max, in place", 1, "wrong_data"),
    ]
    assert (runs[0]["node_count"], runs[0]["hardware"]) == (2, "NVIDIA H100")


def test_columns_are_mapped_by_the_header(read):
    extra = "  i_min  i_max  i_p99  i_cv%"
    rows = [
        re.sub(r"(\.\d\d +0)\b", r"\1  1.0  2.0  3.0  4.0", row[:-1]) + "  2026-01-31 08:00:00\n"
        for row in NCCL_ROWS
    ]
    text = nccl_log(rows).replace("#wrong", "#wrong" + extra).replace("i_cv%\n", "i_cv%  timestamp\n")
    assert [run["rows"] for run in read(text, "--strict")["runs"]] == [
        run["rows"] for run in read(LOGS["nccl"])["runs"]
    ]


@pytest.mark.parametrize(
    ("footer", "check", "outcome"), [("0 OK", "success", "passed"), ("2 FAILED", None, "wrong_data")]
)
def test_an_old_logs_deviations_are_judged_by_its_footer(read, footer, check, outcome):
    table = [nccl_row(*row, wrong=("1e-06", "0e+00")) for row in ROWS]
    run = read(nccl_log(table, footer=footer).replace("#wrong", "error"))["runs"][0]
    assert (checks(run), run["outcome"]) == ([check] * 5, outcome)


@pytest.mark.parametrize(
    ("columns", "collective"),
    [
        ({}, "all_reduce"),
        ({"root": 0, "factor": 1}, "reduce"),
        ({"root": 0, "factor": 1, "op": "none"}, "broadcast"),
        ({"blocks": 4, "factor": 0.75}, "reduce_scatter"),
        ({"blocks": 4, "factor": 0.75, "op": "none", "wrong": (0, "N/A")}, "alltoall"),
        ({"blocks": 4, "factor": 0.75, "op": "none"}, None),
    ],
)
def test_the_columns_tell_the_collective_where_they_can(read, columns, collective):
    run = read(nccl_log([nccl_row(*row, **columns) for row in ROWS], program=None), "--strict")["runs"][0]
    assert run["collective"] == collective
    assert run["peak_bus_gb_per_s"] / run["peak_alg_gb_per_s"] == pytest.approx(
        columns.get("factor", 1.5), rel=1e-3
    )


def test_damaged_logs_never_crash(ringside, tmp_path):
    chance = random.Random(5)
    scraps = [
        "",
        "|",
        "\n",
        "#",
        "[",
        "[0]",
        "\033[",
        ":",
        "-1",
        "0",
        "nan",
        "1e99",
        "9" * 19,
        "h:1:1 NCCL INFO",
    ]
    for index in range(400):
        words = re.split(r"(\s+)", chance.choice(list(LOGS.values())))
        for _ in range(chance.randint(1, 12)):
            words[chance.randrange(len(words))] = chance.choice(scraps + words[::9])
        save(tmp_path / ("new", "old")[index % 2] / f"{index}.log", "".join(words))
    assert (
        len(ringside.json("bandwidth", tmp_path / "new", "--baseline", tmp_path / "old")["comparisons"]) > 150
    )
    ringside.run("bandwidth", tmp_path / "new", "--baseline", tmp_path / "old", "--sizes")
