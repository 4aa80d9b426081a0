"""The tools that users have today read what the simulator writes, and find the same figures."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import BUILDS, Ringside

STEPS, SLOW_RANK = 2, 5
JOB = f"--strategy tp=2,dp=2,pp=3 --ranks-per-host 4 --steps {STEPS} --overlap --noise 0"


def simulate_into(folder, name):
    options = f"{JOB} --format {name} --fault slow_device:ranks={SLOW_RANK},factor=1.5".split()
    return Ringside(BUILDS["release"].ringside).json("simulate", "-o", folder, *options)


@pytest.fixture(scope="module", params=["ascend-text", "ascend-db"])
def vendor(request, tmp_path_factory):
    folder, output = tmp_path_factory.mktemp("job"), tmp_path_factory.mktemp("vendor")
    simulate_into(folder, request.param)
    subprocess.run(["chmod", "-R", "go-w", folder], check=True)
    package = Path(importlib.util.find_spec("msprof_analyze").origin).parent
    command = [sys.executable, package / "cluster_analyse/cluster_analysis.py", "-m", "all"]
    subprocess.run([*command, "-d", folder, "-o", output], check=True, capture_output=True)
    return folder, output


@pytest.fixture(scope="module")
def hta(oracle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    truth = simulate_into(folder, "kineto")
    (folder / "simulation.json").unlink()  # it would take any JSON file for a trace
    return folder, truth, oracle("tests/simulate/hta_figures.py", folder)


def test_msprof_analyze_finds_the_same_figures_links_and_groups(ringside, vendor):
    folder, output = vendor
    theirs = ringside.rows(output, "--strict")
    assert theirs == {key: pytest.approx(row, abs=0.5) for key, row in ringside.rows(folder).items()}
    assert theirs[SLOW_RANK, 1]["computing_us"] / theirs[4, 1]["computing_us"] == pytest.approx(1.5, rel=1e-4)
    assert ringside.links(output) == {
        key: pytest.approx(link, abs=0.01) for key, link in ringside.links(folder).items()
    }

    def used(path):
        groups = ringside.json("groups", path)["groups"]
        return {g["id"]: g["ranks"] for g in groups if g["collectives"] or g["point_to_point"]}

    assert used(output) == used(folder) != {}


def test_holistic_trace_analysis_finds_the_same_figures(ringside, hta):
    folder, truth, theirs = hta
    ours = ringside.json("summary", folder)["ranks"]
    assert len(theirs) == len(ours) == 12
    for their, our in zip(theirs, ours):
        hidden = our["comm_overlapped_us"] / (our["comm_overlapped_us"] + our["comm_not_overlapped_us"])
        # It rounds every event to whole microseconds.
        assert their["compute_time(us)"] / STEPS == pytest.approx(our["computing_us"], rel=0.005)
        assert their["non_compute_time(us)"] / STEPS == pytest.approx(
            our["comm_not_overlapped_us"], rel=0.005
        )
        assert their["comp_comm_overlap_pctg"] == pytest.approx(100 * hidden, abs=0.1)
        assert their["kernel_time(us)"] / STEPS == pytest.approx(truth["step_us"], rel=0.01)
