//! From what the application passes to PTX texts.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Once;

use heddle_fatbin::{self as fatbin, Error, Format, HEADER_BYTES, MAGIC_BYTES};
use heddle_runtime::tell;

use crate::edge::*;

/// Machine code makes real fat binaries far larger than their PTX.
const MAX_FILE_BYTES: u64 = 4 << 30;

pub(super) type Texts<'a> = Vec<Cow<'a, [u8]>>;

/// Finds the end of an image, which the API passes without its size.
pub(super) fn in_memory<'a>(image: &Untyped<'a>) -> CuResult<&'a [u8]> {
    let first = image.address()?.as_ptr().cast::<c_char>();
    // SAFETY: text ends in a zero. The other formats start with no zero, and are whole.
    unsafe {
        let start = image.bytes((0..MAGIC_BYTES).take_while(|&at| *first.add(at) != 0).count())?;
        match Format::of(start) {
            Format::FatBinary => image.bytes(fatbin::fat_binary_bytes(image.bytes(HEADER_BYTES)?)?),
            Format::Text => Ok(CStr::from_ptr(first).to_bytes()),
            Format::Elf => Ok(start),
        }
    }
}

pub(super) fn in_file(path: &Path) -> CuResult<Vec<u8>> {
    let name = path.display();
    let unreadable = |error| refusal!(CUDA_ERROR_FILE_NOT_FOUND, "cannot read {name}: {error}");
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    (&file).take(HEADER_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    // Text that is too long still passes its limit, by the bytes that were read first.
    let limit = match Format::of(&bytes) {
        Format::FatBinary => MAX_FILE_BYTES.min(fatbin::fat_binary_bytes(&bytes)? as u64),
        Format::Text => fatbin::MAX_TEXT_BYTES as u64,
        Format::Elf => 0,
    };
    file.take(limit).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub(super) fn texts(image: &[u8]) -> CuResult<Texts<'_>> {
    Ok(fatbin::ptx_of(image)?)
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        if error != Error::OnlyMachineCode {
            return refusal!(CUDA_ERROR_INVALID_IMAGE, "{error}");
        }
        // A program would only say that the image is not for this GPU, which helps nobody here.
        static ADVICE: Once = Once::new();
        if !heddle_runtime::logging() {
            ADVICE.call_once(|| tell(format_args!("heddle: {error}")));
        }
        refusal!(CUDA_ERROR_NO_BINARY_FOR_GPU, "{error}")
    }
}
