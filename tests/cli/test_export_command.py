"""`export`: its clocks, its choice of ranks, and what it will not overwrite."""

import pytest

from tests.support.kineto import Trace, call, plain
from tests.support.programs import notes_of

AHEAD_US = 7000


@pytest.fixture
def pair(tmp_path):
    """Two ranks whose all-reduces end together, though the second's clock is ahead and it arrives later."""
    for rank in 0, 1:
        trace = Trace(rank, 2, groups=[("0", "default_pg", [0, 1])], host_name=f"node{rank}")
        trace.step(1, AHEAD_US * rank, 10_000)
        for start in range(AHEAD_US * rank + 100, AHEAD_US * rank + 9000, 1000):
            trace.kernel("gemm", start, 200.125 + 100 * rank)
            trace.kernel(
                "ncclKernel_AllReduce",
                start + 300 + 100 * rank,
                500 - 100 * rank,
                args=call("allreduce", "0"),
            )
        trace.write(tmp_path / "pair" / f"rank{rank}.json")
    return tmp_path / "pair"


def test_clocks_are_aligned_unless_raw(export, pair):
    raw, aligned = export(pair), export(pair, aligned=True)
    assert aligned.processes == ["Rank 0 on node0", "Rank 1 on node1"]
    for exported, apart in (raw, AHEAD_US * 1000), (aligned, 0):
        assert [b.end - a.end for a, b in zip(exported.of("group", 0), exported.of("group", 1))] == [
            apart
        ] * 9
    for kind in "host", "runtime", "stream", "overlap":
        assert aligned.tally(kind, 1, shift=-AHEAD_US * 1000) == raw.tally(kind, 1)
    assert export(pair, "--ranks", 1, aligned=True).slices == [s for s in aligned.slices if s.rank == 1]


def test_ranks_that_share_nothing_are_said_to_be_unaligned(export, tmp_path):
    for rank in 0, 1:
        Trace(rank, 2).kernel("gemm", 10, 5).write(tmp_path / "job" / f"rank{rank}.json")
    assert "unaligned_ranks" in notes_of(export(tmp_path / "job", aligned=True).report)


def test_names_stay_text(export, tmp_path):
    names = ['a "b", \\ c\\', "矩阵\n\x1b[0m", ""]
    trace = Trace()
    for number, name in enumerate(names):
        trace.kernel(name, 10 * number + 10, 5)
    assert [s.name for s in export(trace.write(tmp_path / "rank0.json")).of("stream")] == names


def test_an_input_is_never_replaced_and_an_export_is_no_input(ringside, tmp_path):
    trace = plain().write(tmp_path / "job" / "rank0.json")
    (tmp_path / "link.json").symlink_to(trace)
    before, summary = trace.read_bytes(), ringside.json("summary", trace.parent)
    for target in trace, tmp_path / "link.json", trace.parent:
        done = ringside.run("export", trace.parent, "--to", "perfetto", "-o", target, code=2)
        assert "not replaced" in done.stderr
    for _ in range(2):
        done = ringside.run(
            "export", trace.parent, "--to", "perfetto", "-o", trace.parent / "out.json", "--strict"
        )
    assert done.stdout.startswith("Wrote 9 slices and 0 counter samples of 1 rank")
    assert trace.read_bytes() == before
    assert ringside.json("summary", trace.parent) == summary
    assert sorted(path.name for path in trace.parent.iterdir()) == ["out.json", "rank0.json"]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("-o out.json", 2, "--to"),
        ("--to perfetto", 2, "-o"),
        ("--to svg -o out.json", 2, "not one of perfetto"),
        ("--to perfetto -o out.json --ranks 9", 2, "rank"),
        ("--to perfetto -o absent/out.json", 1, "absent/out.json"),
        ("--to perfetto -o out.json", 1, "no events"),
    ],
)
def test_a_failure_leaves_no_file(ringside, tmp_path, options, code, message):
    (tmp_path / "step_trace_time.csv").write_text(
        "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble\n"
        "1,5,1,0,1,1,7,0\n"
    )
    done = ringside.run("export", ".", *options.split(), code=code, cwd=tmp_path)
    assert message in done.stderr.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["step_trace_time.csv"]
