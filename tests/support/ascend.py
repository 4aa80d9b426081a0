"""A made-up Ascend capture, written in each of the profiler's forms. Times are nanoseconds after EPOCH."""

import csv
import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field

from bench.widen_ascend import OUTPUT, group_hash

EPOCH = 1_760_000_000_000_000_000
STEP_COLUMNS = [
    "Device_id",
    "Step",
    "Computing",
    "Communication(Not Overlapped)",
    "Overlapped",
    "Communication",
    "Free",
    "Stage",
    "Bubble",
    "Communication(Not Overlapped and Exclude Receive)",
    "Preparing",
]


def us(ns):
    return f"{ns // 1000}.{ns % 1000:03}"


@dataclass
class Task:
    """Part of an operation. `peer` is a position in the group."""

    type: str
    start: int
    duration: int
    peer: int
    size: int = 0
    link: str = "HCCS"
    plane: int = 0


@dataclass
class Work:
    """A kernel, or with a group an operation whose name is its kind."""

    name: str
    step: int
    start: int
    duration: int
    launch: int = 0
    group: str = ""
    core: str = "AI_CORE"
    shapes: str = "1024,1024"
    tasks: list = field(default_factory=list)
    device: int = 0


def covered(*sets):
    """The time that every set of work covers, by sweeping over all ends."""
    ends = sorted({t for works in sets for w in works for t in (w.start, w.start + w.duration)})
    return sum(
        b - a
        for a, b in zip(ends, ends[1:])
        if all(any(w.start <= a < w.start + w.duration for w in works) for works in sets)
    )


@dataclass
class Capture:
    rank: int = 0
    marks: dict = field(default_factory=dict)  # step: (start, end) on the host
    work: list = field(default_factory=list)
    groups: dict = field(default_factory=dict)  # name: (label, global ranks)
    sizes: dict = field(default_factory=dict)
    host: int = 0
    end: int = 10**9

    def figures(self, step, device=None):
        works = [w for w in self.work if w.step == step and device in (None, w.device)]
        works = [w for w in works if not w.name.endswith("AivKernel")]
        kernels, ops = [w for w in works if not w.group], [w for w in works if w.group]
        first = min(w.start for w in works)
        span = max(w.start + w.duration for w in works) - first
        return {
            "computing": covered(kernels),
            "comm_overlapped": covered(kernels, ops),
            "comm_not_overlapped": covered(works) - covered(kernels),
            "free": span - covered(works),
            "preparing": first - self.marks[step][0] if step in self.marks else None,
            "span": span,
        }

    def named(self):
        """Each piece of work with its full name."""
        for number, w in enumerate(self.work):
            yield w, f"hcom_{w.name}__{group_hash(w.group) % 1000:03}_{number}_1" if w.group else w.name

    def position(self, group):
        return self.groups[group][1].index(self.rank)

    def write(self, folder, *files):
        """Writes a rank's folder with the identity files, and what the `write_*` methods in `files` write."""
        output = folder / OUTPUT
        output.mkdir(parents=True)
        monotonic = 10**15 + self.host * 10**12 + self.end
        end = {"collectionTimeEnd": EPOCH + self.end, "MonotonicTimeEnd": monotonic}
        info = json.dumps({"end_info": end, "rank_id": self.rank})
        (folder / f"profiler_info_{self.rank}.json").write_text(info + "\n")
        if "metadata" in files:
            (folder / "profiler_metadata.json").write_text(json.dumps(self.metadata()) + "\n")
        names = {
            "steps": "step_trace_time.csv",
            "kernels": "kernel_details.csv",
            "trace": "trace_view.json",
            "communication": "communication.json",
            "matrix": "communication_matrix.json",
            "db": f"ascend_pytorch_profiler_{self.rank}.db",
        }
        for kind in set(files) - {"metadata"}:
            getattr(self, f"write_{kind}")(output / names[kind])
        return folder

    def metadata(self):
        words = {
            "tp": "tensor_model",
            "pp": "pipeline_model",
            "dp": "data",
            "cp": "context",
            "ep": "expert_model",
        }
        args = {f"{word}_parallel_size": self.sizes.get(axis, 1) for axis, word in words.items()}
        world = self.sizes.get("tp", 1) * self.sizes.get("pp", 1) * self.sizes.get("dp", 1)
        groups = {
            name: {"group_name": label, "group_rank": ranks.index(self.rank), "global_ranks": ranks}
            for name, (label, ranks) in self.groups.items()
        }
        sizes = {"distributed_args": {**args, "rank": self.rank, "world_size": world}} if self.sizes else {}
        return {**sizes, "parallel_group_info": groups}

    def write_steps(self, path):
        rows = [STEP_COLUMNS]
        for device, step in sorted({(w.device, w.step) for w in self.work}):
            f = self.figures(step, device)
            bubble = sum(w.duration for w in self.work if w.name == "receive" and w.step == step)
            alone, overlapped = f["comm_not_overlapped"], f["comm_overlapped"]
            times = (
                f["computing"],
                alone,
                overlapped,
                alone + overlapped,
                f["free"],
                f["span"] - bubble,
                bubble,
            )
            rows.append([device, step, *map(us, (*times, max(alone - bubble, 0), f["preparing"] or 0))])
        write_csv(path, rows)

    def write_kernels(self, path, op_summary=False):
        header = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Num"
        if op_summary:
            header = "Model ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Block Dim"
        step, *others = header.split(",")
        rows = [[step, "Device_id", *others, "Input Shapes"]]
        for w, name in sorted(self.named(), key=lambda pair: pair[0].start):
            kind = [f"hcom_{w.name}_", "COMMUNICATION"] if w.group else [w.name, w.core]
            details = [0, "N/A"] if w.group else [20, f'"{w.shapes}"']
            rows.append([w.step, w.device, name, *kind, us(EPOCH + w.start) + "\t", us(w.duration), *details])
        write_csv(path, rows)

    def write_communication(self, path):
        steps = defaultdict(lambda: {"p2p": {}, "collective": {}})
        for w, name in self.named():
            if w.group:
                times = {"Start Timestamp(us)": (EPOCH + w.start) / 1e3, "Elapse Time(ms)": w.duration / 1e6}
                section = "p2p" if w.name in ("send", "receive", "batchSendRecv") else "collective"
                steps[f"step{w.step}"][section][f"{name}@{group_hash(w.group)}"] = {
                    "Communication Time Info": times
                }
        path.write_text(json.dumps(steps) + "\n")

    def write_matrix(self, path):
        steps = defaultdict(lambda: {"collective": defaultdict(dict)})
        for w in self.work:
            for task in w.tasks:
                links = steps[f"step{w.step}"]["collective"][f"{w.name.lower()}-total@{group_hash(w.group)}"]
                empty = {"Transport Type": task.link, "Transit Size(MB)": 0, "Transit Time(ms)": 0}
                link = links.setdefault(f"{self.position(w.group)}-{task.peer}", empty)
                link["Transit Size(MB)"] += task.size / 1e6
                link["Transit Time(ms)"] += task.duration / 1e6
        path.write_text(json.dumps(steps) + "\n")

    def trace_events(self):
        def span(name, pid, tid, start, duration, **more):
            return {
                "name": name,
                "pid": pid,
                "tid": tid,
                "ts": us(EPOCH + start),
                "dur": duration / 1e3,
                "ph": "X",
                **more,
            }

        def label(kind, pid, tid, name):
            return {"name": kind, "pid": pid, "tid": tid, "args": {"name": name}, "ph": "M"}

        events = [span(f"ProfilerStep#{s}", 7, 7, a, b - a, cat="cpu_op") for s, (a, b) in self.marks.items()]
        labels = {}
        for number, (w, name) in enumerate(self.named()):
            pid = 7 << 10 | (2 if w.group else 1) << 5 | w.device
            tid = list(self.groups).index(w.group) * 10 if w.group else 2
            labels[pid] = label("process_name", pid, 0, "Communication" if w.group else "Ascend Hardware")
            args = {"data_type": "FP16", "count": 512} if w.group else {"Task Type": w.core}
            events.append(span(name, pid, tid, w.start, w.duration, args=args))
            if w.group:
                labels[pid, tid] = label("thread_name", pid, tid, f"Group {w.group} Communication")
                # The host's call has the operation's name too.
                events.append(span(name, 8, 8, w.launch, 10**7))
                labels[8] = label("process_name", 8, 0, "CANN")
            for phase, time in ("s", w.launch), ("f", w.start):
                events.append({"ph": phase, "id": 2**63 + number, "ts": us(EPOCH + time), "cat": "async_npu"})
            for t in w.tasks:
                ends = {"src rank": self.position(w.group), "dst rank": t.peer}
                args = {"task type": t.type, **ends, "size(Byte)": t.size, "link type": t.link}
                events.append(span(t.type, pid, tid + 1 + t.plane, t.start, t.duration, args=args))
        return events[::-1] + list(labels.values())

    def write_trace(self, path):
        path.write_text(json.dumps(self.trace_events()))

    def write_db(self, path, framework=True):
        strings = {}

        def text(value):
            return strings.setdefault(value, len(strings) * 3)

        tables = defaultdict(list)
        timed = tables["TASK(startNs, endNs, deviceId, connectionId, globalTaskId)"]
        for number, (w, name) in enumerate(self.named()):
            times = EPOCH + w.start, EPOCH + w.start + w.duration
            timed.append((*times, w.device, number, len(timed)))
            # CANN launches only just before the device starts, which may be in the host's next step.
            tables["CANN_API(startNs, connectionId)"].append((EPOCH + w.start - 1, number))
            if framework:
                call = str(EPOCH + w.launch), "0", 900 + number, text("aten::op"), 50001
                tables["PYTORCH_API(startNs, endNs, connectionId, name, type)"].append(call)
                tables["CONNECTION_IDS(id, connectionId)"].append((900 + number, number))
            if not w.group:
                row = len(timed) - 1, text(name), text(name), text(w.core), 20, text(f'"{w.shapes}"')
                tables[
                    "COMPUTE_TASK_INFO(globalTaskId, name, opType, taskType, blockDim, inputShapes)"
                ].append(row)
                continue
            row = text(name), *times, number, text(w.group), number
            tables["COMMUNICATION_OP(opName, startNs, endNs, connectionId, groupName, opId)"].append(row)
            for t in w.tasks:
                row = (
                    len(timed),
                    number,
                    text(t.type),
                    t.plane,
                    self.position(w.group),
                    t.peer,
                    t.size,
                    text(t.link),
                )
                columns = "globalTaskId, opId, taskType, planeId, srcRank, dstRank, size, linkType"
                tables[f"COMMUNICATION_TASK_INFO({columns})"].append(row)
                timed.append((EPOCH + t.start, EPOCH + t.start + t.duration, w.device, number, len(timed)))
        if framework:
            tables["STEP_TIME(id, startNs, endNs)"] = [
                (s, EPOCH + a, EPOCH + b) for s, (a, b) in self.marks.items()
            ]
            tables["META_DATA(name, value)"] = [
                (key, json.dumps(value)) for key, value in self.metadata().items()
            ]
        devices = sorted({w.device for w in self.work})
        tables["RANK_DEVICE_MAP(rankId, deviceId)"] = [(self.rank if framework else -1, d) for d in devices]
        tables["HOST_INFO(hostUid, hostName)"] = [(str(100 + self.host), "ubuntu")]
        tables["SESSION_TIME_INFO(startTimeNs, endTimeNs)"] = [(EPOCH, EPOCH + self.end)]
        words = [(number, value) for value, number in strings.items()]
        tables["STRING_IDS(id, value)"] = tables["ENUM_HCCL_LINK_TYPE(id, name)"] = words
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            for table, rows in tables.items():
                db.execute(f"CREATE TABLE {table}")
                marks = ",".join("?" * (table.count(",") + 1))
                db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows(rows)


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)
