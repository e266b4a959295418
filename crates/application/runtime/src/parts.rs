//! Cuts a launch into parts whose groups have one size.
//!
//! Where the local size does not divide the global one, the last group along that axis is partial.
//! Native code knows only equal groups, so each face, edge and corner of such a range runs apart.

use std::array;
use std::sync::Arc;

use heddle_abi::{GroupRange, Variant};

/// The code of a launch that has partial groups.
pub struct UnevenCode<C> {
    /// `None` if there is no whole group.
    whole: Option<Arc<C>>,
    /// Takes any local size.
    partial: Arc<C>,
}

impl<C> UnevenCode<C> {
    /// `exact` holds for the whole groups, and `code_for` gives code that is right for a variant.
    pub fn new<E>(
        global: [u64; 3],
        local: [u64; 3],
        exact: Variant,
        code_for: impl Fn(&Variant) -> Result<Arc<C>, E>,
    ) -> Result<Self, E> {
        let has_whole = Part::whole(global, local).items() > 0;
        let whole = has_whole.then(|| code_for(&exact)).transpose()?;
        let loose = Variant { local_size: None, zero_offset: false, whole_groups: false, ..exact };
        Ok(Self { whole, partial: code_for(&loose)? })
    }

    /// Each part, with its code.
    pub fn parts(&self, global: [u64; 3], local: [u64; 3]) -> impl Iterator<Item = (Part, &C)> {
        Part::all(global, local).map(move |part| {
            let whole = self.whole.as_ref().filter(|_| part.local_size == local);
            (part, &**whole.unwrap_or(&self.partial))
        })
    }
}

/// A box of groups.
#[derive(Clone, Copy)]
pub struct Part {
    pub first: [u64; 3],
    pub count: [u64; 3],
    pub local_size: [u64; 3],
}

impl Part {
    /// All groups of the full size.
    pub fn whole(global: [u64; 3], local: [u64; 3]) -> Self {
        let count = array::from_fn(|axis| global[axis] / local[axis]);
        Self { first: [0; 3], count, local_size: local }
    }

    /// The parts that have any work-items.
    fn all(global: [u64; 3], local: [u64; 3]) -> impl Iterator<Item = Self> {
        let at_ends = move |axes: u32| {
            let mut part = Self::whole(global, local);
            for axis in (0..3).filter(|axis| axes >> axis & 1 == 1) {
                (part.first[axis], part.count[axis]) = (part.count[axis], 1);
                part.local_size[axis] = global[axis] % local[axis];
            }
            part
        };
        (0..8).map(at_ends).filter(|part| part.items() > 0)
    }

    pub fn items(&self) -> u64 {
        (0..3).map(|axis| self.count[axis] * self.local_size[axis]).product()
    }

    /// The offset with which this part's groups get the global ids that they have among larger ones.
    pub fn global_offset(&self, enqueued: [u64; 3], local: [u64; 3]) -> [u64; 3] {
        array::from_fn(|axis| {
            enqueued[axis] + self.first[axis] * (local[axis] - self.local_size[axis])
        })
    }

    /// Numbers a box of this part's groups as the launch does.
    pub fn place(&self, range: &GroupRange) -> GroupRange {
        let moved = |corner: [u64; 3]| array::from_fn(|axis| corner[axis] + self.first[axis]);
        GroupRange { start: moved(range.start), end: moved(range.end) }
    }
}
