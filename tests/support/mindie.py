"""Made-up profiles of MindIE, after the event names that MindStudio Insight looks for."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass

from bench.widen_ascend import OUTPUT
from tests.support.ascend import EPOCH, Capture, Work, us

LAUNCHES = "aclnnGroupedMatmulSwiglu", "aclnnGroupedMatmulV4"
MARKS = {"prefill": "Prefill_layer::Execute", "decode": "Decoder_layer::Execute"}


@dataclass
class Pass:
    """`layers` has, for each, the microseconds of its grouped products: none in a dense layer."""

    stage: str
    layers: list
    ended: bool = True


def record(passes, prefix):
    """The host's calls as (name, start, end), and the kernels, which run long after their launches."""
    calls, kernels, host, device = [], [], 1000, 5_000_000

    def launch(name, kernel, duration):
        nonlocal host, device
        calls.append((prefix + name, host + 100, host + 900))
        kernels.append(Work(kernel, 0, device, duration, launch=host + 500))
        host, device = host + 1000, max(device + duration, host) + 2000

    for each in passes:
        for products in each.layers:
            start = host
            launch("aclnnMatmul", "aclnnMatmul_MatMulV3Common_MatMulV3", 40_000)
            for number, duration in enumerate(products):
                name = LAUNCHES[number % 2]
                short = name.removeprefix("aclnn").removesuffix("V4")
                launch(name, f"{name}_{short}_{short}", round(duration * 1000))
            calls.append((prefix + MARKS[each.stage], start, host - 10))
        if each.ended:
            calls.append((prefix + "LmHead::Execute", host, host + 990))
            launch("aclnnMatmul", "aclnnMatmul_MatMulV3Common_MatMulV3", 90_000)
    return calls, kernels


def write_trace(path, calls, kernels):
    def span(name, pid, start, end, **args):
        times = {"ts": us(EPOCH + start), "dur": (end - start) / 1e3}
        return {"name": name, "pid": pid, "tid": 2, **times, "ph": "X", "args": args}

    events = [
        {"name": "process_name", "pid": pid, "tid": 0, "args": {"name": name}, "ph": "M"}
        for pid, name in ((1, "Ascend Hardware"), (2, "CANN"))
    ]
    events += [span(name, 2, start, end) for name, start, end in calls]
    for number, k in enumerate(kernels):
        events.append(span(k.name, 1, k.start, k.start + k.duration, **{"Task Type": k.core}))
        for phase, time in ("s", k.launch), ("f", k.start):
            events.append({"ph": phase, "id": number, "ts": us(EPOCH + time), "cat": "HostToDevice"})
    path.write_text(json.dumps(events))


def write_calls(path, calls, kernels):
    """Replaces the calls in a database whose kernels have their index as connection id."""
    launches = [("launch", k.launch, k.launch + 100) for k in kernels]
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("DROP TABLE CANN_API; CREATE TABLE CANN_API(startNs, endNs, connectionId, name)")
        for number, (name, start, end) in enumerate(launches + calls):
            db.execute("INSERT INTO STRING_IDS VALUES (?, ?)", (1000 + number, name))
            row = EPOCH + start, EPOCH + end, number, 1000 + number
            db.execute("INSERT INTO CANN_API VALUES (?, ?, ?, ?)", row)


def write_rank(folder, rank, passes, as_db=False, prefix="AscendCL@", kept=slice(None), since=0):
    """Writes a rank into `folder`, with the `kept` kernels and the calls that start from `since` on."""
    calls, kernels = record(passes, prefix)
    calls, kernels = [call for call in calls if call[1] >= since], kernels[kept]
    own = Capture(rank, work=kernels).write(folder / f"rank{rank}_ascend_pt", "db" if as_db else "kernels")
    if as_db:
        write_calls(own / OUTPUT / f"ascend_pytorch_profiler_{rank}.db", calls, kernels)
    else:
        write_trace(own / OUTPUT / "trace_view.json", calls, kernels)
    return own
