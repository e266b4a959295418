//! The GPU's memory. The runtime drops an allocation only after the last command that uses it.

use std::mem;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering};

use heddle_abi::{VARIABLES_ALIGN, Variables};
use heddle_runtime::{Allocation, Error, Issued};

use crate::context::{Context, Current};
use crate::describe::Card;
use crate::driver::sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY;
use crate::driver::sys::*;
use crate::driver::{Handle, Status, call};
use crate::stream::Open;

/// The pool keeps freed memory for reuse, up to one part in this many of the GPU's.
const KEPT_SHARE: u64 = 16;

/// The driver's plain `cuMemFree` waits for every kernel. Giving memory back to a pool does not.
pub(crate) struct Pool {
    handle: Handle,
    /// Has no work but allocating and freeing.
    stream: Handle,
    managed_bytes: AtomicUsize,
}

impl Pool {
    pub(crate) fn new(driver: &Current, card: &Card) -> Result<Self, Error> {
        // SAFETY: it is a C structure, in which zeros stand for the defaults.
        let mut properties: CUmemPoolProps = unsafe { mem::zeroed() };
        properties.allocType = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        properties.location.id = card.device;
        let (mut handle, kept) = (Handle::default(), card.description.memory_bytes / KEPT_SHARE);
        let threshold = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        // SAFETY: the pointers are to values of the types that these take.
        unsafe {
            call!(driver, cuMemPoolCreate(&mut handle, &properties))?;
            call!(driver, cuMemPoolSetAttribute(handle, threshold, &kept))?;
        }
        Ok(Self { handle, stream: driver.new_stream()?, managed_bytes: AtomicUsize::new(0) })
    }
}

fn check_allocation(driver: &Current, status: Status, bytes: usize) -> Result<(), Error> {
    if status.is(CUDA_ERROR_OUT_OF_MEMORY) {
        return Err(Error::OutOfMemory { bytes });
    }
    driver.check(status, "an allocation")
}

pub(crate) struct Pooled {
    context: &'static Context,
    address: u64,
}

impl Pooled {
    pub(crate) fn new(context: &'static Context, size: usize) -> Result<Self, Error> {
        let (driver, Pool { handle, stream, .. }) = (context.enter()?, &context.pool);
        let mut address = 0;
        // SAFETY: the place is writable, and the pool and its stream are never destroyed.
        unsafe {
            let status = (driver.cuMemAllocFromPoolAsync)(&mut address, size, *handle, *stream);
            check_allocation(&driver, status, size)?;
            // Other streams may use the memory only after this one has come to it.
            call!(driver, cuStreamSynchronize(*stream))?;
        }
        Ok(Self { context, address })
    }
}

impl Allocation for Pooled {
    fn address(&self) -> u64 {
        self.address
    }

    fn host_pointer(&self) -> Option<NonNull<u8>> {
        None
    }

    fn is_on_host(&self) -> bool {
        false
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let (Ok(driver), stream) = (self.context.enter(), self.context.pool.stream) else { return };
        // SAFETY: nothing uses the memory any more.
        unsafe {
            _ = (driver.cuMemFreeAsync)(self.address, stream);
            // Only at such a wait does the pool let go of what it should not keep.
            _ = (driver.cuStreamSynchronize)(stream);
        }
    }
}

/// Memory whose pages the driver moves to whichever side touches them.
pub(crate) struct Managed {
    context: &'static Context,
    address: u64,
    size: usize,
}

impl Managed {
    /// The driver would grant more than the GPU has, and a kernel that used it all might never end.
    pub(crate) fn new(context: &'static Context, size: usize) -> Result<Self, Error> {
        let (driver, granted) = (context.enter()?, &context.pool.managed_bytes);
        let (mut free, mut total, mut address) = (0, 0, 0);
        // SAFETY: the places are writable.
        unsafe { call!(driver, cuMemGetInfo_v2(&mut free, &mut total)) }?;
        if size > free.min(total.saturating_sub(granted.load(Ordering::Relaxed))) {
            return Err(Error::OutOfMemory { bytes: size });
        }
        let flags = CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
        // SAFETY: the place is writable.
        let status = unsafe { (driver.cuMemAllocManaged)(&mut address, size, flags) };
        check_allocation(&driver, status, size)?;
        granted.fetch_add(size, Ordering::Relaxed);
        Ok(Self { context, address, size })
    }
}

impl Allocation for Managed {
    fn address(&self) -> u64 {
        self.address
    }

    fn host_pointer(&self) -> Option<NonNull<u8>> {
        NonNull::new(ptr::with_exposed_provenance_mut(self.address as usize))
    }

    fn is_on_host(&self) -> bool {
        false
    }
}

impl Drop for Managed {
    fn drop(&mut self) {
        self.context.pool.managed_bytes.fetch_sub(self.size, Ordering::Relaxed);
        let Ok(driver) = self.context.enter() else { return };
        // SAFETY: nothing uses the memory any more.
        _ = unsafe { (driver.cuMemFree_v2)(self.address) };
    }
}

/// A program's variables. They may ask for more alignment than the pool gives.
pub(crate) struct VariableBlock(Pooled);

impl VariableBlock {
    pub(crate) fn new(context: &'static Context, variables: &Variables) -> Result<Self, Error> {
        Pooled::new(context, variables.size.saturating_add(VARIABLES_ALIGN) as usize).map(Self)
    }

    pub(crate) fn initialize(&self, stream: &Open, variables: &Variables) -> Result<Issued, Error> {
        let mut bytes = vec![0; variables.size as usize];
        variables.write_first_values(&mut bytes, self.address());
        // SAFETY: the block is that long.
        unsafe { stream.send(&bytes, self.address()) }.map(|()| Issued::InFlight)
    }
}

impl Allocation for VariableBlock {
    fn address(&self) -> u64 {
        self.0.address.next_multiple_of(VARIABLES_ALIGN)
    }

    fn host_pointer(&self) -> Option<NonNull<u8>> {
        None
    }

    fn is_on_host(&self) -> bool {
        false
    }
}
