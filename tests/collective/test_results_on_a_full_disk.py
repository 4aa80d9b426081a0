import resource
import signal

import pytest

from tests.support.mpi import finish


@pytest.mark.parametrize("form", ["json", "csv"])
def test_the_rows_that_fit_stay_a_whole_file(benchmark, ringside, tmp_path, form):
    path = tmp_path / f"run.{form}"
    job = benchmark.start(
        "all_reduce",
        f"-b 1K -e 1K -i 0 -n 1 --duration 60s --{form} {path}",
        ranks=None,
        preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    # MPI needs larger files to start.
    while job.poll() is None and not path.exists():
        pass
    resource.prlimit(job.pid, resource.RLIMIT_FSIZE, (path.stat().st_size + 5000,) * 2)
    assert finish(job, code=None).errors == [f"cannot write {path}: File too large"]
    assert job.returncode
    saved = ringside.json("bandwidth", path)
    assert saved["runs"][0]["row_count"] > 1
    assert not [warning for warning in saved["warnings"] if "rows before that" in warning["message"]]
