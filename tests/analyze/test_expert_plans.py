"""`experts --plan` against EPLB's method, and against brute force."""

import itertools
import json
import random
from collections import Counter

import pytest

from bench.experts import Sizes, by_device, device_loads, eplb, skewed_loads, write_loads
from tests.support.programs import notes_of, warnings_of

# The input of EPLB's README, and the slots that the original gives for it.
README = [
    [90, 132, 40, 61, 104, 165, 39, 4, 73, 56, 183, 86],
    [20, 107, 104, 64, 19, 197, 187, 157, 172, 86, 16, 27],
]
ORIGINAL = {
    Sizes(16, 4, 2, 8): ["5 6 5 7 8 4 3 4 10 9 10 2 0 1 11 1", "7 10 6 8 6 11 8 9 2 4 5 1 5 0 3 1"],
    Sizes(16, 3, 2, 8): ["10 6 10 7 0 2 11 4 5 9 5 4 8 3 1 1", "1 10 2 4 5 11 5 0 6 7 6 3 8 8 9 7"],
    Sizes(12, 1, 1, 4): ["10 3 7 5 8 6 1 11 2 4 0 9", "5 3 11 6 9 4 8 2 10 7 1 0"],
}
ROUNDING = 1 + 1e-9


def repeats(slots, sizes):
    return sum(len(own) - len(set(own)) for own in by_device(slots, sizes.devices))


def keeps_groups_together(slots, experts, sizes):
    homes = {
        (expert * sizes.groups // experts, slot * sizes.nodes // sizes.slots)
        for slot, expert in enumerate(slots)
    }
    shares = Counter(node for _, node in homes)
    return sizes.groups % sizes.nodes or set(shares.values()) == {sizes.groups // sizes.nodes}


@pytest.fixture
def planned(ringside, tmp_path):
    """Checks all that a plan promises, and returns each layer's slots, its peak and EPLB's peak."""

    def run(rows, sizes):
        plan = ringside.json("experts", write_loads(tmp_path / "loads.csv", rows), *sizes.options())["plan"]
        results = []
        for loads, layer in zip(rows, plan["layers"], strict=True):
            slots, mean = layer["experts"], sum(loads) / sizes.devices
            assert len(slots) == sizes.slots
            assert set(slots) == set(range(len(loads)))
            assert keeps_groups_together(slots, len(loads), sizes)
            ours, theirs = (
                max(device_loads(loads, each, sizes.devices)) for each in (slots, eplb(loads, sizes))
            )
            assert ours <= theirs * ROUNDING
            assert layer["repeated_slots"] == repeats(slots, sizes)
            assert layer["imbalance_after"] == pytest.approx(ours / mean, abs=1e-6)
            assert layer["imbalance_eplb"] == pytest.approx(theirs / mean, abs=1e-6)
            assert 1 <= layer["lower_bound"] <= layer["imbalance_after"] + 1e-6
            results.append((slots, ours, theirs))
        means = sum(map(sum, rows)) / sizes.devices
        assert plan["imbalance_after"] == pytest.approx(sum(ours for _, ours, _ in results) / means, abs=1e-6)
        return results

    return run


@pytest.fixture
def readme(tmp_path):
    return write_loads(tmp_path / "loads.csv", README)


@pytest.mark.parametrize("sizes", ORIGINAL)
def test_the_rows_of_the_original_are_reproduced_and_beaten(planned, sizes):
    assert [" ".join(map(str, eplb(row, sizes))) for row in README] == ORIGINAL[sizes]
    slots, ours, theirs = zip(*planned(README, sizes))
    assert sum(ours) < sum(theirs)
    assert not any(repeats(each, sizes) for each in slots)


@pytest.mark.parametrize(
    ("experts", "sizes"),
    [
        (256, Sizes(320, 1, 1, 64)),
        (256, Sizes(288, 8, 4, 32)),
        (64, Sizes(80, 16, 4, 8)),
        (64, Sizes(96, 8, 3, 48)),
        (60, Sizes(60, 1, 1, 12)),
    ],
)
def test_skewed_loads_are_planned_better_than_by_eplb(planned, experts, sizes):
    slots, ours, theirs = zip(*planned(skewed_loads(7, 6, experts), sizes))
    assert sum(ours) < sum(theirs)
    assert not any(repeats(each, sizes) for each in slots)


def rough_loads(rng, experts):
    """With ties, idle experts and giants, which make a repeat on a device tempting."""
    values = rng.choice([range(5), range(200), [0, 1, 3, 10, 30, 100, 1000], [6, 12]])
    return [rng.choice(values) + (expert == 0) for expert in range(experts)]


@pytest.mark.parametrize("rounds", [8, pytest.param(200, marks=pytest.mark.full)])
def test_any_sizes_keep_the_promises(planned, rounds):
    rng = random.Random(rounds)
    for _ in range(rounds):
        nodes, node_groups, width, node_devices = (rng.randint(1, most) for most in (3, 3, 5, 6))
        node_experts = node_groups * (width + 1)
        device_slots = min(-(-node_experts // node_devices) + rng.randrange(3), node_experts)
        sizes = Sizes(device_slots * node_devices * nodes, nodes * node_groups, nodes, node_devices * nodes)
        planned([rough_loads(rng, nodes * node_experts) for _ in range(4)], sizes)


def placements_without_repeats(experts, sizes):
    devices = itertools.combinations(range(experts), sizes.slots // sizes.devices)
    for choice in itertools.combinations_with_replacement(devices, sizes.devices):
        if len(set(itertools.chain(*choice))) == experts:
            orders = (list(itertools.chain(*order)) for order in itertools.permutations(choice))
            yield from itertools.islice(
                (each for each in orders if keeps_groups_together(each, experts, sizes)), 1
            )


def test_an_expert_is_repeated_on_a_device_only_when_that_lowers_the_maximum(planned):
    rng, repeating = random.Random(3), 0
    cases = [
        (4, Sizes(6, 1, 1, 2)),
        (5, Sizes(9, 1, 1, 3)),
        (5, Sizes(8, 1, 1, 4)),
        (6, Sizes(8, 1, 1, 2)),
        (6, Sizes(8, 2, 2, 4)),
        (4, Sizes(4, 4, 2, 4)),
    ]
    for experts, sizes in cases:
        rows = [rough_loads(rng, experts) for _ in range(25)]
        others = list(placements_without_repeats(experts, sizes))
        for loads, (slots, ours, _) in zip(rows, planned(rows, sizes)):
            best = min(max(device_loads(loads, each, sizes.devices)) for each in others)
            repeating += bool(repeats(slots, sizes))
            assert ours * ROUNDING < best if repeats(slots, sizes) else ours == pytest.approx(best)
    assert repeating


def test_the_plan_does_not_depend_on_the_threads(ringside, tmp_path):
    path = write_loads(tmp_path / "loads.csv", skewed_loads(2, 8, 64))
    one, many = (
        ringside.json("experts", path, *Sizes(80, 8, 2, 16).options(), "--threads", n) for n in (1, 5)
    )
    assert one["plan"] == many["plan"]


def test_the_figures_before_and_the_policy_are_stated(ringside, readme):
    plan = ringside.json("experts", readme, "--plan", "--devices", 4)["plan"]
    assert (plan["slots"], plan["policy"]) == (12, "global")
    assert [layer["imbalance_before"] for layer in plan["layers"]] == pytest.approx(
        [1.2778, 1.7855], abs=1e-4
    )
    assert plan["gain"] == pytest.approx(1 - plan["imbalance_after"] / plan["imbalance_before"], abs=1e-5)
    for sizes, policy in (Sizes(16, 4, 2, 8), "hierarchical"), (Sizes(16, 3, 2, 8), "global"):
        answer = ringside.json("experts", readme, *sizes.options())
        assert answer["plan"]["policy"] == policy
        assert ("plan_global_policy" in notes_of(answer)) == (policy == "global")
        text = ringside.run("experts", readme, *sizes.options(), columns=200).stdout
        assert "from {imbalance_before:.3f} to {imbalance_after:.3f}".format(**answer["plan"]) in text
    assert "方案使不均衡度从" in ringside.run("experts", readme, *sizes.options(), "--lang", "zh").stdout


def test_a_layer_without_load_still_gets_its_experts(ringside, tmp_path):
    path, sizes = write_loads(tmp_path / "loads.csv", [README[0], [0] * 12]), Sizes(16, 4, 2, 4)
    answer = ringside.json("experts", path, *sizes.options())
    busy, idle = answer["plan"]["layers"]
    assert (idle["imbalance_after"], answer["plan"]["imbalance_after"]) == (None, busy["imbalance_after"])
    assert set(idle["experts"]) == set(range(12))
    assert keeps_groups_together(idle["experts"], 12, sizes)
    assert not repeats(idle["experts"], sizes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--plan", "give --devices"),
        ("--slots 16", "add --plan"),
        ("--plan --devices 4 --slots 0", "not a whole number from 1"),
        ("--plan --devices 8 --slots 2", "give 16, or more in steps of 8"),
        ("--plan --devices 4 --slots 18", "16 or 20 can"),
        ("--plan --devices 4 --slots 28 --nodes 2 --groups 2", "from 12 to 24"),
        ("--plan --devices 4 --groups 5", "the 12 experts; 4 or 6 would"),
        ("--plan --devices 4 --groups 3 --nodes 3", "the 4 devices; 2 or 4 would"),
    ],
)
def test_impossible_sizes_are_told_what_would_fit(ringside, readme, options, message):
    assert message in ringside.run("experts", readme, *options.split(), code=2, columns=300).stderr


def test_a_plan_needs_the_load_of_every_expert(ringside, data):
    for sample, message in ("mindie-hotspot", "every rank"), ("mindie-deployment", "counts of tokens"):
        assert (
            message
            in ringside.run("experts", data / "experts" / sample, "--plan", code=(1, 2), columns=400).stderr
        )


def table_of(layers):
    return {
        "moe_layer_count": len(layers),
        "layer_list": [
            {
                "layer_id": layer,
                "device_count": len(devices),
                "device_list": [{"device_id": n, "device_expert": own} for n, own in enumerate(devices)],
            }
            for layer, devices in enumerate(layers)
        ],
    }


def test_the_table_is_written_and_read_back(ringside, readme, tmp_path):
    path = tmp_path / "table.json"
    for slots in 24, 16:
        plan = ringside.json("experts", readme, *Sizes(slots, 4, 2, 8).options(), "-o", path)["plan"]
    assert json.loads(path.read_text()) == table_of(
        [by_device(layer["experts"], 8) for layer in plan["layers"]]
    )
    cells = [(cell["rank"], cell["expert"]) for cell in ringside.json("experts", path)["cells"]]
    assert cells == [
        (slot // 2, expert) for layer in plan["layers"] for slot, expert in enumerate(layer["experts"])
    ]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["loads.csv", "table.json"]


def test_the_loads_under_the_table_have_the_stated_imbalance(ringside, tmp_path):
    loads, table = write_loads(tmp_path / "loads.csv", skewed_loads(4, 3, 32)), tmp_path / "table.json"
    for sizes in Sizes(40, 4, 2, 8), Sizes(40, 1, 1, 40):
        plan = ringside.json("experts", loads, *sizes.options(), "-o", table)["plan"]
        read_back = ringside.json("experts", loads, table)["imbalance"]
        assert read_back == pytest.approx(plan["imbalance_after"], rel=1e-4)  # its tokens are whole
        assert read_back < plan["imbalance_before"]


def test_the_expected_table_has_the_form_of_the_real_ones(data):
    for sample in "vllm-ascend", "mindie-deployment":
        real = json.loads(next((data / "experts" / sample).glob("*.json")).read_text())
        layers = [
            [device["device_expert"] for device in layer["device_list"]] for layer in real["layer_list"]
        ]
        assert real == table_of(layers)


def test_a_repeat_is_avoided_where_only_a_search_of_one_node_finds_how(planned):
    sizes = Sizes(48, 2, 2, 16)
    ((slots, _, _),) = planned([[13, 12, 12, 6, 12, 12, 12, 6]], sizes)
    assert not repeats(slots, sizes)


def write_dump(folder, devices):
    """One layer of a MindIE run under this table, with uneven counts."""
    folder.mkdir()
    (folder / "model_gen_config.json").write_text(json.dumps({"num_moe_layers": 1, "num_of_experts": 4}))
    (folder / "decode_global_deployment.json").write_text(json.dumps(table_of([devices]), indent=2))
    for rank, own in enumerate(devices):
        write_loads(folder / f"decode_{rank}.csv", [[100 * rank + 10 * slot for slot in range(len(own))]])
    return folder


def test_sizes_and_the_shared_expert_come_from_the_dump(ringside, tmp_path):
    folder = write_dump(tmp_path / "dump", [[0], [0, 1, 2, 4], [2, 3, 0, 4]])
    plan = ringside.json("experts", folder, "--plan", "-o", tmp_path / "new.json")["plan"]
    assert (plan["slots"], plan["devices"], plan["shared_devices"], plan["shared_slots"]) == (6, 2, 1, True)
    (layer,) = plan["layers"]
    assert plan["imbalance_before"] == layer["imbalance_before"] == pytest.approx(630 / 480)
    assert plan["gain"] == pytest.approx(1 - layer["max_load"] / 630, abs=1e-6)
    assert layer["max_load"] == max(device_loads([320, 110, 320, 210], layer["experts"], 2))
    routed = [[*own, 4] for own in by_device(layer["experts"], 2)]
    assert json.loads((tmp_path / "new.json").read_text()) == table_of([[[0], *routed]])


def test_no_input_is_overwritten(ringside, readme, tmp_path):
    folder = write_dump(tmp_path / "dump", [[0, 1, 2], [2, 3, 0]])
    table = folder / "decode_global_deployment.json"

    def refuses(path, message):
        before = path.read_bytes()
        assert message in ringside.run("experts", folder, "--plan", "-o", path, code=2, columns=400).stderr
        assert path.read_bytes() == before

    refuses(readme, "not an earlier plan")
    refuses(table, "not an earlier plan")
    answer = ringside.json("experts", folder, "--plan", "-o", folder / "new.json")
    assert "among the inputs" in warnings_of(answer)
    (folder / "new.json").replace(table)
    (tmp_path / "link.json").symlink_to(table)
    refuses(tmp_path / "link.json", "one of the inputs")
