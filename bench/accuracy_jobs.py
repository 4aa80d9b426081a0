"""Draws the simulated jobs of the accuracy benchmark. accuracy.py states what is left out, and why."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

ANY_JOB_KINDS = ["slow_device", "slow_host", "slow_link", "stage_imbalance", "load_imbalance", "late_rank"]
KINDS = [*ANY_JOB_KINDS, "expert_imbalance"]
HEALTHY = "healthy"
FORMATS = ["ascend-text", "ascend-db", "kineto"]
SIZE_WEIGHTS = {8: 26, 16: 26, 32: 21, 64: 14, 128: 7, 256: 4, 512: 2}
LEAST_COST, MOST_COST = 0.03, 0.5
RANKS_PER_HOST = 8


@dataclass(frozen=True)
class Layout:
    tp: int
    cp: int
    ep: int
    dp: int
    pp: int

    @property
    def stage_size(self) -> int:
        return self.tp * self.cp * self.dp

    @property
    def size(self) -> int:
        return self.stage_size * self.pp

    @property
    def has_twin_groups(self) -> bool:
        """Whether there are at least two groups of each role."""
        return self.tp * self.pp > 1 and self.dp > 1

    def neighbours(self, rank: int) -> list[int]:
        """The ranks one place away along an axis."""
        found, stride = [], 1
        for length in self.tp, self.cp, self.dp, self.pp:
            if length > 1:
                found.append(rank + (stride if rank // stride % length + 1 < length else -stride))
            stride *= length
        return found


@dataclass(frozen=True)
class Job:
    name: str
    kind: str
    format: str

    def candidates(self, seed: int, most_ranks: int, moe: bool) -> Iterator[list[str]]:
        """Options for `ringside simulate`. The first that it accepts are the job's."""
        rng = random.Random(f"{seed} {self.name}")
        sizes = [size for size in SIZE_WEIGHTS if size <= most_ranks]
        (size,) = rng.choices(sizes, [SIZE_WEIGHTS[size] for size in sizes])
        while True:
            layout = draw_layout(rng, size)
            if layout.ep == 1 and (moe or self.kind == "expert_imbalance"):
                continue
            faults = [] if self.kind == HEALTHY else draw_fault(rng, self, layout)
            if faults is not None:
                yield draw_options(rng, self, layout) + faults


def job_named(name: str) -> Job:
    """F0, F1, ... take each kind and format in turn; E0, ... have hot experts, and H0, ... are healthy."""
    if name[:1] not in ("E", "F", "H") or not name[1:].isdecimal():
        raise ValueError(name)
    number = int(name[1:])
    if name[0] != "F":
        return Job(name, HEALTHY if name[0] == "H" else "expert_imbalance", FORMATS[number % len(FORMATS)])
    turn, kind = divmod(number, len(ANY_JOB_KINDS))
    return Job(name, ANY_JOB_KINDS[kind], FORMATS[turn % len(FORMATS)])


def draw_layout(rng: random.Random, size: int) -> Layout:
    shapes = itertools.product([1, 2, 4, 8], [1, 1, 1, 2], [1, 2, 4, 8])
    tp, cp, pp = rng.choice([shape for shape in shapes if math.prod(shape) <= size])
    dp = size // (tp * cp * pp)
    return Layout(tp, cp, min(rng.choice([1, 1, 1, 2, 4, 8]), dp), dp, pp)


def draw_options(rng: random.Random, job: Job, layout: Layout) -> list[str]:
    is_small = layout.size <= 32
    options = (
        f"--format {job.format} --seed {rng.randrange(10**6)} --noise 1%,3% --skew {rng.randint(0, 50)}ms "
        f"--strategy tp={layout.tp},cp={layout.cp},ep={layout.ep},dp={layout.dp},pp={layout.pp} --steps 5 "
        f"--layers {rng.randint(1, 3) if is_small else 1} "
        f"--micro-batches {rng.randint(2, 8 if is_small else 4)}"
    ).split()
    chances = {"--no-metadata": 0.5, "--overlap": 0.3, "--plain-send": 0.25}
    if job.format == "ascend-text" and job.kind != "late_rank":
        chances["--no-trace"] = 0.5 if is_small else 1
    return options + [flag for flag, chance in chances.items() if rng.random() < chance]


def draw_subject(rng: random.Random, job: Job, layout: Layout) -> str | None:
    """None when the fault could not be seen in this layout."""
    rank = rng.randrange(layout.size)
    if job.kind == "stage_imbalance":
        return f"stage={rng.randrange(layout.pp)}" if layout.pp > 1 else None
    if job.kind == "load_imbalance":
        replica = "rotating" if rng.random() < 0.3 else rng.randrange(layout.dp)
        return f"replica={replica}" if layout.dp > 1 else None
    if job.kind == "expert_imbalance":
        hot = "rotating" if rng.random() < 0.3 else rng.randrange(layout.ep)
        return f"ep_rank={hot}" + (f",stage={rng.randrange(layout.pp)}" if rng.random() < 0.3 else "")
    if job.kind in ("slow_link", "late_rank") and job.format == "kineto" and not layout.has_twin_groups:
        return None
    if job.kind == "slow_link":
        peer = rng.choice(layout.neighbours(rank))
        return f"ranks={rank}," + rng.choice(["link=rdma", "link=hccs", f"peer={peer}"])
    if layout.stage_size == 1:
        return None
    if job.kind == "slow_host":
        whole_host = layout.stage_size > RANKS_PER_HOST and rng.random() < 0.4
        subject = f"host={rank // RANKS_PER_HOST}" if whole_host else f"ranks={rank}"
        return f"{subject},cause={rng.choice(['launch', 'loader'])}"
    return f"ranks={rank}"


def draw_fault(rng: random.Random, job: Job, layout: Layout) -> list[str] | None:
    subject = draw_subject(rng, job, layout)
    cost = LEAST_COST * (MOST_COST / LEAST_COST) ** rng.random()
    return None if subject is None else ["--fault", f"{job.kind}:{subject},cost={100 * cost:.1f}%"]
