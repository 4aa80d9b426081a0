"""Writers of made-up benchmark results: our files, and the logs of HCCL Test and nccl-tests."""

import json
import random

SIZES = [2**exponent for exponent in range(10, 31)]
HCCL_HEADER = "data_size(Bytes): | aveg_time(us): | alg_bandwidth(GB/s): | check_result:"
NCCL_HEADER = (
    "#       size         count      type   redop    root     time   algbw   busbw #wrong"
    "     time   algbw   busbw #wrong"
)


def sweep(latency_us=20, gb_per_s=100, slowdowns=None, noise=0, seed=0, sizes=SIZES):
    """(size, time in us) of a link with this latency and bandwidth. `slowdowns` maps sizes to factors."""
    jitter = random.Random(seed)
    return [
        (size, round(ideal * (slowdowns or {}).get(size, 1) * jitter.lognormvariate(0, noise), 2))
        for size in sizes
        for ideal in [latency_us + size / gb_per_s / 1e3]
    ]


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def hccl_row(size, time_us, check="success", unit=1e9):
    return f"{size:<17} | {time_us:<14.2f} | {size / time_us * 1e6 / unit:<20.5f} | {check}\n"


def hccl_log(rows, failed=(), unit=1e9, max_bytes=None):
    least, most = rows[0][0], max_bytes or rows[-1][0]
    banner = f"the minbytes is {least}, maxbytes is {most}, iters is 20, warmup_iters is 10"
    table = (hccl_row(size, time, "failed" if size in failed else "success", unit) for size, time in rows)
    return f"{banner}\n{HCCL_HEADER}\n{''.join(table)}"


def nccl_row(size, time_us, kind="float", op="sum", root=-1, wrong=(0, 0), factor=1.5, blocks=1):
    """In place takes a tenth longer."""
    count = size // {"float": 4, "half": 2}[kind] // blocks
    halves = (
        f"  {time:7.2f}  {size / time / 1e3:6.2f}  {size / time / 1e3 * factor:6.2f}  {errors:>5}"
        for time, errors in zip((time_us, time_us * 1.1), wrong, strict=True)
    )
    return f"{size:12}  {count:12}  {kind:>8}  {op:>6}  {root:6}{''.join(halves)}\n"


def nccl_log(table, program="all_reduce_perf", hosts=("node-a", "node-a", "node-b", "node-b"), footer="0 OK"):
    lines = [f"# Collective test starting: {program}"] if program else []
    lines += [
        "# nThread 1 nGpus 1 minBytes 8 maxBytes 1073741824 step: 2(factor) warmup iters: 1 iters: 20",
        "#",
    ]
    lines += [
        f"#  Rank {rank:2} Group  0 Pid   {70 + rank} on {host:>10} device  {rank % 2} [0x1b] NVIDIA H100"
        for rank, host in enumerate(hosts)
    ]
    ending = f"# Out of bounds values : {footer}\n# Avg bus bandwidth    : 84.8558\n" if footer else ""
    return "\n".join([*lines, NCCL_HEADER, "".join(table) + ending])


def places(rank_count, per_node):
    return [{"rank": rank, "host": f"node-{rank // per_node}", "device": None} for rank in range(rank_count)]


def result_json(rows, failed=(), **changes):
    """An all_reduce on 4 ranks."""
    document = {
        "format": "ringside-benchmark",
        "version": 1,
        "backend": "mpi",
        "rank_count": 4,
        "node_count": 2,
    }
    document |= {
        "ranks": places(4, 2),
        "collective": "all_reduce",
        "datatype": "fp32",
        "op": "sum",
        "root": None,
    }
    document["rows"] = [
        {
            "at": f"2026-01-31T08:{index // 60 % 60:02}:{index % 60:02}.000Z",
            "size_bytes": size,
            "moved_bytes": size,
            "time_us": time,
            "alg_gb_per_s": size / time / 1e3,
            "bus_gb_per_s": size / time / 1e3 * 1.5,
            "check": "failed" if size in failed else "success",
        }
        for index, (size, time) in enumerate(rows)
    ]
    return json.dumps(document | {"outcome": "wrong_data" if failed else "passed"} | changes)


def scan_json(node_count, per_node, slow_link=None, slow_card=None, **changes):
    """Links reach 200 GB/s within a node and 25 between, where only like-numbered cards are paired.

    A slow link has 20% of that and a slow card's 50%.
    """
    pairs, findings = [], []
    for src in range(node_count * per_node):
        first = src - src % per_node
        partners = {*range(first, first + per_node), *range(src % per_node, node_count * per_node, per_node)}
        for dst in sorted(partners - {src}):
            usual = 200 if dst // per_node == src // per_node else 25
            share = 0.2 if {src, dst} == set(slow_link or ()) else 0.5 if slow_card in (src, dst) else 1
            pairs.append(
                {
                    "src": src,
                    "dst": dst,
                    "gb_per_s": usual * share,
                    "reference_gb_per_s": usual,
                    "slow": share < 1,
                }
            )
    for kind, ranks, speed in ("slow_link", slow_link, 5), ("slow_card", [slow_card], 12.5):
        if ranks and None not in ranks:
            figures = {"gb_per_s": speed, "reference_gb_per_s": 25}
            findings.append({"kind": kind, "ranks": list(ranks), **figures, "message": f"Mend the {kind}."})
    document = {
        "format": "ringside-link-scan",
        "version": 1,
        "ranks": places(node_count * per_node, per_node),
    }
    document |= {"size_bytes": 2**26, "pairs": pairs, "findings": findings, "notes": []}
    return json.dumps(document | {"outcome": "too_slow" if findings else "passed"} | changes)
