//! Copies and fills at bare addresses.

use heddle_runtime::Command;
use opencl_sys::*;

use super::fits;
use crate::edge::*;
use crate::memory::rect::Rect;
use crate::memory::transfer::{Pattern, Side};
use crate::queue::Queue;

/// # Safety
/// The application lends `size` bytes of `pointer` for as long as the command may run.
unsafe fn side<P>(queue: &Queue, pointer: &Host<P>, size: usize, name: &str) -> ClResult<Side> {
    let address = pointer.number();
    let Some(allocation) = queue.context.allocations.around(address) else {
        Rect::linear(address as usize, size)?;
        // SAFETY: the caller vouches for the memory.
        return unsafe { Side::host(pointer, Rect::linear(0, size)?) };
    };
    require!(
        fits(&allocation, address, size),
        CL_INVALID_VALUE,
        "{size} bytes from {name} pass the end of its allocation"
    );
    let offset = (address - allocation.address()) as usize;
    Ok(Side::storage(allocation, Rect::linear(offset, size)?))
}

pub fn copy(queue: &Queue, dst_ptr: &HostMut, src_ptr: &Host, size: usize) -> ClResult<Command> {
    // SAFETY: the specification lends both to every copy.
    let (target, source) =
        unsafe { (side(queue, dst_ptr, size, "dst_ptr")?, side(queue, src_ptr, size, "src_ptr")?) };
    require!(
        dst_ptr.number().abs_diff(src_ptr.number()) >= size as u64,
        CL_MEM_COPY_OVERLAP,
        "the source and the destination have bytes in common"
    );
    Ok(source.copy_to(target))
}

pub fn fill(queue: &Queue, target: &HostMut, pattern: Pattern, size: usize) -> ClResult<Command> {
    // SAFETY: the specification lends it to every fill.
    let side = unsafe { side(queue, target, size, "the pointer") }?;
    Ok(side.fill(pattern.for_range(target.number() as usize, size)?))
}
