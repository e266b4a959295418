"""PyOpenCL's own test suite, from the source package of the installed version."""

import sys
import tarfile
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

from checks import Tally, run

release = version("pyopencl")
download = ["pip", "download", "--no-deps", "--no-binary=pyopencl", f"pyopencl=={release}"]
assert run([sys.executable, "-m", *download])[0]
with tarfile.open(f"pyopencl-{release}.tar.gz") as package:
    package.extractall(filter="data")

# One line of test_get_info reads an attribute that PyOpenCL itself no longer has.
wrapper_tests = Path(f"pyopencl-{release}/test/test_wrapper.py")
wrapper_tests.write_text(wrapper_tests.read_text().replace("img.image.depth", "img.depth"))

# With a worker process, a crash fails one test and the others go on.
options = ["--numprocesses=1", "--max-worker-restart=100", "--junitxml=results.xml", "--tb=short"]
run([sys.executable, "-m", "pytest", *options, f"pyopencl-{release}/test"], seconds=7000)

tally = Tally()
for case in ElementTree.parse(Path("results.xml")).iter("testcase"):
    # The parameters in a test's name start with a description of the device.
    name = case.attrib["name"].split("[")[0]
    problems = case.findall("failure") + case.findall("error")
    if case.find("skipped") is not None:
        tally.skip(name)
    else:
        tally.check(
            name, not problems, " ".join(problem.get("message", "") for problem in problems)
        )
tally.finish()
