"""The packages of `make dist`, installed outside the checkout."""

import hashlib
import os
import platform
import re
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.support.installed import VERSION, check_installed, packaged, tool
from tests.support.programs import BUILDS, ROOT, Ringside

MACHINES = {"x86_64": "amd64", "aarch64": "arm64"}
NATIVE = platform.machine()
MANUALS = [
    "share/man/man1/ringside.1",
    "share/bash-completion/completions/ringside",
    "share/zsh/site-functions/_ringside",
    "share/fish/vendor_completions.d/ringside.fish",
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unpack(name, folder):
    run("tar", "-xf", packaged(f"{name}.tar.gz"), "-C", folder)
    return folder / name


def files_in(folder):
    return {path for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarballs")
    return {machine: unpack(f"ringside-{VERSION}-linux-{machine}", folder) for machine in MACHINES}


@pytest.fixture(scope="module")
def on_old_glibc(trees, tmp_path_factory):
    """Each machine's program on glibc 2.28 itself, under qemu where the machine is not this one."""
    programs = {}
    for machine, tree in trees.items():
        glibc = ROOT / "build" / "sysroots" / machine / "glibc" / "lib64"
        emulator = "" if machine == NATIVE else tool(f"qemu-{machine}")
        script = tmp_path_factory.mktemp(machine) / "ringside"
        loader = f"'{glibc}/ld-2.28.so' --inhibit-cache --library-path '{glibc}'"
        script.write_text(f"#!/bin/sh\nexec {emulator} {loader} '{tree}/bin/ringside' \"$@\"\n")
        script.chmod(0o755)
        programs[machine] = Ringside(script)
    return programs


def assert_same(on_old_glibc, *arguments):
    expected = Ringside(BUILDS["release"].ringside).run(*arguments, "--json").stdout
    for machine, program in on_old_glibc.items():
        assert program.run(*arguments, "--json").stdout == expected, (machine, arguments)


def test_the_checksums_cover_every_package():
    sums = packaged("SHA256SUMS")
    listed = {name: digest for digest, name in map(str.split, sums.read_text().splitlines())}
    packages = set(sums.parent.iterdir()) - {sums}
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in packages}


@pytest.mark.parametrize("machine", MACHINES)
def test_the_program_needs_only_glibc_2_28(trees, machine):
    program = trees[machine] / "bin" / "ringside"
    elf = run("readelf", "--wide", "--dynamic", "--version-info", program)
    needed = set(re.findall(r"\(NEEDED\).*\[(.+)\]", elf))
    assert {"libc.so.6"} <= needed <= {"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2"}
    versions = re.findall(r"Name: (\S+)", elf)
    assert max(tuple(map(int, name.removeprefix("GLIBC_").split("."))) for name in versions) <= (2, 28)
    assert "PATH)" not in elf
    assert bytes(ROOT) not in program.read_bytes()


def test_the_tarball_runs_the_main_job_and_serves_the_page(trees, tmp_path):
    check_installed(trees[NATIVE] / "bin" / "ringside", tmp_path)


@pytest.mark.parametrize("machine", MACHINES)
def test_it_does_so_on_glibc_2_28(on_old_glibc, tmp_path, machine):
    check_installed(on_old_glibc[machine].path, tmp_path)


@pytest.mark.parametrize("machine", MACHINES)
def test_the_tarball_holds_the_manuals_and_the_licences(trees, machine):
    assert all((trees[machine] / path).stat().st_size for path in MANUALS)
    licences = (trees[machine] / "share/doc/ringside/THIRD-PARTY-LICENCES").read_text()
    titles = " ".join(re.findall(r"^==== (.+) ====$", licences, re.M))
    linked = "preact echarts/NOTICE zrender tslib archive event sqlite zstd lzma lz4 bz2 zlib"
    assert [name for name in linked.split() if name not in titles] == []


@pytest.mark.parametrize("family", ["ascend", "kineto", "reported"])
def test_both_machines_give_the_same_json_on_real_profiles(on_old_glibc, data, family):
    profiles = sorted(path for path in (data / family).iterdir() if path.is_dir())
    assert profiles
    for profile in profiles:
        assert_same(on_old_glibc, "analyze", profile)


def test_both_machines_give_the_same_json_from_other_commands(on_old_glibc, data):
    assert_same(on_old_glibc, "comm", "--matrix", data / "ascend/pp2-dp2")
    assert_same(on_old_glibc, "ops", "--rank", 0, data / "kineto/dlrm-8rank")
    assert_same(on_old_glibc, "compare", data / "ascend/pair-text-level0", data / "ascend/pair-db-level1")
    assert_same(on_old_glibc, "bandwidth", data / "benchmark-logs/hccl-test")
    assert_same(on_old_glibc, "experts", data / "experts/mindie-hotspot")
    assert_same(on_old_glibc, "pfc", "--sender", "4x10MB")


@pytest.mark.parametrize(
    "options",
    [
        "--fault slow_device:ranks=5,cost=20% --fault slow_link:ranks=6,link=rdma,cost=15%",
        "--format ascend-db --strategy tp=2,dp=4 --fault slow_host:ranks=3,cost=15%",
        "--format kineto --strategy ep=2,dp=4,pp=2 --overlap --fault stage_imbalance:stage=1,cost=10%",
    ],
    ids=["text", "db", "kineto"],
)
def test_both_machines_give_the_same_json_on_simulated_jobs(on_old_glibc, shared_job, options):
    assert_same(on_old_glibc, "analyze", shared_job(f"--steps 3 {options}"))


def test_both_machines_open_archives(on_old_glibc, shared_job, tmp_path):
    job = shared_job("--steps 2 --strategy dp=2")
    with tarfile.open(tmp_path / "job.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(job, "job")
    with zipfile.ZipFile(tmp_path / "job.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(files_in(job)):
            archive.write(path, path.relative_to(job))
    run("tar", "-I", tool("zstd"), "-cf", tmp_path / "job.tar.zst", "-C", job, ".")
    for name in "job.tar.gz", "job.zip", "job.tar.zst":
        assert_same(on_old_glibc, "analyze", tmp_path / name)


@pytest.mark.parametrize("family", ["mpich", "openmpi"])
def test_the_plug_in_builds_with_the_site_s_compiler(tmp_path, family):
    tree = unpack(f"ringside-{VERSION}-linux-{NATIVE}", tmp_path)
    before = files_in(tree)
    run(tree / "bin" / "ringside-build-plugin", tool(f"mpicc.{family}"), cwd=tmp_path)
    assert files_in(tree) - before == {tree / f"lib/ringside/ringside-{family}.so"}


def test_a_compiler_without_mpi_builds_no_plug_in(trees):
    done = subprocess.run([trees[NATIVE] / "bin/ringside-build-plugin", "cc"], capture_output=True, text=True)
    assert (done.returncode, "give the path of your MPI's mpicc" in done.stderr) == (1, True)


def test_the_deb_installs_runs_and_leaves_nothing(tmp_path):
    """dpkg works below a root of its own, which knows of this machine's libc6 and of nothing else."""
    deb = packaged(f"ringside_{VERSION}_{MACHINES[NATIVE]}.deb")
    root, state = tmp_path / "root", tmp_path / "root/var/lib/dpkg"
    for folder in "info", "updates":
        (state / folder).mkdir(parents=True)
    (state / "status").write_text(run(tool("dpkg-query"), "--status", "libc6"))
    dpkg = ["dpkg", f"--root={root}", f"--log={tmp_path}/log", "--force-not-root,bad-path,script-chrootless"]
    # A container's dpkg is often told to leave out manuals.
    run(*dpkg, "--path-include=*", "--install", deb)
    assert not run(*dpkg, "--verify", "ringside")
    check_installed(root / "usr/bin/ringside", tmp_path)
    assert (root / "usr/share/man/man1/ringside.1.gz").exists()
    run(root / "usr/bin/ringside-build-plugin", tool("mpicc"))
    run(*dpkg, "--remove", "ringside")
    assert not (root / "usr").exists()


@pytest.mark.parametrize("machine", MACHINES)
def test_each_deb_holds_its_machine_s_program(trees, tmp_path, machine):
    deb = packaged(f"ringside_{VERSION}_{MACHINES[machine]}.deb")
    assert run("dpkg-deb", "--field", deb, "Architecture").strip() == MACHINES[machine]
    run("dpkg-deb", "--extract", deb, tmp_path)
    assert (tmp_path / "usr/bin/ringside").read_bytes() == (trees[machine] / "bin/ringside").read_bytes()


def test_the_source_tarball_builds_and_installs_without_node(tmp_path):
    source, traps, stage = unpack(f"ringside-{VERSION}", tmp_path), tmp_path / "traps", tmp_path / "st age"
    traps.mkdir()
    for name in "node", "npm":
        (traps / name).write_text(f"#!/bin/sh\ntouch '{traps}/used'\nexit 1\n")
        (traps / name).chmod(0o755)
    variables = {**os.environ, "MAKEFLAGS": "", "PATH": f"{traps}:{os.environ['PATH']}"}
    make = ["make", "-j2", "CFLAGS=-O0", "LTO=", f"DESTDIR={stage}", "PREFIX=/opt/tools"]
    run(*make, "install", cwd=source, env=variables)
    assert not (traps / "used").exists()

    prefix = stage / "opt/tools"
    installed = {path.relative_to(prefix) for path in files_in(stage)}
    beside = ["lib/ringside/all_reduce_test", "lib/ringside/link_scan", "lib/ringside/ringside-mpich.so"]
    assert installed >= set(map(Path, MANUALS + beside))
    moved = source.rename(tmp_path / "moved")
    check_installed(prefix / "bin" / "ringside", tmp_path)
    run(tool("mpirun.mpich"), "-n", "2", prefix / beside[0], "-b", "1K", "-e", "1K", "-n", "2", cwd=tmp_path)

    (prefix / "bin" / "other").touch()
    run(*make, "uninstall", cwd=moved, env=variables)
    assert files_in(stage) == {prefix / "bin" / "other"}
