"""Writes examples/four-ranks: run `python -m tests.support.example examples/four-ranks`.

The job is made up: two pipeline stages of two data-parallel ranks, two steps, and a rank 3 that computes 30%
slower than its peer. Each rank waits for the data that it needs, so the slow one delays all the others.
"""

import sys
from pathlib import Path

from tests.support.ascend import Capture, Task, Work

MS = 1_000_000
GAP = 400_250
LAYER = [
    ("FlashAttention", "MIX_AIC", 6 * MS),
    ("MatMul", "AI_CORE", 9 * MS),
    ("RmsNorm", "AI_VECTOR_CORE", MS),
]


def job():
    captures = []
    for rank in range(4):
        pipeline, replicas = [rank % 2, rank % 2 + 2], [rank // 2 * 2, rank // 2 * 2 + 1]
        groups = {
            f"group_name_{3 + rank % 2}": ("pp", pipeline),
            f"group_name_{1 + rank // 2}": ("dp", replicas),
        }
        captures.append(Capture(rank, groups=groups, sizes={"pp": 2, "dp": 2}, host=rank // 2))
    now = [0] * 4

    def compute(rank, step, suffix, scale):
        for name, core, duration in LAYER:
            duration = int(duration * scale * (1.3 if rank == 3 else 1))
            work = Work(
                name + suffix, step, now[rank] + GAP, duration, core=core, shapes="4096,1024", device=rank % 2
            )
            captures[rank].work.append(work)
            now[rank] += GAP + duration

    def meet(ranks, step, kind, group, link, size, duration):
        end = max(now[rank] for rank in ranks) + GAP + duration
        for position, rank in enumerate(ranks):
            tasks = [Task("Memcpy", end - duration, duration, 1 - position, size, link)]
            start = now[rank] + GAP
            captures[rank].work.append(
                Work(kind, step, start, end - start, group=group, tasks=tasks, device=rank % 2)
            )
            now[rank] = end

    for step in 10, 11:
        for rank in range(4):
            captures[rank].marks[step] = (now[rank], now[rank])
        for first, last in (0, 2), (1, 3):
            hand_over = (
                [first, last],
                step,
                "batchSendRecv",
                f"group_name_{3 + first}",
                "RDMA",
                8 * 2**20,
                360_000,
            )
            compute(first, step, "", 1)
            meet(*hand_over)
            compute(last, step, "", 1)
            compute(last, step, "Grad", 2)
            meet(*hand_over)
            compute(first, step, "Grad", 2)
        for stage in 0, 1:
            meet(
                [stage * 2, stage * 2 + 1],
                step,
                "allReduce",
                f"group_name_{1 + stage}",
                "HCCS",
                2**27,
                7 * MS,
            )
    return captures


def write(folder):
    for capture in job():
        capture.write(folder / f"rank{capture.rank}_ascend_pt", "metadata", "steps", "kernels", "matrix")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
