"""ringside for notebooks: each function runs the command of its name, and returns the JSON.

    result = ringside.analyze("./profiles", step=3, what_if=["idle=0", "links=2x"])
    result["verdict"]
    result.table("breakdown")

Keywords are the options of `ringside COMMAND --help`, with _ for -. docs/python.md has the rest.
"""

from __future__ import annotations

import json
import os
import subprocess
import warnings
from numbers import Integral
from typing import Iterable, Mapping, Union

from ringside._program import PROGRAM
from ringside._result import Result

__all__ = [
    "PROGRAM",
    "Error",
    "ProfileWarning",
    "Result",
    "analyze",
    "bandwidth",
    "comm",
    "compare",
    "experts",
    "export",
    "groups",
    "incast",
    "ops",
    "pack",
    "pfc",
    "simulate",
    "summary",
]

Path = Union[str, "os.PathLike[str]"]
Value = Union[Path, float]
Option = Union[None, bool, Value, Iterable[Value], Mapping[str, Value]]


class Error(Exception):
    """A command failed. `result` is its JSON where it still wrote any, as with `strict` and `fail_above`."""

    def __init__(self, message: str, exit_code: int = 1, result: Result | None = None) -> None:
        super().__init__(message)
        self.exit_code = exit_code
        self.result = result


class ProfileWarning(UserWarning):
    """Input was damaged, missing or ambiguous. The result's "warnings" has the same."""


def _text(value: object) -> str:
    return os.path.expanduser(os.fspath(value) if isinstance(value, os.PathLike) else str(value))


def _arguments(keyword: str, value: Option) -> list[str]:
    flag = "-o" if keyword == "output" else "--" + keyword.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, Mapping):
        pairs = [f"{key}={member}" for key, member in value.items()]
        values = pairs if keyword == "threshold" else [",".join(pairs)]
    elif isinstance(value, str) or not isinstance(value, Iterable):
        values = [_text(value)]
    else:
        members = list(value)
        values = [_text(member) for member in members]
        # No ranks at all must not become "every rank", so an empty list goes to the program too.
        if all(isinstance(member, Integral) for member in members) and (members or flag.endswith("ranks")):
            values = [",".join(values)]
    return [argument for text in values for argument in (flag, text)]


def _run(command: str, paths: Iterable[Path], options: Mapping[str, Option]) -> Result:
    flags = [argument for keyword, value in options.items() for argument in _arguments(keyword, value)]
    arguments = [str(PROGRAM), command, "--json", *flags, "--", *map(_text, paths)]
    done = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode == 0:
        result = Result(json.loads(done.stdout))
        for warning in result.get("warnings", ()):
            text = ": ".join(filter(None, (warning["path"], warning["message"])))
            warnings.warn(text, ProfileWarning, stacklevel=3)
        return result
    message = done.stderr.decode(errors="replace").strip()
    try:
        written = Result(json.loads(done.stdout))
    except ValueError:
        written = None
    raise Error(message or f"ringside {command} ended with code {done.returncode}", done.returncode, written)


def analyze(*paths: Path, **options: Option) -> Result:
    """The verdict and the findings, and all of `summary`."""
    return _run("analyze", paths, options)


def summary(*paths: Path, **options: Option) -> Result:
    """Base info, the strategy, and the time breakdown of each rank and step."""
    return _run("summary", paths, options)


def ops(*paths: Path, **options: Option) -> Result:
    """The accelerator cores and operators of `rank`."""
    return _run("ops", paths, options)


def groups(*paths: Path, **options: Option) -> Result:
    """The communication groups of a profile, or those that `strategy` implies."""
    return _run("groups", paths, options)


def comm(*paths: Path, **options: Option) -> Result:
    """Waiting against transfer; with `matrix=True`, the links from rank to rank."""
    return _run("comm", paths, options)


def incast(*paths: Path, **options: Option) -> Result:
    """Many-to-one traffic, and the PFC pauses that it would cause."""
    return _run("incast", paths, options)


def pfc(*scenario: Path, **options: Option) -> Result:
    """The model of a switch, from options or a scenario file."""
    return _run("pfc", scenario, options)


def experts(*paths: Path, **options: Option) -> Result:
    """The load of MoE experts; with `plan=True`, a better placement."""
    return _run("experts", paths, options)


def compare(baseline: Path, new: Path, **options: Option) -> Result:
    """How the step time changed between two runs, and why."""
    return _run("compare", [baseline, new], options)


def bandwidth(*paths: Path, **options: Option) -> Result:
    """Benchmark results and link scans."""
    return _run("bandwidth", paths, options)


def pack(*paths: Path, output: Path, **options: Option) -> Result:
    """Writes the digests as one small file, which the other functions open."""
    return _run("pack", paths, {**options, "output": output})


def export(*paths: Path, to: str, output: Path, **options: Option) -> Result:
    """Writes a profile in another format."""
    return _run("export", paths, {**options, "to": to, "output": output})


def simulate(output: Path, **options: Option) -> Result:
    """Writes the profile of a simulated job, and returns the truth about its faults."""
    return _run("simulate", [], {**options, "output": output})
