"""`ringside analyze` on planted faults: in a sample of the accuracy benchmark, and in a real job."""

import subprocess

import pytest

from tests.support.programs import BUILDS, ROOT


def test_a_sample_of_the_accuracy_benchmark_meets_its_targets(build):
    sample = ["--faulty=18", "--healthy=6"]
    if build is BUILDS["sanitized"]:  # it has time for each kind once
        sample = [f"--job={name}" for name in ("F0", "F7", "F14", "F3", "F10", "F17", "E1", "H2")]
    command = [ROOT / "bench" / "accuracy", *sample, "--most-ranks=16", f"--ringside={build.ringside}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def gloo_job(oracle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gloo")
    return folder, oracle("scripts/record-gloo-job.py", folder, "--seed", 3, "--delay-ms", 200)


def test_the_delayed_rank_of_a_real_gloo_job_is_named_first(ringside, gloo_job):
    folder, planted = gloo_job
    first = ringside.json("analyze", folder)["findings"][0]
    assert (first["kind"], first["ranks"]) == ("slow_host", [planted["delayed_rank"]])
