//! A code image in executable memory, and what running it has cost.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::{mem, slice};

use heddle_abi::{Checks, Entry, Image, Needs, Span};
use heddle_runtime::Error;
use rustix::mm::MprotectFlags;

use super::contention::Contention;
use crate::mapping::Mapping;

pub(super) struct Code {
    /// Is valid for as long as this lives.
    pub(super) entry: Entry,
    pub(super) needs: Needs,
    pub(super) prints: bool,
    pub(super) cost: Cost,
    pub(super) contention: Contention,
    pub(super) checks: Option<Checks>,
    pages: Mapping,
}

impl Code {
    pub(super) fn load(image: &Image, prints: bool) -> Result<Self, Error> {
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
        let (cost, contention) = Default::default();
        Ok(Self {
            entry,
            needs: image.needs,
            prints,
            cost,
            contention,
            checks: image.checks.clone(),
            pages,
        })
    }

    pub(super) fn span(&self) -> Span {
        Span { start: self.pages.start().addr() as u64, size: self.pages.size() as u64 }
    }
}

/// The time that one thread would need. It only guides scheduling, so races do no harm.
#[derive(Default)]
pub(super) struct Cost {
    /// The bits of an `f32`, or 0 before the first launch.
    item_ns: AtomicU32,
    /// The size of the last launch.
    items: AtomicU64,
}

impl Cost {
    pub(super) fn estimate_ns(&self, items: u64) -> Option<f32> {
        let bits = self.item_ns.load(Relaxed);
        (bits != 0).then(|| f32::from_bits(bits) * items as f32)
    }

    /// The estimate rises at once and falls by halves, since too low a one wastes more.
    pub(super) fn record(&self, items: u64, spent_ns: u64) {
        let measured = spent_ns.max(1) as f32 / items as f32;
        // The fixed costs of a much smaller launch say nothing about this one.
        let comparable = self.items.load(Relaxed) >= items / 4;
        let floor = if comparable { f32::from_bits(self.item_ns.load(Relaxed)) / 2.0 } else { 0.0 };
        self.item_ns.store(measured.max(floor).to_bits(), Relaxed);
        self.items.store(items, Relaxed);
    }
}
