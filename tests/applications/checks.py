"""What the applications' scripts share. Each runs in an empty folder of its own."""

import subprocess
import sys
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np


class Tally:
    """Counts results. A check in `known` must fail, for the reason given there."""

    def __init__(self, known: Mapping[str, str] | None = None) -> None:
        self.known = known or {}
        self.counts: Counter[str] = Counter()

    def check(self, name: str, ok: bool, detail: str = "") -> None:
        if name not in self.known:
            outcome = "passed" if ok else "failed"
        elif ok:
            outcome, detail = "failed", "it is listed as failing, but passes"
        else:
            outcome, detail = "known", self.known[name]
        self.counts[outcome] += 1
        print(f"{outcome}: {name}: {detail}", flush=True)

    def skip(self, name: str) -> None:
        self.counts["skipped"] += 1
        print(f"skipped: {name}", flush=True)

    def close(self, name: str, actual: np.ndarray, expected: np.ndarray, limit: float) -> None:
        """Checks that no element is further than `limit` from its twin."""
        if actual.shape != expected.shape:
            self.check(name, False, f"shape {actual.shape}, not {expected.shape}")
        else:
            error = np.abs(actual.astype(complex) - expected).max()
            self.check(name, error <= limit, f"largest error {error:.3g}, limit {limit:.3g}")

    def finish(self) -> None:
        counts = self.counts
        extras = {"skipped": "skipped", "known": "failed for a listed reason"}
        rest = "".join(f", {counts[key]} {text}" for key, text in extras.items() if counts[key])
        print(f"{counts['passed']} passed, {counts['failed']} failed{rest}")
        sys.exit(counts["failed"] > 0 or counts["passed"] == 0)


def run(command: Sequence[str], seconds: int = 1800) -> tuple[bool, str]:
    """Returns whether the command succeeded, and all that it printed."""
    finished = subprocess.run(
        ["timeout", "--foreground", "--kill-after=5", str(seconds), *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if finished.returncode != 0:
        print(f"{command} ended with {finished.returncode}:\n{finished.stdout[-20000:]}")
    return finished.returncode == 0, finished.stdout
