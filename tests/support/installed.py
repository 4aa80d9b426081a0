"""What `make dist` leaves, and what every way of installing ringside must give."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.serve.server import Server
from tests.support.programs import ROOT, Ringside

DIST = ROOT / "build" / "dist"
VERSION = re.search(r'RS_VERSION "(.+)"', (ROOT / "src/base/version.h").read_text())[1]


def go_without(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def tool(name):
    return shutil.which(name) or go_without(f"{name} is not installed")


def packaged(pattern):
    """The one file of build/dist that matches, unless the sources have changed since."""
    if not (found := list(DIST.glob(pattern))):
        go_without("`make dist` has not built the packages")
    (path,) = found
    sources = [*ROOT.glob("src/**/*.[chS]"), *ROOT.glob("web/src/**/*.*")]
    if max(source.stat().st_mtime for source in sources) > path.stat().st_mtime:
        go_without("the sources have changed since `make dist`")
    return path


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
