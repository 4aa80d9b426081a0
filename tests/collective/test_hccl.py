"""The HCCL back end, against libraries that move real data and refuse a wrong order of calls."""

import json
import re
import shutil

import pytest

from tests.support.devices import A2, A3, ATLAS_350, REDUCTIONS, STUBS, device_time_us
from tests.support.mpi import COLLECTIVES, VARYING

# Sixteen names, in the order of HCCL's numbers, which leave out 12 and 13.
TYPES = (
    "int8 int16 int32 fp16 fp32 int64 uint64 uint8 uint16 uint32 fp64 bfp16 - - hif8 fp8e4m3 fp8e5m2 fp8e8m0"
)
TYPE_NUMBERS = {name: number for number, name in enumerate(TYPES.split()) if name != "-"}


@pytest.mark.parametrize("program", COLLECTIVES)
def test_every_program_delivers_its_data(ascend, program):
    uneven = "--uneven" if program in VARYING else ""
    job = ascend(f"{program} -b 100 -e 20K -f 14 -r 1 -d fp16 {uneven}", ranks=3)
    assert job.verdicts == ["success"] * 3
    called = {call.lower() for call in job.calls(2) if call.startswith("Hccl")}
    assert called == {"hcclcomminitrootinfo", "hccl" + program.replace("_", ""), "hcclcommdestroy"}


@pytest.mark.full
@pytest.mark.parametrize("ranks", [1, 2, 4])
@pytest.mark.parametrize("program", COLLECTIVES)
def test_every_program_at_other_rank_counts(ascend, program, ranks):
    assert ascend(f"{program} -b 100 -e 20K -f 14", ranks=ranks).verdicts == ["success"] * 3


@pytest.mark.full
@pytest.mark.parametrize("name", TYPE_NUMBERS)
def test_every_type_has_its_number(ascend, name):
    for program in ("all_gatherv", "alltoallvc"):
        job = ascend(f"{program} -d {name}", STUB_SOC=ATLAS_350)
        assert job.verdicts == ["success"]
        assert job.noted("type") == str(TYPE_NUMBERS[name])


@pytest.mark.full
@pytest.mark.parametrize(("program", "op"), REDUCTIONS)
def test_every_type_is_reduced(ascend, program, op):
    for name in list(TYPE_NUMBERS)[:12]:
        assert ascend(f"{program} -d {name} -o {op} --no-support-check").verdicts == ["success"]


def test_calls_come_in_the_vendors_order(ascend):
    job = ascend("all_reduce -o max", HCCL_TEST_PROFILING=1, HCCL_TEST_PROFILING_PATH="some/folder")
    assert job.stages() == (
        "aclrtGetDeviceCount aclInit aclrtSetDevice aclrtSetDeviceSatMode aclrtCreateEventWithFlag "
        "aclrtCreateStream aclrtSetStreamFailureMode aclprofInit aclprofCreateConfig aclprofStart "
        "aclrtGetMemInfo HcclGetRootInfo HcclCommInitRootInfo aclrtMalloc aclrtMemset "
        "aclrtFree HcclCommDestroy aclrtDestroyStream aclrtDestroyEvent aclrtResetDevice "
        "aclprofStop aclprofDestroyConfig aclprofFinalize aclFinalize"
    )
    assert "HcclGetRootInfo" not in job.calls(1)
    assert job.noted("profile") == "some/folder"
    assert job.noted("retry") == "L0:0, L1:0, L2:0"
    assert "hccl" in job.stderr
    assert A2 in job.stderr


def test_the_users_devices_and_retry_setting_are_kept(ascend):
    job = ascend("all_reduce", HCCL_TEST_USE_DEVS="6,3", HCCL_OP_RETRY_ENABLE="L1:1", STUB_SOC=A3)
    assert [job.noted("device", rank) for rank in (0, 1)] == ["3", "6"]
    assert job.noted("retry") == "L1:1"
    assert "aclrtSetDeviceSatMode" not in job.calls()


def test_a_wrong_bit_on_another_rank_fails_the_run(ascend):
    assert ascend("all_gather", code=1, STUB_FLIP=1).verdicts[-1] == "failed"


@pytest.mark.parametrize("flag", [0, 1])
def test_time_is_the_devices_and_t_leaves_out_the_launches(ascend, flag):
    job = ascend(f"broadcast -b 4000 -e 8000 -f 2 -t {flag}", HCCL_OP_EXPANSION_MODE="AIV")
    assert job.times_us == [device_time_us(size, held=flag) for size in (4000, 8000)]


def test_t_is_left_off_where_ccu_sched_can_hang(ascend):
    sizes = [(16 << 20) - 4, 16 << 20]
    job = ascend(f"broadcast -b {sizes[0]} -e 16M -i 4 -t 1 -n 1 -w 0 -c 0", ranks=1, STUB_SOC=ATLAS_350)
    assert job.times_us == [device_time_us(sizes[0], held=True), device_time_us(sizes[1], held=False)]
    assert "-t 1 has no effect from 16 MiB" in job.stderr


@pytest.mark.parametrize("program", ["all_gather", "broadcast"])
def test_zero_copy(ascend, program):
    job = ascend(f"{program} -z 1 -b 1K -e 100K -f 100", STUB_SOC=A3)
    assert job.verdicts == ["success"] * 2
    assert (
        "aclrtReserveMemAddress HcclGetRootInfo HcclCommInitRootInfo HcclCommSetMemoryRange "
        "aclrtMallocPhysical aclrtMapMem HcclCommActivateCommMemory aclrtMemset HcclCommDeactivateCommMemory "
        "aclrtUnmapMem aclrtFreePhysical HcclCommUnsetMemoryRange HcclCommDestroy aclrtReleaseMemAddress"
    ) in job.stages()


def test_zero_copy_takes_huge_pages_when_the_unit_is_unknown(ascend):
    job = ascend("all_reduce -z 1", ranks=1, STUB_SOC=A3, STUB_FAIL="aclrtMemGetAllocationGranularity 207000")
    assert job.noted("reserved") == str(2 * (2 << 20))


def test_symmetric_memory_is_mapped_on_a3(ascend):
    job = ascend("alltoall -m 1", STUB_SOC=A3)
    assert job.verdicts == ["success"]
    assert (job.noted("window_gib"), job.noted("reserved")) == ("16", str(1 << 18))
    assert (
        "aclrtMapMem aclrtMemset HcclCommSymWinRegister HcclCommSymWinDeregister aclrtUnmapMem "
        "aclrtFreePhysical HcclCommDestroy"
    ) in job.stages()


def test_symmetric_memory_is_plain_on_350(ascend):
    job = ascend("all_gather -m 1 -a aicpu_ts", STUB_SOC=ATLAS_350)
    assert job.verdicts == ["success"]
    assert "aclrtMalloc aclrtMemset HcclCommSymWinRegister HcclCommSymWinDeregister aclrtFree" in job.stages()
    assert job.noted("mode") == "2"


def test_a_window_above_16_gib_widens_the_config(ascend):
    failure = "aclrtMallocPhysical 207001"
    job = ascend("all_reduce -m 1 -b 10000M -e 10000M -c 0", ranks=1, code=2, STUB_SOC=A3, STUB_FAIL=failure)
    assert job.noted("window_gib") == "20"
    assert int(job.noted("reserved")) >= 20000 << 20


def test_nslb_gives_every_rank_the_roots_address_as_job_id(ascend):
    job = ascend("all_reduce -s 1", STUB_CAPABILITY=7)
    assert job.noted("job", 0) == job.noted("job", 1) == "b070200c0"  # 11, then 192.0.2.7


def test_nslb_needs_a_library_that_takes_a_job_id(ascend):
    job = ascend("all_reduce -s 1", ranks=1, STUB_CAPABILITY=6)
    assert "-s 1 has no effect" in job.stderr
    assert "HcclCommInitRootInfo" in job.calls()


def test_an_option_that_one_rank_cannot_use_is_off_on_all(ascend):
    job = ascend("all_reduce -z 1", STUB_SOC=A3, on_rank_1="HCCL_OP_EXPANSION_MODE=AIV")
    assert "-z 1 has no effect: another rank cannot use it" in job.stderr
    assert job.verdicts == ["success"]


@pytest.mark.parametrize(
    ("command", "environment", "code", "message"),
    [
        ("all_reduce -z 1", {}, 0, "too old to have HcclCommSetMemoryRange"),
        ("all_reduce -m 1 -s 1", {}, 0, "too old to have HcclCommSymWinRegister"),
        ("all_gatherv", {}, 2, "too old to have HcclAllGatherV"),
        ("all_reduce", {"HCCL_TEST_PROFILING": 1}, 2, "cannot find libmsprofiler.so"),
    ],
)
def test_an_old_cann_lacks_only_what_is_asked_for(ascend, command, environment, code, message):
    job = ascend(
        command, ranks=1, code=code, ASCEND_HOME_PATH=STUBS / "ascend-old", STUB_SOC=A3, **environment
    )
    assert message in job.stderr


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (
            "aclrtSetDevice 507033 1",
            "aclrtSetDevice failed, retcode: 507033 (the device could not be set up)",
        ),
        ("HcclGetRootInfo 11", "HcclGetRootInfo failed, retcode: 11 (no TCP connection"),
        ("HcclCommInitRootInfo 7", "retcode: 7 (a resource is unavailable"),
        ("HcclAllReduce 5", "HcclAllReduce failed, retcode: 5 (not supported"),
        ("stream 507018", "aclrtSynchronizeStream failed, retcode: 507018 (an exception on the AI CPU)"),
        ("aclFinalize 123456 1", "aclFinalize failed, retcode: 123456"),
    ],
)
def test_a_failed_call_is_explained_once_and_all_is_undone(ascend, failure, message):
    job = ascend("all_reduce", code=2, STUB_FAIL=failure)
    assert job.stderr.count(message) == job.stderr.count("retcode") == 1
    assert "EI0002: made up on two lines" in job.stderr
    assert job.calls(0)[-1] == job.calls(1)[-1] == "aclFinalize"


@pytest.mark.full
@pytest.mark.parametrize("options", ["", "-z 1", "-m 1", "-t 1 --no-support-check"])
def test_no_failure_goes_unreported_or_leaks(ascend, options):
    def run(**more):
        return ascend(f"all_reduce {options}", ranks=1, STUB_SOC=A3, HCCL_TEST_PROFILING=1, **more)

    # The granularity has a default.
    for call in set(run().calls()) - {"aclrtMemGetAllocationGranularity"}:
        is_undoing = re.search("Destroy|Free|Release|Unmap|Unset|Deact|Dereg|ResetDevice|Stop", call)
        if not is_undoing and call != "aclprofFinalize":
            job = run(code=2, cards=["davinci0"], STUB_FAIL=f"{call} 4")
            assert f"{call} failed" in job.stderr
            assert job.calls()[-1] in ("aclFinalize", "aclInit", "aclrtGetDeviceCount")


def test_a_failure_behind_a_held_stream_does_not_hang(ascend):
    job = ascend(
        "all_reduce -t 1", ranks=1, code=2, HCCL_OP_EXPANSION_MODE="AIV", STUB_FAIL="aclrtResetEvent 507000"
    )
    assert job.calls()[-1] == "aclFinalize"


@pytest.mark.full
@pytest.mark.parametrize("call", ["HcclCommInitRootInfo", "stream", "HcclCommDestroy"])
def test_a_hang_ends_the_job(ascend, call):
    job = ascend("all_reduce --timeout 3", code=3, STUB_HANG=f"{call} 1")
    assert job.calls(1)[-1] == ("aclrtSynchronizeStream" if call == "stream" else call)


@pytest.mark.parametrize("soc", [A2, "Ascend310P3"])
def test_memory_is_checked_with_hccls_buffers_before_the_sweep(ascend, soc):
    def run(buffer_mb, code):
        return ascend("all_reduce", 1, code, STUB_SOC=soc, STUB_MEMORY=100 << 20, HCCL_BUFFSIZE=buffer_mb)

    assert "HcclGetRootInfo" not in run(50, code=2).calls()
    assert run(45, code=0).verdicts == ["success"]


@pytest.mark.parametrize(
    ("ranks", "variables", "reason"),
    [
        (2, {}, None),
        (2, {"HCCL_INTER_HCCS_DISABLE": "TRUE"}, "it needs HCCS between the nodes"),
        (3, {}, "it needs as many ranks on each node"),
    ],
)
def test_symmetric_memory_between_nodes(ascend, ranks, variables, reason):
    job = ascend("all_reduce -m 1", ranks, STUB_SOC=A3, MPIR_CVAR_NUM_CLIQUES=2, **variables)
    assert "on 2 nodes" in job.stderr
    assert ("HcclCommSymWinRegister" in job.calls()) == (reason is None)
    assert reason is None or reason in job.stderr


def test_each_iteration_is_timed_behind_the_held_stream(ascend, tmp_path):
    ascend(f"all_reduce -t 1 -n 5 --json {tmp_path}/run.json", HCCL_OP_EXPANSION_MODE="AIV")
    (row,) = json.loads((tmp_path / "run.json").read_text())["rows"]
    assert row["iteration_us"]["min"] == device_time_us(1000, held=True)
    assert row["iteration_us"]["max"] == device_time_us(1000, held=True)


def test_link_scan_names_the_slow_link(ascend):
    assert ascend.slow_links(STUB_SLOW="1 3") == [[1, 3]]


def test_a_toolkit_without_a_card_is_not_an_accelerator(ascend):
    job = ascend("all_reduce", ranks=1, STUB_DEVICES=0, cards=["davinci_manager", (0x19E5, 0x020000)])
    assert set(job.calls()) == {"aclrtGetDeviceCount"}
    assert job.verdicts == ["success"]


@pytest.mark.parametrize(
    ("card", "environment", "cause"),
    [
        ("davinci3", {"ASCEND_HOME_PATH": ""}, "cannot find libacl_rt.so"),
        ((0x19E5, 0x120000), {"STUB_FAIL": "aclrtGetDeviceCount 507899"}, "retcode: 507899"),
    ],
)
def test_a_card_that_cannot_be_used_is_an_error(ascend, card, environment, cause):
    job = ascend("all_reduce", ranks=1, code=2, cards=[card], **environment)
    assert all(words in job.stderr for words in (cause, "set_env.sh", "--backend mpi"))
    assert not job.verdicts


def test_a_broken_installation_is_not_passed_over(ascend, tmp_path):
    (tmp_path / "lib64").mkdir()
    shutil.copy(STUBS / "ascend/lib64/libacl_rt.so", tmp_path / "lib64")
    (tmp_path / "lib64/libhccl.so").write_text("cut short")
    on_path = {"ranks": 1, "LD_LIBRARY_PATH": STUBS / "ascend/lib64"}
    job = ascend("all_reduce", code=2, ASCEND_HOME_PATH=tmp_path, **on_path)
    assert f"cannot load {tmp_path}/lib64/libhccl.so" in job.stderr
    assert "HcclAllReduce" in ascend("all_reduce", ASCEND_HOME_PATH="", **on_path).calls()
