//! Pixel formats: which are valid, which kernels can use, and how large they are.

// The specification spells the sRGB orders with a small letter.
#![allow(non_upper_case_globals)]

use heddle_abi::ImageShape;
use opencl_sys::*;

use crate::edge::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub order: cl_channel_order,
    pub data_type: cl_channel_type,
}

const BYTES: &[cl_channel_type] = &[CL_UNORM_INT8, CL_SNORM_INT8, CL_UNSIGNED_INT8, CL_SIGNED_INT8];
const WIDER_INTEGERS: &[cl_channel_type] =
    &[CL_UNSIGNED_INT16, CL_SIGNED_INT16, CL_UNSIGNED_INT32, CL_SIGNED_INT32];
const WIDER_REALS: &[cl_channel_type] = &[CL_UNORM_INT16, CL_SNORM_INT16, CL_HALF_FLOAT, CL_FLOAT];
const PACKED: &[cl_channel_type] = &[CL_UNORM_SHORT_565, CL_UNORM_SHORT_555, CL_UNORM_INT_101010];

/// The built-in functions read each of these orders with each of the data types beside it.
const SUPPORTED: &[(&[cl_channel_order], &[&[cl_channel_type]])] = &[
    (&[CL_RGBA, CL_R, CL_RG, CL_A, CL_RA], &[BYTES, WIDER_INTEGERS, WIDER_REALS]),
    (&[CL_BGRA, CL_ARGB, CL_ABGR], &[BYTES]),
    (&[CL_INTENSITY, CL_LUMINANCE], &[&[CL_UNORM_INT8, CL_SNORM_INT8], WIDER_REALS]),
    (&[CL_RGB], &[PACKED]),
    (&[CL_sRGBA, CL_sBGRA], &[&[CL_UNORM_INT8]]),
    (&[CL_DEPTH], &[&[CL_UNORM_INT16, CL_FLOAT]]),
];

impl Format {
    /// Checks that the specification defines the format, and that an image of `shape` can have it.
    pub fn new(format: Option<cl_image_format>, shape: ImageShape) -> ClResult<Self> {
        let Some(format) = format else {
            refuse!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null");
        };
        let (order, data_type) = (format.image_channel_order, format.image_channel_data_type);
        let format = Self { order, data_type };
        require!(
            format.is_defined(),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "image_format's order {order:#x} and data type {data_type:#x} do not make a format"
        );
        require!(
            Self::supported(shape).any(|supported| supported == format),
            CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "no image of this type has image_format's order {order:#x} and data type {data_type:#x}"
        );
        Ok(format)
    }

    fn is_defined(self) -> bool {
        let is_color_order = matches!(self.order, CL_RGB | CL_RGBx);
        match self.data_type {
            _ if PACKED.contains(&self.data_type) => is_color_order,
            CL_UNORM_INT_101010_2 => self.order == CL_RGBA,
            CL_SNORM_INT8..=CL_FLOAT => matches!(self.order, CL_R..=CL_DEPTH | CL_sRGB..=CL_ABGR),
            _ => false,
        }
    }

    /// The formats that an image of `shape` can have.
    pub fn supported(shape: ImageShape) -> impl Iterator<Item = Self> {
        let has_depth_type = matches!(shape, ImageShape::TwoD | ImageShape::TwoDArray);
        let formats = SUPPORTED.iter().flat_map(|&(orders, data_types)| {
            orders.iter().flat_map(move |&order| {
                data_types
                    .iter()
                    .copied()
                    .flatten()
                    .map(move |&data_type| Self { order, data_type })
            })
        });
        formats.filter(move |format| has_depth_type || format.order != CL_DEPTH)
    }

    /// Kernels read these formats, but cannot write them.
    pub fn is_srgb(self) -> bool {
        matches!(self.order, CL_sRGBA | CL_sBGRA)
    }

    /// Whether an image of this format may share the pixels of an image of format `owner`.
    pub fn can_view(self, owner: Self) -> bool {
        let orders_agree = matches!(
            (self.order, owner.order),
            (CL_sRGBA, CL_RGBA)
                | (CL_RGBA, CL_sRGBA)
                | (CL_sBGRA, CL_BGRA)
                | (CL_BGRA, CL_sBGRA)
                | (CL_DEPTH, CL_R)
        );
        self.data_type == owner.data_type && (orders_agree || self.order == owner.order)
    }

    /// For each channel in memory, its place in red, green, blue and alpha.
    pub fn channels(self) -> &'static [usize] {
        match self.order {
            CL_A => &[3],
            CL_RG => &[0, 1],
            CL_RA => &[0, 3],
            CL_RGB => &[0, 1, 2],
            CL_RGBA | CL_sRGBA => &[0, 1, 2, 3],
            CL_BGRA | CL_sBGRA => &[2, 1, 0, 3],
            CL_ARGB => &[3, 0, 1, 2],
            CL_ABGR => &[3, 2, 1, 0],
            _ => &[0],
        }
    }

    pub fn pixel_bytes(self) -> usize {
        match self.data_type {
            CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 => 2,
            CL_UNORM_INT_101010 => 4,
            _ => self.channels().len() * self.channel_bytes(),
        }
    }

    /// The size of one channel of a format that is not packed.
    pub fn channel_bytes(self) -> usize {
        match self.data_type {
            CL_FLOAT | CL_SIGNED_INT32 | CL_UNSIGNED_INT32 => 4,
            _ if BYTES.contains(&self.data_type) => 1,
            _ => 2,
        }
    }

    /// The form that `heddle_abi::ImageDescriptor` holds.
    pub fn code(self) -> u32 {
        self.order << 16 | self.data_type
    }
}

impl From<Format> for cl_image_format {
    fn from(format: Format) -> Self {
        Self { image_channel_order: format.order, image_channel_data_type: format.data_type }
    }
}
