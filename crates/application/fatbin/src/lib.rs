//! Finds the PTX in the images that CUDA programs load.
//!
//! An image is PTX text, a *cubin* (an ELF file of machine code), or a *fat binary*: a header, and
//! then entries that each hold one program in another form or for another architecture. NVIDIA does
//! not document the last. The layout here is what its `fatbinary` 12 and 13 write.

#![forbid(unsafe_code)]

mod entry;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use crate::entry::{Entry, Kind};

/// The most text that an image may hold or unpack to.
pub const MAX_TEXT_BYTES: usize = 256 << 20;
/// The start of an image, from which [`Format::of`] tells its format.
pub const MAGIC_BYTES: usize = 4;
/// The start of a fat binary, from which [`fat_binary_bytes`] tells its length.
pub const HEADER_BYTES: usize = 16;
/// Compute capability 8.0.
const ARCHITECTURE: u32 = 80;

const FAT_BINARY_MAGIC: [u8; MAGIC_BYTES] = 0xba55_ed50_u32.to_le_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    FatBinary,
    Elf,
    Text,
}

impl Format {
    /// The magic of a binary format has no zero.
    pub fn of(image: &[u8]) -> Self {
        match image.first_chunk() {
            Some(&FAT_BINARY_MAGIC) => Self::FatBinary,
            Some(b"\x7fELF") => Self::Elf,
            _ => Self::Text,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(
        "the image holds no PTX, and Heddle cannot run a GPU's machine code. Build with \
         `nvcc -ptx` or `-gencode arch=compute_80,code=compute_80`; with NVRTC, pass \
         `--gpu-architecture=compute_80` and take `nvrtcGetPTX`"
    )]
    OnlyMachineCode,
    #[error("the fat binary is damaged: {0}")]
    Damaged(&'static str),
    #[error("the image holds more than {} MiB of PTX", MAX_TEXT_BYTES >> 20)]
    TooLarge,
}

/// The texts that make up the program of an image. There are several only if it is a [`bundle`].
pub fn ptx_of(image: &[u8]) -> Result<Vec<Cow<'_, [u8]>>, Error> {
    let texts = match Format::of(image) {
        Format::FatBinary => texts_of_fat_binary(image)?,
        Format::Elf => return Err(Error::OnlyMachineCode),
        Format::Text => vec![up_to_zero(image).into()],
    };
    let bytes: usize = texts.iter().map(|text| text.len()).sum();
    if bytes > MAX_TEXT_BYTES { Err(Error::TooLarge) } else { Ok(texts) }
}

/// The length of the fat binary that starts with `header`, as far as that can be trusted.
pub fn fat_binary_bytes(header: &[u8]) -> Result<usize, Error> {
    Ok(entries_within(header)?.end)
}

/// Makes one image of texts that are to be linked. It is a fat binary with entries of a kind that
/// only Heddle reads, and programs store it, so it must keep opening.
pub fn bundle(texts: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut entries = Vec::new();
    texts.iter().for_each(|text| entry::write_linked(&mut entries, text.as_ref()));
    let [version, header_bytes] = [1, HEADER_BYTES as u16].map(u16::to_le_bytes);
    let size = (entries.len() as u64).to_le_bytes();
    [&FAT_BINARY_MAGIC[..], &version, &header_bytes, &size, &entries].concat()
}

fn texts_of_fat_binary(image: &[u8]) -> Result<Vec<Cow<'_, [u8]>>, Error> {
    let mut rest = image.get(entries_within(image)?).ok_or(CUT_SHORT)?;
    let (mut linked, mut alternatives) = (Vec::new(), Vec::new());
    while !rest.is_empty() {
        let entry = Entry::take(&mut rest)?;
        match entry.kind {
            Kind::Linked => linked.push(up_to_zero(entry.payload).into()),
            Kind::Ptx => alternatives.push(entry),
            Kind::Other => {}
        }
    }
    if !linked.is_empty() {
        return Ok(linked);
    }
    // Text for a later architecture is the last resort: most of it uses nothing that 8.0 lacks.
    let best = alternatives.iter().max_by_key(|entry| {
        (entry.architecture <= ARCHITECTURE, Reverse(entry.architecture.abs_diff(ARCHITECTURE)))
    });
    Ok(vec![best.ok_or(Error::OnlyMachineCode)?.text()?])
}

fn entries_within(image: &[u8]) -> Result<Range<usize>, Error> {
    let (version, start) = (number::<2>(image, 4)?, number::<2>(image, 6)?);
    let end = start.checked_add(number::<8>(image, 8)?).filter(|&end| isize::try_from(end).is_ok());
    let end = end.filter(|_| version == 1 && start >= HEADER_BYTES);
    Ok(start..end.ok_or(Error::Damaged("its header is of no known version"))?)
}

const CUT_SHORT: Error = Error::Damaged("it is cut short");

/// A little-endian number of `BYTES` bytes.
fn number<const BYTES: usize>(bytes: &[u8], at: usize) -> Result<usize, Error> {
    let field = bytes.get(at..at + BYTES).ok_or(CUT_SHORT)?;
    Ok(field.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

fn up_to_zero(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}
