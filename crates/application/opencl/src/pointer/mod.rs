//! Memory that the application knows by its address: SVM, USM, and buffers with a device address.
//!
//! An allocation has one address for the host and all devices of its context. The allocations are
//! listed so that their extent is known: commands can then be checked against it, and native code
//! may assume as much as it does of buffers.

pub mod svm;
pub mod transfer;
pub mod usm;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;

use heddle_runtime as runtime;
use opencl_sys::*;

use crate::context::Context;
use crate::edge::*;
use crate::lock;

/// The allocations of a context, by address. No two overlap.
#[derive(Default)]
pub struct Allocations(Mutex<BTreeMap<u64, Allocation>>);

struct Allocation {
    storage: runtime::Memory,
    maker: Maker,
    /// Programs free their memory after they have released its context.
    _context: Shared<Context>,
}

#[derive(Clone)]
enum Maker {
    Svm { is_read_only: bool },
    Usm(usm::Placement),
    Buffer,
}

impl Allocations {
    /// The whole allocation that `address` lies in.
    pub fn around(&self, address: u64) -> Option<runtime::Memory> {
        self.inspect(address, |allocation| allocation.storage.clone())
    }

    /// The allocation that `address` lies in, unless that is a buffer's own.
    pub fn shared_around(&self, address: u64) -> Option<runtime::Memory> {
        self.inspect(address, |allocation| {
            (!matches!(allocation.maker, Maker::Buffer)).then(|| allocation.storage.clone())
        })?
    }

    fn inspect<R>(&self, address: u64, look: impl FnOnce(&Allocation) -> R) -> Option<R> {
        let allocations = lock(&self.0);
        let (start, allocation) = allocations.range(..=address).next_back()?;
        (address - start < allocation.storage.size() as u64).then(|| look(allocation))
    }

    /// Takes out the allocation that starts at `address`. It may be the last hold on the context.
    fn remove(&self, address: u64, is_wanted: fn(&Maker) -> bool) -> Option<Allocation> {
        lock(&self.0)
            .extract_if(address..=address, |_, it| is_wanted(&it.maker))
            .next()
            .map(|it| it.1)
    }
}

fn list(context: Handle<Context>, storage: &runtime::Memory, maker: Maker) {
    runtime::check::watch(storage, matches!(maker, Maker::Svm { is_read_only: true }));
    let allocation = Allocation { storage: storage.clone(), maker, _context: context.share() };
    lock(&context.allocations.0).insert(storage.address(), allocation);
}

fn allocate(
    context: Handle<Context>,
    maker: Maker,
    size: usize,
    alignment: cl_uint,
) -> ClResult<*mut c_void> {
    let largest = context.home().description().memory_align;
    require!(
        alignment == 0 || (alignment.is_power_of_two() && alignment as usize <= largest),
        CL_INVALID_VALUE,
        "alignment {alignment} is not a power of two up to {largest}"
    );
    context.require_allocatable(size)?;
    require!(
        context.devices.iter().all(|device| device.description().can_share_memory),
        CL_INVALID_OPERATION,
        "a device of context has no shared virtual memory"
    );
    let device =
        context.devices.iter().find(|device| device.is_gpu()).map_or(context.home(), |gpu| gpu);
    let storage = runtime::Memory::allocate_shared(device.inner, size)
        .map_err(|error| refusal!(CL_OUT_OF_RESOURCES, "{error}"))?;
    list(context, &storage, maker);
    Ok(std::ptr::with_exposed_provenance_mut(storage.address() as usize))
}

/// Keeps a buffer among the allocations of its context.
pub struct Listing(Shared<Context>, u64);

impl Listing {
    /// `storage` is the buffer's own.
    pub fn new(context: Handle<Context>, storage: &runtime::Memory) -> Self {
        list(context, storage, Maker::Buffer);
        Self(context.share(), storage.address())
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.0.allocations.remove(self.1, |_| true);
    }
}

/// Whether `size` bytes from `address`, which lies in `allocation`, do so too.
pub fn fits(allocation: &runtime::Memory, address: u64, size: usize) -> bool {
    size <= allocation.size() - (address - allocation.address()) as usize
}
