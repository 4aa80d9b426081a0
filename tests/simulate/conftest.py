import json
import os
import subprocess

import pytest

from tests.support.programs import ROOT


@pytest.fixture(scope="session")
def oracle():
    """Runs a script in the environment of `make oracles`, and returns the JSON on its last line."""
    environment = ROOT / "build" / "oracles"
    if not (environment / "requirements.txt").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make oracles` has not installed PyTorch")
    # They are installed without bytecode, which only the few modules that run are worth.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def run(script, *arguments):
        command = [environment / "bin" / "python", ROOT / script, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, env=variables)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run
