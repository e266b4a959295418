import ctypes as c
import os

from driver import HANDLE, INT, SIZE, TEXT, alone, array, ask, cu, library, must, start, zeros


@alone
def before_initializing():
    ask(cu.DriverGetVersion(INT), cu.DriverGetVersion(None))
    ask(cu.GetErrorName(3, TEXT), cu.GetErrorString(3, TEXT))
    ask(cu.DeviceGet(INT, 0), cu.DeviceGetCount(None), cu.DeviceGetAttribute(INT, 1, 0))
    ask(cu.CtxGetCurrent(HANDLE), cu.CtxSetCurrent(None), cu.CtxSynchronize())
    ask(cu.DevicePrimaryCtxRetain(HANDLE, 0), cu.CtxCreate_v2(HANDLE, 0, 0))
    ask(cu.MemAlloc_v2(HANDLE, 4), cu.MemFree_v2(0), cu.StreamQuery(0), cu.EventQuery(0))
    ask(cu.LibraryLoadData(HANDLE, b"", 0, 0, 0, 0, 0, 0), cu.GraphCreate(HANDLE, 0))
    ask(cu.GetProcAddress_v2(b"cuInit", HANDLE, 12000, 0, INT))
    ask(cu.ModuleGetLoadingMode(INT))
    ask(cu.Init(0), cu.Init(0), cu.Init(2))


@alone
def errors():
    for code in (0, 1, 2, 100, 101, 200, 209, 222, 500, 700, 709, 710, 719, 801, 999, 9, 1000, -1):
        ask(code, cu.GetErrorName(code, TEXT), cu.GetErrorString(code, TEXT))


@alone
def the_device():
    must.Init(0)
    text = c.create_string_buffer(b"x" * 63)
    ask(cu.DeviceGetCount(INT), cu.DeviceGetCount(None))
    ask(cu.DeviceGet(INT, 0), cu.DeviceGet(INT, -1), cu.DeviceGet(INT, 1), cu.DeviceGet(None, 0))
    ask(cu.DeviceGetName(text, -1, 0), cu.DeviceGetName(None, 9, 0))
    ask(cu.DeviceGetName(text, 4, 0), len(text.value), cu.DeviceGetName(text, 64, 1))
    ask(cu.DeviceTotalMem_v2(SIZE, 1), cu.DeviceTotalMem_v2(None, 0))
    ask(cu.DeviceComputeCapability(INT, INT, 1), cu.DeviceComputeCapability(None, None, 0))
    ask(cu.DeviceGetUuid(text, 0), cu.DeviceGetUuid_v2(text, 1), cu.DeviceGetUuid_v2(None, 0))
    ask(cu.DeviceGetPCIBusId(text, 64, 0), len(text.value), cu.DeviceGetByPCIBusId(INT, text))
    ask(cu.DeviceGetPCIBusId(text, 4, 0), cu.DeviceGetPCIBusId(text, 64, 1))
    ask(cu.DeviceGetByPCIBusId(INT, b"7777:77:17.0"), cu.DeviceGetByPCIBusId(INT, b"what"))
    ask(cu.DeviceCanAccessPeer(INT, 0, 0), cu.DeviceCanAccessPeer(INT, 0, 1))
    ask(cu.DeviceGetP2PAttribute(INT, 1, 0, 0))
    ask(cu.DeviceGetAttribute(INT, 0, 0), cu.DeviceGetAttribute(INT, -1, 0))
    ask(cu.DeviceGetAttribute(INT, 1, 1), cu.DeviceGetAttribute(None, 1, 0))
    ask([number for number in range(200) if cu.DeviceGetAttribute(INT, number, 0) == 1][:2])
    for number in (*range(1, 13), 14, 15, 17, 19, 20, 31, 39, 41, 78, 82, 83, 89, 99, 106, 115):
        ask(number, cu.DeviceGetAttribute(INT, number, 0))
    properties = array(INT, *[0] * 14)
    ask(cu.DeviceGetProperties(properties, 0), properties[:12], properties[13])


def exported(base, version, flags=0):
    """Which of the library's symbols is given out."""
    address, outcome = HANDLE(1), INT(-1)
    status = cu.GetProcAddress_v2(base, c.byref(address), version, flags, c.byref(outcome))
    names = [f"{base.decode()}{v}{p}" for v in ("", "_v2", "_v4") for p in ("", "_ptds", "_ptsz")]
    known = {c.cast(library[n], HANDLE).value: n for n in names if hasattr(library, n)}
    return status, outcome.value, known.get(address.value, address.value and "something")


@alone
def addresses():
    for version in (0, 2000, 3010, 3020, 12000, 13000, 13010, 99000):
        ask(version, exported(b"cuMemAlloc", version))
    for flags in range(5):
        ask(flags, exported(b"cuMemcpyHtoD", 12000, flags), exported(b"cuInit", 12000, flags))
    ask(exported(b"cuStreamQuery", 7000, 2), exported(b"cuStreamQuery", 6000, 2))
    ask(exported(b"cuCtxCreate", 11000), exported(b"cuCtxCreate", 12050))
    ask(exported(b"cuLibraryLoadData", 11000), exported(b"cuLibraryLoadData", 12000))
    ask(exported(b"cuMemAlloc_v2", 12000), exported(b"cuNothing", 12000), exported(b"", 12000))
    ask(exported(b"cuGraphCreate", 12000), exported(b"cuGetProcAddress", 12000))
    ask(cu.GetProcAddress_v2(b"cuNothing", HANDLE, 12000, 0, None))
    ask(
        cu.GetProcAddress(b"cuNothing", HANDLE, 12000, 0),
        cu.GetProcAddress(b"cuInit", HANDLE, 9000, 0),
    )
    ask(cu.GetProcAddress(b"cuLibraryLoadData", HANDLE, 11000, 0))


@alone
def in_a_forked_child():
    start()
    memory = zeros(4)
    if os.fork() == 0:
        ask(cu.Init(0), cu.DeviceGetCount(INT), cu.CtxGetCurrent(HANDLE), cu.CtxSynchronize())
        ask(cu.MemAlloc_v2(HANDLE, 4), cu.MemFree_v2(memory), cu.DriverGetVersion(INT))
        os._exit(0)
    ask(os.wait()[1], cu.MemFree_v2(memory))


for visible in ("", "-1", "0", "0,-1"):

    @alone
    def hidden_by_the_environment(visible=visible):
        os.environ["CUDA_VISIBLE_DEVICES"] = visible
        ask(visible, cu.Init(0), cu.DeviceGetCount(INT))
