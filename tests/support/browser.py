"""Drives the page in the system's Chromium."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, expect, sync_playwright

UNITS = {"µs": 1, "ms": 1e3, "s": 1e6, "%": 0.01, "kB": 1e3, "MB": 1e6}
TABLE_ROWS = 20  # A long table holds only these at a time.


@contextmanager
def chromium() -> Iterator[Browser]:
    program = os.environ.get("RINGSIDE_BROWSER") or shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "install chromium, or name a browser in RINGSIDE_BROWSER"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


def shows(text, value):
    """Whether a figure such as "231.3 ms" is `value`, rounded to the digits shown."""
    if value is None:
        return text == "–"
    number, decimals, unit = re.fullmatch(r"(-?\d+(?:\.(\d+))?) ?(\S+)", text).groups("")
    return abs(float(number) - value / UNITS[unit]) <= 0.501 * 10 ** -len(decimals)


def cells(table):
    expect(table.locator("tbody tr:not(.spacer)").first).to_be_visible()
    rows = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return table.locator("tbody tr:not(.spacer)").evaluate_all(rows)


class Summary:
    """The Summary view as a user handles it."""

    def __init__(self, page):
        self.page = page
        self.strategy = self.panel("Parallel Strategy Analysis")
        self.overview = self.panel("Computation/Communication Overview")
        self.grid = page.locator(".rank-grid")

    def panel(self, title):
        return self.page.get_by_role("region", name=title)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def field(self, label, within=None):
        return (within or self.page).get_by_label(label, exact=True)

    def settle(self):
        expect(self.grid).to_be_visible()
        expect(self.page.locator("[aria-busy=true], .waiting")).to_have_count(0)

    def enter(self, label, text):
        self.field(label).fill(str(text))
        self.field(label).press("Enter")
        self.settle()

    def choose(self, label, option, within=None):
        self.field(label, within).select_option(label=option)
        self.settle()

    def view(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.settle()

    def point_at(self, card):
        """Moves near a card's corner, which no line crosses. Cards are pixels, so Find is asked for it."""
        before = self.page.url
        self.page.mouse.move(0, 0)
        self.enter("Target Index", card)
        corner = self.grid.locator(".marked").evaluate("path => ({x: path.getBBox().x, y: path.getBBox().y})")
        if self.page.url != before:
            self.page.go_back()
            self.settle()
        self.grid.scroll_into_view_if_needed()
        origin = self.grid.bounding_box()
        x, y = origin["x"] + corner["x"] + 4, origin["y"] + corner["y"] + 4
        self.page.mouse.move(x, y)
        return x, y

    def click(self, card, button="left"):
        self.page.mouse.click(*self.point_at(card), button=button)
        self.settle()

    def menu(self, card, item):
        self.click(card, "right")
        self.page.get_by_role("menuitem", name=item).click()
        self.settle()

    def tip(self, card):
        self.point_at(card)
        return {name: figures for name, *figures in cells(self.page.get_by_role("tooltip"))}

    def colour(self, card):
        read = """(canvas, [x, y]) => {
            const origin = canvas.getBoundingClientRect();
            return [...canvas.getContext("2d").getImageData(x - origin.x, y - origin.y, 1, 1).data];
        }"""
        return tuple(self.grid.locator("canvas").evaluate(read, list(self.point_at(card))))

    def click_outline(self, selector, button="left"):
        """Clicks the first point along a frame or a line at which nothing else covers it."""
        self.grid.scroll_into_view_if_needed()
        find = """path => {
            const origin = path.ownerSVGElement.getBoundingClientRect();
            for (let along = 12; along < path.getTotalLength(); along++) {
                const point = path.getPointAtLength(along);
                const [x, y] = [Math.round(origin.x + point.x), Math.round(origin.y + point.y)];
                if (document.elementFromPoint(x, y)?.parentNode === path.parentNode) return [x, y];
            }
        }"""
        self.page.mouse.click(*self.grid.locator(f"{selector} path").first.evaluate(find), button=button)
        self.settle()

    def table(self, within=None):
        """The figures behind a chart, as {rank or stage: {column: text}}."""
        within = within or self.overview
        self.settle()
        if self.button("Table", within).get_attribute("aria-pressed") != "true":
            self.button("Table", within).click()
        rows = cells(within.locator("table"))
        titles = within.locator("thead th").all_text_contents()
        return {int(re.match(r"\d+", row[0])[0]): dict(zip(titles[1:], row[1:], strict=True)) for row in rows}
