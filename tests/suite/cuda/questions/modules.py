import ctypes as c
import tempfile

from driver import (
    HANDLE,
    HEADER,
    IMAGES,
    INT,
    KERNELS,
    SIZE,
    TEXT,
    alone,
    array,
    ask,
    beside,
    cu,
    launch,
    must,
    new_stream,
    start,
    words,
    zeros,
)

PTX, CUBIN, FAT_BINARY = 1, 0, 2
CALLER = f"""{HEADER}
.extern .func (.param .b32 result) twice(.param .b32 value);
.visible .entry answer(.param .u64 out) {{
    .reg .b32 %r; .reg .b64 %a; .param .b32 in; .param .b32 back;
    st.param.b32 [in], 21; call (back), twice, (in); ld.param.b32 %r, [back];
    ld.param.u64 %a, [out]; st.global.u32 [%a], %r;
    ret;
}}
""".encode()
CALLEE = f"""{HEADER}
.visible .func (.param .b32 result) twice(.param .b32 value) {{
    .reg .b32 %r;
    ld.param.b32 %r, [value]; add.u32 %r, %r, %r; st.param.b32 [result], %r;
    ret;
}}
""".encode()
BAD = KERNELS.replace(b"atom.global", b"atum.global")


def image(name):
    return (IMAGES / name).read_bytes()


def answer(loaded):
    if not isinstance(loaded, tuple):
        return loaded
    memory = zeros(12)
    return launch(must.ModuleGetFunction(HANDLE, loaded[1], b"answer"), memory), words(memory)


def load(data):
    return cu.ModuleLoadData(HANDLE, data)


class Options:
    """The options that ask for both logs, and further ones."""

    def __init__(self, *more, room=4096):
        self.info, self.errors = (c.create_string_buffer(b"stale", 4096) for _ in range(2))
        pairs = [
            (3, c.addressof(self.info)),
            (4, room),
            (5, c.addressof(self.errors)),
            (6, room),
            *more,
        ]
        self.names = array(INT, *(name for name, _ in pairs))
        self.values = array(SIZE, *(value for _, value in pairs))

    def __iter__(self):
        return iter((len(self.names), self.names, self.values))

    def error_log(self):
        """Whether there is one, and how far its reported size is from its length."""
        return bool(self.errors.value), (self.values[3] & 0xFFFFFFFF) - len(self.errors.value)


@alone
def loading():
    start()
    ask(
        load(None),
        load(b""),
        load(b"\n// nothing\n"),
        load(HEADER.encode()),
        cu.ModuleLoadData(None, KERNELS),
    )
    ask(
        load(b".version 7.0\n"),
        load(b".version 7.0 what"),
        load(KERNELS.replace(b".version 7.0", b"")),
    )
    ask(
        load(b"what\n" + KERNELS),
        load(b"/* a */ // b\n\t" + KERNELS),
        load(KERNELS.replace(b"\n", b"\r\n")),
    )
    ask(load(KERNELS[:-9]), load(KERNELS + KERNELS[len(HEADER) :]), load(CALLER))
    ask(
        load(KERNELS.replace(b"sm_52", b"sm_999")),
    )
    ask(cu.ModuleLoad(HANDLE, None), cu.ModuleLoad(HANDLE, b""))
    ask(cu.ModuleGetLoadingMode(INT))
    for name in (
        "answer.ptx",
        "plain.fatbin",
        "nvcc-12.fatbin",
        "nvcc-13.fatbin",
        "nvcc-13-speed.fatbin",
        "machine-code.fatbin",
        "machine-code.cubin",
    ):
        ask(name, answer(load(image(name))), answer(cu.ModuleLoad(HANDLE, bytes(IMAGES / name))))
    fat = c.create_string_buffer(image("nvcc-13.fatbin"))
    ask(
        answer(cu.ModuleLoadFatBinary(HANDLE, fat)),
        answer(cu.ModuleLoadFatBinary(HANDLE, image("answer.ptx"))),
    )
    ask(answer(cu.ModuleLoadFatBinary(HANDLE, array(SIZE, 0x1_466243B1, c.addressof(fat), 0))))
    options = Options()
    ask(cu.ModuleLoadDataEx(HANDLE, KERNELS, *options), options.error_log(), options.info.value)
    options = Options()
    ask(
        cu.ModuleLoadDataEx(HANDLE, BAD, *options),
        options.error_log(),
        b"14" in options.errors.value,
    )
    options = Options(room=8)
    ask(cu.ModuleLoadDataEx(HANDLE, BAD, *options), options.error_log(), len(options.errors.value))
    for option in (
        (0, 64),
        (1, 128),
        (2, 0),
        (7, 4),
        (7, 9),
        (8, 0),
        (10, 0),
        (11, 1),
        (12, 1),
        (13, 1),
        (14, 1),
        (99, 0),
    ):
        options = Options(option)
        ask(option, cu.ModuleLoadDataEx(HANDLE, CALLEE, *options))
    ask(
        cu.ModuleLoadDataEx(HANDLE, KERNELS, 0, None, None),
        cu.ModuleLoadDataEx(HANDLE, KERNELS, 1, None, None),
    )


@alone
def contents():
    start()
    module, twin = load(KERNELS)[1], load(KERNELS)[1]
    add, memory = must.ModuleGetFunction(HANDLE, module, b"add"), zeros(8)
    ask(cu.ModuleGetFunction(HANDLE, module, b"add"), cu.ModuleGetFunction(HANDLE, twin, b"add"))
    ask([cu.ModuleGetFunction(HANDLE, module, name) for name in (None, b"", b"seed")])
    ask(cu.ModuleGetFunction(HANDLE, None, b"add"), cu.ModuleGetFunction(None, module, b"add"))
    ask(
        cu.ModuleGetFunction(HANDLE, load(CALLEE)[1], b"twice"),
        cu.FuncGetModule(HANDLE, add),
        cu.FuncGetName(TEXT, add),
    )
    for name in (b"seed", b"table", b"hidden", b"both", b"add", b"dynamic", b"", None):
        ask(name, cu.ModuleGetGlobal_v2(HANDLE, SIZE, module, name))
    ask(
        cu.ModuleGetGlobal_v2(None, SIZE, module, b"seed"),
        cu.ModuleGetGlobal_v2(None, None, module, b"seed"),
    )
    ask(
        cu.ModuleGetGlobal_v2(HANDLE, SIZE, None, b"seed"),
    )
    seed, table = (
        must.ModuleGetGlobal_v2(HANDLE, None, module, name) for name in (b"seed", b"table")
    )
    ask(words(seed), words(table, 3), cu.MemsetD32_v2(seed, 5, 1), cu.MemsetD32_v2(table + 8, 6, 1))
    for each in (module, twin):
        ask(launch(must.ModuleGetFunction(HANDLE, each, b"variables"), memory), words(memory, 2))
    ask(cu.MemFree_v2(seed), cu.PointerGetAttribute(INT, 2, seed), cu.MemsetD8_v2(seed, 0, 1 << 24))
    ask(cu.MemGetAddressRange_v2(HANDLE, SIZE, table + 4), cu.MemsetD8_v2(table, 0, 13))
    ask(INT.from_address(must.ModuleGetGlobal_v2(HANDLE, None, module, b"both")).value)
    count, functions = must.ModuleGetFunctionCount(INT, module), array(HANDLE, *[0] * 16)
    ask(count, cu.ModuleEnumerateFunctions(functions, count, module), add in functions)
    ask(
        cu.ModuleEnumerateFunctions(functions, 1, module),
        cu.ModuleEnumerateFunctions(functions, 16, module),
    )
    ask(cu.FuncLoad(add), cu.FuncIsLoaded(INT, add))
    stream = new_stream()
    ask(
        beside(stream, lambda: (launch(add, memory, 1, on=stream), cu.ModuleUnload(module))),
        words(memory),
    )
    ask(cu.ModuleUnload(None), cu.MemsetD32_v2(seed, 5, 1))


@alone
def linking():
    start()

    def add(state, data, kind=PTX):
        return cu.LinkAddData_v2(state, kind, data, len(data), b"a name", 0, None, None)

    def link(*inputs, kind=PTX):
        options = Options()
        state = must.LinkCreate_v2(*options, HANDLE)
        added, linked = (
            [add(state, data, kind) for data in inputs],
            cu.LinkComplete(state, HANDLE, SIZE),
        )
        link.image = c.string_at(*linked[1:]) if isinstance(linked, tuple) else None
        must.LinkDestroy(state)
        return added, 0 if link.image else linked, options.error_log()

    ask(link(CALLER, CALLEE + b"\0"), answer(load(link.image)))
    ask(link(CALLER), link(CALLEE, CALLEE)[1:], link())
    ask(link(BAD), link(b"what"), link(b""), link(BAD, CALLEE))
    ask(link(CALLEE.replace(b"7.0", b"99.0")))
    ask(link(image("nvcc-13-speed.fatbin"), kind=FAT_BINARY), answer(load(link.image)))
    ask([link(CALLEE, kind=kind)[0] for kind in (CUBIN, FAT_BINARY, 9)])
    ask(
        link(image("machine-code.cubin"), kind=CUBIN)[0],
    )
    ask(
        cu.LinkCreate_v2(0, None, None, None),
        cu.LinkDestroy(None),
        cu.LinkComplete(None, HANDLE, SIZE),
        add(None, CALLEE),
    )
    state = must.LinkCreate_v2(0, None, None, HANDLE)
    ask(
        cu.LinkAddFile_v2(state, PTX, b"absent", 0, None, None),
        cu.LinkAddData_v2(state, PTX, None, 4, None, 0, None, None),
    )
    with tempfile.NamedTemporaryFile() as file:
        file.write(CALLEE), file.flush()
        ask(cu.LinkAddFile_v2(state, PTX, file.name.encode(), 0, None, None), add(state, CALLER))
    ask(answer(load(must.LinkComplete(state, HANDLE, None))), cu.LinkComplete(state, None, None))


@alone
def libraries():
    must.Init(0)

    def open_library(data, *options):
        return cu.LibraryLoadData(HANDLE, data, None, None, 0, *(options or (None, None, 0)))

    library = open_library(KERNELS)[1]
    add = must.LibraryGetKernel(HANDLE, library, b"add")
    ask(
        cu.LibraryGetKernel(HANDLE, library, b"add"),
        cu.LibraryGetKernel(HANDLE, library, b"absent"),
    )
    ask(
        cu.KernelGetName(TEXT, add),
        cu.KernelGetLibrary(HANDLE, add),
        cu.LibraryGetKernelCount(INT, library),
    )
    ask(
        cu.KernelGetFunction(HANDLE, add),
        cu.LibraryGetModule(HANDLE, library),
        cu.KernelGetAttribute(INT, 0, add, 0),
    )
    ask(
        cu.LibraryGetGlobal(HANDLE, SIZE, library, b"seed"),
        cu.KernelGetParamInfo(add, 1, SIZE, SIZE),
    )
    start()
    memory, module, function = (
        zeros(8),
        must.LibraryGetModule(HANDLE, library),
        must.KernelGetFunction(HANDLE, add),
    )
    ask(launch(add, memory, 2), launch(function, memory, 3), words(memory))
    ask(
        cu.ModuleGetFunction(HANDLE, module, b"add"),
        cu.FuncGetModule(HANDLE, function),
        cu.ModuleUnload(module),
    )
    ask(
        cu.FuncGetAttribute(INT, 0, add),
        cu.FuncGetName(TEXT, add),
        cu.FuncSetAttribute(add, 8, 1024),
    )
    ask(cu.OccupancyMaxActiveBlocksPerMultiprocessor(INT, add, 1024, 0))
    ask(
        cu.KernelSetAttribute(8, 65536, add, 0),
        cu.KernelGetAttribute(INT, 8, add, 0),
        cu.FuncGetAttribute(INT, 8, function),
    )
    ask(
        cu.KernelSetAttribute(8, 1, add, 1),
        cu.KernelGetAttribute(INT, 0, add, 1),
        cu.KernelSetCacheConfig(add, 1, 0),
    )
    ask(
        cu.FuncSetAttribute(function, 8, 512),
        cu.KernelGetAttribute(INT, 8, add, 0),
        cu.FuncGetAttribute(INT, 8, function),
    )
    seed = must.LibraryGetGlobal(HANDLE, None, library, b"seed")
    ask(
        cu.ModuleGetGlobal_v2(HANDLE, SIZE, module, b"seed"),
        cu.LibraryGetGlobal(HANDLE, SIZE, library, b"absent"),
    )
    ask(
        cu.LibraryGetManaged(HANDLE, SIZE, library, b"both"),
        cu.LibraryGetManaged(HANDLE, SIZE, library, b"absent"),
    )
    found = array(HANDLE, *[0] * 16)
    ask(cu.LibraryEnumerateKernels(found, 9, library), add in found, cu.MemsetD32_v2(seed, 7, 1))
    ask(cu.LibraryEnumerateKernels(found, 1, library), cu.CtxSynchronize())
    variables, stream = must.LibraryGetKernel(HANDLE, library, b"variables"), new_stream()
    must.CtxCreate_v2(HANDLE, 0, 0)
    other = zeros(8)
    ask(cu.KernelGetFunction(HANDLE, add), launch(variables, other), words(other))
    ask(launch(variables, memory, on=stream), cu.StreamSynchronize(stream), words(memory))
    ask(
        cu.LibraryUnload(library), cu.LibraryUnload(None), cu.LibraryGetKernel(HANDLE, None, b"add")
    )
    ask(cu.KernelGetFunction(HANDLE, None), cu.KernelGetName(TEXT, None), open_library(None))
    for data in (b"what", BAD, image("machine-code.cubin"), image("nvcc-13.fatbin")):
        opened = must.LibraryLoadData(HANDLE, data, None, None, 0, None, None, 0)
        ask(cu.LibraryGetKernel(HANDLE, opened, b"answer"), cu.LibraryGetModule(HANDLE, opened))
    ask(
        open_library(KERNELS, array(INT, 1), array(SIZE, 1), 1),
        open_library(KERNELS, array(INT, 9), array(SIZE, 1), 1),
    )
    for path in (IMAGES / "plain.fatbin", IMAGES / "absent"):
        ask(cu.LibraryLoadFromFile(HANDLE, bytes(path), None, None, 0, None, None, 0))
