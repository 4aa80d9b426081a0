"""Interruptions, a full disk, a closed pipe and few open files."""

import os
import resource
import signal
import subprocess
import time

import pytest

from tests.support.programs import EXAMPLE, limited

SMALL = "--strategy dp=4 --steps 2 --layers 1"
WRITERS = [
    "export JOB --to perfetto -o OUT",
    "export JOB --to sqlite -o OUT",
    "export JOB --to csv -o OUT",
    "export JOB --to cluster-analysis -o OUT",
    "export JOB --to cluster-analysis --form db -o OUT",
    "pack JOB -o OUT",
    "analyze JOB --html OUT",
    "experts LOAD --devices 8 --plan --slots 72 -o OUT",
    "experts LOAD --devices 8 --html OUT",
    *(f"simulate {SMALL} --format {form} -o OUT" for form in ("ascend-text", "ascend-db", "kineto")),
]


@pytest.fixture(scope="module")
def job(shared_job):
    return shared_job(SMALL)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("experts") / "load.csv"
    path.write_text((",".join(str(7 * expert % 50) for expert in range(64)) + "\n") * 30)
    return path


@pytest.fixture(params=WRITERS)
def writer(request, job, load, tmp_path):
    paths = {"JOB": job, "LOAD": load, "OUT": tmp_path / "out"}
    return [paths.get(word, word) for word in request.param.split()]


def test_a_signal_in_the_middle_of_a_write_leaves_nothing(ringside, writer, tmp_path):
    """SIGXFSZ takes the way of Ctrl-C, and comes at a known point."""
    ringside.run(*writer, code=-signal.SIGXFSZ, **limited(resource.RLIMIT_FSIZE, 4096))
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_nothing(ringside, writer, tmp_path):
    done = ringside.run(*writer, code=1, **limited(resource.RLIMIT_FSIZE, 4096, ignored=signal.SIGXFSZ))
    assert f"cannot write {tmp_path / 'out'}" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_simulation_leaves_nothing(ringside, tmp_path, how):
    options = "--strategy dp=256 --steps 1 --layers 1 --micro-batches 1 --threads 4"
    with subprocess.Popen(
        [ringside.path, "simulate", *options.split(), "-o", tmp_path / "new" / "job"],
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (tmp_path / "new" / "job" / "rank0_ascend_pt").exists():
            time.sleep(0.001)
        process.send_signal(how)
    assert (process.returncode, list(tmp_path.iterdir())) == (-how, [])


def test_a_closed_pipe_is_silent_and_keeps_what_is_finished(ringside, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    for command in ["analyze", EXAMPLE], ["simulate", *SMALL.split(), "-o", f"{tmp_path}/job/"]:
        done = subprocess.run([ringside.path, *command], stdout=writing, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")
    os.close(writing)
    assert len(ringside.rows(tmp_path / "job", "--strict")) == 8


@pytest.mark.parametrize(("soft", "hard"), [(6, 1024), (48, 48), (70, 70)])
def test_few_open_files_change_no_answer(ringside, job, tmp_path, soft, hard):
    command = ["export", job, "--to", "csv", "--operators", "--strict", "--threads", 64, "-o", tmp_path]
    assert ringside.json(*command, **limited(resource.RLIMIT_NOFILE, soft, hard)) == ringside.json(*command)


def test_too_few_open_files_are_named(ringside):
    done = ringside.run("summary", EXAMPLE, code=1, **limited(resource.RLIMIT_NOFILE, 20))
    assert "raise `ulimit -n`" in done.stderr
