//! Turns a fill color into a pixel, by the rules that `write_image` follows in a kernel.

use half::f16;
use opencl_sys::*;
use smallvec::SmallVec;

use super::format::Format;

const ALPHA: usize = 3;

/// `color` holds the bits of red, green, blue and alpha: floats, or integers for an integer format.
pub fn pixel(format: Format, color: [u32; 4]) -> SmallVec<[u8; 16]> {
    let packed = |widths: [u32; 3]| {
        let word = (0..3).fold(0, |word, channel| {
            word << widths[channel] | unsigned(f32::from_bits(color[channel]), widths[channel])
        });
        SmallVec::from_slice(&word.to_le_bytes()[..format.pixel_bytes()])
    };
    match format.data_type {
        CL_UNORM_SHORT_565 => packed([5, 6, 5]),
        CL_UNORM_SHORT_555 => packed([5, 5, 5]),
        CL_UNORM_INT_101010 => packed([10, 10, 10]),
        _ => {
            let words = format.channels().iter().map(|&place| channel(format, place, color[place]));
            words
                .flat_map(|word| word.to_le_bytes().into_iter().take(format.channel_bytes()))
                .collect()
        }
    }
}

/// The channel's value, in the low bits.
fn channel(format: Format, place: usize, bits: u32) -> u32 {
    let width = 8 * format.channel_bytes() as u32;
    let real = f32::from_bits(bits);
    let largest_signed = i32::MAX >> (32 - width);
    let saturate = |value: i32| value.clamp(!largest_signed, largest_signed).cast_unsigned();
    match format.data_type {
        CL_UNORM_INT8 if format.is_srgb() && place != ALPHA => unsigned(to_srgb(real), width),
        CL_UNORM_INT8 | CL_UNORM_INT16 => unsigned(real, width),
        CL_SNORM_INT8 | CL_SNORM_INT16 => {
            saturate((real * largest_signed as f32).round_ties_even() as i32)
        }
        CL_SIGNED_INT8 | CL_SIGNED_INT16 => saturate(bits.cast_signed()),
        CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 => bits.min(u32::MAX >> (32 - width)),
        CL_HALF_FLOAT => f16::from_f32(real).to_bits().into(),
        _ => bits,
    }
}

/// Scales 0 to 1 onto an integer of `width` bits. The cast saturates, and takes NaN to 0.
fn unsigned(real: f32, width: u32) -> u32 {
    let largest = (1 << width) - 1;
    ((real * largest as f32).round_ties_even() as u32).min(largest)
}

fn to_srgb(linear: f32) -> f32 {
    if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
