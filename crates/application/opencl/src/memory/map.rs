//! Mapping. The application is given the object's own bytes on the host, which are brought up to
//! date if a GPU has newer ones.

use std::ffi::c_void;

use heddle_runtime::{Command, Use};
use opencl_sys::*;

use super::flags::check_map_flags;
use super::rect::Rect;
use super::{Memory, migration};
use crate::edge::*;
use crate::enqueue::Events;
use crate::lock;
use crate::queue::Queue;

#[derive(Clone, Copy)]
pub(super) struct Mapping {
    address: usize,
    rect: Rect,
    is_written: bool,
}

impl Memory {
    /// Opens a mapping, unless `enqueue` fails.
    fn map(
        &self,
        map_flags: cl_map_flags,
        rect: Rect,
        enqueue: impl FnOnce(Command) -> ClResult<()>,
    ) -> ClResult<*mut c_void> {
        check_map_flags(map_flags)?;
        if map_flags & CL_MAP_READ != 0 {
            self.flags.require_host_reads()?;
        }
        if map_flags & !CL_MAP_READ != 0 {
            self.flags.require_host_writes()?;
        }
        let pointer = self.host_address()?.as_ptr().wrapping_add(rect.offset);
        let has_gaps = rect.end() - rect.offset > rect.size.iter().product::<usize>();
        let is_replaced = map_flags == CL_MAP_WRITE_INVALIDATE_REGION && !has_gaps;
        enqueue(self.bring_to_host(rect, if is_replaced { Use::Replace } else { Use::Read }))?;
        let is_written = map_flags != CL_MAP_READ;
        lock(&self.mappings).push(Mapping { address: pointer.addr(), rect, is_written });
        Ok(pointer.cast())
    }

    fn bring_to_host(&self, rect: Rect, how: Use) -> Command {
        let span = || self.storage.view(rect.offset, rect.end() - rect.offset);
        migration(self.storage.roams().then(span).into_iter(), true, how)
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
    let rect = Rect::linear(offset, size)?;
    buffer.require_buffer(&command_queue, &rect, "buffer")?;
    require!(size > 0, CL_INVALID_VALUE, "size is 0");
    let events = events.blocking(blocking_map);
    buffer.map(map_flags, rect, |command| {
        events.enqueue(command_queue, CL_COMMAND_MAP_BUFFER, command)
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
    image.map(map_flags, rect, |command| {
        events.enqueue(command_queue, CL_COMMAND_MAP_IMAGE, command)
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
    let mapping = {
        let mut mappings = lock(&memobj.mappings);
        let Some(index) = mappings.iter().rposition(|open| open.address == address) else {
            refuse!(CL_INVALID_VALUE, "mapped_ptr is not an open mapping of memobj");
        };
        mappings.swap_remove(index)
    };
    let command = if mapping.is_written {
        memobj.bring_to_host(mapping.rect, Use::Replace)
    } else {
        Command::Nothing
    };
    events
        .enqueue(command_queue, CL_COMMAND_UNMAP_MEM_OBJECT, command)
        .inspect_err(|_| lock(&memobj.mappings).push(mapping))
}
