"""The Benchmark view, served and saved."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import cells
from tests.support.programs import EXAMPLE
from tests.support.results import hccl_log, result_json, save, scan_json, sweep

MAP_LEFT, MAP_TOP, MAP_SLACK = 112, 20, 7


@pytest.fixture
def report(ringside, visit, tmp_path):
    def save_and_open(*arguments, fragment=""):
        ringside.run(*arguments, "--html", tmp_path / "report.html")
        return visit(f"{(tmp_path / 'report.html').as_uri()}#{fragment}", offline=True)

    return save_and_open


class HeatMap:
    def __init__(self, page):
        self.page, self.canvas = page, page.locator(".heat-map canvas")

    def middle(self, row, column, side):
        pitch = (self.canvas.bounding_box()["width"] - MAP_LEFT - MAP_SLACK) / side
        return {"x": MAP_LEFT + (column + 0.5) * pitch, "y": MAP_TOP + (row + 0.5) * pitch}

    def tip(self, *cell):
        self.canvas.hover(position=self.middle(*cell))
        return self.page.get_by_role("tooltip")

    def colours(self, *cell):
        """Of a few pixels above a cell's text."""
        read = "(canvas, {x, y}) => [...canvas.getContext('2d').getImageData(x, y - 18, 6, 1).data]"
        pixels = self.canvas.evaluate(read, self.middle(*cell))
        return {tuple(pixels[start : start + 4]) for start in range(0, len(pixels), 4)}


def test_runs_are_listed_drawn_and_compared(serve, visit, tmp_path):
    save(tmp_path / "new" / "a.json", result_json(sweep(slowdowns={2**26: 2}), failed=[2**14, 2**15]))
    save(tmp_path / "new" / "b.log", hccl_log(sweep(sizes=[2**26] * 9)))
    old = save(tmp_path / "old.json", result_json(sweep()))
    view = visit(serve(tmp_path / "new", "--baseline", old).url.geturl())
    page, rows = view.page, cells(view.panel("Runs"))
    assert rows[0][2:] == [
        "4",
        "20.0 µs",
        "1 KiB",
        "99.81 GB/s",
        "149.72 GB/s",
        "1 GiB",
        "2 MiB",
        "1",
        "wrong data",
    ]
    assert rows[1][2:7] == ["–", "–", "–", "97.11 GB/s", "–"]
    expect(page.get_by_role("navigation").get_by_role("button")).to_have_text(["Benchmark"])
    expect(page.locator(".chart canvas")).to_have_count(4)

    chart = page.get_by_role("img", name="Algorithm Bandwidth. Points in dips: 1. Failed checks: 2.")
    # The axis has the 21 doublings from 1 KiB, between margins of 64 and 24 pixels.
    chart.hover(position={"x": 64 + (chart.bounding_box()["width"] - 88) * 16 / 21, "y": 150})
    expect(chart.locator(".tip")).to_have_text("64 MiBRun 148.55 GB/sDipRun 397.11 GB/s")
    comparison = view.panel("Run 1 against Run 3")
    comparison.get_by_text("Size by size").click()
    assert [(row[0], row[-1]) for row in cells(comparison) if row[-1] != "0.0%"] == [("64 MiB", "-50.0%")]

    view.field("Bandwidth").select_option("bus")
    view.field("Run 1").uncheck()
    page.reload()
    expect(page.get_by_role("img", name="Bus Bandwidth (Derived). Points in dips: 0.")).to_have_count(2)
    expect(view.panel("Curves")).to_contain_text("Runs without bus bandwidth: 2.")
    page.go_back()
    expect(view.field("Run 1")).to_be_checked()


def test_the_heat_map_tells_slow_sound_and_unmeasured_links_apart(report, tmp_path):
    hostile = "<img src=x onerror=alert(1)>"
    text = scan_json(2, 4, slow_link=(1, 5)).replace("node-1", hostile)
    view = report("bandwidth", save(tmp_path / "scan.json", text))
    heat = HeatMap(view.page)
    expect(heat.tip(1, 5, 8)).to_have_text(
        f"Rank 1 → Rank 5node-0 → {hostile}5.00 GB/s20.0% of like linksSlow"
    )
    expect(heat.tip(1, 6, 8)).to_contain_text("Not measured")
    (slow,), (between,), (within,) = (heat.colours(*cell, 8) for cell in [(1, 5), (2, 6), (2, 3)])
    assert slow != between == within
    assert len(heat.colours(1, 6, 8)) == 2

    view.page.locator(".finding .headline").click()
    expect(view.page.locator(".finding.selected")).to_have_count(1)
    assert (heat.colours(1, 5, 8), heat.colours(2, 6, 8) == {between}) == ({slow}, False)
    view.button("Dark").click()
    view.button("中文").click()
    expect(view.panel("链路扫描")).to_contain_text(f"慢链路：卡 1, 5（node-0, {hostile}）")
    assert heat.colours(1, 5, 8) != {slow}
    heat.canvas.press("ArrowRight")
    heat.canvas.press("ArrowRight")
    expect(view.page.get_by_role("tooltip")).to_contain_text("卡 0 → 卡 1")


def test_one_slow_link_is_found_among_1024_ranks(report, tmp_path):
    view = report("bandwidth", save(tmp_path / "scan.json", scan_json(128, 8, slow_link=(301, 805))))
    heat = HeatMap(view.page)
    expect(heat.tip(37, 100, 128)).to_contain_text("node-37 → node-100The slowest link between them5.00 GB/s")
    heat.canvas.click(position=heat.middle(37, 100, 128))
    expect(view.panel("Link Scan")).to_contain_text("Showing only node-37, node-100")
    expect(heat.tip(5, 13, 16)).to_contain_text("Rank 301 → Rank 805")
    view.button("Show All").click()
    view.field("Cells").select_option("ranks")
    expect(heat.tip(303, 803, 1024)).to_contain_text("Rank 301 → Rank 805")


def test_a_report_holds_both_views(report, tmp_path):
    result = save(tmp_path / "run.json", result_json(sweep()))
    view = report("analyze", EXAMPLE, "--benchmark", result, fragment="page=benchmark")
    expect(view.panel("Runs")).to_contain_text("99.81 GB/s")
    view.button("Summary").click()
    view.settle()
    expect(view.panel("Runs")).to_have_count(0)
    view.page.go_back()
    expect(view.button("Benchmark")).to_have_attribute("aria-current", "page")
