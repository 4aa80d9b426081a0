"""The options of `ringside simulate`, and its care for the output folder."""

import re
import shlex

import pytest

from tests.support.programs import ROOT

SMALL = "--strategy tp=2,pp=2 --steps 1 --layers 1"


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("name", ["ascend-text", "ascend-db", "kineto"])
def test_the_files_depend_on_the_seed_and_not_on_the_threads(simulate, name):
    job = f"{SMALL} --format {name} --fault slow_device:ranks=1"
    one, many, other = (
        contents(simulate(f"{job} {more}")[0]) for more in ("--threads 1", "--threads 7", "--seed 2")
    )
    assert one == many
    assert one.keys() == other.keys()
    assert one != other


def test_the_text_gives_the_truth(ringside, simulate, tmp_path):
    job = "--steps 3 --no-trace --fault slow_host:host=1,steps=2-3,cost=20%"
    fault = simulate(job)[1]["faults"][0]
    text = ringside.run("simulate", "-o", tmp_path / "a/b", *job.split()).stdout
    assert text.startswith("Simulated")
    assert re.search(
        rf"slow_host +8-15 +2-3 +{fault['factor']:.2f} +{fault['cost_us'] / 1000:.2f} +(19.9|20.[01])%", text
    )
    assert not list(tmp_path.rglob("trace_view.json"))


def test_an_earlier_simulation_is_replaced_whole(simulate):
    simulate("--format ascend-db --strategy dp=8 --steps 1")
    folder, _ = simulate(f"{SMALL} --format kineto")
    assert sorted(file.name for file in folder.iterdir()) == [
        *(f"rank{rank}.pt.trace.json" for rank in range(4)),
        "simulation.json",
    ]


@pytest.mark.parametrize("stranger", ["notes.txt", "rank0_ascend_pt/notes.txt", "simulation.json"])
def test_a_folder_with_anything_else_is_left_alone(ringside, simulate, stranger):
    folder, _ = simulate(SMALL)
    (folder / stranger).write_text("{}")
    before = contents(folder)
    assert "not from an earlier simulation" in ringside.run("simulate", "-o", folder, code=1).stderr
    assert contents(folder) == before


def test_a_link_to_a_real_profile_is_not_followed(ringside, simulate, tmp_path):
    folder, _ = simulate(SMALL)
    (tmp_path / "real").mkdir()
    (tmp_path / "real/profiler_metadata.json").write_text("{}")
    (folder / "rank9_ascend_pt").symlink_to(tmp_path / "real")
    assert "rank9_ascend_pt is not from" in ringside.run("simulate", "-o", folder, code=1).stderr
    assert (tmp_path / "real/profiler_metadata.json").exists()


def test_a_file_is_no_folder(ringside, tmp_path):
    (tmp_path / "file").write_text("")
    assert "Not a directory" in ringside.run("simulate", "-o", tmp_path / "file", code=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("stray", "say -o stray"),
        ("--step 3", "simulate has no option --step"),
        ("--format csv", "ascend-text, ascend-db, kineto"),
        ("--strategy dp=4,ep=3", "ep (3) must divide dp (4)"),
        ("--strategy tp=2,moe_tp=1", "and nothing else"),
        ("--strategy tp=1000,dp=1000,pp=2", "at most 1048576"),
        ("--strategy dp=1000 --steps 1000", "the limit is 100 million"),
        ("--steps 0", "from 1 to"),
        ("--noise 1%,50%", "at most 30%"),
        ("--noise 3", "such as 3%"),
        ("--skew soon", "such as 50ms"),
        ("--omit-ranks 16", "no rank 16"),
        ("--omit-ranks 0-14 --fault late_rank:ranks=15", "nothing to write"),
        ("--fault slow", "slow_device, slow_host"),
        ("--fault slow_device", "needs one of ranks, host"),
        ("--fault slow_device:", "is not NAME=VALUE"),
        ("--fault slow_device:stage=1", "ranks, host, steps, factor, cost"),
        ("--fault slow_device:ranks=1,ranks=2", "given twice"),
        ("--fault slow_device:ranks=16", "no rank 16; the last is 15"),
        ("--fault slow_device:ranks=1,factor=1", "above 1"),
        ("--fault slow_device:ranks=1,cost=0", "above 0"),
        ("--fault slow_device:ranks=1,factor=2,cost=5%", "not both"),
        ("--fault slow_device:ranks=1,steps=6", "the steps are 1 to 5"),
        ("--fault slow_host:host=2", "no host 2"),
        ("--fault slow_link:ranks=1,peer=1", "another as its peer"),
        ("--fault slow_link:ranks=1,link=rdma --strategy dp=8", "costs this job nothing"),
        ("--fault stage_imbalance:stage=0 --strategy dp=8", "needs two stages"),
        ("--fault stage_imbalance:stage=1,cost=60%", "at most 3"),
        ("--fault load_imbalance:replica=4", "no replica 4"),
    ],
)
def test_wrong_usage_is_explained_and_writes_nothing(ringside, tmp_path, options, message):
    assert message in ringside.run("simulate", "-o", tmp_path / "job", *options.split(), code=2).stderr
    assert not (tmp_path / "job").exists()


def test_it_needs_a_folder(ringside):
    assert "-o DIR" in ringside.run("simulate", code=2).stderr


@pytest.mark.parametrize("name", ["ascend-text", "ascend-db", "kineto"])
@pytest.mark.parametrize(
    "job",
    [
        "--strategy dp=1",
        "--strategy tp=5,cp=3,pp=2 --ranks-per-host 3 --noise 30% --skew 10s --layers 1",
        "--strategy dp=2 --fault slow_device:ranks=0,factor=1e5 --fault load_imbalance:replica=0,factor=64",
    ],
)
def test_odd_jobs_can_be_read(ringside, simulate, name, job):
    folder, truth = simulate(f"{job} --steps 1 --format {name}")
    assert len(ringside.rows(folder, "--strict")) == truth["rank_count"]


def test_the_examples_in_the_help_run_and_its_options_are_documented(ringside, tmp_path):
    text = ringside.run("simulate", "--help").stdout
    for line in text.split("Examples\n")[1].splitlines():
        ringside.run(*shlex.split(line)[1:], "--steps", 1, "--layers", 1, cwd=tmp_path)
    manual = (ROOT / "docs/simulate.md").read_text(encoding="utf-8")
    options = set(re.findall(r"^  (--?[a-z-]+)", text, re.M)) - {"--help", "--version"}
    assert "--fault" in options
    assert [option for option in options if f"`{option}" not in manual] == []
