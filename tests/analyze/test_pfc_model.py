"""The fluid model of PFC, against closed forms, its own invariants and a fixed-step model."""

import json
import math
import random
from itertools import pairwise

import pytest

from tests.support.pfc_steps import step_through
from tests.support.programs import ROOT

SWITCH = "--bandwidth 1.5M --buffer 1.5M --watermark 1M --xon 0.9M --sender 1.3M --sender 1.2M"


def close(expected):
    return pytest.approx(expected, rel=0.005)


def column(rows, key):
    return [row[key] for row in rows]


def named(rows):
    return {row["name"]: row for row in rows}


@pytest.fixture
def play(ringside, tmp_path):
    def run(scenario, *options):
        (tmp_path / "scenario.json").write_text(json.dumps({"version": 1, **scenario}))
        return ringside.json("pfc", tmp_path / "scenario.json", *options)

    return run


def network(rates, paths, **settings):
    """`paths` maps hop names, separated by spaces, to a flow's size."""
    return {
        "hops": [{"name": name, "rate": rate} for name, rate in rates.items()],
        "flows": [{"name": path, "size": size, "path": path.split()} for path, size in paths.items()],
        **settings,
    }


@pytest.mark.parametrize(
    ("options", "peaks", "together", "signals", "first_through"),
    [
        ("--serve priority --no-pfc", [0, 1.2], 1.2, [], 0.867),
        ("--serve priority", [0, 1], 1, [(0.667, "stop", 2), (0.933, "continue", 2)], 0.867),
        ("", [0.65, 0.6], 1.2, [], 1.667),
        (
            "--watermark 0.5M --xon 0.25M",
            [0.5, 0.5],
            1,
            [(0.667, "stop", 1), (0.667, "stop", 2), (1, "continue", 1), (1, "continue", 2)],
            1.667,
        ),
    ],
)
def test_two_servers_at_one_switch(ringside, options, peaks, together, signals, first_through):
    answer = ringside.json("pfc", *SWITCH.split(), *options.split())
    assert answer["time_unit"] == "tick"
    assert [(round(s["time_us"], 3), s["signal"], int(s["hop"][-1])) for s in answer["signals"]] == signals
    assert column(answer["hops"], "peak_bytes") == [*(close(peak * 1e6) for peak in peaks), None]
    assert answer["peak_together_bytes"] == close(together * 1e6)
    assert answer["hops"][1]["over_watermark"] == bool(options)
    assert column(answer["hops"], "risks_loss") == [False] * 3
    assert (round(answer["flows"][0]["finish_us"], 3), round(answer["end_us"], 3)) == (first_through, 1.667)


def assert_cycles(answer, name, first_xoff, pause, run, pauses, peak):
    hop = named(answer["hops"])[name]
    times = [signal["time_us"] for signal in answer["signals"] if signal["hop"] == name]
    spans = [later - earlier for earlier, later in pairwise(times)]
    assert (hop["first_xoff_us"], hop["peak_bytes"], hop["pauses"]) == (
        close(first_xoff),
        close(peak),
        pauses,
    )
    assert spans == close(([pause, run] * pauses)[:-1])
    assert hop["paused_us"] == close(pause * pauses)


@pytest.mark.parametrize(
    ("senders", "delay", "first_xoff", "pause", "run", "pauses", "peak", "finish"),
    [
        (2, 0, 40, 8, 8, 45, 500e3, 800),
        (4, 2, 26.67, 24, 8, 47, 537.5e3, 1600),
        (8, 0, 22.86, 32, 4.57, 83, 500e3, 3200),
    ],
)
def test_equal_senders(ringside, senders, delay, first_xoff, pause, run, pauses, peak, finish):
    answer = ringside.json("pfc", "--sender", f"{senders}x10MB", "--delay", f"{delay}us")
    for sender in range(1, senders + 1):
        assert_cycles(answer, f"sender-{sender}", first_xoff, pause, run, pauses, peak)
    assert column(answer["flows"], "finish_us") == close([finish] * senders)
    assert column(answer["flows"], "delay_us") == close([finish - 400] * senders)
    assert ringside.json("pfc", "--sender", f"{senders}x10MB", "--no-pfc")["end_us"] == close(finish)


@pytest.mark.parametrize(("senders", "peak", "finish"), [("4x0.6MB", 450e3, 96), ("2x1MB", 500e3, 80)])
def test_a_burst_that_at_most_touches_the_watermark_is_absorbed(ringside, senders, peak, finish):
    answer = ringside.json("pfc", "--sender", senders)
    assert (answer["signals"], answer["hops"][0]["first_xoff_us"]) == ([], None)
    assert (answer["hops"][0]["peak_bytes"], answer["end_us"]) == close((peak, finish))


@pytest.mark.parametrize(("senders", "size", "rate"), [(3, 1e9, 12.5), (300, 1e8, 25), (7, 1e12, 50)])
def test_long_messages_follow_the_formulas_in_few_events(ringside, senders, size, rate):
    answer = ringside.json("pfc", "--sender", f"{senders}x{size}", "--sender-rate", f"{rate}GB/s")
    share = 25 / senders
    growth, swing = rate - share, 1e5 + rate * 2000
    pauses = math.ceil((size - rate * 5e5 / growth) / (rate * swing / growth))
    assert column(answer["hops"][:-1], "pauses") == pytest.approx([pauses] * senders, abs=1)
    assert answer["hops"][0]["paused_us"] == close(pauses * swing / share / 1000)
    assert answer["end_us"] == pytest.approx(senders * size / 25e3, rel=1e-8)
    assert answer["events"] < 50 * senders
    assert answer["signals"][-1]["time_us"] <= answer["history_end_us"] <= answer["end_us"]
    assert (
        (answer["history_end_us"] < answer["end_us"])
        == (answer["peak_together_bytes"] is None)
        == (senders > 3)
    )


def test_a_slow_card_pauses_the_switch_and_that_the_sender(ringside):
    answer = ringside.json("pfc", "--sender", "10MB", "--drain", "100Gb/s", "--delay", "0")
    assert_cycles(answer, "egress", 40, 8, 8, 45, 500e3)
    assert (column(answer["hops"], "root"), answer["end_us"]) == (["drain", "drain", None], close(800))


def test_a_victim_gets_a_quarter_of_its_port(play):
    paths = {f"{sender} hot": "1GB" for sender in "abcd"} | {"a idle": "500MB"}
    flows = named(play(network(dict.fromkeys([*"abcd", "hot", "idle"], "25GB/s"), paths))["flows"])
    assert 5e8 / flows["a idle"]["finish_us"] == close(25e3 / 4)
    assert column(flows.values(), "role") == ["contributor"] * 4 + ["victim"]


def test_a_pooled_uplink_pauses_its_senders_half_of_the_time(play):
    rates = {f"{end}{i}": "25GB/s" for end in ("from", "to") for i in range(8)} | {"up": "100GB/s"}
    scenario = network(rates, {f"from{i} up to{i}": "10MB" for i in range(8)}, delay=0)
    scenario["hops"][-1]["cables"] = 4
    answer = play(scenario)
    for i in range(8):
        assert_cycles(answer, f"from{i}", 40, 8, 8, 45, 500e3)
    assert (set(column(answer["hops"], "root")), answer["end_us"]) == ({"up", None}, close(800))


def test_a_pause_spreads_to_a_sender_that_never_uses_the_hot_port(ringside):
    answer = ringside.json("pfc", ROOT / "examples/pfc/spreading.json")
    hops = named(answer["hops"])
    assert (
        hops["leaf1>leaf2"]["first_xoff_us"]
        < hops["a>leaf1"]["first_xoff_us"]
        < hops["b>leaf1"]["first_xoff_us"]
    )
    assert set(column(answer["hops"], "root")) == {"leaf2>hot", None}
    assert column(answer["flows"], "role") == ["contributor"] * 3 + ["victim"]
    unpaused = ringside.json("pfc", ROOT / "examples/pfc/spreading.json", "--no-pfc")
    assert unpaused["flows"][3]["delay_us"] == 0 < answer["flows"][3]["delay_us"]


@pytest.mark.parametrize(("buffer", "at_risk"), [("537.5kB", False), ("537kB", True), (None, None)])
def test_too_little_headroom_risks_loss(ringside, buffer, at_risk):
    answer = ringside.json("pfc", "--sender", "4x10MB", *(["--buffer", buffer] if buffer else []))
    assert answer["hops"][0]["risks_loss"] is at_risk
    assert ("may be lost" in answer["verdict"]) == bool(at_risk)


def test_a_circle_of_pauses_is_a_deadlock(play):
    rates = {f"{kind}{i}": "25GB/s" for kind in ("in", "ring") for i in range(4)}
    paths = {f"in{i} ring{i} ring{(i + 1) % 4} ring{(i + 2) % 4}": "100MB" for i in range(4)}
    answer = play(network(rates, paths))
    assert (answer["deadlocked"], answer["capped"], "Deadlock" in answer["verdict"]) == (True, False, True)
    assert column(answer["flows"], "finish_us") == [None] * 4
    assert {signal["hop"]: signal["signal"] for signal in answer["signals"]} == dict.fromkeys(rates, "stop")
    assert column(play(network(rates, paths), "--no-pfc")["flows"], "delivered_bytes") == close([1e8] * 4)


def test_the_cap_is_reported(ringside):
    answer = ringside.json("pfc", ROOT / "examples/pfc/spreading.json", "--max-events", 50)
    assert (answer["capped"], answer["deadlocked"]) == (True, False)
    assert 50 <= answer["events"] < 60
    assert f"stopped after {answer['events']} events" in answer["verdict"]
    assert column(answer["flows"], "finish_us") == column(answer["flows"], "delay_us") == [None] * 4
    assert 0 < answer["flows"][0]["delivered_bytes"] < 1e7


@pytest.mark.parametrize("xon", ["0", "499999.9999999"])
def test_extreme_watermarks_come_to_an_end(ringside, xon):
    answer = ringside.json("pfc", "--sender", "3x10MB", "--delay", 0, "--xon", xon, "--max-events", 2000)
    assert (answer["capped"] and xon != "0") or answer["end_us"] == close(1200)
    assert not answer["deadlocked"]


def random_scenario(seed, hop_count, flow_count, size, loops=False):
    rng = random.Random(seed)
    hops = [
        {"name": f"h{i}", "rate": rng.uniform(0.5, 2), "cables": rng.choice([1, 1, 1, 2])}
        for i in range(hop_count)
    ]
    flows = []
    for i in range(flow_count):
        path = rng.sample(range(hop_count), rng.randint(2, 4))
        flows.append(
            {
                "name": f"f{i}",
                "size": rng.uniform(0.3, 1) * size,
                "start": rng.choice([0, rng.randint(0, size // 2)]),
                "path": [f"h{hop}" for hop in (path if loops else sorted(path))],
            }
        )
    return {
        "hops": hops,
        "flows": flows,
        "watermark": 1,
        "xon": rng.uniform(0.2, 0.7),
        "delay": rng.choice([0, 0.2, 0.5]),
        "serve": rng.choice(["fair", "fair", "priority"]),
    }


@pytest.mark.parametrize("seed", range(40))
def test_bytes_are_conserved(play, seed):
    scenario = random_scenario(seed, 8, 10, 100, loops=seed % 2)
    answer = play(scenario, "--max-events", 150 if seed % 5 == 0 else 20000)
    left = {corner["hop"]: corner["bytes"] for corner in answer["backlogs"]}
    hops, flows = named(answer["hops"]), answer["flows"]
    if not answer["capped"] and not answer["deadlocked"]:
        assert column(flows, "delivered_bytes") == pytest.approx(column(scenario["flows"], "size"), abs=1e-4)
        assert max(left.values()) == 0
    for name, hop in hops.items():
        passing = [
            flow for flow, given in zip(flows, scenario["flows"], strict=True) if name in given["path"]
        ]
        delivered, sent = sum(column(passing, "delivered_bytes")), sum(column(passing, "bytes"))
        assert delivered + left.get(name, 0) - 1e-4 <= hop["carried_bytes"] <= sent + 1e-4
        assert hop["carried_bytes"] <= hop["rate"] * (answer["end_us"] - hop["paused_us"]) + 1e-3
        assert (hop["peak_bytes"] or 0) <= hop["cables"] + hop["rate"] * scenario["delay"] + 1e-3
    # A byte that has crossed k hops is counted k times, and a byte in a switch has crossed 1 to 3.
    crossings = sum(
        f["delivered_bytes"] * len(g["path"]) for f, g in zip(flows, scenario["flows"], strict=True)
    )
    on_the_way = sum(column(hops.values(), "carried_bytes")) - crossings
    assert sum(left.values()) - 1e-3 <= on_the_way <= 3 * sum(left.values()) + 1e-3
    assert column(answer["signals"], "time_us") == sorted(column(answer["signals"], "time_us"))


def figures_in_steps(scenario, dt, end):
    hops, finish = step_through(scenario, dt)
    return pytest.approx(finish, abs=0.02 * end), [
        {
            "first_xoff_us": pytest.approx(hop.first_xoff, abs=0.02 * end),
            "peak_bytes": pytest.approx(hop.peak, abs=0.1) if hop.charged else None,
            "pauses": pytest.approx(hop.pauses, abs=1, rel=0.1),
            "paused_us": pytest.approx(hop.paused, abs=0.05 * end),
        }
        for hop in hops
    ]


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(s, marks=pytest.mark.full) for s in range(12, 100))]
)
def test_a_fixed_step_model_agrees(play, seed):
    scenario = random_scenario(seed, 5, 4, 16)
    answer = play(scenario)
    keys = "first_xoff_us", "peak_bytes", "pauses", "paused_us"
    ours = column(answer["flows"], "finish_us"), [{key: hop[key] for key in keys} for hop in answer["hops"]]
    # A counter that barely reaches a watermark magnifies the error of a step, so some need finer ones.
    for dt in 0.01, 0.002, 0.00003:
        if ours == (theirs := figures_in_steps(scenario, dt, answer["end_us"])):
            break
    assert ours == theirs
