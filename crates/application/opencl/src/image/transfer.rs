//! Reading, writing, copying and filling images.

use heddle_abi::ImageShape;
use heddle_runtime::Command;
use opencl_sys::*;

use super::color;
use crate::edge::*;
use crate::enqueue::Events;
use crate::memory::Memory;
use crate::memory::rect::Rect;
use crate::memory::transfer::{Side, copy, read, write};
use crate::queue::Queue;

#[cl_entry(clEnqueueReadImage)]
fn read_image(
    command_queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking_read: bool,
    origin: [usize; 3],
    region: [usize; 3],
    pitches: Pitches,
    ptr: HostMut,
    events: Events,
) -> ClResult<()> {
    let layout = image.require_image(&command_queue, "image")?;
    let pixels = layout.rect(origin, region)?;
    let command = read(&image, pixels, &ptr, layout.host_rect(&pixels, pitches)?)?;
    events.blocking(blocking_read).enqueue(command_queue, CL_COMMAND_READ_IMAGE, command)
}

#[cl_entry(clEnqueueWriteImage)]
fn write_image(
    command_queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking_write: bool,
    origin: [usize; 3],
    region: [usize; 3],
    pitches: Pitches,
    ptr: Host,
    events: Events,
) -> ClResult<()> {
    let layout = image.require_image(&command_queue, "image")?;
    let pixels = layout.rect(origin, region)?;
    let command = write(&image, pixels, &ptr, layout.host_rect(&pixels, pitches)?)?;
    events.blocking(blocking_write).enqueue(command_queue, CL_COMMAND_WRITE_IMAGE, command)
}

#[cl_entry(clEnqueueCopyImage)]
fn copy_image(
    command_queue: Handle<Queue>,
    src_image: Handle<Memory>,
    dst_image: Handle<Memory>,
    src_origin: [usize; 3],
    dst_origin: [usize; 3],
    region: [usize; 3],
    events: Events,
) -> ClResult<()> {
    let command =
        between_images(&command_queue, [src_image, dst_image], [src_origin, dst_origin], region)?;
    events.enqueue(command_queue, CL_COMMAND_COPY_IMAGE, command)
}

pub fn between_images(
    queue: &Queue,
    [src_image, dst_image]: [Handle<Memory>; 2],
    [src_origin, dst_origin]: [[usize; 3]; 2],
    region: [usize; 3],
) -> ClResult<Command> {
    let source = src_image.require_image(queue, "src_image")?;
    let target = dst_image.require_image(queue, "dst_image")?;
    require!(
        source.format == target.format,
        CL_IMAGE_FORMAT_MISMATCH,
        "src_image and dst_image have different formats"
    );
    let (from, to) = (source.rect(src_origin, region)?, target.rect(dst_origin, region)?);
    copy(&src_image, from, &dst_image, to)
}

#[cl_entry(clEnqueueFillImage)]
fn fill_image(
    command_queue: Handle<Queue>,
    image: Handle<Memory>,
    fill_color: Host,
    origin: [usize; 3],
    region: [usize; 3],
    events: Events,
) -> ClResult<()> {
    let command = fill(&command_queue, &image, &fill_color, origin, region)?;
    events.enqueue(command_queue, CL_COMMAND_FILL_IMAGE, command)
}

pub fn fill(
    queue: &Queue,
    image: &Memory,
    fill_color: &Host,
    origin: [usize; 3],
    region: [usize; 3],
) -> ClResult<Command> {
    let layout = image.require_image(queue, "image")?;
    let pixels = layout.rect(origin, region)?;
    // SAFETY: a depth is one 32-bit value, and any other color is four.
    let color = unsafe {
        match layout.format.order {
            CL_DEPTH => [fill_color.read()?, 0, 0, 0],
            _ => fill_color.read()?,
        }
    };
    Ok(Side::memory(image, pixels).fill(&color::pixel(layout.format, color)))
}

#[cl_entry(clEnqueueCopyImageToBuffer)]
fn copy_image_to_buffer(
    command_queue: Handle<Queue>,
    src_image: Handle<Memory>,
    dst_buffer: Handle<Memory>,
    src_origin: [usize; 3],
    region: [usize; 3],
    dst_offset: usize,
    events: Events,
) -> ClResult<()> {
    let command =
        to_buffer(&command_queue, &src_image, dst_buffer, src_origin, region, dst_offset)?;
    events.enqueue(command_queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, command)
}

pub fn to_buffer(
    queue: &Queue,
    src_image: &Memory,
    dst_buffer: Handle<Memory>,
    src_origin: [usize; 3],
    region: [usize; 3],
    dst_offset: usize,
) -> ClResult<Command> {
    let from = src_image.require_image(queue, "src_image")?.rect(src_origin, region)?;
    let to = buffer_side(src_image, &from, dst_buffer, dst_offset)?;
    dst_buffer.require_buffer(queue, &to, "dst_buffer")?;
    copy(src_image, from, &dst_buffer, to)
}

#[cl_entry(clEnqueueCopyBufferToImage)]
fn copy_buffer_to_image(
    command_queue: Handle<Queue>,
    src_buffer: Handle<Memory>,
    dst_image: Handle<Memory>,
    src_offset: usize,
    dst_origin: [usize; 3],
    region: [usize; 3],
    events: Events,
) -> ClResult<()> {
    let command =
        from_buffer(&command_queue, src_buffer, &dst_image, src_offset, dst_origin, region)?;
    events.enqueue(command_queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, command)
}

pub fn from_buffer(
    queue: &Queue,
    src_buffer: Handle<Memory>,
    dst_image: &Memory,
    src_offset: usize,
    dst_origin: [usize; 3],
    region: [usize; 3],
) -> ClResult<Command> {
    let to = dst_image.require_image(queue, "dst_image")?.rect(dst_origin, region)?;
    let from = buffer_side(dst_image, &to, src_buffer, src_offset)?;
    src_buffer.require_buffer(queue, &from, "src_buffer")?;
    copy(&src_buffer, from, dst_image, to)
}

/// A buffer holds the pixels of a copy without padding.
fn buffer_side(
    image: &Memory,
    pixels: &Rect,
    buffer: Handle<Memory>,
    offset: usize,
) -> ClResult<Rect> {
    let is_view = image.image.is_some_and(|layout| layout.shape == ImageShape::OneDBuffer)
        && image.parent().is_some_and(|parent| parent.handle() == buffer);
    require!(!is_view, CL_INVALID_MEM_OBJECT, "the image is a 1D image of this very buffer");
    Rect::new([offset, 0, 0], pixels.size, [0, 0], "")
}
