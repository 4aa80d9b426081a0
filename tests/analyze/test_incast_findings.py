"""Overloaded ports in `analyze`, on jobs small enough to work out by hand."""

import pytest

from tests.support.programs import blamed, notes_of, warnings_of
from tests.support.rdma import FORMS, MS, PORT_BYTES, many_to_one, ring, write_job
from tests.support.traffic import Traffic

SENDERS = [2, 3, 4, 5]


@pytest.mark.parametrize("form", FORMS)
def test_four_senders_to_one_card_lose_three_quarters_of_their_time(ringside, tmp_path, form):
    write_job(tmp_path, form, 8, [ring(8), many_to_one(SENDERS, 0)], skew=3 * MS)
    analysis = ringside.json("analyze", tmp_path)
    assert blamed(analysis) == [("incast", SENDERS)]
    finding = analysis["findings"][0]
    assert finding["gain_us"] == pytest.approx(3000, rel=0.01)
    assert finding["gain_is_ceiling"]
    assert "ceiling" in finding["gain_text"]
    assert "rank 0" in finding["advice"]
    assert finding["confidence"] == ("medium" if form == "matrix" else "high")
    overload, delay = finding["evidence"][:2]
    assert (overload["case"], overload["dst"], overload["ranks"]) == ("npu_incast", 0, SENDERS)
    assert overload["load"] == pytest.approx(4, rel=0.01)
    assert (delay["measured_us"], delay["reference_us"]) == pytest.approx((4000, 1000), rel=0.01)


@pytest.mark.parametrize("form", ["trace", "matrix"])
def test_a_slow_link_is_found_beside_an_incast(ringside, tmp_path, form):
    write_job(tmp_path, form, 8, [ring(8, slow=[6], factor=3), many_to_one(SENDERS, 0)])
    analysis = ringside.json("analyze", tmp_path)
    assert blamed(analysis) == [("incast", SENDERS), ("slow_link", [6, 7])]
    assert [f["gain_us"] for f in analysis["findings"]] == pytest.approx([3000, 2000], rel=0.01)


def test_time_beyond_what_the_overload_explains_is_the_links(ringside, tmp_path):
    write_job(tmp_path, "trace", 8, [ring(8), many_to_one([2, 3], 0, time=8 * MS)])
    assert blamed(ringside.json("analyze", tmp_path)) == [("slow_link", [0]), ("incast", [2, 3])]


def test_a_slow_ring_is_no_incast(ringside, tmp_path):
    write_job(tmp_path, "trace", 8, [ring(8, slow=[2, 3], factor=4)])
    assert blamed(ringside.json("analyze", tmp_path)) == [("slow_link", [3])]


def test_modelled_flows_lose_no_time_where_their_links_were_fast(ringside, tmp_path):
    kind, group, transfers = many_to_one([2, 3], 0, time=MS)
    long_one = {(6, 7): (3 * PORT_BYTES // 2, 3 * MS // 2)}
    write_job(tmp_path, "matrix", 8, [ring(8), (kind, group, transfers | long_one)])
    assert ringside.json("incast", tmp_path, "--port-speed", "200")["episodes"]
    assert blamed(ringside.json("analyze", tmp_path, "--port-speed", "200")) == []


def test_only_the_traces_of_slowed_senders_are_read(ringside, tmp_path):
    write_job(tmp_path, "matrix", 8, [ring(8), many_to_one(SENDERS, 0)])
    for table in tmp_path.glob("*/*/communication.json"):
        table.with_name("trace_view.json").write_text("[{")
    warnings = warnings_of(ringside.json("analyze", tmp_path))
    assert [rank for rank in range(8) if f"rank{rank}/" in warnings] == SENDERS


def test_the_page_reads_more_and_finds_the_same(ringside, tmp_path):
    barely_slowed = "alltoall", "tp", {(src, 1): (10 * PORT_BYTES, 114 * MS // 10) for src in (6, 7)}
    job = write_job(tmp_path / "job", "db", 8, [ring(8), many_to_one(SENDERS, 0), barely_slowed])
    plain = ringside.json("analyze", job)["findings"]
    assert plain[0]["kind"] == "incast"
    assert ringside.json("analyze", job, "--html", tmp_path / "page.html")["findings"] == plain


@pytest.mark.parametrize(
    ("case", "options"),
    [("npu", "--format kineto"), ("one_group", "--format ascend-db"), ("multi_group", "--no-trace")],
)
def test_a_planted_incast_and_a_slow_link_are_told_apart(ringside, simulate, case, options):
    faults = f"--fault incast:case={case} --fault slow_link:ranks=13,link=rdma,factor=3"
    job, truth = simulate(
        f"--strategy tp=2,dp=8,pp=2 --layers 1 --steps 3 --micro-batches 2 {options} {faults}"
    )
    analysis = ringside.json("analyze", job, "--topology", job / "topology.csv")
    assert sorted(blamed(analysis)) == [(fault["kind"], fault["ranks"]) for fault in truth["faults"]]
    gains = {finding["kind"]: finding["gain_us"] for finding in analysis["findings"]}
    assert gains == pytest.approx({fault["kind"]: fault["cost_us"] for fault in truth["faults"]}, rel=0.1)
    if case != "npu":
        assert "uplinks_unchecked" in notes_of(ringside.json("analyze", job))
        assert "uplinks_unchecked" not in notes_of(analysis)


def test_the_finding_speaks_chinese(ringside, tmp_path):
    write_job(tmp_path, "db", 4, [ring(4), many_to_one([1, 2], 0)])
    text = ringside.run("analyze", tmp_path, "--lang", "zh").stdout
    assert all(words in text for words in ("发往卡 0 的多打一流量", "这是上限", "2.00 倍", "轮流发送"))


def write_only_incast(folder, form, gbps):
    """Three senders share rank 0's port for 12 ms at 200 Gb/s, and no other traffic shows its speed."""
    if form != "kineto":
        transfers = {(src, 0): (4 * PORT_BYTES, 2400 * MS // gbps) for src in (1, 2, 3)}
        return write_job(folder, form, 4, [("alltoall", "exp", transfers)], skew=7 * MS)
    traffic = Traffic(4, steps=3)
    for src in (1, 2, 3):
        traffic.send(src, 0, 100, 5000, 2_400_000 / gbps)
    return traffic.write(folder, clocks={1: 30_000, 2: -2500})


@pytest.mark.parametrize(
    ("form", "gbps"), [("kineto", 200), ("kineto", 400), ("trace", 400), ("db", 200), ("matrix", 200)]
)
def test_senders_that_share_a_port_show_its_speed_together(ringside, tmp_path, form, gbps):
    write_only_incast(tmp_path, form, gbps)
    shared_us = 2_400_000 / gbps
    answer = ringside.json("incast", tmp_path)
    assert answer["topology"]["nodes"][0]["gbps"] == gbps
    assert answer["episodes"][0]["duration_us"] == pytest.approx(shared_us, rel=0.01)
    assert "faster_than_link" not in notes_of(answer)
    analysis = ringside.json("analyze", tmp_path)
    assert blamed(analysis) == [("incast", [1, 2, 3])]
    finding = analysis["findings"][0]
    alone_us = 1.3 * shared_us / 3  # no link shows that one sender alone reaches the nominal rate
    assert finding["gain_us"] == pytest.approx(shared_us - alone_us, rel=0.01)
    delay = finding["evidence"][1]
    assert (delay["measured_us"], delay["reference_us"]) == pytest.approx((shared_us, alone_us), rel=0.01)
    assert all(shown["measured_us"] < 1.01 * shared_us for shown in finding["evidence"][1:])
