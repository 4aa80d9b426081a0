"""Findings, Base Info and what holds for the whole page."""

import re

from playwright.sync_api import expect

from tests.support.browser import shows
from tests.support.programs import EXAMPLE


def test_findings_and_base_info_are_those_of_analyze(ringside, show, profile):
    analysis, summary = ringside.json("analyze", profile), show(profile)
    cards = summary.page.locator(".finding")
    assert cards.count() == len(analysis["findings"]) > 0
    for card, finding in zip(cards.all(), analysis["findings"], strict=True):
        assert card.locator(".title strong").inner_text() == finding["title"]
        assert shows(card.locator(".gain strong").inner_text(), finding["gain_us"])
        assert card.locator(".evidence li").all_text_contents() == [
            each["message"] for each in finding["evidence"]
        ]
        assert card.locator(".evidence .bars i").first.bounding_box()["width"] > 0
        expect(card.locator(".advice")).to_contain_text(finding["advice"])
    devices, steps, size, duration, _ = summary.panel("Base Info").locator("dd").all_text_contents()
    info = analysis["info"]
    assert (int(devices), int(steps)) == (info["rank_count"], info["step_count"])
    assert shows(size, info["data_bytes"])
    assert shows(duration, info["duration_us"])
    for note in analysis["notes"]:
        expect(summary.panel("Warnings and Notes")).to_contain_text(note["message"].split("\n")[0])


def test_a_finding_selects_its_ranks_everywhere(ringside, show, profile):
    ranks, summary = ringside.json("analyze", profile)["findings"][0]["ranks"], show(profile)
    summary.page.locator(".finding .headline").first.click()
    assert list(summary.table()) == ranks
    expect(summary.panel(f"Computing Detail (Rank {ranks[0]})")).to_be_visible()
    assert summary.colour(ranks[0])[3] == 255 > summary.colour(0)[3]
    summary.button("Show All").click()
    assert 0 in summary.table()


def test_links_and_back_restore_the_selection(show, visit):
    summary = show(EXAMPLE)
    summary.choose("Step", "11", summary.overview)
    summary.page.locator(".finding .headline").first.click()
    chosen = summary.table()
    assert visit(summary.page.url).table() == chosen
    summary.page.go_back()
    assert list(summary.table()) == [0, 1, 2, 3]
    expect(summary.field("Step", summary.overview)).to_have_value("11")


def test_a_garbled_link_still_opens(show):
    summary = show(
        EXAMPLE, "view=x&metric=y&scope=tp:99,finding:7,:&card=900&precision=-1&top=z&min=q&order=k"
    )
    assert list(summary.table()) == [0, 1, 2, 3]


def test_language_and_theme_follow_the_browser_until_chosen(ringside, show):
    page = show(EXAMPLE, locale="zh-CN", color_scheme="dark").page
    chinese = ringside.json("analyze", EXAMPLE, "--lang", "zh")["findings"][0]["title"]
    expect(page.get_by_role("region", name="并行策略分析")).to_be_visible()
    expect(page.locator(".finding .title strong").first).to_have_text(chinese)

    def brightness():
        return int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    assert brightness() < 64
    page.get_by_role("button", name="English").click()
    page.get_by_role("button", name="Light").click()
    page.reload()
    expect(page.get_by_role("region", name="Parallel Strategy Analysis")).to_be_visible()
    assert brightness() > 192


def test_a_healthy_job_says_so(ringside, simulate, show):
    folder, _ = simulate()
    expect(show(folder).panel("Findings")).to_contain_text(ringside.json("analyze", folder)["verdict"])


def test_warnings_are_visible(ringside, simulate, show):
    folder, _ = simulate("--strategy dp=4")
    next(folder.rglob("communication.json")).write_text("{ broken")
    warning = ringside.json("analyze", folder)["warnings"][0]
    expect(show(folder).page.locator(".warning", has_text=warning["message"])).to_be_visible()


def test_progress_shows_until_the_profile_is_read(serve, visit):
    url = serve(EXAMPLE).url.geturl()
    summary = visit(url)
    reading = {
        "state": "reading",
        "done_bytes": 2_000_000,
        "total_bytes": 8_000_000,
        "error": None,
        "paths": ["job"],
    }
    summary.page.route("**/status", lambda route: route.fulfill(json=reading))
    summary.page.reload()
    expect(summary.page.get_by_role("status")).to_contain_text("2.00 MB of 8.00 MB")
    summary.page.unroute("**/status")
    summary.settle()


def test_a_lost_server_is_named_and_can_be_asked_again(show):
    summary = show(EXAMPLE, allowed=["net::ERR_FAILED"])
    summary.page.route("**/api/**", lambda route: route.abort())
    summary.field("Step", summary.overview).select_option("10")
    expect(summary.overview.get_by_role("alert")).to_contain_text("The server does not answer")
    summary.page.unroute("**/api/**")
    summary.button("Try again", summary.overview).click()
    assert list(summary.table()) == [0, 1, 2, 3]
