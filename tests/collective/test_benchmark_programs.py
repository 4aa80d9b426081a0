"""Every program on the MPI back end, and how it is launched."""

import itertools
import random
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.mpi import (
    COLLECTIVES,
    FAMILIES,
    OPERATIONS,
    QUICKLY,
    REDUCING,
    VARYING,
    WIDTHS,
    Benchmark,
    finish,
    start,
)
from tests.support.programs import BUILDS, ROOT

RELEASE = BUILDS["release"].ringside.parent
# From less than an element to several pages for each rank, none of them round.
SIZES = "-b 3 -e 300K -f 37"


def cases_of(name):
    operations = [f"-o {op}" for op in OPERATIONS] if name in REDUCING else [""]
    return [f"-d {datatype} {op}" for datatype in WIDTHS for op in operations]


def check(benchmark, name, options, ranks, env=None):
    done = benchmark.run(name, f"{SIZES} {QUICKLY} -r {ranks // 2} {options}", ranks, env)
    assert (len(done.rows), done.checks) == (4, {"success"}), (name, options, ranks)


def sample(benchmark, name):
    """Each build and MPI draws other cases, but the same ones every time."""
    return random.Random(f"{benchmark.folder.name} {benchmark.family} {name}")


@pytest.mark.parametrize("name", COLLECTIVES)
def test_a_sample_under_each_mpi(each_mpi, name):
    draw = sample(each_mpi, name)
    check(each_mpi, name, draw.choice(cases_of(name)), draw.randint(1, 4))


@pytest.mark.parametrize("name", COLLECTIVES)
def test_calls_that_are_cut_into_pieces(benchmark, name):
    options = sample(benchmark, name).choice(cases_of(name)) + " --uneven" * (name in VARYING)
    check(benchmark, name, options, 3, {"RINGSIDE_MPI_CHUNK": "5000"})


@pytest.mark.parametrize("name", VARYING)
def test_uneven_blocks(benchmark, name):
    check(benchmark, name, "--uneven", 5)


@pytest.mark.parametrize(
    ("datatype", "op"), list(zip(WIDTHS, itertools.cycle(("max", "prod", "min", "sum", "sum"))))
)
def test_each_type_is_reduced(benchmark, datatype, op):
    check(benchmark, "all_reduce", f"-d {datatype} -o {op}", 2)


@pytest.mark.full
@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
@pytest.mark.parametrize("name", COLLECTIVES)
def test_every_type_and_operation(each_mpi, name, ranks):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda options: check(each_mpi, name, options, ranks), cases_of(name)))


@pytest.mark.full
@pytest.mark.parametrize(("name", "datatype"), [("broadcast", "int8"), ("all_gather", "uint8")])
def test_more_than_two_gibibytes(each_mpi, name, datatype):
    done = each_mpi.run(name, f"-b 2100M -e 2100M -d {datatype} {QUICKLY}", timeout=600)
    assert (done.sizes, done.checks) == ([2100 << 20], {"success"})


def documented_commands(data):
    """The vendor's examples, from the seeds beside the real profiles."""
    text = next((data.parent / "seeds").glob("003_*")).read_text(encoding="utf-8")
    return sorted(set(re.findall(r"mpirun -[nf] [ -~]+", text)))


@pytest.mark.full
def test_the_vendors_examples_run_as_written(data, tmp_path):
    (tmp_path / "bin").symlink_to(RELEASE)
    (tmp_path / "all_reduce_test").symlink_to(RELEASE / "all_reduce_test")
    (tmp_path / "hostfile").write_text("127.0.0.1:8\n127.0.0.2:8\n")
    (tmp_path / "run.sh").write_text('export HCCL_TEST_USE_DEVS="4,5,6,7"\n$1\n')
    (tmp_path / "run.sh").chmod(0o755)
    commands = documented_commands(data)
    assert len(commands) == 18
    for command in commands:
        words = [Benchmark(RELEASE).tool("mpirun"), *shlex.split(command)[1:]]
        done = finish(start(words, {"HYDRA_LAUNCHER": "fork"}, cwd=tmp_path), timeout=1800)
        assert (len(done.rows), done.checks) == (14, {"success"}), command


def test_a_copied_program_runs_through_a_wrapper_script(each_mpi, tmp_path):
    shutil.copy(each_mpi.program("all_reduce"), tmp_path)
    (tmp_path / "run.sh").write_text('export HCCL_TEST_USE_DEVS="4,5,6,7"\n$1\n')
    command = [each_mpi.tool("mpirun"), "-n", 4, "sh", "./run.sh", "./all_reduce_test -b 8K -e 8K -p 4 -n 2"]
    done = finish(start(command, cwd=tmp_path))
    assert (done.sizes, done.checks) == ([8192], {"success"})


def test_the_other_mpis_launcher_is_refused(each_mpi):
    (other,) = set(FAMILIES) - {each_mpi.family}
    done = each_mpi.run("all_reduce", "-b 8 -e 8", env={"RINGSIDE_MPI": other}, code=None)
    assert done.code != 0
    assert "it started 2 processes, but MPI sees a job of 1" in done.errors[0]
    assert not done.stdout


def test_it_builds_with_a_compiler_and_mpi_alone(tmp_path):
    """Any use of the analyser's libraries or of Node.js stops this build."""
    home, traps, tree = tmp_path / "mpi", tmp_path / "traps", tmp_path / "tree"
    for folder in home / "bin", traps / "event2", tree:
        folder.mkdir(parents=True)
    (home / "bin" / "mpicc").symlink_to(Benchmark(RELEASE).tool("mpicc"))
    for header in "sqlite3.h", "zlib.h", "event2/http.h":
        (traps / header).write_text("#error not on this machine\n")
    for part in "Makefile", "packaging", "scripts", "src", "tests":
        (tree / part).symlink_to(ROOT / part)
    variables = [f"MPI_HOME={home}", "ASCEND_DIR=/absent", "CFLAGS=-O0", f"CPPFLAGS=-I{traps}"]
    subprocess.run(["env", "-u", "MAKEFLAGS", "make", *variables], cwd=tree, check=True)
    built = {path.name for path in (tree / "bin").iterdir()}
    assert built == {f"{name}_test" for name in COLLECTIVES} | {"link_scan", "ringside-mpich.so"}
    check(Benchmark(tree / "bin"), "alltoall", "", 2)

    refused = Benchmark(tree / "bin", "openmpi").run("alltoall", code=255)
    (error,) = refused.errors
    assert "the launcher is Open MPI's" in error
    assert not refused.stdout
