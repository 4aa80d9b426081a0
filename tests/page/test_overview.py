"""The overview chart, its advice and the pipeline charts."""

from playwright.sync_api import expect

from tests.support.browser import TABLE_ROWS, shows
from tests.support.programs import EXAMPLE

COLUMNS = {
    "Preparing": "preparing_us",
    "Pure Computing": "pure_computing_us",
    "Communication (Overlapped)": "comm_overlapped_us",
    "Communication (Not Overlapped)": "comm_not_overlapped_us",
    "Free": "free_us",
    "Computing Ratio": "computing_ratio",
    "Communication Ratio": "comm_ratio",
}
PIPELINE_COLUMNS = {"Stage Time": "stage_us", "Bubble Time": "bubble_us"}


def assert_same(table, rows, columns=COLUMNS, key="rank"):
    assert list(table) == [row[key] for row in rows]
    for row in rows:
        assert all(shows(table[row[key]][title], row[name]) for title, name in columns.items()), row


def test_step_order_and_top_match_the_command_line(ringside, show, profile):
    document, summary = ringside.json("summary", profile), show(profile)
    assert_same(summary.table(), document["ranks"][:TABLE_ROWS])
    step = document["info"]["steps"][-1]
    summary.choose("Step", str(step), summary.overview)
    summary.choose("Order By", "Communication (Not Overlapped)")
    summary.choose("Top", "2")
    expected = ringside.json("summary", profile, "--step", step, "--order-by", "comm-not-overlapped")
    assert_same(summary.table(), expected["breakdown"][:2])


def test_rank_groups_add_up_and_have_their_own_advice(ringside, show, seeds_example):
    summary = show(seeds_example)
    summary.button("Rank Group").click()
    summary.overview.get_by_role("searchbox").fill("tp 37")
    summary.field("TP [36-39]").check()
    summary.overview.get_by_role("searchbox").fill("tp 0")
    summary.field("TP [0-3]").check()
    summary.page.keyboard.press("Escape")
    expected = ringside.json("summary", seeds_example, "--ranks", "0-3,36-39")
    assert_same(summary.table(), expected["ranks"])
    advice = [each["message"] for each in expected["advice"]]
    assert summary.panel("Advice").locator("li").all_text_contents() == advice != []
    summary.button("Rank Group").click()
    summary.field("All").click()
    assert 4 in summary.table()


def test_a_bar_tells_its_times_and_opens_its_rank(ringside, show):
    row, summary = ringside.json("summary", EXAMPLE)["ranks"][1], show(EXAMPLE)
    chart = summary.overview.get_by_role("img")
    place = {"x": chart.bounding_box()["width"] * 0.4, "y": 150}
    chart.hover(position=place)
    expect(chart.locator(".tip")).to_contain_text("Rank 1")
    assert all(map(shows, chart.locator(".tip td").all_text_contents(), map(row.get, COLUMNS.values())))
    chart.click(position=place)
    expect(summary.panel("Computing Detail (Rank 1)")).to_be_visible()


def test_legend_zoom_lock_undo_and_reset(show, seeds_example):
    summary = show(seeds_example, "top=20")

    def press(name):
        summary.button(name, summary.overview).click()

    def drag():
        press("Table")
        chart = summary.overview.get_by_role("img")
        chart.hover(position={"x": 400, "y": 100})
        box = chart.bounding_box()
        summary.page.mouse.down()
        summary.page.mouse.move(box["x"] + 800, box["y"] + 150, steps=4)
        summary.page.mouse.up()
        return list(summary.table())

    press("Free")
    assert "Free" not in summary.table()[0]
    once = drag()
    assert 0 < once[0] < once[-1] < 19
    press("Lock")
    assert drag() == once
    press("Lock")
    assert set(drag()) < set(once)
    press("Undo")
    assert list(summary.table()) == once
    press("Zoom")
    assert set(summary.table()) < set(once)
    press("Reset")
    assert len(summary.table()) == 20
    assert "Free" in summary.table()[0]


def test_a_pipeline_line_shows_stage_and_bubble_time(ringside, show, profile):
    summary = show(profile)
    summary.click(1)
    summary.click_outline(".group-line.of-pp")
    pipeline = summary.panel("Pipeline")
    step = pipeline.get_by_label("Step").locator("option").last.inner_text()
    summary.choose("Step", step, pipeline)
    document = ringside.json("summary", profile, "--step", step)
    means, each = pipeline.locator(".halves > div").all()
    assert_same(summary.table(means), document["stages"], PIPELINE_COLUMNS, "pipeline_stage")
    ranks_per_stage = len(document["stages"][0]["ranks"])
    assert_same(summary.table(each), document["breakdown"][1::ranks_per_stage], PIPELINE_COLUMNS)
    summary.field("Stage", pipeline).select_option(index=1)
    assert_same(
        summary.table(each),
        document["breakdown"][ranks_per_stage:][: min(ranks_per_stage, TABLE_ROWS)],
        PIPELINE_COLUMNS,
    )


def test_the_rank_in_focus_is_drawn_even_beyond_the_top(show, seeds_example):
    summary = show(seeds_example, "rank=300")
    expect(summary.overview).to_contain_text("101 of 512 ranks shown · Rank 300 is added at the end")
    summary.choose("Top", "2")
    assert list(summary.table()) == [0, 1]
