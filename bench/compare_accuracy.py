"""Scores `ringside compare` on seeded pairs of simulated runs.

A pair is two runs of one job on one cluster, as `bench/accuracy` draws them: 5 steps, 1% lasting noise per
rank, and 3% per segment that each run draws anew. In a faulty pair the second run has one regression, which
costs 3% to 50% of its step, spread evenly on a logarithmic scale:

- slow_kernel: one kind of kernel, on all ranks or on one
- slow_link: a rank's port, its links inside the host, or the link to one peer
- slow_host: the launches or the data loader of one rank or one host

The regression is named when the first cause has its kind, its kernel and exactly its ranks. A link may be
located loosely where the data cannot tell more: when it joins just one pair, or in a Kineto trace, which
times whole operations only. The ranks must then include the planted ones and lie within the groups that it
slowed. Its size is right within 10% of the true cost, and counts only when it is named.

The second run of a healthy pair must pass a 3% gate. It exits with 1 on a missed target.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bench.accuracy import GAIN_TOLERANCE, Document, describe, parse_settings, tally
from bench.accuracy_jobs import (
    FORMATS,
    HEALTHY,
    LEAST_COST,
    MOST_COST,
    SIZE_WEIGHTS,
    Job,
    Layout,
    draw_layout,
    draw_options,
    draw_subject,
)
from bench.measure import verdict

CAUSES = {"slow_kernel": "operator", "slow_link": "transfer", "slow_host": "idle"}
KERNELS = ["MatMulV3", "FlashAttentionScore", "FlashAttentionScoreGrad", "RmsNorm", "SwiGluGrad", "Add"]
GATE_FAILED = 3


@dataclass(frozen=True)
class Outcome:
    job: Job
    options: list[str]
    fault_options: list[str]
    truth: Document
    answer: Document

    @property
    def fault(self) -> Document:
        planted: Document = self.truth["faults"][0]
        return planted

    @property
    def is_of_its_kind(self) -> bool:
        expected = CAUSES[self.job.kind], self.fault.get("kernel")
        return any((cause["kind"], cause["name"]) == expected for cause in self.answer["causes"][:1])

    @property
    def exact(self) -> bool:
        return self.is_of_its_kind and self.answer["causes"][0]["ranks"] == self.fault["ranks"]

    @property
    def named(self) -> bool:
        if self.exact or self.job.kind != "slow_link" or not self.is_of_its_kind:
            return self.exact
        cannot_tell = self.job.format == "kineto" or len(self.fault["link_ends"]) == 2
        ranks = set(self.answer["causes"][0]["ranks"])
        return cannot_tell and set(self.fault["ranks"]) <= ranks <= set(self.fault["slowed_ranks"])

    @property
    def right(self) -> bool:
        if self.job.kind == HEALTHY:
            return not self.answer["gate"]["failed"]
        cost: float = self.fault["cost_us"]
        return self.named and abs(self.answer["causes"][0]["change_us"] - cost) <= GAIN_TOLERANCE * cost


def job_named(name: str) -> Job:
    """F0, F1, ... take each kind and format in turn; H0, H1, ... are healthy."""
    if name[:1] not in ("F", "H") or not name[1:].isdecimal():
        raise ValueError(name)
    number = int(name[1:])
    kind = HEALTHY if name[0] == "H" else list(CAUSES)[number % len(CAUSES)]
    return Job(name, kind, FORMATS[number // len(CAUSES) % len(FORMATS)])


def draw_regression(rng: random.Random, job: Job, layout: Layout) -> list[str] | None:
    if job.kind == HEALTHY:
        return []
    subject: str | None
    if job.kind == "slow_kernel":
        subject = f"name={rng.choice(KERNELS)}" + rng.choice(["", f",ranks={rng.randrange(layout.size)}"])
    else:
        subject = draw_subject(rng, job, layout)
    cost = LEAST_COST * (MOST_COST / LEAST_COST) ** rng.random()
    return None if subject is None else ["--fault", f"{job.kind}:{subject},cost={100 * cost:.1f}%"]


def candidates(job: Job, seed: int, most_ranks: int) -> Iterator[tuple[list[str], list[str]]]:
    """The options of both runs, and those of the second alone. The first that can be simulated count."""
    rng = random.Random(f"compare {seed} {job.name}")
    sizes = [size for size in SIZE_WEIGHTS if size <= most_ranks]
    (size,) = rng.choices(sizes, [SIZE_WEIGHTS[size] for size in sizes])
    while True:
        layout = draw_layout(rng, size)
        regression = draw_regression(rng, job, layout)
        if regression is not None:
            yield draw_options(rng, job, layout), ["--run-seed", "1", *regression]


def run_pair(job: Job, program: str, seed: int, most_ranks: int) -> Outcome:
    def ringside(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [program, *arguments, "--json", "--threads=1"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    with tempfile.TemporaryDirectory(prefix="ringside-accuracy-") as folder:
        before, after = f"{folder}/before", f"{folder}/after"
        for options, fault_options in candidates(job, seed, most_ranks):
            simulated = ringside("simulate", "-o", after, *options, *fault_options)
            if not re.search(r"costs? this job", simulated.stderr):
                break
        baseline = ringside("simulate", "-o", before, *options)
        compared = ringside("compare", before, after, "--fail-above=3%")
    for done in simulated, baseline, compared:
        if done.returncode not in (0, GATE_FAILED):
            raise SystemExit(f"{job.name}: {reproduction(options, fault_options)}\n{done.stderr}")
    return Outcome(job, options, fault_options, json.loads(simulated.stdout), json.loads(compared.stdout))


def reproduction(options: list[str], fault_options: list[str]) -> str:
    simulate = f"ringside simulate {shlex.join(options)}"
    return f"{simulate} -o before; {simulate} {shlex.join(fault_options)} -o after"


def print_outcome(outcome: Outcome) -> None:
    planted, label = HEALTHY, "right" if outcome.right else "WRONG"
    if outcome.job.kind != HEALTHY:
        planted = describe(outcome.job.kind, outcome.fault["ranks"], outcome.fault["cost_us"])
        label = "size off" if outcome.named and not outcome.right else label
    found = "; ".join(describe(c["kind"], c["ranks"], c["change_us"]) for c in outcome.answer["causes"][:3])
    print(f"{outcome.job.name} {label}: planted {planted}; found {found or 'nothing'}")
    print(f"    {outcome.answer['headline']}")
    print(f"    {reproduction(outcome.options, outcome.fault_options)}", flush=True)


def print_breakdown(outcomes: list[Outcome]) -> None:
    print(f"\n{'Named (size too)':18}" + "".join(f"{name:>16}" for name in FORMATS))
    for kind in CAUSES:
        by_format = ([o for o in outcomes if (o.job.kind, o.job.format) == (kind, f)] for f in FORMATS)
        cells = (f"{tally(o.named for o in some)} ({sum(o.right for o in some)})" for some in by_format)
        print(f"{kind:18}" + "".join(f"{cell:>16}" for cell in cells))
    links = [o for o in outcomes if o.job.kind == "slow_link" and o.named]
    print(f"Slow links located exactly, of those named: {tally(o.exact for o in links)}")
    healthy = [o.answer for o in outcomes if o.job.kind == HEALTHY]
    print(f"Healthy pairs within the noise: {tally(not a['step']['beyond_noise'] for a in healthy)}")
    print(f"Healthy pairs without a cause: {tally(not a['causes'] for a in healthy)}")


def meets_targets(outcomes: list[Outcome]) -> bool:
    faulty = [o for o in outcomes if o.job.kind != HEALTHY]
    rows = [
        ("Named first", [o.named for o in faulty], 98),
        ("Named, size within 10%", [o.right for o in faulty], 98),
        ("Healthy, passes a 3% gate", [o.right for o in outcomes if o.job.kind == HEALTHY], 100),
    ]
    print(f"\n{'Simulated pairs':28}{'ringside':>16}  Target")
    all_met = True
    for title, flags, target in rows:
        if flags:
            met = 100 * sum(flags) >= target * len(flags)
            all_met &= met
            print(f"{title:28}{tally(flags):>8}{sum(flags) / len(flags):8.1%}  {target}%: {verdict(met)}")
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(
        "bench/accuracy --compare", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--most-ranks", type=int, choices=SIZE_WEIGHTS, default=32)
    settings = parse_settings(parser, job_named, faulty=207, healthy=54)
    outcomes = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for outcome in pool.map(
            lambda job: run_pair(job, settings.ringside, settings.seed, settings.most_ranks), settings.jobs
        ):
            outcomes.append(outcome)
            if settings.job or not outcome.right:
                print_outcome(outcome)
    print_breakdown(outcomes)
    return 0 if meets_targets(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
