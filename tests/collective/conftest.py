import subprocess
from pathlib import Path

import pytest

from tests.support.devices import STUBS, Accelerator
from tests.support.mpi import FAMILIES, Benchmark
from tests.support.network import network  # noqa: F401 (fixture)
from tests.support.programs import BUILDS


@pytest.fixture(scope="session")
def benchmark(build):
    """Each build, under MPICH."""
    return Benchmark(build.ringside.parent)


@pytest.fixture(scope="session", params=FAMILIES)
def each_mpi(request):
    """The release build, under each MPI."""
    return Benchmark(BUILDS["release"].ringside.parent, request.param)


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    """Gives the environment in which a benchmark's MPI has the faults that faulty_mpi.c describes."""
    folder = tmp_path_factory.mktemp("faulty")

    def environment(benchmark, **variables):
        library = folder / f"{benchmark.family}.so"
        if not library.exists():
            source = Path(__file__).with_name("faulty_mpi.c")
            flags = ["-D_GNU_SOURCE", "-Wall", "-Werror", "-shared", "-fPIC", "-o", library]
            subprocess.run([benchmark.tool("mpicc"), *flags, source], check=True)
        lists = {
            name: f",{','.join(map(str, value))},"
            for name, value in variables.items()
            if isinstance(value, list)
        }
        return {"LD_PRELOAD": library, **variables, **lists}

    return environment


@pytest.fixture
def ascend(benchmark, tmp_path):
    """Runs a program on a host with made-up NPUs."""
    return Accelerator(benchmark, tmp_path, {"ASCEND_HOME_PATH": STUBS / "ascend"})


@pytest.fixture
def nvidia(benchmark, tmp_path):
    """Runs a program on a host with made-up GPUs."""
    return Accelerator(benchmark, tmp_path, {"CUDA_HOME": STUBS / "cuda"})
