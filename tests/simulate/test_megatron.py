"""`ringside groups` against megatron-core's own rank generator, on seeded random sizes."""

import json
import random
from collections import defaultdict

import pytest

CASES = 48
DENSE = {"tp": "tp", "cp": "cp", "dp": "dp", "pp": "pp", "dp_cp": "dp-cp", "mp": "tp-pp", "tp_cp": "tp-cp",
         "tp_dp": "tp-dp", "tp_dp_cp": "tp-dp-cp"}  # fmt: skip
EXPERT = {"ep": "ep", "expert_dp": "dp"}
FOLDED = {**EXPERT, "moe_tp": "tp", "tp_ep": "tp-ep", "tp_ep_pp": "tp-ep-pp"}


def divisor(rng, number):
    return rng.choice([d for d in range(1, number + 1) if number % d == 0])


def draw_case(number):
    """The options for ringside, and for each kind of group the generator's sizes and axes."""
    rng, dp_last, folded = random.Random(number), number % 2, number // 2 % 2
    tp, cp, pp, dp = (rng.randint(1, most) for most in (4, 3, 4, 8))
    name = "tp-cp-pp-ep-dp" if dp_last else "tp-cp-ep-dp-pp"
    order = "tp-cp-ep-pp-dp" if dp_last and folded else name
    sizes = {"tp": tp, "cp": cp, "pp": pp, "dp": dp, "ep": 1, "order": order}
    if folded:
        moe_tp = divisor(rng, tp * cp)
        ep = tp * cp // moe_tp if dp_last else divisor(rng, tp * cp * dp // moe_tp)
        experts = {**sizes, "tp": moe_tp, "cp": 1, "ep": ep, "dp": tp * cp * dp // (moe_tp * ep)}
        more = f",moe_tp={moe_tp},expert_layout=folded"
    else:
        # This version refuses ep beside cp, so the two faster axes pose as one.
        ep = divisor(rng, dp)
        experts, more = {**sizes, "tp": tp * cp, "cp": 1, "ep": ep, "dp": dp // ep}, ""
    questions = {kind: (sizes, axes) for kind, axes in DENSE.items()}
    questions.update({kind: (experts, axes) for kind, axes in (FOLDED if folded else EXPERT).items()})
    return [
        "--strategy",
        f"tp={tp},cp={cp},pp={pp},dp={dp},ep={ep}{more}",
        "--order",
        f"Megatron-LM({name})",
    ], questions


@pytest.fixture(scope="module")
def answers(oracle):
    return oracle("tests/simulate/megatron_groups.py", json.dumps([draw_case(n)[1] for n in range(CASES)]))


def test_random_sizes_give_megatrons_groups(ringside, answers):
    for number, theirs in enumerate(answers):
        options, ours = draw_case(number)[0], defaultdict(list)
        for group in ringside.json("groups", *options)["groups"]:
            ours[group["kind"]].append(group["ranks"])
        assert {kind: sorted(ours[kind]) for kind in theirs} == {
            kind: sorted(groups) for kind, groups in theirs.items()
        }, options
    assert len(answers) == CASES
