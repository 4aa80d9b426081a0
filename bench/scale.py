"""Times `analyze` on 102 and 1,024 simulated ranks, each with over 5,000 kernels and 500 operations."""

from __future__ import annotations

import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.measure import run_once, simulated, verdict

CASES = {"scale-text": "ascend-text", "scale-db": "ascend-db", "scale-kineto": "kineto"}
STRATEGIES = {102: "tp=2,pp=3,dp=17", 1024: "tp=2,pp=4,dp=128"}
JOB = "--layers 3 --micro-batches 8 --extra-kernels 9 --no-trace --fault slow_device:ranks=37,factor=1.5"
RUNS = 3
MOST_OVER_READING, MOST_MB, MOST_GROWTH_PER_RANK = 1.5, 500, 1.5


@dataclass(frozen=True)
class Timing:
    read_s: float
    total_s: float
    peak_mb: float


def read_and_total_seconds(command: list[str]) -> tuple[float, float]:
    said = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
    times = re.search(r"read in ([\d.]+) s, analysed in ([\d.]+) s", said.stderr)
    if not times:
        raise SystemExit(f"analyze --timing gave no times:\n{said.stderr}")
    return float(times[1]), float(times[1]) + float(times[2])


def measure(ringside: str, folder: Path, format_name: str, strategy: str) -> Timing:
    analyze = [ringside, "analyze", "--json", "--timing", str(folder)]
    with simulated(ringside, folder, f"--format {format_name} --strategy {strategy} {JOB}"):
        peak_mb = run_once(analyze).peak_mb
        reads, totals = zip(*(read_and_total_seconds(analyze) for _ in range(RUNS)))
    return Timing(statistics.median(reads), statistics.median(totals), peak_mb)


def check(name: str, ringside: str, work: Path) -> bool:
    print(f"{name}: simulated")
    timings = {}
    for ranks, strategy in STRATEGIES.items():
        timings[ranks] = t = measure(ringside, work / name, CASES[name], strategy)
        print(f"  {ranks:4} ranks: read {t.read_s:.3f} s, in all {t.total_s:.3f} s, {t.peak_mb:.1f} MB")
    (few, small), (many, large) = timings.items()
    figures = [
        ("x the time of reading", large.total_s / large.read_s, MOST_OVER_READING),
        ("MB", large.peak_mb, MOST_MB),
        ("x the time per rank", large.total_s / small.total_s * few / many, MOST_GROWTH_PER_RANK),
        ("x the memory per rank", large.peak_mb / small.peak_mb * few / many, MOST_GROWTH_PER_RANK),
    ]
    for unit, value, most in figures:
        print(f"  {value:.2f} {unit} (target {most}: {verdict(value <= most)})", flush=True)
    return all(value <= most for _, value, most in figures)
