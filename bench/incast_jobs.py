"""Draws the simulated jobs of the incast benchmark. incast_accuracy.py states what is left out, and why."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from bench.accuracy_jobs import HEALTHY, LEAST_COST

CASES = ["npu", "one_group", "multi_group"]
FORMATS = {
    "text": "--format ascend-text",
    "text, no trace": "--format ascend-text --no-trace",
    "db": "--format ascend-db",
    "kineto": "--format kineto",
}
NOISES = ["0", "1%,3%", "1%,3%", "2%,5%"]
MOST_RANKS, MOST_COST, STEPS = 24, 0.3, 3


@dataclass(frozen=True)
class Job:
    name: str
    case: str
    format: str

    def candidates(self, seed: int) -> Iterator[list[str]]:
        """Options for `ringside simulate`. The first that it accepts are the job's."""
        rng = random.Random(f"{seed} {self.name}")
        while True:
            shapes = itertools.product([2, 3, 4, 6], [2, 4, 8])
            hosts, per_host = rng.choice([shape for shape in shapes if math.prod(shape) <= MOST_RANKS])
            options = draw_options(rng, self, hosts * per_host, per_host)
            if self.case != HEALTHY:
                place = (draw_card if self.case == "npu" else draw_uplink)(rng, hosts, per_host)
                options += ["--fault", f"incast:case={self.case},{place},{draw_strength(rng)}"]
            yield options


def job_named(name: str) -> Job:
    """F0, F1, ... take each case and format in turn; H0, H1, ... are healthy."""
    if name[:1] not in ("F", "H") or not name[1:].isdecimal():
        raise ValueError(name)
    number = int(name[1:])
    return Job(
        name, HEALTHY if name[0] == "H" else CASES[number % len(CASES)], [*FORMATS][number % len(FORMATS)]
    )


def draw_options(rng: random.Random, job: Job, size: int, per_host: int) -> list[str]:
    shapes = itertools.product([1, 2, 4], [1, 1, 1, 2], [1, 2, 3, 4])
    tp, cp, pp = rng.choice([shape for shape in shapes if size % math.prod(shape) == 0])
    dp = size // (tp * cp * pp)
    ep = rng.choice([ep for ep in (1, 1, 1, 2, 4, 8) if dp % ep == 0])
    options = (
        f"{FORMATS[job.format]} --seed {rng.randrange(10**6)} --noise {rng.choice(NOISES)} "
        f"--skew {rng.randint(0, 50)}ms --strategy tp={tp},cp={cp},ep={ep},dp={dp},pp={pp} "
        f"--ranks-per-host {per_host} --steps {STEPS} --layers 1 --micro-batches {rng.randint(1, 3)}"
    ).split()
    chances = {"--no-metadata": 0 if job.format == "kineto" else 0.3, "--overlap": 0.3, "--plain-send": 0.25}
    if job.format == "db":
        chances["--port-counters"] = 0.5
    return options + [flag for flag, chance in chances.items() if rng.random() < chance]


def senders_of(ranks: list[int]) -> str:
    return "senders=" + ",".join(map(str, sorted(ranks)))


def draw_card(rng: random.Random, hosts: int, per_host: int) -> str:
    target = rng.randrange(hosts * per_host)
    others = [rank for rank in range(hosts * per_host) if rank // per_host != target // per_host]
    return f"target={target},{senders_of(rng.sample(others, rng.randint(2, min(len(others), 8))))}"


def draw_uplink(rng: random.Random, hosts: int, per_host: int) -> str:
    leaf, count = rng.randrange(per_host), rng.randint(2, hosts)
    senders = rng.sample(range(leaf, hosts * per_host, per_host), count)
    return f"leaf={leaf},uplinks={rng.randint(1, count // 2)},{senders_of(senders)}"


def draw_strength(rng: random.Random) -> str:
    steps = f"steps={rng.randint(1, STEPS)}," if rng.random() < 0.2 else ""
    if rng.random() < 0.3:
        return f"{steps}factor={1.1 * 10 ** rng.random():.1f}"
    return f"{steps}cost={100 * LEAST_COST * (MOST_COST / LEAST_COST) ** rng.random():.1f}%"
