"""The programs under test. Every test runs on the release build and on the sanitized one."""

import json
import os
import resource
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "four-ranks"


@dataclass(frozen=True)
class Build:
    ringside: Path
    folder: Path


BUILDS = {
    "release": Build(ROOT / "bin" / "ringside", ROOT / "build" / "release"),
    "sanitized": Build(ROOT / "build" / "sanitized" / "ringside", ROOT / "build" / "sanitized"),
}


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


@dataclass(frozen=True)
class Ringside:
    path: Path

    def run(self, *arguments, code=0, columns=120, **options):
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            env={**os.environ, "COLUMNS": str(columns)},
            **options,
        )
        assert done.returncode in (code if isinstance(code, tuple) else (code,)), done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout, parse_constant=refuse_constant)

    def rows(self, *arguments, **options):
        return rows_of(self.json("summary", *arguments, **options))

    def links(self, *arguments):
        links = self.json("comm", "--matrix", *arguments)["links"]
        return {(link["src"], link["dst"], link["transport"]): link for link in links}


def assert_golden(name, output):
    """UPDATE_GOLDEN=1 rewrites the files; read their diff as you would code."""
    golden = ROOT / "tests" / "golden" / f"{name}.txt"
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(output, encoding="utf-8")
    assert output == golden.read_text(encoding="utf-8")


def rows_of(summary):
    rows = {(row["rank"], row["step"]): row for row in summary["breakdown"]}
    assert len(rows) == len(summary["breakdown"])
    return rows


def warnings_of(document):
    return "\n".join(f"{warning['path']}: {warning['message']}" for warning in document["warnings"])


def notes_of(document):
    return {note["kind"] for note in document["notes"]}


def pick(row, *figures):
    return tuple(row[f"{figure}_us"] for figure in figures)


def blamed(analysis):
    return [(finding["kind"], finding["ranks"]) for finding in analysis["findings"]]


def limited(kind, soft, hard=None, ignored=None):
    """The options of `run` for a process with that limit, and perhaps a signal that it ignores."""

    def prepare():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(kind, (soft, hard or soft))
        if ignored:
            signal.signal(ignored, signal.SIG_IGN)

    return {"preexec_fn": prepare}
