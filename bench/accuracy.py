"""Scores `ringside analyze` on seeded simulated jobs, beside the vendor's 5% rule.

The jobs have 8 to 512 ranks, 5 steps, 1% lasting noise per rank plus 3% per segment, and up to 50 ms of
skew. Half lack metadata, and some overlap communication or send without batches. A faulty job has one
fault in every step, costing 3% to 50% of it, spread evenly on a logarithmic scale. Large jobs are rarer,
have one layer to a stage and lack trace_view.json, to save time.

A diagnosis is right when its first finding has the planted kind and exactly the planted ranks, which for
a load that rotates are none. A slow link may be located loosely where the data cannot tell more: when it
joins just one pair, or in a Kineto trace, which times whole operations only. The ranks must then include
the planted ones and lie within the groups that it slowed. A gain counts only with a right diagnosis.

Only faults that can be seen in principle are drawn:
- A slow device, slow host or late rank has a healthy peer in its pipeline stage.
- Stage imbalance needs two stages, load imbalance two replicas, and expert imbalance an EP group.
- In Kineto, a slow link or late rank needs two groups of each role, so that one can be compared.
- In Ascend TEXT, a late rank needs trace_view.json, whose tasks name it.
- A job is drawn again, at the same size, when its fault cannot reach the cost: a link that carries
  nothing, or an imbalance beyond what so few stages, micro-batches or replicas can lose.

It exits with 1 on a missed target. For many-to-one traffic, see `bench/accuracy --incast --help`.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.accuracy_jobs import ANY_JOB_KINDS, FORMATS, HEALTHY, KINDS, SIZE_WEIGHTS, Job, job_named
from bench.measure import verdict

Document = dict[str, Any]
LARGE_COST, GAIN_TOLERANCE, VENDOR_SPREAD = 0.1, 0.1, 0.05


@dataclass(frozen=True)
class Outcome:
    job: Job
    options: list[str]
    truth: Document
    findings: list[Document]
    vendor_alarms: bool

    @property
    def fault(self) -> Document:
        planted: Document = self.truth["faults"][0]
        return planted

    @property
    def cost(self) -> float:
        return float(self.fault["cost_us"] / self.truth["step_us"])

    @property
    def exact(self) -> bool:
        return any(
            (f["kind"], sorted(f["ranks"])) == (self.job.kind, self.fault["ranks"]) for f in self.findings[:1]
        )

    @property
    def right(self) -> bool:
        if self.job.kind == HEALTHY:
            return not self.findings
        if self.job.kind != "slow_link" or not self.findings or self.findings[0]["kind"] != "slow_link":
            return self.exact
        cannot_tell = self.job.format == "kineto" or len(self.fault["link_ends"]) == 2
        named = set(self.findings[0]["ranks"])
        return self.exact or (
            cannot_tell and set(self.fault["ranks"]) <= named <= set(self.fault["slowed_ranks"])
        )

    @property
    def gain_is_close(self) -> bool:
        gain, cost = self.findings[0]["gain_us"] if self.right else None, self.fault["cost_us"]
        return gain is not None and abs(gain - cost) <= GAIN_TOLERANCE * cost


def vendor_alarms(breakdown: list[Document]) -> bool:
    """MindStudio Insight's advice: over all ranks and steps, with Preparing in the total."""
    figures = ["computing_us", "comm_not_overlapped_us", "free_us"]
    sums: dict[str, dict[int, float]] = {figure: defaultdict(float) for figure in [*figures, "preparing_us"]}
    for row in breakdown:
        for figure, by_rank in sums.items():
            by_rank[row["rank"]] += max(row[figure] or 0, 0)
    mean_total = sum(sum(by_rank.values()) / len(by_rank) for by_rank in sums.values())
    return any(max(sums[f].values()) - min(sums[f].values()) > VENDOR_SPREAD * mean_total for f in figures)


def run_job(job: Job, settings: argparse.Namespace) -> Outcome:
    def ringside(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [settings.ringside, *arguments, "--json", "--threads=1"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    with tempfile.TemporaryDirectory(prefix="ringside-accuracy-") as folder:
        for options in job.candidates(settings.seed, settings.most_ranks, settings.moe):
            simulated = ringside("simulate", "-o", folder, *options)
            if not re.search(r"costs? this job", simulated.stderr):
                break
        analysed = simulated if simulated.returncode else ringside("analyze", folder)
    if analysed.returncode:
        raise SystemExit(f"{job.name}: {reproduction(options)}\n{analysed.stderr}")
    answer = json.loads(analysed.stdout)
    return Outcome(
        job, options, json.loads(simulated.stdout), answer["findings"], vendor_alarms(answer["breakdown"])
    )


def reproduction(options: list[str]) -> str:
    return shlex.join(["ringside", "simulate", "-o", "job", *options])


def describe(kind: str, ranks: list[int], gain_us: float | None) -> str:
    shown = ",".join(map(str, ranks[:8])) + (f",... ({len(ranks)})" if len(ranks) > 8 else "")
    return f"{kind} [{shown}] " + ("without a gain" if gain_us is None else f"{gain_us / 1000:.2f} ms")


def print_outcome(outcome: Outcome) -> None:
    planted, label = HEALTHY, "right" if outcome.right else "WRONG"
    if outcome.job.kind != HEALTHY:
        planted = describe(outcome.job.kind, outcome.fault["ranks"], outcome.fault["cost_us"])
        label = "gain off" if outcome.right and not outcome.gain_is_close else label
    found = "; ".join(describe(f["kind"], f["ranks"], f["gain_us"]) for f in outcome.findings[:3])
    print(f"{outcome.job.name} {label}: planted {planted}; found {found or 'nothing'}")
    print(f"    {reproduction(outcome.options)}", flush=True)


def tally(flags: Iterable[bool]) -> str:
    counted = list(flags)
    return f"{sum(counted)}/{len(counted)}"


def print_breakdown(outcomes: list[Outcome]) -> None:
    print(f"\n{'Right (gain too)':18}" + "".join(f"{name:>16}" for name in [*FORMATS, "5% rule alarms"]))
    for kind in [*KINDS, HEALTHY]:
        own = [o for o in outcomes if o.job.kind == kind]
        cells = []
        for name in FORMATS:
            some = [o for o in own if o.job.format == name]
            gains = "" if kind == HEALTHY else f" ({sum(o.gain_is_close for o in some)})"
            cells.append(tally(o.right for o in some) + gains)
        print(f"{kind:18}" + "".join(f"{cell:>16}" for cell in [*cells, tally(o.vendor_alarms for o in own)]))
    links = [o for o in outcomes if o.job.kind == "slow_link" and o.right]
    print(f"Slow links located exactly, of those right: {tally(o.exact for o in links)}")
    sizes = (f"{n}: {tally(o.right for o in outcomes if o.truth['rank_count'] == n)}" for n in SIZE_WEIGHTS)
    print(f"Right by ranks: {', '.join(sizes)}")


def meets_targets(outcomes: list[Outcome]) -> bool:
    faulty = [o for o in outcomes if o.job.kind != HEALTHY]
    healthy = [o for o in outcomes if o.job.kind == HEALTHY]
    large, small = [o for o in faulty if o.cost >= LARGE_COST], [o for o in faulty if o.cost < LARGE_COST]
    rows = [
        (
            "Right, cost of 10% or more",
            [o.right for o in large],
            98,
            f"alarms on {tally(o.vendor_alarms for o in large)}",
        ),
        (
            "Right, smaller cost",
            [o.right for o in small],
            90,
            f"alarms on {tally(o.vendor_alarms for o in small)}",
        ),
        ("Gain within 10%", [o.gain_is_close for o in faulty], 90, "gives no culprit or gain"),
        (
            "Healthy, no false alarm",
            [o.right for o in healthy],
            99,
            f"quiet on {tally(not o.vendor_alarms for o in healthy)}",
        ),
    ]
    print(f"\n{'Simulated jobs':28}{'ringside':>16}  {'Target':14}The vendor's 5% rule")
    all_met = True
    for title, flags, target, vendor in rows:
        if flags:
            met = 100 * sum(flags) >= target * len(flags)
            all_met &= met
            share = sum(flags) / len(flags)
            print(f"{title:28}{tally(flags):>8}{share:8.1%}  {target}%: {verdict(met):9}{vendor}")
    return all_met


def parse_settings(
    parser: argparse.ArgumentParser, job_of: Callable[[str], object], faulty: int, healthy: int
) -> argparse.Namespace:
    """Adds the options that choose the jobs and the program. The answer's `jobs` has those chosen."""
    parser.add_argument("--faulty", type=int, default=faulty, metavar="N", help=f"faulty jobs ({faulty})")
    parser.add_argument("--healthy", type=int, default=healthy, metavar="N", help=f"healthy jobs ({healthy})")
    parser.add_argument("--seed", type=int, default=1, help="draws other jobs")
    parser.add_argument(
        "--job", type=job_of, action="append", help="only this job, such as F17 or H3; may be repeated"
    )
    parser.add_argument(
        "--ringside",
        default=str(Path(__file__).resolve().parent.parent / "bin" / "ringside"),
        metavar="PROGRAM",
    )
    settings = parser.parse_args()
    names = [f"F{i}" for i in range(settings.faulty)] + [f"H{i}" for i in range(settings.healthy)]
    settings.jobs = settings.job or [job_of(name) for name in names]
    if not os.access(settings.ringside, os.X_OK):
        parser.error(f"{settings.ringside} is missing; run make")
    return settings


def main() -> int:
    parser = argparse.ArgumentParser(
        "bench/accuracy", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kind", choices=[*KINDS, HEALTHY], help="only the jobs of this kind")
    parser.add_argument("--most-ranks", type=int, choices=SIZE_WEIGHTS, default=max(SIZE_WEIGHTS))
    parser.add_argument("--moe", action="store_true", help="give every job expert parallelism")
    parser.add_argument(
        "--hot-experts",
        type=int,
        metavar="N",
        help="further jobs, with expert imbalance (a sixth of --faulty)",
    )
    settings = parse_settings(parser, job_named, faulty=306, healthy=102)
    if not settings.job:
        count = (
            settings.faulty // len(ANY_JOB_KINDS) if settings.hot_experts is None else settings.hot_experts
        )
        settings.jobs += [job_named(f"E{i}") for i in range(count)]
    jobs = [job for job in settings.jobs if settings.kind in (None, job.kind)]
    if not jobs:
        parser.error("these options leave no job")

    outcomes = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for outcome in pool.map(lambda job: run_job(job, settings), jobs):
            outcomes.append(outcome)
            if settings.job or not (outcome.right if outcome.job.kind == HEALTHY else outcome.gain_is_close):
                print_outcome(outcome)
    print_breakdown(outcomes)
    return 0 if meets_targets(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
