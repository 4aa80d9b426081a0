"""The saved report, and names that try to be code."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.page.test_details import open_operators
from tests.page.test_overview import assert_same
from tests.support.browser import TABLE_ROWS, cells
from tests.support.programs import EXAMPLE

HOSTILE = {
    "FlashAttention": "<img src=x onerror=alert(1)>",
    "MatMul": "</script><!--<script>",
    "RmsNorm": "=cmd()",
}


@pytest.fixture
def report(ringside, visit, tmp_path):
    def save_and_open(folder, fragment=""):
        ringside.run("analyze", folder, "--html", tmp_path / "report.html")
        summary = visit(f"{(tmp_path / 'report.html').as_uri()}#{fragment}", offline=True)
        summary.settle()
        return summary

    return save_and_open


def test_the_report_works_without_a_network(ringside, report, profile):
    analysis, summary = ringside.json("analyze", profile), report(profile)
    expect(summary.panel("Findings")).to_contain_text(analysis["findings"][0]["title"])
    assert_same(summary.table(), analysis["ranks"][:TABLE_ROWS])
    for tab in summary.page.get_by_role("tab").all_text_contents():
        summary.view(tab)
    summary.page.locator(".finding .headline").first.click()
    assert list(summary.table()) == analysis["findings"][0]["ranks"]
    assert cells(open_operators(summary, "Computing"))
    expect(summary.page.get_by_text("Sorting, searching and CSV need ringside serve.")).to_be_visible()
    summary.button("中文").click()
    expect(summary.panel("基本信息")).to_be_visible()


def test_the_report_names_what_needs_the_server(report, seeds_example):
    summary = report(seeds_example, "rank=300")
    expect(summary.panel("Computing Detail (Rank 300)")).to_contain_text("ringside serve")
    expect(summary.button("Generate")).to_be_disabled()


@pytest.mark.parametrize("opener", ["show", "report"])
def test_hostile_names_stay_text(request, tmp_path, opener):
    folder = shutil.copytree(EXAMPLE, tmp_path / "<b>job")
    for path in folder.rglob("kernel_details.csv"):
        text = path.read_text()
        for name, hostile in HOSTILE.items():
            text = text.replace(name, hostile)
        path.write_text(text)
    summary = request.getfixturevalue(opener)(folder)
    assert set(HOSTILE.values()) <= {row[0] for row in cells(open_operators(summary, "Computing"))}
    expect(summary.panel("Findings")).to_contain_text(HOSTILE["MatMul"])
    expect(summary.page.locator("img, b")).to_have_count(0)
