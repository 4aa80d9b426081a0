"""Wall time and peak memory of commands, and simulated jobs to run them on."""

from __future__ import annotations

import json
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float  # of the largest single process


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


@contextmanager
def simulated(ringside: str, folder: Path, options: str) -> Iterator[None]:
    """The job lies in `folder` until the block ends."""
    try:
        command = [ringside, "simulate", "-o", str(folder), *options.split()]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def run_once(command: list[str]) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["/usr/bin/time", "--format", "%e %M", "--output", report.name, *command]
        done = subprocess.run(
            timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
        )
        if done.returncode:
            raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr[-2000:]}")
        seconds, peak_kib = report.read().split()
    return Cost(float(seconds), int(peak_kib) * 1024 / 1e6)


def run_often(command: list[str]) -> Cost:
    """The median of at least five runs on a warm cache."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "times.json")
        options = ["--shell=none", "--warmup=1", "--min-runs=5", "--max-runs=30", f"--export-json={report}"]
        subprocess.run(["hyperfine", *options, shlex.join(command)], capture_output=True, check=True)
        seconds = json.loads(report.read_text())["results"][0]["median"]
    return Cost(seconds, run_once(command).peak_mb)
