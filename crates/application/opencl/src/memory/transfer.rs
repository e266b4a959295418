//! Reading, writing, copying and filling buffers.

use std::ffi::c_void;
use std::{ptr, slice};

use heddle_runtime::{self as runtime, Command, HostPointer, Place, Region};
use opencl_sys::*;

use super::Memory;
use super::rect::Rect;
use crate::edge::*;
use crate::enqueue::Events;
use crate::queue::Queue;

/// One end of a transfer.
pub struct Side(Place, Rect);

impl Side {
    /// The caller has checked that `rect` lies in `memory`.
    #[inline]
    pub fn memory(memory: &Memory, rect: Rect) -> Self {
        Self::storage(memory.storage.clone(), rect)
    }

    #[inline]
    pub fn storage(storage: runtime::Memory, rect: Rect) -> Self {
        Self(Place::Memory(storage), rect)
    }

    /// # Safety
    /// The application lends `rect` of `ptr` until the command ends.
    #[inline]
    pub unsafe fn host<P>(ptr: &Host<P>, rect: Rect) -> ClResult<Self> {
        // SAFETY: the caller vouches for the memory.
        Ok(Self(Place::Host(unsafe { HostPointer::new(ptr.address()?.as_ptr()) }), rect))
    }

    /// The two sides have the same size.
    #[inline]
    pub fn copy_to(self, target: Self) -> Command {
        match self.1.size {
            [0, ..] => Command::Nothing,
            size => Command::Copy { from: self.region(), to: target.region(), size },
        }
    }

    pub fn fill(self, pattern: &[u8]) -> Command {
        match self.1.size {
            [0, ..] => Command::Nothing,
            size => {
                Command::Fill { to: self.region(), size, pattern: runtime::Pattern::new(pattern) }
            }
        }
    }

    fn region(self) -> Region {
        let Self(place, Rect { offset, row_pitch, slice_pitch, .. }) = self;
        Region { place, offset, row_pitch, slice_pitch }
    }
}

/// `pattern` and `pattern_size`.
#[derive(Clone, Copy)]
pub struct Pattern<'a>(&'a [u8]);

impl FromC for Pattern<'_> {
    type C = (*const c_void, usize);

    unsafe fn from_c((start, size): Self::C, name: &'static str) -> ClResult<Self> {
        require!(
            size.is_power_of_two() && size <= runtime::Pattern::MAX_BYTES,
            CL_INVALID_VALUE,
            "pattern_size {size} is not a power of two up to 128"
        );
        // SAFETY: the pattern is null or has that size.
        Ok(Self(unsafe { List::new(start.cast(), name).first(size) }?))
    }

    unsafe fn show((start, size): Self::C, name: &'static str, shown: &mut Shown) {
        shown.add_plain(name, &start);
        shown.add("pattern_size", size);
    }
}

impl<'a> Pattern<'a> {
    pub fn of_byte(byte: &'a u8) -> Self {
        Self(slice::from_ref(byte))
    }

    /// The bytes, for a range that must be made of whole, aligned patterns.
    pub fn for_range(self, start: usize, size: usize) -> ClResult<&'a [u8]> {
        let pattern_size = self.0.len();
        require!(
            start.is_multiple_of(pattern_size) && size.is_multiple_of(pattern_size),
            CL_INVALID_VALUE,
            "the start {start} and size {size} are not both multiples of pattern_size {pattern_size}"
        );
        Ok(self.0)
    }
}

/// A copy from an object to the application's memory.
#[inline]
pub fn read(memory: &Memory, rect: Rect, ptr: &HostMut, host: Rect) -> ClResult<Command> {
    // SAFETY: the specification lends `ptr` to every read until it ends.
    let target = unsafe { Side::host(ptr, host) }?;
    memory.flags.require_host_reads()?;
    Ok(Side::memory(memory, rect).copy_to(target))
}

/// A copy from the application's memory to an object.
#[inline]
pub fn write(memory: &Memory, rect: Rect, ptr: &Host, host: Rect) -> ClResult<Command> {
    // SAFETY: the specification lends `ptr` to every write until it ends.
    let source = unsafe { Side::host(ptr, host) }?;
    memory.flags.require_host_writes()?;
    Ok(source.copy_to(Side::memory(memory, rect)))
}

/// A copy between two objects.
pub fn copy(source: &Memory, from: Rect, target: &Memory, to: Rect) -> ClResult<Command> {
    let (source_owner, read) = source.in_owner(from);
    let (target_owner, written) = target.in_owner(to);
    require!(
        !(ptr::eq(source_owner, target_owner) && read.overlaps(&written)),
        CL_MEM_COPY_OVERLAP,
        "the source and the destination have bytes in common"
    );
    Ok(Side::memory(source, from).copy_to(Side::memory(target, to)))
}

#[cl_entry(clEnqueueReadBuffer)]
fn read_buffer(
    command_queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking_read: bool,
    offset: usize,
    size: usize,
    ptr: HostMut,
    events: Events,
) -> ClResult<()> {
    let rect = Rect::linear(offset, size)?;
    buffer.require_buffer(&command_queue, &rect, "buffer")?;
    let command = read(&buffer, rect, &ptr, Rect { offset: 0, ..rect })?;
    events.blocking(blocking_read).enqueue(command_queue, CL_COMMAND_READ_BUFFER, command)
}

#[cl_entry(clEnqueueWriteBuffer)]
fn write_buffer(
    command_queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking_write: bool,
    offset: usize,
    size: usize,
    ptr: Host,
    events: Events,
) -> ClResult<()> {
    let rect = Rect::linear(offset, size)?;
    buffer.require_buffer(&command_queue, &rect, "buffer")?;
    let command = write(&buffer, rect, &ptr, Rect { offset: 0, ..rect })?;
    events.blocking(blocking_write).enqueue(command_queue, CL_COMMAND_WRITE_BUFFER, command)
}

#[cl_entry(clEnqueueCopyBuffer)]
fn copy_buffer(
    command_queue: Handle<Queue>,
    src_buffer: Handle<Memory>,
    dst_buffer: Handle<Memory>,
    src_offset: usize,
    dst_offset: usize,
    size: usize,
    events: Events,
) -> ClResult<()> {
    let command =
        copy_range(&command_queue, [src_buffer, dst_buffer], [src_offset, dst_offset], size)?;
    events.enqueue(command_queue, CL_COMMAND_COPY_BUFFER, command)
}

/// In each pair, the source comes first.
pub fn copy_range(
    queue: &Queue,
    buffers: [Handle<Memory>; 2],
    [from, to]: [usize; 2],
    size: usize,
) -> ClResult<Command> {
    copy_buffers(queue, buffers, Rect::linear(from, size)?, Rect::linear(to, size)?)
}

fn copy_buffers(
    queue: &Queue,
    [source, target]: [Handle<Memory>; 2],
    from: Rect,
    to: Rect,
) -> ClResult<Command> {
    source.require_buffer(queue, &from, "src_buffer")?;
    target.require_buffer(queue, &to, "dst_buffer")?;
    require!(
        source != target || (from.row_pitch, from.slice_pitch) == (to.row_pitch, to.slice_pitch),
        CL_INVALID_VALUE,
        "src_buffer is dst_buffer, but their pitches differ"
    );
    copy(&source, from, &target, to)
}

#[cl_entry(clEnqueueFillBuffer)]
fn fill_buffer(
    command_queue: Handle<Queue>,
    buffer: Handle<Memory>,
    pattern: Pattern,
    offset: usize,
    size: usize,
    events: Events,
) -> ClResult<()> {
    let command = fill_range(&command_queue, &buffer, pattern, offset, size)?;
    events.enqueue(command_queue, CL_COMMAND_FILL_BUFFER, command)
}

pub fn fill_range(
    queue: &Queue,
    buffer: &Memory,
    pattern: Pattern,
    offset: usize,
    size: usize,
) -> ClResult<Command> {
    let rect = Rect::linear(offset, size)?;
    buffer.require_buffer(queue, &rect, "buffer")?;
    Ok(Side::memory(buffer, rect).fill(pattern.for_range(offset, size)?))
}

/// One side of a rectangle command. Unlike an image's host side, its slices are whole rows.
fn rect(origin: [usize; 3], region: [usize; 3], pitches: Pitches, side: &str) -> ClResult<Rect> {
    let rect = Rect::new(origin, region, pitches, side)?;
    let Rect { row_pitch, slice_pitch, .. } = rect;
    require!(
        slice_pitch.is_multiple_of(row_pitch),
        CL_INVALID_VALUE,
        "{side}slice_pitch {slice_pitch} is not a multiple of {side}row_pitch {row_pitch}"
    );
    Ok(rect)
}

#[cl_entry(clEnqueueReadBufferRect)]
fn read_rect(
    command_queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking_read: bool,
    buffer_origin: [usize; 3],
    host_origin: [usize; 3],
    region: [usize; 3],
    buffer_pitches: Pitches,
    host_pitches: Pitches,
    ptr: HostMut,
    events: Events,
) -> ClResult<()> {
    let inside = rect(buffer_origin, region, buffer_pitches, "buffer_")?;
    buffer.require_buffer(&command_queue, &inside, "buffer")?;
    let command = read(&buffer, inside, &ptr, rect(host_origin, region, host_pitches, "host_")?)?;
    events.blocking(blocking_read).enqueue(command_queue, CL_COMMAND_READ_BUFFER_RECT, command)
}

#[cl_entry(clEnqueueWriteBufferRect)]
fn write_rect(
    command_queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking_write: bool,
    buffer_origin: [usize; 3],
    host_origin: [usize; 3],
    region: [usize; 3],
    buffer_pitches: Pitches,
    host_pitches: Pitches,
    ptr: Host,
    events: Events,
) -> ClResult<()> {
    let inside = rect(buffer_origin, region, buffer_pitches, "buffer_")?;
    buffer.require_buffer(&command_queue, &inside, "buffer")?;
    let command = write(&buffer, inside, &ptr, rect(host_origin, region, host_pitches, "host_")?)?;
    events.blocking(blocking_write).enqueue(command_queue, CL_COMMAND_WRITE_BUFFER_RECT, command)
}

#[cl_entry(clEnqueueCopyBufferRect)]
fn copy_rect(
    command_queue: Handle<Queue>,
    src_buffer: Handle<Memory>,
    dst_buffer: Handle<Memory>,
    src_origin: [usize; 3],
    dst_origin: [usize; 3],
    region: [usize; 3],
    src_pitches: Pitches,
    dst_pitches: Pitches,
    events: Events,
) -> ClResult<()> {
    let (buffers, origins) = ([src_buffer, dst_buffer], [src_origin, dst_origin]);
    let command = copy_box(&command_queue, buffers, origins, region, [src_pitches, dst_pitches])?;
    events.enqueue(command_queue, CL_COMMAND_COPY_BUFFER_RECT, command)
}

/// In each pair, the source comes first.
pub fn copy_box(
    queue: &Queue,
    buffers: [Handle<Memory>; 2],
    origins: [[usize; 3]; 2],
    region: [usize; 3],
    pitches: [Pitches; 2],
) -> ClResult<Command> {
    let from = rect(origins[0], region, pitches[0], "src_")?;
    copy_buffers(queue, buffers, from, rect(origins[1], region, pitches[1], "dst_")?)
}
