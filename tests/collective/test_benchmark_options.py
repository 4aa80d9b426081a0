"""The command line, the environment and the table, against HCCL Test's."""

import re
import socket

import pytest

from tests.support.mpi import COLLECTIVES, HEADER, QUICKLY, WIDTHS

M = 1 << 20
UNCHECKED = f"{QUICKLY} -c 0"


def test_stdout_is_hccl_tests_byte_for_byte(benchmark):
    done = benchmark.run("all_reduce", "-p 2 -b 8K -e 16K -f 2 -d fp32 -o sum")
    banner, header, *rows = done.stdout.split("\n")
    assert banner == "the minbytes is 8192, maxbytes is 16384, iters is 20, warmup_iters is 10"
    assert header == HEADER
    assert rows == [
        f"{r.size:<17} | {r.time_us:<14.2f} | {r.gb_per_s:<20.5f} | success" for r in done.rows
    ] + [""]
    assert done.sizes == [8192, 16384]
    for row in done.rows:
        assert row.gb_per_s == pytest.approx(row.size / row.time_us / 1000, rel=0.02, abs=1e-5)
    assert re.search(r"^all_reduce_test: back end mpi \(MPICH \d.*\), 2 ranks on 1 node$", done.stderr, re.M)
    assert "|" not in done.stderr


@pytest.mark.parametrize(
    ("name", "ranks", "options", "bounds", "sizes"),
    [
        ("all_reduce", None, "-b 100M -e 400M -f 2", (100 * M, 400 * M), [100 * M, 200 * M, 400 * M]),
        ("all_reduce", None, "-b 1K -e 2K", (1024, 2048), range(1024, 2045, 102)),
        ("all_gather", 8, "-b 1K -e 2K", (1024, 2048), range(1024, 1961, 104)),
        ("all_gather", 3, "-b 8K -e 64M -f 2", (8190, 67107840), [8190 << i for i in range(14)]),
        ("all_gather", 3, "-b 16M -e 16777217", (16777215, 16777215), [16777215]),
        ("scatter", 3, "-b 1 -e 2", (3, 3), [3]),
        ("reduce", None, "-b 1M -e 6M -i 2M", (M, 6 * M), [M, 3 * M, 5 * M]),
        ("reduce", None, "-b 8k -e 8k", (8192, 8192), [8192]),
        ("reduce", None, "-b 1 -e 9 -f 1.5", (1, 9), [1, 2, 3, 4, 6, 9]),
        ("reduce", None, "-b 010 -e 13", (10, 13), [10, 11, 12, 13]),
        ("reduce", None, "-b 4 -e 1K -f 1e30", (4, 1024), [4]),
        ("reduce", None, "-b1 --min 4 --maxbytes=16 --stepf 2 --onlydevicetim 0", (4, 16), [4, 8, 16]),
    ],
)
def test_the_sweep(benchmark, name, ranks, options, bounds, sizes):
    done = benchmark.run(name, f"{options} {UNCHECKED}", ranks)
    assert done.stdout.startswith("the minbytes is {}, maxbytes is {}, iters is 1, ".format(*bounds))
    assert done.sizes == list(sizes)
    assert done.checks == {"NULL"}


def test_every_long_name_is_understood(benchmark):
    names = "npus 8, minbytes 4, maxbytes 8, stepbytes 4, op max, root 1, datatype int8, zero_copy 0, nslb 0"
    names += ", symmetric_memory 0, iters 3, warmup_iters 2, onlydevicetime 0, check 2"
    done = benchmark.run("reduce", " ".join(f"--{name}" for name in names.split(", ")))
    assert done.stdout.startswith("the minbytes is 4, maxbytes is 8, iters is 3, warmup_iters is 2\n")
    assert (done.sizes, done.checks) == ([4, 8], {"success"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-b 1G", "[-e,--maxbytes] is 67108864, below the 1073741824 of [-b,--minbytes]"),
        ("-z 1 -m 1", "[-z,--zero_copy] and [-m,--symmetric_memory] cannot both be 1"),
        ("-b 0", '[-b,--minbytes] takes a size above 0, not "0"'),
        ("-b 1GB", "such as 8K"),
        ("-e 1.5G", "such as 8K"),
        ("-e 0x10", "such as 8K"),
        ("-i -4", "such as 8K"),
        ("-e 17179869184G", "at most 2^60"),
        ("-f 1", "above 1"),
        ("-f 2x", "above 1"),
        ("-f nan", "above 1"),
        ("-d int128", "fp8e8m0 or hif8"),
        ("-o avg", "sum, prod, max or min"),
        ("-a fast", "ccu_sched or aicpu"),
        ("-n 0", "from 1 to"),
        ("-p 0", "from 1 to"),
        ("-c 3", "from 0 to 2"),
        ("-s yes", "0 or 1"),
        ("-r 1", "the ranks are 0 to 0"),
        ("-t 1 -n 101", "at most 100"),
        ("-t 1 -a aicpu_ts", "aicpu_ts"),
        ("-b", "needs a value"),
        ("8K", "is not an option"),
        ("-x 1", 'has no option "-x"'),
        ("--step 1", "has no option"),
        ("--uneven=1", "takes no value"),
        ("--timeout soon", "takes seconds"),
        ("--backend gloo", "takes mpi, nccl or hccl"),
        ("--json a --csv a", "the same file"),
    ],
)
def test_wrong_usage_names_the_option_and_what_it_takes(benchmark, options, message):
    done = benchmark.run("all_reduce", options, ranks=None, code=255)
    (error,) = done.errors
    assert message in error
    assert not done.stdout


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("-b 2M -e 1M", 255, "below"),
        ("-z 1 -m 1", 255, "both"),
        ("-b 4096G -e 4096G", 2, "not enough memory"),
    ],
)
def test_a_job_prints_its_error_once(each_mpi, options, code, message):
    done = each_mpi.run("all_reduce", options, ranks=3, code=code)
    (error,) = done.errors
    assert message in error
    assert not done.stdout


def test_help_needs_no_mpi_and_is_printed_once(each_mpi):
    done = each_mpi.run("alltoall", "-h", ranks=3, env={"RINGSIDE_MPI": "none"})
    assert done.stdout.count("Usage:") == 1
    assert all(f" {name}" in done.stdout for name in WIDTHS)
    assert max(map(len, done.stdout.splitlines())) <= 100


def test_each_program_is_its_own_collective(benchmark):
    for name in COLLECTIVES:
        assert f"Times and checks {name} on" in benchmark.run(name, "--help", ranks=None).stdout


def test_options_without_effect_warn_once_and_run(benchmark):
    options = f"-b 8 -e 16 -i 4 -f 2 -o max -z 1 -s 1 -t 1 -a aiv --uneven {QUICKLY}"
    done = benchmark.run("all_gather", options, env={"HCCL_TEST_USE_DEVS": "5,4"})
    idle = [warning.split(" has no effect")[0] for warning in done.warnings if "no effect" in warning]
    assert sorted(idle) == ["--uneven", "-a", "-i", "-o", "-s 1", "-t 1", "-z 1", "HCCL_TEST_USE_DEVS"]
    assert (done.sizes, done.checks) == ([8, 16], {"success"})


def test_one_rank_gets_a_warning(benchmark):
    assert "one rank" in benchmark.run("all_reduce", "-b 8 -e 8", ranks=None).warnings[0]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HCCL_TEST_USE_DEVS", "4,x"),
        ("HCCL_TEST_USE_DEVS", "4,4"),
        ("HCCL_TEST_PROFILING", "2"),
        ("HCCL_BUFFSIZE", "0"),
        ("HCCL_BUFFSIZE", "200M"),
        ("RINGSIDE_MPI_CHUNK", "2G"),
        ("RINGSIDE_MPI", "lam"),
    ],
)
def test_a_bad_variable_is_refused(benchmark, name, value):
    (error,) = benchmark.run("broadcast", "-b 8 -e 8", None, {name: value}, code=255).errors
    assert error.startswith(name)
    assert f'"{value}"' in error


EVERY_INTERFACE = [name for _, name in socket.if_nameindex()]


@pytest.mark.parametrize(
    ("value", "matches"),
    [
        ("=absent0,lo", True),
        ("=l", False),
        ("absent,l", True),
        ("absent,loo", False),
        ("^=" + ",".join(name[:-1] for name in EVERY_INTERFACE), True),
        ("^=" + ",".join(EVERY_INTERFACE), False),
        ("^absent", True),
        ("^" + ",".join(name[0] for name in EVERY_INTERFACE), False),
    ],
    ids=range(8),
)
def test_the_four_forms_of_the_interface_filter(benchmark, value, matches):
    done = benchmark.run("broadcast", "-b 8 -e 8", None, {"HCCL_SOCKET_IFNAME": value}, 0 if matches else 255)
    assert matches or re.match(r"HCCL_SOCKET_IFNAME .* here are .*\blo\b", done.errors[0])
