"""`export --to cluster-analysis` against msprof-analyze, which is run here on the same profiles."""

import json
import re
import resource
import shutil
import signal
from collections import defaultdict

import pytest

from tests.support.ascend import run_sql
from tests.support.cluster_analysis import FOLDER, read_output, run_msprof_analyze
from tests.support.programs import BUILDS, EXAMPLE, Ringside, limited, notes_of, rows_of

JOB = "--steps 2 --layers 1 --micro-batches 3 --ranks-per-host 4"
PIPELINE = "--strategy tp=2,dp=2,pp=3 --plain-send --overlap"
CONTEXT = "--strategy cp=2,dp=2,ep=2,pp=2 --omit-ranks 3"
SIMULATED = {
    "pipeline-text": f"{PIPELINE} --no-trace",
    "pipeline-db": f"{PIPELINE} --format ascend-db",
    "context-text": f"{CONTEXT} --no-trace",
    "context-db": f"{CONTEXT} --format ascend-db",
    "unlabelled-text": "--strategy tp=2,dp=2,pp=2 --no-metadata --omit-ranks 2 --no-trace",
}
# Replacements in the TEXT files of pp2-dp2.
EDITED = {
    "pp2-dp2-text": {},
    "no-steps-text": {'"step13"': '"step"', r"(\n\d+),13,": r"\1,,"},
    "sio-text": {'"HCCS"': '"other"', '"SIO"': '"HCCS"', '"other"': '"SIO"'},
    "two-types-text": {"3985310491373102170": "3985310405473756128"},
    "odd-name-text": {"hcom_allGather": r'hcom_allGather \\"\\\\ \\u4e2d'},
}
REAL = ["pair-text-level0", "pair-text-level1", "pair-db-level0", "pair-db-level1", "pp2-dp2"]
WRITABLE = {"copy_function": shutil.copyfile}
TABLE = "ClusterStepTraceTime"


def form_of(name):
    return "text" if "-text" in name else "db"


def export(ringside, profile, output, *options):
    return ringside.json("export", profile, "--to", "cluster-analysis", "-o", output, *options)


def exported(ringside, profile, output, *options):
    export(ringside, profile, output, *options)
    return read_output(output)


def edit(profile, replacements):
    for path in [*profile.glob("*/*/communication*.json"), *profile.glob("*/*/step_trace_time.csv")]:
        text = path.read_text()
        for old, new in replacements.items():
            text = re.sub(old, new, text)
        path.write_text(text)


def with_peer_output(profiles):
    outputs = {profile: profiles.parent / "peer" / profile.name for profile in profiles.iterdir()}
    run_msprof_analyze(outputs)
    return {profile.name: (profile, output) for profile, output in outputs.items()}


@pytest.fixture(scope="session")
def real(data, tmp_path_factory):
    profiles = tmp_path_factory.mktemp("real") / "profiles"
    for name in REAL:
        shutil.copytree(data / "ascend" / name, profiles / name, **WRITABLE)
    for name, replacements in EDITED.items():
        unread = shutil.ignore_patterns("analysis.db", "*memory*", "kernel*")
        shutil.copytree(data / "ascend/pp2-dp2", profiles / name, ignore=unread, **WRITABLE)
        edit(profiles / name, replacements)
    return with_peer_output(profiles)


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    profiles = tmp_path_factory.mktemp("simulated") / "profiles"
    for name, options in SIMULATED.items():
        Ringside(BUILDS["release"].ringside).run(
            "simulate", "-o", profiles / name, *f"{JOB} {options}".split()
        )
    return with_peer_output(profiles)


def tolerance(key, theirs):
    """What rounding each time to a nanosecond can change."""
    if key[0] in ("steps", "ClusterStepTraceTime"):
        return 0.002
    if key[-1] in ("bandwidth", "Bandwidth(GB/s)"):
        time_ms = theirs[(*key[:-1], "transit_time" if key[-1] == "bandwidth" else "Transit Time(ms)")]
        return 1.01e-4 + (theirs[key] * 3e-6 / time_ms if time_ms else 0)
    return 1.01e-4 if str(key[-1]).lower().endswith("ratio") else 3e-6


def differences(ours, theirs):
    def agree(key):
        a, b = ours.get(key, "absent"), theirs.get(key, "absent")
        are_numbers = all(isinstance(value, int | float) for value in (a, b))
        return abs(a - b) <= tolerance(key, theirs) if are_numbers else a == b

    # The peer's type for this column follows its values.
    varying = {("ClusterCommunicationBandwidth", "type of", "large_packet_ratio")}
    return {key for key in (ours.keys() | theirs.keys()) - varying if not agree(key)}


def both_outputs(ringside, cases, name, output):
    profile, peer = cases[name]
    return exported(ringside, profile, output, "--form", form_of(name)), read_output(peer)


def without_sdma_rows(values):
    """The simulator's analysis.db lacks these sums, so the peer has none to repeat."""
    return {
        key: v for key, v in values.items() if key[0] != "ClusterCommunicationBandwidth" or "SDMA" not in key
    }


@pytest.mark.parametrize("name", [*REAL[:-1], *EDITED])
def test_it_equals_the_peer_on_real_profiles(ringside, real, name, tmp_path):
    assert not differences(*both_outputs(ringside, real, name, tmp_path))


def test_the_db_form_gains_the_roles_and_stages_of_the_text_form(ringside, real, tmp_path):
    ours, theirs = both_outputs(ringside, real, "pp2-dp2", tmp_path)
    text, kinds = read_output(real["pp2-dp2-text"][1]), defaultdict(int)
    for key in differences(ours, theirs):
        if key[0] == "CommunicationGroupMapping":
            assert theirs[key] == ""
            assert ours[key] == text[("groups", *key[1:])]
            kinds[key[-1]] += 1
        elif key[:3] == ("ClusterStepTraceTime", "13", "stage"):
            assert key not in theirs
            kinds[key[3]] += 1
        else:  # we read the step CSV, and the peer analysis.db
            assert key[0] == "ClusterStepTraceTime"
            assert key[-1] in ("stage", "preparing")
            assert ours[key] == pytest.approx(theirs[key], abs=0.25)
    assert kinds == {"group_id": 12, "pg_name": 12, "(0,1)": 12, "(2,3)": 12}
    assert ours["ClusterStepTraceTime", "13", "stage", "(2,3)", "free"] == pytest.approx(
        text["steps", "13", "stage", "(2, 3)", "Free"]
    )


@pytest.mark.parametrize("name", ["pipeline-text", "pipeline-db", "unlabelled-text"])
def test_it_equals_the_peer_over_several_steps_and_hosts(ringside, simulated, name, tmp_path):
    ours, theirs = both_outputs(ringside, simulated, name, tmp_path)
    assert not differences(without_sdma_rows(ours), theirs)
    assert "RDMA" in ours.values()


@pytest.mark.parametrize("name", ["context-text", "context-db"])
def test_with_context_parallelism_it_adds_the_indices(ringside, simulated, name, tmp_path):
    ours, theirs = both_outputs(ringside, simulated, name, tmp_path)
    changed = differences(without_sdma_rows(ours), theirs) - {("steps", "header")}
    assert changed
    assert all(key[-1].lower().endswith("index") and not theirs.get(key) for key in changed)
    table, columns = ("steps", "DP Index,PP Index") if "-text" in name else (TABLE, "dp_index,pp_index")
    places = {r: [ours[table, "1", "rank", str(r), c] for c in columns.split(",")] for r in (1, 2, 5, 6)}
    assert places == {1: [0, 0], 2: [1, 0], 5: [0, 1], 6: [1, 1]}


def test_chosen_ranks_give_what_those_ranks_alone_give(ringside, simulated, tmp_path):
    profile = simulated["pipeline-db"][0]
    shutil.copytree(profile, tmp_path / "some", ignore=shutil.ignore_patterns("rank1[01]_*"))
    assert len(list((tmp_path / "some").glob("*_pt"))) == 10
    chosen = exported(ringside, profile, tmp_path / "a", "--ranks", "0-9")
    alone = exported(ringside, tmp_path / "some", tmp_path / "b")
    assert {key[-1] for key in differences(chosen, alone)} == {"profilePath"}


@pytest.mark.parametrize("form", ["text", "db"])
def test_ringside_reads_it_back(ringside, simulated, form, tmp_path):
    profile = simulated["pipeline-text"][0]
    export(ringside, profile, tmp_path / "first", "--form", form)
    ours, back = (ringside.json("summary", path, "--strict") for path in (profile, tmp_path / "first"))
    assert rows_of(back) == rows_of(ours)
    assert back["stages"] == ours["stages"]
    assert ringside.links(tmp_path / "first") == ringside.links(profile)
    again = exported(ringside, tmp_path / "first", tmp_path / "second", "--form", form)
    assert again == read_output(tmp_path / "first")


def test_the_peers_stages_are_read_under_context_parallelism(ringside, simulated):
    stages = ringside.json("summary", simulated["context-db"][1])["stages"]
    assert [stage["ranks"] for stage in stages] == [[0, 1, 2], [4, 5, 6, 7]]


@pytest.mark.parametrize("name", ["pp2-dp2", "pair-db-level1"])
def test_a_pack_gives_the_same_files(ringside, real, name, tmp_path):
    ringside.run("pack", real[name][0], "-o", tmp_path / "job.pack")
    packed = exported(ringside, tmp_path / "job.pack", tmp_path / "packed")
    assert packed == exported(ringside, real[name][0], tmp_path / "direct")


def test_without_step_tables_the_bubble_comes_from_the_receives(ringside, simulated, tmp_path):
    profile, peer = simulated["pipeline-db"]
    shutil.copytree(profile, tmp_path / "profile", ignore=shutil.ignore_patterns("analysis.db"))
    report = export(ringside, tmp_path / "profile", tmp_path, "--form", "db")
    ours, theirs = ({k: v for k, v in read_output(o).items() if k[0] == TABLE} for o in (tmp_path, peer))
    assert not differences(ours, theirs)
    assert ours[TABLE, "1", "rank", "8", "bubble"] > 0
    assert report["operation_count"] == 0
    assert "no_vendor_times" in notes_of(report)


def test_a_given_order_decides_the_indices_and_stages(ringside, simulated, tmp_path):
    options = ["--strategy", "tp=2,pp=2,dp=2", "--order", "tp-pp-dp"]
    ours = exported(ringside, simulated["unlabelled-text"][0], tmp_path, *options)
    assert [ours["steps", "1", "rank", "3", f"{axis} Index"] for axis in ("DP", "PP", "TP")] == [0, 1, 1]
    assert ("steps", "1", "stage", "(2, 3, 6, 7)", "Free") in ours
    assert json.loads(ours["ClusterBaseInfo", "distributed_args", "value"])["world_size"] == 8


def test_unknown_figures_stay_unknown_and_idle_may_be_negative(ringside, copy, tmp_path):
    profile = copy("ascend/pair-db-level1", without=["ascend_pytorch_profiler_*"])
    first, second = sorted(profile.glob("*/*/analysis.db"))
    run_sql(first, "UPDATE StepTraceTime SET preparing = NULL; UPDATE CommAnalyzerTime SET wait_time = NULL")
    run_sql(
        second, "UPDATE CommAnalyzerTime SET elapse_time = 3, wait_time = 2, transit_time = 2, idle_time = -1"
    )
    ours = exported(ringside, profile, tmp_path)
    assert ours["steps", "50", "rank", "0", "Preparing"] == ""
    assert ours[TABLE, "50", "rank", "0", "preparing"] is None
    total = ("cluster_communication", (0, 1), "step50", "Total Op Info@17148521525495523210")
    assert ours[(*total, "0", "Communication Time Info", "Wait Time Ratio")] is None
    assert ours[(*total, "1", "Communication Time Info", "Idle Time(ms)")] == -4


def test_pytorch_traces_give_the_step_table(ringside, data, tmp_path):
    report = export(ringside, data / "kineto/nccl-metadata", tmp_path, "--form", "text")
    assert report["files"] == ["cluster_step_trace_time.csv", "communication_group.json"]
    assert read_output(tmp_path)["steps", "4", "rank", "0", "Computing"] == 38506.406


def test_it_says_when_links_are_left_out(ringside, simulated, tmp_path):
    def says(name, form):
        return "links_left_out" in notes_of(export(ringside, simulated[name][0], tmp_path, "--form", form))

    assert says("context-text", "text")
    assert says("unlabelled-text", "db")
    assert not says("context-text", "db")
    assert not says("pipeline-text", "text")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_earlier_export_is_replaced_whole_and_other_files_stay(ringside, simulated, tmp_path):
    profile = simulated["pipeline-text"][0]
    assert len(export(ringside, profile, tmp_path)["files"]) == 5
    (tmp_path / FOLDER / "notes.txt").write_text("mine")
    assert export(ringside, profile, f"{tmp_path / FOLDER}/", "--form", "db")["folder"] == str(
        tmp_path / FOLDER
    )
    assert set(contents(tmp_path / FOLDER)) == {".ringside-export", "cluster_analysis.db", "notes.txt"}


@pytest.mark.parametrize("form", ["text", "db"])
def test_a_failed_write_leaves_the_earlier_export(ringside, simulated, form, tmp_path):
    full_disk = limited(resource.RLIMIT_FSIZE, 20_000, ignored=signal.SIGXFSZ)
    export(ringside, EXAMPLE, tmp_path / "old")
    before = contents(tmp_path / "old" / FOLDER)
    for output in ("old", "new"):
        arguments = "--to", "cluster-analysis", "--form", form, "-o", tmp_path / output
        done = ringside.run("export", simulated["pipeline-text"][0], *arguments, code=1, **full_disk)
        assert "cannot write" in done.stderr
    assert contents(tmp_path / "old" / FOLDER) == before
    assert not (tmp_path / "new" / FOLDER).exists()


def test_wrong_targets_and_options_are_refused(ringside, simulated, tmp_path):
    def refusal(*options):
        return ringside.run("export", EXAMPLE, *options, code=2).stderr

    peer = simulated["pipeline-db"][1]
    before = contents(peer / FOLDER)
    assert "not an earlier export" in refusal("--to", "cluster-analysis", "-o", peer)
    assert contents(peer / FOLDER) == before
    (tmp_path / "file").touch()
    assert "a file is in the way" in refusal("--to", "cluster-analysis", "-o", tmp_path / "file")
    assert "--form is only" in refusal("--to", "perfetto", "--form", "db", "-o", tmp_path / "t.json")
