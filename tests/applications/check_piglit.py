"""piglit's `cl` profile."""

import json
import os
from pathlib import Path

from checks import Tally, run

KNOWN = {
    "api@clcreateprogramwithbinary": "it creates a kernel from a binary that it has not built",
    "api@clgetcommandqueueinfo": "it asks a host queue for CL_QUEUE_SIZE, which is an error",
    "api@clgetdeviceinfo": "it rejects any version of OpenCL after 1.2",
    "api@clsetkernelarg": "it expects a local argument of size 0 to be refused, as before 3.1",
}

# These need other surroundings than piglit gives, so they run again, here, with these settings.
REPEATED = {
    # ocl-icd would put its default platform in place of the test's invalid one.
    "api@clgetextensionfunctionaddressforplatform": ["OCL_ICD_DEFAULT_PLATFORM=-1"],
    # Debian's package lacks the header that it looks for in the working directory.
    "program@build@include-directories": [],
}
Path("include_test.h").write_text("#define BUILD_OPT 7\n")

os.environ["PIGLIT_COMPRESSION"] = "none"
run(["piglit", "run", "--log-level=dummy", "--timeout=600", "cl", "results"], seconds=7000)

tally = Tally(KNOWN)
for name, test in json.loads(Path("results/results.json").read_text())["tests"].items():
    if name in REPEATED:
        _, output = run(["env", *REPEATED[name], *test["command"].split()])
        tally.check(name, '"result": "pass"' in output)
    elif test["result"] == "skip":
        tally.skip(name)
    else:
        tally.check(name, test["result"] == "pass", test["result"])
tally.finish()
