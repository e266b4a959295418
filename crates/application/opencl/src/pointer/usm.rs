//! `cl_intel_unified_shared_memory`. Its three types of allocation differ only in what they report.

use std::ffi::c_void;
use std::ptr;

use heddle_runtime::Command;
use opencl_sys::*;

use super::{Allocation, Maker, allocate, transfer};
use crate::context::Context;
use crate::device::Device;
use crate::edge::*;
use crate::enqueue::Events;
use crate::memory::flags;
use crate::memory::transfer::Pattern;
use crate::queue::Queue;

pub const CAPABILITIES: cl_device_unified_shared_memory_capabilities_intel =
    CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL
        | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
        | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
        | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;

/// Where the application has asked for an allocation to be.
#[derive(Clone)]
pub(super) struct Placement {
    memory_type: cl_unified_shared_memory_type_intel,
    device: Option<Shared<Device>>,
    flags: cl_mem_alloc_flags_intel,
}

fn maker(
    context: &Context,
    memory_type: cl_unified_shared_memory_type_intel,
    device: Option<Handle<Device>>,
    properties: Properties<cl_mem_properties_intel>,
) -> ClResult<Maker> {
    context.devices.select(device.as_slice())?;
    context.require_only_cpu("cl_intel_unified_shared_memory")?;
    let is_valid =
        |flags: cl_mem_alloc_flags_intel| match flags & !CL_MEM_ALLOC_WRITE_COMBINED_INTEL {
            CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL
            | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL => memory_type == CL_MEM_TYPE_SHARED_INTEL,
            rest => rest == 0,
        };
    let mut flags = 0;
    for &[name, value] in properties.pairs(CL_INVALID_PROPERTY)? {
        require!(
            name == CL_MEM_ALLOC_FLAGS_INTEL && is_valid(value),
            CL_INVALID_PROPERTY,
            "properties cannot have {name:#x} as {value:#x}"
        );
        flags = value;
    }
    Ok(Maker::Usm(Placement { memory_type, device: device.map(Handle::share), flags }))
}

#[cl_entry(clHostMemAllocINTEL)]
fn allocate_on_host(
    context: Handle<Context>,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> ClResult<*mut c_void> {
    allocate(context, maker(&context, CL_MEM_TYPE_HOST_INTEL, None, properties)?, size, alignment)
}

#[cl_entry(clDeviceMemAllocINTEL)]
fn allocate_on_device(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> ClResult<*mut c_void> {
    let maker = maker(&context, CL_MEM_TYPE_DEVICE_INTEL, Some(device), properties)?;
    allocate(context, maker, size, alignment)
}

#[cl_entry(clSharedMemAllocINTEL)]
fn allocate_shared(
    context: Handle<Context>,
    device: Option<Handle<Device>>,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> ClResult<*mut c_void> {
    let maker = maker(&context, CL_MEM_TYPE_SHARED_INTEL, device, properties)?;
    allocate(context, maker, size, alignment)
}

/// Gives `None` for null.
fn remove(context: &Context, ptr: &HostMut) -> ClResult<Option<Allocation>> {
    let allocation = context.allocations.remove(ptr.number(), |it| matches!(it, Maker::Usm(_)));
    require!(
        allocation.is_some() || ptr.is_null(),
        CL_INVALID_VALUE,
        "ptr is not the start of a USM allocation of context"
    );
    Ok(allocation)
}

#[cl_entry(clMemFreeINTEL)]
fn free(context: Handle<Context>, ptr: HostMut) -> ClResult<()> {
    remove(&context, &ptr).map(drop)
}

/// Any kernel may follow a pointer to the allocation, so this waits for all commands.
#[cl_entry(clMemBlockingFreeINTEL)]
fn wait_and_free(context: Handle<Context>, ptr: HostMut) -> ClResult<()> {
    let Some(allocation) = remove(&context, &ptr)? else { return Ok(()) };
    context.wait_for_queues().map_err(|refusal| refusal.holding(allocation))
}

#[cl_entry(clGetMemAllocInfoINTEL)]
fn info(
    context: Handle<Context>,
    ptr: Host,
    param_name: cl_mem_info_intel,
    out: InfoOut,
) -> ClResult<()> {
    let found = context.allocations.inspect(ptr.number(), |it| match &it.maker {
        Maker::Usm(placement) => Some((placement.clone(), it.storage.address(), it.storage.size())),
        Maker::Svm { .. } | Maker::Buffer => None,
    });
    let unknown = Placement { memory_type: CL_MEM_TYPE_UNKNOWN_INTEL, device: None, flags: 0 };
    let (placement, start, size) = found.flatten().unwrap_or((unknown, 0, 0));
    match param_name {
        CL_MEM_ALLOC_TYPE_INTEL => out.put(placement.memory_type),
        CL_MEM_ALLOC_BASE_PTR_INTEL => out.put(start),
        CL_MEM_ALLOC_SIZE_INTEL => out.put(size),
        CL_MEM_ALLOC_DEVICE_INTEL => {
            out.put(placement.device.as_ref().map_or(ptr::null_mut(), Shared::raw))
        }
        _ if u64::from(param_name) == CL_MEM_ALLOC_FLAGS_INTEL => out.put(placement.flags),
        _ => unknown_query(param_name),
    }
}

#[cl_entry(clEnqueueMemcpyINTEL)]
fn copy(
    command_queue: Handle<Queue>,
    blocking: bool,
    dst_ptr: HostMut,
    src_ptr: Host,
    size: usize,
    events: Events,
) -> ClResult<()> {
    let command = transfer::copy(&command_queue, &dst_ptr, &src_ptr, size)?;
    events.blocking(blocking).enqueue(command_queue, CL_COMMAND_MEMCPY_INTEL, command)
}

#[cl_entry(clEnqueueMemFillINTEL)]
fn fill(
    command_queue: Handle<Queue>,
    dst_ptr: HostMut,
    pattern: Pattern,
    size: usize,
    events: Events,
) -> ClResult<()> {
    let command = transfer::fill(&command_queue, &dst_ptr, pattern, size)?;
    events.enqueue(command_queue, CL_COMMAND_MEMFILL_INTEL, command)
}

/// The extension has dropped this call, but older programs still make it.
#[cl_entry(clEnqueueMemsetINTEL)]
fn set_bytes(
    command_queue: Handle<Queue>,
    dst_ptr: HostMut,
    value: cl_int,
    size: usize,
    events: Events,
) -> ClResult<()> {
    fill(command_queue, dst_ptr, Pattern::of_byte(&(value as u8)), size, events)
}

#[cl_entry(clEnqueueMigrateMemINTEL)]
fn migrate(
    command_queue: Handle<Queue>,
    _ptr: Host,
    _size: usize,
    flags: cl_mem_migration_flags,
    events: Events,
) -> ClResult<()> {
    flags::check_migration_flags(flags)?;
    events.enqueue(command_queue, CL_COMMAND_MIGRATEMEM_INTEL, Command::Nothing)
}

/// The extension names no advice, and programs pass on what other devices take, so all is ignored.
#[cl_entry(clEnqueueMemAdviseINTEL)]
fn advise(
    command_queue: Handle<Queue>,
    _ptr: Host,
    _size: usize,
    _advice: cl_mem_advice_intel,
    events: Events,
) -> ClResult<()> {
    events.enqueue(command_queue, CL_COMMAND_MEMADVISE_INTEL, Command::Nothing)
}
