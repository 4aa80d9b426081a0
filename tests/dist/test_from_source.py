"""`make install`, the source tarball, and pip's build from a git URL."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.installed import (
    MANUALS,
    VERSION,
    check_installed,
    files_in,
    packaged,
    pip_install,
    run,
    tool,
    unpack,
)
from tests.support.mpi import lack
from tests.support.programs import ROOT

# Only installing is tested here, so the builds are the quickest that there are.
QUICKLY = {"CFLAGS": "-O0 -pipe", "LTO": "", "MAKEFLAGS": ""}
BENCHMARK = "lib/ringside/all_reduce_test"


@pytest.fixture(scope="module")
def tracked():
    if not (ROOT / ".git").exists():
        lack("this is not a git checkout")
    return set(map(Path, run(tool("git"), "ls-files", "-z", cwd=ROOT).split("\0")[:-1]))


@pytest.fixture
def offline(tmp_path):
    """Variables under which a use of Node.js fails the test, and pip has no index."""
    traps = tmp_path / "traps"
    traps.mkdir()
    for name in "node", "npm":
        (traps / name).write_text(f"#!/bin/sh\ntouch '{traps}/used'\nexit 1\n")
        (traps / name).chmod(0o755)
    yield {**os.environ, **QUICKLY, "PATH": f"{traps}:{os.environ['PATH']}", "PIP_NO_INDEX": "1"}
    assert not (traps / "used").exists()


def check_make_install(make, folder, **options):
    stage = folder / "st age"
    prefix, make = stage / "opt/tools", [*make, f"DESTDIR={stage}", "PREFIX=/opt/tools"]
    run(*make, "install", **options)
    beside = [BENCHMARK, "lib/ringside/link_scan", "lib/ringside/ringside-mpich.so"]
    assert {path.relative_to(prefix) for path in files_in(stage)} >= set(map(Path, MANUALS + beside))
    check_installed(prefix / "bin/ringside", folder)
    run(tool("mpirun.mpich"), "-n", "2", prefix / BENCHMARK, "-b", "1K", "-e", "1K", "-n", "2", cwd=folder)

    (prefix / "bin/other").touch()
    run(*make, "uninstall", **options)
    assert files_in(stage) == {prefix / "bin/other"}


def test_make_install_stages_and_uninstall_leaves_the_rest(tmp_path):
    # Other tests are running these programs, so nothing may be built again.
    check_make_install(["make", "--old-file=all"], tmp_path, cwd=ROOT, env={**os.environ, "MAKEFLAGS": ""})


def test_the_source_tarball_has_every_source_and_the_built_page(tracked, offline, tmp_path):
    source = unpack(f"ringside-{VERSION}", tmp_path)
    held = {path.relative_to(source) for path in files_in(source)}
    made = packaged(f"ringside-{VERSION}.tar.gz").stat().st_mtime
    assert held >= {path for path in tracked if (ROOT / path).stat().st_mtime < made}
    assert Path("src/collective/main.c") in held
    assert not any({"build", "node_modules"} & set(path.parts) for path in held)
    run("make", "build/page/app.js", cwd=source, env=offline)
    for name in "app.js", "app.css", "licences.txt":
        assert (source / "build/page" / name).read_bytes() == (ROOT / "build/page" / name).read_bytes()


@pytest.mark.full
def test_the_source_tarball_builds_and_installs_offline(offline, tmp_path):
    check_make_install(["make", "-j2"], tmp_path, cwd=unpack(f"ringside-{VERSION}", tmp_path), env=offline)


@pytest.mark.full
def test_pip_installs_the_source_tarball_offline(offline, tmp_path):
    programs = pip_install(packaged(f"ringside-{VERSION}.tar.gz"), tmp_path, env=offline)
    check_installed(programs / "ringside", tmp_path)


def test_pip_installs_from_a_git_url(tracked, tmp_path):
    """The repository is made here, so that it holds what is not yet committed too."""
    repository = tmp_path / "repository"
    for path in tracked:
        (repository / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, repository / path)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@ringside.invalid"]
    for arguments in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=All"]:
        run(*git, *arguments)

    programs = pip_install(f"git+{repository.as_uri()}", tmp_path, env={**os.environ, **QUICKLY})
    shutil.rmtree(repository)
    check_installed(programs / "ringside", tmp_path)
    script = "import ringside; print(ringside.analyze('job')['findings'][0]['ranks'])"
    assert run(programs / "python", "-c", script, cwd=tmp_path) == "[5]\n"
