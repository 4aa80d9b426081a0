"""Packs 1,024 and 10,240 simulated ranks, alone and under MPI, and diagnoses them from pack and files.

`python3 -m bench.packs --ranks N` takes N and a tenth of it instead. docs/many-machines.md has the method.
"""

from __future__ import annotations

import argparse
import filecmp
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from bench.measure import run_once, simulated, verdict
from bench.scale import JOB

CASES = ("pack",)
RANKS, RANKS_PER_REPLICA, DISK_BYTES_PER_RANK = 10_240, 8, 2.5e6
MOST_SHARE_OF_TIME, MOST_MB, MOST_KB_PER_RANK, MOST_GROWTH_PER_RANK, LEAST_SPEEDUP = 0.2, 2000, 48, 1.5, 1.7
# The processes are timed on ranks that stay in the file cache, or the later runs would have it easier.
MOST_TIMED_RANKS = 4096
MPI_ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    disk_mb: float  # what the file cache did not have


@dataclass(frozen=True)
class Size:
    ranks: int
    pack_bytes: int
    runs: dict[str, Run]


def run(command: list[str]) -> Run:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    peak_mb = run_once(command).peak_mb
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(seconds, cpu_seconds, peak_mb, (after.ru_inblock - before.ru_inblock) * 512 / 1e6)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda each: each.seconds)[len(runs) // 2]


def evict(files: list[Path]) -> None:
    """Drops their contents from the file cache; the folders' listings stay."""
    os.sync()
    for file in files:
        with file.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def check_answers(ringside: str, folder: Path, pack: Path) -> None:
    """A fast answer counts only when it is the same, and right."""
    theirs, ours = (subprocess.check_output([ringside, "analyze", "--json", path]) for path in (folder, pack))
    if ours != theirs:
        raise SystemExit(f"{pack} and {folder} give different answers")
    planted = json.loads((folder / "simulation.json").read_text())["faults"][0]["ranks"]
    if [finding["ranks"] for finding in json.loads(ours)["findings"][:1]] != [planted]:
        raise SystemExit(f"{pack}: the first finding is not the planted fault")


def time_processes(ringside: str, folder: Path, mpirun: str, repeats: int) -> dict[str, Run]:
    timed = folder.with_name("timed")
    timed.mkdir()
    for rank in sorted(folder.glob("*_ascend_pt"))[:MOST_TIMED_RANKS]:
        shutil.copytree(rank, timed / rank.name, copy_function=os.link)
    alone, together = folder.with_name("alone.rspack"), folder.with_name("together.rspack")
    packing = [ringside, "pack", str(timed), "--threads", "1", "-o"]
    commands = [*packing, str(alone)], [mpirun, "-n", "2", *packing, str(together)]
    run(commands[0])
    pairs = [[run(command) for command in commands] for _ in range(repeats)]
    shutil.rmtree(timed)
    if not filecmp.cmp(alone, together, shallow=False):
        raise SystemExit("one process and two made different packs")
    one, two = (median(list(runs)) for runs in zip(*pairs))
    return {"pack, 1 process": one, "pack, 2 processes": two}


def measure(ringside: str, work: Path, ranks: int, mpirun: str, repeats: int) -> Size:
    folder, pack = work / "job", work / "job.rspack"
    with simulated(ringside, folder, f"--strategy tp=2,pp=4,dp={ranks // RANKS_PER_REPLICA} {JOB}"):
        files = [file for file in folder.rglob("*") if file.is_file()]
        print(f"  {ranks} ranks, {sum(file.stat().st_size for file in files) / 1e9:.2f} GB", flush=True)
        os.sync()
        runs = time_processes(ringside, folder, mpirun, repeats)
        run([ringside, "pack", str(folder), "-o", str(pack)])
        for name, path, contents in ("files", folder, files), ("pack", pack, [pack]):
            analyze = [ringside, "analyze", "--json", str(path)]
            evict(contents)
            runs[f"from {name}, cold"] = run(analyze)
            runs[f"from {name}, again"] = median([run(analyze) for _ in range(repeats)])
        check_answers(ringside, folder, pack)
    for name, r in runs.items():
        figures = f"{r.seconds:7.2f} s {r.cpu_seconds:7.2f} s of CPU {r.peak_mb:6.0f} MB"
        print(f"    {name:18} {figures}, {r.disk_mb:.0f} MB from disk", flush=True)
    return Size(ranks, pack.stat().st_size, runs)


def judge(small: Size, large: Size) -> bool:
    ours, theirs, scale = (
        large.runs["from pack, again"],
        small.runs["from pack, again"],
        small.ranks / large.ranks,
    )
    limits = [
        *(
            (
                f"x the time from the files, {cache}",
                large.runs[f"from pack, {cache}"].seconds / large.runs[f"from files, {cache}"].seconds,
                MOST_SHARE_OF_TIME,
            )
            for cache in ("cold", "again")
        ),
        ("MB from the pack", ours.peak_mb, MOST_MB),
        ("KB of pack per rank", large.pack_bytes / 1e3 / large.ranks, MOST_KB_PER_RANK),
        (
            f"x the time per rank of {small.ranks}",
            ours.seconds / theirs.seconds * scale,
            MOST_GROWTH_PER_RANK,
        ),
        (
            f"x the memory per rank of {small.ranks}",
            ours.peak_mb / theirs.peak_mb * scale,
            MOST_GROWTH_PER_RANK,
        ),
    ]
    for unit, value, most in limits:
        print(f"  {value:.2f} {unit} (target {most}: {verdict(value <= most)})")
    speedup = large.runs["pack, 1 process"].seconds / large.runs["pack, 2 processes"].seconds
    is_fast = speedup >= LEAST_SPEEDUP
    print(
        f"  {speedup:.2f} x as fast with two processes (target {LEAST_SPEEDUP}: {verdict(is_fast)})",
        flush=True,
    )
    return is_fast and all(value <= most for _, value, most in limits)


def check(ringside: str, work: Path, ranks: int = RANKS, repeats: int = 3) -> bool:
    mpirun = shutil.which("mpirun.mpich") or shutil.which("mpirun")
    if not mpirun:
        raise SystemExit("mpirun is not installed")
    os.environ.update(MPI_ENVIRONMENT)
    work.mkdir(parents=True, exist_ok=True)
    try:
        needed, free = ranks * DISK_BYTES_PER_RANK, shutil.disk_usage(work).free
        if free < needed:
            raise SystemExit(
                f"{ranks} ranks need {needed / 1e9:.0f} GB in {work}, which has {free / 1e9:.0f}"
            )
        print(f"pack: simulated, with {mpirun}")
        return judge(*(measure(ringside, work, count, mpirun, repeats) for count in (ranks // 10, ranks)))
    finally:
        shutil.rmtree(work)


def main() -> int:
    root = Path(__file__).resolve().parent.parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=RANKS, help="a multiple of 80, from 400")
    parser.add_argument("--repeats", type=int, default=3, help="runs of which the median counts")
    options = parser.parse_args()
    if options.ranks < 400 or options.ranks % (10 * RANKS_PER_REPLICA) or options.repeats < 1:
        parser.error("--ranks takes a multiple of 80, from 400, and --repeats at least 1")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    met = check(
        str(root / "bin" / "ringside"), root / "build" / "bench" / "pack", options.ranks, options.repeats
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
