"""The benchmark's own targets: it times what a bare MPI loop times, and its checker is fast."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from statistics import median

from bench.measure import verdict

SIZES = (64 << 10, 1 << 20, 16 << 20)
BYTES_TIMED = 128 << 20
RUNS = int(os.environ.get("RUNS", "41"))
LAUNCHERS = {
    "mpich": ["mpirun.mpich", "-bind-to", "core"],
    "openmpi": ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "hwthread"],
}


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def compare(root: Path, bare: Path, family: str, collective: str, size: int) -> bool:
    most_difference = 0.03
    iterations = BYTES_TIMED // size
    warm_ups = iterations // 4
    launch = [*LAUNCHERS[family], "-n", 2]
    options = f"--backend mpi -b {size} -e {size} -w {warm_ups} -n {iterations}".split()
    ours, theirs = [], []
    for turn in range(2 * RUNS):
        if turn % 4 in (0, 3):  # neither always goes first
            ours.append(
                float(output_of(*launch, root / "bin" / f"{collective}_test", *options).split("|")[-3])
            )
        else:
            theirs.append(float(output_of(*launch, bare, collective, size, warm_ups, iterations)))
    difference = median(ours) / median(theirs) - 1
    noise = median(theirs[::2]) / median(theirs[1::2]) - 1
    met = abs(difference) <= most_difference
    print(
        f"  {family:7} {collective} {size >> 10:5} KiB: {median(ours):8.2f} us against {median(theirs):8.2f}"
        f", {difference:+.1%} ({verdict(met)}); the bare loop against itself {noise:+.1%}",
        flush=True,
    )
    return met


def check_timing(root: Path, work: Path) -> bool:
    print(f"collective-time: two ranks, medians of {RUNS} interleaved runs (target: within 3%)")
    met = []
    for family in LAUNCHERS:
        bare = work / f"bare-loop-{family}"
        output_of(f"mpicc.{family}", "-O2", root / "bench" / "bare_loop.c", "-o", bare)
        met += [
            compare(root, bare, family, name, size) for name in ("all_reduce", "all_gather") for size in SIZES
        ]
    return all(met)


def check_checker(root: Path, work: Path) -> bool:
    least_gb_per_s = 2
    program = work / "check-speed"
    output_of("make", "-C", root, program.relative_to(root))
    rates = {line.rpartition(" ")[0]: float(line.split()[-1]) for line in output_of(program).splitlines()}
    slowest = min(rates, key=lambda case: rates[case])
    met = rates[slowest] >= least_gb_per_s
    print(f"collective-check: {len(rates)} cases of 64 MiB, median {median(rates.values()):.2f} GB/s")
    print(f"  slowest: {slowest}, {rates[slowest]:.2f} GB/s (target {least_gb_per_s}: {verdict(met)})")
    return met


CASES = {"collective-time": check_timing, "collective-check": check_checker}
