"""Runs every kernel of a file, with the arguments that `faulty.cu` describes."""

import ctypes as c
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "recorded"))
from driver import Device, compile_to_ptx  # noqa: E402

READ_ONLY = 8

device = Device()
ptx = compile_to_ptx(Path(sys.argv[1]), *sys.argv[2:])
module = device.load(ptx)
out, gone = device.upload(bytes(512)), device.upload(bytes(512))
device.call("cuMemFree_v2", gone)
fixed = (c.c_int * 128)()
device.call("cuMemHostRegister_v2", fixed, c.c_size_t(512), READ_ONLY)
for name in re.findall(r"\.entry (\w+)", ptx):
    arguments = [out, c.c_void_p(c.addressof(fixed)), gone, c.c_int(1)]
    device.run(device.kernel(module, name), [2], [64], arguments)
assert not any(fixed), "a bad write was made"
print(ptx)
