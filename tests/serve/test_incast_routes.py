"""The Network view's routes, and what a saved report holds of them."""

import json

import pytest

from tests.serve.test_report import answers_of
from tests.support.cabling import RINGS, write_thin_uplinks
from tests.support.programs import BUILDS, Ringside, blamed, warnings_of


@pytest.fixture(scope="module")
def rings(shared_job):
    """The arguments that give a job with its cabling."""
    folder = shared_job(RINGS.format(hosts=3) + " --no-trace")
    return folder, "--topology", write_thin_uplinks(folder.parent / "cables.csv", 3), "--xoff", "300K"


def figures_of(document):
    return {key: value for key, value in document.items() if key not in ("notes", "warnings")}


def test_the_routes_answer_as_the_command_does(ringside, serve, rings):
    server = serve(*rings)
    for query, options in (
        ({}, ""),
        ({"all": 1, "lang": "zh"}, "--all --lang zh"),
        ({"step": 2, "ranks": "0-3", "top": 1}, "--step 2 --ranks 0-3 --top 1"),
    ):
        answer = server.ask("incast", **query)
        assert answer["episodes"]
        assert figures_of(answer) == figures_of(ringside.json("incast", *rings, *options.split()))
    answer = server.ask("incast")
    assert (answer["pfc"]["xoff_bytes"], answer["topology"]["assumed"]) == (300_000, None)
    series = answer["series"][-1]
    own = [episode for episode in answer["episodes"] if episode["series"] == series["id"]]
    assert server.ask("incast", series=series["id"])["episodes"] == own != answer["episodes"]
    bare = server.ask("incast", series="none", top="all")
    assert (bare["episodes"], bare["series"]) == ([], answer["series"])
    detail = server.ask("incast/episode", id=series["worst"])["episode"]
    assert detail == ringside.json("incast", *rings, "--episode", series["worst"])["episode"]


def test_the_pages_findings_use_the_topology(ringside, serve, simulate, tmp_path):
    job, _ = simulate("--steps 2 --layers 1 --fault incast:case=multi_group")
    cables = "--topology", job / "topology.csv"
    analysis = ringside.json("analyze", job, *cables)
    assert [kind for kind, _ in blamed(analysis)] == ["incast"]
    assert ringside.json("analyze", job)["findings"] != analysis["findings"]
    assert serve(job, *cables).ask("verdict")["findings"] == analysis["findings"]
    saved = answers_of(ringside, job, tmp_path / "report.html", *cables, "--step", 1)
    assert saved["verdict?lang=en"]["findings"] == analysis["findings"]


def test_wrong_questions_name_their_parameter(serve, rings):
    server = serve(*rings)
    for name, value in ("all", 2), ("top", 0), ("top", "x"), ("ranks", "3-"), ("series", -1), ("step", 9):
        assert name in server.ask("incast", status=400, **{name: value})["error"]
    for query in {}, {"id": "x"}:
        assert server.ask("incast/episode", status=400, **query)["error"].startswith("id: ")
    assert "no episode 99999" in server.ask("incast/episode", status=400, id=99999)["error"]


def test_a_useless_file_is_named_on_the_page_and_once_in_the_terminal(serve, rings, tmp_path):
    blocks = tmp_path / "topology.conf"
    blocks.write_text("BlockName=b1 Nodes=n[0-2]\n")
    server = serve(*rings, "--topology", blocks)
    assert str(blocks) in warnings_of(server.ask("info"))
    assert server.stop().count("it places no card") == 1


def test_a_report_holds_the_servers_answers_about_the_network(ringside, serve, rings, tmp_path):
    answers, server = answers_of(ringside, rings[0], tmp_path / "report.html", *rings[1:]), serve(*rings)
    episodes = answers["incast?step=all&all=0&top=200&lang=en"]["episodes"]
    assert {episode["grade"] for episode in episodes} == {"pfc_likely"}
    assert {f"incast/episode?id={episode['id']}&lang=zh" for episode in episodes} < set(answers)
    assert "incast?step=2&all=1&top=200&lang=zh" in answers
    for key in (key for key in answers if key.startswith("incast")):
        assert answers[key] == json.loads(server.send(f"/api/v1/{key}").body), key


def test_a_report_of_many_episodes_keeps_the_worst(shared_job, tmp_path):
    job, cables = (
        shared_job(RINGS.format(hosts=32) + " --no-trace"),
        write_thin_uplinks(tmp_path / "c.csv", 32),
    )
    answers = answers_of(Ringside(BUILDS["release"].ringside), job, tmp_path / "r.html", "--topology", cables)
    saved = {key: answer for key, answer in answers.items() if key.startswith("incast")}
    assert len(json.dumps(saved, separators=(",", ":"), ensure_ascii=False).encode()) < 4_000_000
    kept = [
        f"incast/episode?id={each['worst']}&lang=en" in saved
        for each in answers["incast?step=all&all=0&top=200&lang=en"]["series"]
    ]
    assert kept == sorted(kept, reverse=True)
    assert (kept[0], kept[-1]) == (True, False)
