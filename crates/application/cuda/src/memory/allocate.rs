//! Getting and freeing device, pinned and registered memory.

use std::ptr::NonNull;

use heddle_runtime::Memory;
use rustix::mm::{MsyncFlags, msync};

use super::{Allocation, Source, new_memory};
use crate::context::Context;
use crate::device::ALIGNMENT;
use crate::driver::{self, FUSE};
use crate::edge::sys::{
    CU_MEMHOSTALLOC_DEVICEMAP, CU_MEMHOSTALLOC_PORTABLE, CU_MEMHOSTALLOC_WRITECOMBINED,
    CU_MEMHOSTREGISTER_DEVICEMAP, CU_MEMHOSTREGISTER_IOMEMORY, CU_MEMHOSTREGISTER_PORTABLE,
    CU_MEMHOSTREGISTER_READ_ONLY,
};
use crate::edge::*;

pub(super) fn allocate_as(source: Source, address: Out<u64>, size: usize) -> CuResult<()> {
    let context = Context::current()?;
    require!(size > 0, "an allocation needs at least one byte");
    address.put_with(|| Allocation::add(new_memory(context.device, size)?, source, Some(context)))
}

#[cu_entry(cuMemAlloc_v2)]
fn allocate(address: Out<u64>, size: usize) -> CuResult<()> {
    allocate_as(Source::Device, address, size)
}

#[cu_entry(cuMemAllocPitch_v2)]
fn allocate_rows(
    address: Out<u64>,
    pitch: Out<usize>,
    row_bytes: usize,
    rows: usize,
    element_bytes: u32,
) -> CuResult<()> {
    Context::current()?;
    require!(matches!(element_bytes, 4 | 8 | 16), "an element has 4, 8 or 16 bytes");
    let padded = row_bytes.checked_next_multiple_of(ALIGNMENT as usize).unwrap_or(usize::MAX);
    pitch.put_with(|| allocate(address, padded.saturating_mul(rows)).map(|()| padded))
}

#[cu_entry(cuMemFree_v2)]
fn free(address: u64) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    FUSE.check()?;
    if address == 0 {
        return Ok(());
    }
    let allocation = Allocation::starting_at(address)?;
    let is_free_to_go =
        matches!(allocation.source, Source::Device | Source::Pool(_) | Source::Managed(_));
    require!(is_free_to_go, "{address:#x} is the host's memory or a module's");
    allocation.wait_and_free()
}

#[cu_entry(cuMemAllocHost_v2)]
fn allocate_pinned(address: Out<u64>, size: usize) -> CuResult<()> {
    allocate_pinned_with_flags(address, size, 0)
}

#[cu_entry(cuMemHostAlloc)]
fn allocate_pinned_with_flags(address: Out<u64>, size: usize, flags: u32) -> CuResult<()> {
    Context::current()?;
    let known =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    require!(flags & !known == 0, "flags is {flags:#x}");
    if size == 0 {
        return address.put(0);
    }
    let is_write_combined = flags & CU_MEMHOSTALLOC_WRITECOMBINED != 0;
    allocate_as(Source::Pinned { is_write_combined }, address, size)
}

#[cu_entry(cuMemFreeHost)]
fn free_pinned(address: u64) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    if address == 0 {
        return Ok(());
    }
    let allocation = Allocation::starting_at(address)?;
    require!(matches!(allocation.source, Source::Pinned { .. }), "{address:#x} is not pinned");
    allocation.wait_and_free()
}

#[cu_entry(cuMemHostRegister, cuMemHostRegister_v2)]
fn register(start: Untyped, size: usize, flags: u32) -> CuResult<()> {
    let context = Context::current()?;
    let known = CU_MEMHOSTREGISTER_PORTABLE
        | CU_MEMHOSTREGISTER_DEVICEMAP
        | CU_MEMHOSTREGISTER_IOMEMORY
        | CU_MEMHOSTREGISTER_READ_ONLY;
    require!(flags & !known == 0, "flags is {flags:#x}");
    let start = start.address()?.cast();
    require!(size > 0 && is_mapped(start, size), "the process has no {size} bytes at {start:p}");
    // SAFETY: the application keeps the bytes until it unregisters them, which waits for all use.
    let memory = unsafe { Memory::from_host(context.device, start, size) }?;
    let is_read_only = flags & CU_MEMHOSTREGISTER_READ_ONLY != 0;
    Allocation::add(memory, Source::Registered { is_read_only }, Some(context)).map(drop)
}

fn is_mapped(start: NonNull<u8>, size: usize) -> bool {
    let head = start.addr().get() % rustix::param::page_size();
    let page = start.as_ptr().wrapping_sub(head).cast();
    // SAFETY: with this flag, the call only checks the range.
    size <= isize::MAX as usize && unsafe { msync(page, head + size, MsyncFlags::ASYNC) }.is_ok()
}

#[cu_entry(cuMemHostUnregister)]
fn unregister(start: Untyped) -> CuResult<()> {
    driver::ready_on_this_thread().and(start.address())?;
    let address = start.number();
    let is_known = Allocation::around(address).is_some();
    require!(is_known, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "{address:#x} is not registered");
    let allocation = Allocation::starting_at(address)?;
    require!(
        matches!(allocation.source, Source::Registered { .. }),
        "{address:#x} is not registered"
    );
    allocation.wait_and_free()
}

#[cu_entry(cuMemHostGetDevicePointer_v2)]
fn device_address(on_device: Out<u64>, address: u64, flags: u32) -> CuResult<()> {
    Context::current()?;
    require!(flags == 0, "flags is {flags:#x}, and must be 0");
    on_device.put(host_flags(address).map(|_| address)?)
}

#[cu_entry(cuMemHostGetFlags)]
fn flags(flags: Out<u32>, address: u64) -> CuResult<()> {
    Context::current()?;
    flags.put(host_flags(address)?)
}

fn host_flags(address: u64) -> CuResult<u32> {
    Ok(match Allocation::holding(address, 0)?.0.source {
        Source::Pinned { is_write_combined: true } => {
            CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED
        }
        Source::Pinned { .. } | Source::Registered { .. } => CU_MEMHOSTALLOC_DEVICEMAP,
        _ => refuse!(CUDA_ERROR_INVALID_VALUE, "{address:#x} is not the host's memory"),
    })
}
