"""The hot-spot map: the time of grouped products by layer and rank, through `ringside experts`."""

import pytest

from bench.widen_ascend import OUTPUT
from tests.support.ascend import read_csv
from tests.support.mindie import Pass, write_rank
from tests.support.programs import notes_of, warnings_of

FORMS = pytest.mark.parametrize("as_db", [False, True], ids=["text", "db"])


def decode(rank=0, **options):
    return Pass("decode", [[], [10 + rank, 20], [], [40, 50.5]], **options)


def columns_of(answer):
    """For each rank, the microseconds of each layer in the first map."""
    columns = {}
    for cell in answer["cells"]:
        columns.setdefault(cell["rank"], []).append(cell["visits"])
    return columns


@FORMS
@pytest.mark.parametrize("prefix", ["", "AscendCL@"])
def test_passes_are_summed_by_stage_layer_and_rank(ringside, tmp_path, as_db, prefix):
    for rank in 0, 1:
        prefill = Pass("prefill", [[], [100, 200 * (rank + 1)], [], [300]])
        write_rank(tmp_path, rank, [prefill, decode(rank), decode(rank)], as_db, prefix)
    answer = ringside.json("experts", tmp_path)
    assert columns_of(answer) == {0: [None, 300, None, 300], 1: [None, 500, None, 300]}
    decoding = ringside.json("experts", tmp_path, "--stage", "decode")
    assert columns_of(decoding) == {0: [None, 60, None, 181], 1: [None, 62, None, 181]}
    first = answer["maps"][0]
    assert (first["unit"], first["version"], first["dense_layers"]) == ("us", "profiling", [0, 2])
    assert first["imbalance"] == pytest.approx(800 / 700, abs=1e-4)


@FORMS
@pytest.mark.parametrize(
    ("last", "cut"),
    [
        (decode(), {"since": 3500}),
        (decode(), {"kept": slice(-2)}),
        (decode(ended=False), {}),
        (Pass("decode", [[7]]), {}),
    ],
    ids=["begins inside a layer", "more launches than kernels", "ends inside a pass", "a draft model's"],
)
def test_a_pass_that_is_not_whole_is_left_out(ringside, tmp_path, as_db, last, cut):
    write_rank(tmp_path, 0, [decode(), decode(), last], as_db, **cut)
    answer = ringside.json("experts", tmp_path)
    assert columns_of(answer) == {0: [None, 60, None, 181]}
    assert "partial_passes" in notes_of(answer)


def test_a_rank_with_more_passes_is_not_hotter_and_one_without_is_missing(ringside, tmp_path):
    write_rank(tmp_path, 0, [decode()] * 2)
    write_rank(tmp_path, 1, [decode()] * 3)
    (write_rank(tmp_path, 2, [decode()] * 2) / OUTPUT / "trace_view.json").unlink()
    answer = ringside.json("experts", tmp_path)
    assert columns_of(answer) == {0: [None, 60, None, 181], 1: [None, 60, None, 181], 2: [None] * 4}
    assert "scaled_passes" in notes_of(answer)
    assert "rank 2: no whole decode passes" in warnings_of(answer)


def test_products_that_nothing_places_get_a_reason(ringside, tmp_path):
    (write_rank(tmp_path, 0, [decode()]) / OUTPUT / "trace_view.json").unlink()
    assert (
        "neither MindIE's marks of layers nor all-to-alls" in ringside.run("experts", tmp_path, code=1).stderr
    )


def test_a_training_job_has_the_same_map_in_every_format(ringside, simulate):
    job = "--strategy ep=2,dp=2,pp=2 --layers 2 --micro-batches 2 --steps 2 --noise 0"
    job += " --fault expert_imbalance:ep_rank=rotating,factor=1.5"
    forms = ["--no-trace", "--format ascend-text", "--format ascend-db", "--format kineto"]
    folders = [simulate(f"{job} {form}", f"job{number}")[0] for number, form in enumerate(forms)]
    first, *others = (ringside.json("experts", folder) for folder in folders)
    assert first["imbalance"] == pytest.approx(1.5, abs=0.01)
    assert "expert_stretches" in notes_of(first)
    columns = columns_of(first)
    for rank, table in enumerate(sorted(folders[0].glob("*/*/kernel_details.csv"))):
        header, *rows = read_csv(table)
        kernels = [dict(zip(header, row)) for row in rows if "GroupedMatmul" in row]
        times = [time for time in columns[rank] if time is not None]
        assert len(times) == 8
        assert len(columns[rank]) == 16
        assert sum(times) == pytest.approx(sum(float(row["Duration(us)"]) for row in kernels))
    assert rank == 3
    for other in others:
        assert columns_of(other) == {r: pytest.approx(column, abs=0.02) for r, column in columns.items()}


def test_a_real_dense_model_has_no_map(ringside, data):
    done = ringside.run("experts", data / "ascend" / "pair-text-level1", code=1)
    assert "no MoE layers" in done.stderr
