"""What typing, pasting and joining do to a file gives the clean result, or a message with the cause."""

from pathlib import Path

import pytest

from tests.support.programs import EXAMPLE

TESTS = Path(__file__).parents[1]
STEP_TABLE = next(EXAMPLE.glob("rank0*/*/step_trace_time.csv"))


@pytest.mark.parametrize(
    ("sample", "command"),
    [
        ("analyze/pfc_scenarios/version-1.json", ["pfc"]),
        ("read/cables-version-1.json", ["incast", EXAMPLE, "--topology"]),
    ],
)
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{", "// mine\n{", "no comments"),
        ("{", "```json\n{", "Markdown"),
        (",\n", ", # mine\n", "no comments"),
        (",\n", "\N{FULLWIDTH COMMA}\n", "full-width"),
        (":", "\N{FULLWIDTH COLON}", "full-width"),
        ('"version"', "\N{LEFT DOUBLE QUOTATION MARK}version\N{RIGHT DOUBLE QUOTATION MARK}", "straight"),
        ("}", ",}", "no comma may come before"),
    ],
)
def test_slips_in_json(ringside, tmp_path, sample, command, old, new, cause):
    path = tmp_path / "typed.json"
    path.write_text((TESTS / sample).read_text().replace(old, new, 1), encoding="utf-8")
    assert cause in ringside.run(*command, path, code=1).stderr


@pytest.mark.parametrize(
    "paste", [lambda line: line.replace(" ", "\xa0"), lambda line: f"\033[01;31m\033[K{line}\033[m"]
)
@pytest.mark.parametrize(
    "lines",
    [
        ["n0 slots=2", "n1 slots=2"],
        ["SwitchName=a Nodes=n0", "SwitchName=top Switches=a"],
        ["Chassis ID TLV", "  MAC: 02:00:00:00:0a:01", "Speed: 100000 Mb/s"],
    ],
)
def test_a_pasted_topology(ringside, tmp_path, lines, paste):
    answers = []
    for text in lines, map(paste, lines):
        (tmp_path / "0.txt").write_text("\n".join(text), encoding="utf-8")
        answers.append(ringside.json("incast", EXAMPLE, "--topology", tmp_path / "0.txt"))
    assert answers[0] == answers[1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: (text * 2).encode(), "repeats the header"),
        (lambda text: text.encode("utf-16-le"), "save it as UTF-8"),
        (lambda text: b"," * (1 << 20), "a million fields"),
        (lambda text: text.encode() + b"," * (1 << 20), "a million fields"),
    ],
)
def test_tables_that_cannot_be_read(ringside, tmp_path, change, cause):
    (tmp_path / STEP_TABLE.name).write_bytes(change(STEP_TABLE.read_text()))
    assert cause in ringside.run("summary", tmp_path, code=1).stderr
