//! Mapping. The application is given the object's own bytes, so nothing is ever copied.

use std::ffi::c_void;

use heddle_runtime::Command;
use opencl_sys::*;

use super::Memory;
use super::flags::check_map_flags;
use super::rect::Rect;
use crate::edge::*;
use crate::enqueue::Events;
use crate::lock;
use crate::queue::Queue;

impl Memory {
    /// Opens a mapping at `offset`, unless `enqueue` fails.
    fn map(
        &self,
        map_flags: cl_map_flags,
        offset: usize,
        enqueue: impl FnOnce() -> ClResult<()>,
    ) -> ClResult<*mut c_void> {
        check_map_flags(map_flags)?;
        if map_flags & CL_MAP_READ != 0 {
            self.flags.require_host_reads()?;
        }
        if map_flags & !CL_MAP_READ != 0 {
            self.flags.require_host_writes()?;
        }
        let pointer = self.host_address()?.as_ptr().wrapping_add(offset);
        enqueue()?;
        lock(&self.mappings).push(pointer.addr());
        Ok(pointer.cast())
    }
}

#[cl_entry(clEnqueueMapBuffer)]
fn map_buffer(
    command_queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking_map: bool,
    map_flags: cl_map_flags,
    offset: usize,
    size: usize,
    events: Events,
) -> ClResult<*mut c_void> {
    buffer.require_buffer(&command_queue, &Rect::linear(offset, size)?, "buffer")?;
    require!(size > 0, CL_INVALID_VALUE, "size is 0");
    let events = events.blocking(blocking_map);
    buffer.map(map_flags, offset, || {
        events.enqueue(command_queue, CL_COMMAND_MAP_BUFFER, Command::Nothing)
    })
}

#[cl_entry(clEnqueueMapImage)]
fn map_image(
    command_queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking_map: bool,
    map_flags: cl_map_flags,
    origin: [usize; 3],
    region: [usize; 3],
    image_row_pitch: Out<usize>,
    image_slice_pitch: Out<usize>,
    events: Events,
) -> ClResult<*mut c_void> {
    let layout = image.require_image(&command_queue, "image")?;
    let rect = layout.rect(origin, region)?;
    require!(image_row_pitch.is_wanted(), CL_INVALID_VALUE, "image_row_pitch is null");
    require!(
        image_slice_pitch.is_wanted() || !layout.has_slices(),
        CL_INVALID_VALUE,
        "image_slice_pitch is null, but the image has slices"
    );
    image_row_pitch.set(layout.row_pitch);
    image_slice_pitch.set(layout.reported_slice_pitch());
    let events = events.blocking(blocking_map);
    image.map(map_flags, rect.offset, || {
        events.enqueue(command_queue, CL_COMMAND_MAP_IMAGE, Command::Nothing)
    })
}

#[cl_entry(clEnqueueUnmapMemObject)]
fn unmap(
    command_queue: Handle<Queue>,
    memobj: Handle<Memory>,
    mapped_ptr: HostMut,
    events: Events,
) -> ClResult<()> {
    command_queue.context.require_same(&memobj.context, "memobj")?;
    let address = mapped_ptr.address()?.addr().get();
    {
        let mut mappings = lock(&memobj.mappings);
        let Some(index) = mappings.iter().rposition(|&open| open == address) else {
            refuse!(CL_INVALID_VALUE, "mapped_ptr is not an open mapping of memobj");
        };
        mappings.swap_remove(index);
    }
    events
        .enqueue(command_queue, CL_COMMAND_UNMAP_MEM_OBJECT, Command::Nothing)
        .inspect_err(|_| lock(&memobj.mappings).push(address))
}
