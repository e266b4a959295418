//! Divides the units of a job between its seats.
//!
//! Each seat starts with an equal run of units, so a repeated job gives a thread the data that its
//! cache still holds. It claims from the front of its run, in pieces that shrink towards the end.
//! With nothing left, it steals the back half of the longest run. Only stealing touches a cache
//! line of another seat.

use std::iter;
use std::ops::Range;

use super::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A claim is at most this fraction of a seat's first run, which bounds what uneven work can cost.
const COARSEST: u32 = 8;
const FINEST: u32 = 256;

pub(crate) struct Shares {
    runs: Box<[Run]>,
    least_claim: u32,
    most_claim: u32,
}

/// A range of unclaimed units. It is all that is shared, so no ordering is needed.
#[repr(align(128))]
struct Run(AtomicU64);

impl Shares {
    pub(crate) fn new(units: Range<u32>, seats: usize, least_claim: u32) -> Self {
        let border = |seat| units.start + (units.len() * seat / seats) as u32;
        let run = |seat| Run(AtomicU64::new(pack(border(seat)..border(seat + 1))));
        let share = (units.len() / seats) as u32;
        let least_claim = least_claim.max(share / FINEST).max(1);
        let most_claim = least_claim.max(share / COARSEST);
        Self { runs: (0..seats).map(run).collect(), least_claim, most_claim }
    }

    /// For one thread a seat. When all who started have reached the end, every unit was claimed once.
    pub(crate) fn claims(&self, seat: usize) -> impl Iterator<Item = Range<u32>> {
        let own = &self.runs[seat];
        iter::from_fn(move || {
            loop {
                let size = |left: u32| (left / 3).clamp(self.least_claim, self.most_claim);
                if let Some(claim) = own.take_front(size) {
                    return Some(claim);
                }
                let busy = self.runs.iter().map(|run| (run.len(), run)).filter(|&(len, _)| len > 0);
                let (_, longest) = busy.max_by_key(|&(len, _)| len)?;
                if let Some(stolen) = longest.take_back_half() {
                    own.0.store(pack(stolen), Relaxed);
                }
            }
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.runs.iter().all(|run| run.len() == 0)
    }
}

impl Run {
    fn len(&self) -> usize {
        unpack(self.0.load(Relaxed)).len()
    }

    fn take_front(&self, size: impl Fn(u32) -> u32) -> Option<Range<u32>> {
        let cut = |run: &Range<u32>| run.start + size(run.end - run.start).min(run.end - run.start);
        self.update(|run| cut(&run)..run.end).map(|old| old.start..cut(&old))
    }

    fn take_back_half(&self) -> Option<Range<u32>> {
        let cut = |run: &Range<u32>| run.start.midpoint(run.end);
        self.update(|run| run.start..cut(&run)).map(|old| cut(&old)..old.end)
    }

    /// Returns the run as it was, unless it was empty.
    fn update(&self, rest: impl Fn(Range<u32>) -> Range<u32>) -> Option<Range<u32>> {
        let step = |word| Some(unpack(word)).filter(|run| !run.is_empty()).map(&rest).map(pack);
        self.0.fetch_update(Relaxed, Relaxed, step).ok().map(unpack)
    }
}

fn pack(run: Range<u32>) -> u64 {
    u64::from(run.end) << 32 | u64::from(run.start)
}

fn unpack(word: u64) -> Range<u32> {
    word as u32..(word >> 32) as u32
}
