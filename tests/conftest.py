import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.chrome import Exported
from tests.support.programs import BUILDS, ROOT, Ringside

# A sanitizer's report must not pass for one of the program's own exit codes.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"
# A strategy that the user saved must not change an answer.
os.environ["XDG_STATE_HOME"] = str(ROOT / "build" / "no-state")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the exhaustive tests")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """One more than the cores, since the tests of hangs and slow links mostly sleep."""
    return len(os.sched_getaffinity(0)) + 1


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session", params=list(BUILDS))
def build(request):
    return BUILDS[request.param]


@pytest.fixture(scope="session")
def ringside(build):
    return Ringside(build.ringside)


@pytest.fixture(scope="session")
def data():
    """The real profiles, which are not part of the repository."""
    folder = Path(os.environ.get("RINGSIDE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the real profiles are not in {folder}")
    return folder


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


@pytest.fixture
def copy(data, tmp_path):
    """Makes a writable copy of a real profile, less the files that match `without`."""

    def make(name, to="profile", without=()):
        target = tmp_path / to
        ignore = shutil.ignore_patterns(*without)
        shutil.copytree(data / name, target, ignore=ignore, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(target):
            os.chmod(folder, 0o755)
        return target

    return make


@pytest.fixture
def simulate(ringside, tmp_path):
    """Runs `ringside simulate` with options given as one string, and returns the folder and the truth."""

    def run(options="", name="job"):
        return tmp_path / name, ringside.json("simulate", "-o", tmp_path / name, *options.split())

    return run


@pytest.fixture
def export(ringside, tmp_path):
    """Exports a profile for Perfetto, on its raw clocks unless `aligned`, and reads the file back."""

    def run(*arguments, aligned=False):
        path = tmp_path / "exported.json"
        options = ["--to", "perfetto", "-o", path, *([] if aligned else ["--raw-clocks"])]
        return Exported(path, ringside.json("export", *arguments, *options))

    return run


@pytest.fixture(scope="session")
def shared_job(tmp_path_factory):
    """Simulates a job for many tests to read, and returns its folder."""

    def make(options):
        folder = tmp_path_factory.mktemp("shared") / "job"
        Ringside(BUILDS["release"].ringside).run("simulate", "-o", folder, *options.split())
        return folder

    return make


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):  # xdist's controller has the totals
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(key, ())) for key in ("passed", "failed", "error", "skipped")
    )
    print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else ""))
