"""piglit's `cl` profile."""

import json
import os
from pathlib import Path

from checks import Tally, run

KNOWN: dict[str, str] = {}

os.environ["PIGLIT_COMPRESSION"] = "none"
run(["piglit", "run", "--log-level=dummy", "--timeout=600", "cl", "results"], seconds=7000)

tally = Tally(KNOWN)
for name, test in json.loads(Path("results/results.json").read_text())["tests"].items():
    if test["result"] == "skip":
        tally.skip(name)
    else:
        tally.check(name, test["result"] == "pass", test["result"])
tally.finish()
