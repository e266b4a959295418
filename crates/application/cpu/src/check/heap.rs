//! Follows the `malloc` and `free` of CUDA's kernels.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use heddle_runtime::Allocation;
use heddle_runtime::check::{self, Extent};

static IS_IN_USE: AtomicBool = AtomicBool::new(false);

pub(super) fn is_in_use() -> bool {
    IS_IN_USE.load(Relaxed)
}

/// What a kernel's `malloc` gave.
struct HeapBlock(u64);

impl Allocation for HeapBlock {
    fn address(&self) -> u64 {
        self.0
    }

    fn host_pointer(&self) -> Option<NonNull<u8>> {
        NonNull::new(std::ptr::with_exposed_provenance_mut(self.0 as usize))
    }
}

impl Drop for HeapBlock {
    fn drop(&mut self) {
        // SAFETY: the address came from `malloc`, and is freed once.
        self.host_pointer().inspect(|start| unsafe { libc::free(start.as_ptr().cast()) });
    }
}

/// Lists what a kernel's `malloc` gave.
pub(crate) fn allocate(start: u64, size: u64) {
    IS_IN_USE.store(true, Relaxed);
    check::add(Extent { start, size, ..Extent::default() });
}

/// # Safety
/// If `start` is that of listed memory, it came from a kernel's `malloc`.
pub(crate) unsafe fn free(start: u64) {
    if let Some(extent) = check::extent_around(start).filter(|it| it.start == start && !it.is_freed)
    {
        check::mark_freed(start);
        check::quarantine(Box::new(HeapBlock(start)), extent.size as usize);
    }
}
