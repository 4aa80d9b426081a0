"""A brute-force PFC model, as an oracle: it moves bytes in small fixed steps, and knows no rates or events.

It takes a scenario in ticks, whose paths pass the hops in the order in which they are listed.
"""

from collections import defaultdict, deque
from dataclasses import dataclass, field


@dataclass
class Hop:
    peak: float = 0
    paused: float = 0
    pauses: int = 0
    first_xoff: float | None = None
    is_over: bool = False
    is_paused: bool = False
    waiting: dict = field(default_factory=lambda: defaultdict(list))  # by ingress: (flow, step)
    charged: list = field(default_factory=list)


def deal(room, wants, weights):
    """Max-min shares: the most modest is served first."""
    shares, weight = [0] * len(wants), sum(weights)
    for i in sorted(range(len(wants)), key=lambda i: wants[i] / weights[i]):
        shares[i] = min(wants[i], room * weights[i] / weight)
        room, weight = room - shares[i], weight - weights[i]
    return shares


def deal_in_order(room, wants, _):
    return [max(0, min(want, room - sum(wants[:i]))) for i, want in enumerate(wants)]


def step_through(scenario, dt):
    """Gives the hops, and each flow's finish."""
    flows, listed = scenario["flows"], scenario["hops"]
    index = {hop["name"]: i for i, hop in enumerate(listed)}
    cables = [hop.get("cables", 1) for hop in listed] + [1]  # senders are one more ingress, the last
    hops = [Hop() for _ in listed]
    held = [[0.0] * (len(flow["path"]) + 1) for flow in flows]
    for f, flow in enumerate(flows):
        path = [index[name] for name in flow["path"]]
        for step, hop in enumerate(path):
            hops[hop].waiting[path[step - 1] if step else len(listed)].append((f, step))
            if step:
                hops[path[step - 1]].charged.append((f, step))
    among_ingresses = deal_in_order if scenario["serve"] == "priority" else deal
    finish, on_the_way, tick = [None] * len(flows), deque(), 0
    while None in finish:
        for f, flow in enumerate(flows):
            if round(flow["start"] / dt) == tick:
                held[f][0] = flow["size"]
        while on_the_way and on_the_way[0][0] <= tick:
            _, hop, stops = on_the_way.popleft()
            hop.is_paused = stops
            hop.pauses += stops
        tick += 1
        for hop, given in zip(hops, listed, strict=True):
            if hop.is_paused:
                hop.paused += dt
                continue
            ingresses = sorted(hop.waiting)
            wants = [[held[f][step] for f, step in hop.waiting[i]] for i in ingresses]
            shares = among_ingresses(given["rate"] * dt, [*map(sum, wants)], [cables[i] for i in ingresses])
            for ingress, want, share in zip(ingresses, wants, shares, strict=True):
                parts = deal(share, want, [1] * len(want)) if len(want) > 1 else [share]
                for (f, step), part in zip(hop.waiting[ingress], parts, strict=True):
                    held[f][step] -= part
                    held[f][step + 1] += part
        for hop, count in zip(hops, cables, strict=False):
            counter = sum(held[f][step] for f, step in hop.charged)
            hop.peak = max(hop.peak, counter)
            if (
                counter <= scenario["xon"] * count
                if hop.is_over
                else counter >= scenario["watermark"] * count
            ):
                hop.is_over = not hop.is_over
                hop.first_xoff = hop.first_xoff or tick * dt
                on_the_way.append((tick + round(scenario["delay"] / dt), hop, hop.is_over))
        for f, flow in enumerate(flows):
            if finish[f] is None and held[f][-1] >= flow["size"] * (1 - 1e-9):
                finish[f] = tick * dt
    return hops, finish
