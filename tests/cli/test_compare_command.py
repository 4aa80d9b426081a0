"""The gate, the outputs and the usage of `ringside compare`."""

import re
import shlex
import shutil

import pytest

from tests.support.programs import ROOT, assert_golden, warnings_of

JOB = "--strategy tp=2,pp=2,dp=2 --layers 1 --micro-batches 2 --format kineto"


@pytest.fixture(scope="module")
def before(shared_job):
    return shared_job(JOB)


@pytest.fixture(scope="module")
def after(shared_job):
    return shared_job(f"{JOB} --run-seed 1 --fault slow_kernel:name=SwiGluGrad,ranks=5,cost=10%")


@pytest.mark.parametrize(
    ("name", "options"),
    [("compare", []), ("compare-zh", ["--lang=zh"]), ("compare-markdown", ["--markdown"])],
)
def test_output(ringside, before, after, name, options):
    assert_golden(name, ringside.run("compare", before, after, "--fail-above=3%", *options, code=3).stdout)


def test_the_gate_fails_only_above_its_limit(ringside, before, after):
    answer = ringside.json("compare", before, after, "--fail-above", "3%", code=3)
    assert answer["gate"] == {"limit": 0.03, "failed": True}
    percent = 100 * answer["step"]["change"]
    assert (
        "allows"
        in ringside.run("compare", before, after, f"--fail-above={percent - 0.01:.3f}%", code=3).stderr
    )
    ringside.run("compare", before, after, f"--fail-above={percent + 0.01:.3f}%")
    ringside.run("compare", after, before, "--fail-above=0%")
    assert ringside.json("compare", before, after)["gate"] is None


def test_one_wild_step_leaves_the_gate_undecided(ringside, simulate, before):
    wild, _ = simulate(f"{JOB} --fault slow_device:ranks=2,steps=3,factor=3")
    gate = ["compare", before, wild, "--fail-above=3%"]
    answer = ringside.json(*gate)
    assert (answer["step"]["change"] > 0.03, answer["step"]["beyond_noise"]) == (True, False)
    assert "scatter too widely" in warnings_of(answer)
    ringside.run(*gate, "--strict", code=1)
    ringside.run(*gate, "--step=3", code=3)
    ringside.run(*gate, "--step=2")
    ringside.run("compare", wild, wild, "--fail-above=3%", "--baseline-step=2", "--step=3", code=3)


@pytest.mark.parametrize(
    ("profile", "message"),
    [("reported/no-gpu-events", "no step with a known time"), ("kineto/amd-hipgraph", "only one run marks")],
)
def test_a_gate_that_cannot_be_judged_does_not_pass(ringside, data, before, profile, message):
    done = ringside.run("compare", before, data / profile, "--fail-above=3%", code=1)
    assert (message in done.stderr, done.stdout) == (True, "")


def test_a_name_stays_text(ringside, before, after, tmp_path):
    name = r"<img src=x>|`[a](b) @team #1 \u001b[2J\n"
    for source, target in (before, "a"), (after, "b"):
        for trace in shutil.copytree(source, tmp_path / target).rglob("*.trace.json"):
            trace.write_text(trace.read_text().replace("void at::native::vectorized_elementwise", name))
    text = ringside.run("compare", "a", "b", cwd=tmp_path).stdout
    assert ("<img src=x>" in text, "\x1b" in text) == (True, False)
    markdown = ringside.run("compare", "a", "b", "--markdown", cwd=tmp_path).stdout
    assert markdown.count(r"\<img src=x\>\|\`\[a\](b) @&#8288;team #&#8288;1") >= 2
    assert not re.search(r"[^\\]<img|\x1b", markdown)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--fail-above 3", "not a percentage"),
        ("--fail-above -3%", "not a percentage"),
        ("--markdown summary.md", "--markdown takes no file"),
        ("--markdown --json", "choose one"),
        ("--step 9", "--baseline-step: there is no step 9"),
        ("--step 9 --baseline-step 1", "the new run: there is no step 9"),
        ("--baseline-step each", "not a step's number"),
        ("--strategy tp=3", "--baseline-strategy"),
        ("--strategy tp=3 --baseline-strategy auto", "the new run"),
    ],
)
def test_wrong_usage(ringside, before, options, message):
    done = ringside.run("compare", before, before, *options.split(), code=2)
    assert (message in done.stderr, done.stdout) == (True, "")


def test_an_error_names_its_side(ringside, before, tmp_path):
    assert "give two profiles" in ringside.run("compare", before, code=2).stderr
    assert "the baseline: " in ringside.run("compare", tmp_path, before, code=1).stderr
    assert "the new run: " in ringside.run("compare", before, tmp_path, code=1).stderr


def test_the_examples_run_and_the_options_are_documented(ringside, before, after, tmp_path):
    (tmp_path / "before").symlink_to(before)
    (tmp_path / "after").symlink_to(after)
    usage, examples = ringside.run("compare", "--help").stdout.split("Examples\n")
    for line in examples.splitlines():
        assert ringside.run(*shlex.split(line)[1:], cwd=tmp_path, code=3 if "--fail" in line else 0).stdout
    assert "difference/causes?baseline=1" in (tmp_path / "comparison.html").read_text(encoding="utf-8")
    manual = "".join(
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("compare.md", "commands.md")
    )
    assert [
        option for option in re.findall(r"^  (--[a-z-]+)", usage, re.M) if f"`{option}" not in manual
    ] == []
