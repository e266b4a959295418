//! Making buffers and sub-buffers.

use opencl_sys::*;

use super::Memory;
use super::flags::Flags;
use super::rect::Rect;
use crate::context::Context;
use crate::edge::*;

#[cl_entry(clCreateBuffer)]
fn create(
    context: Handle<Context>,
    flags: Flags,
    size: usize,
    host_ptr: HostMut,
) -> ClResult<Shared<Memory>> {
    create_with_properties(context, Properties::default(), flags, size, host_ptr)
}

#[cl_entry(clCreateBufferWithProperties)]
fn create_with_properties(
    context: Handle<Context>,
    properties: Properties<cl_mem_properties>,
    flags: Flags,
    size: usize,
    host_ptr: HostMut,
) -> ClResult<Shared<Memory>> {
    context.require_allocatable(size)?;
    let buffer = Memory::new(context, flags, size, &host_ptr)?.with_properties(properties)?;
    let whole = Rect::linear(0, size)?;
    buffer.initialize(whole, &host_ptr, whole)?;
    Ok(Shared::new(buffer))
}

#[cl_entry(clCreateSubBuffer)]
fn create_sub_buffer(
    buffer: Handle<Memory>,
    flags: Flags,
    buffer_create_type: cl_buffer_create_type,
    buffer_create_info: Host,
) -> ClResult<Shared<Memory>> {
    require!(buffer.image.is_none(), CL_INVALID_MEM_OBJECT, "buffer is an image");
    require!(buffer.parent.is_none(), CL_INVALID_MEM_OBJECT, "buffer is itself a sub-buffer");
    require!(
        buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION,
        CL_INVALID_VALUE,
        "buffer_create_type {buffer_create_type:#x} is not CL_BUFFER_CREATE_TYPE_REGION"
    );
    // SAFETY: for this type, it points to a region.
    let cl_buffer_region { origin, size } = unsafe { buffer_create_info.read() }?;
    require!(size > 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    let (end, available) = (Rect::linear(origin, size)?.end(), buffer.storage.size());
    require!(
        end <= available,
        CL_INVALID_VALUE,
        "the region ends at byte {end}, but buffer has {available}"
    );
    let align = buffer.context.home().description().memory_align;
    require!(
        origin.is_multiple_of(align),
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
        "the region's origin {origin} is not a multiple of {align}"
    );
    Ok(Shared::new(Memory::view(buffer, flags, origin, size)?))
}
