//! A code image in executable memory.

use std::{mem, slice};

use heddle_abi::{Entry, Image, Needs, Span};
use heddle_runtime::Error;
use rustix::mm::MprotectFlags;

use crate::mapping::Mapping;

pub(super) struct Native {
    /// Is valid for as long as this lives.
    pub(super) entry: Entry,
    pub(super) needs: Needs,
    pages: Mapping,
}

impl Native {
    pub(super) fn load(image: &Image) -> Result<Self, Error> {
        let size = image.bytes.len();
        assert!((image.entry as usize) < size, "the entry point is outside the image");
        let mut pages = Mapping::new(size).ok_or(Error::OutOfMemory { bytes: size })?;
        let base = pages.start();
        // SAFETY: the mapping is new, writable and this long.
        let bytes = unsafe { slice::from_raw_parts_mut(base, size) };
        bytes.copy_from_slice(&image.bytes);
        for &at in &image.relocations {
            let word = bytes[at as usize..].first_chunk_mut().expect("a word is inside the image");
            *word = u64::from_ne_bytes(*word).wrapping_add(base.addr() as u64).to_ne_bytes();
        }
        pages.protect(0..size, MprotectFlags::READ | MprotectFlags::EXEC).ok_or_else(|| {
            Error::OutOfResources("the system refuses to make a kernel's code executable".into())
        })?;
        // SAFETY: the compiler has put a function of this type at that offset.
        let entry = unsafe { mem::transmute::<*mut u8, Entry>(base.add(image.entry as usize)) };
        Ok(Self { entry, needs: image.needs, pages })
    }

    pub(super) fn span(&self) -> Span {
        Span { start: self.pages.start().addr() as u64, size: self.pages.size() as u64 }
    }
}
