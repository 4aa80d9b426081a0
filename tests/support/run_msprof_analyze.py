"""Runs `msprof-analyze cluster -m all` on each PROFILE OUTPUT pair of the arguments.

Importing it takes longer than analysing, so it is imported once and each run is a fork.
"""

import multiprocessing
import sys

from msprof_analyze.cluster_analyse.cluster_analysis import cluster_analysis_main


def analyze(profile: str, output: str) -> None:
    sys.argv = ["cluster_analysis", "-m", "all", "-d", profile, "-o", output]
    cluster_analysis_main()


if __name__ == "__main__":
    for pair in zip(sys.argv[1::2], sys.argv[2::2]):
        run = multiprocessing.get_context("fork").Process(target=analyze, args=pair)
        run.start()
        run.join()
        if run.exitcode:
            sys.exit(f"msprof-analyze failed on {pair[0]}")
