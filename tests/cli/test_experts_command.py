import random
import re
from collections import Counter
from statistics import mean

import pytest

from tests.support.expert_dumps import csv_text, grid, put, put_dump, put_table
from tests.support.programs import EXAMPLE, assert_golden

# The example of DeepSeek's EPLB.
LOADS = [
    [90, 132, 40, 61, 104, 165, 39, 4, 73, 56, 183, 86],
    [20, 107, 104, 64, 19, 197, 187, 157, 172, 86, 16, 27],
]


def test_experts_dealt_out_in_order(ringside, tmp_path):
    path = put(tmp_path / "load.csv", csv_text(LOADS))
    answer = ringside.json("experts", path, "--devices", 4)
    assert [round(layer["imbalance"], 4) for layer in answer["layers"]] == [1.2778, 1.7855]
    assert answer["imbalance"] == pytest.approx((330 + 516) / (258.25 + 289))
    assert answer["plan"] is None
    assert ringside.json("experts", path)["imbalance"] is None
    assert "--devices N" in ringside.run("experts", path).stdout


@pytest.mark.parametrize("seed", range(5))
def test_figures_follow_their_definitions(ringside, tmp_path, seed):
    rng, ranks, layers = random.Random(seed), range(3 + seed), range(4)
    table = [[rng.choices(range(9), k=2 + rank % 3) for rank in ranks] for _ in layers]
    counts = [
        [[rng.randrange(10**6) * (layer != 2) for _ in ids] for ids in table[layer]] for layer in layers
    ]
    put_dump(tmp_path, {rank: [[layer[rank] for layer in counts]] for rank in ranks})
    answer = ringside.json("experts", tmp_path, put_table(tmp_path / "t.json", table), "--top", "all")[
        "maps"
    ][0]

    loads = [list(map(sum, layer)) for layer in counts]
    assert answer["imbalance"] == pytest.approx(sum(map(max, loads)) / sum(map(mean, loads)))
    expected = [max(layer) / mean(layer) if any(layer) else None for layer in loads]
    assert [layer["imbalance"] for layer in answer["layers"]] == pytest.approx(expected)
    devices = Counter({rank: sum(layer[rank] for layer in loads) for rank in ranks})
    assert [(each["rank"], each["visits"]) for each in answer["hottest_devices"]] == devices.most_common()
    heat = Counter()
    for layer in 0, 1, 3:
        tokens = Counter()
        for ids, own in zip(table[layer], counts[layer], strict=True):
            for expert, count in zip(ids, own, strict=True):
                tokens[expert] += count
        heat.update({(layer, expert): count / mean(tokens.values()) for expert, count in tokens.items()})
    assert [(each["layer"], each["expert"]) for each in answer["hottest_experts"]] == list(
        dict(heat.most_common())
    )


@pytest.fixture
def both(tmp_path):
    before = {rank: [[layer[6 * rank :][:6] for layer in LOADS]] for rank in range(2)}
    after = {rank: [[layer[rank::2] for layer in LOADS]] for rank in range(2)}
    put_dump(tmp_path / "before", before)
    put_dump(tmp_path / "before", {0: [[[9, 0], [1, 1]]], 1: [[[1, 0], [1, 1]]]}, "prefill")
    put_table(
        put_dump(tmp_path / "after", after) / "t.json", [[[0, 2, 4, 6, 8, 10], [1, 3, 5, 7, 9, 11]]] * 2
    )
    return [tmp_path / "before", "--balanced", tmp_path / "after"]


def test_before_and_after(ringside, both):
    answer = ringside.json("experts", *both)
    maps = [(each["version"], each["stage"]) for each in answer["maps"]]
    assert maps == [("unbalanced", "decode"), ("unbalanced", "prefill"), ("balanced", "decode")]
    (change,) = answer["balancing"]
    assert change["imbalance_before"] == answer["imbalance"] == pytest.approx((592 + 645) / 1094.5)
    assert change["imbalance_after"] == pytest.approx((529 + 638) / 1094.5)
    assert grid(ringside.json("experts", *both, "--stage", "prefill")) == [[9, 0, 1, 0], [1, 1, 1, 1]]
    assert_golden("experts", ringside.run("experts", *both, "--dense", 0, "--top", 2).stdout)


def test_chinese_leaves_no_english(ringside, both):
    text = ringside.run("experts", *both, "--lang", "zh").stdout
    assert set(re.findall("[a-z]{3,}", text)) == {"prefill", "decode", "top", "all", "ringside", "serve"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--layers 2 --dense 0", "Give at least 3"),
        ("--layers 4 --dense 4", "dense layer 4 is not one of the 4"),
        ("--layers 1025", "1024"),
        ("--experts 11", "Give at least 12"),
        ("--devices 13", "too many for the 12 columns"),
        ("--stage prefill", "no prefill data, only decode"),
        ("--stage both", "not one of prefill, decode"),
    ],
)
def test_options_that_do_not_fit(ringside, tmp_path, options, message):
    path = put(tmp_path / "decode.csv", csv_text(LOADS))
    done = ringside.run("experts", path, *options.split(), code=2)
    assert (message in done.stderr, done.stdout) == (True, "")


def test_paths_without_expert_load(ringside, tmp_path):
    assert "Looked for MindIE's" in ringside.run("experts", tmp_path, code=1).stderr
    assert "No such file" in ringside.run("experts", tmp_path / "none", code=1).stderr
    path = put(tmp_path / "load.csv", csv_text(LOADS))
    assert "--balanced: no expert load" in ringside.run("experts", path, "--balanced", EXAMPLE, code=1).stderr
    assert "shows no MoE layers" in ringside.run("experts", EXAMPLE, code=1).stderr


def test_a_profile_alone_and_beside_a_dump(ringside, simulate, tmp_path):
    job, _ = simulate("--strategy ep=4,dp=4 --steps 2 --fault expert_imbalance:ep_rank=2,factor=2")
    (spots,) = ringside.json("experts", job)["maps"]
    assert (spots["version"], spots["unit"], spots["hottest_devices"][0]["rank"]) == ("profiling", "us", 2)
    assert spots["imbalance"] > 1.3
    assert "Stretch" in spots["headline"]
    answer = ringside.json("experts", job, put(tmp_path / "load.csv", csv_text(LOADS)))
    assert ([each["version"] for each in answer["maps"]], answer["warnings"]) == (
        ["unbalanced", "profiling"],
        [],
    )
