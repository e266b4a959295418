//! The memory that a thread needs to run kernels: a stack, the arguments, local memory and scratch.
//!
//! The application's threads run kernels too, and may have tiny stacks, so no kernel runs on a
//! thread's own. All is one mapping, by which a kernel tells these spaces from global memory.

use std::cell::Cell;
use std::ptr;

use heddle_abi::{KERNEL_STACK_BYTES, MEMORY_ALIGN, MEMORY_SLACK, Span};
use rustix::mm::MprotectFlags;

use crate::mapping::Mapping;

const GUARD_BYTES: usize = 1 << 20;
/// The stack ends here, and the data begins.
const DATA_AT: usize = GUARD_BYTES + KERNEL_STACK_BYTES;
/// Enough for most kernels. Only the pages that are touched cost anything.
const USUAL_BYTES: usize = 1 << 20;
/// A thread keeps no more than this between launches.
const KEPT_BYTES: usize = 96 << 20;

thread_local! {
    static KEPT: Cell<Option<Workspace>> = const { Cell::new(None) };
}

struct Workspace(Mapping);

/// The parts of a workspace, for one launch.
pub(super) struct Parts {
    pub(super) stack_top: *mut u8,
    pub(super) arguments: *const u8,
    pub(super) local: *mut u8,
    pub(super) scratch: *mut u8,
    pub(super) thread_memory: Span,
    pub(super) local_memory: Span,
}

/// Returns `None` if there is not enough memory.
pub(super) fn with<R>(
    arguments: &[u8],
    local_bytes: usize,
    scratch_bytes: usize,
    work: impl FnOnce(Parts) -> R,
) -> Option<R> {
    let aligned = |bytes: usize| bytes.next_multiple_of(MEMORY_ALIGN);
    let local_at = aligned(arguments.len()) + MEMORY_SLACK;
    let scratch_at = local_at + aligned(local_bytes) + 2 * MEMORY_SLACK;
    let size = scratch_at + aligned(scratch_bytes) + MEMORY_SLACK;

    // A thread that is ending has no thread-local storage, and makes a workspace for each launch.
    let kept = KEPT.try_with(Cell::take).ok().flatten();
    let workspace =
        kept.filter(|kept| kept.data_bytes() >= size).or_else(|| Workspace::new(size))?;
    let data = workspace.0.start().wrapping_add(DATA_AT);
    // SAFETY: the data is this thread's alone, and begins with room for the arguments.
    unsafe { ptr::copy_nonoverlapping(arguments.as_ptr(), data, arguments.len()) };
    let span = |start: *mut u8, size: usize| Span { start: start.addr() as u64, size: size as u64 };
    let result = work(Parts {
        stack_top: data,
        arguments: data,
        local: data.wrapping_add(local_at),
        scratch: data.wrapping_add(scratch_at),
        thread_memory: span(workspace.0.start(), workspace.0.size()),
        local_memory: span(data.wrapping_add(local_at), local_bytes + 1),
    });
    if workspace.data_bytes() <= KEPT_BYTES {
        let _ = KEPT.try_with(|kept| kept.set(Some(workspace)));
    }
    Some(result)
}

impl Workspace {
    fn new(data_bytes: usize) -> Option<Self> {
        let mut mapping = match data_bytes {
            ..=USUAL_BYTES => Mapping::sparse(DATA_AT + USUAL_BYTES)?,
            _ => Mapping::huge(DATA_AT + data_bytes.next_multiple_of(USUAL_BYTES))?,
        };
        mapping.protect(0..GUARD_BYTES, MprotectFlags::empty())?;
        Some(Self(mapping))
    }

    fn data_bytes(&self) -> usize {
        self.0.size() - DATA_AT
    }
}
