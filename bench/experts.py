"""Times `experts --plan`, and measures it against the method of DeepSeek's EPLB, written out here."""

from __future__ import annotations

import json
import random
import resource
import shutil
import statistics
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bench.measure import run_often, verdict

CASES = ["experts"]
LAYERS, EXPERTS, MOST_SECONDS = 58, 256, 1


class Sizes(NamedTuple):
    slots: int
    groups: int
    nodes: int
    devices: int

    def options(self) -> list[str]:
        return ["--plan", *(f"--{name}={value}" for name, value in self._asdict().items())]


SIZES = [Sizes(320, 1, 1, 64), Sizes(320, 8, 8, 64), Sizes(320, 8, 4, 64), Sizes(256, 1, 1, 64)]
SIZES += [Sizes(288, 8, 4, 32), Sizes(288, 1, 1, 144)]


def pack(weights: Sequence[float], bin_count: int) -> list[list[int]]:
    room = len(weights) // bin_count
    if room == 1:
        return [[item] for item in range(bin_count)]
    bins: list[list[int]] = [[] for _ in range(bin_count)]
    totals = [0.0] * bin_count
    for item in sorted(range(len(weights)), key=lambda item: -weights[item]):
        lightest = min((each for each in range(bin_count) if len(bins[each]) < room), key=totals.__getitem__)
        bins[lightest].append(item)
        totals[lightest] += weights[item]
    return bins


def eplb(loads: Sequence[int], sizes: Sizes) -> list[int]:
    """The expert of each slot."""
    groups, nodes = (1, 1) if sizes.groups % sizes.nodes else (sizes.groups, sizes.nodes)
    width, slots = len(loads) // groups, []
    for node in pack([sum(loads[first : first + width]) for first in range(0, len(loads), width)], nodes):
        copies = [group * width + index for group in node for index in range(width)]
        counts = Counter(copies)
        while len(copies) < sizes.slots // nodes:
            copies.append(max(counts, key=lambda expert: loads[expert] / counts[expert]))
            counts[copies[-1]] += 1
        for device in pack([loads[expert] / counts[expert] for expert in copies], sizes.devices // nodes):
            slots += [copies[index] for index in device]
    return slots


def by_device(slots: Sequence[int], devices: int) -> list[Sequence[int]]:
    size = len(slots) // devices
    return [slots[first : first + size] for first in range(0, len(slots), size)]


def device_loads(loads: Sequence[int], slots: Sequence[int], devices: int) -> list[float]:
    counts = Counter(slots)
    return [sum(loads[expert] / counts[expert] for expert in own) for own in by_device(slots, devices)]


def skewed_loads(seed: int, layers: int, experts: int) -> list[list[int]]:
    """Layers are log-normal and Zipf in turn, from mild to steep."""
    rng, rows = random.Random(seed), []
    for layer in range(layers):
        skew = rng.uniform(0.3, 1.2)
        ranks = rng.sample(range(1, experts + 1), experts)
        shares = [rank**-skew if layer % 2 else rng.lognormvariate(0, skew) for rank in ranks]
        scale = 10_000 * experts / sum(shares)
        rows.append([round(share * scale) for share in shares])
    return rows


def write_loads(path: Path, rows: Sequence[Sequence[int]]) -> Path:
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def check_sizes(ringside: str, path: Path, rows: list[list[int]], sizes: Sizes) -> bool:
    command = [ringside, "experts", str(path), *sizes.options(), "-o", str(path.with_name("plan.json"))]
    seconds, cpu_before = run_often(command).seconds, cpu_seconds_of_children()
    plan = json.loads(subprocess.check_output([*command, "--json"]))["plan"]
    cpu_seconds = cpu_seconds_of_children() - cpu_before
    ours = [max(device_loads(row, own["experts"], sizes.devices)) for row, own in zip(rows, plan["layers"])]
    theirs = [max(device_loads(row, eplb(row, sizes), sizes.devices)) for row in rows]
    gains = [1 - our / their for our, their in zip(ours, theirs)]
    is_fast, is_better = seconds <= MOST_SECONDS, min(gains) > -1e-9 and sum(gains) > 0
    print(
        f"  {' '.join(sizes.options()[1:])}: {seconds:.2f} s (target {MOST_SECONDS}: {verdict(is_fast)}),"
        f" {cpu_seconds:.2f} s of CPU"
    )
    print(
        f"    imbalance {plan['imbalance_before']:.3f} before, {plan['imbalance_eplb']:.4f} by EPLB,"
        f" {plan['imbalance_after']:.4f} planned, bound {plan['lower_bound']:.4f};"
        f" {plan['repeated_slots']} repeated slots"
    )
    print(
        f"    gain over EPLB: mean {statistics.mean(gains):.2%}, least {min(gains):.2%}"
        f" (never worse, and better on average: {verdict(is_better)})",
        flush=True,
    )
    return is_fast and is_better


def check(ringside: str, folder: Path) -> bool:
    print(f"experts: {LAYERS} layers x {EXPERTS} experts, made up")
    rows = skewed_loads(1, LAYERS, EXPERTS)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        path = write_loads(folder / "loads.csv", rows)
        met = [check_sizes(ringside, path, rows, sizes) for sizes in SIZES]
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return all(met)
