//! Facts about a launch that native code may rely on.

use serde::{Deserialize, Serialize};

use crate::MAX_GROUP_ITEMS;

/// The default assumes nothing, and is right for every launch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub local_size: Option<[u32; 3]>,
    /// In each dimension, the global offset plus the global size is at most [`NARROW_ID_LIMIT`].
    pub narrow_ids: bool,
    /// On a GPU, the range also fits in one grid.
    pub zero_offset: bool,
    /// The groups have the size that was enqueued. On a GPU, the grid also ends where the range does.
    pub whole_groups: bool,
    /// No two buffer or image arguments overlap.
    pub disjoint_buffers: bool,
    /// The arguments lead only to objects of at most [`SMALL_BUFFER_LIMIT`] bytes.
    pub small_buffers: bool,
    /// So does every pointer that the kernel loads, or makes from an integer.
    pub small_reach: bool,
    /// By argument index: an image's [`format`](crate::ImageDescriptor::format), a sampler's bits,
    /// or an integer's value.
    pub constants: Vec<(u32, u32)>,
    /// The global size in each dimension. It guides choices; no result depends on it.
    pub extents: [Extent; 3],
    pub lowering: Lowering,
}

impl Variant {
    /// The work-items of the largest group that the code may have to run.
    pub fn most_group_items(&self) -> u64 {
        self.local_size.map_or(MAX_GROUP_ITEMS, |size| size.into_iter().map(u64::from).product())
    }
}

/// Leaves room to step past the last id without leaving `i32`.
pub const NARROW_ID_LIMIT: u64 = (1 << 31) - (1 << 16);

/// Two indices on either side of a 32-bit wrap cannot both lie in an object this small.
pub const SMALL_BUFFER_LIMIT: u64 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Extent {
    /// One work-item, or so few that each is best given a thread.
    One,
    /// Too few work-items to fill several vector registers.
    Short,
    #[default]
    Long,
}

impl Extent {
    pub fn of(global_size: u64) -> Self {
        match global_size {
            0..=1 => Self::One,
            2..16 => Self::Short,
            _ => Self::Long,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lowering {
    /// What the cost model prefers.
    #[default]
    Best,
    /// The always-right lowering: one work-item at a time, resumable at barriers.
    Serial,
    /// Vector code of this many lanes, a power of two up to 64.
    Width(u32),
    /// Serial code that keeps every access of the source, and has the host [`Check`](crate::Check) each.
    Checked,
}

impl Lowering {
    /// What [`Self::named`] takes, for an error message.
    pub const NAMES: &str = "serial or a power of two up to 64";

    pub fn named(name: &str) -> Option<Self> {
        match name.parse::<u32>() {
            Ok(width @ ..=64) if width.is_power_of_two() => Some(Self::Width(width)),
            _ => (name == "serial").then_some(Self::Serial),
        }
    }
}
