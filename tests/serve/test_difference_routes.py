"""The differences from a baseline, against the command line's figures of each side."""

import json
from statistics import mean

import pytest

from tests.serve.test_report import answers_of
from tests.support.programs import EXAMPLE
from tests.support.results import hccl_log, save, sweep


@pytest.fixture(scope="session")
def smaller(shared_job):
    """Ranks 0 to 7, less rank 2, over 2 steps and in another format than `job`."""
    return shared_job("--strategy tp=2,dp=2,pp=2 --steps 2 --layers 1 --omit-ranks 2 --format kineto")


def near(value):
    return None if value is None else pytest.approx(value, abs=0.01)


def means(ringside, profile, step, figure):
    rows = ringside.rows(profile, "--step", step)
    return {rank: mean(row[figure] for key, row in rows.items() if key[0] == rank) for rank, _ in rows}


@pytest.mark.parametrize(("step", "baseline_step"), [("all", "all"), (3, 1)])
def test_ranks_are_paired_by_number(ringside, serve, job, smaller, step, baseline_step):
    server = serve(job, "--baseline", smaller)
    sides = {"baseline": 1, "step": step, "baseline_step": baseline_step}
    now, before = means(ringside, job, step, "free_us"), means(ringside, smaller, baseline_step, "free_us")
    expected = [near(now[rank] - before[rank]) if rank in before else None for rank in range(16)]
    answer = server.ask("difference/figures", **sides)
    assert answer["ranks"] == sorted(now)
    assert answer["differences"]["free_us"] == [expected[rank] for rank in now]
    assert answer["only_in"] == [None if rank in before else "shown" for rank in now]
    assert server.ask("difference/grid", **sides)["differences"]["free_us"] == expected

    # A cell that holds a rank of one side only has no difference.
    pairs = server.ask("difference/grid", view="dp-pp", **sides)["differences"]["free_us.max"]
    first = max(now[0], now[1]) - max(before[0], before[1])
    assert (pairs[0], pairs[1], pairs[4:]) == (near(first), None, [None] * 4)


def test_the_larger_side_lays_out_the_grid(serve, job, smaller):
    server = serve(smaller, "--baseline", job)
    assert server.ask("status")["baselines"] == [str(job)]
    pairing = server.ask("difference/info", baseline=1)
    assert (pairing["rank_count"], pairing["laid_out_as"], pairing["same_places"]) == (15, "baseline", False)
    assert server.ask("layout", **{"as": 1}) == server.ask("layout", profile=1) != server.ask("layout")
    values = server.ask("grid", **{"as": 1})["metrics"][0]["values"]
    assert [rank for rank, value in enumerate(values) if value is None] == [2, *range(8, 16)]
    answer = server.ask("difference/figures", baseline=1)
    assert [
        rank for rank, side in zip(answer["ranks"], answer["only_in"], strict=True) if side == "baseline"
    ] == [
        2,
        *range(8, 14),
        15,
    ]


def test_a_run_does_not_differ_from_itself(serve, job):
    server = serve(job, "--baseline", job)
    for route in ("figures", "grid", "links"):
        columns = server.ask(f"difference/{route}", baseline=1)["differences"].values()
        assert {value for column in columns for value in column} - {None} == {0}
    for route, key in (("groups", "groups"), ("durations", "ranks")):
        rows = server.ask(f"difference/{route}", baseline=1)[key]
        assert {(row["only_in"], row["wait_us"], row["transfer_us"]) for row in rows} == {(None, 0, 0)}


def test_groups_are_paired_by_members_and_scaled_to_the_steps(ringside, serve, job, smaller):
    server = serve(job, "--baseline", smaller)
    now, before = (server.ask("comm/groups", profile=profile)["groups"] for profile in (0, 1))
    answer = server.ask("difference/groups", baseline=1)
    assert answer["baseline_scale"] == 3 / 2
    earlier = {(group["kind"], *group["ranks"]): group for group in before}
    for group, row in zip(now, answer["groups"], strict=True):
        other = earlier.pop((group["kind"], *group["ranks"]), None)
        assert row["only_in"] == (None if other else "shown")
        assert row["transfer_us"] == near(other and group["transfer_us"] - 1.5 * other["transfer_us"])
    assert {row["only_in"] for row in answer["groups"]} == {None, "shown"}
    assert {(group["kind"], *group["ranks"]) for group in answer["only_in_baseline"]} == set(earlier) != set()


def test_links_are_paired_by_their_ends(ringside, serve, job, shared_job):
    other = shared_job("--steps 1 --omit-ranks 3 --seed 2")
    server = serve(job, "--baseline", other)
    now, before = ({key[:2]: link for key, link in ringside.links(side).items()} for side in (job, other))
    links, answer = server.ask("comm/links")["links"], server.ask("difference/links", baseline=1)
    ends = list(zip(links["src"], links["dst"], strict=True))
    assert answer["differences"]["time_us"] == [
        near(now[pair]["time_us"] - 3 * before[pair]["time_us"]) if pair in before else None for pair in ends
    ]
    assert {tuple(pair) for pair in answer["only_in_baseline"]} == set(before) - set(now) != set()


def test_the_causes_are_those_of_compare(ringside, serve, job, smaller):
    answer = serve(job, "--baseline", smaller).ask(
        "difference/causes", baseline=1, baseline_step=2, lang="zh"
    )
    expected = ringside.json("compare", smaller, job, "--baseline-step", 2, "--lang", "zh")
    for key in ("step", "headline", "parts", "causes", "findings"):
        assert answer[key] == expected[key]


def test_wrong_sides_are_refused(serve, job, smaller):
    server = serve(job, "--baseline", smaller)
    error = server.ask("difference/figures", status=400, baseline=1, baseline_step=3)["error"]
    assert error.startswith("the baseline: ")
    server.ask("difference/figures", status=400, baseline=2)
    server.ask("info", status=400, profile=2)
    server.ask("difference/durations", status=400, baseline=1, group=9999)


def test_a_baseline_that_is_no_profile_is_named(ringside, serve, tmp_path):
    (tmp_path / "empty").mkdir()
    server = serve(EXAMPLE, "--baseline", tmp_path / "empty")
    assert server.ask("status")["error"].startswith("--baseline: ")
    server.stop(code=1)
    report = tmp_path / "report.html"
    failed = ringside.run("analyze", EXAMPLE, "--baseline", tmp_path / "empty", "--html", report, code=1)
    assert f"{tmp_path}/empty" in failed.stderr
    assert "--html" in ringside.run("analyze", EXAMPLE, "--baseline", EXAMPLE, code=2).stderr
    twice = ["--baseline", EXAMPLE] * 2
    assert "one baseline" in ringside.run("analyze", EXAMPLE, *twice, "--html", report, code=2).stderr
    assert not report.exists()


def test_baselines_are_told_apart_by_content(ringside, serve, tmp_path):
    new, old = (save(tmp_path / name / "all_reduce.log", hccl_log(sweep())) for name in ("new", "old"))
    options = "--benchmark", new, "--baseline", old, "--baseline", EXAMPLE, "--rank-count", 4
    server = serve(EXAMPLE, *options)
    assert server.ask("status")["baselines"] == [str(EXAMPLE)]
    assert server.ask("benchmark")["comparisons"]
    answers = answers_of(ringside, EXAMPLE, tmp_path / "report.html", *options)
    assert answers["benchmark?lang=en"] == server.ask("benchmark")
    assert answers["profiles"]["names"] == [str(EXAMPLE)] * 2
    assert "--baseline is not used" in serve(EXAMPLE, "--baseline", old).stop()


def test_a_strategy_that_is_too_small_for_the_baseline_is_kept_from_it(serve, job, smaller):
    server = serve(smaller, "--baseline", job, "--strategy", "tp=2,dp=2,pp=2")
    assert server.ask("layout", profile=1)["world_size"] == 16
    assert f"{job}: the baseline keeps its own strategy" in server.stop()


def test_a_report_holds_the_servers_differences(ringside, serve, smaller, tmp_path):
    answers = answers_of(ringside, EXAMPLE, tmp_path / "report.html", "--baseline", smaller)
    server = serve(EXAMPLE, "--baseline", smaller)
    del answers["profiles"]
    assert {
        "layout?as=1",
        "info?lang=zh&profile=1",
        "difference/causes?baseline=1&baseline_step=all&step=all&lang=zh",
        "difference/links?baseline=0&baseline_step=all&step=2&profile=1",
    } < set(answers)
    for key, answer in answers.items():
        if any(part in key for part in ("difference/", "as=", "info")):
            assert answer == json.loads(server.send(f"/api/v1/{key}").body), key
