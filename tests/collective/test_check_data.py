"""The checker's data and the small floating-point types, at rank counts that no test can launch."""

import ctypes
import math
import random
import struct
import subprocess
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int, c_int64, c_size_t, c_uint8, c_uint64, c_void_p
from fractions import Fraction

import pytest

from tests.support.mpi import OPERATIONS, WIDTHS
from tests.support.programs import ROOT


def structure(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Datatype = structure(id=c_int, is_signed=c_bool, name=c_char_p, width=c_size_t, exact=c_int64)
Table = structure(seed=c_uint64, line_count=c_size_t, inputs=c_void_p, results=c_void_p)
Block = structure(key=c_uint64, lines=c_void_p, line_count=c_size_t)
EXPORTS = """#include "collective/small_float.h"
int fp16(float value) { return rs_fp16_code(value); }
int bfp16(float value) { return rs_bfp16_code(value); }
float fp16_value(int code) { return rs_fp16_value(code); }
"""


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "data.so"
    parts = ["collective/pattern", "collective/datatype", "collective/small_float"]
    parts += ["base/memory", "base/sort", "base/unfinished"]
    sources = [ROOT / "src" / f"{part}.c" for part in parts]
    command = [
        "cc",
        "-O2",
        "-D_GNU_SOURCE",
        "-shared",
        "-fPIC",
        f"-I{ROOT}/src",
        *sources,
        "-xc",
        "-",
        "-lm",
        "-o",
        path,
    ]
    subprocess.run(command, input=EXPORTS, text=True, check=True)
    library = ctypes.CDLL(path)
    for name, result, arguments in [
        ("rs_reduction_table_make", Table, [POINTER(Datatype), c_int, c_int, c_int, c_uint64]),
        ("rs_reduced_block", Block, [POINTER(Table), c_bool, c_int]),
        ("rs_moved_block", Block, [c_uint64, c_int, c_int]),
        ("rs_block_write", None, [POINTER(Block), c_uint64, c_size_t, c_bool, c_char_p]),
        ("rs_float8_value", c_float, [c_int, c_uint8]),
        ("rs_float8_code", c_uint8, [c_int, c_float]),
        ("fp16", c_int, [c_float]),
        ("bfp16", c_int, [c_float]),
        ("fp16_value", c_float, [c_int]),
    ]:
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    library.types = {t.name.decode(): t for t in (Datatype * len(WIDTHS)).in_dll(library, "rs_datatypes")}
    return library


def written(c, block, size, offset=0):
    buffer = ctypes.create_string_buffer(size)
    c.rs_block_write(block, offset, size, False, buffer)
    return buffer.raw


def values_of(c, name, data):
    codes = {"fp16": "e", "fp32": "f", "fp64": "d"}
    if "int" in name:
        width = WIDTHS[name]
        pieces = (data[at : at + width] for at in range(0, len(data), width))
        return [int.from_bytes(piece, "little", signed=name[0] == "i") for piece in pieces]
    if name == "bfp16":
        return values_of(c, "fp32", b"".join(b"\0\0" + data[at : at + 2] for at in range(0, len(data), 2)))
    if name in codes:
        return [Fraction(value) for (value,) in struct.iter_unpack(codes[name], data)]
    return [Fraction(c.rs_float8_value(c.types[name].id, code)) for code in data]


def reduction_data(c, name, op, rank, ranks, count):
    table = c.rs_reduction_table_make(c.types[name], OPERATIONS.index(op), rank, ranks, 7)
    sides = [written(c, c.rs_reduced_block(table, side, -1), count * WIDTHS[name]) for side in (False, True)]
    c.rs_reduction_table_free(ctypes.byref(table))
    return [values_of(c, name, side) for side in sides]


# The largest whole number below which a type skips none.
EXACT = {"fp16": 2048, "bfp16": 256, "fp32": 2**24, "fp64": 2**53, "fp8e5m2": 8, "fp8e4m3": 16, "hif8": 16}


@pytest.mark.parametrize("op", OPERATIONS)
@pytest.mark.parametrize("name", sorted(set(WIDTHS) - {"fp8e8m0"}))
@pytest.mark.parametrize("ranks", [3, pytest.param(300, marks=pytest.mark.full)])
def test_reductions_are_exact_in_any_order(c, name, op, ranks):
    check_reduction(c, name, op, ranks)


@pytest.mark.parametrize(
    ("name", "op"), [("int8", "sum"), ("bfp16", "sum"), ("int64", "prod"), ("uint8", "max")]
)
def test_reductions_are_exact_where_the_vendor_skips_the_check(c, name, op):
    check_reduction(c, name, op, 130)


def check_reduction(c, name, op, ranks):
    data = [reduction_data(c, name, op, rank, ranks, 256) for rank in range(ranks)]
    results = data[0][1]
    assert all(expected == results for _, expected in data)
    columns = list(zip(*(inputs for inputs, _ in data)))
    combine = {"sum": sum, "prod": math.prod, "max": max, "min": min}[op]
    assert list(map(combine, columns)) == results
    assert len(set(results)) > 4
    limit = EXACT.get(name, 2 ** (8 * WIDTHS[name] - 1) - 1)
    largest_partial = math.prod if op == "prod" else sum if op == "sum" else max
    assert all(largest_partial(map(abs, column)) <= limit for column in columns)
    for rank in random.Random(1).sample(range(ranks), 3) if ranks <= 130 else ():
        assert [combine(column[:rank] + column[rank + 1 :]) for column in columns] != results


def test_one_of_32768_ranks_still_counts_in_a_sum(c):
    inputs, _ = reduction_data(c, "int8", "sum", 31234, 32768, 32768)
    assert any(inputs)


def test_moved_data_differs_by_seed_ranks_and_offset(c):
    places = [(1, 0, 1, 0), (2, 0, 1, 0), (1, 1, 0, 0), (1, 0, 2, 0), (1, 0, 1, 8192), (1, 0, 1, 1 << 32)]
    data = b"".join(written(c, c.rs_moved_block(*place[:3]), 8192, place[3]) for place in places)
    words = list(struct.iter_unpack("Q", data))
    assert len(set(words)) == len(words)


def test_fp16_agrees_with_python(c):
    values = [value for (value,) in struct.iter_unpack("e", struct.pack("65536H", *range(65536)))]
    assert [repr(c.fp16_value(code)) for code in range(65536)] == list(map(repr, values))
    finite = values[:0x7C00]
    for low, high in zip(finite, finite[1:]):
        for value in low, -(low + high) / 2, (3 * low + 5 * high) / 8:
            assert struct.pack("H", c.fp16(value)) == struct.pack("e", value)
    assert [c.fp16(value) for value in (65519, 65520, -math.inf)] == [0x7BFF, 0x7C00, 0xFC00]
    assert math.isnan(values[c.fp16(math.nan)])


def test_bfp16_rounds_ties_to_even(c):
    assert [c.bfp16(value) for value in (1, 257, 259, 2**-133, 3.4e38)] == [0x3F80, 0x4380, 0x4382, 1, 0x7F80]


@pytest.mark.parametrize(
    ("name", "known", "nans"),
    [
        (
            "fp8e5m2",
            {0x3C: 1, 0x7B: 57344, 0x01: 2**-16, 0x7C: math.inf},
            {0x7D, 0x7E, 0x7F, 0xFD, 0xFE, 0xFF},
        ),
        ("fp8e4m3", {0x38: 1, 0x7E: 448, 0x01: 2**-9, 0xB8: -1}, {0x7F, 0xFF}),
        ("fp8e8m0", {0x7F: 1, 0xFE: 2**127, 0x00: 2**-127}, {0xFF}),
        ("hif8", {8: 1, 0x10: 2, 0x18: 0.5, 0x14: 3, 0x40: 16, 0x7E: 2**-15, 0x6E: 32768, 1: 2**-22}, {0x80}),
    ],
)
def test_the_eight_bit_formats(c, name, known, nans):
    values = [c.rs_float8_value(c.types[name].id, code) for code in range(256)]
    assert {code: values[code] for code in known} == known
    assert {code for code, value in enumerate(values) if math.isnan(value)} == nans
    for code, value in enumerate(values):
        if math.isfinite(value) and value:
            assert c.rs_float8_code(c.types[name].id, value) == code
