//! One entry of a fat binary: a header, and a payload that may be compressed.

use std::borrow::Cow;
use std::io::Read;

use ruzstd::decoding::StreamingDecoder;

use crate::{CUT_SHORT, Error, MAX_TEXT_BYTES, number, up_to_zero};

/// Where the fields of the header are. Names and options may follow them.
mod field {
    pub(super) const KIND: usize = 0;
    pub(super) const HEADER_BYTES: usize = 4;
    /// Includes the padding.
    pub(super) const PAYLOAD_BYTES: usize = 8;
    pub(super) const PACKED_BYTES: usize = 16;
    pub(super) const ARCHITECTURE: usize = 28;
    pub(super) const FLAGS: usize = 40;
    pub(super) const UNPACKED_BYTES: usize = 56;
    pub(super) const END: usize = 64;
}

const KIND_PTX: usize = 1;
const KIND_LINKED: [u8; 2] = *b"He";
/// One block of LZ4, as nvcc 12 writes by default.
const FLAG_LZ4: usize = 0x2000;
/// One frame of Zstandard, as nvcc 13 writes by default.
const FLAG_ZSTD: usize = 0x8000;
/// No byte of LZ4 stands for more than this many.
const LZ4_RATIO: usize = 255;

pub(crate) enum Kind {
    /// One of several alternatives.
    Ptx,
    /// One of the texts of a bundle.
    Linked,
    /// Machine code, or the input of NVIDIA's link-time optimizer.
    Other,
}

pub(crate) struct Entry<'a> {
    pub(crate) kind: Kind,
    /// Ten times the compute capability.
    pub(crate) architecture: u32,
    pub(crate) payload: &'a [u8],
    header: &'a [u8],
}

impl<'a> Entry<'a> {
    /// Takes an entry from the start of `rest`.
    pub(crate) fn take(rest: &mut &'a [u8]) -> Result<Self, Error> {
        let header = rest.split_off(..number::<4>(rest, field::HEADER_BYTES)?).ok_or(CUT_SHORT)?;
        if header.len() < field::END {
            return Err(Error::Damaged("the header of an entry is too short"));
        }
        let payload_bytes = number::<8>(header, field::PAYLOAD_BYTES)?;
        let payload = rest.split_off(..payload_bytes).ok_or(CUT_SHORT)?;
        let kind = match number::<2>(header, field::KIND)? {
            KIND_PTX => Kind::Ptx,
            _ if header.starts_with(&KIND_LINKED) => Kind::Linked,
            _ => Kind::Other,
        };
        let architecture = number::<4>(header, field::ARCHITECTURE)? as u32;
        Ok(Self { kind, architecture, payload, header })
    }

    pub(crate) fn text(&self) -> Result<Cow<'a, [u8]>, Error> {
        let unpack = match number::<8>(self.header, field::FLAGS)? {
            flags if flags & FLAG_ZSTD != 0 => unpack_zstd,
            flags if flags & FLAG_LZ4 != 0 => unpack_lz4,
            _ => return Ok(up_to_zero(self.payload).into()),
        };
        let packed_bytes = number::<4>(self.header, field::PACKED_BYTES)?;
        let packed = self.payload.get(..packed_bytes).ok_or(CUT_SHORT)?;
        let size = number::<8>(self.header, field::UNPACKED_BYTES)?;
        if size > MAX_TEXT_BYTES {
            return Err(Error::TooLarge);
        }
        let text = unpack(packed, size).filter(|text| text.len() == size);
        let mut text = text.ok_or(Error::Damaged("its compressed PTX does not unpack"))?;
        text.truncate(up_to_zero(&text).len());
        Ok(text.into())
    }
}

fn unpack_lz4(packed: &[u8], size: usize) -> Option<Vec<u8>> {
    let mut text = vec![0; size.min(packed.len() * LZ4_RATIO)];
    let written = lz4_flex::block::decompress_into(packed, &mut text).ok()?;
    (written == size).then_some(text)
}

fn unpack_zstd(packed: &[u8], size: usize) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    StreamingDecoder::new(packed).ok()?.take(size as u64 + 1).read_to_end(&mut text).ok()?;
    Some(text)
}

pub(crate) fn write_linked(entries: &mut Vec<u8>, text: &[u8]) {
    let (start, payload_bytes) = (entries.len(), text.len().next_multiple_of(8));
    entries.resize(start + field::END + payload_bytes, 0);
    let mut put =
        |at: usize, bytes: &[u8]| entries[start + at..][..bytes.len()].copy_from_slice(bytes);
    put(field::KIND, &KIND_LINKED);
    put(field::HEADER_BYTES, &(field::END as u32).to_le_bytes());
    put(field::PAYLOAD_BYTES, &(payload_bytes as u64).to_le_bytes());
    put(field::END, text);
}
