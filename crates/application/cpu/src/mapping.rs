//! Pages of anonymous memory.

use std::ops::Range;
use std::ptr::{self, NonNull};

use rustix::mm::{self, Advice, MapFlags, MprotectFlags, ProtFlags};

use crate::arch::{HUGE_PAGE, PAGE};

/// Starts out zeroed, readable and writable.
pub(crate) struct Mapping {
    start: NonNull<u8>,
    size: usize,
}

// SAFETY: a mapping only hands out raw pointers, and any thread may unmap it.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    pub(crate) fn new(size: usize) -> Option<Self> {
        Self::with_flags(size, MapFlags::empty())
    }

    /// For memory of which little is ever touched.
    pub(crate) fn sparse(size: usize) -> Option<Self> {
        Self::with_flags(size, MapFlags::NORESERVE | MapFlags::STACK)
    }

    /// Starts on a huge page, and asks for huge pages wherever a whole one fits.
    pub(crate) fn huge(size: usize) -> Option<Self> {
        let size = size.checked_next_multiple_of(PAGE)?;
        let mut mapping = Self::new(size.checked_add(HUGE_PAGE)?)?;
        let head = mapping.start.align_offset(HUGE_PAGE);
        // SAFETY: nothing refers to the pages yet, and `head + size` is within them. A call that
        // fails costs only address space or speed.
        unsafe {
            let _ = mm::munmap(mapping.start().cast(), head);
            let _ = mm::munmap(mapping.start().add(head + size).cast(), HUGE_PAGE - head);
            (mapping.start, mapping.size) = (mapping.start.add(head), size);
            let _ = mm::madvise(mapping.start().cast(), size, Advice::LinuxHugepage);
        }
        Some(mapping)
    }

    fn with_flags(size: usize, flags: MapFlags) -> Option<Self> {
        let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, flags | MapFlags::PRIVATE);
        // SAFETY: the kernel picks an unused address.
        let start = unsafe { mm::mmap_anonymous(ptr::null_mut(), size, access, flags) }.ok()?;
        Some(Self { start: NonNull::new(start.cast())?, size })
    }

    /// `range` starts on a page.
    pub(crate) fn protect(&mut self, range: Range<usize>, access: MprotectFlags) -> Option<()> {
        assert!(range.start <= range.end && range.end <= self.size);
        // SAFETY: the pages are this mapping's own.
        unsafe { mm::mprotect(self.start().add(range.start).cast(), range.len(), access) }.ok()
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: those who hold pointers into the mapping also keep it alive.
        let _ = unsafe { mm::munmap(self.start().cast(), self.size) };
    }
}
