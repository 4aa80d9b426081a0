"""The Experts view: both heat maps, their sizes, the import and the report."""

import pytest
from playwright.sync_api import expect

from tests.support.mindie import Pass, write_rank
from tests.support.programs import EXAMPLE
from tests.support.skewed_dump import SkewedDump

BEFORE, AFTER = SkewedDump(ranks=16, slots=4), SkewedDump(ranks=16, slots=4, skew=0.1)
LEFT, TOP, RIGHT, BOTTOM = 40, 36, 84, 6  # the canvas's margins around the cells


class Maps:
    def __init__(self, summary):
        self.page, self.field, self.button = summary.page, summary.field, summary.button
        self.canvases = self.page.locator(".expert-maps canvas")
        self.figures = self.page.locator(".expert-maps .imbalance")
        self.tip = self.page.get_by_role("tooltip")

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def point(self, down, across, side=0):
        """Moves to these fractions of the cells in sight, and returns the place on the canvas."""
        expect(self.page.locator("[aria-busy=true], .waiting")).to_have_count(0)
        box = self.canvases.nth(side).bounding_box()
        x, y = LEFT + across * (box["width"] - LEFT - RIGHT), TOP + down * (box["height"] - TOP - BOTTOM)
        self.canvases.nth(side).hover(position={"x": x, "y": y})
        return x, y

    def facts(self, *where):
        """Expert index, id, layer, rank and load, as the tooltip has them."""
        self.page.mouse.move(0, 0)
        expect(self.tip).to_have_count(0)
        self.point(*where)
        expect(self.tip).to_be_visible()
        return self.tip.locator("dd").all_text_contents()[:5]

    def darkness(self, *where):
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
        side = where[2] if len(where) > 2 else 0
        return -sum(self.canvases.nth(side).evaluate(read, list(self.point(*where)))[:3])

    def choose_files(self, button, files):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(files)


def middle(index, count):
    return (index + 0.5) / count


def shown_imbalances(stage):
    return [f"{dump.imbalance(stage):.2f}" for dump in (BEFORE, AFTER)]


@pytest.fixture
def maps_of(serve, visit):
    def open_view(*arguments, fragment="", **options):
        return Maps(visit(f"{serve(*arguments).url.geturl()}#page=experts&{fragment}", **options))

    return open_view


@pytest.fixture(scope="module")
def dumps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    return BEFORE.write(folder / "before"), "--balanced", AFTER.write(folder / "after")


def test_the_real_dump_on_all_layers(maps_of, data):
    maps = maps_of(data / "experts" / "mindie-hotspot", allowed=["400"])
    maps.field("Stage").select_option("Decode")
    expect(maps.field("Model Layers")).to_have_value("58")
    assert maps.facts(middle(43, 58), middle(3, 4)) == ["3", "3", "43", "0", "273,144"]
    maps.enter("Dense Layers", "0, 2")
    expect(maps.field("Model Layers")).to_have_value("60")
    maps.enter("Model Layers", "59")
    expect(maps.page.get_by_role("alert")).to_contain_text("Give at least 60")
    maps.enter("Model Layers", "61")
    assert maps.facts(middle(1, 61), middle(1, 4)) == ["1", "1", "1", "0", "35,661"]
    assert maps.facts(middle(2, 61), middle(1, 4)) == ["1", "–", "2 (dense)", "0", "–"]
    assert maps.facts(middle(60, 61), middle(1, 4))[2:] == ["60", "0", "–"]
    maps.button("Use the files' values").click()
    expect(maps.field("Model Layers")).to_have_value("58")


def test_before_and_after_share_scale_and_zoom(maps_of, dumps):
    maps = maps_of(*dumps)
    expect(maps.figures).to_have_text(shown_imbalances("prefill"))
    maps.field("Stage").select_option("Decode")
    expect(maps.figures).to_have_text(shown_imbalances("decode"))
    expect(maps.page.locator(".balancing")).to_contain_text("lowered")
    peaks = []
    for side, dump in enumerate((BEFORE, AFTER)):
        rows = enumerate(dump.counts("decode"))
        most, row, column = max((count, y, x) for y, counts in rows for x, count in enumerate(counts))
        where = middle(row, 5), middle(column, 64), side
        assert maps.facts(*where) == [f"{column}", f"{column}", f"{row}", f"{column // 4}", f"{most:,}"]
        peaks.append(maps.darkness(*where))
    assert peaks[0] > peaks[1] + 300

    maps.point(0.5, middle(40, 64))
    maps.page.mouse.wheel(0, -200)
    expect(maps.button("Reset Zoom")).to_be_disabled()
    maps.point(0.5, middle(40, 64))
    maps.page.keyboard.down("Control")
    maps.page.mouse.wheel(0, -200)
    maps.page.keyboard.up("Control")
    maps.page.wait_for_url("**zoom=*")
    # Twice as large around column 40, on both sides, and so after a reload.
    maps.page.reload()
    assert [maps.facts(0.5, at, 1)[0] for at in (0.005, middle(40, 64), 0.995)] == ["20", "40", "52"]
    maps.page.mouse.down()
    maps.point(0.5, 0.2, 1)
    maps.page.mouse.up()
    assert maps.facts(0.5, 0.005)[0] == "32"
    maps.button("Reset Zoom").click()
    assert maps.facts(0.5, 0.005)[0] == "0"


def test_the_keyboard_reaches_every_cell_in_chinese(maps_of, dumps):
    maps = maps_of(dumps[0], locale="zh-CN")
    expect(maps.page.get_by_role("region", name="专家负载均衡热力图")).to_contain_text("不均衡度")
    for key in "ArrowDown", "+", "+", "End", "ArrowDown", "ArrowLeft", "Enter":
        maps.canvases.press(key)
    chosen = maps.page.locator(".expert-maps [role=status]")
    expect(chosen.locator("dt")).to_contain_text(["专家索引", "专家 ID", "层数", "Rank ID", "访问量"])
    expect(chosen.locator("dd")).to_contain_text(
        ["62", "62", "1", "15", f"{BEFORE.counts('prefill')[1][62]:,}"]
    )
    expect(maps.page.locator(".cursor.chosen")).to_be_visible()
    maps.canvases.press("0")
    expect(maps.button("重置缩放")).to_be_disabled()
    hottest = maps.page.get_by_role("table", name="最热的专家").get_by_role("button").first
    hottest.press("Enter")
    expect(chosen.locator("dd").nth(1)).to_have_text(hottest.inner_text())


def test_dumps_are_imported_on_the_page(maps_of, dumps, tmp_path):
    maps = maps_of(EXAMPLE, "--token", allowed=["422"])
    expect(maps.page.get_by_text("At most 8,192 files")).to_be_visible()
    (tmp_path / "<b>.pt").write_text("not a ZIP")
    maps.choose_files("Dump before balancing: Files…", tmp_path / "<b>.pt")
    expect(maps.page.get_by_role("alert")).to_contain_text("<b>.pt")
    maps.choose_files("Dump before balancing: Folder…", dumps[0])
    expect(maps.field("Expert Count")).to_have_value("64")
    maps.choose_files("Dump after balancing: Files…", list(dumps[2].rglob("*.*")))
    expect(maps.figures).to_have_text(shown_imbalances("prefill"))
    expect(maps.page.get_by_role("alert")).to_have_count(0)


def test_the_hot_spots_of_a_profile_served_and_saved(ringside, maps_of, visit, dumps, tmp_path):
    job, report = tmp_path / "job", tmp_path / "report.html"
    for rank in range(2):
        layers = [[], [100, 50 + 300 * rank], [200, 20]]
        write_rank(job, rank, [Pass("prefill", layers), Pass("decode", layers[:1] + layers[:0:-1])] * 2)
    ringside.run("analyze", job, "--expert-load", *dumps, "--html", report)
    saved = Maps(visit(f"{report.as_uri()}#page=experts", offline=True))
    expect(saved.figures).to_have_text(shown_imbalances("prefill"))
    expect(saved.field("Model Layers")).to_be_disabled()
    saved.field("Data Type").select_option("Profiling")
    for maps in saved, maps_of(job):
        expect(maps.field("Dense Layers")).to_have_value("0")
        assert maps.facts(middle(1, 3), middle(1, 2))[2:] == ["1", "1", "900.0 µs"]
        maps.field("Stage").select_option("Decode")
        assert maps.facts(middle(1, 3), middle(1, 2))[2:] == ["1", "1", "440.0 µs"]


@pytest.mark.full
def test_a_report_of_a_plain_table_keeps_the_given_sizes(ringside, maps_of, visit, tmp_path):
    table, report = tmp_path / "load.csv", tmp_path / "report.html"
    table.write_text("1,2,3,10\n5,5,5,5\n")
    ringside.run("experts", table, "--dense", "0", "--devices", "2", "--html", report)
    served = maps_of(table, fragment="dense=0")
    expect(served.figures).to_have_text("–")
    served.enter("Devices", "2")
    for maps in served, Maps(visit(report.as_uri(), offline=True)):
        expect(maps.figures).to_have_text(f"{(13 + 10) / (8 + 10):.2f}")
        assert maps.facts(middle(1, 3), middle(3, 4)) == ["3", "3", "1", "1", "10"]
