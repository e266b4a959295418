//! Reading, writing, copying and filling buffers.

use std::ptr;

use heddle_runtime::{Command, HostPointer, Pattern, Place, Region};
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
        Self(Place::Memory(memory.storage.clone()), rect)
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
            size => Command::Fill { to: self.region(), size, pattern: Pattern::new(pattern) },
        }
    }

    fn region(self) -> Region {
        let Self(place, Rect { offset, row_pitch, slice_pitch, .. }) = self;
        Region { place, offset, row_pitch, slice_pitch }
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
    let (from, to) = (Rect::linear(src_offset, size)?, Rect::linear(dst_offset, size)?);
    src_buffer.require_buffer(&command_queue, &from, "src_buffer")?;
    dst_buffer.require_buffer(&command_queue, &to, "dst_buffer")?;
    let command = copy(&src_buffer, from, &dst_buffer, to)?;
    events.enqueue(command_queue, CL_COMMAND_COPY_BUFFER, command)
}

#[cl_entry(clEnqueueFillBuffer)]
fn fill_buffer(
    command_queue: Handle<Queue>,
    buffer: Handle<Memory>,
    pattern: Host,
    pattern_size: usize,
    offset: usize,
    size: usize,
    events: Events,
) -> ClResult<()> {
    let rect = Rect::linear(offset, size)?;
    buffer.require_buffer(&command_queue, &rect, "buffer")?;
    require!(
        pattern_size.is_power_of_two() && pattern_size <= 128,
        CL_INVALID_VALUE,
        "pattern_size {pattern_size} is not a power of two up to 128"
    );
    require!(
        offset.is_multiple_of(pattern_size) && size.is_multiple_of(pattern_size),
        CL_INVALID_VALUE,
        "offset {offset} and size {size} are not both multiples of pattern_size {pattern_size}"
    );
    // SAFETY: `pattern_size` is its size.
    let command = Side::memory(&buffer, rect).fill(unsafe { pattern.bytes(pattern_size) }?);
    events.enqueue(command_queue, CL_COMMAND_FILL_BUFFER, command)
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
    let from = rect(src_origin, region, src_pitches, "src_")?;
    let to = rect(dst_origin, region, dst_pitches, "dst_")?;
    src_buffer.require_buffer(&command_queue, &from, "src_buffer")?;
    dst_buffer.require_buffer(&command_queue, &to, "dst_buffer")?;
    require!(
        src_buffer != dst_buffer
            || (from.row_pitch, from.slice_pitch) == (to.row_pitch, to.slice_pitch),
        CL_INVALID_VALUE,
        "src_buffer is dst_buffer, but their pitches differ"
    );
    let command = copy(&src_buffer, from, &dst_buffer, to)?;
    events.enqueue(command_queue, CL_COMMAND_COPY_BUFFER_RECT, command)
}
