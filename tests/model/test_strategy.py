"""Strategies without a profile: their groups, spellings and rules."""

import json

import pytest

from tests.support.programs import EXAMPLE


def implied(ringside, sizes, *options):
    groups = {}
    for group in ringside.json("groups", "--strategy", sizes, *options)["groups"]:
        assert group["cross_host"] is None
        groups.setdefault(group["kind"], []).append(group["ranks"])
    return groups


def test_the_groups_are_those_that_the_frameworks_build(ringside, data):
    cases = json.loads((data / "parallel-groups.json").read_text())
    assert len(cases) == 27
    for case in cases:
        sizes = ",".join(
            f"{key}={value}" for key, value in {**case["sizes"], **case.get("options", {})}.items()
        )
        groups = implied(ringside, sizes, "--order", case["order"])
        assert {kind: groups[kind] for kind in case["groups"]} == case["groups"], case["id"]
        strategy = ringside.json("groups", "--strategy", sizes, "--order", case["order"], "--top", 1)[
            "strategy"
        ]
        assert implied(ringside, strategy["text"], "--order", strategy["order"]) == groups, case["id"]


@pytest.mark.parametrize(
    ("order", "pipeline"),
    [
        ("auto", [0, 4]),
        ("megatron-lm(TP-CP-EP-DP-PP)", [0, 4]),
        ("MindSpeed", [0, 4]),
        ("mindie", [0, 4]),
        ("tp-pp-dp", [0, 2]),
        ("dp-last", [0, 2]),
        ("VLLM", [0, 2]),
    ],
)
def test_orders_have_short_forms(ringside, order, pipeline):
    assert implied(ringside, "tp=2, PP=2,dp=2", "--order", order)["pp"][0] == pipeline


def test_implied_groups_can_be_chosen(ringside):
    sizes = "tp=2,pp=4,dp=2"
    assert implied(ringside, sizes, "--group", "dp", "--ranks", "5,15") == {"dp": [[5, 7], [13, 15]]}
    assert implied(ringside, sizes, "--group", "pp", "--top", 1) == {"pp": [[0, 4, 8, 12]]}
    assert "embd" not in implied(ringside, sizes, "--ranks", 5)
    assert "0, 4, 8, 12" in ringside.run("groups", "--strategy", sizes, "--lang", "zh").stdout


@pytest.mark.parametrize(
    ("sizes", "order", "rule"),
    [
        ("tp=0", "auto", "tp must be a whole number from 1"),
        ("tp=2x", "auto", "tp must be a whole number from 1"),
        ("tp", "auto", "not a list such as"),
        ("", "auto", "not a list such as"),
        ("tp=2,tp=4", "auto", "tp is given twice"),
        ("sp=2", "auto", '"sp" is not one of tp, pp'),
        ("tp=2", "deepspeed", '--order: "deepspeed" is not one of Megatron'),
        ("auto", "vllm", "or sizes as in"),
        ("tp=1048576,cp=1048576,pp=1048576,dp=1048576", "auto", "must be at most 1048576"),
        ("dp=4,ep=3", "auto", "ep (3) must divide dp (4)"),
        ("tp=2,dp=2,ep=4,expert_layout=folded", "auto", "moe_tp x ep (8) must divide tp x cp x dp (4)"),
        ("tp=2,pp=2,dp=2,ep=2,expert_layout=folded", "dp-last", "must equal tp x cp (2)"),
        ("cp=2", "tp-dp-pp", "cp and ep must be 1"),
        ("cp=2,dp=3,ep=4", "mindspeed", "ep (4) must divide cp x dp (6)"),
        ("tp=2,dp=4,ep=2,moe_tp=2", "mindie", "must equal tp x dp (8)"),
        ("cp=2", "vllm", "cp must be 1"),
        ("tp=4,dp=2,ep=2", "vllm", "tp (4) must divide ep (2)"),
        ("tp=2,dp=3,ep=4", "vllm", "ep (4) must divide tp x dp (6)"),
        ("dp=2,expert_layout=folded", "vllm", "expert_layout is for"),
        ("cp=4,cp_algo=ring", "megatron", "are for MindSpeed"),
        ("cp=4,cp_algo=hybird_cp_algo", "auto", "needs a ulysses_degree"),
        ("cp=4,cp_algo=hybrid,ulysses_degree=4", "auto", "ulysses_degree (4) must be less than cp (4)"),
        ("cp=8,cp_algo=hybrid,ulysses_degree=2,cp_window=3", "auto", "must divide cp / ulysses_degree (4)"),
        ("cp=4,cp_window=2", "auto", "cp_window needs cp_algo"),
        ("tp=8,nd1_dim1=3", "auto", "nd1_dim1 (3) must divide tp (8)"),
    ],
)
def test_invalid_sizes_get_their_rule(ringside, sizes, order, rule):
    done = ringside.run("groups", "--strategy", sizes, "--order", order, code=2)
    assert rule in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("sizes", "rule"),
    [
        ("tp=1,pp=2,dp=1", "(2), must cover the profile's 4 ranks"),
        ("tp=3", "(3) must divide the world size (4)"),
    ],
)
def test_the_sizes_must_suit_the_profile(ringside, sizes, rule):
    assert rule in ringside.run("summary", EXAMPLE, "--strategy", sizes, code=2).stderr
