"""The Python module, on the release build, against the command line."""

import math
import re

import numpy
import pytest

import ringside as module
from tests.support.programs import BUILDS, EXAMPLE, ROOT, Ringside

RELEASE = Ringside(BUILDS["release"].ringside)


@pytest.fixture(autouse=True)
def _release_build(monkeypatch):
    monkeypatch.setattr(module, "PROGRAM", RELEASE.path)


@pytest.fixture(scope="module")
def job(shared_job):
    return shared_job("--steps 3 --fault slow_device:ranks=5,cost=20% --fault slow_host:ranks=9,cost=15%")


def test_every_command_with_json_has_a_function():
    listing = RELEASE.run("--help").stdout.split("Commands\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  ([a-z]+) ", listing, re.M)
    with_json = {name for name in commands if "\n  --json " in RELEASE.run(name, "--help").stdout}
    assert with_json == {name for name in module.__all__ if name.islower()}


@pytest.mark.parametrize(
    ("command", "keywords", "flags"),
    [
        (
            "analyze",
            {"step": 2, "what_if": ["idle=0", "links=2x"]},
            "--step 2 --what-if idle=0 --what-if links=2x",
        ),
        ("analyze", {"what_if": {"compute": "20%", "ranks": 5}}, "--what-if compute=20%,ranks=5"),
        (
            "analyze",
            {"threshold": {"gain": 0.5, "outlier": "5%"}},
            "--threshold gain=0.5 --threshold outlier=5%",
        ),
        ("analyze", {"lang": "zh", "what_if": [], "step": None}, "--lang zh"),
        ("summary", {"ranks": range(2, 5), "reverse": True}, "--ranks 2-4 --reverse"),
        ("summary", {"ranks": numpy.array([0, 3]), "reverse": False}, "--ranks 0,3"),
        ("ops", {"rank": 0, "group_by": "type"}, "--rank 0 --group-by type"),
        ("groups", {"strategy": {"tp": 2, "dp": 4, "pp": 2}}, "--strategy tp=2,dp=4,pp=2"),
        ("comm", {"matrix": True}, "--matrix"),
        ("incast", {"all": True}, "--all"),
    ],
)
def test_keywords_are_the_options(job, command, keywords, flags):
    assert getattr(module, command)(job, **keywords) == RELEASE.json(command, job, *flags.split())


@pytest.mark.filterwarnings("ignore::ringside.ProfileWarning")
def test_every_table_of_real_inputs_converts(data):
    calls = [
        ("analyze", "ascend/pp2-dp2"),
        ("analyze", "kineto/dlrm-8rank"),
        ("comm", "ascend/pp2-dp2"),
        ("compare", "ascend/pair-text-level0", "ascend/pair-db-level1"),
        ("experts", "experts/mindie-hotspot"),
        ("bandwidth", "benchmark-logs/hccl-test"),
    ]
    for command, *names in calls:
        paths = [data / name for name in names]
        result = getattr(module, command)(*paths)
        assert result == RELEASE.json(command, *paths)
        lengths = {name: len(result.table(name)) for name in result.tables}
        assert any(lengths.values())
        assert all(length == len(result[name]) for name, length in lengths.items() if name in result)


@pytest.mark.filterwarnings("ignore::ringside.ProfileWarning")
def test_a_table_has_the_json_s_rows_and_unknown_stays_unknown(data):
    result = module.summary(data / "kineto/amd-rocm6")
    rows = result.table("breakdown").to_dict("records")
    unknown = 0
    for row, expected in zip(rows, result["breakdown"], strict=True):
        assert list(row) == list(expected)
        for name, value in expected.items():
            unknown += value is None
            assert math.isnan(row[name]) if value is None else row[name] == value
    assert unknown


def test_an_inner_table_points_to_its_parents(job):
    result = module.analyze(job)
    joined = result.table("findings.evidence").join(
        result.table("findings").add_suffix("_of"), "findings_row"
    )
    expected = [(one["kind"], proof["message"]) for one in result["findings"] for proof in one["evidence"]]
    assert list(zip(joined["kind_of"], joined["message"])) == expected
    assert {kind for kind, _ in expected} == {"slow_device", "slow_host"}
    with pytest.raises(KeyError, match="no table verdict; the tables are .*breakdown"):
        result.table("verdict")


def test_files_are_written_and_odd_names_are_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    module.simulate("~/-a job", strategy="dp=2", steps=2)
    assert module.summary("-a job")["info"]["rank_count"] == 2
    assert module.export("-a job", to="perfetto", output=tmp_path / "trace.json")["rank_count"] == 2
    assert (tmp_path / "trace.json").stat().st_size
    module.pack("-a job", output="job.rspack")
    assert module.summary("job.rspack")["breakdown"] == module.summary("-a job")["breakdown"]
    assert module.pfc(sender=["1MB", "2MB"]) == RELEASE.json("pfc", "--sender", "1MB", "--sender", "2MB")


def test_the_manual_s_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)), names)
    assert names["evidence"]["culprits"][0] == [5]


def test_failures_carry_the_program_s_message(tmp_path):
    for paths, keywords, code, message in [
        ([tmp_path], {}, 1, str(tmp_path)),
        ([EXAMPLE], {"no_such": 1}, 2, "--no-such"),
        ([EXAMPLE], {"ranks": []}, 2, "--ranks"),
    ]:
        with pytest.raises(module.Error, match=re.escape(message)) as caught:
            module.summary(*paths, **keywords)
        assert (caught.value.exit_code, caught.value.result) == (code, None)


def test_a_failed_gate_keeps_its_result(job, shared_job):
    with pytest.raises(module.Error) as caught:
        module.compare(shared_job("--steps 3"), job, fail_above="3%")
    assert caught.value.exit_code == 3
    assert caught.value.result["step"]["change"] > 0.03


def test_damage_warns_at_the_caller_or_fails_when_strict(shared_job):
    damaged = shared_job("--format kineto --strategy dp=2 --steps 2")
    trace = max(damaged.rglob("*.json*"), key=lambda path: path.stat().st_size)
    trace.write_bytes(trace.read_bytes()[:-999])
    with pytest.warns(module.ProfileWarning, match=re.escape(trace.name)) as caught:
        result = module.summary(damaged)
    assert caught[0].filename == __file__
    with pytest.raises(module.Error) as failure:
        module.summary(damaged, strict=True)
    assert (failure.value.exit_code, failure.value.result) == (1, result)
