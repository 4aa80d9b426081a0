import gzip
import json
import random
import re
from decimal import Decimal

import pytest

from tests.support.ascend import Work, covered
from tests.support.kineto import Trace, call, plain
from tests.support.programs import notes_of, pick, rows_of, warnings_of

MAIN = "computing", "comm_not_overlapped"
SEND_RECV = "ncclDevKernel_SendRecv(ncclDevComm*)"
GROUPS = [
    ("0", "default_pg", [0, 1, 2, 3]),
    ("1", "PIPELINE_MODEL_PARALLEL_GROUP", [0, 2]),
    ("2", "mesh_cp", [0, 1]),
]
DLRM = [
    (1034, 5537),
    (1246, 11056),
    (1068, 3217),
    (1240, 9450),
    (1126, 6550),
    (1041, 6211),
    (1051, 3289),
    (1059, 1580),
]
PUBLISHED = {
    "dlrm-8rank": {(rank, 10): figures for rank, figures in enumerate(DLRM)},
    "nccl-metadata": {
        (0, 4): (38506.406, 10163.762),
        (0, 5): (38429.422, 10539.609),
        (0, 6): (38720.019, 18856.097),
    },
    "amd-rocm6": {(0, 1): (110.881, 0), (0, 2): (0, 0)},
}
REPORTED = [
    "ascend-string-ts",
    "base-time-last",
    "control-bytes",
    "last-step",
    "nccl-kernel-names",
    "no-gpu-events",
    "no-rank",
    "sendrecv-no-group",
    "unescaped-quotes",
    "warmup-kernels",
]


@pytest.mark.parametrize("name", PUBLISHED)
def test_real_traces_give_the_published_figures(ringside, data, name):
    assert {key: pick(row, *MAIN) for key, row in ringside.rows(data / "kineto" / name).items()} == PUBLISHED[
        name
    ]


def strictly_parsed(path):
    events = json.loads(gzip.decompress(path.read_bytes()), parse_float=Decimal)["traceEvents"]
    return [event for event in events if event["ph"] == "X"]


def as_work(events):
    return [Work("", 0, int(event["ts"] * 1000), int(event["dur"] * 1000)) for event in events]


def length(events):
    total = end = 0
    for work in sorted(as_work(events), key=lambda work: work.start):
        total += max(work.start + work.duration - max(work.start, end), 0)
        end = max(end, work.start + work.duration)
    return total / 1000


@pytest.mark.parametrize("name", ["legacy-2021", "amd-hipgraph", "uneven-stages"])
def test_other_real_traces_agree_with_a_plain_reading(ringside, data, name):
    path = sorted((data / "kineto" / name).glob("*.gz"))[0]
    events = strictly_parsed(path)
    launches = {e["args"]["correlation"]: e["ts"] for e in events if e["cat"] in ("Runtime", "cuda_runtime")}
    marks = {int(e["name"][13:]): e for e in events if e["name"].startswith("ProfilerStep#")}
    rows = ringside.rows(path)
    assert [step for _, step in rows] == (sorted(marks) or [None])
    for (_, step), row in rows.items():
        kernels = [e for e in events if e["cat"].lower() == "kernel"]
        if marks:
            start, end = marks[step]["ts"], marks[step]["ts"] + marks[step]["dur"]
            kernels = [e for e in kernels if start <= launches[e["args"]["correlation"]] < end]
        computing = length(e for e in kernels if not e["name"].startswith("nccl"))
        assert pick(row, *MAIN) == pytest.approx((computing, length(kernels) - computing), abs=1e-6)
        receives = length(e for e in kernels if e["args"].get("Collective name") == "recv")
        assert row["bubble_us"] == pytest.approx(receives, abs=1e-6)


@pytest.mark.parametrize("name", REPORTED)
def test_reported_cases_give_their_expected_figures(ringside, data, name):
    expected, rank = {}, None
    for line in (data / "reported" / name / "expected.txt").read_text().splitlines():
        if found := re.search(r"rank (\d+), step", line):
            rank = int(found[1])
        if found := re.search(
            r"step (\d+): computing ([\d.]+) us, communication not overlapped ([\d.]+) us", line
        ):
            expected[rank, int(found[1])] = float(found[2]), float(found[3])
        if found := re.search(r"step (\d+): computing and communication unknown", line):
            expected[rank, int(found[1])] = None, None
    assert expected
    assert {key: pick(row, *MAIN) for key, row in ringside.rows(data / "reported" / name).items()} == expected


def test_reported_cases_have_their_other_traits(ringside, data):
    cases = data / "reported"
    idle = ringside.json("summary", cases / "no-gpu-events")
    assert "no GPU activity was recorded" in warnings_of(idle)
    assert (idle["breakdown"][0]["computing_ratio"], idle["advice"]) == (None, [])
    assert "rank 0 is assumed" in warnings_of(ringside.json("summary", cases / "no-rank"))
    assert "2 repaired, 0 lost" in warnings_of(ringside.json("summary", cases / "unescaped-quotes"))
    assert ringside.rows(cases / "warmup-kernels")[0, 3]["free_us"] == 0
    assert ringside.json("ops", cases / "ascend-string-ts")["origin_ns"] == "1760000000000100130"
    assert len(ringside.json("ops", cases / "nccl-kernel-names")["communication"]) == 3
    origins = {ringside.json("ops", cases / "base-time-last", "--rank", rank)["origin_ns"] for rank in (0, 1)}
    assert origins == {"1759300074001100000"}
    (group,) = ringside.json("groups", cases / "sendrecv-no-group")["groups"]
    assert (group["collectives"], ringside.links(cases / "sendrecv-no-group")) == (2, {})


def test_gloo_runs_on_the_host(ringside, data):
    profile = data / "kineto/gloo-slow-rank2"
    summary = ringside.json("summary", profile, "--strict")
    events = strictly_parsed(sorted(profile.glob("*.gz"))[0])
    mark = next(e for e in events if e["name"] == "ProfilerStep#3")
    calls = as_work(
        e for e in events if e["name"].startswith("gloo:") and 0 <= e["ts"] - mark["ts"] < mark["dur"]
    )
    row = rows_of(summary)[0, 3]
    assert sum(pick(row, "comm_overlapped", "comm_not_overlapped")) == pytest.approx(covered(calls) / 1000)
    assert row["total_us"] == float(mark["dur"])
    assert {
        (a["metric"], a["min_rank" if a["metric"] != "free" else "max_rank"]) for a in summary["advice"]
    } == {
        ("comm_not_overlapped", 2),
        ("free", 2),
    }
    assert {key: link["bytes"] for key, link in ringside.links(profile).items()} == {
        (0, 2, None): 16384,
        (1, 3, None): 16384,
    }
    groups = ringside.json("groups", profile)["groups"]
    assert [(g["kind"], g["ranks"], g["cross_host"], g["collectives"]) for g in groups[:2]] == [
        ("dp", [0, 2], False, None),
        ("dp", [1, 3], False, None),
    ]


def test_missing_ranks_are_counted(ringside, data):
    assert "299 of 300 ranks are missing" in warnings_of(
        ringside.json("summary", data / "kineto/gloo-rank34")
    )


def test_an_empty_step_stays_out_of_the_mean(ringside, data):
    (rank,) = ringside.json("summary", data / "kineto/amd-rocm6")["ranks"]
    assert (rank["step_count"], rank["computing_us"]) == (1, 110.881)


def test_stages_come_from_the_pipeline_groups(ringside, data):
    summary = ringside.json("summary", data / "kineto/uneven-stages", "--strict")
    assert [stage["ranks"] for stage in summary["stages"]] == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert summary["advice"] == []


def test_all_to_all_is_no_bubble(ringside, data):
    assert {row["bubble_us"] for row in ringside.rows(data / "kineto/dlrm-8rank").values()} == {0}
    ops = ringside.json(
        "ops", data / "kineto/dlrm-8rank", "--rank", 0, "--group-by", "type", "--order-by", "count"
    )
    assert [(op["type"], op["count"]) for op in ops["communication"]] == [
        ("all_to_all", 5),
        ("all_reduce", 3),
    ]


@pytest.mark.parametrize(
    ("args", "calls", "bubble"),
    [
        (call("recv", "1"), [], 200),
        (call("send", "1"), [], 0),
        (call("recv", "2"), [], 0),
        (call("all_to_allv", "0"), [], 0),
        (call("recv", "0"), [], None),
        ({}, [], None),
        ({}, [call("send", "1"), call("recv", "1")], 200),
        ({}, [call("send", "1"), call("send", "1")], 0),
        ({}, [call("send", "2"), call("recv", "2")], 0),
    ],
)
def test_bubble_is_known_only_where_the_trace_tells(ringside, tmp_path, args, calls, bubble):
    trace = (
        Trace(0, 4, groups=GROUPS).step(1, 0).kernel("gemm", 10, 90).kernel(SEND_RECV, 100, 200, args=args)
    )
    for number, record in enumerate(calls):
        trace.add("cpu_op", "record_param_comms", 50 + number * 10, 5, record)
    row = ringside.rows(trace.write(tmp_path / "a.json"))[0, 1]
    assert pick(row, "bubble", "stage") == (bubble, None if bubble is None else 290 - bubble)


@pytest.mark.parametrize(
    ("name", "options", "communicates"),
    [
        ("void rcclGenericKernel<2, true>(ncclDevComm*)", [], True),
        ("mscclKernel_Sum_half", [], True),
        ("NCCLAllReduceKernel", [], True),
        ("__amd_rocclr_fillBufferAligned", [], False),
        ("void dpsk::ep::internode::dispatch<1>", [], False),
        (
            "void dpsk::ep::internode::dispatch<1>",
            ["--comm-pattern", "x", "--comm-pattern", "dpsk::EP"],
            True,
        ),
        ("void dpsk::ep::internode::combine<1>", ["--comm-pattern", "*ep::*dispatch|ep::.*combine"], True),
        ("combine_ep::kernel", ["--comm-pattern", "ep::*combine"], False),
    ],
)
def test_which_kernels_communicate(ringside, tmp_path, name, options, communicates):
    path = Trace().step(1, 0).kernel(name, 10, 50, launcher="cuda_driver").write(tmp_path / "a.json")
    assert pick(ringside.rows(path, *options)[0, 1], *MAIN) == ((0, 50) if communicates else (50, 0))


@pytest.mark.parametrize("layout", [{"indent": 4}, {"separators": (",", ":")}, {"sort_keys": True}])
def test_layout_and_key_order_do_not_matter(ringside, data, tmp_path, layout):
    original = sorted((data / "kineto/dlrm-8rank").glob("*.gz"))[1]
    trace = json.loads(gzip.decompress(original.read_bytes()))
    trace = {"traceEvents": trace.pop("traceEvents")[::-1], **trace}
    (tmp_path / "train").write_text(json.dumps(trace, **layout))
    assert ringside.rows(tmp_path) == ringside.rows(original)


def test_a_trace_of_the_cpu_alone_is_read_whatever_comes_first(ringside, tmp_path):
    trace = Trace(None).step(1, 0).add("cpu_op", "aten::linear", 10, 100).add("cpu_op", "aten::mm", 20, 50)
    trace.add("user_annotation", "gloo:all_reduce", 60, 300, tid=2).add(
        "cpu_op", "aten::copy_", 200, 50, tid=2
    )
    assert pick(ringside.rows(trace.write(tmp_path / "a.json"))[0, 1], *MAIN, "free") == (100, 250, 650)


@pytest.mark.parametrize(
    ("args", "ranks"),
    [
        ({"Process Group Ranks": "[1, 5, 9]", "Group size": 3}, [1, 5, 9]),
        ({"Process Group Ranks": "[1, 3, 5, ..., 63]", "Group size": 32}, list(range(1, 64, 2))),
        (
            {
                "Process Group Ranks": "[1, 3, ...]",
                "Group size": 32,
                "Global rank start": 1,
                "Global rank stride": 2,
            },
            list(range(1, 64, 2)),
        ),
        ({"Process Group Ranks": "[1, 3, 5, ..., 99]", "Group size": 32}, [1]),
    ],
)
def test_members_come_from_the_arguments_without_a_group_list(ringside, tmp_path, args, ranks):
    Trace(1, 128).kernel("ncclKernel_AllReduce", 10, 5, args=call("allreduce", "7", **args)).write(
        tmp_path / "a.json"
    )
    assert ringside.json("groups", tmp_path)["groups"][0]["ranks"] == ranks


def test_a_kernel_gets_the_inputs_of_the_operator_that_launched_it(ringside, tmp_path):
    inputs = {"Input Dims": [[2, 3], [], [[4], [5]]], "Input type": ["float", "Scalar", "long int"]}
    trace = Trace().add("cpu_op", "aten::linear", 0, 50).add("cpu_op", "aten::mm", 1, 10, inputs)
    trace.kernel("gemm", 100, 5, launch=5, args={"grid": [4, 2, 1]}).kernel("bias", 110, 1, launch=20)
    gemm, bias = ringside.json("ops", trace.write(tmp_path / "a.json"))["computing"]
    assert [gemm[key] for key in ("type", "input_shapes", "input_data_types", "block_dim")] == [
        "aten::mm",
        "2,3;;[4],[5]",
        "float;Scalar;long int",
        8,
    ]
    assert (bias["type"], bias["wait_us"]) == ("aten::linear", 5)


def test_lost_and_stray_kernels_are_counted(ringside, tmp_path):
    trace = plain().add("kernel", "early", -4000, 900).add("kernel", "unlaunched", 1900, 10)
    trace.events.append({"ph": "X", "cat": "kernel", "name": "lost", "ts": 0, "dur": 0})
    summary = ringside.json("summary", trace.write(tmp_path / "a.json"))
    assert pick(summary["breakdown"][0], *MAIN) == (310, 200)
    assert "the times of 1 kernel were lost" in warnings_of(summary)
    assert {"outside_steps", "unlaunched_kernels"} <= notes_of(summary)


@pytest.mark.parametrize(
    ("old", "new", "warns"),
    [
        (b'"gemm"', b'"ge"mm"', True),
        (b'"gemm"', b'"C:\\users\\_x\\u"', False),
        (b'"gemm"', b'"\x00\x01\n\xff\xc3"', False),
        (b'"device": 0,', b'"Process Group Description": , "device": 0,', True),
        (b'"device": 0,', b'"note": "a "b" c", "device": 0,', True),
        (b'"traceEvents"', b'"INFO": ["said "hi", "bye""], "traceEvents"', False),
        (b'"dur": 300', b'"extra": NaN, "dur": 300', False),
    ],
)
def test_known_damage_costs_no_kernel(ringside, tmp_path, old, new, warns):
    text = plain().text().encode()
    assert old in text
    (tmp_path / "a.json").write_bytes(text.replace(old, new))
    summary = ringside.json("summary", tmp_path)
    assert (pick(summary["breakdown"][0], *MAIN), bool(summary["warnings"])) == ((300, 200), warns)
    assert len(ringside.json("ops", tmp_path)["computing"]) == 1


def test_an_event_past_repair_is_counted_as_lost(ringside, tmp_path):
    (tmp_path / "a.json").write_text(plain().text().replace('"dur": 300', '"dur" 300 ?'))
    summary = ringside.json("summary", tmp_path)
    assert pick(summary["breakdown"][0], *MAIN) == (0, 200)
    assert re.search(r"a.json: byte \d+: damaged events: 0 repaired, 1 or more lost", warnings_of(summary))


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_cut_off_trace_gives_its_complete_events(ringside, tmp_path, compress):
    trace = plain().step(2, 2000)
    for number in range(3000):
        trace.add("python_function", f"frame{number}", number, 1)
    whole = compress(trace.kernel("gemm", 2100, 50).text().encode())
    (tmp_path / "a.json").write_bytes(whole[: len(whole) * 2 // 3])
    summary = ringside.json("summary", tmp_path)
    assert [pick(row, *MAIN) for row in summary["breakdown"]] == [(300, 200), (None, None)]
    assert re.search(r"a.json: byte \d+: the (file ends early|gzip data is cut off)", warnings_of(summary))


def test_a_pattern_that_matches_nothing_is_pointed_out(ringside, tmp_path):
    path = plain().write(tmp_path / "a.json")
    notes = ringside.json("summary", path, "--comm-pattern", "gemm", "--comm-pattern", "deep_ep")["notes"]
    assert [note["message"].split()[1] for note in notes] == ['"deep_ep"']


def test_without_steps_preparing_counts_from_the_first_operator(ringside, tmp_path):
    trace = Trace(deviceProperties=[{"id": 0}]).kernel("gemm", 100, 5).add("cpu_op", "aten::mm", 30, 70)
    assert ringside.rows(trace.write(tmp_path / "a.json"))[0, None]["preparing_us"] == 70


def test_a_step_without_a_time_is_not_dropped_silently(ringside, tmp_path):
    trace = plain().step(2, 2000, None)
    assert "1 event with no usable time" in warnings_of(
        ringside.json("summary", trace.write(tmp_path / "a.json"))
    )


def test_waiting_for_a_functional_collective_is_no_computing(ringside, tmp_path):
    trace = Trace(backend="gloo").step(1, 0).add("user_annotation", "gloo:all_reduce", 10, 500, tid=2)
    trace.add("cpu_op", "_c10d_functional::wait_tensor", 20, 500).add("cpu_op", "aten::mm", 600, 40)
    assert pick(ringside.rows(trace.write(tmp_path / "a.json"))[0, 1], *MAIN) == (40, 500)


@pytest.mark.parametrize("seed", range(8))
def test_kernels_find_their_launches_in_any_order(ringside, tmp_path, seed):
    trace = Trace().step(1, 0).step(2, 1000)
    for number in range(6):
        trace.kernel("gemm", 1500 + number * 50, 2**number, launch=900 + number * 30)
    trace.add("cuda_runtime", "cudaGraphLaunch", 950, 1, {"correlation": 77})
    for number in range(3):
        trace.add("kernel", "graph", 2100 + number * 200, 100, {"correlation": 77})
    if seed:
        random.Random(seed).shuffle(trace.events)
    rows = ringside.rows(trace.write(tmp_path / "a.json"))
    assert [row["computing_us"] for row in rows.values()] == [1 + 2 + 4 + 8 + 300, 16 + 32]


@pytest.mark.parametrize(
    ("spelling", "width"),
    [
        ("c10::Float4_e2m1fn_x2", 1),
        ("short unsigned int", 2),
        ("unsigned int", 4),
        ("c10::complex<c10::Half>", 4),
        ("long unsigned int", 8),
        ("c10::complex<float>", 8),
        ("c10::complex<double>", 16),
    ],
)
def test_types_as_pytorch_spells_them(ringside, tmp_path, spelling, width):
    for rank in 0, 1:
        args = call("allreduce", "0", 10, dtype=spelling, **{"Group size": 2})
        Trace(rank, 2).kernel("ncclKernel_AllReduce", 10, 5, args=args).write(tmp_path / f"{rank}.json")
    assert ringside.json("comm", tmp_path)["groups"][0]["bytes"] == 10 * width
