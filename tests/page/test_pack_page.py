"""The page on a pack."""

from playwright.sync_api import expect

from tests.support.browser import cells


def test_a_pack_shows_what_its_files_do_and_says_what_needs_events(ringside, show, data, tmp_path):
    folder, packed = data / "ascend/pp2-dp2", tmp_path / "run.rspack"
    ringside.run("pack", folder, "-o", packed)
    files, summary = show(folder, "rank=2"), show(packed, "rank=2", allowed=["status of 4"])
    for shown in files, summary:
        shown.button("Table", shown.overview).click()
    assert cells(summary.overview) == cells(files.overview)
    expect(summary.panel("Computing Detail (Rank 2)")).to_contain_text("a pack holds no single events")
    expect(summary.button("Details").first).to_be_disabled()
    summary.button("Show in timeline").first.click()
    expect(summary.page.get_by_text("and the timeline needs them").first).to_be_visible()
