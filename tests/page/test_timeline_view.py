"""The Timeline view, against the server's own answers and traces worked out by hand."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.page.test_details import open_operators
from tests.serve.server import Server
from tests.support.browser import cells, shows
from tests.support.kineto import Trace
from tests.support.programs import EXAMPLE
from tests.support.timeline import Timeline, middle

HOSTILE = "<img src=x onerror=alert(1)>:a,b"


@pytest.fixture(scope="session")
def four_hosts(shared_job):
    """Each dp group has a rank on every host, and rank 9 is slow."""
    job = "--steps 2 --layers 1 --micro-batches 2 --fault slow_device:ranks=9,factor=1.6"
    return shared_job(f"--strategy tp=8,dp=4 {job}")


@pytest.fixture
def timeline(ringside, servers, visit):
    def open_timeline(folder, fragment="", **options):
        if folder not in servers:
            servers[folder] = Server(ringside.path, folder).wait()
        page = visit(f"{servers[folder].url.geturl()}#page=timeline&{fragment}", **options).page
        return Timeline(page, servers[folder]).settle()

    return open_timeline


def shows_finely(text, us):
    return text == f"{round(us * 1000)} ns" if 0 < us < 1 else shows(text, us)


def requests_of(page, route):
    """A list that gains the parameters of each request from now on."""
    asked = []
    page.on(
        "request", lambda sent: f"/{route}?" in sent.url and asked.append(parse_qs(urlsplit(sent.url).query))
    )
    return asked


@pytest.mark.parametrize(
    "name", ["ascend/pair-text-level1", "ascend/pair-db-level1", "kineto/dlrm-8rank", "simulated"]
)
def test_search_hover_click_range_and_pins(request, timeline, name):
    folder = (
        request.getfixturevalue("four_hosts")
        if name == "simulated"
        else request.getfixturevalue("data") / name
    )
    view = timeline(folder, "ranks=1")
    page, ask = view.page, view.server.ask
    assert {"host", "stream", "overlap", "group"} <= {lane["kind"] for lane in view.lanes(1)}
    assert view.tracks("lane")[:3] == [lane["lane"] for lane in view.lanes(1)[:3]]

    stream = max(view.lanes(1, "stream"), key=lambda lane: lane["count"])["lane"]
    names = ask("timeline/range", lanes=stream, from_us=view.period()[0], to_us=view.period()[1])["names"]
    text = next(row["name"] for row in names if row["count"] > 2)[:40].swapcase()
    count = ask("timeline/search", ranks=1, text=text)["count"]
    view.enter("Search event names", text)
    for key, index in (None, 0), ("Shift+Enter", count - 1), ("Enter", 0), ("Enter", 1):
        view.type(*filter(None, [key]))
        event = ask("timeline/search", ranks=1, text=text, index=index)["event"]
        expect(page.locator("search")).to_contain_text(f"{index + 1:,} of {count:,}")
        assert view.selected() == (event["name"], event["start_us"])
    expect(view.track(event["lane"])).to_be_in_viewport()

    view.press("Zoom to It")
    view.press("Close")
    x, y = view.point_of(event)
    assert view.colour(x, y - 7)[3] == 255
    page.mouse.move(x, y)
    expect(view.tip.locator("strong")).to_have_text(event["name"])
    view.click(x, y)
    assert view.selected() == (event["name"], event["start_us"])
    assert shows_finely(view.facts()["Time"], event["duration_us"])
    details = ask("timeline/event", lane=event["lane"], row=event["row"], at_us=middle(event))["details"]
    assert {each["key"]: each["value"] for each in details}.items() <= view.facts().items()

    view.press("Pin to the top", view.track(event["lane"]))
    assert view.pins() == [event["lane"]]
    view.press("Whole capture")
    view.press("Select a Range")
    start, end = view.period()
    margin = (end - start) / 40
    view.drag(view.point(event["lane"], start + margin), view.point(event["lane"], end - margin))
    assert view.period() == (start, end)
    from_us, to_us, *lanes = view.place()["area"].split(",")
    assert lanes == [event["lane"]]
    assert (float(from_us), float(to_us)) == pytest.approx((start + margin, end - margin), abs=margin / 10)
    expected = ask("timeline/range", lanes=event["lane"], from_us=from_us, to_us=to_us)["names"]
    for row, totals in zip(cells(view.drawer), expected[:20], strict=True):
        assert row[:2] == [totals["name"], f"{totals['count']:,}"]
        assert all(map(shows_finely, row[2:], (totals["total_us"], totals["mean_us"], totals["max_us"])))


def test_moving_by_keys_wheel_and_drag_rewrites_one_entry_of_the_history(timeline, four_hosts):
    view = timeline(four_hosts, "ranks=0")
    page, lane, whole = view.page, view.tracks("lane")[0], view.period()
    view.press("Step 2")
    step = view.server.ask("timeline/groups")["steps"][1]
    assert view.period() == pytest.approx((step["start_us"], step["end_us"]), abs=view.length() / 40)
    entries = page.evaluate("history.length")

    # Far from the capture's ends, since a busy machine holds a key for longer.
    page.get_by_role("button", name="Zoom In").click(click_count=5)
    for key, moves in ("w", (1, -1)), ("a", (-1, -1)), ("d", (1, 1)), ("s", (-1, 1)):
        before = view.period()
        view.type(key)
        assert all(
            (new - old) * sign > 0 for old, new, sign in zip(before, view.period(), moves, strict=True)
        )

    view.press("Zoom In")
    time, pixel = sum(view.period()) / 2, view.length() / view.canvas.bounding_box()["width"]
    x, y = view.point(lane, time)
    view.drag((x, y), (x - 200, y))
    assert sum(view.period()) / 2 == pytest.approx(time + 200 * pixel, abs=pixel)

    before = view.board.get_attribute("data-period")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -400)
    expect(view.board).not_to_have_attribute("data-period", before)
    assert view.point(lane, time)[0] == pytest.approx(x - 200, abs=8)
    page.mouse.wheel(0, -5000)
    page.keyboard.up("Control")
    expect(page.locator(".corner")).to_contain_text("10 ns in view")
    assert all(tick.endswith(" ns") for tick in page.locator(".ticks span").all_text_contents())

    deepest = view.period()
    page.wait_for_url(lambda url: abs(float(re.search("window=([^,]+)", url)[1]) - deepest[0]) < 1e-5)
    assert page.evaluate("history.length") == entries
    page.reload()
    assert view.settle().period() == pytest.approx(deepest, abs=1e-5)
    page.go_back()
    assert view.settle().period() == whole


def test_the_last_answer_is_redrawn_while_only_the_newest_question_waits(timeline, four_hosts):
    view = timeline(four_hosts, "ranks=9")
    event = view.server.ask("timeline/search", ranks=9, text="hcom_allReduce")["event"]
    view.enter("Search event names", "hcom_allReduce")
    view.press("Close")
    view.page.get_by_label("Search event names").fill("")
    view.press("Zoom Out")
    held, asked = [], requests_of(view.page, "spans")
    view.page.route("**/spans?*", lambda route: held.append(route), times=1)
    view.page.mouse.move(*view.point_of(event))
    narrow = view.count_of("--communication", event["lane"])
    for key in "www":
        view.page.keyboard.press(key)
    expect(view.board).to_have_attribute("aria-busy", "true")
    while not held:
        view.page.evaluate("new Promise(requestAnimationFrame)")
    x, y = view.point_of(event)
    assert view.colour(x, y - 7)[3] == 255
    assert view.count_of("--communication", event["lane"]) != narrow
    assert len(asked) == 1
    held[0].continue_()
    view.settle()
    assert len(asked) == 2
    start, end = view.period()
    assert start - (end - start) < float(asked[1]["from_us"][0]) < start


def test_ranks_are_chosen_folded_and_read_only_in_sight(timeline, four_hosts):
    view = timeline(four_hosts, "flip=all")
    read, drawn = requests_of(view.page, "lanes"), requests_of(view.page, "spans")
    assert view.tracks("heading")[:20] == [str(rank) for rank in range(20)]
    assert view.tracks("lane") == []
    view.press("Expand All")
    view.board.locator(".pane").last.evaluate("pane => pane.scrollTop = 1e9")
    assert int(view.settle().tracks("lane")[-1].split(".")[0]) >= 28
    ranks = {int(query["rank"][0]) for query in read}
    assert {0, 29} <= ranks
    assert not ranks & set(range(8, 24))
    assert drawn[-1]["lanes"][0].split(",") == view.tracks("lane")

    for wrong in "3-x", "99":
        view.enter("Ranks", wrong)
        expect(view.page.get_by_role("alert")).to_have_text("Give a list of captured ranks: 0-31")
    view.enter("Ranks", "16, 2-4,99")
    view.press("Collapse All")
    assert view.tracks("heading") == ["16", "2", "3", "4"]
    view.press("Rank 3")
    assert view.tracks("lane") == [lane["lane"] for lane in view.lanes(3)]
    group = view.lanes(3, "group")[0]
    view.track(group["lane"]).locator(".folder").click()
    planes = {lane["lane"] for lane in view.lanes(3, "plane") if lane["group"] == group["group"]}
    assert planes
    assert view.settle().tracks("lane") == [
        lane["lane"] for lane in view.lanes(3) if lane["lane"] not in planes
    ]


def test_groups_are_pinned_and_a_collective_is_marked_on_either_clock(timeline, four_hosts):
    view = timeline(four_hosts, "ranks=1")
    groups = view.server.ask("timeline/groups")["groups"]
    view.press("Pin cross-host groups")
    used = view.lanes(1, "group")
    assert sorted(view.pins()) == sorted(lane["lane"] for lane in used if groups[lane["group"]]["cross_host"])
    assert 0 < view.pinned.locator("li").count() == len(view.pins()) < len(used)
    lane = next(lane["lane"] for lane in used if groups[lane["group"]]["ranks"] == [1, 9, 17, 25])
    expect(view.track(lane)).to_contain_text("dp_cp [1, 9, 17, 25]cross-host")
    view.press("Unpin All")
    view.press("Pin on all members", view.track(lane))
    members = [lane.replace("1.", f"{rank}.") for rank in (1, 9, 17, 25)]
    assert view.pins() == members

    answer = view.server.ask("timeline/event", lane=lane, at_us=0, within_us=1e9)
    view.click(*view.point_of(answer["event"]))
    view.type("f")
    rows = cells(view.drawer.get_by_role("table", name="Collective"))
    assert [row[0].strip() for row in rows] == ["Rank 1", "Rank 9 arrives last", "Rank 17", "Rank 25"]
    assert all(
        map(shows_finely, (row[2] for row in rows), (m["wait_us"] for m in answer["collective"]["members"]))
    )
    assert [view.count_of("--alarm", member) > 0 for member in members] == [False, True, False, False]
    assert view.count_of("--accent", members[2]) > 0

    view.press("Rank 25", view.drawer)
    name, aligned = view.selected()
    offset = view.server.ask("timeline/lanes", rank=25)["offset_us"]
    assert abs(offset) > 100
    view.switch_clocks()
    assert view.selected() == (name, pytest.approx(aligned + offset, abs=30))
    view.switch_clocks()
    assert view.selected() == (name, aligned)

    view.press("Unpin All")
    view.page.get_by_label("Pin", exact=True).select_option(label="tp [0-7]")
    view.type("d")
    assert [pin.split(".")[0] for pin in view.pins()] == list("01234567")


def test_a_finding_and_an_operator_lead_to_the_timeline(show, servers, four_hosts):
    summary = show(four_hosts)
    view = Timeline(summary.page, servers[four_hosts])
    scene = view.server.ask("timeline/finding", index=0)
    view.press("Show in timeline", summary.page.locator(".finding").first)
    assert view.pins() == scene["lanes"]
    assert view.period() == pytest.approx((scene["from_us"], scene["to_us"]), abs=view.length() / 10)
    expect(view.track("9")).to_contain_text("Culprit")

    view.press("Collapse All")
    view.press("Whole capture")
    assert view.count_of("--path", "9") == 0
    view.page.get_by_label("Critical Path").check()
    view.settle()
    expect(view.page.get_by_text("Most of the critical path: Rank 9 ")).to_be_visible()
    assert view.count_of("--path", "path") > view.count_of("--path", "9") > 100

    for _ in range(3):
        summary.page.go_back()
    summary.settle()
    table = open_operators(summary, "Computing")
    name, _, _, _, duration, *_ = cells(table)[3]
    view.press("Show in timeline", table.locator("tbody tr").nth(3))
    assert view.selected()[0] == name
    assert shows(view.facts()["Time"], float(duration))
    assert (view.tracks("heading"), view.pins()) == (["9"], [])


def test_an_operation_shows_whom_it_waited_for(timeline, data):
    view = timeline(data / "ascend/pair-text-level1", "focus=op:0:0&align=0&flip=all")
    collective = view.drawer.get_by_role("region", name="Collective")
    expect(collective).to_contain_text("Waiting for rank 5, which was not captured")
    transfer = view.server.ask("timeline/operation", rank=0, start_us=0)["collective"]["transfer_us"]
    expect(collective).to_contain_text(f"Transfer {transfer:.1f} µs")
    expect(view.pinned).to_contain_text("[0-7]")
    assert cells(collective)[0][2] == "78.8 ms"
    assert [pin.split(".")[0] for pin in view.pins()] == ["0", "1"]
    assert not {"focus", "align", "flip"} & set(view.place())


def test_density_counters_arrows_and_the_keyboard(timeline, tmp_path):
    trace = Trace().step(1, 0, 10_000).kernel("ncclDevKernel_AllReduce", 100, 50)
    trace.kernel(HOSTILE, 7000, 1000, launch=5500).kernel("after", 8500, 500)
    for number in range(1000):
        trace.add("kernel", "tiny", 1000 + number, 0.5, {"device": 0}, 7)
    for time, size in (2000, 1000), (6000, 3000):
        trace.add(
            "cpu_instant_event",
            "[memory]",
            time,
            0,
            {"Total Allocated": size, "Device Type": 1, "Device Id": 0},
        )
        trace.events[-1]["ph"] = "i"
    view = timeline(trace.write(tmp_path / "rank0.json"), f"focus=name:0:1000:{HOSTILE}")
    assert view.selected() == (HOSTILE, 6900)
    expect(view.page.locator("img")).to_have_count(0)
    view.type("0")
    stream = view.lanes(0, "stream")[0]["lane"]

    view.page.mouse.move(*view.point(stream, 1400))
    expect(view.tip).to_contain_text(re.compile(r"Events: 1[01]They fill [45]\d% of this pixel"))
    assert 100 < view.colour(*view.point(stream, 1400))[3] < 255
    counter = view.lanes(0, "counter")[0]["lane"]
    for time, value in (4000, "1,000"), (8000, "3,000"):
        view.page.mouse.move(*view.point(counter, time))
        expect(view.tip).to_have_text(value)

    runtime = view.lanes(0, "runtime")[0]["lane"]
    assert view.count_of("--text", runtime) > 20
    view.press("cudaLaunchKernel", view.drawer)
    assert view.selected() == ("cudaLaunchKernel", 5400)
    view.type("0", "Escape")
    expect(view.drawer).to_have_count(0)
    assert view.count_of("--text", runtime) == 0

    view.click(*view.point(stream, 1400))
    assert view.selected()[0] == "tiny"
    view.click(*view.point(counter, 4000))
    assert view.facts()["Value"] == "1,000"
    view.click(*view.point(stream, 7400))
    for key, name in ("ArrowRight", "after"), ("ArrowLeft", HOSTILE), ("ArrowUp", "cudaLaunchKernel"):
        view.type(key)
        assert view.selected()[0] == name

    view.page.keyboard.down("Shift")
    view.drag(view.point(stream, 500), view.point(stream, 3000))
    view.page.keyboard.up("Shift")
    assert cells(view.drawer) == [["tiny", "1,000", "500.0 µs", "500 ns", "500 ns"]]


def test_a_damaged_trace_and_a_missing_one_show_what_is_left(timeline, simulate):
    folder, _ = simulate("--strategy dp=2 --steps 2")
    cut, missing = sorted(folder.rglob("trace_view.json"))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    missing.unlink()
    view = timeline(folder)
    warning = view.server.ask("timeline/lanes", rank=0)["warnings"][0]["message"]
    expect(view.board.locator(".warning").first).to_have_text(f"trace_view.json: {warning}")
    assert view.lanes(0)[0]["lane"] in view.tracks("lane")
    view.enter("Ranks", "1")
    assert view.lanes(1, "host") == []
    assert view.count_of("--communication", view.lanes(1, "group")[0]["lane"]) > 0
    assert view.tracks("lane") == [lane["lane"] for lane in view.lanes(1)]


def test_garbled_links_a_lost_server_and_the_other_language(timeline, four_hosts):
    garbled = "ranks=x&window=5,1&pins=99.g0,0.g999,0.nothing,y&event=,&area=1&flip=z&match=q"
    view = timeline(four_hosts, garbled, allowed=["net::ERR_FAILED"])
    page = view.page
    expect(view.track("0.g999")).to_contain_text("no such events")
    page.route("**/api/**", lambda route: route.abort())
    view.type("w")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute("**/api/**")
    view.press("Try again")
    expect(page.get_by_role("alert")).to_have_count(0)

    overlap = view.lanes(0, "overlap")[0]["lane"]
    view.press("Dark")
    assert view.count_of("--computing", overlap) > 0
    view.press("中文")
    expect(page.get_by_role("button", name="置顶跨机通信域").first).to_be_visible()
    page.evaluate("location.hash = 'page=timeline&focus=name:0::nothing'")
    expect(page.get_by_role("alert")).to_have_text("The timeline has no such event.")
    view.press("Open the Timeline")


def test_a_saved_report_says_that_the_timeline_needs_the_server(ringside, visit, tmp_path):
    ringside.run("analyze", EXAMPLE, "--html", tmp_path / "report.html")
    page = visit((tmp_path / "report.html").as_uri(), offline=True).page
    page.get_by_role("button", name="Show in timeline").first.click()
    expect(page.get_by_text("A saved report holds no timeline.")).to_contain_text("ringside serve")
