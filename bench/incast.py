"""Times the sweep of `incast` against the reading, on up to a million sends with their receives."""

from __future__ import annotations

import json
import math
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.measure import verdict

CASES = ["incast"]
RANKS, PER_LEAF, UPLINKS = 64, 8, 4
ROUND_US, START_US = 2000, 5_000_000_000
FLOWS, RUNS = 1_000_000, 3
MOST_OVER_READING, MOST_OVER_N_LOG_N = 2, 1.5
TIMES = re.compile(
    r"derived in ([\d.]+) s, swept in ([\d.]+) s, modelled in ([\d.]+) s.*read in ([\d.]+) s", re.S
)


def kernel(name: str, start_us: float, duration_us: float, elements: int, peer: str = "") -> str:
    return (
        f'{{"ph":"X","cat":"kernel","name":"ncclDevKernel_Generic","pid":0,"tid":7,'
        f'"ts":{START_US + start_us:.3f},"dur":{duration_us:.3f},'
        f'"args":{{"device":0,"Collective name":"{name}","In msg nelems":{elements},'
        f'"dtype":"Float","Process Group Name":"0"{peer}}}}}'
    )


def write_job(folder: Path, flows: int) -> None:
    """In each round every rank sends up to 4 MB to a random other, so that cards and uplinks overload."""
    rng = random.Random(1)
    events = [[kernel("barrier", number * 100, 10, 0) for number in range(8)] for _ in range(RANKS)]
    for number in range(flows):
        sender = number % RANKS
        receiver = (sender + rng.randrange(1, RANKS)) % RANKS
        start_us = (number // RANKS + 1) * ROUND_US + rng.uniform(0, 200)
        elements = rng.randrange(100_000, 1_000_000)
        events[sender].append(kernel("send", start_us, 500, elements, f',"Dst Rank":{receiver}'))
        events[receiver].append(kernel("recv", start_us, 500, elements, f',"Src Rank":{sender}'))
    (folder / "job").mkdir(parents=True)
    world = {"pg_name": "0", "pg_desc": "default_pg", "pg_size": RANKS, "ranks": list(range(RANKS))}
    for rank, own in enumerate(events):
        info = json.dumps({"backend": "nccl", "rank": rank, "world_size": RANKS, "pg_config": [world]})
        (folder / "job" / f"rank{rank}.json").write_text(
            f'{{"schemaVersion":1,"host_name":"n{rank}","distributedInfo":{info},"traceEvents":[{",".join(own)}]}}'
        )
    rows = ["kind,node,device,rank,switch,port,gbps,count"]
    rows += [f"nic,n{rank},0,{rank},leaf{rank // PER_LEAF},,200,1" for rank in range(RANKS)]
    rows += [f"uplink,leaf{leaf},,,spine,,200,{UPLINKS}" for leaf in range(RANKS // PER_LEAF)]
    (folder / "cables.csv").write_text("\n".join(rows) + "\n")


def measure(ringside: str, folder: Path, flows: int) -> tuple[float, float, bool]:
    """Seconds of reading and of sweeping, and whether the answer owns up to each limit of the model."""
    command = [ringside, "incast", str(folder / "job"), "--topology", str(folder / "cables.csv")]
    command += ["--json", "--top", "1", "--timing"]
    try:
        write_job(folder, flows)
        runs = [subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(RUNS)]
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    times = [[float(each) for each in TIMES.findall(run.stderr)[0]] for run in runs]
    derive_s, sweep_s, model_s, read_s = map(statistics.median, zip(*times))
    answer = json.loads(runs[0].stdout)
    if answer["flows"]["count"] != flows:
        raise SystemExit(f"{flows} flows were written, but {answer['flows']['count']} found")
    model, notes = answer["pfc"], {note["kind"] for note in answer["notes"]}
    print(f"  {flows:9,} flows: read {read_s:.3f} s, derived {derive_s:.3f} s, swept {sweep_s:.3f} s")
    print(
        f"    {answer['episode_count']:,} episodes; the model took {model_s:.3f} s for"
        f" {model['events']:,} events, capped {model['capped_episodes']:,} and left out"
        f" {model['unmodelled_episodes']:,}"
    )
    limits = [("capped_episodes", "pfc_model_capped"), ("unmodelled_episodes", "pfc_model_budget")]
    return read_s, sweep_s, all(bool(model[count]) == (note in notes) for count, note in limits)


def check(ringside: str, folder: Path, flows: int = FLOWS) -> bool:
    print("incast: made up")
    few = flows // 10
    _, few_sweep_s, _ = measure(ringside, folder, few)
    read_s, sweep_s, says_limits = measure(ringside, folder, flows)
    n_log_n = flows * math.log(flows) / (few * math.log(few))
    figures = [
        ("x the time of reading", sweep_s / read_s, MOST_OVER_READING),
        ("x the growth of n log n", sweep_s / few_sweep_s / n_log_n, MOST_OVER_N_LOG_N),
    ]
    for unit, value, most in figures:
        print(f"  {value:.2f} {unit} (target {most}: {verdict(value <= most)})")
    print(f"  the model's limits are reported: {verdict(says_limits)}", flush=True)
    return says_limits and all(value <= most for _, value, most in figures)


if __name__ == "__main__":  # python -m bench.incast RINGSIDE FLOWS
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not check(sys.argv[1], Path(scratch, "incast"), int(sys.argv[2])))
