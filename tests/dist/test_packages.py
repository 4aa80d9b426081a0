"""The packages of `make dist`, installed outside the checkout."""

import hashlib
import platform
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.archives import KINDS, files_of, write_archive
from tests.support.installed import (
    MANUALS,
    VERSION,
    check_installed,
    check_plugin,
    files_in,
    packaged,
    run,
    tool,
    unpack,
)
from tests.support.programs import BUILDS, EXAMPLE, ROOT, Ringside

MACHINES = {"x86_64": "amd64", "aarch64": "arm64"}
NATIVE = platform.machine()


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
    glibc = {"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2", "ld-linux-aarch64.so.1"}
    assert {"libc.so.6"} <= needed <= glibc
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


@pytest.mark.parametrize("kind", KINDS)
def test_both_machines_open_archives(on_old_glibc, tmp_path, kind):
    archive = write_archive(tmp_path / f"job.{kind}", files_of(EXAMPLE, "训练/"))
    assert_same(on_old_glibc, "analyze", archive)


def test_both_machines_write_the_same_pack_and_open_it(on_old_glibc, data, tmp_path):
    profile, pack = data / "ascend/pp2-dp2", tmp_path / "release.rspack"
    Ringside(BUILDS["release"].ringside).run("pack", profile, "-o", pack)
    for machine, program in on_old_glibc.items():
        program.run("pack", profile, "-o", tmp_path / machine)
        assert (tmp_path / machine).read_bytes() == pack.read_bytes()
    assert_same(on_old_glibc, "analyze", pack)


def exported(program, profile, to, folder):
    """Each file's bytes, or a database's rows, which do not depend on the version of SQLite."""
    folder.mkdir()
    program.run("export", profile, "--to", to, "-o", folder / "export")
    contents = {path.relative_to(folder): path.read_bytes() for path in files_in(folder)}
    for name, content in contents.items():
        if content.startswith(b"SQLite format 3"):
            with closing(sqlite3.connect(folder / name)) as database:
                contents[name] = list(database.iterdump())
    return contents


@pytest.mark.parametrize("to", ["sqlite", "csv", "cluster-analysis"])
def test_both_machines_write_the_same_exports(on_old_glibc, data, tmp_path, to):
    profile = data / "ascend/pair-db-level1"
    expected = exported(Ringside(BUILDS["release"].ringside), profile, to, tmp_path / "release")
    assert expected
    for machine, program in on_old_glibc.items():
        assert exported(program, profile, to, tmp_path / machine) == expected


@pytest.mark.parametrize("family", ["mpich", "openmpi"])
def test_the_tarball_packs_under_the_site_s_mpi(tmp_path, family):
    tree = unpack(f"ringside-{VERSION}-linux-{NATIVE}", tmp_path)
    before = files_in(tree)
    check_plugin(tree / "bin", family, tmp_path)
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
    check_plugin(root / "usr/bin", "mpich", tmp_path)
    run(*dpkg, "--remove", "ringside")
    assert not (root / "usr").exists()


@pytest.mark.parametrize("machine", MACHINES)
def test_each_deb_holds_its_machine_s_program(trees, tmp_path, machine):
    deb = packaged(f"ringside_{VERSION}_{MACHINES[machine]}.deb")
    assert run("dpkg-deb", "--field", deb, "Architecture").strip() == MACHINES[machine]
    run("dpkg-deb", "--extract", deb, tmp_path)
    assert (tmp_path / "usr/bin/ringside").read_bytes() == (trees[machine] / "bin/ringside").read_bytes()
