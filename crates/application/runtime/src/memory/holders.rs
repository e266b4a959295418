//! Which copies of a memory object are up to date, byte by byte.

use std::collections::BTreeMap;
use std::ops::Range;

/// A set of copies, a bit for each. Bytes that nothing has written yet have none.
pub(super) type Copies = u64;

/// Maps the start of each run of bytes to its copies. Neighbouring runs differ.
pub(super) struct Holders(BTreeMap<usize, Copies>);

impl Holders {
    pub(super) fn new(copies: Copies) -> Self {
        Self(BTreeMap::from([(0, copies)]))
    }

    fn at(&self, byte: usize) -> Copies {
        *self.0.range(..=byte).next_back().expect("a run starts at 0").1
    }

    /// The first part of `bytes` that `copy` lacks and another has, with the copies that have it.
    pub(super) fn first_stale(
        &self,
        bytes: Range<usize>,
        copy: Copies,
    ) -> Option<(Range<usize>, Copies)> {
        let later = self.0.range(bytes.start + 1..).map(|(&start, &copies)| (start, copies));
        let mut runs = [(bytes.start, self.at(bytes.start))]
            .into_iter()
            .chain(later)
            .take_while(|run| run.0 < bytes.end);
        let (start, copies) = runs.find(|&(_, copies)| copies != 0 && copies & copy == 0)?;
        Some((start..runs.next().map_or(bytes.end, |run| run.0), copies))
    }

    pub(super) fn set(&mut self, bytes: Range<usize>, copies: Copies) {
        let before = bytes.start.checked_sub(1).map(|byte| self.at(byte));
        let after = self.at(bytes.end);
        self.0.extract_if(bytes.start..=bytes.end, |_, _| true).for_each(drop);
        if before != Some(copies) {
            self.0.insert(bytes.start, copies);
        }
        if after != copies {
            self.0.insert(bytes.end, after);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_agree_with_a_table_of_every_byte_and_never_repeat() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut holders, mut table) = (Holders::new(0), [0; 40]);
        for _ in 0..5000 {
            let start = random.usize(..40);
            let (bytes, copies) = (start..random.usize(start + 1..=40), random.u64(..4));
            let is_stale = |&byte: &usize| table[byte] == 2;
            let first = bytes.clone().find(is_stale);
            let stale = first.map(|it| (it..it + (it..bytes.end).take_while(is_stale).count(), 2));
            assert_eq!(holders.first_stale(bytes.clone(), 1), stale);
            holders.set(bytes.clone(), copies);
            table[bytes].fill(copies);
            assert!((0..40).all(|byte| holders.at(byte) == table[byte]));
            assert!(Vec::from_iter(holders.0.values()).windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}
