"""Archives give what their unpacked folders give, and bad ones do no harm."""

import gzip
import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import struct
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.serve.server import serve, start, state  # noqa: F401 (fixtures)
from tests.support.archives import KINDS, entry, files_of, tar_bytes, write_archive, zstd
from tests.support.kineto import Trace
from tests.support.programs import EXAMPLE, limited, notes_of, warnings_of

PROFILE = files_of(EXAMPLE, "run/")
STEP_TABLES = [name for name in PROFILE if name.endswith("step_trace_time.csv")]
NOISE = random.Random(1).randbytes(300_000)


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """The program's TMPDIR, which every test must leave empty."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.iterdir())


@pytest.fixture(scope="module")
def expected(ringside):
    return ringside.json("analyze", EXAMPLE)


def assert_same(ringside, command, folder, archive, inner, *options):
    """The whole answer, where ARCHIVE/inner stands for the folder."""
    unpacked = ringside.run(command, folder, *options, "--json")
    packed = ringside.run(command, archive, *options, "--json")
    assert packed.stdout.replace(f"{archive}/{inner}", str(folder)) == unpacked.stdout


def figures(analysis):
    return {key: analysis[key] for key in ("info", "breakdown", "findings")}


def ranks_of(summary):
    return sorted({row["rank"] for row in summary["breakdown"]})


def trace_bytes(tmp_path, length):
    """A trace that records no rank."""
    trace = Trace().step(1, 0, 5000)
    trace.kernel("gemm", 100, length)
    document = json.loads(trace.write(tmp_path / "scratch" / "trace.json").read_bytes())
    document.pop("distributedInfo", None)
    return json.dumps(document).encode()


@pytest.mark.parametrize("turn", [0, *(pytest.param(n, marks=pytest.mark.full) for n in (1, 2, 3))])
def test_every_real_set_gives_the_same_answer(ringside, data, tmp_path, turn):
    sets = [
        p for top in ("ascend", "kineto", "reported") for p in sorted((data / top).iterdir()) if p.is_dir()
    ]
    assert len(sets) >= 23
    for index, folder in enumerate(sets):
        archive = write_archive(tmp_path / f"set.{KINDS[(index + turn) % 4]}", files_of(folder))
        assert_same(ringside, "analyze", folder, archive, folder.name)


@pytest.mark.parametrize(
    ("command", "name", "kind"),
    [
        ("bandwidth", "benchmark-logs/nccl-tests", "zip"),
        ("experts", "experts/mindie-hotspot", "tar.gz"),
        ("incast", "counters/hccn", "tar"),
    ],
)
def test_other_inputs(ringside, data, tmp_path, command, name, kind):
    folder = data / name
    assert_same(
        ringside, command, folder, write_archive(tmp_path / f"a.{kind}", files_of(folder)), folder.name
    )


@pytest.mark.parametrize(("name", "kind"), [("pair-db-level1", "tar"), ("pair-text-level1", "tar.zst")])
def test_timelines_and_operators(ringside, data, export, tmp_path, name, kind):
    folder = data / "ascend" / name
    archive = write_archive(tmp_path / f"a.{kind}", files_of(folder))
    assert_same(ringside, "ops", folder, archive, name, "--rank", 1)
    export(folder, "--ranks", 1)
    unpacked = (tmp_path / "exported.json").read_text()
    export(archive, "--ranks", 1)
    assert (tmp_path / "exported.json").read_text().replace(f"{archive}/{name}", str(folder)) == unpacked


def test_one_archive_for_each_node_in_a_folder_or_in_an_archive(ringside, expected, tmp_path):
    for rank, kind in zip(sorted(p for p in EXAMPLE.iterdir() if p.is_dir()), KINDS, strict=True):
        write_archive(tmp_path / "nodes" / f"node-{rank.name}.{kind}", files_of(rank))
    outer = [write_archive(tmp_path / f"all.{kind}", files_of(tmp_path / "nodes")) for kind in ("zip", "tar")]
    for path in tmp_path / "nodes", *outer:
        analysis = ringside.json("analyze", path, "--strict")
        assert figures(analysis) == figures(expected)
    refusal = ringside.run("analyze", outer[0], "--archive-limit", "depth=1", code=1).stderr
    assert "all.zip/nodes/node-" in refusal
    assert "--archive-limit depth=2" in refusal
    assert (
        "no profile" in ringside.run("analyze", tmp_path / "nodes", "--archive-limit=depth=0", code=1).stderr
    )


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_packs_in_an_archive_and_of_an_archive(ringside, expected, tmp_path, kind):
    packs = {}
    for rank in sorted(p for p in EXAMPLE.iterdir() if p.is_dir()):
        ringside.run(
            "pack", write_archive(tmp_path / f"one.{kind}", files_of(rank)), "-o", tmp_path / "one.rspack"
        )
        packs[f"{rank.name}.rspack"] = (tmp_path / "one.rspack").read_bytes()
    analysis = ringside.json("analyze", write_archive(tmp_path / f"all.{kind}", packs), "--strict")
    assert figures(analysis) == figures(expected)


@pytest.mark.parametrize("other", ["run", "elsewhere/renamed", "again.tar"])
def test_a_copy_beside_it_counts_once(ringside, tmp_path, other):
    files = {f"{name}.json": trace_bytes(tmp_path, length) for name, length in [("a", 100), ("b", 200)]}
    write_archive(tmp_path / "given" / "run.zip", files)
    copy = tmp_path / "given" / other
    if copy.suffix:
        write_archive(copy, files)
    else:
        shutil.unpack_archive(tmp_path / "given" / "run.zip", copy)
    for paths in [tmp_path / "given"], [copy, tmp_path / "given" / "run.zip"]:
        summary = ringside.json("summary", *paths)
        assert ranks_of(summary) == [0, 1]
        assert "archive_copy" in notes_of(summary)


def test_only_the_same_bytes_make_a_copy(ringside, tmp_path):
    files = {f"{name}.json": trace_bytes(tmp_path, length) for name, length in [("a", 100), ("b", 200)]}
    write_archive(tmp_path / "given" / "run.zip", files)
    (tmp_path / "given" / "run").mkdir()
    (tmp_path / "given" / "run" / "train.log").write_text("no profile")
    (tmp_path / "given" / "a.json").write_bytes(files["a.json"])
    (tmp_path / "given" / "b.json").write_bytes(trace_bytes(tmp_path, 300))
    rows = ringside.json("summary", tmp_path / "given")["breakdown"]
    assert sorted(row["computing_us"] for row in rows) == [100, 200, 300]


def test_a_part_of_an_archive_can_be_given(ringside, expected, tmp_path):
    archive = write_archive(tmp_path / "both.zip", {**PROFILE, **files_of(EXAMPLE, "older/")})
    assert figures(ringside.json("analyze", archive / "run", "--strict")) == figures(expected)
    assert ringside.json("compare", archive / "older", archive / "run")["step"]["change"] == 0
    outputs = [(archive / name).parent for name in STEP_TABLES[2:]]
    assert ranks_of(ringside.json("summary", *outputs)) == [2, 3]
    assert "holds no such file or folder" in ringside.run("summary", archive / "ru", code=1).stderr


@pytest.mark.parametrize("spelling", ["utf-8 zip", "gbk zip", "utf-8 tar", "gbk tar"])
def test_names_from_other_systems(ringside, expected, tmp_path, spelling):
    top = "性能昞"  # in GBK, its last byte is that of a backslash
    files = {name.replace("run", top, 1): content for name, content in PROFILE.items()}
    litter = {f"__MACOSX/{name}": content for name, content in files.items()}
    litter |= {f"{top}/._rank0.pt.trace.json": b"\0\5\26\7", f"{top}/late.json.tmp": b""}
    path = tmp_path / f"a.{spelling.split()[1]}"
    if spelling == "gbk zip":
        write_archive(
            path, {n.replace(top, "@" * 6).replace("/", "\\"): c for n, c in (files | litter).items()}
        )
        content = path.read_bytes().replace(b"@" * 6, top.encode("gbk"))
        path.write_bytes(content)
    elif spelling == "gbk tar":
        path.write_bytes(tar_bytes(files | litter, format=tarfile.GNU_FORMAT, encoding="gbk"))
    else:
        write_archive(path, files | litter)
    analysis = ringside.json("analyze", path)
    assert figures(analysis) == figures(expected)
    assert [warning["path"] for warning in analysis["warnings"]] == [f"{path}/{top}/late.json.tmp"]


@pytest.mark.parametrize("kind", ["tar", "tar.gz"])
def test_links_inside_and_gzipped_members(ringside, expected, tmp_path, kind):
    hard, symbolic, gzipped, _ = STEP_TABLES
    files = {"run/store/torch.a": PROFILE[hard], "run/store/torch.b": PROFILE[symbolic], **PROFILE}
    files[hard] = entry(tarfile.LNKTYPE, "./run/store/torch.a")
    files[symbolic] = entry(tarfile.SYMTYPE, "../../store/torch.b")
    files[f"{gzipped}.gz"] = gzip.compress(files.pop(gzipped))
    files["run/latest"] = entry(tarfile.SYMTYPE, "store")
    only_steps = {n: c for n, c in files.items() if "OUTPUT" not in n or "step_trace" in n}
    summary = ringside.json("summary", write_archive(tmp_path / f"a.{kind}", only_steps))
    assert [row["computing_us"] for row in summary["breakdown"]] == [
        row["computing_us"] for row in expected["breakdown"]
    ]
    assert "link" not in warnings_of(summary)


def test_names_and_links_never_reach_the_file_system(ringside, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret.json").write_bytes(trace_bytes(tmp_path, 999))
    files = {
        f"{outside}/absolute.json": trace_bytes(tmp_path, 100),
        "../../outside/climbs.json": trace_bytes(tmp_path, 200),
        "door": entry(tarfile.SYMTYPE, str(outside)),
        "door/through.json": trace_bytes(tmp_path, 300),
        "soft.json": entry(tarfile.SYMTYPE, "../outside/secret.json"),
        "hard.json": entry(tarfile.LNKTYPE, str(outside / "secret.json")),
        "loop.json": entry(tarfile.SYMTYPE, "loop.json"),
        "device.pt.trace.json": entry(tarfile.CHRTYPE),
        "pipe.pt.trace.json": entry(tarfile.FIFOTYPE),
    }
    archive = write_archive(tmp_path / "a.tgz", files)
    before = sorted(tmp_path.rglob("*"))
    summary = ringside.json("summary", archive, cwd=tmp_path / "temporary")
    assert sorted(row["computing_us"] for row in summary["breakdown"]) == [100, 200, 300]
    for name in "door", "soft.json", "hard.json", "loop.json":
        assert f"{archive}/{name}: this link leads to no file in the archive" in warnings_of(summary)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_off_archive_gives_its_complete_members(ringside, tmp_path, kind):
    files = {f"rank{n}.json": trace_bytes(tmp_path, 100 + n) for n in range(3)}
    archive = write_archive(tmp_path / f"a.{kind}", {**files, "rank3.pt.trace.json": NOISE})
    archive.write_bytes(archive.read_bytes()[:-50_000])
    summary = ringside.json("summary", archive)
    assert ranks_of(summary) == [0, 1, 2]
    assert f"{archive}: it is cut off or damaged" in warnings_of(summary)
    assert "its 3 complete files" in warnings_of(summary)
    assert "rank3" not in warnings_of(summary)


def test_damage_that_leaves_every_header_sound(ringside, tmp_path):
    files = {f"rank{n}.json": trace_bytes(tmp_path, 100 + n) for n in range(2)}
    plain, packed = tar_bytes(files), bytearray(tar_bytes(files, "w:gz"))
    packed[-6] ^= 1
    (tmp_path / "a.tar").write_bytes(plain[: plain.index(b"rank1.json")])
    (tmp_path / "a.tgz").write_bytes(packed)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"gemm", b"gemv", 1))
    for name, ranks, message in [
        ("a.tar", [0], "its end mark is missing"),
        ("a.tgz", [0, 1], "the gzip data is damaged"),
        ("a.zip", [1], "a.zip/rank0.json: it cannot be unpacked"),
    ]:
        summary = ringside.json("summary", tmp_path / name)
        assert ranks_of(summary) == ranks
        assert message in warnings_of(summary)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rounds", [6, pytest.param(300, marks=pytest.mark.full)])
def test_random_damage_ends_in_an_answer_or_a_message(ringside, tmp_path, kind, rounds):
    archive = write_archive(
        tmp_path / f"a.{kind}", {f"r{n}.json": trace_bytes(tmp_path, 9 + n) for n in range(3)}
    )
    whole, chance = archive.read_bytes(), random.Random(kind)
    for _ in range(rounds):
        damaged = bytearray(whole[: chance.choice([None, chance.randrange(1, len(whole))])])
        for _ in range(chance.randrange(4)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        archive.write_bytes(damaged)
        done = ringside.run("summary", archive, "--json", code=(0, 1))
        assert str(archive) in done.stderr if done.returncode else json.loads(done.stdout)["breakdown"]


def test_encrypted_and_empty_archives_cost_only_their_own_ranks(ringside, tmp_path):
    write_archive(tmp_path / "given" / "good.tar", PROFILE)
    (tmp_path / "given" / "empty.tar.gz").touch()
    locked = write_archive(tmp_path / "given" / "locked.zip", {"rank9.pt.trace.json": b"{}" * 20})
    content = bytearray(locked.read_bytes())
    content[6] |= 1
    content[content.index(b"PK\1\2") + 8] |= 1
    locked.write_bytes(content)
    assert f"{locked}: it is encrypted" in ringside.run("summary", locked, code=1).stderr
    summary = ringside.json("summary", tmp_path / "given")
    assert ranks_of(summary) == [0, 1, 2, 3]
    assert f"{locked}: it is encrypted" in warnings_of(summary)
    assert "empty.tar.gz: it does not start as a zip or tar archive does" in warnings_of(summary)


def test_the_content_tells_the_kind(ringside, expected, tmp_path):
    for kind, name in ("zip", "download"), ("tar", "a.tar.gz"), ("tar.gz", "b.ZIP"):
        archive = write_archive(tmp_path / f"made.{kind}", PROFILE).rename(tmp_path / name)
        assert figures(ringside.json("analyze", archive, "--strict")) == figures(expected)
    (tmp_path / "rank0.json.gz").write_bytes(gzip.compress(trace_bytes(tmp_path, 100)))
    assert ranks_of(ringside.json("summary", tmp_path / "rank0.json.gz")) == [0]
    (tmp_path / "rank0.json.zst").write_bytes(zstd(trace_bytes(tmp_path, 100)))
    assert "unpack it first" in ringside.run("summary", tmp_path / "rank0.json.zst", code=1).stderr


def test_a_database_with_an_unmerged_log_is_refused(ringside, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("CREATE TABLE StepTraceTime (step)")
    files = {"analysis.db": (tmp_path / "a.db").read_bytes(), "analysis.db-wal": b"newer rows"}
    errors = ringside.run("summary", write_archive(tmp_path / "a.zip", files), code=1).stderr
    assert "a.zip/analysis.db: its -wal file" in errors


def zeros_in_zstd(blocks):
    """A frame of that many runs of 128 KiB, at four bytes each."""
    run = [struct.pack("<I", 128 << 13 | 2 | last)[:3] + b"\0" for last in (0, 1)]
    return b"\x28\xb5\x2f\xfd\x00\x38" + run[0] * (blocks - 1) + run[1]


def bomb(path, members, blocks):
    with path.open("wb") as file:
        for number in range(members):
            info = tarfile.TarInfo(f"{number}/checkpoint")
            info.size = blocks << 17
            file.write(zstd(info.tobuf(tarfile.GNU_FORMAT)) + zeros_in_zstd(blocks))
        file.write(zstd(tar_bytes(PROFILE)))
    return path


def test_limits_refuse_and_can_be_raised(ringside, tmp_path):
    def refusal(path, *options):
        return ringside.run("summary", path, *options, code=1).stderr

    assert "expands to more than 256 GiB" in refusal(bomb(tmp_path / "huge.tar.zst", 1, 257 << 13))
    assert "expands more than 1000-fold" in refusal(bomb(tmp_path / "one.tar.zst", 1, 100 << 13))
    many = bomb(tmp_path / "many.tar.zst", 4, 800)
    assert "--archive-limit ratio=100000" in refusal(many)
    assert ranks_of(ringside.json("summary", many, "--archive-limit", "ratio=100000")) == [0, 1, 2, 3]
    archive = write_archive(tmp_path / "a.zip", PROFILE)
    assert "has more than 5 members" in refusal(archive, "--archive-limit", "members=5")
    assert "expands to more than 2 KiB" in refusal(archive, "--archive-limit", "size=2K")
    for wrong in "size", "size=1X", "size=99999999T", "depth=99", "speed=1":
        assert "--archive-limit" in ringside.run("summary", archive, "--archive-limit", wrong, code=2).stderr


def test_only_wanted_members_need_room(ringside, tmp_path, monkeypatch):
    small_files = limited(resource.RLIMIT_FSIZE, 1 << 20)
    large = b"step 1, loss 2.5\n" * 100_000
    unwanted = ["train.log", "vocabulary.txt", "operator_details.csv", "PROF_1/device_0/data/trace_view.json"]
    archive = write_archive(tmp_path / "a.tgz", {**dict.fromkeys(unwanted, large), **PROFILE})
    assert ranks_of(ringside.json("summary", archive, **small_files)) == [0, 1, 2, 3]
    wanted = write_archive(tmp_path / "b.tgz", {"trace_view.json": large})
    assert "set TMPDIR" in ringside.run("summary", wanted, code=1, **small_files).stderr
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert "absent: No such file" in ringside.run("summary", archive, code=1).stderr
    assert ranks_of(ringside.json("summary", write_archive(tmp_path / "a.tar", PROFILE))) == [0, 1, 2, 3]


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_what_is_unpacked_has_no_name_and_ends_with_the_process(serve, temporary, tmp_path, how, code):  # noqa: F811
    server = serve(write_archive(tmp_path / "a.zip", PROFILE))
    held = [
        p for p in Path(f"/proc/{server.process.pid}/fd").iterdir() if str(temporary) in os.path.realpath(p)
    ]
    assert [(p.stat().st_nlink, p.stat().st_mode & 0o077) for p in held] == [(0, 0)]
    server.stop(how, code)


def test_the_page_its_baseline_and_its_saved_strategy(ringside, serve, data, tmp_path):  # noqa: F811
    folder = data / "ascend" / "pair-db-level1"
    archive = write_archive(tmp_path / "a.tar.zst", files_of(folder))
    packed, unpacked = serve(archive, "--baseline", archive), serve(folder, "--baseline", folder)
    rank = {"rank": 1}
    for route, query in ("verdict", {}), ("ops", rank), ("timeline/lanes", rank), ("difference/figures", {}):
        answer = json.dumps(packed.ask(route, **query))
        answer = answer.replace(f"{archive}/{folder.name}", str(folder)).replace(str(archive), str(folder))
        assert json.loads(answer) == unpacked.ask(route, **query)
    packed.ask("strategy", "PUT", strategy="tp=2,dp=4")
    strategy = ringside.json("summary", archive.name, cwd=tmp_path)["strategy"]
    assert (strategy["source"], strategy["tp"]) == ("saved", 2)


def test_the_server_keeps_its_bounds(serve, tmp_path):  # noqa: F811
    inside = write_archive(tmp_path / "given" / "a.tar", {"rank0.json": trace_bytes(tmp_path, 100)})
    outside = write_archive(tmp_path / "b.tar", {"rank1.json": trace_bytes(tmp_path, 200)})
    (tmp_path / "given" / "b.tar").symlink_to(outside)
    server = serve(tmp_path / "given")
    assert server.ask("figures")["ranks"] == [0]
    inside.unlink()
    inside.symlink_to(outside)
    assert b"gemm" not in server.send("/api/v1/ops?rank=0").body
    assert "leads out of the given paths" in server.stop()
