"""What the fuzzers found, replayed under ASan and UBSan."""

import os
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.support.programs import BUILDS

FOLDER = Path(__file__).parent
TARGETS = ["csv", "json", "logs", "options", "pack", "pt", "query", "topology"]


def replay(target, inputs, work):
    variables = {**os.environ, "RS_FUZZ_TARGET": target, "TMPDIR": str(work)}
    command = [BUILDS["sanitized"].folder / "fuzz-replay", *inputs]
    done = subprocess.run(command, capture_output=True, env=variables, timeout=600)
    told = done.stderr.decode(errors="replace")
    assert done.returncode == 0, told[told.rfind("input /") :][:8000]
    assert f"input {inputs[-1]}" in told


@pytest.mark.parametrize("target", TARGETS)
def test_the_corpus_passes(target, tmp_path):
    with tarfile.open(FOLDER / "corpus" / f"{target}.tar.xz") as corpus:
        for number, member in enumerate(filter(tarfile.TarInfo.isfile, corpus)):
            (tmp_path / f"{number}-{Path(member.name).name}").write_bytes(corpus.extractfile(member).read())
    replay(target, sorted(tmp_path.iterdir()), tmp_path)


@pytest.mark.parametrize("crash", sorted(FOLDER.glob("crashes/*")), ids=lambda path: path.name)
def test_an_input_that_once_crashed(crash, tmp_path):
    replay(crash.name.split("-")[0], [crash], tmp_path)
