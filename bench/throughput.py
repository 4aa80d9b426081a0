"""How fast one core runs `analyze` on each format."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Callable

from bench.measure import run_often, simulated, verdict

CASES = ("throughput",)
LEAST_MB_PER_S = 1000
TWO_LONG_RANKS = "--strategy tp=2,dp=1,pp=1 --steps 20 --layers 16 --micro-batches 16"
# The options of the simulation, and the one file of each rank that is kept.
SIMULATED = {
    "Ascend traces": ("", "trace_view.json"),
    "Ascend kernel tables": ("--no-trace --extra-kernels 40", "kernel_details.csv"),
    "Ascend databases": ("--format ascend-db", "ascend_pytorch_profiler_*.db"),
}


def time_files(ringside: str, name: str, folder: Path, pattern: str) -> bool:
    megabytes = sum(file.stat().st_size for file in folder.rglob(pattern)) / 1e6
    rate = megabytes / run_often([ringside, "analyze", "--json", "--threads=1", str(folder)]).seconds
    has_target = not pattern.endswith(".db")
    target = f" (target {LEAST_MB_PER_S}: {verdict(rate >= LEAST_MB_PER_S)})" if has_target else ""
    print(f"  {name}, {megabytes:.0f} MB: {rate:.0f} MB/s{target}", flush=True)
    return rate >= LEAST_MB_PER_S or not has_target


def check(ringside: str, work: Path, widen_trace: Callable[[Path, int], None]) -> bool:
    print("throughput: one thread")
    try:
        widen_trace(work, 400_000_000)
        met = [time_files(ringside, "PyTorch trace", work, "*.json")]
    finally:
        shutil.rmtree(work, ignore_errors=True)
    for name, (options, pattern) in SIMULATED.items():
        with simulated(ringside, work, f"{TWO_LONG_RANKS} {options}"):
            for file in list(work.glob("*/ASCEND_PROFILER_OUTPUT/*")):
                if not file.match(pattern):
                    file.unlink()
            met.append(time_files(ringside, name, work, pattern))
    return all(met)
