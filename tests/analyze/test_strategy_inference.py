"""Finding the strategy of a profile, and checking it against the groups."""

import json
import random
import re

import pytest

from tests.support.ascend import Capture, Work
from tests.support.jobs import DP_LAST, PP_LAST, Job
from tests.support.programs import EXAMPLE, notes_of, warnings_of

SIZES = "tp", "cp", "pp", "dp", "ep"


def sizes_of(strategy):
    return tuple(strategy[axis] for axis in SIZES)


def stages_of(summary):
    return {rank["rank"]: rank["pipeline_stage"] for rank in summary["ranks"]}


def kinds_of(document):
    return {(group["kind"], tuple(group["ranks"])) for group in document["groups"] if group["kind_inferred"]}


def random_job(seed, rings):
    draw = random.Random(seed)
    axes = {"tp": draw.choice([1, 2, 3]), "cp": draw.choice([1, 1, 2]) if rings else 1}
    data = {"ep": 2, "dp": draw.choice([1, 2])} if draw.random() < 0.3 else {"dp": draw.choice([2, 3])}
    pipeline = {"pp": draw.choice([1, 2, 3, 4])}
    dp_last = draw.random() < 0.4 and pipeline["pp"] > 1
    job = Job(axes | (pipeline | data if dp_last else data | pipeline), pairwise=draw.random() < 0.5)
    ep = data.get("ep", 1)
    sizes = axes["tp"], axes["cp"], pipeline["pp"], data["dp"] * ep, ep
    omit = draw.sample(range(job.world - 1), draw.choice([0, job.world // 8]))
    return job, sizes, DP_LAST if dp_last else PP_LAST, omit


@pytest.mark.parametrize("seed", range(40))
def test_unlabelled_groups_give_the_strategy(ringside, tmp_path, seed):
    job, sizes, order, omit = random_job(seed, rings=seed % 2)
    if seed % 2:
        job.write_ascend(tmp_path, omit=omit, files=("steps", "communication", "matrix"))
    else:
        job.write_kineto(tmp_path, omit=omit, default_group_sends=seed % 8 == 0)
    strategy = ringside.json("groups", tmp_path)["strategy"]
    assert (sizes_of(strategy), strategy["order"], strategy["source"]) == (sizes, order, "inferred")
    assert not strategy["ambiguous"]
    # With the receives alone it may know less, but nothing wrong.
    summary = ringside.json("summary", tmp_path)
    assert all(stage in (None, job.stage(rank)) for rank, stage in stages_of(summary).items())
    assert None not in stages_of(summary).values() or sizes[1] > 1
    if summary["strategy"]:
        assert all(known in (None, size) for known, size in zip(sizes_of(summary["strategy"]), sizes))


def test_the_frameworks_labels_give_their_strategy_from_one_rank(ringside, data, tmp_path):
    for case in json.loads((data / "parallel-groups.json").read_text()):
        groups = {
            f"group_{kind}": (kind, members)
            for kind, all_groups in case["groups"].items()
            for members in all_groups
            if 0 in members
        }
        world = sum(map(len, case["groups"]["tp"]))
        groups["all"] = "default_group", list(range(world))
        profile = Capture(0, work=[Work("MatMul", 1, 0, 5)], groups=groups).write(
            tmp_path / case["id"], "metadata", "steps"
        )
        strategy = ringside.json("summary", profile)["strategy"]
        assert (strategy["fits"], strategy["ambiguous"]) == (True, False), case["id"]
        implied = ringside.json("groups", "--strategy", strategy["text"], "--order", strategy["order"])[
            "groups"
        ]
        for kind, expected in case["groups"].items():
            assert [group["ranks"] for group in implied if group["kind"] == kind] == expected, case["id"]


def test_unnamed_axes_without_traffic_are_ambiguous(ringside, tmp_path):
    summary = ringside.json("summary", Job({"tp": 2, "dp": 4, "pp": 2}).write_kineto(tmp_path, traffic=False))
    strategy = summary["strategy"]
    assert (strategy["ambiguous"], strategy["pp"], strategy["dp"]) == (True, None, None)
    alternatives = {(other["text"], other["order"]) for other in strategy["alternatives"]}
    assert {("tp=2,pp=2,dp=4", PP_LAST), ("tp=2,pp=4,dp=2", DP_LAST)} <= alternatives
    assert len(alternatives) == strategy["alternative_count"]
    assert "ambiguous_strategy" in notes_of(summary)
    assert set(stages_of(summary).values()) == {None}


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("pairwise", [True, False])
@pytest.mark.parametrize("options", [(), ("--strategy", "tp=2,pp=3")])
def test_a_wrong_order_is_caught(ringside, tmp_path, labelled, pairwise, options):
    job = Job({"tp": 2, "pp": 3, "dp": 2}, pairwise)
    job.write_ascend(tmp_path, labelled)
    wrong = ringside.json("groups", tmp_path, *options, "--order", "megatron")
    assert (wrong["strategy"]["fits"], wrong["strategy"]["source"]) == (False, "user")
    assert re.search(
        r"ranks 0, 2, 4.* is not the pp group that it gives rank 0 \(0, 4, 8\)", warnings_of(wrong)
    )
    assert f"The order that fits is --order '{DP_LAST}'" in warnings_of(wrong)
    right = ringside.json("summary", tmp_path, "--strategy", "tp=2,pp=3", "--strict")
    assert (right["strategy"]["order"], right["strategy"]["dp"], right["strategy"]["fits"]) == (
        DP_LAST,
        2,
        True,
    )
    assert stages_of(right) == {rank: job.stage(rank) for rank in range(12)}


def test_a_given_strategy_is_used_though_it_does_not_fit(ringside):
    summary = ringside.json("summary", EXAMPLE, "--strategy", "pp=4")
    assert stages_of(summary) == {0: 0, 1: 1, 2: 2, 3: 3}
    assert "What fits is --strategy tp=1,pp=2,dp=2" in warnings_of(summary)
    assert "与通信域不符" in ringside.run("summary", EXAMPLE, "--strategy", "pp=4", "--lang", "zh").stdout
    assert ringside.json("summary", EXAMPLE, "--strategy", "auto") == ringside.json("summary", EXAMPLE)


def test_recorded_sizes_are_checked_too(ringside, tmp_path):
    job = Job({"tp": 2, "dp": 2, "pp": 2})
    summary = ringside.json("summary", job.write_ascend(tmp_path, True, {"tp": 4, "pp": 2}))
    assert (summary["strategy"]["source"], summary["strategy"]["fits"]) == ("profile", False)
    assert "What fits is --strategy tp=2,pp=2,dp=2" in warnings_of(summary)


def test_recorded_sizes_that_are_too_small_are_set_aside(ringside, tmp_path):
    summary = ringside.json("summary", Job({"dp": 2, "pp": 2}).write_ascend(tmp_path, True, {"pp": 2}))
    assert "cannot be those of a job with rank 3" in warnings_of(summary)
    assert (summary["strategy"]["source"], stages_of(summary)) == ("inferred", {0: 0, 1: 0, 2: 1, 3: 1})


def test_recorded_sizes_alone_leave_the_order_open(ringside, tmp_path):
    Job({"dp": 2, "pp": 2}).write_ascend(tmp_path, sizes={"pp": 2, "dp": 2}, files=["steps"])
    strategy = ringside.json("summary", tmp_path)["strategy"]
    assert (strategy["order"], strategy["order_assumed"], strategy["fits"]) == (PP_LAST, True, None)
    assert [other["order"] for other in strategy["alternatives"]] == [PP_LAST, DP_LAST]
    assert stages_of(ringside.json("summary", tmp_path, "--order", "tp-pp-dp")) == {0: 0, 1: 1, 2: 0, 3: 1}


@pytest.mark.parametrize("pairwise", [True, False])
def test_traffic_gives_the_stages_of_an_unknown_order(ringside, tmp_path, pairwise):
    job = Job({"pp": 3, "dp": 2, "tp": 2}, pairwise)
    job.around["dp_cp"] = {rank: [rank % 6, 11 - rank % 6] for rank in range(6)}
    job.around["dp_cp"] |= {group[1]: group for group in job.around["dp_cp"].values()}
    summary = ringside.json("summary", job.write_kineto(tmp_path))
    assert summary["strategy"] is None
    assert stages_of(summary) == {rank: rank % 3 for rank in range(12)}
    assert None not in {row["bubble_us"] for row in summary["breakdown"]}


def test_the_last_ranks_may_be_missing(ringside, tmp_path):
    job = Job({"tp": 2, "dp": 2, "pp": 3})
    document = ringside.json("groups", job.write_ascend(tmp_path, omit=[10, 11]))
    assert sizes_of(document["strategy"]) == (2, 1, 3, 2, 1)
    assert "assumed_world_size" in notes_of(document)


def test_the_first_stage_alone_is_not_taken_for_the_job(ringside, tmp_path):
    Job({"tp": 2, "dp": 2, "pp": 3}).write_ascend(tmp_path, omit=range(4, 12))
    assert ringside.json("groups", tmp_path)["strategy"] is None


@pytest.mark.parametrize(
    ("profile", "sizes", "stages"),
    [
        ("kineto/uneven-stages", (1, 1, 4, 2, 1), [0, 0, 1, 1, 2, 2, 3, 3]),
        ("kineto/gloo-slow-rank2", (2, 1, 1, 2, 1), [0] * 4),
        ("kineto/nccl-metadata", (1, 1, 1, 2, 1), [0]),
        ("kineto/dlrm-8rank", None, [0] * 8),
        ("ascend/pair-text-level0", None, [0, 0]),
        ("ascend/pair-db-level1", None, [0, 0]),
        ("reported/sendrecv-no-group", None, [None]),
    ],
)
def test_real_profiles(ringside, data, profile, sizes, stages):
    strategy = ringside.json("groups", data / profile)["strategy"]
    assert (strategy and sizes_of(strategy)) == sizes
    assert list(stages_of(ringside.json("summary", data / profile)).values()) == stages


def test_a_real_profile_without_its_metadata(ringside, copy):
    profile = copy("ascend/pp2-dp2", without=["profiler_metadata.json"])
    document = ringside.json("groups", profile, "--strict")
    assert (sizes_of(document["strategy"]), document["strategy"]["ambiguous"]) == ((1, 1, 2, 2, 1), False)
    assert {("dp", (0, 1)), ("pp", (1, 3)), ("world", (0, 1, 2, 3))} <= kinds_of(document)
    assert "pp (inferred)" in ringside.run("groups", profile).stdout
    summary = ringside.json("summary", profile, "--strict")
    assert (summary["strategy"]["pp"], summary["strategy"]["dp"]) == (2, None)
    assert (stages_of(summary), summary["advice"]) == ({0: 0, 1: 0, 2: 1, 3: 1}, [])


@pytest.mark.parametrize("form", ["ascend-text", "ascend-db", "kineto"])
@pytest.mark.parametrize("seed", range(8))
def test_simulated_jobs_without_metadata_give_their_sizes_and_stages(ringside, tmp_path, form, seed):
    draw = random.Random(f"{form}{seed}")
    tp, cp, pp = draw.choice([1, 2]), draw.choice([1, 1, 2]), draw.choice([1, 2, 3])
    dp, ep = draw.choice([(2, 1), (3, 1), (4, 2)])
    stage_size = tp * cp * dp
    options = [option for option in ("--overlap", "--plain-send") if draw.random() < 0.5]
    if stage_size * pp >= 8 and draw.random() < 0.5:
        options += ["--omit-ranks", draw.randrange(stage_size * pp)]
    sizes = f"tp={tp},cp={cp},pp={pp},dp={dp},ep={ep}"
    ringside.run(
        "simulate",
        "-o",
        tmp_path,
        "--format",
        form,
        "--strategy",
        sizes,
        "--steps",
        2,
        "--no-metadata",
        *options,
    )
    strategy = ringside.json("groups", tmp_path)["strategy"]
    assert (sizes_of(strategy), strategy["source"]) == ((tp, cp, pp, dp, ep), "inferred")
    stages = stages_of(ringside.json("summary", tmp_path))
    assert stages == {rank: rank // stage_size for rank in stages}
