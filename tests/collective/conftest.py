import pytest

from tests.support.mpi import FAMILIES, Benchmark
from tests.support.programs import BUILDS


@pytest.fixture(scope="session")
def benchmark(build):
    """Each build, under MPICH."""
    return Benchmark(build.ringside.parent)


@pytest.fixture(scope="session", params=FAMILIES)
def each_mpi(request):
    """The release build, under each MPI."""
    return Benchmark(BUILDS["release"].ringside.parent, request.param)
