"""One large trace is parsed on several threads, and must give what one thread gives."""

import gzip
import random
import re

import pytest

JOB = "--strategy tp=2,dp=1,pp=1 --steps 4 --layers 8 --micro-batches {} --omit-ranks 1 --format {}"
# It looks like the seam between two events.
DECOY = rb'"name": "a}, {\"ph\": 1}, {"b": 2 '


def damaged(text, seed):
    rng = random.Random(seed)
    names = [found.span() for found in re.finditer(rb'"name": ?"', text)]
    for start, end in sorted(rng.sample(names, 200), reverse=True):
        harm = rng.choice([DECOY, b'"name": "bare " quote', b'"name": "' + bytes(100), b'"name" '])
        text = text[:start] + harm + text[end:]
    return text[: -rng.randrange(1, 9000)]


def assert_threads_agree(ringside, trace):
    for command in ["summary"], ["analyze"], ["ops", "--group-by=shape"]:
        one, three = (ringside.json(*command, trace, f"--threads={threads}") for threads in (1, 3))
        assert one == three
    return one


@pytest.mark.parametrize(("batches", "form"), [(16, "kineto"), (6, "ascend-text")])
def test_whole_and_damaged_traces(ringside, shared_job, tmp_path, batches, form):
    files = shared_job(JOB.format(batches, form)).rglob("*.json")
    source = max(files, key=lambda file: file.stat().st_size)
    assert source.stat().st_size > 3_500_000
    trace = tmp_path / source.name
    trace.write_bytes(source.read_bytes())
    assert assert_threads_agree(ringside, trace)["computing"]
    trace.write_bytes(damaged(source.read_bytes(), seed=1))
    assert any(
        "damaged" in warning["message"] for warning in assert_threads_agree(ringside, trace)["warnings"]
    )


def test_a_real_trace_whose_needs_change_on_the_way(ringside, data, tmp_path):
    trace = tmp_path / "rank0.json"
    trace.write_bytes(gzip.decompress(min((data / "kineto" / "dlrm-8rank").glob("*.gz")).read_bytes()))
    assert assert_threads_agree(ringside, trace)["computing"]
