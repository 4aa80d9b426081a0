"""The layout and the grid, against a computation from the coordinates."""

import itertools
from collections import defaultdict

import pytest

from tests.support.kineto import plain

SIZES = {"pp": 4, "tp": 4, "cp": 4, "dp": 8}
ORDERS = {"pp-last": ("pp", "dp", "cp", "tp"), "dp-last": ("dp", "pp", "cp", "tp")}  # the slowest axis first
SPREAD = ("computing_us", "communication_us", "free_us")


@pytest.fixture(scope="module")
def example(shared_job):
    """512 ranks, less one rank and one whole stage of a replica."""
    return shared_job("--strategy pp=4,tp=4,cp=4,dp=8 --steps 1 --layers 1 --no-trace --omit-ranks 7,144-159")


def places(order, kept=tuple(SIZES)):
    """The coordinates of each cell, by its index."""
    ranges = [range(SIZES[axis] if axis in kept else 1) for axis in ORDERS[order]]
    return [dict(zip(ORDERS[order], place)) for place in itertools.product(*ranges)]


def reduce(reduction, by_stage):
    values = [value for stage in by_stage.values() for value in stage]
    if not values or (reduction == "sum_of_max" and len(by_stage) < SIZES["pp"]):
        return None
    return {
        "own": values[0],
        "max": max(values),
        "min": min(values),
        "range": max(values) - min(values),
        "sum_of_max": sum(max(stage) for stage in by_stage.values()),
    }[reduction]


@pytest.mark.parametrize("order", ORDERS)
def test_every_view(serve, example, order):
    server = serve(example, "--order", order)
    answer, ranks = server.ask("figures"), places(order)
    collapsed = {f"{figure}.{how}" for figure in (*SPREAD, "total_us") for how in ("max", "min", "range")}
    collapsed |= {"comm_not_overlapped_us.max", "comm_not_overlapped_us.min"}
    keys = {
        "dp": {f"{figure}.sum_of_max" for figure in (*SPREAD, "comm_not_overlapped_us")},
        "dp-pp": collapsed,
        "dp-pp-cp": collapsed,
        "dp-pp-cp-tp": set(answer["figures"]),
    }
    for view, expected_keys in keys.items():
        grid, kept = server.ask("grid", view=view), view.split("-")
        cells = places(order, kept)
        tp, cp, pp = (SIZES[axis] if axis in kept else 1 for axis in ("tp", "cp", "pp"))
        assert (grid["rows"], grid["columns"]) == (pp, tp * cp * SIZES["dp"])
        assert grid["cells"]["row"] == [cell["pp"] for cell in cells]
        assert grid["cells"]["column"] == [cell["tp"] + tp * (cell["cp"] + cp * cell["dp"]) for cell in cells]
        cell_of_rank = [
            cells.index({axis: at * (axis in kept) for axis, at in rank.items()}) for rank in ranks
        ]
        assert grid["cell_of_rank"] == cell_of_rank
        assert {metric["key"] for metric in grid["metrics"]} == expected_keys
        for metric in grid["metrics"]:
            members = [defaultdict(list) for _ in cells]
            for rank, value in zip(answer["ranks"], answer["figures"][metric["figure"]]):
                if value is not None:
                    members[cell_of_rank[rank]][ranks[rank]["pp"]].append(value)
            expected = [reduce(metric["reduction"], by_stage) for by_stage in members]
            assert metric["values"] == pytest.approx(expected, abs=1e-6)
            assert None in expected
    if order == "pp-last":
        assert (grid["cells"]["row"][300], grid["cells"]["column"][300]) == (2, 44)

    layout = server.ask("layout")
    assert layout["world_size"] == 512
    assert set(layout["groups"]) == set(SIZES)
    for axis in SIZES:
        assert layout["coordinates"][axis] == [rank[axis] for rank in ranks]
        assert layout["groups"][axis] == [ranks.index({**rank, axis: 0}) for rank in ranks]


@pytest.mark.parametrize(
    ("sizes", "order"),
    [
        ("tp=2,pp=2,dp=4,ep=2,expert_layout=nested", "megatron"),
        ("tp=4,dp=4,ep=8,moe_tp=2", "mindie"),
        ("tp=2,dp=8,ep=8", "vllm"),
    ],
)
def test_expert_groups_are_those_of_the_command_line(serve, ringside, job, sizes, order):
    options = ("--strategy", sizes, "--order", order)
    layout, expected = serve(job, *options).ask("layout"), defaultdict(lambda: [None] * 16)
    for group in ringside.json("groups", *options)["groups"]:
        if group["kind"] in layout["coordinates"] and len(group["ranks"]) > 1:
            for position, rank in enumerate(group["ranks"]):
                expected[group["kind"]][rank] = group["ranks"][0]
                assert group["kind"] == "dp" or layout["coordinates"][group["kind"]][rank] == position
    assert "ep" in expected
    assert layout["groups"] == expected


def test_without_a_strategy_the_ranks_stand_in_a_row(serve, tmp_path):
    for rank in (0, 3):
        plain(rank, 8, computing=100 + rank).write(tmp_path / "job" / f"{rank}.json")
    server = serve(tmp_path / "job")
    assert (server.ask("info")["strategy"], server.ask("info")["recorded"]) == (None, None)
    layout, grid = server.ask("layout"), server.ask("grid", view="dp-pp-cp-tp")
    assert (layout["world_size"], layout["coordinates"], layout["groups"]) == (4, {}, {})
    assert (grid["rows"], grid["columns"], grid["cells"]["column"]) == (1, 4, [0, 1, 2, 3])
    assert {metric["key"]: metric["values"] for metric in grid["metrics"]}["computing_us"] == [
        100,
        None,
        None,
        103,
    ]
    assert "needs a strategy" in server.ask("grid", status=400, view="dp-pp")["error"]
