"""The sweep against a model that moves in fixed steps, and against clocks that are set wrong."""

import random
from collections import Counter, defaultdict

import pytest

from tests.support.traffic import MB_PER_US, Traffic

WORLD, PER_LEAF, UPLINKS = 8, 4, 2
TICK = 2  # us


def random_flows(seed):
    """(start, sender, receiver, MB). Starts and sizes are so coarse that no overlap passes for jitter."""
    rng = random.Random(seed)
    pairs = rng.sample([(a, b) for a in range(WORLD) for b in range(a)], 14)
    return [(1000 + 600 * rng.randrange(8), *rng.sample(pair, 2), 15 * rng.randint(1, 3)) for pair in pairs]


def job_of(flows):
    job = Traffic(WORLD)
    for start, sender, receiver, mb in flows:
        job.send(sender, receiver, mb, start, 12_000)
    return job


def route(sender, receiver):
    """Links as (name, cables)."""
    here, there = sender // PER_LEAF, receiver // PER_LEAF
    between = [(f"leaf{here}", UPLINKS), (f"spine to {there}", UPLINKS)] if here != there else []
    return [(f"from {sender}", 1), *between, (receiver, 1)]


def step_by_step(flows):
    """For each link that had a backlog: its peak load, its peak backlog, and for how long it had one."""
    left = {flow: flow[3] for flow in flows}
    backlog, peak_load, peak_backlog, lasted = (defaultdict(float) for _ in range(4))
    now = 1000
    while left or any(backlog.values()):
        sending = [flow for flow in left if flow[0] <= now]
        shares = Counter(flow[1] for flow in sending)
        arriving = defaultdict(Counter)
        for flow in sending:
            links = route(flow[1], flow[2])
            for ingress, link in zip(links, links[1:]):
                arriving[link][ingress] += 1 / shares[flow[1]]
            left[flow] -= MB_PER_US * TICK / shares[flow[1]]
            if left[flow] < 1e-6:
                del left[flow]
        for link in {*arriving, *backlog}:
            ports = sum(min(rate, cables) for (_, cables), rate in arriving[link].items())
            lasted[link] += TICK * (backlog[link] > 0)
            backlog[link] += (ports - link[1]) * MB_PER_US * TICK
            backlog[link] *= backlog[link] > 1e-6
            peak_load[link] = max(peak_load[link], ports / link[1])
            peak_backlog[link] = max(peak_backlog[link], backlog[link])
        now += TICK
    return {link[0]: (peak_load[link], mb, lasted[link]) for link, mb in peak_backlog.items() if mb > 0.2}


def check_against_fixed_steps(ringside, folder, seed):
    flows = random_flows(seed)
    job = job_of(flows)
    cables = job.cables(folder / "cables.csv", PER_LEAF, UPLINKS)
    document = ringside.json("incast", job.write(folder / "job"), "--topology", cables)
    assert document["flows"]["bytes"] == sum(flow[3] for flow in flows) * 1e6
    by_target = defaultdict(list)
    for episode in document["episodes"]:
        by_target[episode["target"]].append(episode)
    expected = step_by_step(flows)
    assert by_target.keys() == expected.keys()
    for target, episodes in by_target.items():
        load, mb, lasted = expected[target]
        assert max(episode["load"] for episode in episodes) == pytest.approx(load, abs=1e-4)
        assert max(episode["backlog_bytes"] for episode in episodes) / 1e6 == pytest.approx(mb, abs=0.2)
        assert sum(episode["duration_us"] for episode in episodes) == pytest.approx(lasted, abs=8 * TICK)
    return len(expected)


def test_the_sweep_agrees_with_fixed_steps(ringside, tmp_path):
    assert sum(check_against_fixed_steps(ringside, tmp_path, seed) for seed in range(4)) > 8


@pytest.mark.full
def test_the_sweep_agrees_with_fixed_steps_on_many_jobs(ringside, tmp_path):
    assert sum(check_against_fixed_steps(ringside, tmp_path, seed) for seed in range(4, 150)) > 300


def test_a_port_with_many_flows_offers_all_their_bytes(ringside, tmp_path):
    """Beyond 16 flows at once, their rates are averaged."""
    job = Traffic(42).send(41, 1, 400, 1000)
    for receiver in range(1, 41):
        job.send(0, receiver, 5 if receiver == 1 else 1 + receiver / 10, 1000 + receiver)
    episodes = ringside.json("incast", job.write(tmp_path))["episodes"]
    assert [(e["senders"], e["backlog_bytes"]) for e in episodes] == [([0, 41], pytest.approx(5e6, rel=1e-3))]


@pytest.mark.parametrize("seed", range(3))
def test_shifting_a_clock_changes_no_grade(ringside, tmp_path, seed):
    rng = random.Random(seed)
    job = job_of(random_flows(seed)).send(1, 0, 0.6, 20_000, 48).send(2, 0, 0.6, 20_000, 48)
    cables = job.cables(tmp_path / "cables.csv", PER_LEAF, UPLINKS)

    def grades(name, clocks):
        document = ringside.json("incast", job.write(tmp_path / name, clocks), "--topology", cables, "--all")
        keys = "case", "target", "senders", "grade", "uncertain", "start_us", "backlog_bytes"
        return [[episode[key] for key in keys] for episode in document["episodes"]]

    true = grades("true", {})
    assert {"harmless", "absorbed", "pfc_likely"} == {row[3] for row in true}
    assert (
        grades("shifted", {host: rng.choice([-1, 1]) * 10 ** rng.randint(1, 6) for host in range(3)}) == true
    )
