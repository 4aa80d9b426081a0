"""The strategy form and the rank grid."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import TABLE_ROWS, shows
from tests.support.programs import EXAMPLE

TIMES = {
    "Total Computing": "computing_us",
    "Communication (Not Overlapped)": "comm_not_overlapped_us",
    "Free": "free_us",
}


def test_the_form_and_the_cards_show_the_profile(ringside, show, profile):
    document, summary = ringside.json("summary", profile), show(profile)
    for axis in "pp", "tp", "cp", "dp":
        expect(summary.field(f"{axis.upper()} Size")).to_have_value(str(document["strategy"][axis]))
    expect(summary.field("Algorithm")).to_have_value(document["strategy"]["order"])
    assert ("DP + PP + CP" in summary.page.get_by_role("tab").all_text_contents()) == (
        document["strategy"]["cp"] > 1
    )
    for row in document["ranks"][0], document["ranks"][-1]:
        tip = summary.tip(row["rank"])
        assert all(shows(tip[name][0], row[key]) for name, key in TIMES.items()), tip


def test_a_typed_strategy_is_checked_confirmed_remembered_and_reset(ringside, serve, visit, data):
    folder = data / "ascend/pp2-dp2"
    summary = visit(serve(folder).url.geturl())
    summary.enter("TP Size", "0")
    expect(summary.strategy.get_by_role("alert")).to_contain_text("tp")
    summary.field("PP Size").fill("1")
    summary.enter("TP Size", "2")
    summary.button("Cancel").click()
    assert ringside.json("summary", folder)["strategy"]["source"] == "profile"
    summary.button("Generate").click()
    summary.button("Confirm").click()
    expect(summary.strategy).to_contain_text("Saved for this profile")

    later = visit(serve(folder).url.geturl())
    expect(later.field("TP Size")).to_have_value("2")
    expect(later.field("Tensor Parallel")).to_be_visible()
    assert ringside.json("summary", folder)["strategy"]["tp"] == 2
    later.button("Reset Strategy").click()
    expect(later.field("TP Size")).to_have_value("1")
    assert ringside.json("summary", folder)["strategy"]["source"] == "profile"


def test_views_collapse_by_tab_and_by_menu(ringside, show, seeds_example):
    rows, summary = ringside.json("summary", seeds_example)["ranks"], show(seeds_example)
    for view, cards in {"DP": 8, "DP + PP": 32, "DP + PP + CP": 128, "DP + PP + CP + TP": 512}.items():
        summary.view(view)
        summary.enter("Target Index", cards)
        expect(summary.strategy.get_by_role("alert")).to_have_text(f"This view has 0 to {cards - 1}")
    summary.menu(37, "Collapse")
    expect(summary.page.get_by_role("tab", selected=True)).to_have_text("DP + PP + CP")
    computing = [row["computing_us"] for row in rows[36:40]]
    expected = max(computing), min(computing), max(computing) - min(computing)
    assert all(map(shows, summary.tip(9)["Total Computing"], expected))
    summary.menu(9, "Expand")
    expect(summary.page.get_by_role("tab", selected=True)).to_have_text("DP + PP + CP + TP")


def test_colours_follow_metric_precision_and_range(ringside, show, profile):
    rows, summary = ringside.json("summary", profile)["ranks"], show(profile)
    summary.choose("Performance Metric", "Communication (Not Overlapped)")
    rows.sort(key=lambda row: row["comm_not_overlapped_us"])
    least, most = rows[0]["rank"], rows[-1]["rank"]
    ends = summary.strategy.locator(".ramp > span").all_text_contents()
    assert shows(ends[0], rows[0]["comm_not_overlapped_us"])
    assert shows(ends[2], rows[-1]["comm_not_overlapped_us"])
    pale = summary.colour(least)
    assert sum(pale) > sum(summary.colour(most))
    summary.enter("Precision", 1000)
    assert summary.colour(most) == pale

    summary.menu(most, "Set as Minimum Filter Value")
    typed = float(summary.field("Minimum").input_value())
    assert typed == pytest.approx(rows[-1]["comm_not_overlapped_us"] / 1000, abs=0.001)
    blank = summary.colour(least)
    assert summary.colour(most) == pale != blank
    summary.enter("Minimum", "")
    summary.menu(least, "Set as Maximum Filter Value")
    assert (summary.colour(least), summary.colour(most)) == (pale, blank)


@pytest.mark.parametrize(
    ("kind", "axis", "framed", "on_line"),
    [
        ("Tensor", "tp", range(4), range(36, 40)),
        ("Context", "cp", range(16), range(33, 48, 4)),
        ("Pipeline", "pp", range(128), range(37, 512, 128)),
        ("Data", "dp", [stage * 128 + i for stage in range(4) for i in range(16)], range(5, 128, 16)),
    ],
)
def test_frames_and_lines_filter_what_is_below(show, seeds_example, kind, axis, framed, on_line):
    summary = show(seeds_example, "frames=&top=all")
    summary.field(f"{kind} Parallel").check()
    summary.click_outline(f".frames.of-{axis}")
    assert list(summary.table()) == list(framed)[:TABLE_ROWS]
    expect(summary.overview.locator("table")).to_have_attribute("aria-rowcount", str(len(framed) + 1))
    summary.click(37)
    summary.click_outline(f".group-line.of-{axis}")
    assert list(summary.table()) == list(on_line)


def test_a_rank_that_was_not_captured_is_unknown(simulate, show):
    summary = show(simulate("--omit-ranks 5")[0])
    summary.click(5)
    expect(summary.panel("Computing Detail (Rank 5)")).to_contain_text("not captured")
    expect(summary.page.get_by_role("tooltip")).to_contain_text("not captured")
    expect(summary.strategy.locator(".legend")).to_contain_text("Unknown")
    expect(summary.panel("Base Info")).to_contain_text("15 of 16")
    summary.view("DP + PP")
    summary.point_at(2)
    expect(summary.page.get_by_role("tooltip")).to_contain_text("1 of 2 captured")


def test_the_keyboard_reaches_cards_lines_and_the_menu(show):
    summary = show(EXAMPLE)
    press = summary.page.keyboard.press
    summary.button("Find").focus()
    for key in "Tab", "ArrowRight":
        press(key)
    expect(summary.page.get_by_role("tooltip")).to_contain_text("Rank 1")
    press("Enter")
    expect(summary.panel("Computing Detail (Rank 1)")).to_be_visible()
    for key in "Tab", "Enter":
        press(key)
    expect(summary.panel("Selection")).to_contain_text("PP [1, 3]")
    for key in "Shift+Tab", "Shift+F10", "Enter":
        press(key)
    expect(summary.page.get_by_role("tab", selected=True)).to_have_text("DP + PP")


def test_sizes_that_need_the_folded_layout_offer_it(show, seeds_example):
    summary = show(seeds_example)
    summary.page.get_by_label("EP Size").fill("32")
    summary.button("Generate").click()
    summary.button("Use the Folded Layout").click()
    summary.button("Confirm").click()
    expect(summary.page.get_by_text("Saved for this profile", exact=True)).to_be_visible()
    expect(summary.page.get_by_label("EP Size")).to_have_value("32")
    summary.button("Reset Strategy").click()
