//! Memory objects, and views of parts of them.

use std::ptr::NonNull;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::{Allocation, Device, Error};

/// A shared handle. Commands and views hold one too, so the bytes outlive every use of them.
#[derive(Clone)]
pub struct Memory(Arc<Object>);

struct Object {
    address: u64,
    size: usize,
    destructors: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
    backing: Backing,
}

enum Backing {
    Own(Box<dyn Allocation>),
    View { parent: Memory, offset: usize },
}

impl Memory {
    /// The contents are unspecified.
    pub fn allocate(device: &dyn Device, size: usize) -> Result<Self, Error> {
        Ok(Self::owning(device.allocate(size)?, size))
    }

    /// Uses the application's memory in place.
    ///
    /// # Safety
    /// The bytes stay valid until the last handle, view and command is gone.
    pub unsafe fn from_host(
        device: &dyn Device,
        pointer: NonNull<u8>,
        size: usize,
    ) -> Result<Self, Error> {
        // SAFETY: the allocation is dropped with the last handle.
        Ok(Self::owning(unsafe { device.borrow(pointer, size) }?, size))
    }

    /// A part of this memory, with destructors of its own.
    pub fn view(&self, offset: usize, size: usize) -> Self {
        assert!(offset <= self.size() && size <= self.size() - offset, "a view is out of bounds");
        let backing = Backing::View { parent: self.clone(), offset };
        Self::new(self.address() + offset as u64, size, backing)
    }

    pub(crate) fn owning(allocation: Box<dyn Allocation>, size: usize) -> Self {
        Self::new(allocation.address(), size, Backing::Own(allocation))
    }

    fn new(address: u64, size: usize, backing: Backing) -> Self {
        Self(Arc::new(Object { address, size, destructors: Mutex::default(), backing }))
    }

    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The address that kernels see.
    pub fn address(&self) -> u64 {
        self.0.address
    }

    /// The bytes themselves, if the host can reach them.
    pub fn host_pointer(&self) -> Option<NonNull<u8>> {
        match &self.0.backing {
            Backing::Own(allocation) => allocation.host_pointer(),
            Backing::View { parent, offset } => {
                NonNull::new(parent.host_pointer()?.as_ptr().wrapping_add(*offset))
            }
        }
    }

    /// Destructors run newest first, after the last use and before the bytes are freed.
    pub fn on_destroy(&self, destructor: impl FnOnce() + Send + 'static) {
        let mut destructors = self.0.destructors.lock().unwrap_or_else(PoisonError::into_inner);
        destructors.push(Box::new(destructor));
    }

    pub(crate) fn downgrade(&self) -> WeakMemory {
        WeakMemory(Arc::downgrade(&self.0))
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        let destructors = self.destructors.get_mut().unwrap_or_else(PoisonError::into_inner);
        destructors.drain(..).rev().for_each(|destructor| destructor());
    }
}

/// Names memory without keeping it.
#[derive(Clone)]
pub(crate) struct WeakMemory(Weak<Object>);

impl WeakMemory {
    pub(crate) fn upgrade(&self) -> Option<Memory> {
        self.0.upgrade().map(Memory)
    }
}
