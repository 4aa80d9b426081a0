"""Times ringside beside its peers. Exits with 1 on a missed target. docs/performance.md has the method."""

from __future__ import annotations

import csv
import importlib.util
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from bench import collective, experts, incast, packs, page, scale, throughput, timeline
from bench.measure import Cost, run_often, run_once, verdict
from bench.widen_ascend import widen_db, widen_text
from bench.widen_kineto import widen_trace

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("RINGSIDE_DATA", ROOT.parent / "shared" / "data"))
WORK = ROOT / "build" / "bench"
RINGSIDE = str(ROOT / "bin" / "ringside")
PEER_RUNS = 2


@dataclass(frozen=True)
class Case:
    name: str
    build: Callable[[Path], None]
    speed_target: float
    memory_target: float = 0


def widen_dlrm(target: Path) -> None:
    for trace in sorted((DATA / "kineto" / "dlrm-8rank").glob("*.gz")):
        widen_trace(trace, target / trace.stem, 35_000_000)


def widen_nccl(target: Path, size_bytes: int) -> None:
    widen_trace(DATA / "kineto" / "nccl-metadata" / "nccl_data.json.gz", target / "rank0.json", size_bytes)


CASES = [
    Case("text-512", lambda to: widen_text(DATA / "ascend" / "pp2-dp2", to, 512), 100),
    Case("text-64x2000", lambda to: widen_text(DATA / "ascend" / "pp2-dp2", to, 64, 2000), 40, 10),
    Case("db-64", lambda to: widen_db(DATA / "ascend" / "pair-db-level1", to, 64), 15),
    Case("kineto-8", widen_dlrm, 50, 10),
]
HUGE = "kineto-3gb"


def prepare(name: str, build: Callable[[Path], None]) -> Path:
    folder, unfinished = WORK / name, WORK / "unfinished"
    if not folder.exists():
        print(f"building {name}", file=sys.stderr)
        shutil.rmtree(unfinished, ignore_errors=True)
        build(unfinished)
        unfinished.rename(folder)
        os.sync()
    return folder


def cat_cost(files: list[Path]) -> tuple[float, float]:
    """Megabytes, and the seconds that `cat` takes to read them."""
    listing = WORK / "files"
    listing.write_text("\0".join(map(str, files)))
    seconds = run_often(["xargs", "--null", f"--arg-file={listing}", "cat"]).seconds
    return sum(file.stat().st_size for file in files) / 1e6, seconds


def needed_files(folder: Path) -> list[Path]:
    """What the answer is read from: not the kernel, operator and memory tables."""
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and (file.suffix != ".csv" or file.name == "step_trace_time.csv")
    ]


def check_agreement(folder: Path, output: Path) -> None:
    """A fast answer counts only when it is the peer's."""
    summary = json.loads(subprocess.check_output([RINGSIDE, "summary", "--json", "--strict", str(folder)]))
    ours = {row["rank"]: row["computing_us"] for row in summary["breakdown"]}
    if (output / "cluster_analysis.db").exists():
        with closing(sqlite3.connect(output / "cluster_analysis.db")) as db:
            rows = db.execute("SELECT [index], computing FROM ClusterStepTraceTime WHERE type = 'rank'")
            theirs = {int(rank): computing for rank, computing in rows}
    else:
        with (output / "cluster_step_trace_time.csv").open() as table:
            theirs = {
                int(r["Index"]): float(r["Computing"]) for r in csv.DictReader(table) if r["Type"] == "rank"
            }
    if ours.keys() != theirs.keys() or any(abs(ours[rank] - theirs[rank]) > 0.5 for rank in ours):
        raise SystemExit(f"{folder}: ringside and msprof-analyze disagree")


def peer_cost(folder: Path, is_kineto: bool) -> Cost:
    output = WORK / "peer-output"
    command = [sys.executable, str(ROOT / "bench" / "hta_breakdown.py"), str(folder)]
    if not is_kineto:
        package = importlib.util.find_spec("msprof_analyze")
        assert package is not None
        script = Path(str(package.origin)).parent / "cluster_analyse" / "cluster_analysis.py"
        command = [sys.executable, str(script), "-m", "all", "-d", str(folder), "-o", str(output)]
    costs = []
    for _ in range(PEER_RUNS):
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir()
        costs.append(run_once(command))
    if not is_kineto:
        check_agreement(folder, output / "cluster_analysis_output")
    return min(costs, key=lambda cost: cost.seconds)


def compare(case: Case) -> bool:
    folder = prepare(case.name, case.build)
    is_kineto = case.name.startswith("kineto")
    commands = [["summary"]] if is_kineto else [["summary"], ["comm", "--matrix"]]
    costs = [run_often([RINGSIDE, *command, "--json", str(folder)]) for command in commands]
    ours = Cost(sum(cost.seconds for cost in costs), max(cost.peak_mb for cost in costs))
    megabytes, cat_seconds = cat_cost(needed_files(folder))
    peer = peer_cost(folder, is_kineto)
    speed, memory = peer.seconds / ours.seconds, peer.peak_mb / ours.peak_mb
    print(f"{case.name}: {megabytes:.0f} MB, cat {cat_seconds:.3f} s")
    print(f"  ringside {ours.seconds:7.3f} s {ours.peak_mb:6.1f} MB")
    print(f"  peer     {peer.seconds:7.3f} s {peer.peak_mb:6.1f} MB")
    print(f"  {speed:.0f} x faster (target {case.speed_target}: {verdict(speed >= case.speed_target)})")
    target = f" (target {case.memory_target}: {verdict(memory >= case.memory_target)})"
    print(f"  {memory:.0f} x less memory{target if case.memory_target else ''}", flush=True)
    return speed >= case.speed_target and memory >= case.memory_target


def check_one_huge_file() -> bool:
    most_mb, most_slowdown = 300, 1.25
    rates, peak_mb = [], 0.0
    for name, size in ("kineto-750mb", 750_000_000), (HUGE, 3_000_000_000):
        folder = prepare(name, lambda to: widen_nccl(to, size))  # noqa: B023
        ours = run_often([RINGSIDE, "summary", "--json", str(folder)])
        megabytes, cat_seconds = cat_cost(needed_files(folder))
        rates.append(megabytes / ours.seconds)
        peak_mb = ours.peak_mb
        print(f"{name}: {megabytes:.0f} MB, cat {cat_seconds:.3f} s")
        print(f"  ringside {ours.seconds:7.3f} s {ours.peak_mb:6.1f} MB, {rates[-1]:.0f} MB/s")
    slowdown = rates[0] / rates[1]
    print(
        f"  {slowdown:.2f} x the time per byte (target {most_slowdown}: {verdict(slowdown <= most_slowdown)})"
    )
    print(f"  memory under {most_mb} MB: {verdict(peak_mb < most_mb)}")
    return slowdown <= most_slowdown and peak_mb < most_mb


def main(names: list[str]) -> int:
    self_made = [*scale.CASES, *packs.CASES, *page.CASES, *incast.CASES, *experts.CASES, *collective.CASES]
    known = [case.name for case in CASES] + [HUGE, *throughput.CASES, *timeline.CASES, *self_made]
    if set(names) - set(known):
        raise SystemExit(f"the cases are: {' '.join(known)}")
    if set(names or known) - set(self_made) and not DATA.is_dir():
        raise SystemExit(f"the real profiles are not in {DATA}; set RINGSIDE_DATA (docs/development.md)")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    WORK.mkdir(parents=True, exist_ok=True)
    met = [compare(case) for case in CASES if case.name in (names or known)]
    if HUGE in (names or known):
        met.append(check_one_huge_file())
    if "throughput" in (names or known):
        met.append(throughput.check(RINGSIDE, WORK / "throughput", widen_nccl))
    met += [scale.check(name, RINGSIDE, WORK) for name in scale.CASES if name in (names or known)]
    met += [packs.check(RINGSIDE, WORK / name) for name in packs.CASES if name in (names or known)]
    met += [check(RINGSIDE, WORK / name) for name, check in page.CASES.items() if name in (names or known)]
    met += [incast.check(RINGSIDE, WORK / name) for name in incast.CASES if name in (names or known)]
    met += [experts.check(RINGSIDE, WORK / name) for name in experts.CASES if name in (names or known)]
    for name, check_timeline in timeline.CASES.items():
        if name in (names or known):
            met.append(check_timeline(RINGSIDE, WORK / name, widen_nccl))
    met += [check(ROOT, WORK) for name, check in collective.CASES.items() if name in (names or known)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
