"""`ringside incast` on jobs that are worked out by hand. A port carries 10 MB in 400 us."""

import random
import re

import pytest

from bench.incast import write_job
from tests.support.ascend import Capture, Work
from tests.support.programs import notes_of
from tests.support.rdma import FORMS, payload
from tests.support.traffic import STEP, Traffic


def many_to_one(senders, mb, world=None, duration=None, **options):
    job = Traffic(world or senders + 1, **options)
    for sender in range(1, senders + 1):
        job.send(sender, 0, mb, 1000, duration or senders * mb * 40)
    return job


def across_leaves(one_group):
    """Eight cards of one leaf send to the eight of another, and take twice their ports' time."""
    job = Traffic(16)
    for sender in range(8):
        job.send(sender, sender + 8, 10, 1000, 800, group="0" if one_group else None)
    return job


def only(document):
    (episode,) = document["episodes"]
    return episode


def fields(episode, *names):
    return tuple(episode[name] for name in names)


@pytest.mark.parametrize("senders", [2, 4, 8])
def test_many_senders_to_one_card(ringside, tmp_path, senders):
    document = ringside.json("incast", many_to_one(senders, 10).write(tmp_path))
    episode = only(document)
    assert fields(episode, "case", "target", "grade", "uncertain") == ("npu_incast", 0, "pfc_likely", False)
    assert episode["senders"] == list(range(1, senders + 1))
    assert episode["groups"] == [f"0_{sender}" for sender in episode["senders"]]
    assert episode["group_labels"][-1].endswith(f" [0, {episode['senders'][-1]}]")
    assert fields(episode, "operations", "quality", "victims") == (["send"], "modelled", [])
    assert fields(episode, "start_us", "duration_us", "load", "backlog_bytes") == pytest.approx(
        (1000, senders * 400, senders, (senders - 1) * 10e6)
    )
    # A sender is done when all but its last 0.4 to 0.55 MB are through, and it has sent for 400 us of that.
    assert senders * 378 - 400 <= episode["pause_us"] <= senders * 400 - 400
    assert "uplinks_unchecked" in notes_of(document)


def test_a_small_burst_is_absorbed_unless_xoff_is_lower(ringside, tmp_path):
    folder = many_to_one(4, 0.6).write(tmp_path)
    episode = only(ringside.json("incast", folder))
    assert fields(episode, "grade", "pause_us", "ingress_bytes") == ("absorbed", 0, 450_000)
    assert fields(episode, "grade_at_quarter_xoff", "grade_at_fourfold_xoff") == ("pfc_likely", "absorbed")
    assert "changes at 450.0 kB" in ringside.run("incast", folder).stdout
    lower = only(ringside.json("incast", folder, "--xoff", "200K", "--xon", "100K"))
    assert lower["grade"] == "pfc_likely"
    assert lower["pause_us"] > 0


@pytest.mark.parametrize(("one_group", "case"), [(True, "switch_one_group"), (False, "switch_multi_group")])
def test_an_uplink_with_twice_its_load(ringside, tmp_path, one_group, case):
    job = across_leaves(one_group)
    folder = job.write(tmp_path / "job")
    document = ringside.json("incast", folder, "--topology", job.cables(tmp_path / "4.csv", 8, 4))
    episode = only(document)
    assert fields(episode, "case", "target", "grade", "load") == (case, "leaf0", "pfc_likely", 2)
    assert (episode["senders"], episode["receivers"]) == (list(range(8)), list(range(8, 16)))
    assert episode["duration_us"] == pytest.approx(800)
    assert "uplinks_unchecked" not in notes_of(document)

    narrow = ringside.json("incast", folder, "--topology", job.cables(tmp_path / "2.csv", 8, 2))
    assert "faster_than_link" in notes_of(narrow) - notes_of(document)
    wide = ringside.json("incast", folder, "--topology", job.cables(tmp_path / "8.csv", 8, 8))
    assert not wide["episodes"]
    assert wide["harmless_count"] == 3
    unknown = ringside.json("incast", folder, "--topology", job.cables(tmp_path / "none.csv", 8))
    assert not unknown["episodes"]
    assert "uplinks_unchecked" in notes_of(unknown)


def test_the_chance_of_a_hash_collision(ringside, tmp_path):
    job = Traffic(8)
    for sender in range(4):
        job.send(sender, sender + 4, 10, 1000)
    cables = job.cables(tmp_path / "cables.csv", 4, 8)
    notes = ringside.json("incast", job.write(tmp_path / "job"), "--topology", cables)["notes"]
    (message,) = (note["message"] for note in notes if note["kind"] == "ecmp_collisions")
    assert "4 flows at once on the 8 uplinks" in message
    assert "59%" in message


def test_a_victim_and_the_detail(ringside, tmp_path):
    folder = many_to_one(4, 10, world=8).send(1, 5, 10, 1000, 1600).send(6, 7, 10, 1000).write(tmp_path)
    listed = only(ringside.json("incast", folder))
    assert fields(listed, "senders", "victims", "load") == ([1, 2, 3, 4], [5], 3.5)
    episode = ringside.json("incast", folder, "--episode", listed["id"])["episode"]
    assert listed.items() <= episode.items()
    assert episode["offered"] == [[1000, 87.5], [1400, 12.5], [1800, 0], [2600, 0]]
    roles = {(flow["src"], flow["dst"]): flow["role"] for flow in episode["flows"]}
    assert roles == {**{(sender, 0): "contributor" for sender in range(1, 5)}, (1, 5): "victim"}
    assert all(flow["delay_us"] > 500 for flow in episode["flows"])
    assert len(episode["queues"]) == 4
    for queue in episode["queues"]:
        assert sum(end - start for start, end in queue["pauses"]) == pytest.approx(
            queue["paused_us"], abs=0.1
        )
        assert max(depth for _, depth in queue["points"]) == queue["peak_bytes"] > episode["xoff_bytes"]
    assert {lane["rank"] for lane in episode["lanes"]} == set(range(6))


def test_single_packets_are_neither_an_overload_nor_senders(ringside, tmp_path):
    job = many_to_one(2, 10, world=5).send(3, 0, 0.001, 1100, 5)
    job.send(3, 0, 0.001, 5000, 5).send(4, 0, 0.001, 5000, 5)
    assert only(ringside.json("incast", job.write(tmp_path)))["senders"] == [1, 2]


def test_flows_that_left_the_link_idle_are_uncertain(ringside, tmp_path):
    episode = only(ringside.json("incast", many_to_one(2, 10, duration=4000).write(tmp_path)))
    assert fields(episode, "uncertain", "observed_fill") == (True, pytest.approx(0.2))
    assert "20%" in episode["doubt"]


@pytest.mark.parametrize(("mb", "uncertain"), [(0.6, True), (10, False)])
def test_an_overlap_within_the_clocks_error_is_uncertain(ringside, tmp_path, mb, uncertain):
    job, rng = many_to_one(2, mb, barriers=0), random.Random(1)
    for number in range(40):
        job.collective("barrier", [0, 1, 2], 0, 5000 + number * 500, 100, lambda: rng.uniform(0, 60))
    episode = only(ringside.json("incast", job.write(tmp_path)))
    assert episode["uncertain"] == uncertain == ("clocks" in (episode["doubt"] or ""))


def ring(rng):
    job = Traffic(32, per_host=8)
    for number in range(8):
        job.collective(
            "allreduce", [0, 8, 16, 24], 20, 1000 + number * 1300, 1200, lambda: rng.uniform(0, 60)
        )
    return job


def even_all_to_all(rng):
    job = Traffic(8)
    for number, mb in enumerate([4, 4, 80, 80]):
        job.collective("all_to_all", range(8), mb, 1000 + number * 3000, mb * 35, lambda: rng.uniform(0, 60))
    return job


def rounds_of_sends(rng):
    """An even all-to-all as a profile of tasks shows it, with each member on its own time."""
    job = Traffic(6)
    for sender in range(6):
        late = rng.uniform(0, 60)
        for turn in range(1, 6):
            job.send(sender, (sender + turn) % 6, 10, 600 + late + turn * 400)
    return job


def waiting_together(_):
    return Traffic(3).send(1, 0, 10, 5000, posted=1000).send(2, 0, 10, 9000, posted=1001)


def touching_beside_another_flow(_):
    """Equal shares of the port would let the first end at 1800, but it was seen to end at 1400."""
    return Traffic(4).send(1, 0, 10, 1000).send(1, 3, 10, 1000, 800).send(2, 0, 10, 1400)


def touching(_):
    return Traffic(3).send(1, 0, 10, 1000).send(2, 0, 10, 1400)


@pytest.mark.parametrize(
    ("make", "overlaps"),
    [
        (ring, True),
        (even_all_to_all, True),
        (rounds_of_sends, True),
        (waiting_together, False),
        (touching, False),
        (touching_beside_another_flow, True),
    ],
)
def test_what_must_stay_quiet(ringside, tmp_path, make, overlaps):
    folder = make(random.Random(7)).write(tmp_path)
    plain, everything = ringside.json("incast", folder), ringside.json("incast", folder, "--all")
    assert plain["flows"]["count"]
    assert plain["episodes"] == plain["series"] == plain["hops"] == []
    assert plain["verdict"] == "No port was offered more than it can carry."
    assert plain["harmless_count"] == len(everything["episodes"])
    assert {episode["grade"] for episode in everything["episodes"]} == ({"harmless"} if overlaps else set())


def measured_all_to_all(folder, mb_to, late):
    """Six members send a block to each other in turn, each beginning `late` by so many microseconds."""
    for rank in range(6):
        capture, now, tasks = Capture(rank, {1: (0, 10**8)}, host=rank), 10**6 + late[rank] * 1000, []
        capture.groups["experts"] = "exp", list(range(6))
        for turn in range(1, 6):
            peer = (rank + turn) % 6
            size = round(mb_to(peer) * 1e6)
            tasks += payload(now, size // 25, peer, size, plane=turn)
            now += size // 25
        capture.work += [
            Work("MatMul", 1, 0, 10**6),
            Work("alltoall", 1, 10**6, 10**7, group="experts", tasks=tasks),
        ]
        capture.write(folder / f"rank{rank}", "metadata", *FORMS["trace"])
    return folder


@pytest.mark.parametrize("mb", [0.5, 10])
def test_members_that_differ_by_jitter_overload_nothing(ringside, tmp_path, mb):
    folder = measured_all_to_all(tmp_path, lambda _: mb, [0, 70, 20, 45, 5, 60])
    document = ringside.json("incast", folder)
    assert (document["flows"]["measured"], document["episodes"]) == (30, [])


def test_a_member_that_is_a_round_late_meets_the_next_sender(ringside, tmp_path):
    episodes = ringside.json("incast", measured_all_to_all(tmp_path, lambda _: 10, [400, *[0] * 5]))[
        "episodes"
    ]
    assert [fields(episode, "target", "senders", "grade", "quality") for episode in episodes] == [
        (target, [0, 5], "pfc_likely", "measured") for target in range(1, 5)
    ]


def test_a_small_but_uneven_all_to_all_is_not_taken_for_jitter(ringside, tmp_path):
    folder = measured_all_to_all(tmp_path, lambda peer: 0.1 if peer else 0.6, [0] * 6)
    assert fields(only(ringside.json("incast", folder)), "target", "senders") == (0, [1, 2, 3, 4, 5])


def test_harmless_overlaps_are_merged_and_keep_the_ids(ringside, tmp_path):
    job = Traffic(4).send(1, 0, 10, 50_000, 800).send(2, 0, 10, 50_000, 800)
    for number in range(30):
        job.collective("allreduce", range(4), 1, 1000 + number * 100 + number // 10 * 5000, 60)
    folder = job.write(tmp_path)
    *harmless, overload = ringside.json("incast", folder, "--all")["episodes"]
    assert overload == only(ringside.json("incast", folder))
    assert len(harmless) == 4
    assert sum(episode["overlaps"] for episode in harmless) == 30
    assert {1000, 7000, 13000} < {episode["start_us"] for episode in harmless}
    assert {fields(episode, "case", "load") for episode in harmless} == {("switch_one_group", 1)}


def test_repeats_and_the_choice_of_step_ranks_and_top(ringside, tmp_path):
    job = many_to_one(3, 10, world=7, steps=3)
    for start in 5000, 7000:
        job.send(5, 4, 2, start, 160).send(6, 4, 2, start, 160)
    folder = job.write(tmp_path)

    def listed(*options):
        document = ringside.json("incast", folder, *options)
        series = [fields(row, "target", "episodes", "per_step") for row in document["series"]]
        return series, [episode["start_us"] for episode in document["episodes"]]

    assert listed()[0] == [(0, 3, 1), (4, 6, 2)]
    assert listed("--step", 2) == ([(0, 1, 1), (4, 2, 2)], [STEP + 1000, STEP + 5000, STEP + 7000])
    assert listed("--ranks", 6)[0] == [(4, 6, 2)]
    assert listed("--top", 2) == ([(0, 3, 1), (4, 6, 2)], [1000, STEP + 1000])


def test_the_real_profile_has_no_traffic_through_a_switch(ringside, data):
    document = ringside.json("incast", data / "ascend/pp2-dp2", "--all")
    assert document["verdict"].startswith("No traffic crossed a switch:")
    assert (document["flows"]["count"], document["episodes"]) == (0, [])
    assert "other members" in ringside.json("incast", data / "ascend/pair-db-level0")["verdict"]


def test_missing_data_is_not_an_all_clear(ringside, tmp_path):
    job = many_to_one(2, 10)
    verdict = ringside.json("incast", job.write(tmp_path / "no-hosts", hosts=False))["verdict"]
    assert "cannot tell" in verdict
    assert "--topology" in verdict
    for kernels in job.kernels.values():
        for _, _, args in kernels:
            del args["In msg nelems"]
    verdict = ringside.json("incast", job.write(tmp_path / "no-sizes"))["verdict"]
    assert "cannot tell" in verdict
    assert "record_shapes" in verdict


@pytest.mark.parametrize("options", [["--all"], ["--episode", "0"]])
def test_the_text_fits_and_has_its_chinese(ringside, tmp_path, options):
    job = across_leaves(False).send(1, 0, 10, 5000, 800).send(2, 0, 10, 5000, 800).send(2, 3, 10, 5000, 800)
    job.collective("allreduce", range(4), 1, 9000, 60)
    arguments = ["incast", job.write(tmp_path / "job"), "--topology", job.cables(tmp_path / "c.csv", 8, 4)]
    english = ringside.run(*arguments, *options, columns=80).stdout
    assert max(map(len, english.splitlines())) <= 80
    assert "leaf0's uplink to spine" in english
    chinese = ringside.run(*arguments, *options, "--lang", "zh", "--wide").stdout.split("\n- ")[0]
    names = {"leaf", "spine", "send", "all", "episode", "counters", "XOFF"}
    assert set(re.findall(r"[A-Za-z]{4,}", chinese)) <= names


@pytest.mark.parametrize(("value", "said"), [("7", "episodes 0 to 0"), ("x", "a number"), ("-1", "a number")])
def test_an_episode_that_is_not_there(ringside, tmp_path, value, said):
    done = ringside.run("incast", many_to_one(2, 10).write(tmp_path), f"--episode={value}", code=2)
    assert said in done.stderr
    assert not done.stdout


@pytest.mark.full
def test_the_model_owns_up_to_its_budget(ringside, tmp_path):
    write_job(tmp_path, 150_000)
    arguments = "incast", tmp_path / "job", "--topology", tmp_path / "cables.csv"
    document = ringside.json(*arguments)
    left_out = [episode for episode in document["episodes"] if episode["pause_us"] is None]
    assert len(left_out) == document["pfc"]["unmodelled_episodes"] > 0
    assert "pfc_model_budget" in notes_of(document)
    assert left_out[0]["victims"] is None
    assert all(series["pause_us"] > 0 for series in document["series"])
    assert ringside.json(*arguments, "--episode", left_out[0]["id"])["episode"]["pause_us"] is not None


def test_a_tiny_load_is_not_shown_as_none(ringside, tmp_path):
    Traffic(3).send(1, 0, 0.002, 5000, 1000).send(2, 0, 0.002, 5000, 1000).write(tmp_path)
    text = ringside.run("incast", tmp_path, "--all").stdout
    assert " <0.01 " in text
    assert " 0.00 " not in text


def test_the_receivers_trace_alone_shows_its_senders(ringside, tmp_path):
    traffic = Traffic(4)
    for src in (1, 2, 3):
        traffic.send(src, 0, 100, 5000, 12_000)
    traffic.write(tmp_path)
    (tmp_path / "hosts").write_text("n0\nn1\nn2\nn3\n")
    answer = ringside.json("incast", tmp_path / "rank0.json", "--topology", tmp_path / "hosts")
    assert [(episode["target"], episode["senders"]) for episode in answer["episodes"]] == [(0, [1, 2, 3])]
