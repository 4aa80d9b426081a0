"""Records a real PyTorch job of four CPU ranks on gloo, in which one rank is delayed.

Two replicas of a tensor-parallel network train for a few steps. The ranks meet through a file and talk over
loopback only. It prints the delayed rank as JSON. Run it with build/oracles/bin/python (`make oracles`).
"""

import argparse
import json
import os
import random
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist
from torch.profiler import ProfilerActivity, profile, schedule

TENSOR_GROUPS, DATA_GROUPS = [[0, 1], [2, 3]], [[0, 2], [1, 3]]
RANKS, WARM_UP_STEPS, STEPS = 4, 2, 5
BATCH, WIDTH = 64, 256


def own_group(rank, groups):
    """Every rank must take part in making every group."""
    made = [dist.new_group(ranks) for ranks in groups]
    return next(group for group, ranks in zip(made, groups) if rank in ranks)


def train_step(weights, tensor_group, data_group):
    first, second = weights
    inputs = torch.randn(BATCH, WIDTH)
    partial = torch.relu(inputs @ first) @ second
    whole = partial.detach().clone()
    dist.all_reduce(whole, group=tensor_group)
    partial.backward(2 * (whole - inputs) / whole.numel())
    with torch.no_grad():
        for weight in weights:
            dist.all_reduce(weight.grad, group=data_group)
            weight -= 0.01 * weight.grad
            weight.grad = None


def run_rank(rank, store, folder, delays_s):
    torch.set_num_threads(1)
    dist.init_process_group("gloo", store.as_uri(), timedelta(seconds=60), RANKS, rank)
    tensor_group, data_group = own_group(rank, TENSOR_GROUPS), own_group(rank, DATA_GROUPS)
    torch.manual_seed(rank % len(TENSOR_GROUPS[0]))
    shapes = (WIDTH, 2 * WIDTH), (2 * WIDTH, WIDTH)
    weights = [(torch.randn(shape) / WIDTH).requires_grad_() for shape in shapes]
    torch.manual_seed(RANKS + rank // len(TENSOR_GROUPS[0]))
    with profile(
        activities=[ProfilerActivity.CPU],
        schedule=schedule(wait=0, warmup=WARM_UP_STEPS, active=STEPS, repeat=1),
        record_shapes=True,
        on_trace_ready=lambda done: done.export_chrome_trace(str(folder / f"rank{rank}.pt.trace.json")),
    ) as profiler:
        for _ in range(WARM_UP_STEPS + STEPS):
            time.sleep(delays_s[rank])
            train_step(weights, tensor_group, data_group)
            profiler.step()
    dist.barrier()
    dist.destroy_process_group()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder for the traces")
    parser.add_argument("--seed", type=int, help="chooses the delayed rank; without it, chance does")
    parser.add_argument("--delay-ms", type=float, default=80, help="in each step (80)")
    settings = parser.parse_args()
    settings.folder.mkdir(parents=True, exist_ok=True)
    if any(settings.folder.iterdir()):
        parser.error(f"{settings.folder} is not empty")

    delayed = random.Random(settings.seed).randrange(RANKS)
    delays_s = [settings.delay_ms / 1000 if rank == delayed else 0 for rank in range(RANKS)]
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (Path(scratch, "store"), settings.folder, delays_s)
        torch.multiprocessing.start_processes(run_rank, arguments, RANKS, start_method="fork")
    print(json.dumps({"delayed_rank": delayed, "delay_us": 1000 * settings.delay_ms}))


if __name__ == "__main__":
    main()
