"""Without traces, the link matrix names the peers of sends that the matching can only guess."""

import pytest

JOB = "--no-trace --noise 0 --ranks-per-host 4 --steps 2 --layers 1 --micro-batches 3"


@pytest.mark.parametrize(
    ("options", "senders"),
    [
        ("--strategy dp=12,pp=2 --overlap --fault incast:case=one_group,leaf=3", [3, 7, 11, 19, 23]),
        ("--strategy tp=2,cp=2,dp=2 --fault incast:case=one_group,leaf=1", [1, 5]),
    ],
)
def test_each_recorded_send_is_one_flow(ringside, simulate, options, senders):
    folder, truth = simulate(f"{JOB} {options},uplinks=1,factor=12,senders={','.join(map(str, senders))}")
    topology = "--topology", folder / "topology.csv"
    episodes = ringside.json("incast", folder, *topology)["episodes"]
    assert [episode["senders"] for episode in episodes] == [senders] * len(truth["episodes"])
    flows = ringside.json("incast", folder, *topology, "--episode", episodes[0]["id"])["episode"]["flows"]
    assert sorted(flow["src"] for flow in flows if flow["role"] == "contributor") == senders
    finding = ringside.json("analyze", folder, *topology)["findings"][0]
    assert (finding["kind"], finding["ranks"]) == ("incast", senders)
    assert finding["gain_us"] == pytest.approx(truth["faults"][0]["cost_us"], rel=0.1)


def test_an_all_to_all_of_which_analyze_reads_only_some_tasks_is_no_incast(ringside, simulate):
    folder, _ = simulate(
        "--format ascend-db --seed 602374 --noise 2%,5% --strategy tp=2,ep=4,dp=4 --ranks-per-host 2 "
        "--steps 3 --layers 1 --micro-batches 1 --overlap"
    )
    assert ringside.json("analyze", folder)["findings"] == []
