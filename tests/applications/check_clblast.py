"""CLBlast's own correctness tests, which compare each routine with the reference BLAS."""

import re
from pathlib import Path

from checks import Tally, run

tally = Tally()
for program in sorted(Path("/usr/bin").glob("clblast_test_*")):
    ok, output = run([str(program)])
    passed, failed = (
        sum(map(int, re.findall(rf"(\d+) test\(s\) {word}", output)))
        for word in ("passed", "failed")
    )
    tally.check(
        program.name, ok and passed > 0 and failed == 0, f"{passed} passed, {failed} failed"
    )
tally.finish()
