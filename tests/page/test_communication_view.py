"""The Communication view, on real profiles and on a simulated job of eight hosts."""

import re

import pytest
from playwright.sync_api import expect

from tests.serve.server import Server
from tests.support.browser import cells, shows

MATRIX_MARGIN, LANES_LEFT, LANES_TOP, LANE_HEIGHT = (44, 20), 48, 20, 18


def settle(view):
    expect(view.page.locator(".matrix-and-sizes")).to_be_visible()
    expect(view.page.locator("[aria-busy=true], .waiting")).to_have_count(0)


@pytest.fixture
def open_view(ringside, servers, visit):
    def open_profile(folder, *options):
        key = (folder, *options) if options else folder
        if key not in servers:
            servers[key] = Server(ringside.path, folder, *options).wait()
        view = visit(f"{servers[key].url.geturl()}#page=communication")
        settle(view)
        return view

    return open_profile


@pytest.fixture(scope="module")
def eight_hosts(shared_job):
    faults = "--fault slow_link:ranks=6,link=rdma,factor=4"
    return shared_job(f"--strategy tp=8,pp=2,dp=4 --steps 2 --layers 1 --no-trace {faults}")


def rows(view, title):
    settle(view)
    table = view.page.get_by_role("table", name=title, exact=True)
    return [dict(zip(table.locator("th").all_text_contents(), row, strict=True)) for row in cells(table)]


def point_at_cell(view, row, column, count):
    canvas = view.panel("Matrix").locator("canvas")
    pitch = (canvas.bounding_box()["height"] - MATRIX_MARGIN[1] - 2) / count
    position = {"x": MATRIX_MARGIN[0] + (column + 0.5) * pitch, "y": MATRIX_MARGIN[1] + (row + 0.5) * pitch}
    canvas.hover(position=position)
    return canvas, position


def test_waiting_for_a_rank_that_was_not_captured(open_view, data):
    view = open_view(data / "ascend/pair-text-level1", "--benchmark", data / "benchmark-logs/hccl-test")
    view.panel("Operations").get_by_role("button", name="all_reduce").first.click()
    expect(view.panel("Duration Analysis")).to_contain_text("wait up to 78.8 ms for rank 5")
    own, _, awaited = rows(view, "Duration Analysis")
    assert (own["Rank ID"], own["Waiting"], own["Transfer"]) == ("0", "78.8 ms", "0.27 ms")
    assert (awaited["Rank ID"], awaited["Waiting"]) == ("5arrives lastnot captured", "–")
    view.field("Vendor's Figures").check()
    view.page.reload()
    own = rows(view, "Duration Analysis")[0]
    assert [own[title] for title in ("Transit", "Wait", "Synchronization", "Idle")] == [
        "0.24 ms",
        "5.65 ms",
        "5.62 ms",
        "73.2 ms",
    ]

    expect(view.panel("Matrix")).to_contain_text("Links shown: 14 of 14")
    point_at_cell(view, 0, 5, 8)
    expect(view.page.get_by_role("tooltip")).to_contain_text("Rank 0 → Rank 5HCCS · 15.")
    point_at_cell(view, 5, 0, 8)
    expect(view.page.get_by_role("tooltip")).to_contain_text("Not recorded")
    assert [row["Benchmark"] for row in rows(view, "Algorithm Bandwidth against the Benchmark")][:2] == [
        "–",
        "25.51 GB/s",
    ]
    view.button("中文").click()
    expect(view.panel("传输慢的原因")).to_contain_text("字节未对齐")


def test_a_database_profile_and_the_matrixs_filter(ringside, open_view, data):
    profile = data / "ascend/pair-db-level1"
    view = open_view(profile)
    assert [row["Rank ID"] for row in rows(view, "Duration Analysis")] == [
        "0",
        "1",
        "6arrives lastnot captured",
    ]
    assert sum(int(row["Count"]) for row in rows(view, "Bandwidth against Size")) == 2 * 4 * 14
    times = sorted(link["time_us"] / 1e3 for link in ringside.links(profile).values())
    view.field("Colour").select_option(label="Time")
    view.field("Minimum").fill(str((times[8] + times[9]) / 2))
    view.field("Minimum").press("Enter")
    expect(view.panel("Matrix")).to_contain_text("Links shown: 5 of 14")
    view.page.go_back()
    expect(view.panel("Matrix")).to_contain_text("Links shown: 14 of 14")


def test_lanes_of_a_trace_that_names_no_group(ringside, open_view, data):
    profile = data / "kineto/dlrm-8rank"
    view, printed = open_view(profile), ringside.json("comm", profile)["ranks"]
    for row, rank in zip(rows(view, "Duration Analysis"), printed, strict=True):
        assert shows(row["Waiting"], rank["wait_us"])
        assert shows(row["Transfer"], rank["transfer_us"])
    expect(view.panel("Matrix")).to_contain_text("records no links")
    expect(view.panel("Causes of Slow Transfers").get_by_text("Cannot tell")).to_have_count(2)

    # Rank 1 enters the first all-to-all 5 ms before rank 0, and nearly 8 before rank 7.
    lanes = view.panel("Side by Side").locator("canvas")
    early = {"x": LANES_LEFT + 20, "y": LANES_TOP + 1.5 * LANE_HEIGHT}
    lanes.hover(position=early)
    expect(view.page.get_by_role("tooltip")).to_have_text(
        re.compile("all_to_all · Rank 1Waiting 7.63 ms.*Rank 7 arrives last")
    )
    lanes.click(position=early)
    expect(view.panel("Duration Analysis")).to_contain_text("wait up to 7.63 ms for rank 7")
    width = lanes.bounding_box()["width"]
    lanes.drag_to(
        lanes, source_position={**early, "x": width - 60}, target_position={**early, "x": width - 2}
    )
    expect(view.button("Reset")).to_be_enabled()
    lanes.hover(position=early)
    expect(view.page.get_by_role("tooltip")).to_contain_text("all_reduce · Rank 1")

    view.field("Operator").select_option("all_reduce")
    assert [row["Operator"] for row in rows(view, "Operations")] == ["all_reduce"] * 3
    view.field("Vendor's Figures").check()
    expect(view.panel("Duration Analysis")).to_contain_text("lacks the vendor's figures")
    assert {row["Idle"] for row in rows(view, "Duration Analysis")} == {"–"}


def test_from_a_line_of_the_summary_to_a_slow_link(show, eight_hosts):
    view = show(eight_hosts, "card=21")
    view.click_outline(".group-line.of-dp", button="right")
    view.page.get_by_role("menuitem", name="View Communication Duration Analysis").click()
    expect(view.panel("Selection")).to_contain_text("[5, 13, 21, 29]cross-host")
    # The slow link of rank 6 holds up the whole first replica.
    assert [row["Rank ID"] for row in rows(view, "Duration Analysis")] == ["5arrives last", "13", "21", "29"]

    view.panel("Groups").get_by_role("searchbox").fill("tp 21")
    view.button("tp [16-23]").click()
    view.field("Step").select_option("2")
    assert {row["Step"] for row in rows(view, "Operations")} == {"2"}
    expect(view.panel("Selection")).not_to_contain_text("cross-host")

    view.button("Show All").click()
    longest = rows(view, "Operations")[0]
    view.button("Next").click()
    expect(view.panel("Operations")).to_contain_text("51–100 of")
    assert rows(view, "Operations")[0] != longest
    view.field("Link Type", view.panel("Matrix").locator(".row")).select_option("RDMA")
    canvas, position = point_at_cell(view, 6, 38, 64)
    canvas.click(position=position)
    expect(view.page).to_have_url(re.compile("block=0,32"))
    point_at_cell(view, 6, 6, 32)
    expect(view.page.get_by_role("tooltip")).to_contain_text(re.compile(r"Rank 6 → Rank 38RDMA · [45]\."))


def test_operations_lead_to_the_timeline_where_there_is_one(open_view, data):
    view = open_view(data / "kineto/dlrm-8rank")

    def reload_with(views):
        status = {"state": "ready", "paths": ["job"], "views": views}
        view.page.route("**/api/v1/status", lambda route: route.fulfill(json=status))
        view.page.reload()
        settle(view)

    reload_with(["summary", "communication"])
    expect(view.button("Show in timeline")).to_have_count(0)
    reload_with(["summary", "communication", "timeline"])
    view.panel("Operations").get_by_role("button", name="all_to_all").first.click()
    settle(view)
    # The matching's time begins with the first call of rank 0.
    view.button("Show in timeline", view.panel("Duration Analysis")).first.click()
    expect(view.page).to_have_url(re.compile(r"page=timeline&ranks=0&.*&event=0\.g,0,"))


def test_a_report_holds_the_view_and_names_what_needs_the_server(ringside, visit, data, tmp_path):
    ringside.run("analyze", data / "ascend/pp2-dp2", "--html", tmp_path / "report.html")
    view = visit(f"{(tmp_path / 'report.html').as_uri()}#page=communication&vendor=1", offline=True)
    view.button("pp [0, 2]").click()
    view.panel("Operations").get_by_role("button", name="batch_send_recv").first.click()
    view.button("Zoom").click()
    assert rows(view, "Duration Analysis")[0]["Wait"] == "158.1 ms"
    expect(view.page.get_by_text("This is not in the saved report")).to_have_count(0)
    view.field("Order By", view.panel("Operations")).select_option(label="Start")
    expect(view.panel("Operations")).to_contain_text("ringside serve")
