"""Times the page in Chromium: many ranks, operators, links and experts. Weighs the report."""

from __future__ import annotations

import json
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page

from bench.measure import simulated, verdict
from tests.support.browser import chromium
from tests.support.skewed_dump import SkewedDump

WORLD = "tp=8,cp=2,pp=16,dp=64"
SMALL_JOB = "--steps 1 --layers 1 --micro-batches 1 --no-trace --no-metadata"
MOST_FIRST_MS, MOST_CHANGE_MS, MOST_FRAME_MS, MOST_REPORT_MB = 1000, 100, 34, 10
RUNS = 5

# A timer set within an animation frame fires once that frame has been painted.
PAINTED = "const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
FIRST_DRAWING = f"""{PAINTED}
    window.firstDrawing = (async () => {{
        while (!document.querySelector(".rank-grid canvas[width]")) await painted();
        await painted();
        return performance.now();
    }})();"""
CHANGE = f"""async ([selector, index]) => {{ {PAINTED}
    const control = document.querySelectorAll(selector)[selector === "[role=tab]" ? index : 0];
    const before = location.hash, start = performance.now();
    if (control.options) {{
        control.selectedIndex = index;
        control.dispatchEvent(new Event("change"));
    }} else control.click();
    do await painted(); while (document.querySelector("[aria-busy=true] .rank-grid"));
    if (location.hash === before) throw new Error("nothing changed");
    return performance.now() - start;
}}"""
SCROLL = """async (pixels) => {
    const scroller = document.querySelector(".operators"), frames = [];
    scroller.scrollIntoView();
    scroller.scrollTop = scroller.scrollHeight / 2;
    for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
        scroller.scrollTop += pixels;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""

MATRIX = "[aria-label=Matrix]"
EXPLORE = f"""async (panel) => {{ {PAINTED}
    const canvas = document.querySelector(panel + " canvas"), frames = [], zooms = [];
    canvas.scrollIntoView();
    const at = (type, pixels) => {{
        const {{ x, y }} = canvas.getBoundingClientRect();
        canvas.dispatchEvent(new MouseEvent(type, {{ clientX: x + 50 + pixels, clientY: y + 26 + pixels }}));
    }};
    const timed = async (times, act) => {{
        const start = performance.now();
        act();
        await painted();
        times.push(performance.now() - start);
    }};
    for (let pixels = 0; pixels < 500; pixels += 5) await timed(frames, () => at("mousemove", pixels));
    for (let pixels = 0; pixels < 500; pixels += 100) {{
        await timed(zooms, () => at("click", pixels));
        await timed(zooms, () => document.querySelector(panel + " [role=status] button").click());
    }}
    return {{ frames, zooms }};
}}"""

# Ctrl and the wheel, a notch in each frame: from the whole map to labelled cells and back, three times.
ZOOM = """async () => {
    const canvas = document.querySelector(".expert-maps canvas"), frames = [];
    const isWhole = () => [...document.querySelectorAll("button:disabled")].some(
        (button) => button.textContent === "Reset Zoom");
    canvas.scrollIntoView();
    const { x, y } = canvas.getBoundingClientRect();
    const at = { clientX: x + 300, clientY: y + 200, ctrlKey: true, cancelable: true };
    for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
        const goesIn = frames.length % 100 < 50;
        canvas.dispatchEvent(new WheelEvent("wheel", { ...at, deltaY: goesIn ? -30 : 30 }));
        const now = await new Promise(requestAnimationFrame);
        if (goesIn && isWhole()) throw new Error("the map did not zoom");
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""


@contextmanager
def served(ringside: str, folder: Path, *options: str) -> Iterator[tuple[Page, str]]:
    """A blank page, and the URL of a server that has read the profile."""
    command = [ringside, "serve", str(folder), "--port", "0", *options]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, chromium() as browser:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            while json.load(direct.open(f"{url}api/v1/status"))["state"] == "reading":
                time.sleep(0.2)
            yield browser.new_page(viewport={"width": 1440, "height": 1400}), url
        finally:
            server.terminate()


def report_times(name: str, times_ms: list[float], most_ms: float) -> bool:
    median = statistics.median(times_ms)
    target = f"target {most_ms}: {verdict(median <= most_ms)}"
    print(f"  {name}: {median:.0f} ms, at worst {max(times_ms):.0f} ({target})")
    return median <= most_ms


def report_frames(name: str, frames_ms: list[float]) -> bool:
    slow = sorted(frames_ms)[len(frames_ms) * 95 // 100]
    print(f"  frames {name}: {statistics.median(frames_ms):.0f} ms, 95% within {slow:.0f} ms", end=" ")
    print(f"(target {MOST_FRAME_MS}: {verdict(slow <= MOST_FRAME_MS)})")
    return slow <= MOST_FRAME_MS


def first_drawings(page: Page, url: str, holder: str) -> list[float]:
    page.add_init_script(FIRST_DRAWING.replace(".rank-grid", holder))
    times_ms = []
    for _ in range(RUNS):
        page.goto("about:blank")
        page.goto(url)
        times_ms.append(page.evaluate("window.firstDrawing"))
        page.wait_for_load_state("networkidle")
    return times_ms


def check_grid(ringside: str, folder: Path) -> bool:
    job = f"--strategy {WORLD} {SMALL_JOB} --fault slow_device:ranks=5000,factor=5"
    with simulated(ringside, folder, job), served(ringside, folder, "--strategy", WORLD) as (page, url):
        first = first_drawings(page, url, ".rank-grid")
        colours = [page.evaluate(CHANGE, ["[aria-label='Performance Metric']", i]) for i in range(3, 12)]
        views = [[page.evaluate(CHANGE, ["[role=tab]", tab]) for tab in range(4)] for _ in range(RUNS)]
    print("page-grid: 16,384 ranks")
    return all(
        [
            report_times("first drawing", first, MOST_FIRST_MS),
            report_times("recolouring", colours, MOST_CHANGE_MS),
            report_times("changing to the view of all ranks", [times[-1] for times in views], MOST_CHANGE_MS),
            report_times("changing to another", [ms for times in views for ms in times[:-1]], MOST_CHANGE_MS),
        ]
    )


def check_table(ringside: str, folder: Path) -> bool:
    job = f"--strategy dp=2 {SMALL_JOB} --extra-kernels 1000 --micro-batches 25 --layers 20"
    with simulated(ringside, folder, job), served(ringside, folder, "--strategy", "dp=2") as (page, url):
        page.goto(f"{url}#ops=computing")
        rows = int(page.get_attribute(".operators table", "aria-rowcount") or 0) - 1
        print(f"page-table: {rows:,} rows")
        met = rows >= 1_000_000
        for name, pixels in ("by wheel", 40), ("by scroll bar", 10_000):
            met &= report_frames(name, page.evaluate(SCROLL, pixels))
    return met


def check_matrix(ringside: str, folder: Path) -> bool:
    world = "tp=8,pp=4,dp=128,ep=16"
    with (
        simulated(ringside, folder, f"--strategy {world} {SMALL_JOB}"),
        served(ringside, folder, "--strategy", world) as (page, url),
    ):
        first = first_drawings(page, f"{url}#page=communication", MATRIX)
        print(f"page-matrix: 4,096 ranks. {page.inner_text(f'{MATRIX} [role=status]')}")
        colours = [page.evaluate(CHANGE, [f"{MATRIX} [aria-label=Colour]", i % 4]) for i in range(1, 9)]
        filters = [page.evaluate(CHANGE, [f"{MATRIX} [aria-label='Link Type']", i % 3]) for i in range(1, 7)]
        times = page.evaluate(EXPLORE, MATRIX)
    return all(
        [
            report_times("first drawing", first, MOST_FIRST_MS),
            report_times("recolouring", colours, MOST_CHANGE_MS),
            report_times("filtering", filters, MOST_CHANGE_MS),
            report_times("enlarging a block and going back", times["zooms"], MOST_CHANGE_MS),
            report_times("a frame while pointing", times["frames"], MOST_FRAME_MS),
        ]
    )


def report_zooming(name: str, page: Page) -> bool:
    """CPU time says more than the frames do when the machine is busy."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    frames = page.evaluate(ZOOM)
    metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    met = report_frames(name, frames)
    print(f"    CPU time of the page's thread: {1000 * metrics['TaskDuration'] / len(frames):.1f} ms a frame")
    return met


def check_experts(ringside: str, folder: Path) -> bool:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as dumps:
        before = SkewedDump(layers=58, ranks=128, slots=8).write(Path(dumps, "before"))
        after = SkewedDump(layers=58, ranks=128, slots=8, skew=0.3).write(Path(dumps, "after"))
        with served(ringside, before, "--balanced", str(after)) as (page, url):
            print("page-experts: maps of 61 x 1,024 cells")
            first = first_drawings(page, f"{url}#dense=0-2", ".expert-maps")
            met = report_times("first drawing of two", first, MOST_FIRST_MS)
            met &= report_zooming("zooming two side by side", page)
            page.get_by_label("Data Type").select_option("unbalanced")
            page.wait_for_selector(".expert-maps > :only-child")
            met &= report_zooming("zooming one", page)
    return met


def check_report(ringside: str, folder: Path) -> bool:
    job = "--strategy tp=4,cp=2,pp=4,dp=32 --layers 1 --no-trace --fault slow_device:ranks=37,factor=2"
    report = folder / "report.html"
    with simulated(ringside, folder, job):
        subprocess.run([ringside, "analyze", folder, "--html", report], stdout=subprocess.DEVNULL, check=True)
        megabytes = report.stat().st_size / 1e6
    met = megabytes < MOST_REPORT_MB
    print(f"page-report: 1,024 ranks, 5 steps: {megabytes:.1f} MB (target {MOST_REPORT_MB}: {verdict(met)})")
    return met


CASES = {
    "page-grid": check_grid,
    "page-table": check_table,
    "page-matrix": check_matrix,
    "page-experts": check_experts,
    "page-report": check_report,
}
