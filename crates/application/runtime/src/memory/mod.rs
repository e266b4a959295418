//! Memory objects, and views of parts of them.

mod holders;
mod roaming;

use std::mem;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use self::roaming::Roaming;
use crate::locks::lock;
use crate::{Allocation, Device, Error, check};

/// What a command does with some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    /// It may read and write any of them.
    Update,
    /// What they held before does not matter.
    Replace,
}

/// A shared handle. Commands and views hold one too, so the bytes outlive every use of them.
#[derive(Clone)]
pub struct Memory(Arc<Object>);

struct Object {
    address: u64,
    size: usize,
    roams: bool,
    destructors: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
    backing: Backing,
}

enum Backing {
    Own(Box<dyn Allocation>),
    Roaming(Box<Roaming>),
    View {
        parent: Memory,
        offset: usize,
    },
    /// Only while the object is dropped.
    Gone,
}

impl Memory {
    /// The contents are unspecified.
    pub fn allocate(device: &dyn Device, size: usize) -> Result<Self, Error> {
        Ok(Self::owning(device.allocate(size)?, size))
    }

    /// The same at one address for the host and every device.
    pub fn allocate_shared(device: &dyn Device, size: usize) -> Result<Self, Error> {
        Ok(Self::owning(device.allocate_shared(size)?, size))
    }

    /// Memory that moves to whichever device uses it. It starts as this memory of `device`, and
    /// `is_filled` says whether that has contents yet.
    pub fn roaming(
        self,
        device: &'static dyn Device,
        host: &'static dyn Device,
        is_filled: bool,
    ) -> Self {
        let (address, size) = (self.address(), self.size());
        Self::new(
            address,
            size,
            Backing::Roaming(Box::new(Roaming::new(self, device, host, is_filled))),
        )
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
        let roams = match &backing {
            Backing::Own(_) | Backing::Gone => false,
            Backing::Roaming(_) => true,
            Backing::View { parent, .. } => parent.roams(),
        };
        Self(Arc::new(Object { address, size, roams, destructors: Mutex::default(), backing }))
    }

    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The address that kernels see. For memory that roams, it is that on its first device.
    pub fn address(&self) -> u64 {
        self.0.address
    }

    pub fn roams(&self) -> bool {
        self.0.roams
    }

    /// The object whose bytes these are, and where they start in it.
    fn in_owner(&self) -> (&Backing, usize) {
        match &self.0.backing {
            Backing::View { parent, offset } => {
                let (owner, start) = parent.in_owner();
                (owner, start + offset)
            }
            owner => (owner, 0),
        }
    }

    /// The address that the kernels of `device` see.
    pub fn address_on(&self, device: &'static dyn Device) -> Result<u64, Error> {
        match self.in_owner() {
            (Backing::Roaming(roaming), start) if !roaming.started_on(device) => {
                Ok(roaming.copy_on(device)?.address() + start as u64)
            }
            _ => Ok(self.address()),
        }
    }

    /// The bytes on the host. Memory that roams gets a copy there if it has none.
    pub fn host_pointer(&self) -> Result<NonNull<u8>, Error> {
        let (pointer, start) = match self.in_owner() {
            (Backing::Own(allocation), start) => (allocation.host_pointer(), start),
            (Backing::Roaming(roaming), start) => {
                (Some(roaming.copy_on(roaming.host())?.host_pointer()?), start)
            }
            _ => unreachable!("only those own bytes"),
        };
        let pointer = pointer.and_then(|it| NonNull::new(it.as_ptr().wrapping_add(start)));
        pointer.ok_or_else(|| Error::OutOfResources("the host cannot reach this memory".into()))
    }

    /// Whether the bytes are ordinary memory of the host, which a GPU reaches only by copying.
    pub fn is_on_host(&self) -> bool {
        matches!(self.in_owner(), (Backing::Own(allocation), _) if allocation.is_on_host())
    }

    /// Readies `bytes` for a command on `device`, or else on the host.
    pub(crate) fn claim(
        &self,
        device: Option<&'static dyn Device>,
        bytes: Range<usize>,
        how: Use,
    ) -> Result<(), Error> {
        match self.in_owner() {
            (Backing::Roaming(roaming), start) if !bytes.is_empty() => roaming.claim(
                device.unwrap_or(roaming.host()),
                start + bytes.start..start + bytes.end,
                how,
            ),
            _ => Ok(()),
        }
    }

    /// Destructors run newest first, after the last use and before the bytes are freed.
    pub fn on_destroy(&self, destructor: impl FnOnce() + Send + 'static) {
        let mut destructors = lock(&self.0.destructors);
        destructors.push(Box::new(destructor));
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn downgrade(&self) -> WeakMemory {
        WeakMemory(Arc::downgrade(&self.0))
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        let destructors = self.destructors.get_mut().unwrap_or_else(PoisonError::into_inner);
        destructors.drain(..).rev().for_each(|destructor| destructor());
        if check::is_on()
            && let Backing::Own(allocation) = mem::replace(&mut self.backing, Backing::Gone)
        {
            check::quarantine(allocation, self.size);
        }
    }
}

/// Names memory without keeping it.
#[derive(Clone)]
pub(crate) struct WeakMemory(Weak<Object>);

impl WeakMemory {
    pub(crate) fn upgrade(&self) -> Option<Memory> {
        self.0.upgrade().map(Memory)
    }

    pub(crate) fn is(&self, memory: &Memory) -> bool {
        self.0.as_ptr() == Arc::as_ptr(&memory.0)
    }
}
