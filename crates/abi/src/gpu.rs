//! Code for NVIDIA's GPUs, and what it is launched with.

use std::ffi::CStr;

use serde::{Deserialize, Serialize};

pub const WARP_SIZE: u32 = 32;
pub const MAX_GPU_GROUP_ITEMS: u64 = 1024;
/// The oldest compute capability, as ten times the major number plus the minor.
pub const OLDEST_CAPABILITY: u32 = 70;
/// The oldest CUDA whose driver reads this version of PTX, 8.1.
pub const OLDEST_CUDA: i32 = 12010;

/// Only Heddle's own CUDA driver exports this, so that it is never taken for NVIDIA's.
pub const CPU_DRIVER_MARK: &CStr = c"heddleCpuDriver";

/// One kernel. Its parameters are a [`GpuLaunch`], the argument block (one byte if that is empty),
/// and once more each buffer argument, which LLVM can then tell apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ptx {
    pub text: String,
    pub entry: String,
    /// The dynamic shared memory that the kernel's own variables take. Local arguments follow it.
    pub dynamic_bytes: u64,
}

/// A range that is too large for one of CUDA's grids, or has partial groups, runs as several.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GpuLaunch {
    pub dimensions: u64,
    pub global_offset: [u64; 3],
    pub global_size: [u64; 3],
    pub group_count: [u64; 3],
    pub enqueued_local_size: [u64; 3],
    /// The ids of this grid's first work-item and first group.
    pub first_item: [u64; 3],
    pub first_group: [u64; 3],
    /// The address of the program's [`Variables`](crate::Variables).
    pub variables: u64,
    /// The address of [`PRINT_BUFFER_BYTES`], as `u64` words: how many have been asked for, and then
    /// a record for each call of `printf`.
    ///
    /// A record holds its length (0 if it did not fit), where its format starts, the values as for
    /// [`Print`](crate::Print), and the texts. A value whose size has [`PRINTED_STRING`] says where
    /// its text starts. All count words from the start of the record.
    pub print_buffer: u64,
}

pub const PRINT_BUFFER_BYTES: usize = 16 << 20;
pub const PRINTED_STRING: u64 = 1 << 63;
