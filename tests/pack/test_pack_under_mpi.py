"""`pack` under both MPIs: on one file system, and on nodes that see only their own files."""

import json
import shutil
import signal
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.ascend import OUTPUT
from tests.support.kineto import plain, write_endless_trace
from tests.support.mpi import FAMILIES, Benchmark, finish, start
from tests.support.network import NODES
from tests.support.programs import BUILDS, EXAMPLE, Ringside, warnings_of


@pytest.fixture(params=FAMILIES)
def mpi(request):
    return Benchmark(BUILDS["release"].ringside.parent, request.param)


@pytest.fixture
def alone():
    """The bytes of the pack that one process makes."""

    def make(folder, *options):
        Ringside(BUILDS["release"].ringside).run(
            "pack", folder, *options, "-o", folder.parent / "alone.rspack"
        )
        return (folder.parent / "alone.rspack").read_bytes()

    return make


def mpirun(mpi, *command, processes=3, code=0):
    return finish(start([mpi.tool("mpirun"), "-n", processes, *command]), code)


def shares_of(done):
    return [(each["host"], each["capture_count"]) for each in json.loads(done.stdout)["processes"]]


def test_processes_share_a_common_folder(ringside, job, alone, tmp_path):
    mpich, packed = Benchmark(ringside.path.parent), tmp_path / "run.rspack"
    options = "--anonymize", "--comm-pattern", "absent"
    done = mpirun(mpich, ringside.path, "pack", job, *options, "-o", packed, "--json")
    assert [count for _, count in shares_of(done)] == [4, 4, 4]
    assert packed.read_bytes() == alone(job, *options)


def test_no_file_is_opened_twice(mpi, job, tmp_path):
    trace = ["strace", "-ff", "-e", "trace=openat", "-o", tmp_path / "opened"]
    mpirun(mpi, *trace, mpi.folder / "ringside", "pack", job, "-o", tmp_path / "run.rspack", processes=2)
    lines = [line for log in tmp_path.glob("opened.*") for line in log.read_text().splitlines()]
    opened = Counter(line.split('"')[1] for line in lines if line.startswith("openat("))
    files = [str(file) for file in job.glob("rank*/**/*") if file.is_file()]
    assert files
    assert [opened[file] for file in files] == [1] * len(files)


def test_an_archive_is_shared_too(job, alone, tmp_path):
    mpich = Benchmark(BUILDS["release"].ringside.parent)
    archive = Path(shutil.make_archive(tmp_path / "job", "tar", job))
    done = mpirun(mpich, mpich.folder / "ringside", "pack", archive, "-o", tmp_path / "run", "--json")
    assert [count for _, count in shares_of(done)] == [4, 4, 4]
    assert (tmp_path / "run").read_bytes() == alone(archive)


def on_nodes(network, mpi, folder, slots=1, code=0):
    """Each node sees its own part of `network.folder` in place of `folder`."""
    command = [mpi.folder / "ringside", "pack", folder, "-o", network.folder / "run.rspack", "--json"]
    mount = f"mount --bind {network.folder}/disk$node {folder}"
    return network.mpirun(mpi, command, slots, code, on_node=mount)


def test_nodes_that_see_only_their_own_ranks_make_the_same_pack(mpi, network, job, alone):
    for rank in range(12):
        name = f"rank{rank}_ascend_pt"
        shutil.copytree(job / name, network.folder / f"disk{NODES[(rank >= 2) + (rank >= 6)]}" / name)
    done = on_nodes(network, mpi, job, slots=2)
    assert shares_of(done) == [(f"node{node}", node) for node in NODES for _ in range(2)]
    assert (network.folder / "run.rspack").read_bytes() == alone(job)
    assert not json.loads(done.stdout)["warnings"]


def test_an_empty_node_and_a_damaged_one_are_warnings(mpi, network, job):
    (network.folder / "disk1").mkdir()
    for node, rank in (2, 0), (3, 1):
        shutil.copytree(job / f"rank{rank}_ascend_pt", network.folder / f"disk{node}" / "profile")
    (network.folder / "disk3" / "profile" / OUTPUT / "communication.json").write_text('{"step1": {"coll')
    said = warnings_of(json.loads(on_nodes(network, mpi, job).stdout))
    assert f"node1: no profile in {job}" in said
    assert "communication.json: " in said
    summary = Ringside(mpi.folder / "ringside").json("summary", network.folder / "run.rspack")
    assert [rank["rank"] for rank in summary["ranks"]] == [0, 1], "both nodes' files have one path"


def test_one_process_may_match_a_pattern_and_another_have_a_path(alone, tmp_path):
    mpich, folder = Benchmark(BUILDS["release"].ringside.parent), tmp_path / "traces"
    plain(0).kernel("a_name_that_makes_this_the_larger_file", 1700, 100).write(folder / "rank0.json")
    plain(1).kernel("my_exchange", 1700, 100).write(folder / "rank1.json")
    options = "--comm-pattern", "my_exchange"
    command = mpich.folder / "ringside", "pack", folder, tmp_path / "typo", *options, "-o", tmp_path / "run"
    assert "typo: no node has it" in mpirun(mpich, *command).stderr
    assert (tmp_path / "run").read_bytes() == alone(folder, *options)


def test_a_killed_process_leaves_the_earlier_pack(mpi, job, alone, tmp_path):
    """The second process dies as it opens a file of its share."""
    packed = tmp_path / "out" / "run.rspack"
    packed.parent.mkdir()
    packed.write_bytes(earlier := alone(job))
    command = [mpi.folder / "ringside", "pack", job, "--anonymize", "-o", packed]
    paths = [f"--trace-path={file}" for file in job.glob("*/*/kernel_details.csv")]
    doomed = ["strace", "-f", "-o", tmp_path / "log", *paths, "--inject=openat:signal=KILL", *command]
    assert mpirun(mpi, *command, ":", "-n", 1, *doomed, processes=1, code=None).code != 0
    assert "killed by SIGKILL" in (tmp_path / "log").read_text()
    assert (list(packed.parent.iterdir()), packed.read_bytes()) == ([packed], earlier)


def is_reading(process, folder):
    with suppress(FileNotFoundError):
        return any(file.readlink().parent == folder for file in Path(f"/proc/{process}/fd").iterdir())


def test_an_interrupted_job_fails_and_leaves_no_pack(ringside, tmp_path):
    folder = tmp_path / "job"
    folder.mkdir()
    for rank in (0, 1):
        write_endless_trace(folder / f"{rank}.json.gz", rank)
    command = ["sh", "-c", 'echo $$; exec "$@"', "sh", ringside.path, "pack", folder, "-o", tmp_path / "a"]
    job = start([Benchmark(ringside.path.parent).tool("mpirun"), "-n", 2, *command])
    for process in [int(job.stdout.readline()) for _ in range(2)]:
        while job.poll() is None and not is_reading(process, folder):
            time.sleep(0.01)
    job.send_signal(signal.SIGINT)
    assert "ringside: interrupted by signal 2" in finish(job, 128 + signal.SIGINT).stderr
    assert list(tmp_path.iterdir()) == [folder]


def test_an_output_that_cannot_be_written_is_said_once(tmp_path):
    mpich = Benchmark(BUILDS["release"].ringside.parent)
    done = mpirun(mpich, mpich.folder / "ringside", "pack", EXAMPLE, "-o", tmp_path / "no" / "a", code=1)
    assert done.stderr.count("cannot write") == 1


def test_processes_that_disagree_end_the_job(tmp_path):
    mpich = Benchmark(BUILDS["release"].ringside.parent)
    command = [mpich.folder / "ringside", "pack", EXAMPLE, "-o", tmp_path / "a"]
    done = mpirun(mpich, *command, ":", "-n", 1, *command, "--comm-pattern", "x", processes=1, code=None)
    assert done.code
    assert "give all nodes the same" in done.stderr
    assert not list(tmp_path.iterdir())


def test_without_the_plugin_it_says_how_to_go_on(tmp_path):
    command = [shutil.copy(BUILDS["release"].ringside, tmp_path), "pack", EXAMPLE, "-o", tmp_path / "a"]
    assert "ringside-build-plugin" in finish(start(command, {"PMI_SIZE": 2}), 2).stderr
    finish(start([*command, "--no-mpi"], {"PMI_SIZE": 2}))
