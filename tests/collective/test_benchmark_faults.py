"""Wrong data, errors and hangs, planted between the benchmark and MPI."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest

from tests.support.mpi import QUICKLY, finish, start
from tests.support.programs import EXAMPLE

PAGE = f"-b 4K -e 4K {QUICKLY}"


@pytest.mark.parametrize(
    ("fault", "name", "options", "told"),
    [
        ("swap", "alltoall", "", r"rank_id 3,.* index 0, from rank 0,"),
        ("swap", "all_gather", "-d hif8", r"rank_id 3,.* from rank 0,"),
        ("swap", "all_reduce", "-o max", r"rank_id 3,"),
        ("swap", "broadcast", "", r"rank_id 3,.* 1024 wrong elements"),
        ("drop", "all_reduce", "", r"rank_id 0,.* 1024 wrong elements.*\n.* on ranks 0-3"),
        ("drop", "all_reduce", "-o min -d uint16", r"on ranks 0-3"),
        ("drop", "all_reduce", "-o prod -d bfp16", r"on ranks 0-3"),
        ("drop", "alltoall", "-c 2", r"(?:.*index 768, from rank 3,.*\n){4}"),
        ("stale", "all_reduce", "-d int8", r"rank_id 3,.* 4096 wrong elements"),
        ("stale", "broadcast", "", r"rank_id 3,.* 1024 wrong elements"),
        ("bit", "all_reduce", "", r"rank_id 3,.* on node0 at size 4096: 1 wrong element;.* index 1023,"),
        ("bit", "all_gather", "-d int64", r"1 wrong element;.* index 511, from rank 3,"),
        ("nan", "all_reduce", "", r"rank_id 3,.* index 3, should be -?\d+ \(0x\w{8}\) but is nan"),
        ("overrun", "alltoall", "", r"index 1024, which is outside the output"),
    ],
)
def test_the_checker_catches_a_fault_away_from_the_root(benchmark, faulty, fault, name, options, told):
    env = faulty(benchmark, FAULT=fault, FAULT_RANKS=[3])
    done = benchmark.run(name, f"{PAGE} {options}", 4, env, code=1)
    assert [row.check for row in done.rows] == ["failed"]
    assert re.search(told, done.stderr), done.stderr


def test_a_failed_check_is_saved_and_gives_exit_code_one(each_mpi, faulty, tmp_path):
    env = faulty(each_mpi, FAULT="bit", FAULT_RANKS=[1, 2])
    _, saved = each_mpi.json(tmp_path / "r.json", "broadcast", f"{PAGE} -d int16", ranks=3, env=env, code=1)
    (row,) = saved["rows"]
    assert (saved["outcome"], row["check"]) == ("wrong_data", "failed")
    expected, actual = (int(row["wrong"].pop(key).split()[0]) for key in ("expected", "actual"))
    assert expected ^ actual == 1
    assert row["wrong"] == {"rank_count": 2, "element_count": 2, "rank": 1, "index": 2047}


def test_each_size_gets_its_own_verdict(benchmark, faulty):
    """Swapping the halves of one byte changes nothing."""
    env = faulty(benchmark, FAULT="swap", FAULT_RANKS=[1])
    done = benchmark.run("broadcast", f"-b 1 -e 64 -f 64 -d int8 {QUICKLY}", env=env, code=1)
    assert [row.check for row in done.rows] == ["success", "failed"]


def test_an_error_on_all_ranks_is_told_once(each_mpi, faulty):
    done = each_mpi.run("all_reduce", PAGE, 3, faulty(each_mpi, FAULT="error", FAULT_RANKS=[0, 1, 2]), code=2)
    (error,) = done.errors
    assert re.match(r"MPI failed, retcode: \d+ \(.*[Ii]ntern", error)


def processes_in(stderr):
    return [int(found) for found in re.findall(r"rank \d+: .*, process (\d+)", stderr)]


def assert_ended(processes):
    def lives(process):
        try:
            return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    assert processes
    deadline = time.monotonic() + 20
    while any(map(lives, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    left = list(filter(lives, processes))
    for process in left:
        os.kill(process, signal.SIGKILL)
    assert not left


def test_an_error_on_one_rank_ends_the_job(benchmark, faulty):
    env = faulty(benchmark, FAULT="error", FAULT_RANKS=[1])
    done = benchmark.run("all_reduce", f"{PAGE} --list-ranks", 3, env, code=2)
    assert done.errors[0].startswith("rank 1 on node0: MPI failed, retcode: ")
    assert_ended(processes_in(done.stderr))


def test_a_stalled_rank_is_named(each_mpi, faulty):
    env = faulty(each_mpi, FAULT="stall", FAULT_RANKS=[2])
    done = each_mpi.run("all_reduce", "-b 4K -e 4K --timeout 2 --list-ranks", 3, env, code=3)
    processes = processes_in(done.stderr)
    assert (
        f'rank 2 on node0 (process {processes[2]}) is stuck in phase "warm-up" at size 4096' in done.errors[0]
    )
    assert_ended(processes)


def start_soaking(benchmark, options, wrapper=(), env=None, step=0, ranks=3):
    """Returns the job and its ranks' processes, once it is in its sweep. With a `step` it does not soak."""
    job = benchmark.start(
        "all_reduce", f"-b 64K -i {step} --timestamps --list-ranks -n 200 {options}", ranks, env, wrapper
    )
    said = ""
    while " size 65536: " not in said:
        more = os.read(job.stderr.fileno(), 4096).decode()
        assert more, said
        said += more
    return job, processes_in(said)


# What is said of a job's place decides whether its ranks ask each other by memory or by message.
AS_ON_SEVERAL_NODES = ("env", "-u", "MPI_LOCALNRANKS", "-u", "OMPI_COMM_WORLD_LOCAL_SIZE")


@pytest.mark.parametrize(("rank", "wrapper"), [(0, AS_ON_SEVERAL_NODES), (2, ())])
def test_a_stopped_rank_is_named_by_the_others(each_mpi, rank, wrapper):
    job, processes = start_soaking(each_mpi, "--timeout 2", wrapper)
    os.kill(processes[rank], signal.SIGSTOP)
    done = finish(job, code=3)
    assert re.search(
        rf"rank {rank} on .*\(process {processes[rank]}\) is silent.* at size 65536", done.errors[0]
    )
    assert_ended(processes)


def test_a_killed_rank_ends_the_job_and_the_results_stay_whole(each_mpi, tmp_path):
    # With CMA, a peer that reads the dead rank's memory aborts, and the launcher may report another signal.
    job, processes = start_soaking(each_mpi, f"--json {tmp_path}/soak.json", env={"UCX_TLS": "self,mm"})
    os.kill(processes[1], signal.SIGKILL)
    done = finish(job, code=None)
    assert done.code != 0
    assert re.search("[Ss]ignal 9", done.stdout + done.stderr)
    assert_ended(processes)
    assert json.loads((tmp_path / "soak.json").read_text())["outcome"] == "unfinished"


@pytest.mark.parametrize(
    ("sent", "fault", "options", "code", "outcome"),
    [
        (signal.SIGINT, "none", "", 0, "passed"),
        (signal.SIGINT, "bit", "", 1, "wrong_data"),
        (signal.SIGTERM, "none", "--min-bandwidth 1000000", 4, "too_slow"),
    ],
)
def test_an_interrupted_soak_run_gives_its_verdict(
    benchmark, faulty, tmp_path, sent, fault, options, code, outcome
):
    """After a signal, MPICH 4.0's launcher forgets the code of a rank that ends after its pipes close."""
    env = faulty(benchmark, FAULT=fault, FAULT_RANKS=[1], LINGER_MS=300)
    job, processes = start_soaking(benchmark, f"{options} --json {tmp_path}/soak.json", env=env)
    job.send_signal(sent)
    finish(job, code)
    assert json.loads((tmp_path / "soak.json").read_text())["outcome"] == outcome
    assert_ended(processes)


@pytest.mark.parametrize(
    ("sent", "rank"), [(signal.SIGINT, None), (signal.SIGTERM, None), (signal.SIGTERM, 1)]
)
def test_an_interrupted_sweep_does_not_pass(benchmark, tmp_path, sent, rank):
    job, processes = start_soaking(benchmark, f"--timeout 0 --json {tmp_path}/sweep.json", step=64)
    os.kill(job.pid if rank is None else processes[rank], sent)
    done = finish(job, 128 + sent)
    assert done.errors[0] == f"interrupted by signal {sent:d} before the end of the run"
    assert json.loads((tmp_path / "sweep.json").read_text())["outcome"] == "unfinished"
    assert_ended(processes)


def test_without_a_launcher_a_signal_kills_a_sweep(benchmark):
    job, _ = start_soaking(benchmark, "", step=64, ranks=None)
    job.terminate()
    finish(job, -signal.SIGTERM)


@pytest.mark.full
def test_an_interrupt_ends_a_row_that_never_does(benchmark):
    job, processes = start_soaking(benchmark, "")
    os.kill(processes[2], signal.SIGSTOP)
    job.send_signal(signal.SIGINT)
    finish(job, 128 + signal.SIGINT)
    assert_ended(processes)


def test_an_interrupt_that_reaches_a_rank_late_does_not_kill_it(benchmark, faulty):
    job, processes = start_soaking(benchmark, "", env=faulty(benchmark, FAULT="late_signal", FAULT_RANKS=[2]))
    os.kill(processes[0], signal.SIGINT)
    assert finish(job, code=0).checks == {"success"}


@pytest.mark.parametrize(
    ("variable", "option", "refused"),
    [
        ("HCCL_TEST_PROFILING=1", "-c1", None),
        ("RINGSIDE_MPI_CHUNK=1K", "-c1", "RINGSIDE_MPI_CHUNK"),
        ("A=1", "-c0", "-c"),
    ],
)
def test_ranks_with_other_settings_do_not_hang(benchmark, tmp_path, variable, option, refused):
    usual = [benchmark.program("all_reduce"), *PAGE.split()]
    command = [benchmark.tool("mpirun"), "-n", 1, *usual, ":", "-n", 1, "env", variable, *usual, option]
    done = finish(start(command, {"HCCL_TEST_PROFILING_PATH": tmp_path}), 255 if refused else 0)
    assert [error.split(" differs between")[0] for error in done.errors] == [refused] * bool(refused)


def test_no_rank_outlives_its_launcher(each_mpi):
    job, processes = start_soaking(each_mpi, "")
    job.kill()
    assert_ended(processes)
    finish(job, code=None)


@pytest.mark.full
def test_a_hang_in_start_up_ends_the_job(each_mpi, faulty):
    done = each_mpi.run(
        "all_reduce", "--timeout 1", env=faulty(each_mpi, FAULT="late_init", FAULT_RANKS=[1]), code=None
    )
    assert done.code != 0
    assert 'is in phase "MPI start-up"' in done.errors[0]


@pytest.mark.parametrize(
    ("command", "ranks", "late"),
    [(["broadcast_test", *PAGE.split()], 4, 1), (["ringside", "pack", EXAMPLE, "-o", "run.rspack"], 6, 2)],
)
def test_a_rank_that_shuts_down_late_does_not_hang_over_tcp(
    benchmark, faulty, tmp_path, command, ranks, late
):
    """In jobs of these sizes, the late rank has sent to one that had no reason to send to it."""
    env = faulty(benchmark, FAULT="late_finalize", FAULT_RANKS=[late], NODE_SIZE=2)
    env |= {"UCX_TLS": "self,tcp", "UCX_NET_DEVICES": "lo", "MPIR_CVAR_NOLOCAL": 1}
    program, *options = command
    finish(
        start(
            [benchmark.tool("mpirun"), "-n", ranks, benchmark.folder / program, *options], env, cwd=tmp_path
        )
    )


@pytest.mark.full
def test_a_signal_ends_a_hang_in_shut_down(benchmark, faulty):
    env = faulty(benchmark, FAULT="stuck_finalize", FAULT_RANKS=[1])
    assert benchmark.run("all_reduce", PAGE, env=env, code=None).code != 0
