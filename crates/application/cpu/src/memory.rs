//! Buffers. Small ones come from the heap, and large ones from huge pages.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use heddle_abi::MEMORY_ALIGN;
use heddle_runtime::Allocation;

use crate::arch::{HUGE_PAGE, PAGE};
use crate::mapping::Mapping;

/// On huge pages, equal indices of aligned buffers would meet in one set of each cache. So each
/// buffer starts [`STAGGER_STEP`] further into this span than the one before.
const STAGGER_SPAN: usize = 64 << 10;
/// Neighbouring multiples are far apart both in a page and in the span.
const STAGGER_STEP: usize = 301 * MEMORY_ALIGN;
/// Programs that free and allocate a temporary at each step then skip the zeroing of fresh pages.
const SPARE_BYTES: usize = 64 << 20;

/// Oldest first. It is only ever tried, so a fork cannot leave a child waiting for it.
static SPARE: Mutex<Vec<Mapping>> = Mutex::new(Vec::new());

struct Buffer {
    start: NonNull<u8>,
    source: Source,
}

enum Source {
    Application,
    Heap(NonNull<u8>, Layout),
    Pages(Option<Mapping>),
}

// SAFETY: a buffer only hands out raw pointers, and any thread may free it.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

pub(crate) fn allocate(size: usize) -> Option<Box<dyn Allocation>> {
    Some(Box::new(if size < HUGE_PAGE / 2 { on_heap(size)? } else { on_pages(size)? }))
}

pub(crate) fn borrow(start: NonNull<u8>) -> Box<dyn Allocation> {
    Box::new(Buffer { start, source: Source::Application })
}

/// Aligns by hand, since `malloc` is faster than `memalign` and reuses freed blocks better.
fn on_heap(size: usize) -> Option<Buffer> {
    // The heap would start all its larger blocks at one place in a page.
    let (span, place) =
        if size < STAGGER_SPAN { (MEMORY_ALIGN, 0) } else { (PAGE, next_stagger()) };
    let layout = Layout::array::<u8>(size.next_multiple_of(MEMORY_ALIGN) + span).ok()?;
    // SAFETY: the layout is not empty, and has room to move the start within `span`.
    unsafe {
        let block = NonNull::new(alloc::alloc(layout))?;
        let start = block.add(place.wrapping_sub(block.addr().get()) % span);
        Some(Buffer { start, source: Source::Heap(block, layout) })
    }
}

fn on_pages(size: usize) -> Option<Buffer> {
    let size = size.checked_add(STAGGER_SPAN + PAGE)?;
    // A huge page that is half used costs less to touch than the small pages in its place.
    let size = size.max(size.checked_add(HUGE_PAGE / 2)? / HUGE_PAGE * HUGE_PAGE);
    let mapping = take_spare(size).or_else(|| Mapping::huge(size))?;
    let start = NonNull::new(mapping.start().wrapping_add(next_stagger()))?;
    Some(Buffer { start, source: Source::Pages(Some(mapping)) })
}

fn next_stagger() -> usize {
    static TOTAL: AtomicUsize = AtomicUsize::new(0);
    TOTAL.fetch_add(STAGGER_STEP, Ordering::Relaxed) % STAGGER_SPAN
}

fn take_spare(size: usize) -> Option<Mapping> {
    let mut spare = SPARE.try_lock().ok()?;
    let fits = |mapping: &Mapping| mapping.size().checked_sub(size).is_some_and(|n| n <= size / 4);
    let index = spare.iter().rposition(fits)?;
    Some(spare.remove(index))
}

fn keep_spare(mapping: Mapping) {
    if mapping.size() <= SPARE_BYTES
        && let Ok(mut spare) = SPARE.try_lock()
    {
        spare.push(mapping);
        while spare.iter().map(Mapping::size).sum::<usize>() > SPARE_BYTES {
            spare.remove(0);
        }
    }
}

impl Allocation for Buffer {
    fn address(&self) -> u64 {
        self.start.expose_provenance().get() as u64
    }

    fn host_pointer(&self) -> Option<NonNull<u8>> {
        Some(self.start)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        match &mut self.source {
            Source::Application => {}
            // SAFETY: `on_heap` allocated the block with this layout.
            Source::Heap(block, layout) => unsafe { alloc::dealloc(block.as_ptr(), *layout) },
            Source::Pages(mapping) => mapping.take().into_iter().for_each(keep_spare),
        }
    }
}
