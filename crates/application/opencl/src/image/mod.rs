//! Images: memory objects with a [`layout::Layout`].

mod color;
pub mod create;
pub mod format;
pub mod layout;
pub mod transfer;

use std::ptr;

use heddle_abi::ImageShape::*;
use opencl_sys::*;

use self::format::Format;
use crate::context::Context;
use crate::edge::*;
use crate::memory::Memory;
use crate::memory::flags::Flags;

#[cl_entry(clGetSupportedImageFormats)]
fn supported_formats(
    _context: Handle<Context>,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    image_formats: ListOut<cl_image_format>,
) -> ClResult<()> {
    let is_written = Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?.kernel_writes();
    let Some(shape) = layout::shape_of(image_type) else {
        refuse!(CL_INVALID_VALUE, "image_type {image_type:#x} is not an image type");
    };
    image_formats.require_room()?;
    let formats: Vec<_> =
        Format::supported(shape).filter(|format| !(is_written && format.is_srgb())).collect();
    image_formats.put(formats.into_iter().map(Into::into));
    Ok(())
}

#[cl_entry(clGetImageInfo)]
fn info(image: Handle<Memory>, param_name: cl_image_info, out: InfoOut) -> ClResult<()> {
    let layout = image.layout("image")?;
    let [width, rows, slices] = layout.size;
    // A side that the shape lacks is reported as 0.
    let side = |size, shapes: &[_]| if shapes.contains(&layout.shape) { size } else { 0 };
    match param_name {
        CL_IMAGE_FORMAT => out.put(cl_image_format::from(layout.format)),
        CL_IMAGE_ELEMENT_SIZE => out.put(layout.format.pixel_bytes()),
        CL_IMAGE_ROW_PITCH => out.put(layout.row_pitch),
        CL_IMAGE_SLICE_PITCH => out.put(layout.reported_slice_pitch()),
        CL_IMAGE_WIDTH => out.put(width),
        CL_IMAGE_HEIGHT => out.put(side(rows, &[TwoD, TwoDArray, ThreeD])),
        CL_IMAGE_DEPTH => out.put(side(slices, &[ThreeD])),
        CL_IMAGE_ARRAY_SIZE => out.put(side(slices, &[OneDArray, TwoDArray])),
        CL_IMAGE_BUFFER => {
            let buffer = image.parent().filter(|parent| parent.image.is_none());
            out.put(buffer.map_or(ptr::null_mut(), Shared::raw))
        }
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => out.put(0_u32),
        _ => unknown_query(param_name),
    }
}
