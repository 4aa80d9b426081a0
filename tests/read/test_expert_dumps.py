"""MindIE's dumps, deployment tables, and the tensors of SGLang and vllm-ascend."""

import gzip
import json
import pickle
import random
import zipfile
from collections import Counter

import pytest

from tests.support.expert_dumps import csv_text, deployment, grid, put, put_dump, put_table
from tests.support.programs import notes_of, warnings_of

FIRST, SECOND = [[1, 2], [3, 4], [5, 6]], [[10, 20], [30, 40], [50, 600]]


def refusal(ringside, *arguments):
    return ringside.run("experts", *arguments, code=1).stderr


def test_real_counts(ringside, data):
    folder = data / "experts/mindie-hotspot"
    decode = ringside.json("experts", folder, "--stage", "decode")
    peak = max(decode["cells"], key=lambda cell: cell["visits"])
    assert (len(decode["cells"]), decode["maps"][0]["total_visits"]) == (232, 14_697_255)
    assert peak == {"layer": 43, "index": 3, "expert": 3, "rank": 0, "visits": 273_144}
    assert (decode["imbalance"], decode["maps"][0]["padded_index"], decode["warnings"]) == (None, None, [])

    rows = grid(ringside.json("experts", folder, "--stage", "decode", "--layers", 61, "--dense", "0,2"))
    assert (sum(map(len, rows)), rows[1][1]) == (244, 35_661)
    assert [layer for layer, row in enumerate(rows) if None in row] == [0, 2, 60]

    prefill = ringside.json("experts", folder / "prefill_0.csv")
    assert {sum(row) for row in grid(prefill)} == {4_194_304}
    assert (prefill["maps"][0]["padded_index"], round(prefill["maps"][0]["padded_share"], 2)) == (0, 0.91)


def test_real_tables(ringside, data):
    answer = ringside.json("experts", data / "experts/mindie-deployment")
    rows, (shape,) = grid(answer, "expert"), answer["maps"]
    assert (len(answer["cells"]), shape["rank_count"], shape["most_copies"]) == (18_560, 64, 9)
    assert all(set(row) == set(range(256)) for row in rows)
    copies = Counter((cell["layer"], cell["rank"], cell["expert"]) for cell in answer["cells"])
    assert len({key[:2] for key, count in copies.items() if count > 1}) == 49
    assert {cell["visits"] for cell in answer["cells"]} == {None}

    small = ringside.json("experts", data / "experts/vllm-ascend")
    assert (grid(small, "expert"), small["maps"][0]["expert_count"]) == ([[7, 2, 0, 3, 5, 6, 1, 4, 7, 2]], 8)

    message = refusal(ringside, data / "experts/mindie-hotspot", data / "experts/mindie-deployment")
    assert "prefill_0.csv is 58 x 4 (layers x slots)" in message
    assert "prefill_global_deployment.json is 58 x 5 for" in message


def test_the_last_block_is_the_total_and_other_files_are_ignored(ringside, tmp_path):
    put_dump(tmp_path, {0: [FIRST, SECOND]})
    for name in "decode_0_bak.csv", "decode_topk_0.csv", "decode_1_bak.csv", "._decode_1.csv":
        put(tmp_path / "decode" / name, csv_text(FIRST))
    for path in tmp_path, tmp_path / "decode", tmp_path / "decode/decode_0.csv":
        answer = ringside.json("experts", path, path)
        assert (grid(answer), answer["warnings"], answer["notes"]) == (SECOND, [], [])


def test_a_cut_anywhere_in_the_last_block_shifts_nothing(ringside, tmp_path):
    put_dump(tmp_path, {0: [SECOND]})
    last = csv_text([[11, 21], [31, 41], [51, 601]])
    for size in range(1, len(last) - 1):
        put(tmp_path / "decode/decode_0.csv", csv_text(FIRST + SECOND) + last[:size])
        answer = ringside.json("experts", tmp_path)
        assert (grid(answer), notes_of(answer)) == (SECOND, {"cut_block"}), size
    put(tmp_path / "decode/decode_0.csv", csv_text(SECOND) + last[:-1])
    assert grid(ringside.json("experts", tmp_path))[2] == [51, 601]


def test_ranks_are_counted_over_the_same_passes(ringside, tmp_path):
    answer = ringside.json("experts", put_dump(tmp_path, {0: [FIRST, SECOND], 1: [FIRST]}))
    assert answer["imbalance"] == 1
    assert "decode_1.csv: it ends after block 1, and other ranks after block 2" in warnings_of(answer)


def test_a_decrease_is_a_restart(ringside, tmp_path):
    answer = ringside.json("experts", put_dump(tmp_path, {0: [FIRST, SECOND, FIRST, FIRST]}))
    assert (grid(answer), notes_of(answer)) == ([[11, 22], [33, 44], [55, 606]], {"restarted_counts"})


@pytest.mark.parametrize("blocks", [2, 4, 9])
def test_a_stage_without_the_configs_last_layer(ringside, tmp_path, blocks):
    rising = [
        [[count * block for count in (900, 700)], [block, block], [50 * block, 0]] for block in range(1, 10)
    ]
    answer = ringside.json("experts", put_dump(tmp_path, {0: rising[:blocks]}, num_moe_layers=4))
    assert (grid(answer), notes_of(answer)) == (rising[blocks - 1], {"shorter_blocks"})


def test_without_a_config(ringside, tmp_path):
    path = put(tmp_path / "prefill_0.csv.gz", gzip.compress(csv_text(FIRST + SECOND).encode()))
    assert "Add the dump's model_gen_config.json" in warnings_of(ringside.json("experts", path))
    put_table(tmp_path / "prefill_global_deployment.json", [[[1, 0]]] * 3)
    answer = ringside.json("experts", tmp_path)
    assert (grid(answer), answer["warnings"], answer["maps"][0]["stage"]) == (SECOND, [], "prefill")


def test_damaged_and_missing_ranks_are_unknown(ringside, tmp_path):
    put_dump(tmp_path, {0: [FIRST], 2: [[[1, 2], [3, "x"], [5, 6]]], 3: [SECOND]})
    answer = ringside.json("experts", tmp_path)
    assert (grid(answer)[0], answer["maps"][0]["missing_ranks"]) == ([1, 2, *[None] * 4, 10, 20], [1, 2])
    assert grid(answer, "expert")[0] == list(range(8))
    assert 'decode_2.csv: line 2: "x" in field 2 is not a count' in warnings_of(answer)
    ringside.run("experts", tmp_path, "--strict", code=1)
    assert "could be read" in refusal(ringside, tmp_path / "decode/decode_2.csv")

    put(tmp_path / "decode/decode_2_bak.csv", csv_text(FIRST))
    answer = ringside.json("experts", tmp_path)
    assert grid(answer)[0][4:6] == [1, 2]
    assert "decode_2_bak.csv is read instead" in warnings_of(answer)


def test_sibling_folders_are_added_up(ringside, tmp_path):
    put_dump(tmp_path / "a", {0: [FIRST, SECOND]})
    put_dump(tmp_path / "b", {0: [FIRST]})
    answer = ringside.json("experts", tmp_path)
    assert (grid(answer)[2], notes_of(answer)) == ([55, 606], {"summed_dumps"})
    put(tmp_path / "a/decode/old_decode_0.csv", csv_text(FIRST))
    answer = ringside.json("experts", tmp_path / "a")
    assert (grid(answer), "of the same rank" in warnings_of(answer)) == (SECOND, True)


def test_slots_that_differ_by_device(ringside, tmp_path):
    counts = {0: [[[90]]], 1: [[[80]]], 2: [[[1, 2, 3]]], 3: [[[4, 5, 6]]]}
    put_dump(tmp_path, counts, num_of_experts=6, num_dangling_shared_experts=2)
    assert grid(ringside.json("experts", tmp_path), "expert") == [[None, None, 0, 1, 2, 3, 4, 5]]
    put_dump(tmp_path, counts, num_of_experts=4)
    assert "add the deployment table" in warnings_of(ringside.json("experts", tmp_path))
    put_table(tmp_path / "table.json", [[[0], [0], [3, 0, 4], [1, 2, 3]]])
    answer = ringside.json("experts", tmp_path)
    assert grid(answer, "expert") == [[None, None, 3, 0, None, 1, 2, 3]]
    assert (grid(answer, "rank"), grid(answer)) == ([[0, 1, 2, 2, 2, 3, 3, 3]], [[90, 80, 1, 2, 3, 4, 5, 6]])
    hottest = answer["maps"][0]["hottest_experts"][0]
    assert (hottest["expert"], hottest["visits"], hottest["copies"]) == (3, 7, 2)


def test_one_slot_on_each_device_is_no_shared_expert(ringside, tmp_path):
    table = put_table(tmp_path / "table.json", [[[0], [0], [1], [2]]])
    assert grid(ringside.json("experts", table), "expert") == [[None, 0, 1, 2]]


def test_which_table_is_taken(ringside, tmp_path):
    dump = put_dump(tmp_path / "dump", {0: [[[1, 2, 3]]]}, eplb_expert_map_file="/far/away/running.json")

    def experts(*more):
        return grid(ringside.json("experts", dump, *more), "expert")[0]

    assert "/far/away/running.json, which is not here" in warnings_of(ringside.json("experts", dump))
    put_table(dump / "a.json", [[[0, 2, 1]]])
    put_table(dump / "b.json", [[[1, 0, 2]]])
    assert "b.json are different tables" in refusal(ringside, dump)
    put_table(dump / "decode_global_deployment.json", [[[1, 2, 0]]])
    assert experts() == [1, 2, 0]
    put_table(dump / "running.json", [[[2, 0, 1]]])
    assert experts() == [2, 0, 1]
    assert experts(dump / "b.json") == [1, 0, 2]
    elsewhere = put_table(tmp_path / "elsewhere.json", [[[2, 1, 0]]])
    put_dump(dump, {0: [[[1, 2, 3]]]}, eplb_expert_map_file=str(elsewhere))
    assert experts() == [2, 1, 0]


@pytest.mark.parametrize(
    ("layers", "sizes"),
    [
        ([[[0, 1], [2, 3]]] * 2, ("decode_0.csv is 3 x 2 (layers x slots)", "table.json is 2 x 2 for")),
        ([[[0, 1], [2, 3, 4]]] * 3, ("decode_1.csv is 3 x 2 (layers x slots)", "table.json is 3 x 3 for")),
        ([[[0, 1]]] * 3, ("decode_1.csv is of rank 1, so the run had 2 devices", "table.json has 1,")),
    ],
)
def test_counts_and_a_table_that_disagree(ringside, tmp_path, layers, sizes):
    put_table(put_dump(tmp_path, {0: [FIRST], 1: [FIRST]}) / "table.json", layers)
    message = refusal(ringside, tmp_path)
    assert all(size in message for size in sizes), message


def test_a_table_with_more_devices_than_files(ringside, tmp_path):
    put_table(put_dump(tmp_path, {0: [FIRST]}) / "table.json", [[[0, 1], [2, 3]]] * 3)
    answer = ringside.json("experts", tmp_path)
    assert grid(answer)[0] == [1, 2, None, None]
    assert (
        f"table.json: it has 2 devices, but the dump with {tmp_path}/decode/decode_0.csv has 1"
        in warnings_of(answer)
    )


def test_logical_counts_on_a_table(ringside, tmp_path):
    table = put_table(tmp_path / "table.json", [[[2, 0], [1, 2]]])

    def counts(row):
        return put(tmp_path / "load.csv", csv_text([row]))

    answer = ringside.json("experts", counts([10, 20, 31]), table)
    assert (grid(answer), notes_of(answer)) == ([[16, 10, 20, 15]], {"shared_out_counts"})
    assert grid(ringside.json("experts", counts([5, 6, 7, 8]), table)) == [[5, 6, 7, 8]]
    message = refusal(ringside, counts([5, 6]), table)
    assert "load.csv is 1 x 2 (layers x columns)" in message
    assert "table.json is 1 x 3 experts in 4 slots" in message
    assert "expert 1 in MoE layer 0" in refusal(
        ringside, counts([5, 6, 7]), put_table(table, [[[2, 0], [0, 2]]])
    )


def test_a_table_is_ordered_by_its_ids(ringside, tmp_path):
    table = deployment([[[0, 1], [2, 3]], [[3, 2], [1, 0]]])
    table["layer_list"].reverse()
    table["layer_list"][0]["device_list"].reverse()
    path = put(tmp_path / "table.json", json.dumps(table, sort_keys=True))
    assert grid(ringside.json("experts", path), "expert") == [[0, 1, 2, 3], [3, 2, 1, 0]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"moe_layer_count": 2', '"moe_layer_count": 3', "moe_layer_count is 3, but layer_list has 2"),
        ('"device_count": 2', '"device_count": 1', "device_count"),
        ('"layer_id": 1', '"layer_id": 0', "two layers have the layer_id 0"),
        ('"device_id": 1', '"device_id": 0', "has device 0 twice"),
        ("[1, 0]", "[1]", "device 1 with 1 slots"),
        ("[1, 0]", "[1, 65536]", "below 65536"),
        ("[1, 0]", "[1, 0.5]", "whole number"),
        ("[1, 0]", "[]", "no device_expert"),
        ("[1, 0]}]}]}", "[1,", "byte "),
    ],
)
def test_a_bad_table(ringside, tmp_path, old, new, message):
    text = json.dumps(deployment([[[0, 1], [2, 3]], [[3, 2], [1, 0]]]))
    assert message in refusal(ringside, put(tmp_path / "table.json", text.replace(old, new)))


def test_limits(ringside, tmp_path):
    assert "limit of 1024 layers" in refusal(ringside, put(tmp_path / "a.csv", "5,5\n" * 1025))
    assert "limit of 65536 slots" in refusal(ringside, put(tmp_path / "a.csv", "5," * 65537))
    assert "limit of 1024 layers" in refusal(ringside, put_table(tmp_path / "a.json", [[[0]]] * 1025))
    assert "limit of 65536 slots" in refusal(ringside, put_dump(tmp_path / "b", {99999: [FIRST]}))
    assert "limit of 4194304 cells" in refusal(ringside, put_dump(tmp_path / "c", {9999: [[[1]] * 500]}))
    assert "from 1 to 1024" in refusal(ringside, put_dump(tmp_path / "d", {0: [FIRST]}, num_moe_layers=10**9))


def put_pt(path, value):
    """Nested lists stand for tensors here; test_pt_files.py has those of PyTorch itself."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("dump/data.pkl", pickle.dumps(value, 2))
    return path


def test_sglang_statistics(ringside, tmp_path):
    passes = [[[0, 0, 0], [1, 2, 3]], [[0, 0, 0], [10, 20, 30]], [[0, 0, 0], [0, 0, 0]]]
    put_pt(tmp_path / "expert_distribution_recorder_1.5.pt", {"rank": 0, "logical_count": passes})
    answer = ringside.json("experts", tmp_path)
    assert (grid(answer), answer["maps"][0]["dense_layers"]) == ([[None] * 3, [11, 22, 33]], [0])
    put_pt(tmp_path / "expert_distribution_recorder_2.5.pt", {"logical_count": passes[:1]})
    assert grid(ringside.json("experts", tmp_path))[1] == [12, 24, 36]
    for table in {"physical_to_logical_map": [[0, 1, 2, 0], [2, 0, 1, 2]]}, deployment([[[2, 0], [1, 2]]]):
        put(tmp_path / "map.json", json.dumps(table))
        answer = ringside.json("experts", tmp_path, "--devices", 2)
        assert (grid(answer)[1], grid(answer, "rank")[1]) == ([18, 12, 24, 18], [0, 0, 1, 1])
    as_json = put(tmp_path / "counts.json", json.dumps({"logical_count": passes}))
    assert grid(ringside.json("experts", as_json))[1] == [11, 22, 33]
    assert "not as long" in refusal(ringside, put(as_json, '{"logical_count": [[1, 2], [3]]}'))


def test_sglang_records_of_each_rank(ringside, tmp_path):
    def record(rank, counts, placement):
        records = [{"forward_pass_id": i, "global_physical_count": [row]} for i, row in enumerate(counts)]
        whole = {"records": records, "last_physical_to_logical_map": [placement]}
        return put_pt(tmp_path / f"expert_distribution_recorder_1.5_{rank}.pt", whole)

    record(0, [[1, 2, 3], [10, 20, 30]], [1, 0, 1])
    record(1, [[100, 0, 0]], [1, 0, 1])
    answer = ringside.json("experts", tmp_path)
    assert (grid(answer), grid(answer, "expert")) == ([[111, 22, 33]], [[1, 0, 1]])
    record(1, [[100, 0, 0]], [0, 1, 1])
    assert "different placements" in refusal(ringside, tmp_path)
    assert "mode stat or per_pass" in refusal(ringside, record(1, [], [0, 1, 1]))


def test_a_bare_tensor(ringside, tmp_path):
    path = put_pt(tmp_path / "load.pt", [[0, 0], [3, 4]])
    assert grid(ringside.json("experts", tmp_path)) == [[0, 0], [3, 4]]
    assert "count -3" in refusal(ringside, put_pt(path, [[0, 0], [-3, 4]]))
    assert "2 tensors" in refusal(ringside, put_pt(path, {"weight": FIRST, "other": SECOND}))


@pytest.mark.parametrize("rounds", [25, pytest.param(1000, marks=pytest.mark.full)])
def test_damaged_dumps_never_crash(ringside, tmp_path, rounds):
    rng = random.Random(rounds)
    dump = put_dump(tmp_path / "a", {0: [FIRST, SECOND], 1: [FIRST, SECOND]}, num_of_experts=4)
    put_table(dump / "table.json", [[[0, 1], [2, 3]]] * 3)
    put(tmp_path / "b/load.csv", "layer,e0,e1\n" + csv_text([layer, 70, 80] for layer in range(3)))
    put(tmp_path / "b/map.json", json.dumps({"physical_to_logical_map": [[0, 1, 0]] * 3}))
    files = sorted(tmp_path.rglob("*.*"))
    for _ in range(rounds):
        path = rng.choice(files)
        whole = path.read_bytes()
        changed = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(changed) + 1)
            changed[at : at + rng.randrange(4)] = [rng.choice(whole + b'9-.";\0')] * rng.randrange(3)
        path.write_bytes(changed)
        ringside.run("experts", dump, "--balanced", tmp_path / "b", code=(0, 1))
        path.write_bytes(whole)
