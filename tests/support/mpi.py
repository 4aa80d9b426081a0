"""Starts the benchmark's programs under either MPI, and reads their table."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

FAMILIES = ("mpich", "openmpi")
REDUCING = ("all_reduce", "reduce", "reduce_scatter", "reduce_scatterv")
VARYING = ("all_gatherv", "alltoallv", "alltoallvc", "reduce_scatterv")
COLLECTIVES = tuple(sorted({*REDUCING, *VARYING, "all_gather", "alltoall", "broadcast", "scatter"}))
WIDTHS = {
    **{f"{sign}int{8 * width}": width for sign in ("", "u") for width in (1, 2, 4, 8)},
    **{"fp16": 2, "bfp16": 2, "fp32": 4, "fp64": 8},
    **dict.fromkeys(("fp8e5m2", "fp8e4m3", "fp8e8m0", "hif8"), 1),
}
OPERATIONS = ("sum", "prod", "max", "min")
HEADER = "data_size(Bytes): | aveg_time(us): | alg_bandwidth(GB/s): | check_result:"
QUICKLY = "-n 1 -w 0"

ENVIRONMENT = {
    # A real accelerator must not be chosen in place of host memory or of the test libraries.
    "RINGSIDE_HOST_ROOT": os.devnull,
    "CUDA_VISIBLE_DEVICES": "",
    "ASCEND_HOME_PATH": "",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    # Two jobs at once would be bound to the same cores.
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    # Its launcher would wait two seconds after a failure.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # One host needs no network, and probing for fabrics is most of the start-up.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "UCX_TLS": "self,sm",
    # Both MPIs leak, from libraries that are gone by the time of the report.
    "ASAN_OPTIONS": "exitcode=99:detect_leaks=0:verify_asan_link_order=0",
}


def lack(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@dataclass(frozen=True)
class Row:
    size: int
    time_us: float
    gb_per_s: float
    check: str


@dataclass(frozen=True)
class Done:
    code: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        cells = [[cell.strip() for cell in line.split("|")] for line in self.stdout.splitlines()]
        return [Row(int(c[0]), float(c[1]), float(c[2]), c[3]) for c in cells if c[0].isdigit()]

    @property
    def sizes(self):
        return [row.size for row in self.rows]

    @property
    def checks(self):
        return {row.check for row in self.rows}

    @property
    def errors(self):
        return re.findall(r"^Error: (.*)", self.stderr, re.MULTILINE)

    @property
    def warnings(self):
        return re.findall(r"^Warning: (.*)", self.stderr, re.MULTILINE)


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HCCL_")}
    return {**inherited, **ENVIRONMENT, **{name: str(value) for name, value in variables.items()}}


def finish(process, code=0, timeout=120):
    """Waits for a job. `code` is one exit code, several, or None for any."""
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        process.kill()
        pytest.fail(f"{process.args} hangs: {process.communicate(timeout=timeout)}")
    allowed = code if isinstance(code, tuple) else (code,)
    assert code is None or process.returncode in allowed, (process.args, process.returncode, stdout, stderr)
    return Done(process.returncode, stdout, stderr)


def start(command, env=None, **options):
    return subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=environment(**env or {}),
        **options,
    )


@dataclass(frozen=True)
class Benchmark:
    """The programs in one folder, under one MPI."""

    folder: Path
    family: str = "mpich"

    def tool(self, name):
        path = shutil.which(f"{name}.{self.family}")
        if not path:
            lack(f"{name}.{self.family} is not installed")
        return path

    def program(self, name):
        return self.folder / (f"{name}_test" if name in COLLECTIVES else name)

    def start(self, name, options="", ranks=2, env=None, wrapper=(), **more):
        """`name` is a collective or link_scan. With `ranks=None` there is no launcher."""
        mpirun = self.tool("mpirun")
        before = [mpirun, "-n", ranks, *wrapper] if ranks else []
        return start([*before, self.program(name), *options.split()], env, **more)

    def run(self, name, options="", ranks=2, env=None, code=0, timeout=120, **more):
        return finish(self.start(name, options, ranks, env, **more), code, timeout)

    def json(self, path, name, options="", **more):
        """The run, and what --json saved in `path`."""
        done = self.run(name, f"{options} --json {path}", **more)
        return done, json.loads(path.read_text())
