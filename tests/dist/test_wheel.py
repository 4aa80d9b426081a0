"""The wheels of `make dist`, installed by pip outside the checkout."""

import base64
import csv
import hashlib
import platform
import signal
import subprocess
import zipfile

import pytest

from tests.support.installed import (
    MANUALS,
    VERSION,
    check_installed,
    check_plugin,
    packaged,
    pip_install,
    run,
    unpack,
)


def wheel(machine):
    return packaged(f"ringside-{VERSION}-py3-none-manylinux_2_28_{machine}.whl")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return pip_install(wheel(platform.machine()), tmp_path_factory.mktemp("wheel"))


def test_the_wheel_runs_the_main_job_and_serves_the_page(programs, tmp_path):
    check_installed(programs / "ringside", tmp_path)
    script = "import ringside; print(ringside.analyze('job')['findings'][0]['ranks'])"
    assert run(programs / "python", "-c", script, cwd=tmp_path) == "[5]\n"
    assert run(programs / "python", "-m", "ringside", "--version", cwd=tmp_path) == f"ringside {VERSION}\n"
    assert all((programs.parent / path).stat().st_size for path in MANUALS)


def test_a_table_without_pandas_names_the_remedy(programs, tmp_path):
    script = "import ringside; ringside.groups(strategy='dp=2').table('groups')"
    done = subprocess.run([programs / "python", "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert done.stderr.endswith("ImportError: tables need pandas: pip install pandas\n")


def test_a_closed_pipe_ends_the_command_quietly(programs):
    command = [programs / "ringside", "groups", "--strategy", "tp=8,dp=4096", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


def test_the_wheel_packs_under_mpirun(programs, tmp_path):
    check_plugin(programs, "mpich", tmp_path)


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_each_wheel_holds_its_machine_s_program_and_a_true_record(tmp_path, machine):
    tree, info = unpack(f"ringside-{VERSION}-linux-{machine}", tmp_path), f"ringside-{VERSION}.dist-info"
    with zipfile.ZipFile(wheel(machine)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files["ringside/libexec/ringside"] == (tree / "bin/ringside").read_bytes()
    assert {"ringside/py.typed", f"{info}/licenses/THIRD-PARTY-LICENCES"} <= set(files)

    *rows, last = csv.reader(files.pop(f"{info}/RECORD").decode().splitlines())
    assert last == [f"{info}/RECORD", "", ""]
    recorded = {
        name: (base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "="), int(size))
        for name, digest, size in rows
    }
    assert recorded == {name: (hashlib.sha256(data).digest(), len(data)) for name, data in files.items()}
