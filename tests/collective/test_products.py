"""The support matrix, and when each option takes effect. The expectations are from the vendor's manual."""

import re

import pytest

from tests.support.devices import A2, A3, ATLAS_350
from tests.support.mpi import COLLECTIVES, REDUCING

TRAINING, INFERENCE = "Ascend910ProB", "Ascend310P3"
BASE = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 fp16 fp32 fp64"
ALL_OPS = "sum prod max min"
NO_PROD = "sum max min"


def each(types, ops):
    return dict.fromkeys(types.split(), ops)


SCATTERV = each("int8 int16 int32 fp16 fp32 bfp16", NO_PROD)
A2_AND_A3 = each("int8 int32 int64 fp16 fp32", ALL_OPS) | each("int16 bfp16", NO_PROD)
# Programs that it lacks; what is reduced, and by reduce_scatterv; what is moved.
MATRIX = {
    "350": ("", each("int8 int16 int32 int64 uint64 fp16 fp32 fp64 bfp16", NO_PROD), SCATTERV, None),
    "a3": ("", A2_AND_A3, SCATTERV, BASE + " bfp16"),
    "a2": ("", A2_AND_A3, SCATTERV, BASE + " bfp16"),
    "training": (
        "all_gatherv reduce_scatterv alltoallvc",
        each("int8 int32 int64 fp16 fp32", ALL_OPS),
        {},
        BASE,
    ),
    "inference": (
        "broadcast reduce scatter alltoallvc",
        each("int8 int32 fp16 fp32", ALL_OPS) | each("int16", "sum"),
        each("int16 fp16 fp32", "sum"),
        BASE,
    ),
}


def allowed(job):
    return set(re.search(r"it allows (.*)\. --no-support-check", job.stderr)[1].split(", "))


@pytest.mark.full
@pytest.mark.parametrize("product", MATRIX)
def test_the_whole_matrix(ascend, product):
    lacking, reduced, reduced_by_scatterv, moved = MATRIX[product]
    programs = set(COLLECTIVES) - set(lacking.split())
    for program in COLLECTIVES:
        reducible = reduced_by_scatterv if program == "reduce_scatterv" else reduced
        types = set(reducible) if program in REDUCING else moved and set(moved.split())
        job = ascend(f"{program} --product {product} -d hif8", ranks=1, code=(0, 255))
        if program not in programs:
            assert allowed(job) == programs
        elif types is None:
            assert job.verdicts == ["success"]
        else:
            assert allowed(job) == types
    for program, reducible in (("all_reduce", reduced), ("reduce_scatterv", reduced_by_scatterv)):
        for name, ops in reducible.items():
            job = ascend(f"{program} --product {product} -d {name} -o prod", 1, 0 if ops == ALL_OPS else 255)
            assert ops == ALL_OPS or allowed(job) == set(ops.split())


@pytest.mark.parametrize(
    ("soc", "command", "message"),
    [
        (
            "Ascend910B",
            "alltoallvc",
            "Atlas training does not support alltoallvc; it allows all_gather, all_r",
        ),
        ("Ascend910B4-1", "scatter -d hif8", "Atlas A2 does not support -d hif8 in scatter; it allows int8,"),
        (
            "Ascend910_9362",
            "reduce -d bfp16 -o prod",
            "Atlas A3 does not support -o prod for bfp16 in reduce",
        ),
        (
            INFERENCE,
            "reduce_scatterv -o max",
            "for fp32 in reduce_scatterv; it allows sum. --no-support-check",
        ),
        ("Ascend950PR_958b", "reduce -a ccu_ms", "Atlas 350 (950PR) does not support -a ccu_ms"),
        (ATLAS_350, "reduce -a host_ts", "it allows default, aicpu_ts, aiv, aiv_only, ccu_ms, ccu_sched."),
    ],
)
def test_a_refusal_names_what_is_allowed_and_touches_no_device(ascend, soc, command, message):
    job = ascend(command, ranks=1, code=255, STUB_SOC=soc)
    assert message in job.stderr
    assert "aclInit" not in job.calls()


def test_the_matrix_can_be_overridden(ascend):
    job = ascend("all_reduce -d uint8 -z 1 --no-support-check", ranks=1)
    assert "Warning: Atlas A2 does not support -d uint8" in job.stderr
    assert "Warning: -z 1 stays on" in job.stderr
    assert "HcclCommSetMemoryRange" in job.calls()


@pytest.mark.parametrize("soc", ["Ascend990", ""])
def test_an_unknown_soc_gets_a_warning_and_what_it_asked_for(ascend, soc):
    job = ascend("all_reduce -d uint16 -a aiv", ranks=1, STUB_SOC=soc)
    assert f"Warning: the SoC '{soc}' is unknown" in job.stderr
    assert job.noted("mode") == "3"


@pytest.mark.parametrize("backend", ["hccl", "mpi"])
def test_a_product_can_be_named(ascend, backend):
    job = ascend(f"broadcast --backend {backend} --product Inference", ranks=1, code=255)
    assert "Atlas inference does not support broadcast" in job.stderr
    job = ascend(f"broadcast --backend {backend} --product a9", ranks=1, code=255)
    assert "350pr, 350, a3, a2, training, inference" in job.stderr


@pytest.mark.parametrize(
    ("soc", "command", "warning"),
    [
        (TRAINING, "all_reduce -p 3", "only a power of two of devices on a node, not 3"),
        (INFERENCE, "alltoall -p 8", "at most 4 devices on a node in alltoall_test, not 8"),
        (INFERENCE, "all_gather -p 8", None),
    ],
)
def test_too_many_devices_get_a_warning(ascend, soc, command, warning):
    stderr = ascend(command, ranks=1, STUB_SOC=soc).stderr
    assert warning in stderr if warning else "supports" not in stderr


@pytest.mark.parametrize(
    ("soc", "mode", "command", "warning"),
    [
        (A2, "AI_CPU", "all_reduce -z 1", "-z 1 has no effect: this product lacks it"),
        (A3, "", "alltoall -z 1", "-z 1 has no effect: this product lacks it in this program"),
        (A3, "AIV", "all_reduce -m 1", "-m 1 has no effect: it needs HCCL_OP_EXPANSION_MODE=AI_CPU"),
        (ATLAS_350, "", "all_gather -m 1", "-m 1 has no effect: it needs the AI CPU mode"),
        (A3, "", "all_reduce -a aiv", "-a has no effect: only Atlas 350"),
        (ATLAS_350, "AIV", "all_reduce -s 1", "-s 1 has no effect"),
        (A2, "CCU_MS", "all_reduce -t 1", "-t 1 has no effect: it needs HCCL_OP_EXPANSION_MODE=AIV"),
    ],
)
def test_an_option_without_effect_is_turned_off(ascend, soc, mode, command, warning):
    job = ascend(command, ranks=1, STUB_SOC=soc, HCCL_OP_EXPANSION_MODE=mode)
    assert warning in job.stderr
    assert job.verdicts == ["success"]
    assert not {"aclrtReserveMemAddress", "HcclCommSymWinRegister", "aclrtStreamWaitEvent"} & set(job.calls())
    picks_ccu_sched = soc == ATLAS_350 and not mode
    assert job.noted("mode") == ("6" if picks_ccu_sched else None)


@pytest.mark.parametrize(("options", "number"), [("-a ccu_ms", "5"), ("-a default", None)])
def test_the_mode_of_a_outranks_the_environments(ascend, options, number):
    job = ascend(f"all_reduce -t 1 {options}", ranks=1, STUB_SOC=ATLAS_350, HCCL_OP_EXPANSION_MODE="AICPU_TS")
    assert job.noted("mode") == number
    assert ("aclrtStreamWaitEvent" in job.calls()) == (number is not None)
