"""The NCCL back end, against libraries that move real data and refuse a wrong order of calls."""

import pytest

from tests.support.devices import REDUCTIONS, STUBS, device_time_us
from tests.support.mpi import COLLECTIVES, REDUCING, VARYING

REDUCIBLE = ["int8", "uint8", "int32", "uint32", "int64", "uint64", "fp16", "fp32", "fp64", "bfp16"]
REDUCIBLE += ["fp8e4m3", "fp8e5m2"]
LACKING = ["int16", "uint16", "fp8e8m0", "hif8"]
OLD = {"CUDA_HOME": STUBS / "cuda-old"}

SENDS_AND_RECEIVES = {"ncclGroupStart", "ncclSend", "ncclRecv", "ncclGroupEnd"}
CALLS = {
    "all_gather": {"ncclAllGather"},
    "all_gatherv": {"ncclGroupStart", "ncclBroadcast", "ncclGroupEnd"},
    "all_reduce": {"ncclAllReduce"},
    "broadcast": {"ncclBroadcast"},
    "reduce_scatter": {"ncclReduceScatter"},
    "reduce_scatterv": {"ncclGroupStart", "ncclReduce", "ncclGroupEnd"},
    "reduce": {"ncclReduce"},
}


@pytest.mark.parametrize("program", COLLECTIVES)
def test_every_program_delivers_its_data(nvidia, program):
    name = "bfp16" if program in REDUCING else "int16"
    uneven = "--uneven" if program in VARYING else ""
    job = nvidia(f"{program} -b 100 -e 20K -f 14 -r 1 -d {name} {uneven}", ranks=3)
    assert job.verdicts == ["success"] * 3
    setting_up = {"ncclGetVersion", "ncclGetUniqueId", "ncclCommInitRank", "ncclCommDestroy"}
    called = {call for call in job.calls(1) if call.startswith("nccl")}
    assert called == setting_up | CALLS.get(program, SENDS_AND_RECEIVES)
    assert [job.noted("device", rank) for rank in range(3)] == ["0", "1", "2"]
    assert job.noted("leaked") == "0"


@pytest.mark.full
@pytest.mark.parametrize("ranks", [1, 2, 4])
@pytest.mark.parametrize("program", COLLECTIVES)
def test_every_program_at_other_rank_counts(nvidia, program, ranks):
    assert nvidia(f"{program} -b 100 -e 20K -f 14", ranks=ranks).verdicts == ["success"] * 3


@pytest.mark.full
@pytest.mark.parametrize("program", ["all_gather", "all_gatherv", "alltoallv"])
def test_every_type_is_moved(nvidia, program):
    for name in REDUCIBLE + LACKING:
        assert nvidia(f"{program} -d {name}").verdicts == ["success"]


@pytest.mark.full
@pytest.mark.parametrize(("program", "op"), REDUCTIONS)
def test_every_type_is_reduced(nvidia, program, op):
    for name in REDUCIBLE:
        assert nvidia(f"{program} -d {name} -o {op}").verdicts == ["success"]


@pytest.mark.parametrize(("name", "environment", "last"), [("int16", {}, "fp8e4m3"), ("bfp16", OLD, "fp16")])
def test_a_type_that_nccl_lacks_is_not_reduced(nvidia, name, environment, last):
    job = nvidia(f"reduce -d {name}", ranks=1, code=255, **environment)
    assert f"cannot reduce -d {name}; it allows int8, int32" in job.stderr
    assert job.stderr.rstrip().endswith(last)
    assert "cudaSetDevice" not in job.calls()


def test_a_wrong_bit_on_another_rank_fails_the_run(nvidia):
    assert nvidia("alltoall", code=1, STUB_FLIP=1).verdicts[-1] == "failed"


@pytest.mark.parametrize("flag", [0, 1])
def test_time_is_the_devices_and_t_leaves_out_the_launches(nvidia, flag):
    job = nvidia(f"all_reduce -o min -b 4000 -e 8000 -f 2 -t {flag}")
    assert job.times_us == [device_time_us(size, held=flag) for size in (4000, 8000)]
    assert "NCCL 2.30.7" in job.stderr
    assert "Stub GPU" in job.stderr


@pytest.mark.full
def test_a_call_that_blocks_behind_the_held_stream_ends_the_hold(nvidia):
    job = nvidia("all_reduce -t 1 -n 20", ranks=1, code=2, STUB_QUEUE=12)
    assert "could not be queued within 10 s" in job.stderr


@pytest.mark.parametrize(
    ("flag", "calls"),
    [
        ("-z", "ncclCommRegister ncclCommDeregister"),
        ("-m", "ncclCommWindowRegister ncclCommWindowDeregister"),
    ],
)
def test_buffers_are_registered(nvidia, flag, calls):
    job = nvidia(f"all_gather {flag} 1")
    assert job.verdicts == ["success"]
    assert f"ncclMemAlloc cudaMemset {calls} ncclCommDestroy ncclMemFree" in job.stages()
    assert job.noted("leaked") == "0"


def test_options_without_effect_warn_and_run(nvidia):
    job = nvidia(
        "all_reduce -z 1 -s 1 -a aiv -t 1", ranks=1, HCCL_TEST_PROFILING=1, CUDA_LAUNCH_BLOCKING=1, **OLD
    )
    for option in ("-z 1", "-s 1", "-a", "-t 1", "HCCL_TEST_PROFILING=1"):
        assert job.stderr.count(f"Warning: {option} has no effect") == 1
    assert "NCCL 2.8.4" in job.stderr
    assert job.verdicts == ["success"]


@pytest.mark.parametrize(
    ("options", "failure", "message"),
    [
        ("", "ncclGetUniqueId 2", "ncclGetUniqueId failed, retcode: 2 (some NCCL error): NET/IB: made up"),
        ("", "cudaMalloc 2 1", "cudaMalloc failed, retcode: 2 (some CUDA error)"),
        ("", "ncclRecv 4", "ncclRecv failed, retcode: 4"),
        ("-m 1", "stream 6", "a queued NCCL call failed, retcode: 6 (a remote process exited)"),
        ("-t 1", "cudaEventRecord 700", "cudaEventRecord failed, retcode: 700"),
    ],
)
def test_a_failed_call_is_explained_once_and_all_is_undone(nvidia, options, failure, message):
    job = nvidia(f"alltoall {options}", code=2, STUB_FAIL=failure)
    assert job.stderr.count(message) == job.stderr.count("retcode") == 1
    assert job.noted("leaked", 0) == job.noted("leaked", 1) == "0"
    assert "ncclCommDestroy" not in job.calls()


@pytest.mark.full
def test_a_hang_ends_the_job_although_the_ranks_keep_polling(nvidia):
    assert nvidia("all_reduce --timeout 3", code=3, STUB_HANG="stream 1").calls(1)[-1] == "ncclAllReduce"


def test_memory_is_checked_before_the_sweep(nvidia):
    job = nvidia("all_reduce -b 5G -e 5G", ranks=1, code=2, STUB_MEMORY=10 << 30)
    assert job.stages().endswith("cudaMemGetInfo cudaStreamDestroy cudaEventDestroy")


def test_link_scan_names_the_slow_link(nvidia):
    assert nvidia.slow_links(STUB_SLOW="0 2") == [[0, 2]]


def test_a_toolkit_without_a_card_is_not_an_accelerator(nvidia):
    job = nvidia("all_reduce", ranks=1, STUB_DEVICES=0, cards=["nvidiactl", (0x10DE, 0x060400)])
    assert set(job.calls()) == {"cudaGetDeviceCount"}
    assert job.verdicts == ["success"]


@pytest.mark.parametrize("card", ["nvidia0", (0x10DE, 0x030200)])
def test_a_card_that_cannot_be_used_is_an_error_unless_mpi_is_asked_for(nvidia, card):
    host = {"ranks": 1, "cards": [card], "STUB_FAIL": "cudaGetDeviceCount 35"}
    job = nvidia("all_reduce", code=2, **host)
    assert all(words in job.stderr for words in ("retcode: 35 (the driver is too old)", "--backend mpi"))
    assert nvidia("all_reduce --backend mpi", **host).verdicts == ["success"]
