"""Merging, the output file, and --anonymize."""

import resource
import shutil
import signal

import pytest

from tests.support import packs
from tests.support.ascend import OUTPUT, Capture, Task, Work, group_hash
from tests.support.kineto import plain
from tests.support.programs import EXAMPLE, limited, notes_of, warnings_of


def test_the_frame_is_as_documented(ringside, job, tmp_path):
    said = ringside.json("pack", job, "-o", tmp_path / "run.rspack")
    written = (tmp_path / "run.rspack").read_bytes()
    records = packs.split(written)
    assert packs.join(records) == written
    assert [record.path.decode() for record in records] == [f"{job}/rank{n}_ascend_pt" for n in range(12)]
    on_disk = sum(file.stat().st_size for file in job.glob("rank*/**/*") if file.is_file())
    assert (said["capture_count"], said["data_bytes"], said["pack_bytes"]) == (12, on_disk, len(written))


def test_the_bytes_depend_on_no_threads_order_or_overlap(job, pack):
    ranks = sorted(job.glob("rank*"))
    first, second = pack(*ranks[:7], name="first.rspack"), pack(*ranks[5:], name="second.rspack")
    whole = pack(job, "--threads", 1).read_bytes()
    for inputs in [job, "--threads", 5], [second, first], [first, *ranks[3:]]:
        assert pack(*inputs).read_bytes() == whole


def test_a_capture_counts_once_wherever_it_was_packed(ringside, job, pack):
    packed = pack(job, name="absolute.rspack"), pack(job.name, name="relative.rspack", cwd=job.parent)
    expected = ringside.rows(job)
    for inputs in packed, [pack(*packed)], [packed[1], job]:
        assert ringside.rows(*inputs, "--strict") == expected
    assert ringside.json("ops", packed[1], job, "--rank", 1)["computing"], "the files come first"


def test_an_earlier_pack_in_the_folder_is_not_packed_again(ringside, tmp_path):
    for rank in range(2):
        plain(rank).write(tmp_path / f"rank{rank}.json")
    assert ringside.json("pack", tmp_path, "-o", tmp_path / "run.rspack")["capture_count"] == 2
    (tmp_path / "rank1.json").unlink()
    assert ringside.json("pack", tmp_path, "-o", tmp_path / "run.rspack")["capture_count"] == 1


def test_no_input_is_replaced(ringside, pack, tmp_path):
    trace, packed = plain().write(tmp_path / "rank0.json"), pack(EXAMPLE)
    before = trace.read_bytes(), packed.read_bytes()
    assert "is not a pack" in ringside.run("pack", tmp_path, "-o", trace, code=2).stderr
    assert "is an input too" in ringside.run("pack", packed, trace, "-o", packed, code=2).stderr
    assert (trace.read_bytes(), packed.read_bytes()) == before


def test_a_failure_writes_nothing(ringside, tmp_path):
    assert "-o" in ringside.run("pack", EXAMPLE, code=2).stderr
    assert "cannot write" in ringside.run("pack", EXAMPLE, "-o", tmp_path / "no" / "a", code=1).stderr
    assert "no profile in" in ringside.run("pack", tmp_path, "-o", tmp_path / "a", code=1).stderr
    ringside.run("pack", EXAMPLE, tmp_path / "missing", "-o", tmp_path / "a", code=1)
    assert not list(tmp_path.iterdir())


def test_a_kill_in_the_middle_of_the_write_leaves_the_earlier_pack(ringside, job, pack, tmp_path):
    earlier = pack(EXAMPLE).read_bytes()
    packed = pack(job, code=-signal.SIGXFSZ, **limited(resource.RLIMIT_FSIZE, 10_000))
    assert (list(tmp_path.iterdir()), packed.read_bytes()) == ([packed], earlier)


def plain_bytes(packed):
    records = packs.split(packed.read_bytes())
    return b"".join(record.path + b"".join(record.sections()) for record in records)


def without_names(document):
    """Its figures and flags, in order."""
    if isinstance(document, dict):
        return {key: without_names(value) for key, value in document.items() if key != "notes"}
    if isinstance(document, list):
        return [without_names(item) for item in document]
    return "text" if isinstance(document, str) else document


@pytest.mark.parametrize("family", ["ascend", "kineto"])
def test_anonymizing_changes_no_figure(ringside, data, pack, family):
    for folder in (path for path in (data / family).iterdir() if path.is_dir()):
        packed = pack(folder, "--anonymize")
        hosts = {rank["host"] for rank in ringside.json("summary", folder)["ranks"]}
        groups = ringside.json("comm", folder)["groups"]
        names = {group["name"] for group in groups if len(group["name"] or "") > len("group_name_9999")}
        assert not [
            name for name in {folder.name, *hosts, *names} - {None} if name.encode() in plain_bytes(packed)
        ]
        for question in ["analyze"], ["comm", "--matrix"]:
            expected, shown = ringside.json(*question, folder), ringside.json(*question, packed)
            assert without_names(shown) == without_names(expected), (folder, question)
            assert "anonymized" in notes_of(shown)


def test_hosts_addresses_and_paths_are_gone(ringside, pack, tmp_path):
    folder, group = tmp_path / "secret project", "192.0.2.17%enp67s0f5_60000_0_1708156014257149"
    for rank in range(2):
        task = Task("Memcpy", 3100, 500, 1 - rank, 4096)
        work = [Work("MatMul", 1, 1000, 2000), Work("allReduce", 1, 3000, 1000, group=group, tasks=[task])]
        capture = Capture(rank, {1: (0, 5000)}, work, {group: ("dp", [0, 1])})
        files = "metadata", "steps", "kernels", "communication", "matrix"
        written = capture.write(folder / f"hidden-node_{rank}_ascend_pt", *files)
    shutil.copy(written / OUTPUT / "step_trace_time.csv", written / OUTPUT / "secret.csv")
    (written / OUTPUT / "kernel_details.csv").write_text("Name\n")
    for rank, host in (2, "hidden10.example"), (3, "hidden9.example"), (4, "hidden10.example"):
        plain(rank, host_name=host).write(folder / f"{host}_{rank}.json")

    number = group_hash(group)
    stored_id = packs.signed(number - 2**64 * (number >= 2**63))
    secrets = b"secret", b"hidden", b"192.0.2.17", b"enp67", stored_id, bytes(tmp_path.parent)
    named, packed = pack(folder, name="named.rspack"), pack(folder, "--anonymize")
    assert all(secret in plain_bytes(named) for secret in secrets)
    assert not [secret for secret in secrets if secret in plain_bytes(packed)]
    assert pack(named, "--anonymize", name="later.rspack").read_bytes() == packed.read_bytes()

    summary = ringside.json("summary", packed)
    assert [rank["host"] for rank in summary["ranks"]] == [None, None, "host-2", "host-1", "host-2"]
    assert "removed this message" in warnings_of(summary)
    assert without_names(ringside.json("comm", packed)) == without_names(ringside.json("comm", folder))
    assert "Merge first" in warnings_of(ringside.json("summary", packed, EXAMPLE))


def test_ranks_that_only_their_paths_name_keep_their_numbers(ringside, pack, tmp_path):
    for name, computing in ("rank7/trace.json", 100), ("node9.json", 200), ("node10.json", 300):
        plain(None, computing=computing).write(tmp_path / "traces" / name)
    assert ringside.rows(pack(tmp_path / "traces", "--anonymize")) == ringside.rows(tmp_path / "traces")
