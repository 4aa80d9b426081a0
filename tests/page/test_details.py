"""A rank's totals and operators."""

import csv

import pytest
from playwright.sync_api import expect

from tests.support.browser import TABLE_ROWS, cells, shows
from tests.support.programs import EXAMPLE


def open_operators(summary, kind):
    summary.button("Details", summary.panel(f"{kind} Detail")).click()
    summary.settle()
    return summary.page.get_by_role("table", name="Operators")


def test_totals_and_operators_match_the_command_line(ringside, show, profile):
    expected, summary = ringside.json("ops", profile, "--rank", 2), show(profile)
    summary.click(2)
    computing, communication = (
        summary.panel(f"{kind} Detail (Rank 2)") for kind in ("Computing", "Communication")
    )
    shown = {core: rest for core, *rest in cells(computing)}
    assert len(shown) == len(expected["cores"])
    for core in expected["cores"]:
        count, duration, share = shown[core["core"] or "Not recorded"]
        assert int(count.replace(",", "")) == core["count"]
        assert shows(duration, core["duration_us"])
        assert shows(share, core["utilization"])
    _, duration, share = cells(communication)[0]
    assert shows(duration, expected["comm_not_overlapped_us"])
    assert shows(share, expected["comm_not_overlapped_us"] * core["utilization"] / core["duration_us"])
    for kind in "Computing", "Communication":
        rows = cells(open_operators(summary, kind))
        for row, operator in zip(rows, expected[kind.lower()][:TABLE_ROWS], strict=True):
            assert row[0] == operator["name"]
            assert float(row[3]) == pytest.approx(operator["start_us"] / 1000, abs=0.001)
            assert float(row[4]) == pytest.approx(operator["duration_us"], abs=0.001)


def test_operators_sort_search_scroll_and_save(ringside, show, data):
    folder = data / "ascend/pp2-dp2"
    operators = ringside.json("ops", folder, "--rank", 2, "--order-by", "start")["computing"]
    summary = show(folder, "rank=2")
    table = open_operators(summary, "Computing")
    assert len(table.locator("thead th").all()) == len(operators[0])
    summary.button("Start Time (ms)").click()
    summary.settle()
    assert [row[0] for row in cells(table)] == [each["name"] for each in operators[:TABLE_ROWS]]
    table.locator("..").press("End")
    expect(table.locator(f"[aria-rowindex='{len(operators) + 1}']")).to_be_in_viewport()
    summary.settle()
    assert [row[0] for row in cells(table)] == [each["name"] for each in operators[-TABLE_ROWS:]]

    found = ringside.json("ops", folder, "--rank", 2, "--order-by", "start", "--filter", "matmul")[
        "computing"
    ]
    summary.field("Search names and types").fill("matmul")
    expect(summary.page.get_by_text(f"Operators: {len(found):,}")).to_be_visible()
    with summary.page.expect_download() as download:
        summary.page.get_by_role("link", name="Save as CSV").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as saved:
        assert [row[0] for row in csv.reader(saved)][1:] == [each["name"] for each in found]
    summary.field("Search names and types").fill("no such thing")
    expect(summary.page.get_by_text("No operator matches.")).to_be_visible()


def test_a_rank_without_kernels_says_so(show, data):
    summary = show(data / "ascend/pp2-dp2", "rank=1")
    expect(summary.panel("Computing Detail (Rank 1)")).to_contain_text("no such operators")


def test_a_step_that_a_rank_lacks_is_not_zero(simulate, show, servers):
    folder, _ = simulate("--strategy dp=2 --steps 3 --format kineto")
    shorter, _ = simulate("--strategy dp=2 --steps 2 --format kineto", "shorter")
    first = min(folder.glob("*rank*"))
    first.unlink()
    min(shorter.glob("*rank*")).rename(first)
    summary = show(folder, "step=3&rank=0")
    expect(summary.panel("Communication Detail (Rank 0)")).to_contain_text("not captured in this step")
    assert servers[folder].ask("ops", rank=0, step=3)["comm_not_overlapped_us"] is None


def test_the_details_never_leave_the_selection(show, data):
    summary = show(data / "ascend/pair-db-level1", "scope=finding:0")
    expect(summary.panel("Computing Detail (Rank 6)")).to_contain_text("The profile has ranks 0-1")


def test_arrow_keys_step_through_the_ranks(show):
    summary = show(EXAMPLE, "rank=0")
    summary.field("Rank ID").focus()
    for rank in 1, 2, 3:
        summary.page.keyboard.press("ArrowUp")
        expect(summary.panel(f"Computing Detail (Rank {rank})")).to_be_visible()
