"""Made-up Ascend jobs with one rank on each host, and given RDMA traffic. Times are nanoseconds."""

from tests.support.ascend import Capture, Task, Work

MS = 10**6
PORT_BYTES = 25 * 10**6  # in a millisecond
FORMS = {
    "trace": ("steps", "kernels", "communication", "trace"),
    "db": ("db",),
    "matrix": ("steps", "kernels", "communication", "matrix"),
}


def payload(start, duration, peer, size, form="trace", plane=0):
    """The tasks of one transfer. The writer of the link matrix takes its time from a single task."""
    if form == "matrix":
        return [Task("RDMASend", start, duration, peer, size, "RDMA", plane)]
    end = start + duration
    spans = [(start, 1000, size), (start + 1000, 1000, 4), (start + 2000, duration - 2000, 0)]
    spans += [(end, 1, 4), (end + 1, 1, 0)]
    return [Task("RDMASend" if b else "Notify_Wait", at, ns, peer, b, "ROCE", plane) for at, ns, b in spans]


def write_job(folder, form, world, phases, steps=5, skew=0):
    """Each step computes for 5 ms before each phase, which is (kind, group, {(src, dst): (bytes, time)})."""
    for rank in range(world):
        capture, now = Capture(rank, host=rank), MS + rank * skew
        for step in range(1, steps + 1):
            begun = now
            for kind, group, transfers in phases:
                capture.groups[group] = group, list(range(world))
                capture.work.append(Work("MatMul", step, now, 5 * MS, now))
                now += 5 * MS
                sent = [(dst, *amounts) for (src, dst), amounts in transfers.items() if src == rank]
                tasks = [
                    task
                    for plane, (dst, size, time) in enumerate(sent)
                    for task in payload(now, time, dst, size, form, plane)
                ]
                length = max(time for _, time in transfers.values()) + 10
                tasks = tasks or ([] if form == "matrix" else [Task("Notify_Wait", now, length, 0)])
                capture.work.append(Work(kind, step, now, length, now, group, tasks=tasks))
                now += length
            capture.marks[step] = begun, now
        capture.write(folder / f"rank{rank}", "metadata", *FORMS[form])
    return folder


def ring(world, slow=(), factor=1):
    """A millisecond from each rank to the next, but `factor` from the `slow` ones."""
    times = {src: MS * (factor if src in slow else 1) for src in range(world)}
    return "allReduce", "dp", {(src, (src + 1) % world): (PORT_BYTES, time) for src, time in times.items()}


def many_to_one(senders, target, time=None):
    """Each sends a millisecond's worth, and they share the target's port."""
    return "alltoall", "exp", {(src, target): (PORT_BYTES, time or len(senders) * MS) for src in senders}
