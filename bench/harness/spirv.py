"""The classic kernels, translated to SPIR-V by other tools, against Heddle's time from source."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

from .launch import Launch
from .platforms import Bench
from .report import Table
from .twins import add, checked_times


def run(bench: Bench) -> list[Table]:
    table = Table("SPIR-V: run (ms)", "SPIR-V over source", high_ratio_is_good=False)
    for path in bench.kernel_files("classic/*.cl"):
        launch = Launch.read(path)
        translated = replace(launch, source=translate(path, bench.scratch))
        works = {"SPIR-V": translated.sample, "Source": launch.sample}
        add(table, path.stem, checked_times(bench, launch, works))
    return [table]


def translate(path: Path, folder: Path) -> bytes:
    tools = Path(os.environ["SPIRV_TOOLS"])
    bitcode, module = (folder / f"{path.stem}.{ending}" for ending in ("bc", "spv"))
    flags = ["-target", "spir64", "-cl-std=CL1.2", "-O2", "-c", "-emit-llvm"]
    subprocess.run([tools / "clang-19", *flags, path, "-o", bitcode], check=True)
    flags = ["--spirv-max-version=1.4", "--spirv-ext=+SPV_KHR_no_integer_wrap_decoration"]
    subprocess.run([tools / "llvm-spirv-19", *flags, bitcode, "-o", module], check=True)
    return module.read_bytes()
