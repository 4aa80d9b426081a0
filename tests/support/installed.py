"""What `make dist` leaves, and what every way of installing ringside must give."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.serve.server import Server
from tests.support import mpi
from tests.support.programs import EXAMPLE, ROOT, Ringside

DIST = ROOT / "build" / "dist"
VERSION = re.search(r'RS_VERSION "(.+)"', (ROOT / "src/base/version.h").read_text())[1]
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


def files_in(folder):
    return {path for path in folder.rglob("*") if not path.is_dir()}


def tool(name):
    return shutil.which(name) or mpi.lack(f"{name} is not installed")


def packaged(pattern):
    """The one file of build/dist that matches, unless the sources have changed since."""
    if not (found := list(DIST.glob(pattern))):
        mpi.lack("`make dist` has not built the packages")
    (path,) = found
    sources = [*ROOT.glob("src/**/*.[chS]"), *ROOT.glob("web/src/**/*.*"), *ROOT.glob("python/*/*.py")]
    if max(source.stat().st_mtime for source in sources) > path.stat().st_mtime:
        mpi.lack("the sources have changed since `make dist`")
    return path


def unpack(name, folder):
    run("tar", "-xf", packaged(f"{name}.tar.gz"), "-C", folder)
    return folder / name


def check_installed(program: Path, folder: Path):
    """From `folder`, outside the checkout, `program` finds a planted fault and serves the whole page."""
    assert ROOT not in [*program.resolve().parents, *folder.resolve().parents]
    ringside = Ringside(program)
    assert ringside.run("--version", cwd=folder).stdout == f"ringside {VERSION}\n"
    ringside.run("simulate", "-o", "job", "--fault", "slow_device:ranks=5,cost=20%", cwd=folder)
    analysis = ringside.json("analyze", "job", cwd=folder)
    assert (analysis["findings"][0]["kind"], analysis["findings"][0]["ranks"]) == ("slow_device", [5])
    assert "rank 5" in ringside.run("job", cwd=folder).stdout.lower()

    server = Server(program, folder / "job")
    try:
        page = server.send("/").body.decode()
        script = (ROOT / "build/page/app.js").read_text(encoding="utf-8")
        assert len(script) > 100_000
        assert script[:2000] in page
        assert script[-2000:] in page
        assert server.wait().ask("verdict")["findings"][0]["ranks"] == [5]
    finally:
        server.stop()


def check_plugin(programs: Path, family: str, folder: Path):
    """Under mpirun, `pack` names the command that builds the plug-in, and works once that has run."""
    pack = [programs / "ringside", "pack", EXAMPLE, "-o"]
    together = [tool(f"mpirun.{family}"), "-n", 2, *pack, folder / "two.rspack", "--json"]
    assert "ringside-build-plugin" in mpi.finish(mpi.start(together, mpi.environment()), code=None).stderr
    run(programs / "ringside-build-plugin", tool(f"mpicc.{family}"), cwd=folder)
    assert len(json.loads(mpi.finish(mpi.start(together, mpi.environment())).stdout)["processes"]) == 2
    run(*pack, folder / "one.rspack")
    assert (folder / "two.rspack").read_bytes() == (folder / "one.rspack").read_bytes()


def pip_install(requirement, folder, **options):
    """Installs into a new virtual environment in `folder`, and returns its folder of programs."""
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python", "--disable-pip-version-check"]
    run(*pip, "install", "--no-cache-dir", requirement, cwd=folder, **options)
    return folder / "venv/bin"
