"""A plain CSV of layers by experts, as people and their programs save it."""

import pytest

from tests.support.expert_dumps import grid, put
from tests.support.programs import notes_of

COUNTS = [[1234, 56, 7], [8, 9012345, 0]]
SPELLINGS = {
    "bare": "1234,56,7\n8,9012345,0",
    "pandas": ",0,1,2\n0,1234,56,7\n1,8,9012345,0\n",
    "pandas without index": "0,1,2\n1234,56,7\n8,9012345,0\n",
    "pandas twice": "Unnamed: 0,layer,0,1,2\n0,0.0,1234.0,56.0,7.0\n1,1.0,8.0,9012345.0,0.0\n",
    "numpy": "# e0 e1 e2\n1.234e+03 5.6e+01 7.0e+00\n8.0e+00 9.012345e+06 0.0e+00\n",
    "exponents": ",0E+00,1E+00,2E+00\n0E+00,1.234E+03,56,7\n1E+00,8,9012345,0\n",
    "named": "expert_0,expert_1,expert_2\r\n1234,56,7\r\n8,9012345,0\r\n",
    "labels": "model.layers.0.mlp,1234,56,7\nmodel.layers.1.mlp,8,9012345,0\n",
    "sorted": "E3,E1,Layer,E2\n0,8,L1,9012345\n7,1234,L0,56\n",
    "totals": 'Load, 7\n\nlayer,0,1,2,Total\n0,"1,234",56,7,x\n1,8,"9,012,345",0,x\nTotal,1,2,3,4\nEnd\n',
    "German": "sep=;\nLayer;0;1;2;\n0;1.234;56;7,0;\n;;;;\n1;8;9.012.345;0;\n",
    "French": "1\u202f234;56;7\n8;9\u202f012\u202f345;0\n",
    "UTF-16": "层\t专家0\t专家1\t专家2\r\n0\t1234\t56\t7\r\n1\t8\t9012345\t0\r\n".encode("utf-16"),
    "GBK": "层,专家0,专家1,专家2\n0,1234,56,7\n1,8,9012345,0\n".encode("gbk"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(ringside, tmp_path, spelling):
    put(tmp_path / "load.csv", SPELLINGS[spelling])
    answer = ringside.json("experts", tmp_path)
    assert (grid(answer), answer["warnings"]) == (COUNTS, [])


def test_layers_that_have_no_row_are_dense(ringside, tmp_path):
    answer = ringside.json("experts", put(tmp_path / "decode.csv", "layer,0,1\n2,5,\n4,N/A,8\n"))
    assert grid(answer) == [[None, None], [None, None], [5, None], [None, None], [None, 8]]
    assert (answer["maps"][0]["dense_layers"], answer["maps"][0]["stage"]) == ([0, 1, 3], "decode")
    answer = ringside.json("experts", put(tmp_path / "load.csv", "1,50,6\n2,70,8\n3,90,1\n4,20,3\n"))
    assert (grid(answer)[:2], notes_of(answer)) == ([[None, None], [50, 6]], {"numbers_as_layers"})


def test_shares_keep_their_ratios(ringside, tmp_path):
    answer = ringside.json("experts", put(tmp_path / "load.csv", "0.125,0.875\n"), "--devices", 2)
    assert (answer["imbalance"], notes_of(answer)) == (1.75, {"fractional_counts"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("layer,0,1\n", "it has no layers"),
        ("5,x,7\n8,9,10\n", "line 1 is neither counts nor a header"),
        ("layer,expert,count\n0,0,5\n0,1,6\n", "line 1 is neither counts nor a header"),
        ("layer,e0,e2\n0,5,6\n", "numbers each expert once"),
        ("expert,layer0,layer1\n0,5,6\n", "transpose it"),
        ("5,6,7\n8,x,10\n", 'line 2: "x" in field 2 is not a count'),
        ("5,6,7\n8,-9,10\n", 'line 2: "-9" in field 2 is not a count'),
        ("5,6,7\n8,9", "line 2: 2 fields where the first row has 3; the file is cut off"),
        ("5,6,7\n8,9,1,2\n", "line 2: 4 fields"),
        ("layer,0,1\n3,5,6\n3,7,8\n", "lines 2 and 3 are both of layer 3"),
        ("layer,0,1\n3,5,6\n,7,8\n", "line 3 has no layer's number"),
        ("layer,0,1\n-3,5,6\n", '"-3" is not the number of a layer'),
        ("layer,0,1\n#DIV/0!,5,6\n", "is not the number of a layer"),
        ("5,6,7\n8;9;10\n", "line 2: 1 fields"),
        ("1.234;5\n0.5;6\n", 'line 2: "0.5" does not fit the decimal mark'),
    ],
)
def test_what_cannot_be_read_for_certain(ringside, tmp_path, text, message):
    path = put(tmp_path / "load.csv", text)
    fault = ringside.run("experts", path, code=1).stderr
    assert str(path) in fault
    assert message in fault


def test_tables_are_added_up_only_when_named(ringside, tmp_path):
    first, second = put(tmp_path / "a.csv", "5,6\n"), put(tmp_path / "b.csv", "10,20\n")
    assert "name one" in ringside.run("experts", tmp_path, code=1).stderr
    assert grid(ringside.json("experts", first, second)) == [[15, 26]]
    put(second, "10,20,30\n")
    assert (
        f"1 x 2 (layers x columns), but {second} is 1 x 3"
        in ringside.run("experts", first, second, code=1).stderr
    )
