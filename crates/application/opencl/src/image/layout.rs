//! Where an image's pixels are.
//!
//! Every image is laid out as slices of rows. The layers of an array are slices, so a 1D array has
//! one row in each. The API counts those layers in its second coordinate instead.

use heddle_abi::{ImageDescriptor, ImageShape};
use opencl_sys::*;

use super::format::Format;
use crate::edge::*;
use crate::memory::rect::Rect;

/// The largest width of a 1D or 2D image, and the largest height of a 2D image.
pub const MAX_2D_SIDE: usize = 32768;
pub const MAX_3D_SIDE: usize = 2048;
pub const MAX_LAYERS: usize = 2048;
/// The largest width of a 1D image over a buffer.
pub const MAX_BUFFER_PIXELS: usize = 1 << 27;

const SHAPES: [(cl_mem_object_type, ImageShape); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, ImageShape::OneD),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageShape::OneDBuffer),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageShape::OneDArray),
    (CL_MEM_OBJECT_IMAGE2D, ImageShape::TwoD),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageShape::TwoDArray),
    (CL_MEM_OBJECT_IMAGE3D, ImageShape::ThreeD),
];

pub fn shape_of(image_type: cl_mem_object_type) -> Option<ImageShape> {
    SHAPES.iter().find(|(known, _)| *known == image_type).map(|&(_, shape)| shape)
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub image_type: cl_mem_object_type,
    pub shape: ImageShape,
    pub format: Format,
    /// Pixels in a row, rows in a slice, and slices.
    pub size: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Layout {
    /// The layout that `image_desc` describes, with the pitches that it gives.
    pub fn new(format: Option<cl_image_format>, desc: &cl_image_desc) -> ClResult<Self> {
        let image_type = desc.image_type;
        let Some(shape) = shape_of(image_type) else {
            refuse!(CL_INVALID_IMAGE_DESCRIPTOR, "image_type {image_type:#x} is not an image type");
        };
        require!(
            desc.num_mip_levels == 0 && desc.num_samples == 0,
            CL_INVALID_IMAGE_DESCRIPTOR,
            "num_mip_levels and num_samples must be 0"
        );
        let format = Format::new(format, shape)?;
        let size = checked_size(shape, desc)?;
        let mut layout =
            Self { image_type, shape, format, size, row_pitch: 0, slice_pitch: 0 }.packed();

        // A pitch covers what it steps over, and is a multiple of the next smaller step.
        let pitch = |given: usize, step: usize, steps: usize, name: &str| {
            let least = step.saturating_mul(steps);
            require!(
                given == 0 || (given >= least && given.is_multiple_of(step)),
                CL_INVALID_IMAGE_DESCRIPTOR,
                "{name} is {given}, but must be a multiple of {step} and at least {least}"
            );
            Ok(given.max(least))
        };
        let slice_pitch = if layout.has_slices() { desc.image_slice_pitch } else { 0 };
        layout.row_pitch =
            pitch(desc.image_row_pitch, format.pixel_bytes(), size[0], "image_row_pitch")?;
        layout.slice_pitch = pitch(slice_pitch, layout.row_pitch, size[1], "image_slice_pitch")?;
        require!(
            layout.bytes() <= isize::MAX as usize,
            CL_INVALID_IMAGE_SIZE,
            "the image's pitches pass the end of the address space"
        );
        Ok(layout)
    }

    /// The same image without padding.
    pub fn packed(self) -> Self {
        let row_pitch = self.size[0] * self.format.pixel_bytes();
        Self { row_pitch, slice_pitch: row_pitch * self.size[1], ..self }
    }

    pub fn bytes(&self) -> usize {
        self.slice_pitch.saturating_mul(self.size[2])
    }

    pub fn has_slices(&self) -> bool {
        matches!(self.shape, ImageShape::OneDArray | ImageShape::TwoDArray | ImageShape::ThreeD)
    }

    /// The slice pitch as the API reports it.
    pub fn reported_slice_pitch(&self) -> usize {
        if self.has_slices() { self.slice_pitch } else { 0 }
    }

    /// All the pixels.
    pub fn whole(&self) -> Rect {
        let Self { size: [width, rows, slices], row_pitch, slice_pitch, .. } = *self;
        let size = [width * self.format.pixel_bytes(), rows, slices];
        Rect { offset: 0, size, row_pitch, slice_pitch }
    }

    /// The pixels of a command's `origin` and `region`, with sides in the API's order.
    pub fn rect(&self, origin: [usize; 3], region: [usize; 3]) -> ClResult<Rect> {
        let [width, rows, slices] = self.size;
        let (bounds, pitches) = match self.shape {
            ImageShape::OneDArray => ([width, slices, 1], [self.slice_pitch, 0]),
            _ => ([width, rows, slices], [self.row_pitch, self.slice_pitch]),
        };
        require!(
            (0..3).all(|side| origin[side].saturating_add(region[side]) <= bounds[side]),
            CL_INVALID_VALUE,
            "region {region:?} at origin {origin:?} is not inside the image of {bounds:?} pixels"
        );
        let in_bytes = |[x, y, z]: [usize; 3]| [x * self.format.pixel_bytes(), y, z];
        Rect::new(in_bytes(origin), in_bytes(region), pitches, "")
    }

    /// The application's side of a read or a write of `pixels`, which came from [`Self::rect`].
    pub fn host_rect(&self, pixels: &Rect, [row_pitch, slice_pitch]: Pitches) -> ClResult<Rect> {
        require!(
            self.has_slices() || slice_pitch == 0,
            CL_INVALID_VALUE,
            "slice_pitch is {slice_pitch}, but the image has no slices"
        );
        if self.shape != ImageShape::OneDArray {
            return Rect::new([0; 3], pixels.size, [row_pitch, slice_pitch], "");
        }
        let [bytes, layers, _] = pixels.size;
        let as_slices = Rect::new([0; 3], [bytes, 1, layers], [row_pitch, slice_pitch], "")?;
        Rect::new([0; 3], pixels.size, [as_slices.slice_pitch, 0], "")
    }

    /// What a kernel is given for pixels at `address`.
    pub fn descriptor(&self, address: u64) -> ImageDescriptor {
        let [width, height, depth] = self.size.map(|side| side as u32);
        ImageDescriptor {
            address,
            row_pitch: self.row_pitch as u64,
            slice_pitch: self.slice_pitch as u64,
            width,
            height,
            depth,
            format: self.format.code(),
        }
    }
}

/// Reads only the fields that the shape has: programs leave the others uninitialized.
fn checked_size(shape: ImageShape, desc: &cl_image_desc) -> ClResult<[usize; 3]> {
    let unused = ("", 1, 1);
    let width = |limit| ("image_width", desc.image_width, limit);
    let height = |limit| ("image_height", desc.image_height, limit);
    let layers = ("image_array_size", desc.image_array_size, MAX_LAYERS);
    let sides = match shape {
        ImageShape::OneD => [width(MAX_2D_SIDE), unused, unused],
        ImageShape::OneDBuffer => [width(MAX_BUFFER_PIXELS), unused, unused],
        ImageShape::OneDArray => [width(MAX_2D_SIDE), unused, layers],
        ImageShape::TwoD => [width(MAX_2D_SIDE), height(MAX_2D_SIDE), unused],
        ImageShape::TwoDArray => [width(MAX_2D_SIDE), height(MAX_2D_SIDE), layers],
        ImageShape::ThreeD => [
            width(MAX_3D_SIDE),
            height(MAX_3D_SIDE),
            ("image_depth", desc.image_depth, MAX_3D_SIDE),
        ],
    };
    for (name, side, limit) in sides {
        require!(
            (1..=limit).contains(&side),
            CL_INVALID_IMAGE_SIZE,
            "{name} is {side}, but must be from 1 to {limit}"
        );
    }
    Ok(sides.map(|(_, side, _)| side))
}
