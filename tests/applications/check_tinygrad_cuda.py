"""tinygrad's CUDA back end, with NVRTC from PyPI, on the checks of its CL back end."""

import os
import sys
import sysconfig
from pathlib import Path

toolkit = Path(sysconfig.get_path("purelib")) / "nvidia/cu13"
libraries = filter(None, [os.environ.get("LD_LIBRARY_PATH"), str(toolkit / "lib")])
os.environ.update(CUDA_PATH=str(toolkit), LD_LIBRARY_PATH=":".join(libraries))
os.execv(sys.executable, [sys.executable, Path(__file__).with_name("check_tinygrad.py"), "CUDA"])
