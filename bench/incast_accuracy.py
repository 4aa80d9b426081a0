"""Scores `ringside incast` and `ringside analyze` on seeded simulated jobs with many-to-one traffic.

The jobs have 4 to 24 ranks on 2 to 6 hosts, 3 steps, up to 2% lasting noise plus 5% per segment, and up to
50 ms of skew. A faulty job has 2 to 8 senders to one card, or 2 to 6 through a thin uplink. They send 11 to
110 MB each, or as much as costs 3% to 30% of the step; in a fifth of the jobs, in one step only. Both
commands get the job's topology.csv.

A planted episode is found when an episode above `harmless` has its case, target, step and exactly its
senders, and starts within 2 ms of it. A reported episode is false when no true overload of that step, planted
or made by the job's own traffic, has its target. `analyze` is right when it gives an incast finding and no
slow link; it is asked of the faults that cost 3% or more, and a healthy job must get neither.

Only what can be seen in principle is drawn:
- A Kineto trace keeps its metadata, without which it names no host.
- A job is drawn again when the simulator refuses it: the cost is out of reach, or the job's own traffic
  would overload the thin uplink.

It exits with 1 on a missed target.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bench.accuracy import Document, parse_settings, reproduction, tally
from bench.accuracy_jobs import HEALTHY, LEAST_COST
from bench.incast_jobs import CASES, FORMATS, Job, job_named
from bench.measure import verdict

START_TOLERANCE_US = 2000


def is_same(planted: Document, reported: Document) -> bool:
    return (
        all(planted[key] == reported[key] for key in ("case", "target", "step", "senders"))
        and abs(planted["start_us"] - reported["start_us"]) <= START_TOLERANCE_US
    )


@dataclass(frozen=True)
class Outcome:
    job: Job
    options: list[str]
    truth: Document
    reported: list[Document]
    findings: list[str]

    @property
    def planted(self) -> list[Document]:
        return [episode for episode in self.truth["episodes"] if episode["planted"]]

    @property
    def found(self) -> list[bool]:
        return [any(is_same(planted, each) for each in self.reported) for planted in self.planted]

    @property
    def false_episodes(self) -> list[Document]:
        true = {(episode["target"], episode["step"]) for episode in self.truth["episodes"]}
        return [each for each in self.reported if (each["target"], each["step"]) not in true]

    @property
    def diagnosed(self) -> bool | None:
        """None when the fault costs too little to ask."""
        if self.job.case == HEALTHY:
            return not {"incast", "slow_link"} & set(self.findings)
        if self.truth["faults"][0]["cost_us"] < LEAST_COST * self.truth["step_us"]:
            return None
        return "incast" in self.findings and "slow_link" not in self.findings


def run_job(job: Job, settings: argparse.Namespace) -> Outcome:
    def ringside(*arguments: str) -> Document | None:
        command = [settings.ringside, *arguments, "--json", "--threads=1"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode and not re.search(r"costs? this job|job's own traffic", done.stderr):
            raise SystemExit(f"{job.name}: {reproduction(options)}\n{done.stderr}")
        return None if done.returncode else dict(json.loads(done.stdout))

    with tempfile.TemporaryDirectory(prefix="ringside-accuracy-") as folder:
        for options in job.candidates(settings.seed):
            if truth := ringside("simulate", "-o", folder, *options):
                break
        question = folder, "--topology", f"{folder}/topology.csv"
        incast, analysis = ringside("incast", *question), ringside("analyze", *question)
    if not (truth and incast and analysis):
        raise SystemExit(f"{job.name} has no answer: {reproduction(options)}")
    reported = [episode for episode in incast["episodes"] if episode["grade"] != "harmless"]
    return Outcome(job, options, truth, reported, [finding["kind"] for finding in analysis["findings"]])


def describe(episodes: list[Document]) -> str:
    if not episodes:
        return "none"
    first = "{case} at {target} from {senders}, step {step}, {start_us:.0f} us".format(**episodes[0])
    return first + (f" and {len(episodes) - 1} more" if len(episodes) > 1 else "")


def print_misses(outcome: Outcome) -> None:
    lines = []
    if missed := [each for each, found in zip(outcome.planted, outcome.found) if not found]:
        near = [each for each in outcome.reported if each["target"] == missed[0]["target"]]
        lines.append(f"MISSED {describe(missed)}; reported there: {describe(near)}")
    if outcome.false_episodes:
        lines.append(f"FALSE {describe(outcome.false_episodes)}")
    if outcome.diagnosed is False:
        lines.append(f"ANALYZE found {', '.join(outcome.findings) or 'nothing'}")
    for line in lines:
        print(outcome.job.name, line)
    if lines:
        print(f"    {reproduction(outcome.options)}", flush=True)


def print_breakdown(outcomes: list[Outcome]) -> None:
    print(f"\n{'Episodes found':18}" + "".join(f"{name:>16}" for name in FORMATS))
    for case in CASES:
        cells = (
            tally(found for o in outcomes if (o.job.case, o.job.format) == (case, name) for found in o.found)
            for name in FORMATS
        )
        print(f"{case:18}" + "".join(f"{cell:>16}" for cell in cells))
    false = tally(each in o.false_episodes for o in outcomes for each in o.reported)
    print(f"False episodes, of those reported: {false}")
    own = tally(len(o.planted) < len(o.truth["episodes"]) for o in outcomes)
    print(f"Jobs whose own traffic truly overloads a port: {own}")


def meets_targets(outcomes: list[Outcome]) -> bool:
    faulty = [o for o in outcomes if o.job.case != HEALTHY]
    healthy = [o for o in outcomes if o.job.case == HEALTHY]
    rows = [
        ("Planted episodes found", [found for o in faulty for found in o.found], 98),
        ("Faulty jobs, no false episode", [not o.false_episodes for o in faulty], 98),
        ("Healthy jobs, no false episode", [not o.false_episodes for o in healthy], 98),
        ("analyze: incast, no slow link", [o.diagnosed for o in faulty if o.diagnosed is not None], 90),
        ("analyze: neither when healthy", [bool(o.diagnosed) for o in healthy], 98),
    ]
    print(f"\n{'Simulated jobs':32}{'ringside':>16}  Target")
    all_met = True
    for title, flags, target in rows:
        if flags:
            met = 100 * sum(flags) >= target * len(flags)
            all_met &= met
            print(f"{title:32}{tally(flags):>8}{sum(flags) / len(flags):8.1%}  {target}%: {verdict(met)}")
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(
        "bench/accuracy --incast", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    settings = parse_settings(parser, job_named, faulty=204, healthy=52)
    if not settings.jobs:
        parser.error("these options leave no job")
    outcomes = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for outcome in pool.map(lambda job: run_job(job, settings), settings.jobs):
            outcomes.append(outcome)
            print_misses(outcome)
    print_breakdown(outcomes)
    return 0 if meets_targets(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
