"""Each route gives what the command line's --json gives."""

import csv
import io
import shutil

import pytest

from tests.support.kineto import plain
from tests.support.programs import EXAMPLE, notes_of, warnings_of

VERDICT = ("verdict", "findings", "replay", "what_if", "matching", "clocks")


def members(document, *keys):
    return {key: document[key] for key in keys}


def download(server, query):
    response = server.send(f"/api/v1/ops.csv?{query}")
    assert response.status == 200
    assert response.headers["Content-Disposition"].startswith("attachment")
    return list(csv.DictReader(io.StringIO(response.body.decode("utf-8-sig"), newline="")))


def test_status_info_and_verdict(serve, ringside, job):
    server = serve(job)
    status = server.ask("status")
    assert members(status, "state", "error", "paths") == {
        "state": "ready",
        "error": None,
        "paths": [str(job)],
    }
    assert status["done_bytes"] == status["total_bytes"] > 0
    assert status["version"] == ringside.run("--version").stdout.split()[1]
    for lang in ("en", "zh"):
        analysis = ringside.json("analyze", job, "--lang", lang)
        info, verdict = server.ask("info", lang=lang), server.ask("verdict", lang=lang)
        assert members(info, "info", "strategy", "warnings") == members(
            analysis, "info", "strategy", "warnings"
        )
        assert members(verdict, *VERDICT) == members(analysis, *VERDICT)
        assert verdict["findings"][0]["ranks"] == [5]
        assert info["notes"] + server.ask("figures")["notes"] + verdict["notes"] == analysis["notes"]
        assert info["strategy_text"] in ringside.run("summary", job, "--lang", lang, "--wide").stdout
    assert info["recorded"] == {"tp": 2, "pp": 2, "dp": 4, "cp": 1, "ep": 1}
    assert len(set(info["orders"])) == 7


@pytest.mark.parametrize("step", ["all", "last"])
def test_figures_and_advice(serve, ringside, job, step):
    server = serve(job)
    step = server.ask("info")["info"]["steps"][-1] if step == "last" else step
    summary = ringside.json("summary", job, "--step", step)
    rows = summary["ranks" if step == "all" else "breakdown"]
    answer = server.ask("figures", step=step)
    for column in ("rank", "device", "host", "pipeline_stage"):
        assert answer[f"{column}s"] == [row[column] for row in summary["ranks"]]
    assert answer["figures"].pop("communication_us") == pytest.approx(
        [row["comm_overlapped_us"] + row["comm_not_overlapped_us"] for row in rows], abs=1e-6
    )
    assert len(answer["figures"]) == 11
    for key, values in answer["figures"].items():
        assert values == [row[key] for row in rows]

    advice = server.ask("advice", step=step)
    assert advice["advice"]
    assert members(advice, "advice", "stages", "message") == {
        **members(summary, "advice", "stages"),
        "message": None,
    }
    chosen = ringside.json("summary", job, "--step", step, "--ranks", "4-7,12", "--lang", "zh")
    advice = server.ask("advice", step=step, ranks="12,4-6,5-7", lang="zh")
    assert members(advice, "advice", "stages") == members(chosen, "advice", "stages")


def test_advice_says_when_there_is_none_and_takes_a_long_list(serve, ringside):
    ranks = ",".join(map(str, [0, 1, *range(10, 40000, 2)]))
    advice = serve(EXAMPLE).ask("advice", ranks=ranks)
    assert advice["advice"] == []
    assert advice["message"] in ringside.run("summary", EXAMPLE, "--ranks", "0-1").stdout
    assert "absent_ranks" in notes_of(advice)


def test_a_rank_without_the_step_is_null(serve, tmp_path):
    plain(0, 2, step=1).write(tmp_path / "job" / "a.json")
    plain(1, 2, step=2, computing=400).write(tmp_path / "job" / "b.json")
    answer = serve(tmp_path / "job").ask("figures", step=2)
    assert answer["ranks"] == [0, 1]
    assert answer["figures"]["computing_us"] == [None, 400]


@pytest.mark.parametrize(
    "name", ["ascend/pp2-dp2", "ascend/pair-db-level1", "ascend/pair-text-level1", "kineto/gloo-slow-rank2"]
)
def test_real_profiles(serve, ringside, data, name):
    server, analysis = serve(data / name), ringside.json("analyze", data / name)
    assert members(server.ask("verdict"), *VERDICT) == members(analysis, *VERDICT)
    assert server.ask("figures")["figures"]["free_us"] == [row["free_us"] for row in analysis["ranks"]]
    rank = analysis["ranks"][-1]["rank"]
    expected = ringside.json("ops", data / name, "--rank", rank, "--top", 200)
    for kind in ("computing", "communication"):
        assert members(server.ask("ops", rank=rank, kind=kind), kind, "cores") == members(
            expected, kind, "cores"
        )


@pytest.mark.parametrize("kind", ["computing", "communication"])
def test_operators_by_page_by_any_column_and_as_csv(serve, ringside, job, kind):
    server = serve(job)
    expected = ringside.json("ops", job, "--rank", 5)
    totals = ("rank", "cores", "comm_overlapped_us", "comm_not_overlapped_us")
    page = server.ask("ops", rank=5, kind=kind, offset=7, limit=20)
    assert members(page, *totals) == members(expected, *totals)
    assert (page["total"], page[kind]) == (len(expected[kind]), expected[kind][7:27])
    assert server.ask("ops", rank=5, kind=kind, offset=page["total"])[kind] == []

    by_start = ringside.json("ops", job, "--rank", 5, "--order-by", "start")[kind]
    for column in by_start[0]:
        for reverse in (0, 1):
            rows = server.ask("ops", rank=5, kind=kind, order_by=column, reverse=reverse, limit=10000)[kind]
            known = [row for row in by_start if row[column] is not None]
            if known and isinstance(known[0][column], str):
                # Numbers within a text sort by value, which the test below checks.
                texts = list(dict.fromkeys(row[column] for row in rows))
                known.sort(key=lambda row: texts.index(row[column]))  # noqa: B023
            else:
                known.sort(key=lambda row: row[column], reverse=reverse)  # noqa: B023
            assert rows == known + [row for row in by_start if row[column] is None]

    step, text = by_start[-1]["step"], by_start[-1]["type"][1:6].swapcase()
    chosen = ringside.json("ops", job, "--rank", 5, "--step", step, "--filter", text)
    page = server.ask("ops", rank=5, kind=kind, step=step, filter=text)
    assert members(page, kind, *totals) == members(chosen, kind, *totals)
    assert 0 < page["total"] < len(by_start)
    assert download(server, f"rank=5&kind={kind}&step={step}&filter={text}&limit=1") == [
        {key: "" if value is None else str(value) for key, value in row.items()} for row in chosen[kind]
    ]


def test_texts_sort_with_their_numbers_by_value(serve, tmp_path):
    trace = plain().kernel("k10", 1700, 5).kernel("k9", 1710, 5).kernel("a", 1720, 5)
    server = serve(trace.write(tmp_path / "trace.json"))
    for reverse, names in enumerate([["a", "gemm", "k9", "k10"], ["k10", "k9", "gemm", "a"]]):
        assert [
            row["name"] for row in server.ask("ops", order_by="name", reverse=reverse)["computing"]
        ] == names


def test_operators_of_a_rank_joined_from_two_windows(serve, tmp_path):
    for step in (1, 2):
        plain(step=step).write(tmp_path / "job" / f"window{step}.json")
    assert [row["step"] for row in serve(tmp_path / "job").ask("ops")["computing"]] == [1, 2]


def test_missing_operators_are_explained_and_looked_for_again(serve, tmp_path):
    profile = shutil.copytree(EXAMPLE, tmp_path / "profile")
    server = serve(profile)
    (profile / "rank2_ascend_pt").rename(tmp_path / "away")
    assert "no longer there" in server.ask("ops", status=422, rank=2)["error"]
    (tmp_path / "away").rename(profile / "rank2_ascend_pt")
    assert server.ask("ops", rank=2)["total"] == 12


def test_hostile_names_stay_text(serve, hostile):
    trace, names = hostile
    server = serve(trace)
    assert [row["name"] for row in server.ask("ops")["computing"]] == names
    defused = {name: f"'{name}" for name in names if name[0] in "=+-@"} | {"x;=cmd()": "x;'=cmd()"}
    assert [row["name"] for row in download(server, "rank=0")] == [defused.get(name, name) for name in names]


def test_checking_a_strategy_changes_nothing(serve, job, state):
    server = serve(job)
    before = server.ask("info")

    def check(sizes, order="megatron"):
        answer = server.ask("strategy", strategy=sizes, order=order)
        return answer["valid"], answer["message"], answer["overrides_recorded"], answer["warning"]

    assert check("tp=2,pp=2,dp=4,cp=1,ep=1,moe_tp=1") == (True, None, False, None)
    valid, _, overrides, warning = check("tp=4,pp=2,dp=2")
    assert (valid, overrides) == (True, True)
    assert "does not fit" in warning
    assert check("tp=2,pp=2,dp=4", "tp-pp-dp")[2] is False
    assert check("tp=2,pp=2,dp=4,ep=3")[1].startswith("ep (3) must divide dp (4)")
    assert check("tp=2,pp=2,dp=2")[1].endswith("must cover the profile's 16 ranks")
    assert check("tp=0")[1].startswith("tp must be a whole number")
    assert check("")[0] is False
    assert "must divide" in server.ask("strategy", "PUT", 400, strategy="tp=3")["error"]
    assert server.ask("info") == before
    assert not state.exists()


def test_another_strategy_changes_every_answer(serve, ringside, job):
    server = serve(job)
    before = server.ask("verdict"), server.ask("figures")
    expected = ringside.json("analyze", job, "--strategy", "tp=2,pp=4,dp=2")
    assert "does not fit" in warnings_of(server.ask("strategy", "PUT", strategy="tp=2,pp=4,dp=2"))
    assert members(server.ask("verdict"), *VERDICT) == members(expected, *VERDICT)
    assert server.ask("figures")["pipeline_stages"] == [row["pipeline_stage"] for row in expected["ranks"]]
    assert server.ask("grid")["rows"] == 4
    server.ask("strategy", "DELETE")
    assert (server.ask("verdict"), server.ask("figures")) == before


def test_options_of_reading_are_honoured(serve, tmp_path):
    trace = plain().write(tmp_path / "trace.json")
    server = serve(trace, "--comm-pattern", "gemm", "--threads", 1, "--strategy", "dp=1", "--order", "vllm")
    assert server.ask("figures")["figures"]["communication_us"] == [500]
    assert server.ask("ops", kind="communication")["total"] == 2
    assert server.ask("info")["strategy"]["order"] == "vLLM(tp-pp-dp-ep)"
