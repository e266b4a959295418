"""What `cargo xtask bench` starts, in an environment that selects Heddle."""

import argparse
import os
import re
import shutil
import signal
import sys
from pathlib import Path

from . import checking, cuda, kernels, overheads, programs, report, scaling, spirv, widths
from .platforms import Bench, Platform

SUITES = {
    "kernels": kernels.run,
    "overheads": overheads.run,
    "scaling": scaling.run,
    "programs": programs.run,
    "cuda": cuda.run,
    "spirv": spirv.run,
    "check": checking.run,
    "widths": widths.run,
}


def cpu_peers(folder: Path) -> list[Platform]:
    # The peers need a newer C++ library than the system may have. Heddle's compiler does not.
    preload = {"LD_PRELOAD": os.environ.pop("LD_PRELOAD")}
    return [
        Platform(name, preload | {"OCL_ICD_VENDORS": str(folder / name / "etc/OpenCL/vendors")})
        for name in ("pocl", "intel")
    ]


def choose_gpu(results: Path) -> list[Platform]:
    """Has all platforms use their first GPU, and gives the peer there."""
    os.environ["BENCH_GPU"] = "1"
    vendors = results / "nvidia-vendors"
    vendors.mkdir(parents=True, exist_ok=True)
    (vendors / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
    return [Platform("nvidia", {"OCL_ICD_VENDORS": f"{vendors}/"})]


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="cargo xtask bench")
    parser.add_argument("suites", nargs="*")
    parser.add_argument("--only", default="")
    rivals = parser.add_mutually_exclusive_group(required=True)
    rivals.add_argument("--peers", type=Path)
    rivals.add_argument("--gpu", action="store_true")
    parser.add_argument("--results", type=Path, required=True)
    options = parser.parse_args()
    try:
        only = re.compile(options.only)
    except re.error as error:
        return f"--only needs a regular expression: {error}"
    if "OCL_ICD_VENDORS" not in os.environ:
        return "OCL_ICD_VENDORS must select Heddle"

    peers = choose_gpu(options.results) if options.gpu else cpu_peers(options.peers)

    # Unwinding ends the child that is being measured, which no signal to our group reaches.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    tables: list[report.Table] = []
    for suite in options.suites or SUITES:
        scratch = options.results / suite
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        bench = Bench([Platform("heddle", {}), *peers], only, scratch)
        if measured := [table for table in SUITES[suite](bench) if table.rows]:
            name = f"{suite}-selection" if options.only else suite
            report.publish(measured, options.results / name)
            tables += measured

    if not tables:
        return f"no benchmark matches {options.only}"
    failed = {row.name for table in tables for row in table.rows if row.heddle_failed}
    return f"Heddle has no right result for {', '.join(sorted(failed))}" if failed else None


sys.exit(main())
