"""Made-up PyTorch traces. Times are microseconds."""

import gzip
import itertools
import json

START = 5_000_000_000


class Trace:
    def __init__(self, rank=0, world=1, backend="nccl", groups=(), pid=100, **top):
        config = [{"pg_name": n, "pg_desc": d, "pg_size": len(r), "ranks": r} for n, d, r in groups]
        info = {"backend": backend, "rank": rank, "world_size": world, "pg_config": config}
        self.top = {"schemaVersion": 1, **({} if rank is None else {"distributedInfo": info}), **top}
        self.events = []
        self.pid = pid
        self.correlations = itertools.count(1)

    def add(self, category, name, start, duration, args=None, tid=1):
        event = {"ph": "X", "cat": category, "name": name, "pid": self.pid, "tid": tid}
        self.events.append({**event, "ts": START + start, "dur": duration, "args": args or {}})
        return self

    def step(self, number, start, duration=1000):
        return self.add("user_annotation", f"ProfilerStep#{number}", start, duration)

    def kernel(self, name, start, duration, launch=None, args=None, launcher="cuda_runtime"):
        correlation = next(self.correlations)
        self.add(
            launcher,
            "cudaLaunchKernel",
            start - 5 if launch is None else launch,
            1,
            {"correlation": correlation},
        )
        return self.add(
            "kernel", name, start, duration, {"device": 0, "correlation": correlation, **(args or {})}, 7
        )

    def text(self, **options):
        return json.dumps({**self.top, "traceEvents": self.events}, **options)

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text())
        return path


def call(collective, group, elements=1024, **more):
    return {
        "Collective name": collective,
        "In msg nelems": elements,
        "dtype": "Float",
        "Process Group Name": group,
        **more,
    }


def plain(rank=0, world=1, step=1, computing=300, **options):
    """One step: computing, then 200 us of communication."""
    start = step * 1000
    trace = Trace(rank, world, **options).step(step, start).kernel("gemm", start + 100, computing)
    return trace.kernel("ncclDevKernel_AllReduce", start + 100 + computing, 200)


def write_endless_trace(path, rank):
    """20 GB of events in 40 MB of gzip members, which no test waits for."""
    filler = gzip.compress(b'{"ph":"M"},' * 2_000_000)
    head = plain(rank, 2).text()[: -len("]}")] + ","
    path.write_bytes(gzip.compress(head.encode()) + filler * 900)
    return path
