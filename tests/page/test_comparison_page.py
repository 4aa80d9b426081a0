"""Comparing profiles and steps on the page."""

import re
from statistics import mean

import pytest
from playwright.sync_api import expect

from tests.page.test_communication_view import point_at_cell, rows
from tests.serve.server import Server
from tests.support.browser import cells, shows

JOB = "--layers 1 --noise 0 --no-trace"


@pytest.fixture(scope="module")
def runs(shared_job):
    """A slow rank 5 and no rank 6; before that, no rank 2; and twice the ranks, with a slow step 2."""
    eight = f"--strategy tp=2,dp=2,pp=2 {JOB}"
    return (
        shared_job(f"{eight} --steps 3 --omit-ranks 6 --fault slow_device:ranks=5,factor=1.5"),
        shared_job(f"{eight} --steps 2 --omit-ranks 2"),
        shared_job(f"{JOB} --steps 2 --fault slow_device:ranks=1,factor=2,steps=2"),
    )


@pytest.fixture
def compare(ringside, servers, visit, runs):
    if runs not in servers:
        servers[runs] = Server(ringside.path, runs[0], "--baseline", runs[1], "--baseline", runs[2]).wait()
    return lambda fragment="": visit(f"{servers[runs].url.geturl()}#{fragment}")


def shows_both(text, now, before):
    value, sign, difference = re.fullmatch(r"(.+) \(([+−]?)(.+)\)", text).groups()
    return shows(value, now) and shows(difference, before - now if sign == "−" else now - before)


def computing(ringside, profile, rank, step):
    """Nothing overlaps in these jobs, so it is the pure computing too."""
    return ringside.rows(profile)[rank, step]["computing_us"]


def base_info(view):
    return {name: sides for name, *sides in cells(view.panel("Base Info"))}


def test_the_summary_shows_values_with_their_differences(ringside, compare, runs):
    view = compare("metric=computing_us")
    view.settle()
    assert base_info(view)["Steps"] == ["3", "2"]
    expect(view.panel("What Changed")).to_contain_text(ringside.json("compare", runs[1], runs[0])["headline"])
    view.choose("Shown Step", "3")
    view.choose("Baseline Step", "1")
    both = computing(ringside, runs[0], 5, 3), computing(ringside, runs[1], 5, 1)
    table = view.table()
    assert shows_both(view.tip(5)["Total Computing"][0], *both)
    assert shows_both(table[5]["Pure Computing"], *both)
    assert table[2]["Pure Computing"].endswith("ms (–)")
    assert set(table[6].values()) == {"–"}
    expect(view.overview.get_by_role("rowheader", name=re.compile("2 ?not in the baseline"))).to_be_visible()
    red, _, blue, _ = view.colour(5)
    assert red - blue > 100
    view.button("Select its ranks").first.click()
    expect(view.page).to_have_url(re.compile("scope=rank(:|%3A)5"))


@pytest.mark.full
def test_the_grid_is_coloured_by_difference_or_by_value(compare):
    def warmth(card):
        red, _, blue, _ = view.colour(card)
        return red - blue

    view = compare("metric=computing_us")
    view.settle()
    assert warmth(5) > 100
    assert abs(warmth(0)) < 10
    expect(view.strategy).to_contain_text("Missing on one side")
    view.button("Swap").click()
    view.settle()
    assert warmth(5) < -100
    assert base_info(view)["Steps"] == ["2", "3"]
    view.field("Colour by Difference").uncheck()
    expect(view.strategy).not_to_contain_text("Missing on one side")
    assert view.colour(5) == view.colour(7)


def test_another_opened_profile_becomes_the_baseline(compare):
    view = compare()
    view.settle()
    view.field("Baseline").select_option("2")
    expect(view.panel("Base Info")).to_contain_text("The larger of the two has 16 ranks.")
    view.settle()
    assert sorted(view.table()) == list(range(16))
    view.point_at(15)
    expect(view.page.get_by_role("tooltip")).to_contain_text("only in the baseline")
    view.choose("Baseline", "None")
    expect(view.panel("What Changed")).to_have_count(0)
    assert sorted(view.table()) == [0, 1, 2, 3, 4, 5, 7]
    assert "(" not in view.table()[5]["Pure Computing"]


@pytest.mark.full
def test_two_steps_of_one_profile(ringside, show, runs):
    view = show(runs[2])
    view.button("Compare Steps").click()
    expect(view.field("Baseline Step")).to_have_value("1")
    both = (computing(ringside, runs[2], 1, step) for step in (2, 1))
    assert shows_both(view.table()[1]["Pure Computing"], *both)


def test_the_communication_view_compares(ringside, compare, runs):
    view = compare("page=communication&step=1&baseline_step=1")
    groups = [ringside.json("comm", run, "--step", 1)["groups"] for run in runs[:2]]
    now, before = (next(group for group in side if group["ranks"] == [4, 5]) for side in groups)
    view.panel("Groups").get_by_role("searchbox").fill("tp 4")
    (row,) = rows(view, "Groups")
    assert shows_both(row["Waiting"], now["wait_us"], before["wait_us"])
    ranks = {row["Rank ID"]: row["Waiting"] for row in rows(view, "Duration Analysis")}
    assert ranks["2not in the baseline"].endswith("(–)")
    assert ranks["6only in the baseline"] == "–"
    point_at_cell(view, 0, 1, 8)
    expect(view.page.get_by_role("tooltip")).to_contain_text(re.compile(r"GB/s \([+−]?\d"))
    point_at_cell(view, 6, 7, 8)
    expect(view.page.get_by_role("tooltip")).to_contain_text("only in the baseline")


@pytest.mark.parametrize("command", [pytest.param("analyze", marks=pytest.mark.full), "compare"])
def test_a_saved_report_compares(ringside, visit, runs, tmp_path, command):
    paths = (runs[0], "--baseline", runs[2]) if command == "analyze" else (runs[2], runs[0])
    ringside.run(command, *paths, "--html", tmp_path / "report.html")
    view = visit((tmp_path / "report.html").as_uri())
    view.settle()
    view.choose("Baseline Step", "2")
    view.button("Swap").click()
    view.choose("Baseline Step", "3")
    both = computing(ringside, runs[2], 1, 2), computing(ringside, runs[0], 1, 3)
    assert shows_both(view.table()[1]["Pure Computing"], *both)
    expect(view.panel("What Changed").get_by_role("table")).to_be_visible()
    view.page.get_by_role("navigation").get_by_text("Communication").click()
    assert "(" in rows(view, "Duration Analysis")[0]["Transfer"]


@pytest.mark.full
def test_real_profiles_of_two_formats(ringside, serve, visit, data):
    sides = data / "ascend/pair-db-level1", data / "ascend/pair-text-level1"
    view = visit(serve(sides[0], "--baseline", sides[1]).url.geturl())
    view.settle()
    assert base_info(view)["Format"] == ["Ascend DB", "Ascend TEXT"]
    both = (
        mean(row["pure_computing_us"] for (rank, _), row in ringside.rows(side).items() if rank == 0)
        for side in sides
    )
    assert shows_both(view.table()[0]["Pure Computing"], *both)


@pytest.mark.full
def test_links_keep_their_colours_when_the_baseline_has_none(serve, visit, simulate, runs):
    kineto, _ = simulate("--strategy tp=2,dp=2,pp=2 --layers 1 --steps 1 --format kineto")
    view = visit(f"{serve(runs[0], '--baseline', kineto).url.geturl()}#page=communication")
    expect(view.panel("Matrix")).to_contain_text("Links shown")
    expect(view.panel("Matrix")).not_to_contain_text(re.compile("Missing on one side|Colour by Difference"))
