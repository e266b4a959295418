import ctypes as c
import mmap
import struct
import time

from driver import (
    HANDLE,
    INT,
    NULL,
    SIZE,
    Handle,
    HostFunction,
    alone,
    array,
    ask,
    beside,
    cu,
    kernels,
    launch,
    must,
    new_stream,
    read,
    start,
    words,
    zeros,
)

HOST, DEVICE, ARRAY, UNIFIED = 1, 2, 3, 4


def pages(count):
    pages.kept.append(mmap.mmap(-1, 4096 * count))
    return Handle(c.addressof(c.c_char.from_buffer(pages.kept[-1])))


pages.kept = []


@alone
def allocations():
    start()
    ask(cu.MemAlloc_v2(None, 4), cu.MemAlloc_v2(HANDLE, -1), cu.MemAlloc_v2(HANDLE, 1 << 62))
    ask({must.MemAlloc_v2(HANDLE, size) % 512 for size in (1, 3, 700, 70_000, 3 << 20, 5 << 20)})
    _, free, total = cu.MemGetInfo_v2(SIZE, SIZE)
    memory = must.MemAlloc_v2(HANDLE, 64 << 20)
    ask(free <= total == must.DeviceTotalMem_v2(SIZE, 0), cu.MemGetInfo_v2(None, None))
    ask((free - must.MemGetInfo_v2(SIZE, SIZE)) >> 24, cu.MemFree_v2(memory))
    ask(abs(free - must.MemGetInfo_v2(SIZE, SIZE)) >> 24)
    memory = zeros(100)
    ask(
        [
            cu.MemGetAddressRange_v2(HANDLE, SIZE, at)
            for at in (memory, memory + 99, memory + 100, 0)
        ]
    )
    ask(
        cu.MemGetAddressRange_v2(None, None, memory),
        cu.MemFreeHost(memory),
        cu.MemFree_v2(pages(1)),
    )
    for width, height, item in (
        (1, 1, 4),
        (513, 3, 8),
        (1024, 2, 16),
        (9, 9, 3),
        (9, 9, 1),
        (9, 9, 32),
        (0, 1, 4),
        (1, 0, 4),
    ):
        ask(width, height, item, cu.MemAllocPitch_v2(HANDLE, SIZE, width, height, item))
    ask(
        cu.MemAllocPitch_v2(HANDLE, SIZE, 1 << 30, 1 << 30, 4),
        cu.MemAllocPitch_v2(HANDLE, None, 4, 4, 4),
    )
    ask(cu.MemGetAddressRange_v2(None, SIZE, must.MemAllocPitch_v2(HANDLE, SIZE, 10, 3, 4)))


@alone
def host_memory():
    start()
    ask(cu.MemAllocHost_v2(HANDLE, 0), cu.MemHostAlloc(HANDLE, 0, 0), cu.MemAllocHost_v2(None, 4))
    ask(cu.MemHostAlloc(HANDLE, 4, 8), cu.MemHostAlloc(HANDLE, 1 << 50, 0), cu.MemFreeHost(None))
    ask([cu.MemHostGetFlags(INT, must.MemHostAlloc(HANDLE, 4, flags)) for flags in range(8)])
    pinned, plain, device = must.MemAllocHost_v2(HANDLE, 64), pages(4), zeros(4)
    ask(
        cu.MemHostGetFlags(INT, pinned + 8),
        cu.MemHostGetFlags(INT, plain),
        cu.MemHostGetFlags(INT, device),
    )
    ask([cu.MemHostGetDevicePointer_v2(HANDLE, host, 0) for host in (pinned, plain, device, 0)])
    ask(must.MemHostGetDevicePointer_v2(HANDLE, pinned + 8, 0) - pinned, pinned % 512)
    ask(
        cu.MemHostGetDevicePointer_v2(HANDLE, pinned, 1),
        cu.MemGetAddressRange_v2(HANDLE, SIZE, pinned),
    )
    ask(
        cu.MemHostRegister_v2(pinned, 64, 0),
        cu.MemHostUnregister(pinned),
        cu.MemHostRegister_v2(device, 4, 0),
    )
    ask(cu.MemFreeHost(pinned + 8), cu.MemFreeHost(plain), cu.MemFree_v2(pinned))
    ask(cu.MemFreeHost(pinned), cu.MemFreeHost(pinned))
    ask(
        cu.MemHostRegister_v2(None, 64, 0),
        cu.MemHostRegister_v2(plain, 0, 0),
        cu.MemHostRegister_v2(plain, 4, 16),
    )
    ask(
        cu.MemHostUnregister(plain),
        cu.MemHostUnregister(None),
        cu.MemHostRegister_v2(plain, 5000, 2),
    )
    ask(cu.MemHostRegister_v2(plain, 5000, 0), cu.MemHostRegister_v2(plain + 4096, 8192, 0))
    ask(cu.MemHostRegister_v2(plain + 5000, 8, 0), cu.MemHostGetFlags(INT, plain))
    ask(
        cu.MemHostGetDevicePointer_v2(HANDLE, plain, 0),
        cu.MemGetAddressRange_v2(HANDLE, SIZE, plain),
    )
    ask(cu.MemsetD8_v2(plain, 7, 3), c.string_at(plain, 4))
    ask(cu.MemcpyHtoD_v2(zeros(9000), plain, 9000), cu.MemHostUnregister(plain + 8))
    ask(
        cu.MemFreeHost(plain),
        cu.MemFree_v2(plain),
        cu.MemHostUnregister(plain),
        cu.MemHostUnregister(plain),
    )
    ask(cu.MemHostRegister_v2(4096, 4096, 0))


@alone
def managed_memory():
    start()
    ask(
        [cu.MemAllocManaged(HANDLE, 64, flags) for flags in range(5)],
        cu.MemAllocManaged(HANDLE, 0, 1),
    )
    managed, device, stream = must.MemAllocManaged(HANDLE, 8192, 1), zeros(64), new_stream()
    ask(cu.MemsetD32_v2(managed, 5, 1), cu.CtxSynchronize(), INT.from_address(managed).value)
    ask([cu.MemPrefetchAsync(managed, 64, to, stream) for to in (0, -1, 1, -2)])
    ask(cu.MemPrefetchAsync(device, 64, 0, stream), cu.MemPrefetchAsync(managed, 0, 0, stream))
    ask(
        cu.MemPrefetchAsync(managed, 1 << 30, 0, stream),
        cu.MemPrefetchAsync_v2(managed, 64, 1, 1, stream),
    )
    ask([cu.MemPrefetchAsync_v2(managed, 64, to, 0, stream) for to in (0, 1, 2, 1 | 1 << 32, 9)])
    ask(
        [cu.MemAdvise(managed, 8192, advice, 0) for advice in range(8)],
        cu.MemAdvise(device, 64, 1, 0),
    )
    ask(
        cu.MemAdvise(managed, 8192, 3, 1),
        cu.MemAdvise(managed, 8192, 1, 1),
        cu.MemAdvise(managed, 0, 1, 0),
    )

    def attributes():
        return [cu.MemRangeGetAttribute(INT, 4, number, managed, 8192) for number in range(1, 9)]

    managed = must.MemAllocManaged(HANDLE, 8192, 1)
    ask(attributes())
    ask([cu.MemAdvise_v2(managed, 8192, advice, 1) for advice in (1, 3, 5)])
    ask(cu.MemPrefetchAsync(managed, 8192, -1, stream), cu.CtxSynchronize(), attributes())
    ask(
        cu.MemRangeGetAttribute(INT, 8, 1, managed, 64),
        cu.MemRangeGetAttribute(INT, 4, 1, device, 64),
    )
    ask([cu.StreamAttachMemAsync(stream, managed, 0, flags) for flags in range(1, 6)])
    ask(cu.StreamAttachMemAsync(NULL, managed, 0, 4), cu.StreamAttachMemAsync(stream, device, 0, 1))
    ask([cu.StreamAttachMemAsync(stream, managed, size, 1) for size in (8192, 64)])
    ask(
        cu.MemHostGetDevicePointer_v2(HANDLE, managed, 0),
        cu.MemFreeHost(managed),
        cu.MemFree_v2(managed),
    )


@alone
def pointer_attributes():
    context, pool = start(), must.DeviceGetDefaultMemPool(HANDLE, 0)
    ask(context, pool)
    device, pinned, managed = (
        zeros(100),
        must.MemAllocHost_v2(HANDLE, 100),
        must.MemAllocManaged(HANDLE, 100, 1),
    )
    registered, plain, pooled = pages(1), pages(1), must.MemAllocAsync(HANDLE, 100, NULL)
    must.MemHostRegister_v2(registered, 100, 0)
    kinds = {
        1: HANDLE,
        2: INT,
        3: HANDLE,
        4: HANDLE,
        6: INT,
        8: INT,
        9: INT,
        11: HANDLE,
        12: SIZE,
        13: INT,
        14: INT,
        16: INT,
        17: HANDLE,
    }
    pointers = (device, pinned, managed, registered, pooled, plain, 0)
    for number, kind in kinds.items():
        ask(number, [cu.PointerGetAttribute(kind, number, pointer) for pointer in pointers])
    ask(cu.PointerGetAttribute(INT, 0, device), cu.PointerGetAttribute(INT, 99, device))
    ask(cu.PointerGetAttribute(None, 2, device), cu.PointerGetAttribute(INT, 2, device + 100))
    ask(
        must.PointerGetAttribute(HANDLE, 3, device + 9) - device,
        cu.PointerGetAttribute(HANDLE, 11, device + 9),
    )
    ask(len({must.PointerGetAttribute(SIZE, 7, pointer) for pointer in pointers[:5]}))
    ask(cu.PointerSetAttribute(array(INT, 1), 6, device), cu.PointerGetAttribute(INT, 6, device))
    ask(
        cu.PointerSetAttribute(array(INT, 1), 2, device),
        cu.PointerSetAttribute(array(INT, 1), 6, plain),
    )

    def several(pointer, numbers):
        cells = [kinds.get(number, INT)(0x7777) for number in numbers]
        places = array(HANDLE, *map(c.addressof, cells))
        status = cu.PointerGetAttributes(len(numbers), array(INT, *numbers), places, pointer)
        return status, [Handle(v.value or 0) if type(v) is HANDLE else v.value for v in cells]

    for pointer in pointers:
        ask(several(pointer, list(kinds)))
    ask(several(device, [2, 99]), several(device, []))


@alone
def copies_and_sets():
    start()
    memory, other, host = zeros(64), zeros(64), c.create_string_buffer(bytes(range(64)))
    pinned, plain = must.MemAllocHost_v2(HANDLE, 64), pages(1)
    ask(
        cu.MemcpyHtoD_v2(0, None, 0),
        cu.MemcpyDtoH_v2(None, 0, 0),
        cu.Memcpy(0, 0, 0),
        cu.MemsetD32_v2(1, 0, 0),
    )
    ask(
        cu.MemcpyHtoD_v2(0, host, 4),
        cu.MemcpyHtoD_v2(memory, None, 4),
        cu.MemcpyDtoH_v2(None, memory, 4),
    )
    ask(
        cu.MemcpyHtoD_v2(memory, host, 65),
        cu.MemcpyHtoD_v2(memory + 60, host, 5),
        cu.MemcpyDtoH_v2(host, memory, 65),
    )
    ask(
        cu.MemcpyHtoD_v2(plain, host, 4),
        cu.MemcpyDtoH_v2(host, plain, 4),
        cu.MemcpyDtoD_v2(memory, plain, 4),
    )
    ask(cu.MemcpyHtoD_v2(pinned, host, 64), cu.MemcpyDtoD_v2(memory, pinned, 64), read(memory, 8))
    ask(cu.MemcpyDtoH_v2(pinned + 8, memory, 64), cu.MemcpyDtoD_v2(other + 8, memory, 64))
    ask(
        cu.Memcpy(plain, host, 8),
        cu.Memcpy(other, plain + 2, 4),
        read(other, 8),
        cu.Memcpy(0, host, 4),
    )
    ask(
        cu.Memcpy(other, host, 65),
        cu.MemcpyAsync(other, memory, 65, NULL),
        cu.MemcpyDtoD_v2(memory, memory, 64),
    )
    ask(cu.MemcpyDtoD_v2(memory, memory + 1, 8), read(memory, 10))
    ask(cu.MemsetD8_v2(other, 0x1FF, 64), cu.MemsetD16_v2(other + 2, 0x0102, 2), read(other, 8))
    ask(cu.MemsetD32Async(other + 4, 0x01020304, 1, NULL), read(other, 10))
    ask(
        cu.MemsetD16_v2(other + 1, 0, 1),
        cu.MemsetD32_v2(other + 2, 0, 1),
        cu.MemsetD32_v2(other, 0, 17),
    )
    ask(cu.MemsetD8_v2(0, 0, 1), cu.MemsetD8_v2(plain, 0, 1), cu.MemsetD8Async(other, 0, 65, NULL))
    ask(cu.MemsetD8_v2(other, 0, 64), cu.MemsetD2D8_v2(other, 5, 1, 2, 3), read(other, 16))
    ask(cu.MemsetD2D16Async(other, 6, 0x0203, 2, 2, NULL), read(other, 16))
    ask(cu.MemsetD2D32_v2(other, 8, 4, 1, 2), read(other, 16))
    ask(cu.MemsetD2D32_v2(other, 6, 0, 1, 2), cu.MemsetD2D32_v2(other, 6, 0, 1, 1))
    ask(
        cu.MemsetD2D8_v2(other, 4, 0, 5, 2),
        cu.MemsetD2D8_v2(other, 4, 0, 5, 1),
        cu.MemsetD2D8_v2(other, 0, 0, 5, 2),
    )
    ask(cu.MemsetD2D8_v2(other, 32, 0, 4, 3), cu.MemsetD2D8_v2(other, 30, 0, 4, 3))
    ask(cu.MemsetD2D8_v2(other, 4, 0, 0, 2), cu.MemsetD2D8_v2(other, 4, 0, 2, 0))
    ask(cu.MemcpyHtoD_v2(other, memory, 4))
    ask(cu.MemcpyDtoH_v2(other, memory, 4))


def flat(kind, address, pitch, x=0, y=0):
    return struct.pack("QQI4xQQQQ", x, y, kind, address, address, 0, pitch)


def deep(kind, address, pitch, height, x=0, y=0, z=0, level=0):
    return struct.pack("QQQQI4xQQQQQQ", x, y, z, level, kind, address, address, 0, 0, pitch, height)


@alone
def boxes():
    start()
    memory, host, back = zeros(256), pages(1), pages(1)
    c.memmove(host, bytes(range(256)), 256)

    def copy(source, target, *size, by=None):
        by = by or (cu.Memcpy2D_v2 if len(size) == 2 else cu.Memcpy3D_v2)
        return by(source + target + struct.pack(f"{len(size)}Q", *size), NULL)

    ask(copy(flat(HOST, host, 16, 1, 2), flat(DEVICE, memory, 5, 2, 1), 3, 2), read(memory, 16))
    ask(copy(flat(UNIFIED, memory, 5), flat(UNIFIED, back, 6), 5, 3), c.string_at(back, 18))
    ask(
        copy(flat(HOST, host, 4), flat(HOST, back, 2), 2, 2, by=cu.Memcpy2DAsync_v2),
        c.string_at(back, 4),
    )
    ask(
        copy(
            flat(DEVICE, memory, 5), flat(DEVICE, memory + 99, 7), 3, 3, by=cu.Memcpy2DUnaligned_v2
        )
    )
    ask(copy(flat(DEVICE, memory, 5), flat(DEVICE, memory + 99, 7), 3, 3), read(memory + 99, 18))
    source, target = flat(HOST, host, 16), flat(DEVICE, memory, 16)
    ask(copy(source, target, 17, 2), copy(source, target, 17, 1), copy(source, target, 16, 17))
    ask(copy(source, target, 0, 2), copy(source, target, 2, 0), cu.Memcpy2D_v2(None))
    ask([copy(flat(kind, host, 16), target, 4, 4) for kind in (0, DEVICE, 5)])
    ask([copy(flat(kind, host, 16), target, 0, 4) for kind in (0, DEVICE, 5)])
    ask(copy(flat(HOST, 0, 16), target, 4, 4))
    ask(copy(flat(HOST, host, 0), target, 4, 1), copy(flat(HOST, host, 0), target, 4, 2))
    ask(copy(flat(HOST, host, 0), flat(DEVICE, memory, 0), 4, 2), read(memory, 10))
    ask(
        copy(source, flat(DEVICE, memory, 16, 13), 4, 2),
        copy(source, flat(DEVICE, memory, 16, 13), 4, 1),
    )
    ask(
        copy(source, flat(DEVICE, memory, 16, 0, 15), 4, 2),
        copy(source, flat(DEVICE, memory, 84), 4, 4),
    )
    must.MemsetD8_v2(memory, 0, 256)
    ask(
        copy(deep(HOST, host, 8, 4, 1, 1, 1), deep(DEVICE, memory, 3, 3, 1, 1), 2, 2, 2),
        read(memory, 18),
    )
    source, target = deep(HOST, host, 8, 4), deep(DEVICE, memory, 8, 4)
    ask(copy(source, target, 8, 4, 8), copy(source, target, 8, 4, 9), copy(source, target, 8, 4, 0))
    ask(copy(source, target, 9, 2, 2), copy(source, target, 8, 5, 2), copy(source, target, 8, 5, 1))
    ask(copy(source, target, 9, 1, 1), copy(source, target, 9, 1, 2))
    ask(
        copy(deep(HOST, host, 8, 0), target, 8, 2, 1), copy(deep(HOST, host, 8, 0), target, 8, 2, 2)
    )
    ask(
        copy(deep(HOST, host, 0, 0), target, 8, 2, 1),
        copy(deep(HOST, host, 8, 4, level=1), target, 1, 1, 1),
    )
    ask(
        copy(source, deep(DEVICE, memory, 8, 4, 0, 3), 8, 2, 2),
        copy(source, deep(DEVICE, memory, 8, 4, 0, 3), 8, 2, 1),
    )
    ask(copy(source, target, 2, 2, 2, by=cu.Memcpy3DAsync_v2), cu.Memcpy3D_v2(None))


@alone
def pools():
    start()
    stream, pool = new_stream(), must.DeviceGetDefaultMemPool(HANDLE, 0)
    ask(
        cu.DeviceGetMemPool(HANDLE, 0),
        cu.DeviceGetDefaultMemPool(HANDLE, 1),
        cu.MemPoolDestroy(pool),
    )
    ask(
        cu.MemGetDefaultMemPool(HANDLE, array(INT, 1, 0), 1),
        cu.MemGetMemPool(HANDLE, array(INT, 1, 0), 1),
    )
    ask(
        cu.MemAllocAsync(HANDLE, 0, stream),
        cu.MemAllocAsync(None, 4, stream),
        cu.MemFreeAsync(0, stream),
    )
    ask(cu.MemAllocAsync(HANDLE, 1 << 50, stream))
    ask([cu.MemPoolGetAttribute(pool, number, SIZE) for number in range(10)])
    memory = must.MemAllocAsync(HANDLE, 1000, stream)
    ask(
        memory % 512,
        cu.MemPoolGetAttribute(pool, 7, SIZE),
        must.MemPoolGetAttribute(pool, 5, SIZE) >= 1000,
    )
    ask(
        cu.MemFreeAsync(memory + 8, stream), beside(stream, lambda: cu.MemFreeAsync(memory, stream))
    )
    ask(
        cu.MemFreeAsync(memory, stream),
        cu.MemPoolGetAttribute(pool, 7, SIZE),
        cu.MemPoolGetAttribute(pool, 8, SIZE),
    )
    ask(cu.MemPoolSetAttribute(pool, 8, array(SIZE, 0)), cu.MemPoolGetAttribute(pool, 8, SIZE))
    ask([cu.MemPoolSetAttribute(pool, number, array(SIZE, 1)) for number in range(10)])
    ask(cu.MemPoolGetAttribute(pool, 4, SIZE), cu.MemPoolTrimTo(pool, 0), cu.MemPoolTrimTo(None, 0))
    ask(cu.MemFreeAsync(zeros(4), stream), cu.MemFreeAsync(must.MemAllocHost_v2(HANDLE, 4), stream))
    ask(cu.MemFreeAsync(must.MemAllocManaged(HANDLE, 4, 1), stream))
    memory = must.MemAllocAsync(HANDLE, 4, stream)
    ask(beside(stream, lambda: cu.MemFree_v2(memory)))

    def create(kind=1, place=1, device=0):
        return cu.MemPoolCreate(HANDLE, array(INT, kind, 0, place, device, *[0] * 18))

    ask(create(kind=0), create(place=0), create(device=1), cu.MemPoolCreate(HANDLE, None))
    own = create()[1]
    ask(
        cu.DeviceSetMemPool(0, own),
        cu.DeviceGetMemPool(HANDLE, 0),
        cu.DeviceGetDefaultMemPool(HANDLE, 0),
    )
    ask(cu.PointerGetAttribute(HANDLE, 17, must.MemAllocAsync(HANDLE, 4, stream)))
    ask(
        cu.MemPoolGetAccess(INT, own, array(INT, 1, 0)),
        cu.MemPoolSetAccess(own, array(INT, 1, 0, 3), 1),
    )
    memory = must.MemAllocFromPoolAsync(HANDLE, 4, own, stream)
    ask(
        cu.MemPoolDestroy(own),
        cu.DeviceGetMemPool(HANDLE, 0),
        cu.MemsetD32_v2(memory, 3, 1),
        words(memory),
    )
    ask(cu.MemFreeAsync(memory, stream), cu.MemAllocFromPoolAsync(HANDLE, 4, None, stream))
    must.CtxCreate_v2(HANDLE, 0, 0)
    memory = must.MemAllocAsync(HANDLE, 4, NULL)
    ask(cu.CtxSynchronize(), cu.CtxDestroy_v2(must.CtxGetCurrent(HANDLE)), cu.MemFree_v2(memory))


@alone
def kernels_reach_every_kind():
    start()
    (add,), registered, stream = kernels("add"), pages(1), new_stream()
    must.MemHostRegister_v2(registered, 4, 2)
    for memory in (must.MemAllocHost_v2(HANDLE, 4), must.MemAllocManaged(HANDLE, 4, 1), registered):
        INT.from_address(memory).value = 5
        ask(
            launch(add, memory, 2, block=(3, 1, 1)),
            cu.CtxSynchronize(),
            INT.from_address(memory).value,
        )
    result = zeros(4)

    def use_and_free():
        memory = must.MemAllocAsync(HANDLE, 8 << 20, stream)
        must.MemsetD32Async(memory, 1, 1, stream)
        launch(add, memory, 6, on=stream)
        must.MemcpyDtoDAsync_v2(result, memory, 4, stream)
        return cu.MemFreeAsync(memory, stream)

    ask(use_and_free(), cu.CtxSynchronize(), beside(stream, use_and_free), words(result))


@alone
def a_stream_reuses_what_it_frees():
    start()
    stream, size = new_stream(), must.DeviceTotalMem_v2(SIZE, 0) // 16

    def use_and_free():
        memory = must.MemAllocAsync(HANDLE, size, stream)
        return cu.MemsetD8Async(memory, 0, 64, stream), cu.MemFreeAsync(memory, stream)

    nap = HostFunction(lambda _: time.sleep(0.2))
    ask(cu.LaunchHostFunc(stream, nap, None), {use_and_free() for _ in range(40)})
    ask(cu.CtxSynchronize())
