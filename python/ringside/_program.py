"""Where the program is, and the commands that pip puts on the PATH."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

PROGRAM = Path(__file__).resolve().parent / "libexec" / "ringside"


def _become(program: Path) -> NoReturn:
    # Python ignores these two, and the program would inherit that: `ringside ... | head` must end quietly.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])


def main() -> NoReturn:
    _become(PROGRAM)


def build_plugin() -> NoReturn:
    _become(PROGRAM.with_name("ringside-build-plugin"))
