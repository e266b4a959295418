//! The native code of one variant, and what running it has taught.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use heddle_abi::{Checks, Image, Kernel, Variant};
use heddle_runtime::Error;

use super::contention::Contention;
use super::entrants::Entrants;

pub(super) struct Code {
    pub(super) entrants: Entrants,
    pub(super) prints: bool,
    pub(super) cost: Cost,
    pub(super) contention: Contention,
    pub(super) checks: Option<Checks>,
}

impl Code {
    pub(super) fn load(kernel: &Kernel, variant: &Variant, image: Image) -> Result<Self, Error> {
        Ok(Self {
            entrants: Entrants::new(kernel, variant, &image)?,
            prints: kernel.prints,
            cost: Cost::default(),
            contention: Contention::default(),
            checks: image.checks,
        })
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
