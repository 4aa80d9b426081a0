"""What no real sample has: several steps, devices and hosts, RDMA, MindSpore and bare msprof."""

import json
import random
from dataclasses import replace

import pytest

from tests.support.ascend import OUTPUT, Capture, Task, Work, read_csv, write_csv
from tests.support.programs import notes_of, pick, rows_of, warnings_of

FIGURES = "computing", "comm_overlapped", "comm_not_overlapped", "free"
US = 1000


def lagging_device(seed, rank=0):
    """Three steps of overlapping work, which the device runs long after the host has moved on."""
    draw = random.Random(seed).randrange
    capture = Capture(rank, groups={"group_name_1": ("dp", [rank, rank + 8])})
    for step in 3, 4, 5:
        host = (step - 3) * 1000 * US
        capture.marks[step] = host, host + 990 * US
        for number, start in enumerate(random.Random(seed + step).sample(range(900 * US), 20)):
            group = "group_name_1" if number % 4 == 0 else ""
            name = "allReduce" if group else "allreduceAivKernel" if number == 1 else "MatMul"
            capture.work.append(
                Work(name, step, host + 700 * US + start, draw(90 * US), host + draw(500 * US), group)
            )
    return capture


def assert_figures(row, expected, names=FIGURES):
    assert pick(row, *names) == pytest.approx([expected[name] / US for name in names], abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("source", ["steps", "kernels", "trace", "db"])
def test_work_belongs_to_the_step_that_launched_it(ringside, tmp_path, source, seed):
    capture = lagging_device(seed)
    rows = ringside.rows(capture.write(tmp_path / "a", source), "--strict")
    assert list(rows) == [(0, 3), (0, 4), (0, 5)]
    for step in capture.marks:
        assert_figures(rows[0, step], capture.figures(step), FIGURES + ("preparing",) * (source != "kernels"))


def test_a_kernel_table_without_steps_yields_to_the_trace(ringside, tmp_path):
    capture = lagging_device(1)
    table = capture.write(tmp_path / "a", "kernels", "trace") / OUTPUT / "kernel_details.csv"
    write_csv(table, [row[1:] for row in read_csv(table)])
    assert list(ringside.rows(tmp_path)) == [(0, 3), (0, 4), (0, 5)]
    (table.parent / "trace_view.json").unlink()
    assert list(ringside.rows(tmp_path)) == [(0, None)]


@pytest.mark.parametrize("source", ["communication", "kernels", "trace", "db"])
def test_only_pipeline_receives_are_bubble(ringside, tmp_path, source):
    groups = {"group_name_1": ("pp", [0, 2]), "group_name_2": ("cp", [0, 1])}
    kinds = [("receive", 1), ("send", 1), ("batchSendRecv", 1), ("receive", 2), ("batchSendRecv", 2)]
    work = [
        Work(kind, 1, i * 100 * US, 2**i * US, group=f"group_name_{g}") for i, (kind, g) in enumerate(kinds)
    ]
    Capture(0, {1: (0, US)}, [*work, Work("MatMul", 1, 490 * US, 10 * US)], groups).write(
        tmp_path / "a", "metadata", "steps", source
    )
    assert pick(ringside.rows(tmp_path)[0, 1], "bubble", "stage") == (1 + 4, 495)


def test_with_only_a_step_table_the_bubble_is_the_profilers(ringside, tmp_path):
    work = [Work("receive", 1, 0, 7 * US, group="g"), Work("MatMul", 1, 7 * US, 3 * US)]
    summary = ringside.json("summary", Capture(0, {1: (0, 1)}, work).write(tmp_path / "a", "steps"))
    assert pick(summary["breakdown"][0], "bubble", "stage") == (7, 3)
    assert "recorded_bubble" in notes_of(summary)


@pytest.mark.parametrize("source", ["trace", "db"])
@pytest.mark.parametrize(("kind", "time"), [("allReduce", 60), ("send", 40)])
def test_an_rdma_transfer_lasts_until_it_is_acknowledged(ringside, tmp_path, source, kind, time):
    steps = [
        ("RDMASend", 3000),
        ("RDMASend", 1000),
        *[("RDMASend", 4), ("Notify_Wait", 0)] * 2,
        ("RDMASend", 500),
    ]
    tasks = [Task(name, i * 10 * US, 10 * US, 1, size, "ROCE") for i, (name, size) in enumerate(steps)]
    tasks += [Task("Memcpy", 0, 5 * US, 2, 700, "HCCS_SW", 1), Task("Memcpy", 9 * US, US, 0, 9, "ON_CHIP", 1)]
    work = [Work(kind, 1, 0, 80 * US, group="group_name_1", tasks=tasks), Work("MatMul", 1, 90 * US, US)]
    Capture(4, {1: (0, US)}, work, {"group_name_1": ("dp", [4, 12, 5])}).write(
        tmp_path / "a", "metadata", source
    )
    links = {key: (link["bytes"], link["time_us"]) for key, link in ringside.links(tmp_path).items()}
    assert links == {(4, 12, "RDMA"): (4000, time), (4, 5, "HCCS"): (700, 5)}
    assert ringside.json("groups", tmp_path)["groups"][0]["cross_host"] is True


def member(rank, ranks, host=0):
    tasks = [Task("Memcpy", 0, US, peer, 1000) for peer, other in enumerate(ranks) if other != rank]
    work = [Work("allReduce", 1, 0, 5 * US, group="group_name_9", tasks=tasks), Work("MatMul", 1, 6 * US, US)]
    return Capture(rank, {1: (0, US)}, work, {"group_name_9": ("dp", ranks)}, host=host)


@pytest.mark.parametrize(
    ("ranks", "captured", "peers"),
    [
        ([1, 9, 17, 25], [9, 25], [1, 17, 25]),
        ([1, 9, 17, 25], [9], [None] * 3),
        ([0, 1, 8, 9], [0, 1, 8], [1, 8, None]),
        ([0, 1, 8, 9], [0, 1, 8, 9], [1, 8, 9]),
    ],
)
def test_peers_are_named_only_as_far_as_the_data_settles_them(ringside, tmp_path, ranks, captured, peers):
    for rank in captured:
        member(rank, ranks).write(tmp_path / str(rank), "steps", "matrix")
    links = ringside.json("comm", "--matrix", tmp_path)["links"]
    assert [link["dst"] for link in links if link["src"] == captured[0]] == peers


@pytest.mark.parametrize("sources", [("steps", "steps"), ("db", "db"), ("steps", "db")])
@pytest.mark.parametrize("host", [0, 1])
def test_hosts_are_told_apart_by_id_or_boot_time(ringside, tmp_path, sources, host):
    member(0, [0, 1]).write(tmp_path / "a", "metadata", sources[0])
    member(1, [0, 1], host).write(tmp_path / "b", "metadata", sources[1])
    assert ringside.json("groups", tmp_path)["groups"][0]["cross_host"] is bool(host)


def test_an_old_matrix_has_one_entry_per_operation(ringside, tmp_path):
    output = member(0, [0, 1]).write(tmp_path / "a", "steps") / OUTPUT
    link = {"0-1": {"Transport Type": "PCIE", "Transit Size(MB)": 4e-06, "Transit Time(ms)": 0.5}}
    entries = {"hcom_allReduce__822_0@5822": link, "hcom_allReduce__822_1@5822": link, "Total Op Info": link}
    (output / "communication_matrix.json").write_text(json.dumps({"step": {"collective": entries}}))
    (link,) = ringside.json("comm", "--matrix", tmp_path, "--step", 1)["links"]
    assert (link["transport"], link["bytes"], link["time_us"]) == ("PCIE", 8, 1000)


def test_mindspore_layout(ringside, tmp_path):
    capture = lagging_device(2, rank=6)
    (tmp_path / "worker_1_2025_ascend_ms" / OUTPUT).mkdir(parents=True)
    capture.write_db(tmp_path / "worker_1_2025_ascend_ms" / OUTPUT / "ascend_mindspore_profiler_6.db")
    assert_figures(ringside.rows(tmp_path, "--strict")[6, 4], capture.figures(4))


def write_msprof(folder, capture, form, rank_ids=None):
    exports = folder / "mindstudio_profiler_output"
    exports.mkdir(parents=True)
    for device in {w.device for w in capture.work}:
        (folder / f"device_{device}").mkdir()
        info = {"rank_id": (rank_ids or {}).get(device, -1), "hostUid": str(100 + capture.host)}
        (folder / f"device_{device}" / f"info.json.{device}").write_text(json.dumps(info))
    halves = [replace(capture, marks={}, work=capture.work[i::2]) for i in (0, 1)]
    for stamp, slices in ("20250101000000", halves[:1]), ("20250102000000", halves):
        for number, part in enumerate(slices):
            if form == "csv":
                part.write_kernels(exports / f"op_summary_slice_{number}_{stamp}.csv", op_summary=True)
            elif form == "json":
                part.write_trace(exports / f"msprof_slice_{number}_{stamp}.json")
    if form == "db":
        capture.write_db(folder / "msprof_20250102000000.db", framework=False)


def unmarked(capture, device):
    return replace(capture, marks={}, work=[replace(w, step=0, device=device) for w in capture.work])


@pytest.mark.parametrize("form", ["csv", "json", "db"])
def test_bare_msprof_is_numbered_by_host_and_device(ringside, tmp_path, form):
    places = [(1, 0), (0, 7), (0, 2)]
    captures = [
        replace(unmarked(lagging_device(i), device), host=host) for i, (host, device) in enumerate(places)
    ]
    for number, capture in enumerate(captures):
        write_msprof(tmp_path / f"PROF_{number}", capture, form)
    summary = ringside.json("summary", tmp_path)
    for rank, capture in enumerate(reversed(captures)):
        assert_figures(rows_of(summary)[rank, None], capture.figures(0))
    assert summary["breakdown"][0]["preparing_us"] is None
    assert "by order of host and device" in warnings_of(summary)


@pytest.mark.parametrize("form", ["csv", "json", "db"])
def test_each_device_of_one_msprof_capture_is_a_rank(ringside, tmp_path, form):
    first, second = unmarked(lagging_device(1), 2), unmarked(lagging_device(2), 3)
    write_msprof(tmp_path / "renamed", replace(first, work=first.work + second.work), form, {2: 1, 3: 0})
    rows = ringside.rows(tmp_path, "--strict")
    assert_figures(rows[1, None], first.figures(0))
    assert_figures(rows[0, None], second.figures(0))


def test_msprof_inside_a_frameworks_folder_is_the_same_capture(ringside, tmp_path):
    capture = lagging_device(3)
    write_msprof(capture.write(tmp_path / "a", "steps") / "PROF_1", capture, "csv")
    assert list(ringside.rows(tmp_path, "--strict")) == [(0, 3), (0, 4), (0, 5)]


def test_one_rank_on_two_devices_is_not_added_up(ringside, tmp_path):
    work = [Work("MatMul", 1, 0, 5 * US, device=0), Work("MatMul", 1, 9 * US, 8 * US, device=1)]
    summary = ringside.json("summary", Capture(0, {1: (0, 1)}, work).write(tmp_path / "a", "steps"))
    assert [row["computing_us"] for row in summary["breakdown"]] == [8]
    assert "only the busiest, device 1" in warnings_of(summary)


@pytest.mark.parametrize(("pipeline", "order", "stage"), [([1, 5], "ep-dp-pp", 0), ([4, 5], "pp-ep-dp", 1)])
def test_the_order_follows_the_recorded_groups(ringside, tmp_path, pipeline, order, stage):
    rank = pipeline[stage]
    capture = replace(
        member(rank, pipeline), groups={"group_name_9": ("pp", pipeline)}, sizes={"pp": 2, "dp": 4}
    )
    summary = ringside.json("summary", capture.write(tmp_path / "a", "metadata", "steps"))
    assert summary["strategy"]["order"] == f"Megatron-LM(tp-cp-{order})"
    assert (summary["strategy"]["order_assumed"], summary["ranks"][0]["pipeline_stage"]) == (False, stage)


def test_a_missing_slice_is_pointed_out(ringside, tmp_path):
    write_msprof(tmp_path / "PROF_1", unmarked(lagging_device(1), 0), "csv", {0: 0})
    next(tmp_path.rglob("*slice_0_20250102*")).unlink()
    assert "the slice before it is missing" in warnings_of(ringside.json("summary", tmp_path))
