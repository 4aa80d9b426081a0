"""The Communication view's routes, against the profiler's own files and the command line."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.support.kineto import Trace, call
from tests.support.programs import notes_of, warnings_of

VENDOR_TIMES = ["transit", "wait", "synchronization", "idle"]


def recorded_in_json(folder):
    """A rank's sums of the vendor's times, and its packets as (bytes, count, time). Times are in ms."""
    steps = json.loads(next(folder.rglob("communication.json")).read_text())
    sections = [section for step in steps.values() for section in step.values()]
    entries = [entry for section in sections for name, entry in section.items() if "Total" not in name]
    times = [
        sum(entry["Communication Time Info"][f"{name.title()} Time(ms)"] for entry in entries)
        for name in VENDOR_TIMES
    ]
    distributions = [entry["Communication Bandwidth Info"]["HCCS"]["Size Distribution"] for entry in entries]
    return times, [(float(size) * 1e6, *rest) for sizes in distributions for size, rest in sizes.items()]


def recorded_in_db(folder):
    with closing(sqlite3.connect(f"file:{next(folder.rglob('analysis.db'))}?immutable=1", uri=True)) as db:
        sums = ", ".join(f"sum({name}_time)" for name in VENDOR_TIMES)
        packets = "package_size * 1e6, count, total_duration FROM CommAnalyzerBandwidth"
        packets += " WHERE transport_type = 'HCCS'"
        return list(db.execute(f"SELECT {sums} FROM CommAnalyzerTime").fetchone()), db.execute(
            f"SELECT {packets}"
        ).fetchall()


@pytest.mark.parametrize(
    ("name", "recorded", "without"),
    [
        ("pair-text-level1", recorded_in_json, None),
        ("pair-text-level1", recorded_in_json, "communication.json"),
        ("pair-db-level1", recorded_in_db, None),
        ("pair-db-level1", recorded_in_db, "analysis.db"),
        ("pp2-dp2", recorded_in_json, None),
    ],
)
def test_times_and_packets_are_the_profilers(serve, data, copy, name, recorded, without):
    profile = data / "ascend" / name
    server = serve(copy(f"ascend/{name}", without=[without]) if without else profile)
    times, packets = zip(*map(recorded, sorted(profile.glob("rank*"))), strict=True)
    for row, of_rank in zip(server.ask("comm/vendor")["ranks"], times, strict=True):
        expected = [None] * 4 if without else pytest.approx([ms * 1e3 for ms in of_rank], abs=0.05)
        assert [row[f"{time}_us"] for time in VENDOR_TIMES] == expected
    packets, sizes = [each for of_rank in packets for each in of_rank], server.ask("comm/sizes")["sizes"]
    assert sum(row["count"] for row in sizes) == sum(count for _, count, _ in packets)
    assert sum(row["bytes"] * row["count"] for row in sizes) == pytest.approx(
        sum(size * count for size, count, _ in packets)
    )
    assert sum(row["time_us"] for row in sizes) == pytest.approx(
        sum(ms for *_, ms in packets) * 1e3, rel=1e-5
    )
    assert {row["transport"] for row in sizes} == {"HCCS"}


def test_the_first_all_reduce_and_the_fourteen_links(serve, data):
    server = serve(data / "ascend/pair-text-level1")
    first = server.ask("comm/operations", order_by="start")["operations"][0]
    assert (first["bytes"], first["bytes_of"]) == (12 * 2_064_384 + 2 * 1_937_312, "links")
    durations = server.ask("comm/durations", op=first["id"])
    own, _, awaited = durations["ranks"]
    assert (own["wait_us"], own["transfer_us"]) == pytest.approx((78_794, 267), abs=1)
    assert own["wait_us"] + own["transfer_us"] + own["overhead_us"] == pytest.approx(79_090, abs=1)
    assert (durations["last_rank"], awaited["rank"], awaited["captured"], awaited["wait_us"]) == (
        5,
        5,
        False,
        None,
    )
    matrix = server.ask("comm/links")
    assert [*zip(matrix["links"]["src"], matrix["links"]["dst"], strict=True)] == [
        (src, dst) for src in (0, 1) for dst in range(8) if src != dst
    ]
    assert matrix["unrecorded_ranks"] == [2, 3, 4, 5, 6, 7]


def test_the_routes_agree_with_the_command(serve, ringside, job):
    server = serve(job)
    group = next(group for group in server.ask("comm/groups", step=2)["groups"] if group["kind"] == "tp")
    choice, options = {"step": 2, "group": group["id"]}, [job, "--step", 2, "--group", group["name"]]
    printed = ringside.json("comm", *options, "--order-by", "wait")
    members = printed["groups"][0].pop("members")
    assert printed["groups"][0].items() <= group.items()
    assert [{**row, "captured": True} for row in members] == server.ask("comm/durations", **choice)["ranks"]
    assert printed["checks"] == server.ask("comm/checks", **choice)["checks"]
    figures = ["wait_us", "transfer_us", "last_rank", "bytes"]
    assert [
        [row[key] for key in figures] for row in server.ask("comm/operations", **choice)["operations"]
    ] == [[row[key] for key in figures] for row in printed["operations"]]
    columns = server.ask("comm/links", **choice)["links"]
    assert [*zip(columns["src"], columns["dst"], columns["gb_per_s"], strict=True)] == [
        (src, dst, link["gb_per_s"]) for (src, dst, _), link in ringside.links(*options).items()
    ]

    everything = server.ask("comm/operations")
    of_kinds = {kind: server.ask("comm/operations", kind=kind) for kind in everything["kinds"]}
    assert sum(page["total"] for page in of_kinds.values()) == everything["total"] > 100
    assert {row["kind"] for row in of_kinds["all_reduce"]["operations"]} == {"all_reduce"}
    following = server.ask("comm/operations", offset=49)["operations"]
    assert following[0] == everything["operations"][49] != following[1]
    for wrong in (
        {"group": 9999},
        {"group": "dp"},
        {"op": 10**7},
        {"order_by": "x"},
        {"to_us": "x"},
        {"from_us": 2, "to_us": 1},
    ):
        server.ask("comm/lanes", status=400, **wrong)


def test_crowded_lanes_are_aligned_and_keep_every_wide_call(serve, tmp_path):
    lengths = [400 if number % 100 == 0 else 10 for number in range(3000)]
    for rank, clock in enumerate([0, 7_000_000]):
        trace, now = Trace(rank, 2, groups=[("0", "default_pg", [0, 1])]).step(1, clock, 10**6), clock + 10
        for number, length in enumerate(lengths):
            trace.kernel("ncclDevKernel_AllReduce", now, length, args=call("allreduce", "0"))
            now += length + 1 + number * number % 7
        trace.write(tmp_path / "job" / f"rank{rank}.json")
    server = serve(tmp_path / "job")
    whole = server.ask("comm/lanes", group=0)
    first, second = (lane["calls"] for lane in whole["lanes"])
    assert whole["reduced"]
    assert first == second
    kept = Counter(length for _, _, _, length, *_ in first)
    assert kept[400] == 30
    assert 500 < kept[10] <= 1024
    closer = server.ask("comm/lanes", group=0, from_us=first[1][2], to_us=first[1][2] + 500)
    assert not closer["reduced"]
    assert 30 < len(closer["lanes"][0]["calls"]) < 50


def test_damaged_packets_cost_only_themselves(serve, copy):
    profile = copy("ascend/pair-text-level1", without=["trace_view.json"])
    ruined, odd = sorted(profile.rglob("communication.json"))
    server = serve(profile)
    ruined.write_text(ruined.read_text()[:900])
    odd.write_text(
        odd.read_text().replace(
            '"2.064384": [', '"x": [1, 2], "-1": [1, 2], "1e30": 3, "4": [], "2.064384": ['
        )
    )
    assert str(ruined) in warnings_of(server.ask("comm/checks"))
    assert [row["idle_us"] is None for row in server.ask("comm/vendor")["ranks"]] == [True, False]
    assert sum(row["count"] for row in server.ask("comm/sizes")["sizes"]) == 4 * 14


def test_what_the_data_cannot_tell_is_said_or_left_unknown(ringside, serve, data):
    assert "unseen_members" in notes_of(ringside.json("comm", data / "ascend/pair-db-level0"))
    assert "unseen_members" not in notes_of(ringside.json("comm", data / "ascend/pair-db-level1"))
    alone = data / "kineto/nccl-metadata"
    assert {(row["last_count"], row["late_us"]) for row in ringside.json("comm", alone)["ranks"]} == {
        (None, None)
    }
    assert serve(alone).ask("timeline/operation", rank=0, start_us=0)["collective"]["awaited"] is None
    groups = ringside.json("comm", data / "kineto/gloo-slow-rank2")["groups"]
    sizes = [group["bytes"] for group in groups if len(group["ranks"] or ()) == 2]
    assert len(sizes) == 4
    assert all(sizes)
