"""CLBlast's own correctness tests, which compare each routine with the reference BLAS."""

import re
from pathlib import Path

from checks import Tally, run

KNOWN = {"iHAMAX": "the test converts the expected index to half as if it were a float"}
# Their kernels read a buffer of halves as floats, so their factors come from beyond its end.
UNDEFINED = {"HAXPYBATCHED", "HGEMMBATCHED"}

tally = Tally(KNOWN)
for program in sorted(Path("/usr/bin").glob("clblast_test_*")):
    ok, output = run([str(program)])
    reports = output.split("* Starting tests for the ")[1:]
    counts = [re.findall(r"(\d+) test\(s\) (?:passed|failed)", report) for report in reports]
    # The status also says that a case failed, so it is news only if none did.
    if not counts or not all(counts) or (not ok and all(failed == "0" for _, failed in counts)):
        tally.check(program.name, False, "it did not end well")
        continue
    for report, (passed, failed) in zip(reports, counts, strict=True):
        routine = report.split("'")[1]
        detail = f"{passed} passed, {failed} failed"
        if routine in UNDEFINED:
            tally.skip(f"{routine}: {detail}")
        else:
            tally.check(routine, passed != "0" and failed == "0", detail)
tally.finish()
