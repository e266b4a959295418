"""The little of the CUDA Driver API and of NVRTC that it takes to run a kernel."""

import ctypes as c
from collections.abc import Sequence
from pathlib import Path

ERROR_LOG, ERROR_LOG_SIZE = 5, 6


class Refused(Exception):
    pass


class Device:
    """The first device of whichever libcuda.so.1 the dynamic linker finds."""

    def __init__(self) -> None:
        self.library = c.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.make("cuDevicePrimaryCtxRetain", 0))

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, function)(*arguments):
            name = c.c_char_p()
            self.library.cuGetErrorName(status, c.byref(name))
            raise Refused(f"{function}: {name.value.decode()}")

    def make(self, function: str, *arguments: object) -> c.c_void_p:
        result = c.c_void_p()
        self.call(function, c.byref(result), *arguments)
        return result

    def name(self) -> str:
        name = c.create_string_buffer(256)
        self.call("cuDeviceGetName", name, len(name), 0)
        return name.value.decode()

    def load(self, ptx: str) -> c.c_void_p:
        log = c.create_string_buffer(4096)
        options = (c.c_int * 2)(ERROR_LOG, ERROR_LOG_SIZE)
        values = (c.c_void_p * 2)(c.addressof(log), len(log))
        try:
            return self.make("cuModuleLoadDataEx", ptx.encode(), 2, options, values)
        except Refused as refusal:
            raise Refused(f"{refusal}: {log.value.decode()}") from None

    def kernel(self, module: c.c_void_p, name: str) -> c.c_void_p:
        return self.make("cuModuleGetFunction", module, name.encode())

    def upload(self, data: bytes) -> c.c_void_p:
        memory = self.make("cuMemAlloc_v2", c.c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", memory, data, c.c_size_t(len(data)))
        return memory

    def download(self, memory: c.c_void_p, size: int) -> bytes:
        data = c.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", data, memory, c.c_size_t(size))
        return data.raw

    def run(
        self,
        kernel: c.c_void_p,
        grid: Sequence[int],
        block: Sequence[int],
        arguments: Sequence[object],
        shared_bytes: int = 0,
    ) -> None:
        """Launches a kernel and waits for it. The arguments are ctypes objects."""
        pointers = (c.c_void_p * len(arguments))(*map(c.addressof, arguments))
        shape = *(*grid, 1, 1)[:3], *(*block, 1, 1)[:3]
        self.call("cuLaunchKernel", kernel, *shape, shared_bytes, None, pointers, None)
        self.call("cuCtxSynchronize")


def compile_to_ptx(path: Path, *options: str) -> str:
    """Compiles CUDA C with the NVRTC and the headers of NVIDIA's packages on PyPI."""
    import nvidia

    toolkits = [Path(folder) / "cu13" for folder in nvidia.__path__]
    libraries = next(kit / "lib" for kit in toolkits if (kit / "lib/libnvrtc.so.13").exists())
    nvrtc = c.CDLL(libraries / "libnvrtc.so.13")
    # NVRTC opens this by name, and would not find it.
    c.CDLL(next(libraries.glob("libnvrtc-builtins.so.*")))

    includes = [path.parent, *(kit / i for kit in toolkits for i in ("include", "include/cccl"))]
    words = ["-arch=compute_80", *(f"-I{folder}" for folder in includes), *options]
    program = c.c_void_p()

    def text(what: str) -> str:
        size = c.c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, c.byref(size))
        buffer = c.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, buffer)
        return buffer.value.decode()

    nvrtc.nvrtcCreateProgram(c.byref(program), path.read_bytes(), path.name.encode(), 0, None, None)
    encoded = (c.c_char_p * len(words))(*(word.encode() for word in words))
    if nvrtc.nvrtcCompileProgram(program, len(words), encoded):
        raise Refused(text("ProgramLog"))
    return text("PTX")
