//! Watches which of a kernel's integer arguments keep their values from launch to launch.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use heddle_abi::Kernel;

/// An integer argument of 4 or 8 bytes.
#[derive(Clone, Copy)]
struct Integer {
    index: u32,
    offset: usize,
    size: usize,
}

impl Integer {
    /// Its bits in an argument block, if a variant's constant can hold them.
    #[inline]
    fn read(self, block: &[u8]) -> Option<u32> {
        match self.size {
            4 => Some(u32::from_ne_bytes(*block[self.offset..].first_chunk()?)),
            _ => u64::from_ne_bytes(*block[self.offset..].first_chunk()?).try_into().ok(),
        }
    }
}

/// The values of some arguments, which code may take for granted.
#[derive(Clone, Default)]
pub(super) struct Values(Vec<(Integer, u32)>);

impl Values {
    #[inline]
    pub(super) fn hold_in(&self, block: &[u8]) -> bool {
        self.0.iter().all(|&(argument, value)| argument.read(block) == Some(value))
    }

    pub(super) fn constants(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.iter().map(|&(argument, value)| (argument.index, value))
    }
}

pub(super) struct Steady {
    watched: Vec<Integer>,
    first: OnceLock<Values>,
    /// A bit for each of the `first` values that has changed since.
    changed: AtomicU64,
}

impl Steady {
    pub(super) fn new(kernel: &Kernel, indices: &[u32]) -> Self {
        let integer = |&index: &u32| {
            let argument = &kernel.arguments[index as usize];
            Integer { index, offset: argument.offset as usize, size: argument.size as usize }
        };
        let watched = indices.iter().take(u64::BITS as usize).map(integer).collect();
        Self { watched, first: OnceLock::new(), changed: AtomicU64::new(0) }
    }

    pub(super) fn watch(&self, block: &[u8]) {
        let values = self.watched.iter().filter_map(|&it| Some((it, it.read(block)?)));
        let first = self.first.get_or_init(|| Values(values.collect()));
        let differs = |(bit, &(argument, value)): (usize, &(Integer, u32))| {
            u64::from(argument.read(block) != Some(value)) << bit
        };
        self.changed.fetch_or(first.0.iter().enumerate().map(differs).sum(), Relaxed);
    }

    pub(super) fn values(&self) -> Values {
        let (first, changed) = (self.first.get().into_iter(), self.changed.load(Relaxed));
        let kept = first.flat_map(|it| &it.0).enumerate().filter(|it| changed >> it.0 & 1 == 0);
        Values(kept.map(|it| *it.1).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_that_fit_and_never_change_are_steady() {
        let watched = [(0, 0, 4), (1, 4, 4), (2, 8, 8), (3, 16, 8)]
            .map(|(index, offset, size)| Integer { index, offset, size });
        let steady =
            Steady { watched: watched.into(), first: OnceLock::new(), changed: AtomicU64::new(0) };
        let block = |words: [u32; 6]| words.map(u32::to_ne_bytes).concat();
        for step in [0, 1, 0] {
            steady.watch(&block([u32::MAX, step, 7, 0, 7, 1]));
        }
        let values = steady.values();
        assert_eq!(values.constants().collect::<Vec<_>>(), [(0, u32::MAX), (2, 7)]);
        assert!(values.hold_in(&block([u32::MAX, 9, 7, 0, 0, 0])));
        assert!(!values.hold_in(&block([u32::MAX, 9, 7, 1, 0, 0])));
    }
}
