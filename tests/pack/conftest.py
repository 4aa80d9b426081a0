import pytest

from tests.serve.server import serve, start, state  # noqa: F401 (fixtures)
from tests.support.network import network  # noqa: F401 (fixture)


@pytest.fixture(scope="session")
def job(shared_job):
    """12 ranks on three hosts, with a slow device on rank 5."""
    fault = "--fault slow_device:ranks=5,cost=20%"
    return shared_job(f"--strategy tp=2,pp=2,dp=3 --ranks-per-host 4 --steps 3 --layers 1 --no-trace {fault}")


@pytest.fixture
def pack(ringside, tmp_path):
    """Packs, and returns the pack's path."""

    def make(*arguments, name="run.rspack", **options):
        ringside.run("pack", *arguments, "-o", tmp_path / name, **options)
        return tmp_path / name

    return make
