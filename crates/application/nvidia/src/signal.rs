//! Words in the host's memory that a stream sets when it comes to them.
//!
//! A thread that watches one learns sooner that the work has ended than one that asks the driver.

use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use heddle_runtime::Error;

use crate::Spares;
use crate::context::Current;
use crate::driver::sys::CU_MEMHOSTALLOC_DEVICEMAP;
use crate::driver::{Handle, call};

/// Allocating pinned memory may wait for running kernels, so a context has all its signals from the start.
const SIGNALS: usize = 64;
const CACHE_LINE: usize = 64;

/// No stream is about to set one that is spare.
pub(crate) struct Signal(&'static AtomicU32);

impl Signal {
    pub(crate) fn allocate_all(driver: &Current) -> Result<Spares<Self>, Error> {
        let (mut address, bytes) = (0, SIGNALS * CACHE_LINE);
        // SAFETY: the place is writable.
        unsafe { call!(driver, cuMemHostAlloc(&mut address, bytes, CU_MEMHOSTALLOC_DEVICEMAP)) }?;
        let signals = Spares::default();
        for offset in (0..bytes).step_by(CACHE_LINE) {
            let word = ptr::with_exposed_provenance_mut(address as usize + offset);
            // SAFETY: the memory is aligned and never freed, and the GPU writes whole words to it.
            signals.put(Self(unsafe { AtomicU32::from_ptr(word) }));
        }
        Ok(signals)
    }

    /// Has `stream` set the signal once its commands so far have ended and their writes can be seen.
    pub(crate) fn order(&self, driver: &Current, stream: Handle) -> Result<(), Error> {
        self.0.store(0, Ordering::SeqCst);
        let address = self.0.as_ptr().expose_provenance() as u64;
        // SAFETY: pinned memory has the same address on the GPU.
        unsafe { call!(driver, cuStreamWriteValue32_v2(stream, address, 1, 0)) }
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.load(Ordering::Acquire) != 0
    }
}
