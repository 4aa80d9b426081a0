"""Makes a wheel from a tree that packaging/stage laid out: for pip (PEP 517), and as a script for make dist.

It needs only the standard library, so that pip installs the source tarball on a node that is offline.
"""

from __future__ import annotations

import base64
import hashlib
import os
import stat
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


class UnsupportedOperation(Exception):
    """PEP 517's name for a hook that a back end declines."""


def files_below(folder: Path, prefix: str, pattern: str = "**/*") -> dict[str, Path]:
    paths = sorted(path for path in folder.glob(pattern) if path.is_file())
    return {f"{prefix}/{path.relative_to(folder)}": path for path in paths}


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(tree: Path, platform: str, folder: Path) -> str:
    version = (ROOT / "src/base/version.h").read_text().split('"')[1]
    tag, info = f"py3-none-{platform}", f"ringside-{version}.dist-info"
    files = {
        **files_below(ROOT / "python/ringside", "ringside", "*.*"),
        **files_below(tree / "lib/ringside", "ringside/libexec"),
        **files_below(tree / "share", f"ringside-{version}.data/data/share"),
        **files_below(tree / "share/doc/ringside", f"{info}/licenses", "*LICEN[CS]E*"),
        f"{info}/entry_points.txt": HERE / "entry_points.txt",
    }
    programs = {name for name, path in files.items() if path.stat().st_mode & stat.S_IXUSR}
    contents = {name: path.read_bytes() for name, path in files.items()}
    contents[f"{info}/METADATA"] = (HERE / "METADATA").read_text().replace("@VERSION@", version).encode()
    contents[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: ringside\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    record = "".join(record_line(name, content) for name, content in contents.items())
    contents[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = f"ringside-{version}-{tag}.whl"
    with zipfile.ZipFile(folder / wheel, "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(name)  # dated 1980, so the same files give the same wheel
            member.external_attr = (stat.S_IFREG | (0o755 if name in programs else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return wheel


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """Builds against this machine's libraries, so the wheel is tagged for this machine alone."""
    program = "build/wheel/ringside"
    # conda sets CFLAGS, and an unknown compiler's warning must not stop an installation.
    flags = f"CFLAGS={os.environ.get('CFLAGS', '-O2')} -ffp-contract=off", "WERROR="
    make = ["make", f"-j{len(os.sched_getaffinity(0))}", "BUILD=build/wheel", f"BINARY={program}", *flags]
    with tempfile.TemporaryDirectory() as tree:
        for command in [*make, "ringside"], ["packaging/stage", tree, program, program]:
            try:
                subprocess.run(command, cwd=ROOT, check=True)
            except (OSError, subprocess.CalledProcessError) as error:
                sys.exit(f"{error}\nBuilding needs what docs/install.md lists; a ready-made wheel does not.")
        return write_wheel(Path(tree), sysconfig.get_platform().replace("-", "_"), Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("`make dist` builds the source tarball; ask this tool for the wheel alone")


if __name__ == "__main__":
    write_wheel(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
