"""hashcat, which tests each kernel on a known hash before it uses it."""

import hashlib
import re
import time

from ..platforms import Failure, output_of

MD5, SHA256, BCRYPT = 0, 1400, 3200
RUNS = {MD5: 2, SHA256: 2, BCRYPT: 5}
PASSWORD = "loom42"


def hashcat(mode: int, *arguments: str) -> str:
    # Without --force it refuses the versions of PoCL that it does not know.
    options = "--opencl-device-types=1", "--force", "--quiet"
    output = output_of("hashcat", f"--hash-type={mode}", *options, *arguments)
    if "self-test failed" in output:
        raise Failure("wrong")
    return output


def first_result() -> float:
    """Seconds to recover a short password."""
    digest = hashlib.md5(PASSWORD.encode()).hexdigest()
    start = time.perf_counter()
    output = hashcat(MD5, "--potfile-disable", "--attack-mode=3", digest, "?l?lom?d?d")
    if f"{digest}:{PASSWORD}" not in output:
        raise Failure("wrong")
    return time.perf_counter() - start


def rate(mode: int) -> float:
    """Hashes a second, in the best of several runs.

    The first run's clock includes the code generation that Heddle and PoCL leave to a kernel's
    first launch, and bcrypt's whole measurement lasts ten milliseconds.
    """
    speeds = []
    for _ in range(RUNS[mode]):
        output = hashcat(mode, "--benchmark", "--machine-readable")
        (speed,) = re.findall(rf"(?m)^1:{mode}:.*:([1-9]\d*)$", output)
        speeds.append(float(speed))
    return max(speeds)
