"""Lets pip build Heddle from its source, with `cargo xtask package`.

`--config-settings dist=FOLDER` wraps an installation that is built already.
"""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    if not shutil.which("cargo"):
        raise SystemExit("Building Heddle needs Rust: see https://rustup.rs, or install a wheel")
    command = ["cargo", "xtask", "package", "wheel", "--output", wheel_directory]
    if config_settings and "dist" in config_settings:
        command += ["--dist", config_settings["dist"]]
    return Path(subprocess.check_output(command, text=True).splitlines()[-1]).name


class UnsupportedOperation(Exception):
    """What PEP 517 has a back end raise if it makes no source archive."""


def build_sdist(sdist_directory: str, config_settings: Mapping[str, str] | None = None) -> str:
    raise UnsupportedOperation("Heddle's source is its git repository")
