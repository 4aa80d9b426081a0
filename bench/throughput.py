"""How fast one core reads each format for `analyze`, and what a second core gains on one large trace."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Callable

from bench.measure import run_often, simulated, verdict

CASES = ("throughput",)
LEAST_MB_PER_S = 1000
ONE_LONG_RANK = "--strategy tp=2,dp=1,pp=1 --omit-ranks 1 --steps 20 --layers 16 --micro-batches 16"
# The options of the simulation, and the one file of it that is timed.
SIMULATED = {
    "Ascend trace": ("", "trace_view.json"),
    "Ascend kernel table": ("--no-trace --extra-kernels 40", "kernel_details.csv"),
    "Ascend database": ("--format ascend-db", "ascend_pytorch_profiler_0.db"),
}


def time_file(ringside: str, name: str, file: Path) -> bool:
    megabytes = file.stat().st_size / 1e6
    one, two = (run_often([ringside, "analyze", "--json", f"--threads={n}", str(file)]) for n in (1, 2))
    rate = megabytes / one.seconds
    is_met = rate >= LEAST_MB_PER_S or file.suffix == ".db"
    target = "" if file.suffix == ".db" else f" (target {LEAST_MB_PER_S}: {verdict(is_met)})"
    print(f"  {name}, {megabytes:.0f} MB: {rate:.0f} MB/s on one thread{target}")
    print(f"    {one.seconds / two.seconds:.2f} x as fast on two, in {two.peak_mb:.0f} MB", flush=True)
    return is_met


def check(ringside: str, work: Path, widen_trace: Callable[[Path, int], None]) -> bool:
    print("throughput:")
    try:
        widen_trace(work, 400_000_000)
        met = [time_file(ringside, "PyTorch trace", next(work.iterdir()))]
    finally:
        shutil.rmtree(work, ignore_errors=True)
    for name, (options, file_name) in SIMULATED.items():
        with simulated(ringside, work, f"{ONE_LONG_RANK} {options}"):
            alone = next(work.rglob(file_name)).rename(work / file_name)
            met.append(time_file(ringside, name, alone))
    return all(met)
