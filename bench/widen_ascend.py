"""Builds large Ascend profiles out of copies of small real ones."""

from __future__ import annotations

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

OUTPUT = "ASCEND_PROFILER_OUTPUT"
DATA_PARALLEL_ROLES = {"dp", "dp_cp", "default_group"}


def group_hash(name: str) -> int:
    high = low = 0
    for byte in name.encode():
        high = (high * 29 + byte) % 2**32
        low = (low * 131 + byte) % 2**32
    return high << 32 | low


def renamed(op: str, new_hash: int) -> str:
    return re.sub(r"__\d{3}_", f"__{new_hash % 1000:03}_", op)


class Replica:
    """One copy of a PP2 x DP2 job inside a PP2 job of `world` ranks."""

    def __init__(self, index: int, world: int) -> None:
        self.index = index
        self.world = world

    def rank(self, original: int) -> int:
        return original // 2 * (self.world // 2) + self.index * 2 + original % 2

    def group(self, name: str, group: dict[str, Any]) -> tuple[str, list[int]]:
        if group["group_name"] not in DATA_PARALLEL_ROLES:
            return f"{name}_{self.index}", [self.rank(rank) for rank in group["global_ranks"]]
        half = self.world // 2
        stages = sorted({rank // 2 for rank in group["global_ranks"]})
        return name, [stage * half + offset for stage in stages for offset in range(half)]


def repeat_ops(sections: dict[str, Any], count: int) -> None:
    """Repeats the collectives, one second apart, until the step has `count` operations."""
    collectives = sections["collective"]
    total = collectives.pop("Total Op Info")
    originals = list(collectives.items())
    for number in range(count - len(originals) - len(sections["p2p"]) + 1):
        name, op = originals[number % len(originals)]
        turn = number // len(originals) + 1
        times = dict(op["Communication Time Info"])
        times["Start Timestamp(us)"] += turn * 1e6
        collectives[re.sub(r"_(\d+)_1@", rf"_{turn}0\1_1@", name)] = {**op, "Communication Time Info": times}
    collectives["Total Op Info"] = total


def write_text_rank(source: Path, original: int, replica: Replica, target: Path, op_count: int) -> None:
    rank = replica.rank(original)
    folder = target / f"host{rank // 8}_{1000 + rank}_20250101000000000_ascend_pt"
    (folder / OUTPUT).mkdir(parents=True)
    for table in (source / OUTPUT).glob("*.csv"):
        shutil.copyfile(table, folder / OUTPUT / table.name)
    info = json.loads((source / f"profiler_info_{original}.json").read_text())
    (folder / f"profiler_info_{rank}.json").write_text(json.dumps({**info, "rank_id": str(rank)}, indent=4))

    metadata = json.loads((source / "profiler_metadata.json").read_text())
    groups, hashes, positions = {}, {}, {}
    for name, group in metadata["parallel_group_info"].items():
        new_name, members = replica.group(name, group)
        groups[new_name] = {**group, "group_rank": members.index(rank), "global_ranks": members}
        hashes[str(group_hash(name))] = group_hash(new_name)
        positions[str(group_hash(name))] = [members.index(replica.rank(r)) for r in group["global_ranks"]]
    metadata["parallel_group_info"] = groups
    metadata["distributed_args"].update(rank=rank, world_size=replica.world)
    metadata["distributed_args"]["data_parallel_size"] = replica.world // 2
    (folder / "profiler_metadata.json").write_text(json.dumps(metadata))

    def widened(key: str, entry: dict[str, Any], is_matrix: bool) -> tuple[str, dict[str, Any]]:
        name, _, old = key.partition("@")
        if not old:
            return key, entry
        if is_matrix:
            entry = {
                "-".join(str(positions[old][int(end)]) for end in ends.split("-")): link
                for ends, link in entry.items()
            }
        return f"{renamed(name, hashes[old])}@{hashes[old]}", entry

    for file_name, is_matrix in ("communication.json", False), ("communication_matrix.json", True):
        steps = json.loads((source / OUTPUT / file_name).read_text())
        for sections in steps.values():
            for section, entries in sections.items():
                sections[section] = dict(widened(key, entry, is_matrix) for key, entry in entries.items())
            if op_count and not is_matrix:
                repeat_ops(sections, op_count)
        (folder / OUTPUT / file_name).write_text(json.dumps(steps))


def widen_text(pp2_dp2: Path, target: Path, world: int, op_count: int = 0) -> None:
    """Leaves out analysis.db, which would switch msprof-analyze to its database mode."""
    for index in range(world // 4):
        for original in range(4):
            source = pp2_dp2 / f"rank_{original}_ascend_pt"
            write_text_rank(source, original, Replica(index, world), target, op_count)


def widen_db(pair_db: Path, target: Path, world: int) -> None:
    """Makes data-parallel groups of eight from two ranks of one such group."""
    for rank in range(world):
        original, name = rank % 2, f"group_name_{rank // 8}"
        source = pair_db / f"rank{original}_ascend_pt"
        folder = target / f"host{rank // 8}_{1000 + rank}_20250101000000000_ascend_pt"
        (folder / OUTPUT).mkdir(parents=True)
        info = json.loads((source / f"profiler_info_{original}.json").read_text())
        (folder / f"profiler_info_{rank}.json").write_text(json.dumps({**info, "rank_id": rank}, indent=4))

        profiler = folder / OUTPUT / f"ascend_pytorch_profiler_{rank}.db"
        shutil.copyfile(source / OUTPUT / f"ascend_pytorch_profiler_{original}.db", profiler)
        with closing(sqlite3.connect(profiler)) as db, db:
            db.execute("UPDATE RANK_DEVICE_MAP SET rankId = ?", (rank,))
            db.execute("UPDATE HOST_INFO SET hostUid = ?", (str(rank // 8),))
            db.execute(
                "UPDATE STRING_IDS SET value = ? WHERE id IN (SELECT groupName FROM COMMUNICATION_OP)",
                (name,),
            )
        shutil.copyfile(source / OUTPUT / "analysis.db", folder / OUTPUT / "analysis.db")
        with closing(sqlite3.connect(folder / OUTPUT / "analysis.db")) as db, db:
            for table in "CommAnalyzerTime", "CommAnalyzerBandwidth", "CommAnalyzerMatrix":
                db.execute(f"UPDATE {table} SET group_name = ?", (str(group_hash(name)),))
            db.execute(
                "UPDATE CommAnalyzerMatrix "
                "SET src_rank = (src_rank + :by) % 8, dst_rank = (dst_rank + :by) % 8",
                {"by": rank % 8 - original},
            )
