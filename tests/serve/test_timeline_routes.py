"""The timeline's routes: against brute force, traces worked out by hand, and planted faults."""

import random
from collections import Counter, defaultdict
from fractions import Fraction

import pytest

from tests.support.kineto import Trace, call

ALL_REDUCE = "ncclDevKernel_AllReduce"


def ns(us):
    return round(us * 1000)


def triples(flat):
    return list(zip(flat[::3], flat[1::3], flat[2::3]))


def lane_of(server, rank, kind):
    return next(lane for lane in server.ask("timeline/lanes", rank=rank)["lanes"] if lane["kind"] == kind)


def random_kernels(draw):
    """In nanoseconds: bursts and gaps at every scale, with some that overlap and some without length."""
    kernels, now = [], 0
    for number in range(1500):
        scale = 10 ** draw.randrange(0 if number // 100 % 2 else 3, 3 if number // 100 % 2 else 6)
        length = draw.randrange(scale * 3)
        kernels.append((now, length, f"k{number}"))
        now += draw.choice((length, length, length // 2)) + draw.choice((0, draw.randrange(scale)))
    return kernels


@pytest.fixture
def scattered(serve, tmp_path):
    """A server, a stream's lane, and its kernels in shown nanoseconds."""
    kernels = random_kernels(random.Random(6))
    trace = Trace().step(1, 0, 10**6).kernel(ALL_REDUCE, 10, 1)
    trace.events[-1]["tid"] = 8
    for start, length, name in kernels:
        trace.kernel(name, 10 + start / 1000, length / 1000)
    server = serve(trace.write(tmp_path / "rank0.json"))
    lanes = server.ask("timeline/lanes", rank=0)["lanes"]
    (lane,) = (lane for lane in lanes if lane["kind"] == "stream" and lane["count"] == len(kernels))
    return server, lane["lane"], kernels


def windows(kernels, count):
    draw = random.Random(7)
    for _ in range(count):
        span = draw.randrange(1, 10 ** draw.randrange(1, 9))
        start = draw.choice(kernels)[0] - draw.choice((0, draw.randrange(span)))
        seen = [k for k in kernels if k[0] < start + span and (k[0] + k[1] > start or k[0] == start)]
        yield start, span, draw.choice((1, 7, 100, 1500)), seen


def test_the_reduced_view_keeps_what_is_wide_and_counts_the_rest(scattered):
    server, lane, kernels = scattered
    crowded = 0
    for start, span, pixels, seen in windows(kernels, 150):
        window = {"from_us": start / 1000, "to_us": (start + span) / 1000, "pixels": pixels}
        answer = server.ask("timeline/spans", lanes=lane, **window)
        drawn, counts, percents = set(), Counter(), Counter()
        for row in answer["lanes"][0]["rows"]:
            spans = [(ns(a), ns(b), answer["names"][name]) for a, b, name in triples(row["spans"])]
            assert all(a[0] + a[1] <= b[0] for a, b in zip(spans, spans[1:]))
            assert len(spans) + len(row["density"]) // 3 <= 2 * pixels + 1
            drawn |= set(spans)
            for pixel, count, percent in triples(row["density"]):
                counts[pixel] += count
                percents[pixel] += percent
        assert {k for k in seen if k[1] * pixels >= span} <= drawn <= set(seen), window
        rest = defaultdict(list)
        for begins, length, _ in set(seen) - drawn:
            rest[max(begins - start, 0) * pixels // span].append(length)
        assert counts == {pixel: len(lengths) for pixel, lengths in rest.items()}, window
        rows = len(answer["lanes"][0]["rows"])
        for pixel, lengths in rest.items():
            filled = Fraction(100 * pixels * sum(lengths), span)
            assert min(filled, 100) - rows < percents[pixel] <= filled
        crowded += bool(counts)
    assert crowded > 30


def test_a_range_counts_only_what_lies_within_it(scattered):
    server, lane, kernels = scattered
    for start, span, _, seen in windows(kernels, 30):
        answer = server.ask("timeline/range", lanes=lane, from_us=start / 1000, to_us=(start + span) / 1000)
        parts = {
            name: min(begins + length, start + span) - max(begins, start) for begins, length, name in seen
        }
        assert answer["count"] == answer["name_count"] == len(parts)
        assert [ns(row["total_us"]) for row in answer["names"]] == sorted(parts.values(), reverse=True)[:200]
        assert all(ns(row["total_us"]) == parts[row["name"]] for row in answer["names"])


@pytest.fixture
def relay(serve, tmp_path):
    """Rank 1, whose clock is 7 ms ahead, is late for a step's first all-reduce, and rank 0 for its second."""
    for rank in (0, 1):
        trace = Trace(rank, 2, groups=[("0", "default_pg", [0, 1])], host_name=f"host{rank}")
        for step in range(4):
            start = 7000 * rank + 1000 * step
            first, second = (100, 400) if rank == 0 else (300, 150)
            trace.step(step + 1, start)
            trace.kernel("Gemm", start + 10, first)
            trace.kernel(ALL_REDUCE, start + 10 + first, 350 - first, args=call("allreduce", "0"))
            trace.kernel("gemm_tail", start + 360, second)
            trace.kernel(ALL_REDUCE, start + 360 + second, 450 - second, args=call("allreduce", "0"))
        trace.write(tmp_path / "job" / f"rank{rank}.json")
    return serve(tmp_path / "job")


def test_a_collective_is_marked_on_every_member_on_either_clock(relay):
    assert relay.ask("timeline/lanes", rank=1)["offset_us"] == 7000
    for align, shift in (1, 0), (0, 7000):
        for lane in "0.g0", lane_of(relay, 0, "stream")["lane"]:
            answer = relay.ask("timeline/event", lane=lane, at_us=100, align=align)
            assert answer["collective"]["transfer_us"] == 50
            assert answer["collective"]["members"] == [
                {"rank": 0, "lane": "0.g0", "start_us": 0, "duration_us": 250, "wait_us": 200, "last": False},
                {
                    "rank": 1,
                    "lane": "1.g0",
                    "start_us": 200 + shift,
                    "duration_us": 50,
                    "wait_us": 0,
                    "last": True,
                },
            ]
        spans = relay.ask("timeline/spans", lanes="1.g0", from_us=shift, to_us=shift + 300, align=align)
        assert spans["lanes"][0]["rows"][0]["spans"][:2] == [200 + shift, 50]
    assert relay.ask("timeline/operation", rank=1, start_us=200, align=0)["event"]["start_us"] == 7200


def test_a_click_finds_the_nearest_event_and_its_launch(relay):
    lane = lane_of(relay, 0, "stream")["lane"]
    assert relay.ask("timeline/event", lane=lane, at_us=-103, within_us=2)["event"] is None
    answer = relay.ask("timeline/event", lane=lane, at_us=-103, within_us=3)
    assert (answer["event"]["name"], answer["collective"]) == ("Gemm", None)
    assert [(link["name"], link["start_us"]) for link in answer["links"]] == [
        ("cudaLaunchKernel", -105),
        ("Gemm", -100),
    ]


def test_the_critical_path_follows_the_last_arriver(relay):
    answer = relay.ask("timeline/path", from_us=901, to_us=1700, pixels=1000)
    assert [(s["rank"], s["kind"], s["end_us"]) for s in answer["segments"]] == [
        (1, "work", 1200),
        (0, "transfer", 1250),
        (0, "work", 1650),
        (0, "transfer", 1700),
    ]
    assert sum(rank["share"] for rank in answer["ranks"]) == pytest.approx(1)
    assert [step["step"] for step in relay.ask("timeline/groups")["steps"]] == [1, 2, 3, 4]


def test_search_and_operators_lead_to_events(relay):
    found = [relay.ask("timeline/search", ranks="0-1", text="GEMM", index=index) for index in range(17)]
    assert {answer["count"] for answer in found} == {16}
    assert found.pop()["event"] is None
    assert len({(answer["event"]["lane"], answer["event"]["start_us"]) for answer in found}) == 16
    assert relay.ask("timeline/operator", rank=1, name="gemm_tail")["event"]["duration_us"] == 150
    assert (
        relay.ask("timeline/operator", rank=0, name=ALL_REDUCE, duration_us=60)["event"]["duration_us"] == 50
    )
    assert relay.ask("timeline/operator", rank=0, name="gemm")["event"] is None


@pytest.mark.parametrize(
    ("route", "query", "complaint"),
    [
        ("lanes", {"rank": 2}, "ranks 0-1"),
        ("spans", {"lanes": "0.99", "from_us": 0, "to_us": 1}, "0.99"),
        ("spans", {"lanes": "x", "from_us": 0, "to_us": 1}, "lanes"),
        ("spans", {"lanes": ",".join(["0.0"] * 257), "from_us": 0, "to_us": 1}, "at most 256"),
        ("spans", {"lanes": "0.0", "from_us": 1, "to_us": 1}, "later"),
        ("range", {"lanes": "0.0", "from_us": "nan", "to_us": 1}, "from_us"),
        ("event", {"lane": "0.0"}, "at_us"),
        ("search", {"ranks": "0"}, "text"),
        ("finding", {"index": 99}, "index"),
    ],
    ids=range(9),
)
def test_a_wrong_question_is_told_why(relay, route, query, complaint):
    assert complaint in relay.ask(f"timeline/{route}", status=400, **query)["error"]


def test_extreme_times_and_absent_groups_are_answered(relay):
    for from_us, to_us in (-4e15, 4e15), (3.9e15, 4e15), (0, 0.001):
        window = {"from_us": from_us, "to_us": to_us, "pixels": 8192}
        assert relay.ask("timeline/spans", lanes="1.0,1.g7", **window)["lanes"][1]["rows"] == []
        relay.ask("timeline/path", **window)
        relay.ask("timeline/event", lane="1.0", at_us=from_us, within_us=to_us, row=0)


def test_a_finding_leads_to_where_the_others_waited(serve, job):
    server = serve(job)
    place = server.ask("timeline/finding", index=0)
    assert place["culprits"] == place["ranks"][:1] == [5]
    (own,) = (lane for lane in place["lanes"] if lane.startswith("5."))
    spans = server.ask("timeline/spans", lanes=own, from_us=place["from_us"], to_us=place["to_us"])
    starts = spans["lanes"][0]["rows"][0]["spans"][::3]
    members = [
        server.ask("timeline/operation", rank=5, start_us=at)["collective"]["members"] for at in starts
    ]
    assert any(member["rank"] == 5 and member["last"] for each in members for member in each)

    path = server.ask("timeline/path", from_us=-1e9, to_us=1e9, pixels=1)
    assert path["ranks"][0]["rank"] == 5


def test_the_critical_path_fills_its_steps_without_gaps(serve, job):
    server = serve(job)
    first, *_, last = server.ask("timeline/groups")["steps"]
    total_us = last["end_us"] - first["start_us"]
    segments = server.ask("timeline/path", from_us=first["start_us"], to_us=last["end_us"], pixels=8192)[
        "segments"
    ]
    assert all(a["end_us"] <= b["start_us"] + 0.002 for a, b in zip(segments, segments[1:]))
    assert sum(s["end_us"] - s["start_us"] for s in segments) == pytest.approx(total_us, rel=0.03)


def test_the_timeline_splits_an_operation_as_the_communication_view_does(serve, data):
    collective = serve(data / "ascend/pair-text-level1").ask("timeline/operation", rank=0, start_us=0)[
        "collective"
    ]
    assert (collective["members"][0]["wait_us"], collective["transfer_us"]) == pytest.approx(
        (78_794, 267), abs=1
    )


@pytest.mark.parametrize("name", ["pair-text-level1", "pair-db-level1"])
def test_a_real_wait_for_an_absent_rank(serve, data, name):
    server = serve(data / "ascend" / name)
    awaited = server.ask("verdict")["findings"][0]["ranks"]
    place = server.ask("timeline/finding", index=0)
    assert (place["culprits"], len(place["lanes"])) == ([], 2)
    rank = place["ranks"][0]
    middle = {"at_us": (place["from_us"] + 2 * place["to_us"]) / 3}
    collective = server.ask("timeline/event", lane=place["lanes"][0], **middle)["collective"]
    assert [collective["awaited"]] == awaited
    assert not any(member["last"] for member in collective["members"])
    kinds = {lane["kind"] for lane in server.ask("timeline/lanes", rank=rank)["lanes"]}
    assert kinds >= {"host", "runtime", "stream", "overlap", "group", "plane"}
    path = server.ask("timeline/path", from_us=place["from_us"], to_us=place["to_us"])
    assert "absent" in {segment["kind"] for segment in path["segments"]}
