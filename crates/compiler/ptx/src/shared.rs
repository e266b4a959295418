//! Lays out shared memory.
//!
//! As on a GPU, a block has one piece of shared memory, and a shared address is a small offset into
//! it. So 32 bits are enough for one, wherever it travels. A variable that a device function uses
//! has the same offset in every kernel. A kernel's own variables follow those that it reaches, and
//! dynamic shared memory comes last.

use rustc_hash::{FxHashMap, FxHashSet};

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

struct Static {
    size: u64,
    align: u32,
    /// The offset, once a device function has used the variable.
    fixed: Option<u64>,
}

#[derive(Default)]
pub struct SharedMemory {
    statics: Vec<Static>,
    fixed_end: u64,
    dynamic_align: u32,
    reserved: Option<usize>,
}

/// The shared memory of one kernel.
pub struct Layout {
    pub offsets: FxHashMap<usize, u64>,
    pub reserved: Option<u64>,
    /// Where dynamic shared memory starts.
    pub end: u64,
}

impl SharedMemory {
    pub fn declare(&mut self, size: u64, align: u32) -> SharedId {
        self.statics.push(Static { size, align, fixed: None });
        SharedId::Static(self.statics.len() - 1)
    }

    pub fn dynamic(&mut self, align: u32) -> SharedId {
        self.dynamic_align = self.dynamic_align.max(align);
        SharedId::Dynamic
    }

    pub fn reserved(&mut self) -> SharedId {
        SharedId::Static(*self.reserved.get_or_insert_with(|| {
            self.statics.push(Static { size: RESERVED_BYTES, align: 16, fixed: None });
            self.statics.len() - 1
        }))
    }

    /// The offset of a variable for a device function. These are lowered before any kernel.
    pub fn fix(&mut self, index: usize) -> u64 {
        let Static { size, align, fixed } = &mut self.statics[index];
        *fixed.get_or_insert_with(|| place(&mut self.fixed_end, *size, *align))
    }

    pub fn lay_out(&self, reached: &FxHashSet<usize>) -> Layout {
        let mut variables: Vec<_> = reached.iter().copied().collect();
        variables.sort_by_key(|&index| (self.statics[index].fixed.is_none(), index));
        let (mut offsets, mut end) = (FxHashMap::default(), 0);
        for index in variables {
            let Static { size, align, fixed } = self.statics[index];
            let offset = fixed.unwrap_or_else(|| place(&mut end, size, align));
            end = end.max(offset + size);
            offsets.insert(index, offset);
        }
        let reserved = self.reserved.and_then(|index| offsets.get(&index).copied());
        Layout { offsets, reserved, end: end.next_multiple_of(self.dynamic_align.max(1).into()) }
    }
}

fn place(end: &mut u64, size: u64, align: u32) -> u64 {
    let offset = end.next_multiple_of(align.into());
    *end = offset + size;
    offset
}
