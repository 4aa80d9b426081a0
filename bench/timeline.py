"""Times the timeline on lengthened PyTorch traces: its first drawing, pans and zooms, and its memory."""

from __future__ import annotations

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable
from urllib.parse import urlencode

from bench.measure import run_once, verdict
from bench.page import PAINTED
from tests.support.browser import chromium

MOST_TIMES_SUMMARY, MOST_VIEW_MS, MOST_BYTES_PER_EVENT = 3, 50, 64
LEAST_EVENTS, BYTES_FOR_LEAST_EVENTS = 10_000_000, 3_100_000_000
RUNS, VIEWS, PIXELS = 5, 200, 1920
DRAWN = f"""async () => {{ {PAINTED}
    while (!document.querySelector(".board[aria-busy=false] .track.lane")) {{
        if (performance.now() > 120000) throw new Error("the timeline was not drawn");
        await painted();
    }}
    await painted();
}}"""

Widen = Callable[[Path, int], None]


@dataclass(frozen=True)
class Server:
    url: str
    pid: int

    def fetch(self, route: str, **query: object) -> bytes:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.url}api/v1/{route}?{urlencode(query)}") as answer:
            return bytes(answer.read())

    def lanes(self) -> Any:
        while json.loads(self.fetch("status"))["state"] == "reading":
            time.sleep(0.01)
        return json.loads(self.fetch("timeline/lanes", rank=0))

    def view_ms(self, lanes: Any, from_us: float, to_us: float) -> float:
        """How long the answer for all of a rank's lanes takes."""
        names = ",".join(lane["lane"] for lane in lanes["lanes"])
        started = time.perf_counter()
        self.fetch(
            "timeline/spans", lanes=names, from_us=f"{from_us:.3f}", to_us=f"{to_us:.3f}", pixels=PIXELS
        )
        return (time.perf_counter() - started) * 1e3

    def peak_bytes(self) -> int:
        found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{self.pid}/status").read_text())
        assert found
        return int(found[1]) * 1024


@contextmanager
def serving(ringside: str, folder: Path) -> Iterator[Server]:
    command = [ringside, "serve", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield Server(server.stdout.readline().strip(), server.pid)
        finally:
            server.terminate()


@contextmanager
def widened(widen: Widen, folder: Path, size_bytes: int) -> Iterator[None]:
    try:
        widen(folder, size_bytes)
        os.sync()
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def check_first_drawing(ringside: str, folder: Path, widen: Widen) -> bool:
    """From the start of `serve`, in an open browser. The runs alternate, to share any noise."""
    summaries, answers, drawings = [], [], []
    with widened(widen, folder, 10**9), chromium() as browser:
        for _ in range(RUNS):
            summaries.append(run_once([ringside, "summary", "--json", str(folder)]).seconds)
            started = time.perf_counter()
            with serving(ringside, folder) as server:
                lanes = server.lanes()
                server.view_ms(lanes, lanes["start_us"], lanes["end_us"])
                answers.append(time.perf_counter() - started)
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            started = time.perf_counter()
            with serving(ringside, folder) as server:
                page.goto(f"{server.url}#page=timeline")
                page.evaluate(DRAWN)
                drawings.append(time.perf_counter() - started)
                page.close()
    summary, answer, drawing = map(statistics.median, (summaries, answers, drawings))
    met = drawing <= MOST_TIMES_SUMMARY * summary
    print(f"timeline-first: 1 GB, {lanes['event_count']:,} events; summary {summary:.2f} s")
    print(f"  first answer  {answer:.2f} s, {answer / summary:.2f} x")
    print(
        f"  first drawing {drawing:.2f} s, {drawing / summary:.2f} x "
        f"(target {MOST_TIMES_SUMMARY}: {verdict(met)})"
    )
    return met


def check_views(ringside: str, folder: Path, widen: Widen) -> bool:
    """Half of the views hold 1% to all of the events; the rest go down to 1 us."""
    chance = random.Random(0)
    with widened(widen, folder, BYTES_FOR_LEAST_EVENTS), serving(ringside, folder) as server:
        lanes = server.lanes()
        count, whole_us = lanes["event_count"], lanes["end_us"] - lanes["start_us"]
        times_ms = []
        for view in range(VIEWS):
            width_us = whole_us / (100 if view % 2 else whole_us) ** chance.random()
            from_us = lanes["start_us"] + chance.random() * (whole_us - width_us)
            times_ms.append(server.view_ms(lanes, from_us, from_us + width_us))
        per_event = server.peak_bytes() / count
    fast, small = max(times_ms) <= MOST_VIEW_MS, per_event <= MOST_BYTES_PER_EVENT
    times_ms.sort()
    print(f"timeline-views: {count:,} events in {sum(lane['rows'] for lane in lanes['lanes'])} rows")
    print(
        f"  pan or zoom: {statistics.median(times_ms):.0f} ms, "
        f"95% within {times_ms[VIEWS * 95 // 100]:.0f}, "
        f"at worst {times_ms[-1]:.0f} (target {MOST_VIEW_MS}: {verdict(fast)})"
    )
    print(
        f"  the server's peak: {per_event:.1f} bytes per event "
        f"(target {MOST_BYTES_PER_EVENT}: {verdict(small)})"
    )
    return fast and small and bool(count >= LEAST_EVENTS)


CASES = {"timeline-first": check_first_drawing, "timeline-views": check_views}
