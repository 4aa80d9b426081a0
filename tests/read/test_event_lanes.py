"""A rank's lanes, seen through `export`, against the files as Python reads them."""

import gzip
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.serve.server import serve, start  # noqa: F401 (fixtures)
from tests.support.ascend import EPOCH, OUTPUT, Capture, Task, Work, read_csv, run_sql
from tests.support.chrome import load, ns
from tests.support.kineto import START, Trace, call, plain
from tests.support.programs import notes_of, warnings_of

RANK0 = f"rank0_ascend_pt/{OUTPUT}"
OVERLAP = ["Computing", "Communication", "Communication not overlapped", "Free"]


def tally(events, base=0):
    return Counter((e["name"], base + ns(e["ts"]), ns(e["dur"])) for e in events if e["ph"] == "X")


def assert_overlap_is_the_summarys(exported, row, rank=0, within=0):
    figures = [row[f"{name}_us"] for name in ("computing", "comm_overlapped", "comm_not_overlapped", "free")]
    figures[1] += figures[2]
    assert [exported.total(lane, rank) / 1e3 for lane in OVERLAP] == pytest.approx(figures, abs=within + 1e-6)


def longest_wait(exported):
    return max((s for s in exported.of("plane") if s.name == "Notify_Wait"), key=lambda s: s.duration)


def test_a_real_ascend_trace(export, data):
    profile = data / "ascend/pair-text-level1"
    exported = export(profile, "--ranks", 0)
    events = load((profile / RANK0 / "trace_view.json").read_text())
    names = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}

    def within(process):
        return [e for e in events if names.get(e["pid"]) == process and e["ph"] == "X"]

    for kind, process in [
        ("host", "Python"),
        ("runtime", "CANN"),
        ("stream", "Ascend Hardware"),
        ("overlap", "Overlap Analysis"),
    ]:
        assert exported.tally(kind) == tally(within(process))
    for plane in range(8):
        tasks = [s for s in exported.of("plane") if s.lane.startswith(f"Plane {plane} ")]
        assert Counter((s.name, s.start, s.duration) for s in tasks) == tally(
            e for e in within("HCCL") if e["tid"] == plane + 1
        )
    samples = Counter(sample for lane in exported.counters.values() for sample in lane)
    assert samples == Counter(
        (ns(e["ts"]), float(value))
        for e in events
        if e["ph"] == "C"
        for key, value in e["args"].items()
        if key != "acc_id"
    )
    assert (0, "HBM 0/Read (MB/s)") in exported.counters

    ops = load((profile / RANK0 / "communication.json").read_text())["step50"]["collective"]
    assert [(s.name, s.start) for s in exported.of("group")] == sorted(
        (name.split("@")[0], ns(op["Communication Time Info"]["Start Timestamp(us)"]))
        for name, op in ops.items()
        if "@" in name
    )
    assert longest_wait(exported).details["Waits for rank"] == "5"
    assert (
        next(s for s in exported.of("stream") if s.name == "trans_TransData_0").details["Input shapes"]
        == "32,3,224,224"
    )

    ends = {(e["ph"], e["id"]): ns(e["ts"]) for e in events if e.get("cat") == "async_npu"}
    callers = {ends["f", i]: ends["s", i] for phase, i in ends if phase == "f"}
    before = {target: source for source, target in exported.flows}
    kernels = [s for s in exported.of("stream") if "Core" in s.details]
    assert len(kernels) > 180
    for kernel in kernels:
        source = before[kernel] if before[kernel].kind == "host" else before.get(before[kernel])
        assert source.start == callers[kernel.start]
    assert all(s in before for s in exported.of("group"))


def test_a_real_database(export, ringside, data):
    profile = data / "ascend/pair-db-level1"
    exported = export(profile, "--ranks", 0)
    with closing(
        sqlite3.connect(f"file:{profile / RANK0}/ascend_pytorch_profiler_0.db?immutable=1", uri=True)
    ) as db:
        db.execute("ATTACH ? AS figures", [f"file:{profile / RANK0}/analysis.db?immutable=1"])

        def spans(name, tables):
            text = f"(SELECT value FROM STRING_IDS WHERE id = {name})"
            return Counter(db.execute(f"SELECT {text}, startNs + 0, endNs - startNs FROM {tables}"))

        starts = sorted(t for (t,) in db.execute("SELECT start_timestamp FROM CommAnalyzerTime"))
        assert [s.start for s in exported.of("group")] == [ns(t) for t in starts]
        shift = exported.of("host")[0].start - min(start for _, start, _ in spans("name", "PYTORCH_API"))
        assert 13_000 < shift < 14_000
        assert "timeline_shifted" in notes_of(exported.report)
        for kind, expected in {
            "host": spans("name", "PYTORCH_API"),
            "runtime": spans("name", "CANN_API"),
            "stream": spans(
                "IFNULL(c.name, TASK.taskType)", "TASK LEFT JOIN COMPUTE_TASK_INFO c USING (globalTaskId)"
            ),
            "plane": spans("c.taskType", "TASK JOIN COMMUNICATION_TASK_INFO c USING (globalTaskId)"),
        }.items():
            assert exported.tally(kind, shift=shift) == expected
        frequencies = db.execute(
            "SELECT timestampNs + ?, freq FROM AICORE_FREQ ORDER BY 1", [shift]
        ).fetchall()
        launches = set(
            db.execute("SELECT c.startNs, t.startNs FROM CANN_API c JOIN TASK t USING (connectionId)")
        )
    assert exported.counters[0, "AI Core frequency (MHz)"] == frequencies
    arrows = {
        (a.start - shift, b.start - shift)
        for a, b in exported.flows
        if (a.kind, b.kind) == ("runtime", "stream")
    }
    assert len(arrows) > 100
    assert arrows <= launches
    assert longest_wait(exported).details["Waits for rank"] == "6"
    assert (
        next(s for s in exported.of("host") if s.name == "aten::conv2d")
        .details["Input shapes"]
        .startswith("32,3,224,224;")
    )
    assert_overlap_is_the_summarys(exported, ringside.rows(profile)[0, 50], within=1)


def test_real_pytorch_traces(export, ringside, data):
    profile = data / "kineto/dlrm-8rank"
    exported, rows = export(profile, "--ranks", "0,6"), ringside.rows(profile)
    for rank in 0, 6:
        trace = load(gzip.decompress(next(profile.glob(f"worker{rank}_*")).read_bytes()))
        spans = [e for e in trace["traceEvents"] if e["ph"] == "X"]
        host, runtime, device = (
            [e for e in spans if e["cat"] in categories]
            for categories in (
                ["cpu_op", "user_annotation"],
                ["cuda_runtime"],
                ["kernel", "gpu_memcpy", "gpu_memset"],
            )
        )
        assert [exported.tally(kind, rank) for kind in ("host", "runtime", "stream")] == [
            *map(tally, (host, runtime, device))
        ]
        assert exported.tally("group", rank) == tally(e for e in device if e["name"].startswith("nccl"))
        launches = {e["args"]["correlation"]: ns(e["ts"]) for e in runtime}
        assert Counter(
            (a.start, b.start) for a, b in exported.flows if (b.kind, b.rank) == ("stream", rank)
        ) == Counter((launches[e["args"]["correlation"]], ns(e["ts"])) for e in device)
        assert_overlap_is_the_summarys(exported, rows[rank, 10], rank)
    assert exported.lanes()[4:] == [
        "Stream 7",
        "Stream 22",
        "Stream 24",
        "Stream 84",
        *OVERLAP,
        "No group recorded",
    ]


def test_work_on_the_cpu_has_overlap_lanes(export, ringside, data):
    profile = data / "kineto/gloo-slow-rank2"
    exported = export(profile, "--ranks", 2)
    computing = sum(row["computing_us"] for (rank, _), row in ringside.rows(profile).items() if rank == 2)
    assert exported.total("Computing", 2) / 1e3 == pytest.approx(computing)
    assert {s.name[:5] for s in exported.of("group", 2)} == {"gloo:"}
    assert not exported.of("stream", 2)


@pytest.mark.parametrize("form", ["ascend-text", "ascend-db", "kineto"])
def test_simulated_jobs(export, ringside, simulate, form):
    job, _ = simulate(
        f"--format {form} --strategy tp=2,dp=2 --steps 1 --layers 1 --micro-batches 1 --overlap"
    )
    exported = export(job, "--ranks", 3)
    assert_overlap_is_the_summarys(exported, ringside.rows(job)[3, 1], rank=3, within=5)
    assert {s.lane.split()[1] for s in exported.of("group", 3)} == {"tp", "dp_cp", "world"}
    assert {target for _, target in exported.flows} >= set(exported.of("group", 3))
    assert bool(exported.of("plane", 3)) == (form != "kineto")
    for task in exported.of("plane", 3):
        peer = task.details.get("Waits for rank") or task.details["Peer rank"]
        assert peer in {"tp": "23", "dp_cp": "13", "world": "0123"}[task.lane.split()[3]]


def test_a_cut_off_ascend_trace_gives_its_whole_events(export, copy):
    profile = copy("ascend/pair-text-level1", without=["rank1*"])
    path = profile / RANK0 / "trace_view.json"
    whole, text = export(profile), path.read_text()
    cut = text.index('}, {"name": "Notify_Wait"', text.index('"Notify_Wait"') + 20_000) + 1
    path.write_text(text[: cut + 20])
    exported = export(profile)
    events = [e for e in load(text[:cut] + "]") if e["ph"] == "X"]
    assert f"the {len(load(text[:cut] + ']'))} complete events" in warnings_of(exported.report)
    assert warnings_of(exported.report).count("ends early") == 1
    assert exported.tally("plane") == tally(e for e in events if "dst rank" in e.get("args", {}))
    assert exported.tally("host") == tally(e for e in events if "cat" in e)
    assert [s.start for s in exported.of("group")] == [s.start for s in whole.of("group")]
    assert 0 < len(exported.of("stream", lane="Kernels")) < len(whole.of("overlap", lane="Computing"))
    assert exported.total("Computing") == pytest.approx(whole.total("Computing"), abs=500)
    assert exported.of("overlap", lane="Free")
    (profile / RANK0 / "kernel_details.csv").unlink()
    assert not export(profile).of("overlap", lane="Free"), "lost kernels are no free time"


@pytest.mark.parametrize("remains", [None, "", "[]"])
def test_without_a_trace_the_tables_give_lanes(export, ringside, copy, remains):
    profile = copy("ascend/pair-text-level1", without=["rank1*", "trace_view.json"])
    if remains is not None:
        (profile / RANK0 / "trace_view.json").write_text(remains)
    exported = export(profile)
    header, *rows = read_csv(profile / RANK0 / "kernel_details.csv")
    rows = [dict(zip(header, row)) for row in rows]
    assert exported.tally("stream") == Counter(
        (row["Name"], ns(row["Start Time(us)"].strip()), ns(row["Duration(us)"]))
        for row in rows
        if row["Accelerator Core"] != "HCCL"
    )
    assert_overlap_is_the_summarys(exported, ringside.rows(profile)[0, 50], within=1)
    assert "no_trace" in notes_of(exported.report)
    assert ("trace_view.json" in warnings_of(exported.report)) == (remains is not None)


def capture(step=1, **more):
    at = step * 10**6
    wait = Task("Notify_Wait", at + 500_000, 80_000, peer=1, plane=1)
    work = [
        Work("MatMul", step, at + 100_000, 300_000, launch=at + 10),
        Work("allReduce", step, at + 500_000, 100_000, launch=at + 20, group="group_name_3", tasks=[wait]),
    ]
    return Capture(
        0, {step: (at, at + 900_000)}, work, {"group_name_3": ("dp", [0, 4])}, end=at + 10**6, **more
    )


def test_operations_alone_give_group_lanes(export, tmp_path):
    exported = export(capture().write(tmp_path / "rank", "metadata", "steps", "communication"))
    assert exported.lanes() == ["Communication", "Group dp (group_name_3)"]
    assert [(s.name[:14], s.start, s.duration) for s in exported.of("group")] == [
        ("hcom_allReduce", EPOCH + 1_500_000, 100_000)
    ]


def test_a_lone_cluster_output_gives_group_lanes(export, tmp_path):
    folder = tmp_path / "cluster_analysis_output"
    folder.mkdir()
    ranks = {
        rank: {"Communication Time Info": {"Start Timestamp(us)": 1000 + rank, "Elapse Time(ms)": 2}}
        for rank in (0, 1)
    }
    ops = {"(0, 1)": {"step1": {"hcom_allGather__097_0_1@5862276114690318097": ranks}}}
    (folder / "cluster_communication.json").write_text(json.dumps(ops))
    exported = export(folder)
    assert exported.tally("group", 1) == {("all_gather", 1_001_000, 2_000_000): 1}
    assert "no_trace" in notes_of(exported.report)


@pytest.mark.parametrize("source", ["trace", "db"])
def test_windows_are_joined_whatever_each_holds(export, tmp_path, source):
    for step, files in (1, source), (2, "kernels" if source == "trace" else source), (3, source):
        capture(step).write(tmp_path / "job" / f"w{step}_ascend_pt", "metadata", files)
    exported = export(tmp_path / "job")
    assert [(s.start - EPOCH) // 10**6 for s in exported.of("stream") if s.name == "MatMul"] == [1, 2, 3]
    assert len(exported.of("group", lane="Group dp (group_name_3)")) == 3
    assert [s.details["Waits for rank"] for s in exported.of("plane")] == ["4"] * (
        2 if source == "trace" else 3
    )
    assert exported.total("Free") == 3 * 100_000


def test_ids_of_different_windows_do_not_link(export, tmp_path):
    for step in 1, 2:
        plain(step=step).write(tmp_path / "job" / f"{step}.json")
    exported = export(tmp_path / "job")
    assert [b.start - a.start for a, b in exported.flows] == [5000] * 6


@pytest.mark.parametrize("source", ["trace", "db", "kernels"])
def test_only_the_ranks_own_device_is_shown(export, tmp_path, source):
    two = capture()
    wait = Task("Notify_Wait", 1_200_000, 5, peer=1)
    two.work += [
        Work("Other", 1, 1_100_000, 10, launch=1_000_010, device=1),
        Work("allGather", 1, 1_200_000, 10, launch=1_000_020, group="group_name_3", tasks=[wait], device=1),
    ]
    exported = export(two.write(tmp_path / "rank", "metadata", source))
    device_work = [s for s in exported.slices if s.kind in ("stream", "group", "plane")]
    assert {s.duration for s in device_work} - {80_000} == {300_000, 100_000}


def test_msprofs_slices_are_one_timeline(export, tmp_path):
    events, folder = capture().trace_events(), tmp_path / "PROF_1" / "mindstudio_profiler_output"
    folder.mkdir(parents=True)
    for number in 0, 1:
        (folder / f"msprof_slice_{number}_20250101000000.json").write_text(json.dumps(events[number::2]))
    exported = export(folder.parent)
    assert [len(exported.of(kind)) for kind in ("host", "runtime", "stream", "group", "plane")] == [1] * 5


def test_a_database_with_lost_times_and_tables(export, tmp_path):
    folder = capture().write(tmp_path / "rank", "metadata", "db")
    run_sql(
        folder / OUTPUT / "ascend_pytorch_profiler_0.db",
        """DROP TABLE CANN_API; DROP TABLE PYTORCH_API;
        INSERT INTO TASK VALUES (9e18, -9e18, 0, 9e18, 77), (NULL, 5, 0, -1, 78);
        CREATE TABLE NETDEV_STATS(timestampNs, macRxPfcPkt);
        INSERT INTO NETDEV_STATS SELECT startNs, 3 FROM STEP_TIME;""",
    )
    exported = export(folder)
    assert "2 events with no usable time" in warnings_of(exported.report)
    assert exported.counters == {(0, "Port PFC frames received"): [(EPOCH + 10**6, 3)]}
    assert exported.total("Computing") == 300_000


@pytest.mark.parametrize("longest", [3, 40, 2000])
def test_overlapping_events_are_all_kept_in_rows(export, serve, tmp_path, longest):  # noqa: F811
    chance, trace = random.Random(longest), Trace()
    for number in range(600):
        trace.add("kernel", f"k{number}", chance.randrange(1000), chance.randrange(longest), tid=7)
    path = trace.write(tmp_path / "rank0.json")
    assert export(path).tally("stream") == tally(trace.events)

    server = serve(path)
    lanes = server.ask("timeline/lanes", rank=0)
    view = {"from_us": lanes["start_us"] - 1, "to_us": lanes["start_us"] + 4000, "pixels": 8192}
    placed = []
    for row, items in enumerate(
        server.ask("timeline/spans", lanes=lanes["lanes"][0]["lane"], **view)["lanes"][0]["rows"]
    ):
        spans = [(s, s + d) for s, d in zip(items["spans"][::3], items["spans"][1::3]) if d]
        assert all(a[1] <= b[0] for a, b in zip(spans, spans[1:]))
        placed += [(row, *span) for span in spans]
    assert len(placed) == sum(e["dur"] > 0 for e in trace.events)


def test_staggered_events_need_only_as_many_rows_as_overlap(serve, tmp_path):  # noqa: F811
    trace = Trace()
    for number in range(1000):
        trace.add("kernel", "short", number * 2, 3, tid=7).add("kernel", "long", number, 100, tid=8)
    lanes = serve(trace.write(tmp_path / "rank0.json")).ask("timeline/lanes", rank=0)["lanes"]
    assert [lane["rows"] for lane in lanes[:2]] == [2, 100]


@pytest.mark.parametrize("fault", ["none", "decoys", "damage", "cut"])
def test_reading_in_pieces_changes_nothing(ringside, tmp_path, fault):
    trace = Trace()
    # A list of objects looks like the start of an event to a thread that begins within it.
    filler = [{"a": "x" * 50}] * 40 if fault == "decoys" else "x" * 2400
    for number in range(900):
        trace.kernel(f"k{number % 7}", number * 10, 5 + number % 9, args={"filler": filler})
    text = trace.text()[:-1] + ', "baseTimeNanoseconds": 1000000000000000000}'
    if fault == "damage":
        text = text.replace('"k3"', '"k"3"').replace('"name": "k5", ', '"name": [}')
    (tmp_path / "rank0.json").write_text(text[: len(text) * 9 // 10 if fault == "cut" else None])
    results = []
    for threads in 1, 2, 4:
        options = "--to", "perfetto", "-o", tmp_path / "out.json", "--threads", threads
        report = ringside.json("export", tmp_path / "rank0.json", *options)
        results.append((report, (tmp_path / "out.json").read_bytes()))
    assert results[0] == results[1] == results[2]
    assert len(report["warnings"]) == (fault in ("damage", "cut"))
    kernels = results[0][1].count(b'"cat":"stream"')
    assert 800 < kernels < 820 if fault == "cut" else kernels == 900 - 128 * (fault == "damage")


def test_details_counters_and_the_base_time(export, tmp_path):
    trace = Trace(groups=[("5", "tp", [0])], baseTimeNanoseconds=10**18)
    trace.add(
        "cpu_op",
        "op",
        0,
        50,
        {"External id": 4, "Input Dims": [[2, 3]], "Call stack": "a\tb\r\nc" + "x" * 5000},
    )
    trace.kernel("fused", 100, 0, launch=10, args={"grid": [1, 2, 3], **call("allreduce", "5")})
    totals = {"Device Id": 2, "Addr": 9, "Total Allocated": 512, "Total Reserved": 2048}
    trace.events.append({"ph": "i", "name": "[memory]", "ts": START, "args": totals})
    trace.events.append({"ph": "C", "name": "Power", "ts": START, "args": {"W": 1.5, "huge": "1e999"}})
    (tmp_path / "rank0.json").write_text(trace.text(indent=2))
    exported = export(tmp_path / "rank0.json")
    details = exported.of("host")[0].details
    assert set(details) == {"Input shapes", "Call stack"}
    assert details["Input shapes"].replace(" ", "") == "[[2,3]]"
    assert details["Call stack"].startswith("a b cx")
    assert details["Call stack"].endswith("x...")
    (op,) = exported.of("group")
    assert (op.name, op.start, op.duration, op.details["Size (bytes)"]) == (
        "fused",
        10**18 + (START + 100) * 1000,
        0,
        "4096",
    )
    assert {name: samples[0][1] for (_, name), samples in exported.counters.items()} == {
        "GPU 2 memory allocated (bytes)": 512,
        "GPU 2 memory reserved (bytes)": 2048,
        "Power (W)": 1.5,
    }


def test_an_operator_is_linked_with_its_launch_and_kernel(serve, tmp_path):  # noqa: F811
    trace = Trace().step(1, 0).add("cpu_op", "outer", 5, 40).add("cpu_op", "inner", 8, 10)
    trace.kernel("gemm", 100, 5, launch=10).add("cuda_runtime", "cudaGetDevice", 9, 1, {"correlation": 77})
    server = serve(trace.write(tmp_path / "rank0.json"))
    kernel = server.ask("timeline/operator", rank=0, name="gemm")["event"]
    found = server.ask("timeline/event", lane=kernel["lane"], row=0, at_us=kernel["start_us"], within_us=1)
    assert [event["name"] for event in found["links"]] == ["inner", "cudaLaunchKernel", "gemm"]


def test_a_pattern_moves_kernels_to_communication(export, tmp_path):
    path = Trace().kernel("gemm", 10, 20).kernel("dispatch", 50, 7).write(tmp_path / "rank0.json")
    exported = export(path, "--comm-pattern", "dispatch")
    assert [exported.total(lane) for lane in OVERLAP] == [20_000, 7000, 7000, 20_000]


def test_a_file_that_now_leads_outside_is_not_opened(serve, tmp_path):  # noqa: F811
    path = plain().write(tmp_path / "served" / "rank0.json")
    server = serve(path.parent)
    path.unlink()
    path.symlink_to(Trace().kernel("secret", 10, 5).write(tmp_path / "elsewhere.json"))
    lanes = server.ask("timeline/lanes", rank=0)
    assert [lane["kind"] for lane in lanes["lanes"]] == ["overlap", "group"]
    assert "outside the given paths" in warnings_of(lanes)


@pytest.mark.parametrize("form", ["ascend", "kineto"])
@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 400), marks=pytest.mark.full)])
def test_hostile_numbers_are_survived(ringside, tmp_path, form, seeds):
    values = [
        0,
        -1,
        2**32 - 1,
        2**63,
        -(2**63),
        4 * 10**15,
        -4 * 10**15,
        4 * 10**18,
        -4 * 10**18,
        10**12,
        1e300,
        "",
        None,
        [],
        {},
    ]
    for seed in seeds:
        chance = random.Random(seed)
        events = capture().trace_events() if form == "ascend" else plain().events
        events = json.loads(json.dumps([*events, {"ph": "C", "ts": 5, "name": "c", "args": {"v": 1}}] * 4))
        for event in chance.choices(events, k=len(events)):
            place = chance.choice([event, event, event.get("args")])
            if isinstance(place, dict) and place:
                place[chance.choice(list(place))] = chance.choice(values)
        document = {"traceEvents": events, "baseTimeNanoseconds": chance.choice(values)}
        path = tmp_path / ("trace_view.json" if form == "ascend" else "rank0.pt.trace.json")
        path.write_text(json.dumps(events if form == "ascend" else document))
        ringside.run("export", path, "--to", "perfetto", "-o", tmp_path / "out.json", code=(0, 1))
    assert load((tmp_path / "out.json").read_text())["traceEvents"]
