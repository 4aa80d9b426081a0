"""The Network view, on simulated jobs whose uplinks are too thin and on real profiles."""

import re

import pytest
from playwright.sync_api import expect

from tests.serve.server import Server
from tests.support.browser import cells, shows
from tests.support.cabling import RINGS, write_thin_uplinks
from tests.support.timeline import Timeline

HOSTILE = "<img src=x onerror=alert({})>"


def settle(view):
    expect(view.page.locator(".all-clear")).to_be_visible()
    expect(view.page.locator("[aria-busy=true], .waiting")).to_have_count(0)


def rows(view, title):
    settle(view)
    return cells(view.page.get_by_role("table", name=title, exact=True))


@pytest.fixture(scope="module")
def rings(shared_job):
    folder = shared_job(RINGS.format(hosts=3))
    return folder, "--topology", write_thin_uplinks(folder.parent / "cables.csv", 3, HOSTILE)


@pytest.fixture
def network(ringside, servers, visit):
    def open_view(*arguments, fragment="page=network"):
        if arguments not in servers:
            servers[arguments] = Server(ringside.path, *arguments).wait()
        return visit(f"{servers[arguments].url.geturl()}#{fragment}"), servers[arguments]

    return open_view


def test_from_a_link_to_its_episode_and_on_to_the_timeline(network, rings):
    view, server = network(*rings)
    page, answer = view.page, server.ask("incast")
    assert [row[1] for row in rows(view, "Crowded Links")] == [series["place"] for series in answer["series"]]
    expect(page.locator(".all-clear")).to_have_text(answer["verdict"])
    expect(page.locator(".fabric .fabric-card")).to_have_count(24)
    expect(page.get_by_text("Assumed layout")).to_have_count(0)

    page.get_by_role("button", name=f"Link from {HOSTILE.format(1)}: PFC likely, load 2.0×").press("Enter")
    expect(page.locator(".fabric .senders")).to_have_text([str(rank) for rank in range(8, 16)])
    assert [row[2] for row in rows(view, "Crowded Links")] == ["8-15"]
    view.button(rows(view, "Episodes There")[-1][0]).press("Enter")
    page.reload()
    chosen = [episode for episode in answer["episodes"] if 8 in episode["senders"]][-1]
    episode = server.ask("incast/episode", id=chosen["id"])["episode"]
    for row, flow in zip(rows(view, "Flows"), episode["flows"], strict=True):
        assert row[0] == f"{flow['src']} → {flow['dst']}"
        assert shows(row[6], flow["start_us"])
    chart = page.locator(".load-chart")
    expect(chart).to_contain_text(re.compile("200.00 GB/s.*Capacity 100.00 GB/s.*XOFF 500.0 kB"))
    pauses = chart.locator(".pauses").evaluate_all("paths => paths.map(path => path.getAttribute('d'))")
    assert [path.count("M") for path in pauses] == [len(queue["pauses"]) for queue in episode["queues"]]

    ticks = chart.locator(".middle").all_text_contents()
    chart.drag_to(chart, source_position={"x": 400, "y": 60}, target_position={"x": 450, "y": 60})
    expect(chart.locator(".middle")).not_to_have_text(ticks)
    view.button("Reset").click()
    expect(chart.locator(".middle")).to_have_text(ticks)

    for _ in range(4):
        view.button("Zoom In").press("Enter")
    expect(chart.locator(".middle").first).to_have_text("0 µs")

    view.button("Show in timeline").click()
    timeline = Timeline(page, server).settle()
    lanes = timeline.place()["pins"].split(",")
    assert [int(lane.split(".")[0]) for lane in lanes] == list(range(8, 24))
    assert (timeline.pins()[0], timeline.tracks("lane")) == (lanes[0], [])
    start, end = timeline.period()
    assert start < episode["start_us"] < end < start + 2 * episode["duration_us"]
    found = server.ask("timeline/event", lane=lanes[0], at_us=episode["start_us"] + 200)["event"]
    assert "allReduce" in found["name"]
    page.go_back()
    assert len(rows(view, "Crowded Links")) == 1
    view.button("Remove One link").click()
    page.get_by_label("Harmless overlaps").check()
    expect(page.locator(".series-and-episodes .harmless").first).to_be_visible()


def test_quiet_hosts_are_folded_and_an_assumed_layout_says_so(network, shared_job, data):
    job = shared_job(RINGS.format(hosts=12) + " --no-trace")
    view, _ = network(job, "--topology", "per-server", "--counters", data / "counters/hccn")
    assert len(rows(view, "Port Counters")) == 8
    expect(view.page.get_by_text("Assumed layout")).to_be_visible()
    expect(view.panel("Crowded Links")).to_have_count(0)
    expect(view.page.locator(".fabric-host")).to_have_count(0)
    view.button("12 quiet switches").press("Enter")
    expect(view.page.locator(".fabric-host")).to_have_count(12)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("ascend/pp2-dp2", "No traffic crossed a switch"), ("kineto/uneven-stages", "cannot tell")],
)
def test_without_flows_the_verdict_says_why(network, data, name, verdict):
    view, _ = network(data / name)
    expect(view.page.locator(".all-clear")).to_contain_text(verdict)
    expect(view.page.locator(".fabric, table")).to_have_count(0)


def test_a_finding_in_a_chinese_report_leads_to_its_place(ringside, simulate, visit, tmp_path):
    job, _ = simulate("--steps 2 --layers 1 --fault incast:case=npu,target=3")
    ringside.run("analyze", job, "--topology", job / "topology.csv", "--html", tmp_path / "report.html")
    view = visit(f"{(tmp_path / 'report.html').as_uri()}#lang=zh&hop=99", offline=True)
    view.button("在网络视图中显示").click()
    assert view.page.url.endswith("target=3")
    assert rows(view, "拥挤的链路")[0][0] == "可能触发 PFC"
    expect(view.page.locator(".fabric .receivers")).to_have_text(["3"])
    expect(view.page.locator(".load-chart .pauses").first).to_be_visible()
    view.button("在时间线中显示").click()
    expect(view.page.locator(".state")).to_contain_text("ringside serve")
