import ctypes as c
import os
import struct

from driver import (
    FLOAT,
    HANDLE,
    HEADER,
    INT,
    KERNELS,
    NULL,
    SIZE,
    Callback,
    HostFunction,
    alone,
    array,
    ask,
    cu,
    kernels,
    launch,
    must,
    new_event,
    new_stream,
    pointers_to,
    soon,
    start,
    while_held,
    words,
    zeros,
)

ASSERTS = f"""{HEADER}
.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);
.global .b8 text[2] = {{120, 0}};
.visible .entry asserts() {{
    .reg .b64 %a; .param .b64 a; .param .b64 b; .param .b32 c; .param .b64 d; .param .b64 e;
    cvta.global.u64 %a, text;
    st.param.b64 [a], %a; st.param.b64 [b], %a; st.param.b32 [c], 7;
    st.param.b64 [d], %a; st.param.b64 [e], 1;
    call __assertfail, (a, b, c, d, e);
    ret;
}}
""".encode()


@alone
def shapes():
    start()
    nothing, bounded, exact, add = kernels("nothing", "bounded", "exact", "add")
    for grid in (
        (1, 0, 1),
        (1, 1, 0),
        (1, 65535, 1),
        (1, 65536, 1),
        (1, 1, 65536),
        (1 << 31, 1, 1),
    ):
        ask(grid, launch(nothing, grid=grid))
    for block in ((0, 1, 1), (1, 1024, 1), (1, 1025, 1), (1, 1, 64), (1, 1, 65), (33, 32, 1)):
        ask(block, launch(nothing, block=block))
    ask([launch(bounded, block=block) for block in ((64, 1, 1), (65, 1, 1), (8, 8, 1))])
    ask(
        [
            launch(exact, block=block)
            for block in ((8, 4, 1), (4, 8, 1), (32, 1, 1), (1, 1, 1), (8, 8, 1))
        ]
    )
    memory = zeros(4)
    ask(launch(add, memory, 1, grid=(2, 3, 4), block=(5, 6, 7)), words(memory), launch(None))


@alone
def parameters():
    start()
    (mixed, nothing), memory = kernels("mixed", "nothing"), zeros(12)
    ask([cu.FuncGetParamInfo(mixed, index, SIZE, SIZE) for index in range(5)])
    ask(cu.FuncGetParamInfo(mixed, 1, SIZE, None), cu.FuncGetParamInfo(mixed, 1, None, None))
    values = [c.c_uint8(1), SIZE(memory), c.c_uint16(2), array(INT, 0, 0, 0, 3)]
    ask(launch(mixed, *values), words(memory, 3))
    block = c.create_string_buffer(struct.pack("B7xQH6x12xI", 4, memory, 5, 6), 8192)

    def given(kernel, parameters, extra):
        return cu.LaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, extra)

    def packed(size):
        packed.size = SIZE(size)
        return array(SIZE, 1, c.addressof(block), 2, c.addressof(packed.size), 0)

    ask(given(mixed, None, packed(40)), words(memory, 3))
    ask([(size, given(mixed, None, packed(size))) for size in (36, 48, 8192)])
    ask(
        given(mixed, None, None),
        given(nothing, None, None),
        given(mixed, pointers_to(values), packed(40)),
    )
    ask(
        given(nothing, None, packed(0)),
        given(nothing, None, packed(8)),
        given(nothing, None, array(SIZE, 0)),
    )
    ask(given(mixed, None, array(SIZE, 7, 0, 0)), given(nothing, pointers_to(values), packed(0)))

    (add,), block.raw = kernels("add"), struct.pack("QI", memory, 0)
    ask([(size, given(add, None, packed(size))) for size in (12, 13, 16, 24)])

    def extended(*attributes, stream=NULL, by=cu.LaunchKernelEx):
        listed = c.create_string_buffer(b"".join(struct.pack("I4x3I52x", *a) for a in attributes))
        config = struct.pack(
            "7I4xQQI4x", 1, 1, 1, 1, 1, 1, 0, stream, c.addressof(listed), len(attributes)
        )
        return by(config, mixed, pointers_to(values), None)

    ask(
        extended(),
        words(memory, 3),
        extended(stream=new_stream()),
        extended(by=cu.LaunchKernelEx_ptsz),
    )
    for attribute in (
        (0, 0, 0, 0),
        (2, 0, 0, 0),
        (3, 1, 0, 0),
        (4, 1, 1, 1),
        (6, 1, 0, 0),
        (8, 0, 0, 0),
        (10, 0, 0, 0),
        (99, 0, 0, 0),
    ):
        ask(attribute, extended(attribute))
    ask(cu.LaunchKernelEx(None, mixed, None, None), cu.CtxSynchronize())
    ask(given(mixed, None, array(SIZE, 1, c.addressof(block), 0)), given(mixed, None, packed(0)))
    ask(given(mixed, array(SIZE, 0, 0, 0, 0), None))


@alone
def the_old_way():
    start()
    (add, shares), memory = kernels("add", "shares"), zeros(4)
    ask([cu.FuncSetBlockShape(add, *block) for block in ((0, 1, 1), (2000, 1, 1), (2, 3, 1))])
    ask(
        cu.ParamSetv(add, 0, array(SIZE, memory), 8),
        cu.ParamSeti(add, 8, 1),
        cu.ParamSetSize(add, 12),
    )
    ask(cu.Launch(add), words(memory), cu.LaunchGrid(add, 2, 5), words(memory))
    ask(
        cu.ParamSetf(add, 8, FLOAT(1e-45)),
        cu.LaunchGridAsync(add, 1, 2, new_stream()),
        words(memory),
    )
    ask(cu.LaunchGrid(add, 0, 1), cu.ParamSeti(add, 1 << 20, 1), cu.ParamSetSize(add, 1 << 20))
    ask(
        cu.FuncSetBlockShape(shares, 1, 1, 1),
        cu.FuncSetSharedSize(shares, 24),
        cu.ParamSetSize(shares, 8),
    )
    ask(cu.ParamSetv(shares, 0, array(SIZE, memory), 8), cu.Launch(shares), words(memory))


@alone
def attributes():
    start()
    (shares, bounded, exact, nothing), memory = (
        kernels("shares", "bounded", "exact", "nothing"),
        zeros(4),
    )
    for number in (0, 1, 3, 7, 8, 9, 10, 11, 14, 15, 99):
        ask(number, [cu.FuncGetAttribute(INT, number, each) for each in (shares, bounded, exact)])
    ask(cu.FuncGetAttribute(None, 0, shares), cu.FuncGetAttribute(INT, 0, None))
    ask([launch(shares, memory, shared=size) for size in (47 << 10, (47 << 10) + 1)], words(memory))
    ask([cu.FuncSetAttribute(shares, 8, size) for size in (-1, 1 << 20, 100 << 10)])
    ask(
        [launch(shares, memory, shared=size) for size in (100 << 10, (100 << 10) + 1)],
        words(memory),
    )
    ask(
        cu.FuncSetAttribute(shares, 8, 16),
        launch(shares, memory, shared=17),
        cu.FuncGetAttribute(INT, 8, shares),
    )
    ask(
        [cu.FuncSetAttribute(shares, 9, share) for share in (-2, -1, 101, 50)],
        cu.FuncGetAttribute(INT, 9, shares),
    )
    ask(cu.FuncSetAttribute(shares, 0, 32), cu.FuncSetAttribute(shares, 99, 0))
    ask(
        [cu.FuncSetCacheConfig(shares, way) for way in (3, 4)],
        [cu.FuncSetSharedMemConfig(shares, way) for way in (2, 3)],
    )
    for size in (-1, 0, 1, 32, 100, 256, 1024, 1025):
        ask(
            size,
            [
                cu.OccupancyMaxActiveBlocksPerMultiprocessor(INT, f, size, 0)
                for f in (nothing, bounded)
            ],
        )
    ask(cu.OccupancyMaxActiveBlocksPerMultiprocessor(INT, nothing, 32, 64 << 10))
    ask(
        [
            cu.OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(INT, nothing, 64, 0, flags)
            for flags in (1, 2)
        ]
    )
    units = must.DeviceGetAttribute(INT, 16, 0)

    def best(kernel, limit=0, by_size=None, shared=0):
        found = cu.OccupancyMaxPotentialBlockSize(INT, INT, kernel, by_size, shared, limit)
        return (found[1] / units, found[2]) if isinstance(found, tuple) else found

    ask(
        [best(nothing, limit) for limit in (0, 100, 256, 768, 5000, -1)],
        best(bounded),
        best(nothing, shared=1 << 20),
    )
    ask(best(nothing, 0, c.CFUNCTYPE(SIZE, INT)(lambda size: 0 if size <= 128 else 1 << 20)))
    ask(
        cu.OccupancyAvailableDynamicSMemPerBlock(SIZE, nothing, 1, 32),
        cu.OccupancyAvailableDynamicSMemPerBlock(SIZE, nothing, 0, 32),
    )
    ask(cu.OccupancyAvailableDynamicSMemPerBlock(SIZE, nothing, 3, 1024))


@alone
def after_a_trap():
    context = start()
    (traps, add), memory, stream, other = (
        kernels("traps", "add"),
        zeros(4),
        new_stream(),
        new_stream(1),
    )
    pinned, before, after, seen = must.MemAllocHost_v2(HANDLE, 4), new_event(), new_event(), []
    INT.from_address(pinned).value = 0
    ask(launch(add, pinned, 1), cu.EventRecord(before, stream), cu.CtxSynchronize())
    callback, function = (
        Callback(lambda _, status, __: seen.append(status)),
        HostFunction(seen.append),
    )

    def doomed():
        launches = launch(traps, on=stream), launch(add, pinned, 1, on=stream)
        return (
            launches,
            cu.EventRecord(after, stream),
            cu.StreamAddCallback(stream, callback, 0, 0),
            cu.LaunchHostFunc(stream, function, 1),
        )

    ask(while_held(stream, doomed), cu.StreamSynchronize(stream), cu.CtxSynchronize())
    soon(lambda: seen)
    ask(seen, INT.from_address(pinned).value)
    ask(
        cu.StreamQuery(stream),
        cu.StreamQuery(other),
        cu.StreamSynchronize(other),
        cu.StreamGetFlags(other, INT),
    )
    ask(
        cu.EventQuery(before),
        cu.EventQuery(after),
        cu.EventSynchronize(after),
        cu.EventRecord(after, other),
    )
    ask(
        launch(add, memory, 1),
        cu.MemAlloc_v2(HANDLE, 4),
        cu.MemsetD8_v2(memory, 0, 4),
        cu.MemFree_v2(memory),
    )
    ask(cu.StreamCreate(HANDLE, 0), cu.EventCreate(HANDLE, 0), cu.ModuleLoadData(HANDLE, KERNELS))
    ask(
        cu.StreamDestroy_v2(other),
        cu.EventDestroy_v2(before),
        cu.MemFreeHost(pinned),
        cu.MemGetInfo_v2(SIZE, SIZE),
    )
    ask(
        cu.CtxGetCurrent(HANDLE),
        cu.CtxGetDevice(INT),
        cu.CtxGetFlags(INT),
        cu.CtxGetApiVersion(context, INT),
    )
    ask(cu.CtxPopCurrent_v2(HANDLE), cu.CtxPushCurrent_v2(context), cu.CtxSetCurrent(context))
    ask(
        cu.DeviceGetAttribute(INT, 10, 0),
        cu.FuncGetAttribute(INT, 0, add),
        cu.PointerGetAttribute(INT, 2, memory),
    )
    ask(cu.DevicePrimaryCtxRetain(HANDLE, 0), cu.DevicePrimaryCtxReset_v2(0))
    ask(cu.DevicePrimaryCtxRetain(HANDLE, 0), cu.MemAlloc_v2(HANDLE, 4))


@alone
def after_an_assertion():
    primary = start()
    context = must.CtxCreate_v2(HANDLE, 0, 0)
    asserts = must.ModuleGetFunction(HANDLE, must.ModuleLoadData(HANDLE, ASSERTS), b"asserts")
    memory, host = zeros(4), c.create_string_buffer(4)
    # The message would stand among the answers.
    kept = os.dup(1)
    os.dup2(2, 1)
    seen = (
        launch(asserts),
        cu.MemcpyDtoH_v2(host, memory, 4),
        cu.CtxSynchronize(),
        c.CDLL(None).fflush(None),
    )
    os.dup2(kept, 1)
    ask(seen, cu.CtxSynchronize_v2(primary))
    ask(
        cu.CtxDestroy_v2(context),
        cu.CtxSynchronize(),
        cu.CtxCreate_v2(HANDLE, 0, 0),
        cu.CtxSynchronize(),
    )


@alone
def blocking_by_the_environment():
    os.environ["CUDA_LAUNCH_BLOCKING"] = "1"
    start()
    (traps,) = kernels("traps")
    ask(launch(traps))
