"""The scanners against Python's strict parsers, with a buffer boundary at every byte."""

import csv
import io
import json
import subprocess
from decimal import ROUND_HALF_UP, Context, Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

UNKNOWN = -(2**63)


def probe(build, mode, data):
    done = subprocess.run([build.folder / "scan-probe", mode], input=data, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr.decode()
    return [json.loads(line) for line in done.stdout.splitlines()]


def shown(text, tag="t"):
    return tag + text.encode().hex()


def scaled(text, scale):
    exact = Context(prec=1000).scaleb(Decimal(text), scale).to_integral_value(ROUND_HALF_UP)
    return int(exact) if exact.copy_abs() <= 4 * 10**18 else None


class Members(list):
    pass


def expected(value):
    if isinstance(value, Members):
        result = ["{"]
        for key, member in value:
            result += [shown(key, "k")] + ([] if key[:1] in ("s", "l") else [expected(member)])
            if key.startswith("l"):
                break
        return result
    if isinstance(value, list):
        return ["[", *map(expected, value)]
    if isinstance(value, str):
        return shown(value)
    number = scaled(value, 3) if isinstance(value, Decimal) else None
    return UNKNOWN if number is None else number


texts = st.text(st.sampled_from('"\\{}[],: \n\x00aé卡😀/') | st.characters(codec="utf-8"), max_size=40)
keys = st.builds(str.__add__, st.sampled_from(["", "", "s", "l"]), texts.map(lambda text: text[:6]))
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=25)
layouts = st.fixed_dictionaries(
    {
        "indent": st.sampled_from([None, 1, "\t"]),
        "ensure_ascii": st.booleans(),
        "separators": st.sampled_from([(",", ":"), (", ", ": "), (" ,\r\n", "  :  ")]),
    }
)
numbers = st.from_regex(r"-?[0-9]{1,21}(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,2})?", fullmatch=True)


@given(st.lists(st.tuples(st.integers(0, 9), numbers), min_size=1, max_size=60))
@example([(3, "1736408883732241.564"), (6, "4e-06"), (3, "420174.2600000001"), (0, "0.5"), (3, "-0.0005")])
@example([(0, "4000000000000000000"), (0, "4000000000000000001"), (3, "18446744073709551.617"), (9, "0e99")])
def test_decimals_are_exact(build, cases):
    results = probe(build, "decimal", "".join(f"{scale}{text}\n" for scale, text in cases).encode())
    assert [result and result[0] for result in results] == [scaled(text, scale) for scale, text in cases]
    for (scale, _), result in zip(cases, results):
        assert result is None or Decimal(result[1]).scaleb(scale) == result[0]


def test_what_is_no_number_is_refused(build):
    words = ["-", ".", "1e", "1.2.3", "1,5", "N/A", "0x10", "1 ", "nan", "--1", "1e400"]
    assert probe(build, "decimal", "".join(f"3{word}\n" for word in words).encode()) == [None] * len(words)


@settings(max_examples=200)
@given(values, layouts, st.integers(0, 70))
@example({"s": ["\\" * 63 + '"', "]" * 70], "a": 1}, {}, 0)
@example({"a": "x" * 200_000, "s": ["y\\" * 50_000], "b": 2}, {}, 0)
def test_json_reads_as_a_strict_parser_reads_it(build, value, layout, padding):
    text = json.dumps({"s": ["p" * padding, value], "a": value}, **layout)
    parsed = json.loads(text, parse_float=Decimal, parse_int=Decimal, object_pairs_hook=Members)
    assert probe(build, "json", text.encode()) == [[expected(parsed), True]]


@given(st.dictionaries(keys, values, max_size=4), st.data())
def test_json_that_is_cut_off_is_never_taken_for_whole(build, value, data):
    text = json.dumps(value)
    cut = text[: data.draw(st.integers(0, len(text) - 1))]
    assert {result[-1] for result in probe(build, "json", cut.encode())} == {False}


@pytest.mark.parametrize("key", ["a", "s"])
@pytest.mark.parametrize(("depth", "sound"), [(256, True), (257, False)])
def test_nesting_is_limited_to_256(build, key, depth, sound):
    text = f'{{"{key}":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
    assert {result[-1] for result in probe(build, "json", text.encode())} == {sound}


def record(name, number):
    return ["r", shown("X"), shown(name), shown(str(number))]


@given(st.lists(st.tuples(texts, values), max_size=6), layouts)
@example([("n" * 200_000, 1), ("m", ["z" * 400_000])], {})
def test_records_keep_their_strings_across_refills(build, items, layout):
    events = [{"ph": "X", "name": name, "args": [args], "ts": i} for i, (name, args) in enumerate(items)]
    results = probe(build, "records", json.dumps(events, **layout).encode())
    assert results == [[*(record(name, i) for i, (name, _) in enumerate(items)), 0, 0, True]]


def events_with(names):
    return (
        "[" + ",\n".join(f'{{"ph": "X", "name": "{name}", "ts": {i}}}' for i, name in enumerate(names)) + "]"
    )


@pytest.mark.parametrize(
    "name",
    [
        'f("a", "b")',
        '5" disk',
        '"',
        '<gen {"mode": "fast"}>',
        'a" }b',
        'a"] b',
        "C:\\_x\\\\",
        'line\n"two"',
        "C:\\q\\",
    ],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_record_with_bare_quotes_is_mended(build, name, place):
    names = ["first", "second"]
    names.insert(place, name)
    mended = int('"' in name or not name.endswith("\\\\"))
    results = probe(build, "records", events_with(names).encode())
    assert results == [[*(record(n.replace("\\\\", "\\"), i) for i, n in enumerate(names)), mended, 0, True]]


@given(st.text('"\\{}[],: ax\n', max_size=12), st.integers(0, 2))
def test_damage_in_one_record_costs_no_other(build, junk, place):
    names = ["first", "second"]
    names.insert(place, junk)
    for result in probe(build, "records", events_with(names).encode()):
        assert all(record(name, i) in result for i, name in enumerate(names) if i != place)


def test_a_cut_off_array_gives_its_complete_records(build):
    text = events_with(["a", "b"])
    for length in range(1, len(text)):
        whole = [record(name, i) for i, name in enumerate("ab")][: text[:length].count("}")]
        assert probe(build, "records", text[:length].encode()) == [[*whole, 0, 0, False]]


@settings(max_examples=200)
@given(
    st.lists(st.lists(st.text('",\r\n\t ;a1卡', max_size=30), min_size=1, max_size=12), max_size=6),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
@example([["x" * 120_000, "y"], ["z"]], "\r\n", csv.QUOTE_ALL, True)
def test_csv_reads_as_a_strict_parser_reads_it(build, rows, line_end, quoting, ends_last_line):
    lines = []
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=quoting).writerow(row)
        lines.append(line.getvalue()[:-2])
    text = line_end.join(lines) + (line_end if rows and ends_last_line else "")
    strict = csv.reader(io.StringIO(text, newline=""), strict=True)
    assert probe(build, "csv", text.encode()) == [[*(["r", *map(shown, row)] for row in strict), True]]
