import ctypes as c

from driver import (
    HANDLE,
    INT,
    KERNELS,
    NON_BLOCKING,
    NULL,
    SIZE,
    alone,
    array,
    ask,
    beside,
    cu,
    in_thread,
    kernels,
    launch,
    must,
    new_event,
    new_stream,
    progress,
    start,
    while_held,
    words,
    zeros,
)


def create(flags=0):
    return must.CtxCreate_v2(HANDLE, flags, 0)


def current():
    return must.CtxGetCurrent(HANDLE)


@alone
def without_a_context():
    must.Init(0)
    ask(cu.CtxGetDevice(INT), cu.CtxGetFlags(INT), cu.CtxSynchronize(), cu.CtxGetLimit(SIZE, 0))
    ask(cu.CtxGetApiVersion(None, INT), cu.CtxGetId(None, SIZE), cu.CtxGetCacheConfig(INT))
    ask(cu.CtxGetStreamPriorityRange(INT, INT), cu.CtxSetLimit(0, 2048))
    ask(cu.CtxPushCurrent_v2(None), cu.CtxDestroy_v2(None), cu.CtxSetCurrent(None))
    ask(cu.CtxGetCurrent(None), cu.CtxSynchronize_v2(None), cu.CtxGetDevice_v2(INT, None))
    ask(
        cu.MemGetInfo_v2(SIZE, SIZE),
        cu.MemAllocHost_v2(HANDLE, 4),
        cu.MemAllocManaged(HANDLE, 4, 1),
    )
    ask(cu.MemFree_v2(0), cu.MemFree_v2(4096), cu.MemFreeHost(0), cu.MemAlloc_v2(HANDLE, 0))
    ask(cu.MemAlloc_v2(None, 4), cu.StreamCreate(None, 0), cu.StreamCreate(HANDLE, 2))
    ask(cu.EventCreate(HANDLE, 0), cu.EventCreate(HANDLE, 64), cu.ModuleLoadData(HANDLE, KERNELS))
    ask(cu.StreamQuery(0), cu.StreamSynchronize(2), cu.StreamGetFlags(0, INT))
    ask(cu.LinkCreate_v2(0, None, None, HANDLE), cu.ModuleLoad(HANDLE, b"absent"))
    ask(cu.MemcpyHtoD_v2(0, None, 0), cu.MemsetD8_v2(0, 0, 0), cu.PointerGetAttribute(INT, 2, 4096))


@alone
def the_stack():
    must.Init(0)
    ask(cu.CtxCreate_v2(HANDLE, 0, 1), cu.CtxCreate_v2(None, 0, 0))
    ask(cu.CtxCreate_v2(HANDLE, 3, 0), cu.CtxCreate_v2(HANDLE, 0x100, 0))
    first, second = create(), create(4)
    ask(current(), cu.CtxGetFlags(INT), cu.CtxGetDevice(INT), cu.CtxGetApiVersion(first, INT))
    ask(must.CtxGetId(first, SIZE) != must.CtxGetId(second, SIZE), cu.CtxGetId(first, None))
    ask(must.CtxGetId(None, SIZE) == must.CtxGetId(second, SIZE))
    ask(cu.CtxPopCurrent_v2(HANDLE), current(), cu.CtxGetFlags(INT))
    ask(cu.CtxPushCurrent_v2(second), cu.CtxPushCurrent_v2(second), cu.CtxSetCurrent(first))
    ask([cu.CtxPopCurrent_v2(HANDLE) for _ in range(4)])
    ask(cu.CtxSetCurrent(first), cu.CtxPushCurrent_v2(second), cu.CtxSetCurrent(None), current())
    ask(cu.CtxPopCurrent_v2(None), current())
    ask(cu.CtxSynchronize_v2(second), cu.CtxGetDevice_v2(INT, second))
    ask(in_thread(lambda: (cu.CtxPushCurrent_v2(first), current())), current())
    ask(
        cu.CtxPushCurrent_v2(first),
        cu.CtxPushCurrent_v2(second),
        cu.CtxDestroy_v2(second),
        current(),
    )
    ask(cu.CtxCreate_v4(HANDLE, None, 1, 0)[0], cu.CtxGetFlags(INT))
    ask(cu.CtxCreate_v3(HANDLE, None, 0, 0x18, 0)[0], cu.CtxGetFlags(INT))
    ask(cu.CtxCreate_v4(HANDLE, array(SIZE, 0, 0, 0), 0, 0)[0], cu.CtxGetFlags(INT))
    ask(cu.CtxSetFlags(2), cu.CtxGetFlags(INT), cu.CtxSetFlags(3), cu.CtxSetFlags(0x100))
    ask(cu.CtxSetFlags(0x18), cu.CtxGetFlags(INT))
    ask(cu.CtxEnablePeerAccess(first, 0), cu.CtxDisablePeerAccess(first))


@alone
def attached():
    must.Init(0)
    ask(cu.CtxAttach(HANDLE, 0))
    context = create()
    ask(cu.CtxAttach(HANDLE, 1), cu.CtxAttach(HANDLE, 0), cu.CtxDetach(context), current())
    other = create()
    ask(cu.CtxDetach(context), cu.CtxDetach(other), current(), cu.CtxDetach(context), current())


@alone
def settings():
    start()
    for limit in (0, 2, 3, 4, 5):
        ask(limit, cu.CtxGetLimit(SIZE, limit))
    ask(cu.CtxGetLimit(SIZE, 99), cu.CtxSetLimit(99, 1), cu.CtxGetLimit(None, 0))
    ask(cu.CtxSetLimit(0, 4096), cu.CtxGetLimit(SIZE, 0), cu.CtxSetLimit(0, 1 << 30))
    ask(cu.CtxSetLimit(0, 1001), cu.CtxGetLimit(SIZE, 0))
    ask(cu.CtxSetLimit(2, 1 << 24), cu.CtxGetLimit(SIZE, 2))
    ask(cu.CtxGetCacheConfig(INT), cu.CtxSetCacheConfig(2), cu.CtxGetCacheConfig(INT))
    ask(cu.CtxSetCacheConfig(4), cu.CtxSetSharedMemConfig(3))
    ask(cu.CtxGetSharedMemConfig(INT), cu.CtxSetSharedMemConfig(2), cu.CtxGetSharedMemConfig(INT))
    ask(cu.CtxGetStreamPriorityRange(INT, INT), cu.CtxGetStreamPriorityRange(None, None))
    ask(cu.CtxResetPersistingL2Cache(), cu.ProfilerStart(), cu.ProfilerStop())


def state():
    return cu.DevicePrimaryCtxGetState(0, INT, INT)


@alone
def the_primary_context():
    must.Init(0)
    ask(
        state(),
        cu.DevicePrimaryCtxGetState(1, INT, INT),
        cu.DevicePrimaryCtxGetState(0, None, None),
    )
    ask(
        cu.DevicePrimaryCtxRelease_v2(0),
        cu.DevicePrimaryCtxRelease(0),
        cu.DevicePrimaryCtxReset_v2(0),
    )
    ask(cu.DevicePrimaryCtxRetain(HANDLE, 1), cu.DevicePrimaryCtxRetain(None, 0))
    ask(cu.DevicePrimaryCtxSetFlags_v2(0, 3), cu.DevicePrimaryCtxSetFlags_v2(0, 8), state())
    ask(cu.DevicePrimaryCtxSetFlags_v2(0, 4), state())
    primary = start()
    memory = zeros(4)
    ask(state(), cu.CtxGetFlags(INT), cu.DevicePrimaryCtxSetFlags(0, 1), state())
    ask(cu.DevicePrimaryCtxSetFlags_v2(0, 2), state(), cu.CtxGetFlags(INT))
    ask(cu.DevicePrimaryCtxRetain(HANDLE, 0), cu.DevicePrimaryCtxRelease_v2(0), words(memory))
    ask(cu.DevicePrimaryCtxRelease_v2(0), state(), current(), cu.MemAlloc_v2(HANDLE, 4))
    ask(cu.CtxSynchronize(), cu.CtxGetDevice(INT), cu.CtxSetCurrent(primary), cu.CtxSynchronize())
    ask(cu.DevicePrimaryCtxRetain(HANDLE, 0), cu.CtxSynchronize(), cu.MemFree_v2(memory), state())
    memory, before = zeros(4), must.CtxGetId(None, SIZE)
    ask(cu.DevicePrimaryCtxSetFlags_v2(0, 4), cu.DevicePrimaryCtxReset_v2(0), state(), current())
    ask(cu.MemAlloc_v2(HANDLE, 4), cu.DevicePrimaryCtxRetain(HANDLE, 0), cu.MemFree_v2(memory))
    ask(must.CtxGetId(None, SIZE) != before)
    ask([(cu.DevicePrimaryCtxRelease_v2(0), state()) for _ in range(3)])
    ask(start(), cu.CtxDestroy_v2(primary), current(), state())


@alone
def destroyed_by_another_thread():
    must.Init(0)
    context = create()
    ask(in_thread(lambda: cu.CtxDestroy_v2(context)), current())
    ask(cu.CtxSynchronize(), cu.MemAlloc_v2(HANDLE, 4), cu.StreamQuery(0), cu.CtxGetDevice(INT))
    ask(cu.CtxPopCurrent_v2(HANDLE), current())


@alone
def destroyed():
    start()
    context = create()
    memory, pinned = zeros(4), must.MemAllocHost_v2(HANDLE, 4)
    ask(cu.CtxDestroy_v2(context), cu.MemFree_v2(memory), cu.MemFreeHost(pinned))
    ask(cu.CtxGetApiVersion(context, INT))
    ask(cu.CtxDestroy_v2(context))
    ask(cu.CtxPushCurrent_v2(context))


@alone
def objects_of_another_context():
    first = start()
    module = must.ModuleLoadData(HANDLE, KERNELS)
    (add,), memory, stream, event = kernels("add"), zeros(4), new_stream(), new_event()
    must.CtxSetCurrent(None)
    ask(cu.StreamQuery(stream), cu.StreamSynchronize(stream), cu.StreamGetCtx(stream, HANDLE))
    ask(cu.EventRecord(event, stream), cu.EventSynchronize(event), cu.EventRecord(event, NULL))
    ask(launch(add, memory, 1, on=stream), launch(add, memory, 1), cu.StreamSynchronize(stream))
    ask(cu.MemsetD8Async(memory, 0, 4, stream), cu.MemsetD8_v2(memory, 0, 4))
    ask(cu.PointerGetAttribute(HANDLE, 1, memory), cu.MemGetAddressRange_v2(HANDLE, SIZE, memory))
    ask(cu.ModuleGetFunction(HANDLE, module, b"add"), cu.FuncGetAttribute(INT, 0, add))
    ask(cu.ModuleGetGlobal_v2(HANDLE, SIZE, module, b"seed"), cu.StreamSynchronize(stream))
    second = create()
    own = new_stream(NON_BLOCKING)
    ask(launch(add, memory, 1), launch(add, memory, 1, on=own), launch(add, memory, 1, on=stream))
    ask(cu.StreamSynchronize(stream), words(memory), cu.StreamGetCtx(NULL, HANDLE))
    ask(
        cu.EventRecord(event, own), cu.EventRecord(event, stream), cu.StreamWaitEvent(own, event, 0)
    )
    ask(
        cu.ModuleGetFunction(HANDLE, module, b"add"),
        cu.ModuleGetGlobal_v2(HANDLE, SIZE, module, b"seed"),
    )
    ask(while_held(stream, lambda: progress(NULL)), cu.StreamSynchronize(stream))
    ask(beside(stream, cu.CtxSynchronize), cu.StreamSynchronize(stream))
    copy, host = zeros(4), c.create_string_buffer(4)
    ask(cu.MemcpyPeer(copy, second, memory, first, 4), words(copy))
    ask(cu.MemcpyPeerAsync(copy, second, memory, first, 4, own), cu.MemcpyDtoH_v2(host, memory, 4))
    ask(cu.CtxSynchronize(), cu.ModuleUnload(module))
    ask(cu.CtxSetCurrent(None), cu.MemFree_v2(memory), cu.StreamDestroy_v2(stream))
    ask(cu.EventDestroy_v2(event))


@alone
def events_of_a_whole_context():
    context = start()
    event, first, second = new_event(), new_stream(NON_BLOCKING), new_stream(NON_BLOCKING)
    ask(while_held(first, lambda: (cu.CtxRecordEvent(context, event), cu.EventQuery(event))))
    ask(while_held(first, lambda: (cu.CtxRecordEvent(None, event), progress(second))))
    waits = lambda: (cu.EventRecord(event, first), cu.CtxWaitEvent(context, event))  # noqa: E731
    ask(while_held(first, lambda: (waits(), progress(second), progress(new_stream(1)))))


@alone
def objects_of_a_reset_context():
    start()
    memory = zeros(4)
    ask(cu.DevicePrimaryCtxReset_v2(0), cu.DevicePrimaryCtxRetain(HANDLE, 0)[0])
    ask(cu.MemsetD8_v2(memory, 0, 4), cu.PointerGetAttribute(INT, 2, memory))
