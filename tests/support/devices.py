"""Runs the benchmark programs on the made-up accelerators of tests/collective/stubs; see sim.h there."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.mpi import REDUCING, Benchmark, Done, finish, start
from tests.support.programs import ROOT

STUBS = ROOT / "build" / "stubs"
A2, A3, ATLAS_350 = "Ascend910B3", "Ascend910_9381", "Ascend950DT_9581"
# Each program and each operation once.
REDUCTIONS = list(zip(REDUCING, ("prod", "max", "min", "sum")))

# Calls that come with each size, between the setting up and the undoing.
MEASURING = ("Memcpy", "EventRecord", "RecordEvent", "Elapsed", "Synchronize", "Granularity", "ncclGroup")
MEASURING += ("AllReduce", "AllGather", "AlltoAll", "Broadcast")


def device_time_us(size_bytes, held):
    """What the stubs' clock charges for a call whose longest message has this size."""
    return pytest.approx(10 + size_bytes / 1000 + (0 if held else 40), abs=0.011)


@dataclass(frozen=True)
class Job(Done):
    folder: Path

    @property
    def verdicts(self):
        return [row.check for row in self.rows]

    @property
    def times_us(self):
        return [row.time_us for row in self.rows]

    def _notes(self, rank):
        path = self.folder / f"calls.{rank}"
        return path.read_text().splitlines() if path.exists() else []

    def calls(self, rank=0):
        return [note for note in self._notes(rank) if "=" not in note]

    def noted(self, name, rank=0):
        """The last value that the libraries noted under this name, or None."""
        return dict(note.split("=", 1) for note in self._notes(rank) if "=" in note).get(name)

    def stages(self):
        """Rank 0's calls outside the sweep. Repeats of one call, or of a pair, count once."""
        stages = []
        for call in self.calls():
            if not any(word in call for word in MEASURING) and call not in stages[-2:]:
                stages.append(call)
        return " ".join(stages)


def make_host(root, cards):
    """A card is a name in /dev, or a PCI vendor and class."""
    (root / "dev").mkdir(parents=True)
    for slot, card in enumerate(cards):
        if isinstance(card, str):
            (root / "dev" / card).touch()
            continue
        device = root / "sys/bus/pci/devices" / f"0000:0{slot}:00.0"
        device.mkdir(parents=True)
        (device / "vendor").write_text(f"{card[0]:#06x}\n")
        (device / "class").write_text(f"{card[1]:#08x}\n")
    return root


@dataclass(frozen=True)
class Accelerator:
    benchmark: Benchmark
    folder: Path
    installation: dict

    def __call__(self, command, ranks=2, code=0, cards=(), on_rank_1=None, **variables):
        """The command's options outrank the small sweep before them. One rank needs no launcher."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        name, *options = command.split()
        sweep = [] if name == "link_scan" else ["-b1000", "-e1000", "-n2", "-w1"]
        line = [self.benchmark.program(name), *sweep, *options]
        if on_rank_1:
            line = [self.benchmark.tool("mpirun"), "-n", 1, *line, ":", "-n", 1, "env", on_rank_1, *line]
        elif ranks > 1:
            line = [self.benchmark.tool("mpirun"), "-n", ranks, *line]
        host = {"STUB_DIR": folder, "RINGSIDE_HOST_ROOT": make_host(folder / "host", cards), "NCCL_HOME": ""}
        done = finish(start(line, host | self.installation | variables), code)
        assert "stub misused" not in done.stderr
        assert "|" not in done.stderr
        return Job(done.code, done.stdout, done.stderr, folder)

    def slow_links(self, **variables):
        path = self.folder / "scan.json"
        self(f"link_scan -b 100K -n 2 --json {path}", ranks=4, code=4, **variables)
        findings = json.loads(path.read_text())["findings"]
        assert {finding["kind"] for finding in findings} == {"slow_link"}
        return [finding["ranks"] for finding in findings]
