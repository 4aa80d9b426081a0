"""Runs msprof-analyze, and reads a cluster_analysis_output as one flat mapping, whatever its order."""

import csv
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

FOLDER = "cluster_analysis_output"

# The columns that name a row of each table.
KEYS = {
    "ClusterStepTraceTime": ["step", "type", "index"],
    "CommunicationGroupMapping": ["type", "group_name"],
    "ClusterCommunicationTime": ["step", "group_name", "hccl_op_name", "rank_id"],
    "ClusterCommunicationBandwidth": [
        "step",
        "group_name",
        "hccl_op_name",
        "rank_id",
        "band_type",
        "package_size",
    ],
    "ClusterCommunicationMatrix": ["step", "group_name", "hccl_op_name", "src_rank", "dst_rank"],
    "ClusterBaseInfo": ["key"],
    "HostInfo": ["hostUid"],
    "RankDeviceMap": ["rankId"],
}


def run_msprof_analyze(outputs):
    """`outputs` maps each profile to the folder in which its output is to be made."""
    for profile, output in outputs.items():
        output.mkdir(parents=True)
        subprocess.run(["chmod", "-R", "u+w,go-w", profile, output], check=True)
    script = Path(__file__).with_name("run_msprof_analyze.py")
    paths = [path for pair in outputs.items() for path in pair]
    subprocess.run([sys.executable, script, *paths], check=True, capture_output=True)


def number_or_text(text):
    try:
        return float(text)
    except ValueError:
        return text


def leaves(value, path):
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            is_size = path[-1] == "Size Distribution"
            yield from leaves(inner, (*path, round(float(key), 6) if is_size else key))
    elif isinstance(value, list):
        yield from leaves(dict(zip(["count", "total_duration"], value, strict=True)), path)
    else:
        yield path, value


def without_repeats(pairs):
    mapping = dict(pairs := list(pairs))
    assert len(mapping) == len(pairs), "a key occurs twice"
    return mapping


def read_steps(path):
    lines = path.read_bytes().decode().split("\r\n")
    yield ("steps", "header"), lines[0]
    for row in csv.DictReader(lines):
        key = ("steps", row.pop("Step"), row.pop("Type"), row.pop("Index"))
        yield from (((*key, column), number_or_text(text)) for column, text in row.items())


def read_groups(path):
    groups = json.loads(path.read_text())
    for group in groups.pop("comm_group_parallel_info"):
        group["rank_set"].sort()
        key = ("groups", group.pop("type"), group.pop("group_name"))
        yield from (((*key, name), value) for name, value in group.items())
    yield from ((("groups", name), sorted(map(sorted, sets))) for name, sets in groups.items())


def read_by_rank_set(path):
    for ranks, steps in json.loads(path.read_text(), object_pairs_hook=without_repeats).items():
        members = [int(rank) for rank in ranks.strip("(,)").split(",")]
        assert ranks == str(tuple(members))
        yield from leaves(steps, (path.stem, tuple(sorted(members))))


def read_database(path):
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master").fetchall():
            columns = database.execute(f"PRAGMA table_info({table})").fetchall()
            names = [column[1] for column in columns]
            yield (table, "columns"), names
            yield from (((table, "type of", column[1]), column[2]) for column in columns)
            for values in database.execute(f"SELECT * FROM {table}"):
                row = dict(zip(names, values, strict=True))
                key = [row.pop(name) for name in KEYS[table]]
                key = [round(part, 6) if isinstance(part, float) else part for part in key]
                yield from (((table, *key, column), value) for column, value in row.items())


READERS = {
    "cluster_step_trace_time.csv": read_steps,
    "communication_group.json": read_groups,
    "cluster_communication.json": read_by_rank_set,
    "cluster_communication_matrix.json": read_by_rank_set,
    "cluster_analysis.db": read_database,
}


def read_output(parent):
    files = [path for path in (parent / FOLDER).iterdir() if not path.name.startswith(".")]
    assert files
    values = without_repeats(pair for path in files for pair in READERS[path.name](path))
    return values | {("file", path.name): True for path in files}
