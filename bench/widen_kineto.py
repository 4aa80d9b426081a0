"""Lengthens a real PyTorch trace by repeating its steps, and keeps its layout byte for byte."""

from __future__ import annotations

import gzip
import re
from pathlib import Path

NUMBERS = re.compile(r'("ts": |"correlation": |"External id": |"id": |ProfilerStep#)(\d+)')


def widen_trace(source: Path, target: Path, size_bytes: int) -> None:
    text = gzip.decompress(source.read_bytes()).decode()
    start = text.index("[", text.index('"traceEvents"')) + 1
    end = start + re.search(r"\}\s*\],\s*\"", text[start:]).start() + 1  # type: ignore[union-attr]
    pieces = NUMBERS.split(text[start:end])
    keys, numbers = pieces[1::3], [int(number) for number in pieces[2::3]]
    template = "".join(
        f"{before.replace('%', '%%')}{key}%d" for before, key in zip(pieces[0::3], keys)
    ) + pieces[-1].replace("%", "%%")

    # Each turn moves every kind of number past its own range.
    by_key: dict[str, list[int]] = {}
    for key, number in zip(keys, numbers):
        by_key.setdefault(key, []).append(number)
    shift = {key: max(values) - min(values) + 1 for key, values in by_key.items()}
    shift['"id": '] = shift['"correlation": '] = shift['"External id": '] = 10**6
    shifts = [shift[key] for key in keys]

    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("w") as out:
        out.write(text[:start])
        for turn in range(max(round(size_bytes / (end - start)), 1)):
            out.write("," if turn else "")
            out.write(template % tuple([number + turn * by for number, by in zip(numbers, shifts)]))
        out.write(text[end:])
