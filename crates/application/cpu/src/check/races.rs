//! Finds data races on local memory.
//!
//! Each cell of memory remembers its last plain write, the last atomic one after that, and its last
//! reads by two work-items. Two accesses of one round race if either writes, unless both are
//! atomic, the second writes what the first did, or their work-items have synchronized in between:
//! as a sub-group, or through an atomic.

use heddle_abi::{Action, Checks, Site};

use super::findings::Step;

#[derive(Clone, Copy, Default)]
struct Touch {
    time: u64,
    step: Step,
    is_atomic: bool,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The atomic one comes first.
    writes: [Touch; 2],
    reads: [Touch; 2],
}

/// When a work-item last did each thing.
#[derive(Clone, Copy, Default)]
struct Times {
    met_sub_group: u64,
    fenced: u64,
    released: u64,
    acquired: u64,
}

pub(super) struct Races {
    cells: Vec<Cell>,
    /// The address of the first cell, and the logarithm of the size of each.
    start: u64,
    cell_shift: u32,
    items: Vec<Times>,
    sub_group_size: u32,
    now: u64,
    round_start: u64,
}

impl Races {
    pub(super) fn new(checks: &Checks, items: usize, sub_group_size: u32, start: u64) -> Self {
        let accesses =
            checks.sites.iter().filter(|site| matches!(site.action, Action::Read | Action::Write));
        let cell_shift = accesses.map(|site| site.align).fold(4, u32::min).ilog2();
        let items = vec![Times::default(); items];
        Self { cells: Vec::new(), start, cell_shift, items, sub_group_size, now: 0, round_start: 0 }
    }

    /// All accesses so far come before all later ones.
    pub(super) fn forget(&mut self) {
        self.round_start = self.now;
    }

    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    pub(super) fn meet_sub_group(&mut self, rank: u32) {
        self.items[rank as usize].met_sub_group = self.tick();
    }

    pub(super) fn fence(&mut self, rank: u32) {
        self.items[rank as usize].fenced = self.tick();
    }

    /// Gives an earlier access that this one races with.
    #[inline]
    pub(super) fn access(
        &mut self,
        step: Step,
        site: &Site,
        address: u64,
        size: u64,
        changes_nothing: impl Fn() -> bool,
    ) -> Option<Step> {
        let this = Touch { time: self.tick(), step, is_atomic: site.is_atomic };
        // A narrow access at a wide alignment shares its cell only with accesses that overlap it.
        let [first, last] = [address, address + size - 1]
            .map(|byte| ((byte - self.start) >> self.cell_shift) as usize);
        if last >= self.cells.len() {
            self.cells.resize(last + 1, Cell::default());
        }
        let mut found = None;
        let (shift, whole_cell) = (self.cell_shift, (1 << (1 << self.cell_shift)) - 1);
        let is_used = |index: &usize| {
            let offset = ((index - first) << shift) as u32;
            site.unused_bytes.unbounded_shr(offset) & whole_cell != whole_cell
        };
        for index in (first..=last).filter(is_used) {
            let Cell { writes, reads } = self.cells[index];
            let unordered = writes.into_iter().find(|&write| self.are_unordered(write, this));
            found = found.or(unordered.filter(|_| !changes_nothing()).map(|write| write.step));
            if site.action == Action::Write {
                found = found.or(reads
                    .into_iter()
                    .find(|&read| self.are_unordered(read, this))
                    .map(|it| it.step));
                self.cells[index].writes =
                    if site.is_atomic { [this, writes[1]] } else { [Touch::default(), this] };
            } else {
                let other = reads[usize::from(reads[0].step.rank == step.rank)];
                self.cells[index].reads = [this, other];
            }
        }
        if site.is_atomic {
            let times = &mut self.items[step.rank as usize];
            times.acquired = this.time;
            if site.action == Action::Write {
                times.released =
                    if site.is_ordered { this.time } else { times.released.max(times.fenced) };
            }
        }
        found
    }

    #[inline]
    fn are_unordered(&self, earlier: Touch, later: Touch) -> bool {
        let ranks = [earlier, later].map(|touch| touch.step.rank);
        if earlier.time <= self.round_start
            || ranks[0] == ranks[1]
            || (earlier.is_atomic && later.is_atomic)
        {
            return false;
        }
        let [one, other] = ranks.map(|rank| self.items[rank as usize]);
        let have_met = ranks[0] / self.sub_group_size == ranks[1] / self.sub_group_size
            && one.met_sub_group.min(other.met_sub_group) > earlier.time;
        !have_met && one.released.min(other.acquired) < earlier.time
    }
}
