"""Makes archives with Python's own writers, and zstd's program."""

import io
import subprocess
import tarfile
import zipfile

KINDS = ["zip", "tar", "tar.gz", "tar.zst"]


def files_of(folder, top=None):
    """The files below a folder, by their names in an archive."""
    top = f"{folder.name}/" if top is None else top
    return {f"{top}{p.relative_to(folder)}": p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()}


def entry(kind, target=""):
    """An entry of a tar that is no file."""
    info = tarfile.TarInfo()
    info.type, info.linkname = kind, target
    return info


def tar_bytes(files, mode="w", **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode, **options) as archive:
        for name, content in files.items():
            is_file = isinstance(content, bytes)
            info = tarfile.TarInfo() if is_file else content
            info.name, info.size = name, len(content) if is_file else 0
            archive.addfile(info, io.BytesIO(content) if is_file else None)
    return buffer.getvalue()


def zstd(content):
    return subprocess.run(["zstd", "-1"], input=content, capture_output=True, check=True).stdout


def write_archive(path, files):
    """Its kind is that of its name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    elif path.suffix in (".gz", ".tgz"):
        path.write_bytes(tar_bytes(files, "w:gz", compresslevel=1))
    else:
        path.write_bytes(zstd(tar_bytes(files)) if path.suffix == ".zst" else tar_bytes(files))
    return path
