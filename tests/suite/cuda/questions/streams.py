import ctypes as c
import threading
import time

from driver import (
    FLOAT,
    HANDLE,
    INT,
    LEGACY,
    NON_BLOCKING,
    NULL,
    PER_THREAD,
    SIZE,
    Callback,
    HostFunction,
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
    soon,
    start,
    while_held,
    words,
    zeros,
)


@alone
def properties():
    context, stream = start(), new_stream()
    ask(
        cu.StreamCreate(None, 0),
        cu.StreamCreate(HANDLE, 3),
        cu.StreamCreateWithPriority(HANDLE, 2, 0),
    )
    for wanted in (-100, -5, -1, 0, 1):
        ask(wanted, cu.StreamGetPriority(must.StreamCreateWithPriority(HANDLE, 1, wanted), INT))
    for on in (NULL, LEGACY, PER_THREAD, stream):
        ask(cu.StreamGetPriority(on, INT), cu.StreamGetCtx(on, HANDLE)[1] == context)
        ask(cu.StreamGetDevice(on, INT), cu.StreamIsCapturing(on, INT), cu.StreamQuery(on))
    ask(
        cu.StreamGetFlags(stream, None),
        cu.StreamGetPriority(stream, None),
        cu.StreamGetId(stream, None),
    )
    ask(cu.StreamGetCtx(stream, None), cu.StreamGetCtx_v2(stream, HANDLE, HANDLE))
    ids = [must.StreamGetId(on, SIZE) for on in (NULL, LEGACY, PER_THREAD, stream)]
    ids += [must.StreamGetId_ptsz(on, SIZE) for on in (NULL, LEGACY)]
    ids += [in_thread(lambda: (start(), must.StreamGetId(PER_THREAD, SIZE))[1])]
    ask([ids.index(each) for each in ids])
    ask(cu.StreamGetCaptureInfo_v2(stream, INT, None, None, None, None))
    mode = INT(2)
    ask(cu.ThreadExchangeStreamCaptureMode(c.byref(mode)), mode.value)
    ask(cu.ThreadExchangeStreamCaptureMode(c.byref(mode)), mode.value)
    value = array(INT, *[0] * 16)
    ask(cu.StreamGetAttribute(stream, 3, value), value[0], cu.StreamGetAttribute(stream, 2, value))
    ask(
        cu.StreamSetAttribute(stream, 3, array(INT, 4, *[0] * 15)),
        cu.StreamSetAttribute(stream, 99, value),
    )
    ask(
        cu.StreamSetAttribute(stream, 8, array(INT, -2, *[0] * 15)),
        cu.StreamGetPriority(stream, INT),
    )
    copy = new_stream()
    ask(cu.StreamCopyAttributes(copy, stream), cu.StreamGetAttribute(copy, 3, value), value[0])
    ask(cu.StreamGetAttribute(copy, 8, value), value[0])
    ask([cu.StreamDestroy_v2(on) for on in (stream, NULL, LEGACY, PER_THREAD)])


@alone
def default_streams():
    start()
    plain, other, apart = new_stream(), new_stream(), new_stream(NON_BLOCKING)
    ask(while_held(plain, lambda: progress(NULL, cu.EventRecord_ptsz)))
    ask(while_held(plain, lambda: progress(LEGACY, cu.EventRecord_ptsz)))
    ask(while_held(PER_THREAD, lambda: cu.StreamQuery_ptsz(NULL)))
    ask(while_held(PER_THREAD, lambda: in_thread(lambda: (start(), progress(PER_THREAD))[1])))
    ask(while_held(NULL, lambda: in_thread(lambda: (start(), progress(NULL))[1])))
    ask(while_held(NULL, lambda: (cu.StreamQuery(plain), cu.StreamQuery(PER_THREAD))))
    ask(while_held(NULL, lambda: progress(new_stream())))
    ask(while_held(plain, lambda: (progress(NULL), progress(other), progress(apart))))
    ask(while_held(plain, lambda: (cu.StreamQuery(NULL), progress(other))))
    ask(
        while_held(
            plain, lambda: (cu.StreamDestroy_v2(plain), cu.StreamQuery(NULL), progress(NULL))
        )
    )
    unrecorded, finished = new_event(), new_event()
    ask(cu.EventRecord(finished, apart), cu.CtxSynchronize())
    for event in (unrecorded, finished):
        ask(
            while_held(
                NULL, lambda e=event: (cu.StreamWaitEvent(other, e, 0), cu.StreamQuery(other))
            )
        )
    ask(beside(other, lambda: cu.StreamSynchronize(NULL)))
    ask(beside(other, lambda: cu.StreamSynchronize_ptsz(NULL)))
    ask(beside(NULL, lambda: cu.StreamSynchronize(other)))
    ask(beside(apart, lambda: cu.StreamSynchronize(NULL)), beside(apart, cu.CtxSynchronize))
    event = new_event()
    follow = lambda on: (cu.EventRecord(event, apart), cu.StreamWaitEvent(on, event, 0))  # noqa: E731
    ask(while_held(apart, lambda: (follow(other), cu.StreamQuery(other), cu.StreamQuery(NULL))))
    ask(while_held(apart, lambda: (follow(NULL), progress(other))))
    ask(while_held(apart, lambda: (follow(other), progress(NULL))))


@alone
def what_blocks():
    start()
    memory, other, host = zeros(64), zeros(64), c.create_string_buffer(64)
    pinned, managed = must.MemAllocHost_v2(HANDLE, 64), must.MemAllocManaged(HANDLE, 64, 1)
    plain, apart = new_stream(), new_stream(NON_BLOCKING)
    ask(beside(plain, lambda: cu.MemcpyDtoH_v2(host, memory, 64)))
    ask(beside(plain, lambda: cu.MemcpyDtoH_v2_ptds(host, memory, 64)))
    ask(beside(plain, lambda: cu.MemcpyHtoD_v2(memory, host, 64)))
    ask(beside(plain, lambda: cu.MemcpyHtoD_v2(memory, pinned, 64)))
    ask(beside(plain, lambda: cu.MemcpyDtoD_v2(memory, other, 64)))
    ask(beside(plain, lambda: cu.MemcpyDtoD_v2(managed, other, 64)))
    ask(beside(plain, lambda: cu.MemcpyDtoD_v2(pinned, other, 64)))
    ask(beside(plain, lambda: cu.Memcpy(memory, other, 64)))
    ask(beside(plain, lambda: cu.Memcpy(managed, other, 64)))
    ask(beside(plain, lambda: cu.Memcpy(pinned, host, 64)))
    ask(beside(plain, lambda: cu.MemcpyHtoD_v2(memory, host, 0)))
    ask(beside(plain, lambda: cu.MemsetD8_v2(memory, 0, 64)))
    ask(beside(plain, lambda: cu.MemsetD8_v2(pinned, 0, 64)))
    ask(beside(plain, lambda: cu.MemsetD8_v2(managed, 0, 64)))
    ask(beside(apart, lambda: cu.MemcpyHtoDAsync_v2(memory, host, 64, apart)))
    ask(beside(apart, lambda: cu.MemcpyDtoHAsync_v2(host, memory, 64, apart)))
    ask(beside(apart, lambda: cu.MemcpyDtoHAsync_v2(pinned, memory, 64, apart)))
    ask(beside(apart, lambda: cu.MemcpyAsync(pinned, host, 64, apart)))
    ask(beside(apart, lambda: cu.MemcpyAsync(pinned, pinned + 32, 32, apart)))
    ask(beside(apart, lambda: cu.MemcpyAsync(managed, host, 64, apart)))
    ask(beside(apart, lambda: cu.MemAlloc_v2(HANDLE, 64)))
    ask(beside(apart, lambda: cu.MemFree_v2(other)), beside(apart, lambda: cu.MemFree_v2(0)))
    ask(beside(apart, lambda: cu.MemFree_v2(managed)))

    context, second = must.CtxGetCurrent(HANDLE), zeros(64)
    ask(beside(plain, lambda: cu.MemcpyPeer(memory, context, second, context, 64)))
    must.PointerSetAttribute(array(INT, 1), 6, second)
    ask(beside(plain, lambda: cu.MemsetD8_v2(second, 0, 64)))
    ask(beside(plain, lambda: cu.MemcpyDtoD_v2(memory, second, 64)))
    large, pageable = zeros(16 << 20), c.create_string_buffer(16 << 20)
    for size in (1 << 16, 1 << 18, 1 << 20, 2 << 20, 16 << 20):
        ask(size, beside(apart, lambda n=size: cu.MemcpyHtoDAsync_v2(large, pageable, n, apart)))

    def copy_and_change(source):
        c.memset(source, 1, 4)
        must.MemcpyHtoDAsync_v2(memory, source, 4, apart)
        c.memset(source, 2, 4)

    ask(beside(apart, lambda: copy_and_change(host)), hex(*words(memory)))
    ask(beside(apart, lambda: copy_and_change(pinned)), hex(*words(memory)))
    ask(beside(apart, lambda: cu.MemFreeHost(pinned)))
    must.MemHostRegister_v2(host, 64, 0)
    ask(beside(apart, lambda: cu.MemHostUnregister(host)))


@alone
def events():
    start()
    stream, first, second, untimed = new_stream(), new_event(), new_event(1), new_event(2)
    ask([(flags, cu.EventCreate(HANDLE, flags)) for flags in range(9)], cu.EventCreate(None, 0))
    ask(cu.EventQuery(0), cu.EventSynchronize(0), cu.EventRecord(0, stream), cu.EventDestroy_v2(0))
    ask(cu.StreamWaitEvent(stream, 0, 0), cu.EventElapsedTime(FLOAT, 0, first))
    ask(cu.EventSynchronize(first), cu.EventRecord(first, stream), cu.EventSynchronize(first))
    ask([cu.StreamWaitEvent(stream, first, flags) for flags in range(3)])
    ask([cu.EventRecordWithFlags(first, stream, flags) for flags in range(3)], cu.CtxSynchronize())
    ask(cu.EventElapsedTime(FLOAT, first, second), cu.EventElapsedTime(FLOAT, second, first))
    ask(cu.EventElapsedTime(FLOAT, first, first), cu.EventElapsedTime(None, first, first))
    ask(while_held(stream, lambda: (cu.EventRecord(second, stream), time.sleep(0.05))))
    ask(40 < must.EventElapsedTime_v2(FLOAT, first, second) < 5000)
    ask(must.EventElapsedTime(FLOAT, second, first) < 0)
    record = lambda event: cu.EventRecord(event, stream)  # noqa: E731
    ask(while_held(stream, lambda: (record(untimed), cu.EventElapsedTime(FLOAT, first, untimed))))
    ask(while_held(stream, lambda: (record(first), cu.EventElapsedTime(FLOAT, first, second))))
    ask(while_held(stream, lambda: (record(first), cu.EventElapsedTime(FLOAT, first, new_event()))))
    ask(beside(stream, lambda: (record(first), cu.EventSynchronize(first))))
    ask(beside(stream, lambda: (record(first), cu.EventDestroy_v2(first))))
    ask({(record(second), cu.EventSynchronize(second), cu.StreamQuery(stream)) for _ in range(500)})
    must.CtxCreate_v2(HANDLE, 0, 0)
    foreign = new_event()
    ask(
        cu.EventRecord(foreign, NULL),
        cu.CtxSynchronize(),
        cu.EventElapsedTime(FLOAT, second, foreign),
    )


@alone
def callbacks():
    start()
    stream, other, seen = new_stream(), new_stream(NON_BLOCKING), []
    callback = Callback(lambda on, status, data: seen.append((on or 0, status, data)))
    ask(cu.LaunchHostFunc(stream, None, None), cu.StreamAddCallback(stream, None, None, 0))
    ask(cu.StreamAddCallback(stream, callback, None, 1))
    for data, on in enumerate((stream, NULL, LEGACY, PER_THREAD), 1):
        ask(cu.StreamAddCallback(on, callback, data, 0), cu.StreamSynchronize(on))
        ask(seen[-1][0] == on, seen[-1][1:])
    ask(cu.StreamAddCallback_ptsz(NULL, callback, 5, 0), cu.CtxSynchronize(), seen[-1])

    def inside(work):
        function = HostFunction(lambda _: seen.append(work()))
        must.LaunchHostFunc(stream, function, None)
        must.StreamSynchronize(stream)
        return seen[-1]

    event = new_event()
    ask(inside(threading.get_ident) == threading.get_ident())
    ask(inside(lambda: (cu.GetErrorName(0, c.c_char_p), cu.DriverGetVersion(INT))))
    ask(inside(lambda: (cu.CtxGetCurrent(HANDLE), cu.DeviceGetCount(INT), cu.Init(0))))
    ask(inside(lambda: (cu.MemAlloc_v2(HANDLE, 4), cu.StreamQuery(other), cu.EventQuery(event))))
    ask(inside(lambda: (cu.CtxSynchronize(), cu.StreamSynchronize(other))))
    (add,), memory = kernels("add"), zeros(4)
    ask(launch(add, memory, 1), cu.CtxSynchronize())
    ask(inside(lambda: (cu.EventRecord(event, other), cu.StreamWaitEvent(other, event, 0))))
    ask(inside(lambda: (launch(add, memory, 1, on=other), cu.MemsetD8Async(memory, 0, 4, other))))
    ask(inside(lambda: (cu.StreamCreate(HANDLE, 0), cu.StreamGetFlags(other, INT))))
    ask(inside(lambda: (cu.EventSynchronize(event), cu.PointerGetAttribute(INT, 2, memory))))
    ask(
        inside(
            lambda: (cu.StreamQuery(NULL), cu.MemFree_v2(memory), cu.FuncGetAttribute(INT, 0, add))
        )
    )
    order = []
    note = HostFunction(order.append)
    ask({cu.LaunchHostFunc(stream, note, number) for number in range(1, 200)}, cu.CtxSynchronize())
    ask(order == list(range(1, 200)), order.clear())
    ask(while_held(stream, lambda: (cu.LaunchHostFunc(other, note, 1), soon(lambda: order))))


@alone
def values_in_memory():
    start()
    memory, pinned = zeros(16), must.MemAllocHost_v2(HANDLE, 8)
    stream, other, flag = (
        new_stream(NON_BLOCKING),
        new_stream(NON_BLOCKING),
        INT.from_address(pinned),
    )
    ask(
        cu.StreamWriteValue32_v2(NULL, memory, 7, 0),
        cu.StreamWriteValue64_v2(NULL, memory + 8, 1 << 33, 0),
    )
    ask(words(memory, 4), cu.StreamWriteValue32_v2(NULL, memory + 1, 7, 0))
    ask(cu.StreamWriteValue32_v2(NULL, memory, 7, 8), cu.StreamWaitValue32_v2(NULL, memory, 7, 8))
    ask(cu.StreamWaitValue32_v2(NULL, memory + 2, 7, 0), cu.StreamWaitValue32_v2(NULL, 0, 7, 0))
    for test, before, after in ((0, 5, 7), (0, -1, 6), (1, 7, 6), (2, 9, 2), (3, -1, -2)):
        flag.value = before
        ask(test, cu.StreamWaitValue32_v2(stream, pinned, 6, test), progress(stream))
        flag.value = after
        ask(cu.StreamSynchronize(stream))
    ask(cu.StreamWaitValue64_v2(stream, memory + 8, 1 << 34, 0), progress(stream))
    ask(cu.StreamWriteValue64_v2(other, memory + 8, 1 << 35, 0), progress(stream))


@alone
def kernels_in_streams():
    start()
    (add, spins), memory = kernels("add", "spins"), zeros(4)
    pinned, stream = must.MemAllocHost_v2(HANDLE, 4), new_stream()
    flag = INT.from_address(pinned)
    flag.value = 1
    ask({(launch(spins, pinned, on=stream), cu.CtxSynchronize()) for _ in range(50)})
    flag.value = 0
    ask(launch(spins, pinned, on=stream), cu.StreamQuery(stream), cu.StreamQuery(NULL))
    flag.value = 1
    ask(cu.StreamSynchronize(stream), launch(add, memory, 0), cu.CtxSynchronize())
    ask(while_held(stream, lambda: launch(add, memory, 1, by="LaunchKernel_ptsz")), words(memory))

    def many(on):
        start()
        return {launch(add, memory, 1, on=on) for _ in range(500)}

    threads = [threading.Thread(target=many, args=[on]) for on in (NULL, NULL, PER_THREAD, stream)]
    ask(
        {thread.start() for thread in threads}, {thread.join() for thread in threads}, words(memory)
    )


@alone
def what_else_blocks():
    context, apart, host = start(), new_stream(NON_BLOCKING), c.create_string_buffer(64)
    ask(beside(apart, lambda: cu.MemAllocHost_v2(HANDLE, 64)))
    ask(beside(apart, lambda: cu.MemAllocManaged(HANDLE, 64, 1)))
    ask(beside(apart, lambda: cu.MemHostRegister_v2(host, 64, 0)))
    ask(beside(apart, lambda: cu.MemAllocAsync(HANDLE, 64, apart)))
    ask(beside(apart, lambda: cu.MemGetInfo_v2(None, None)))
    ask(beside(PER_THREAD, lambda: cu.StreamSynchronize(NULL)))
    ask(beside(NULL, lambda: cu.StreamSynchronize(PER_THREAD)))
    ask(beside(NULL, lambda: cu.StreamSynchronize(apart)))
    plain, event, memory = new_stream(), new_event(), zeros(64)
    ask(while_held(NULL, lambda: (cu.MemsetD8Async(memory, 0, 64, plain), cu.StreamQuery(plain))))
    ask(while_held(NULL, lambda: (cu.MemsetD8Async(memory, 0, 0, plain), cu.StreamQuery(plain))))
    ask(while_held(NULL, lambda: (cu.EventRecord(event, plain), cu.StreamQuery(plain))))
    ask(while_held(plain, lambda: (cu.EventRecord(event, NULL), cu.StreamQuery(new_stream()))))
    ask(while_held(plain, lambda: (cu.StreamWaitEvent(NULL, new_event(), 0), progress(PER_THREAD))))
    ask(beside(NULL, lambda: cu.MemcpyDtoH_v2_ptds(host, memory, 64)))
    ask(
        beside(apart, lambda: cu.DevicePrimaryCtxReset_v2(0)),
        cu.CtxGetCurrent(HANDLE)[1] == context,
    )
