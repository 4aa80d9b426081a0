"""A pack answers as its files do."""

import json
from pathlib import Path

import pytest

from tests.support.ascend import OUTPUT
from tests.support.kineto import plain
from tests.support.programs import EXAMPLE, blamed, notes_of, warnings_of

QUESTIONS = ["analyze", "summary --step each", "groups", "comm", "comm --matrix", "incast", "experts"]
FIXTURE = Path(__file__).with_name("version-1.rspack")


def assert_same_answers(ringside, folder, packed, questions=QUESTIONS):
    for question in questions:
        theirs, ours = (
            ringside.run(*question.split(), path, "--json", code=(0, 1, 2)) for path in (folder, packed)
        )
        assert ours.returncode == theirs.returncode, (folder, question, ours.stderr)
        assert theirs.returncode == 0 or question != "analyze", theirs.stderr
        assert ours.stdout.splitlines() == theirs.stdout.splitlines(), (folder, question)


@pytest.mark.parametrize("family", ["ascend", "kineto", "reported"])
def test_every_real_set(ringside, data, pack, family):
    sets = sorted(path for path in (data / family).iterdir() if path.is_dir())
    assert len(sets) >= 5
    for folder in sets:
        if ringside.run("summary", folder, code=(0, 1)).returncode:
            assert "no pack is written" in ringside.run("pack", folder, "-o", pack(EXAMPLE), code=1).stderr
        else:
            assert_same_answers(ringside, folder, pack(folder))


@pytest.mark.parametrize(
    "options",
    [
        "--strategy tp=2,ep=2,dp=2,pp=2 --omit-ranks 6 --fault slow_device:ranks=6,cost=20%",
        "--format ascend-db --port-counters --fault slow_link:ranks=3,link=rdma,factor=4",
        "--format kineto --overlap --fault slow_host:ranks=2",
    ],
)
def test_simulated_jobs_with_tasks_ports_and_experts(ringside, simulate, pack, options):
    folder, _ = simulate(f"--strategy tp=2,dp=4 --ranks-per-host 4 --steps 3 --layers 1 {options}")
    assert_same_answers(ringside, folder, pack(folder))


def test_options_apply_to_a_pack(ringside, job, pack):
    questions = [
        "analyze --what-if idle=0",
        "summary --step 2 --strategy tp=4,dp=3",
        "incast --topology rail",
    ]
    assert_same_answers(ringside, job, pack(job), questions)


def test_a_pack_is_compared_as_its_files_are(ringside, data, pack):
    before, after = data / "ascend/pair-text-level0", data / "ascend/pair-text-level1"
    packs = pack(before, name="before.rspack"), pack(after, name="after.rspack")
    expected = ringside.run("compare", before, after, "--json").stdout
    shown = ringside.run("compare", *packs, "--json").stdout
    assert shown.replace(str(packs[0]), str(before)).replace(str(packs[1]), str(after)) == expected


def test_warnings_travel_with_the_pack(ringside, copy, tmp_path):
    folder = copy("ascend/pair-text-level1", without=["trace_view*"])
    (folder / "rank2_ascend_pt").mkdir()
    damaged = next((folder / "rank1_ascend_pt" / OUTPUT).glob("communication.json*"))
    damaged.write_bytes(damaged.read_bytes()[:500])
    said = warnings_of(ringside.json("pack", folder, "-o", tmp_path / "run.rspack"))
    assert str(damaged) in said
    assert "rank2_ascend_pt: it is empty" in said
    assert_same_answers(ringside, folder, tmp_path / "run.rspack", ["analyze", "comm"])
    ringside.run("pack", folder, "-o", tmp_path / "run.rspack", "--strict", code=1)


def test_a_pattern_acts_when_packing(ringside, pack, tmp_path):
    trace = plain().kernel("my_exchange", 1700, 100).write(tmp_path / "traces" / "rank0.json")
    patterns = ["--comm-pattern", "my_ex*", "--comm-pattern", "absent"]
    expected = ringside.json("summary", trace, *patterns)
    assert "unmatched_pattern" in notes_of(expected)
    assert ringside.json("summary", pack(trace, *patterns)) == expected != ringside.json("summary", trace)
    assert "cannot change what is packed" in warnings_of(ringside.json("summary", pack(trace), *patterns))


def test_the_server_answers_alike(serve, data, pack):
    folder = data / "ascend/pp2-dp2"
    files, packed = serve(folder), serve(pack(folder))
    views = ("groups", "durations", "operations", "links", "vendor", "sizes", "checks")
    for route in "verdict", "figures", "layout", "grid", "incast", *(f"comm/{view}" for view in views):
        assert packed.ask(route) == files.ask(route), route


@pytest.mark.parametrize("command", ["ops --rank 1", "export --to perfetto -o trace.json --ranks 1"])
def test_what_needs_events_names_the_ranks_own_profile(ringside, job, pack, tmp_path, command):
    said = ringside.run(*command.split(), pack(job), code=1, cwd=tmp_path).stderr
    assert "a pack holds no single events" in said
    assert str(job / "rank1_ascend_pt") in said


def test_a_pack_of_version_1_still_opens(ringside):
    """Both files stay as they are. The JSON has figures that were read from the simulated files themselves:
    ranks 0-3 as TEXT and 4-6 as DB, of a job of 8 with a slow device on rank 5."""
    for question, tables in json.loads(FIXTURE.with_suffix(".json").read_text()).items():
        answer = ringside.json(*question.split(), FIXTURE)
        for name, rows in tables.items():
            assert [{key: row[key] for key in rows[0]} for row in answer[name]] == rows, (question, name)
    assert blamed(ringside.json("analyze", FIXTURE))[0] == ("slow_device", [5])


@pytest.mark.parametrize("name", ["pp2-dp2", "pair-db-level1"])
def test_exports_and_the_cluster_output_among_them(ringside, data, pack, tmp_path, name):
    def exported(source, to, folder):
        ringside.run("export", source, "--to", to, "-o", folder)
        return {file.name: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    folder = data / "ascend" / name
    assert exported(pack(folder), "csv", tmp_path / "ours") == exported(folder, "csv", tmp_path / "theirs")
    expected = exported(folder, "cluster-analysis", tmp_path / "files")
    assert expected
    assert exported(pack(folder), "cluster-analysis", tmp_path / "packed") == expected
    assert_same_answers(ringside, tmp_path / "files", pack(tmp_path / "files"))
    assert b"90.91.105" not in b"".join(
        exported(pack(folder, "--anonymize"), "cluster-analysis", tmp_path / "shared").values()
    )
