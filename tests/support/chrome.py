"""Reads an exported trace by Perfetto's rules, and fails where Perfetto would lose something."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from tests.support.programs import refuse_constant


def ns(microseconds):
    return int((Decimal(microseconds) * 1000).quantize(1, "ROUND_HALF_UP"))


def load(text):
    return json.loads(text, parse_float=Decimal, parse_constant=refuse_constant)


@dataclass(frozen=True)
class Slice:
    """Times are epoch nanoseconds."""

    rank: int
    kind: str
    lane: str
    name: str
    start: int
    duration: int
    details: dict = field(compare=False)

    @property
    def end(self):
        return self.start + self.duration


class Exported:
    def __init__(self, path, report):
        document = load(path.read_text(encoding="utf-8"))
        self.report, self.zero = report, int(document["otherData"]["zero_epoch_ns"])
        phases = defaultdict(list)
        for event in document["traceEvents"]:
            phases[event["ph"]].append(event)
        assert set(phases) <= set("MXCsf")

        def labels(name, key):
            return {(e["pid"], e["tid"]): e["args"][key] for e in phases["M"] if e["name"] == name}

        self.processes = [name for _, name in sorted(labels("process_name", "name").items())]
        self.threads, order = labels("thread_name", "name"), labels("thread_sort_index", "sort_index")
        assert list(self.threads) == sorted(self.threads) == sorted(order, key=order.get)
        assert len({tid for _, tid in self.threads}) == len(self.threads)

        self.slices, self.starts = [], {}
        self.read_slices(phases["X"])
        sources = {e["id"]: self.bound(e) for e in phases["s"]}
        self.flows = [(sources[e["id"]], self.bound(e)) for e in phases["f"]]
        assert len(sources) == len(phases["s"]) == len(self.flows)
        self.counters = defaultdict(list)
        for e in phases["C"]:
            self.counters[e["pid"] - 1, e["name"]].append(
                (self.zero + ns(e["ts"]), float(e["args"]["value"]))
            )
        assert (report["slice_count"], report["sample_count"]) == (len(self.slices), len(phases["C"]))

    def read_slices(self, events):
        stacks = defaultdict(list)
        for e in sorted(events, key=lambda e: e["ts"]):
            thread = e["pid"], e["tid"]
            lane = re.sub(r", overlapping \d+$", "", self.threads[thread])
            start = self.zero + ns(e["ts"])
            found = Slice(e["pid"] - 1, e["cat"], lane, e["name"], start, ns(e["dur"]), e.get("args", {}))
            assert e["dur"] >= 0
            assert round(float(e["ts"]) * 1000) == ns(e["ts"]) >= 0
            stack = stacks[thread]
            while stack and stack[-1].end <= found.start:
                stack.pop()
            assert not stack or found.end <= stack[-1].end, f"{found} is misnested"
            stack.append(found)
            self.slices.append(found)
            self.starts[thread, e["ts"]] = found

    def bound(self, end):
        return self.starts[(end["pid"], end["tid"]), end["ts"]]

    def of(self, kind, rank=0, lane=None):
        return [s for s in self.slices if (s.kind, s.rank) == (kind, rank) and lane in (None, s.lane)]

    def tally(self, kind, rank=0, shift=0):
        return Counter((s.name, s.start - shift, s.duration) for s in self.of(kind, rank))

    def lanes(self, rank=0):
        return [n for (pid, _), n in self.threads.items() if pid == rank + 1 and ", overlapping" not in n]

    def total(self, lane, rank=0):
        return sum(s.duration for s in self.of("overlap", rank, lane))
