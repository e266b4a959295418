"""The `heddle` command of a Python environment."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and so would every program that the command runs.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin/heddle", ["heddle", *sys.argv[1:]])


if __name__ == "__main__":
    main()
