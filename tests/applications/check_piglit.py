"""piglit's `cl` profile."""

import json
import os
from pathlib import Path

from checks import Tally, run

UNROUNDED = "it expects the result for an argument that has not been rounded to float"
KNOWN = {
    "api@clcreateprogramwithbinary": "it creates a kernel from a binary that it has not built",
    "api@clgetcommandqueueinfo": "it asks a host queue for CL_QUEUE_SIZE, which is an error",
    "api@clgetdeviceinfo": "it accepts only a device of OpenCL 1.1",
    "api@clgetextensionfunctionaddressforplatform": "ocl-icd replaces its null platform",
    "program@build@include-directories": "Debian's package lacks the header that it includes",
    "program@execute@builtin@builtin-float-exp10-1.0.generated": UNROUNDED,
    "program@execute@builtin@builtin-float-tanpi-1.0.generated": UNROUNDED,
}

os.environ["PIGLIT_COMPRESSION"] = "none"
run(["piglit", "run", "--log-level=dummy", "--timeout=600", "cl", "results"], seconds=7000)

tally = Tally(KNOWN)
for name, test in json.loads(Path("results/results.json").read_text())["tests"].items():
    if test["result"] == "skip":
        tally.skip(name)
    else:
        tally.check(name, test["result"] == "pass", test["result"])
tally.finish()
