//! Native code, as a flat image with no imports.

use serde::{Deserialize, Serialize};

use crate::{Bytes, Checks, Lowering};

/// The host copies `bytes` to a page boundary, applies `relocations`, and makes it all readable and
/// executable. Nothing in an image is writable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub bytes: Bytes,
    /// The offset of the [`Entry`](crate::Entry) function.
    pub entry: u32,
    /// The offsets of the `u64` words to which the image's address is added.
    pub relocations: Vec<u32>,
    pub needs: Needs,
    pub checks: Option<Checks>,
    pub rivals: Rivals,
}

/// Changes to a variant that may give faster code. Its results are the same, so each build may run
/// any of a launch's groups.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rivals {
    /// The most promising first.
    pub lowerings: Vec<Lowering>,
    /// The integer arguments, of 4 or 8 bytes, that are worth having among the variant's constants.
    pub arguments: Vec<u32>,
}

/// What an entry point asks of its caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Needs {
    pub scratch_fixed: u64,
    pub scratch_per_item: u64,
    /// Ranges whose sides are multiples of this many groups run best. Any range is right.
    pub granule: [u32; 3],
    /// Whether denormal numbers may be flushed to zero.
    pub flush_denormals: bool,
    /// The kernel may wait for the host, so it must not hold up the call that enqueues it.
    pub may_poll: bool,
    /// The kernel has atomics on memory that all groups share, so threads may hinder each other.
    pub may_contend: bool,
}

impl Needs {
    /// The scratch memory for groups of `items` work-items.
    pub fn scratch_bytes(&self, items: u64) -> u64 {
        self.scratch_per_item.saturating_mul(items).saturating_add(self.scratch_fixed)
    }
}
