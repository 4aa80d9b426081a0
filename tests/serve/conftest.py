import pytest

from tests.serve.server import serve, start, state  # noqa: F401 (fixtures)
from tests.support.kineto import Trace


@pytest.fixture(scope="session")
def job(shared_job):
    """A simulated job of 16 ranks, less rank 14, with a slow device on rank 5."""
    return shared_job("--steps 3 --overlap --omit-ranks 14 --fault slow_device:ranks=5,cost=20%")


@pytest.fixture
def hostile(tmp_path):
    """A trace, and the names of its kernels from the longest to the shortest."""
    names = [
        "<img src=x onerror=alert(1)>",
        "</script><script>alert(2)</script>",
        "<!--<script>",
        "=cmd()",
        "+1",
        "-1",
        "@SUM(A1)",
        "x;=cmd()",
        'a "b", \\ c\\',
        "矩阵 乘",
    ]
    trace = Trace().step(1, 0, 5000)
    for index, name in enumerate(names):
        trace.kernel(name, 100 + 100 * index, 90 - index)
    return trace.write(tmp_path / "hostile" / "rank0.json"), names
