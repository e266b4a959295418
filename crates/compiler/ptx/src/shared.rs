//! Lays out shared memory.
//!
//! As on a GPU, a block has one piece of shared memory, and a shared address is a small offset into
//! it. So 32 bits are enough for one, wherever it travels. A variable that a called function uses
//! is *common*: it has one offset in all the kernels that reach it. A kernel's own variables follow
//! those, and dynamic shared memory comes last.

use std::collections::{BTreeMap, BTreeSet};

use crate::reach::Uses;

/// Past any device's memory, and far from the end of 32 bits.
pub const MAX_STATIC_BYTES: u64 = 1 << 30;
/// What cooperative groups keep at `%reserved_smem_offset_1`: counters that must start as zero, and
/// then a word for each warp.
pub const RESERVED_COUNTER_BYTES: u64 = 32;
const RESERVED_BYTES: u64 = RESERVED_COUNTER_BYTES + 32 * 8;

#[derive(Clone, Copy)]
pub enum SharedId {
    Static(usize),
    Dynamic,
}

#[derive(Default)]
pub struct SharedMemory {
    /// The size and alignment of each static variable.
    statics: Vec<(u64, u32)>,
    dynamic_align: u32,
    reserved: Option<usize>,
}

/// By the index of a static variable.
pub type Offsets = BTreeMap<usize, u64>;

/// The shared memory of one kernel.
#[derive(Default)]
pub struct Layout {
    pub offsets: Offsets,
    pub reserved: Option<u64>,
    /// Where dynamic shared memory starts.
    pub end: u64,
}

impl SharedMemory {
    pub fn declare(&mut self, size: u64, align: u32) -> SharedId {
        self.statics.push((size, align));
        SharedId::Static(self.statics.len() - 1)
    }

    pub fn dynamic(&mut self, align: u32) -> SharedId {
        self.dynamic_align = self.dynamic_align.max(align);
        SharedId::Dynamic
    }

    pub fn reserved(&mut self) -> SharedId {
        SharedId::Static(*self.reserved.get_or_insert_with(|| {
            self.statics.push((RESERVED_BYTES, 16));
            self.statics.len() - 1
        }))
    }

    /// Gives the offsets of the common variables, and a layout for each kernel.
    pub fn lay_out(&self, kernels: &[&Uses]) -> (Offsets, Vec<Layout>) {
        let common: BTreeSet<_> = kernels.iter().flat_map(|it| &it.shared_in_callees).collect();
        let mut users = BTreeMap::<usize, Vec<usize>>::new();
        for (kernel, uses) in kernels.iter().enumerate() {
            let reached = uses.shared.union(&uses.shared_in_callees);
            for &variable in reached.filter(|variable| common.contains(variable)) {
                users.entry(variable).or_default().push(kernel);
            }
        }
        let mut layouts: Vec<_> = kernels.iter().map(|_| Layout::default()).collect();
        let place = |(variable, users): (_, Vec<_>)| {
            (variable, self.append(variable, &users, &mut layouts))
        };
        let offsets = users.into_iter().map(place).collect();

        for (kernel, uses) in kernels.iter().enumerate() {
            for &variable in uses.shared.iter().filter(|variable| !common.contains(variable)) {
                self.append(variable, &[kernel], &mut layouts);
            }
            let layout = &mut layouts[kernel];
            layout.reserved = self.reserved.and_then(|it| layout.offsets.get(&it).copied());
            layout.end = layout.end.next_multiple_of(self.dynamic_align.max(1).into());
        }
        (offsets, layouts)
    }

    /// Puts a variable at the first offset that is free in all of `users`.
    fn append(&self, variable: usize, users: &[usize], layouts: &mut [Layout]) -> u64 {
        let (size, align) = self.statics[variable];
        let free = users.iter().map(|&kernel| layouts[kernel].end).max().unwrap_or(0);
        let offset = free.next_multiple_of(align.into());
        for &kernel in users {
            layouts[kernel].offsets.insert(variable, offset);
            layouts[kernel].end = offset + size;
        }
        offset
    }
}
