//! What the driver knows about an address.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

use super::{Allocation, NO_ORDINAL, Source};
use crate::context::Context;
use crate::driver;
use crate::edge::sys::CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS::*;
use crate::edge::sys::CUmemorytype::*;
use crate::edge::sys::CUpointer_attribute::*;
use crate::edge::*;

enum Answer {
    Word(u32),
    Long(u64),
    /// The caller's variable keeps its value.
    None,
}

impl Answer {
    fn put(self, value: &Untyped) -> CuResult<()> {
        // SAFETY: the answer has the size that the API gives its attribute.
        unsafe {
            match self {
                Self::Word(word) => value.cast().put(word),
                Self::Long(long) => value.cast().put(long),
                Self::None => Ok(()),
            }
        }
    }
}

impl Allocation {
    fn is_managed(&self) -> bool {
        matches!(self.source, Source::Managed(_))
    }

    fn memory_type(&self) -> sys::CUmemorytype {
        if self.is_on_host() { CU_MEMORYTYPE_HOST } else { CU_MEMORYTYPE_DEVICE }
    }

    fn has_host_pointer(&self) -> bool {
        self.is_on_host() || self.is_managed()
    }
}

/// Without an allocation, the answer for the application's own memory.
fn answer(attribute: u32, address: u64, allocation: Option<&Allocation>) -> CuResult<Answer> {
    let word = |of: fn(&Allocation) -> u32| Answer::Word(allocation.map_or(0, of));
    let long = |of: &dyn Fn(&Allocation) -> u64| Answer::Long(allocation.map_or(0, of));
    let extent = |of: fn(&Allocation) -> u64| allocation.map(of).map_or(Answer::None, Answer::Long);
    let host_sees_it = allocation.is_none_or(Allocation::has_host_pointer);
    Ok(by_number!(attribute, {
        CU_POINTER_ATTRIBUTE_CONTEXT =>
            long(&|it| it.context.map_or(0, |context| context.handle.number() as u64)),
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE => word(|it| it.memory_type() as u32),
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER => long(&|_| address),
        CU_POINTER_ATTRIBUTE_HOST_POINTER => Answer::Long(if host_sees_it { address } else { 0 }),
        CU_POINTER_ATTRIBUTE_SYNC_MEMOPS => word(|it| it.is_synchronous.load(Relaxed).into()),
        CU_POINTER_ATTRIBUTE_BUFFER_ID
            | CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID => long(&|it| it.id as u64),
        CU_POINTER_ATTRIBUTE_IS_MANAGED => word(|it| it.is_managed().into()),
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => Answer::Word(allocation.map_or(NO_ORDINAL as u32, |_| 0)),
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR
            | CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR => extent(|it| it.memory.address()),
        CU_POINTER_ATTRIBUTE_RANGE_SIZE
            | CU_POINTER_ATTRIBUTE_MAPPING_SIZE => extent(|it| it.memory.size() as u64),
        CU_POINTER_ATTRIBUTE_MAPPED => word(|_| 1),
        CU_POINTER_ATTRIBUTE_ACCESS_FLAGS =>
            word(|_| CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE as u32),
        CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => long(&|it| match &it.source {
            Source::Pool(pool) => pool.handle.number() as u64,
            _ => 0,
        }),
        CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE
            | CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES
            | CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE
            | CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE => Answer::Word(0),
    } else refuse!(CUDA_ERROR_INVALID_VALUE, "a pointer has no attribute {attribute}")))
}

#[cu_entry(cuPointerGetAttribute)]
fn attribute(value: Untyped, attribute: u32, address: u64) -> CuResult<()> {
    let (allocation, _) =
        driver::ready_on_this_thread().and_then(|_| Allocation::holding(address, 0))?;
    let wants_host_pointer = attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER as u32;
    require!(!wants_host_pointer || allocation.has_host_pointer(), "{address:#x} is the device's");
    answer(attribute, address, Some(&allocation))?.put(&value)
}

/// Unlike the call for one attribute, this takes any address.
#[cu_entry(cuPointerGetAttributes)]
fn attributes(
    count: u32,
    attributes: In<u32>,
    values: In<*mut c_void>,
    address: u64,
) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    require!(count > 0, "no attribute is asked for");
    let allocation = Allocation::around(address);
    (0..count as usize).try_for_each(|index| {
        // SAFETY: each list has `count` entries.
        let (attribute, value) = unsafe { (attributes.at(index), values.at(index).follow()?) };
        answer(attribute.get()?, address, allocation.as_deref())?.put(&value)
    })
}

#[cu_entry(cuPointerSetAttribute)]
fn set_attribute(value: In<u32>, attribute: u32, address: u64) -> CuResult<()> {
    let (allocation, _) =
        driver::ready_on_this_thread().and_then(|_| Allocation::holding(address, 0))?;
    let can_be_set = attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS as u32;
    require!(can_be_set, "attribute {attribute} of a pointer cannot be set");
    allocation.is_synchronous.store(value.get()? != 0, Relaxed);
    Ok(())
}

#[cu_entry(cuMemGetAddressRange_v2)]
fn range(start: Out<u64>, size: Out<usize>, address: u64) -> CuResult<()> {
    Context::current()?;
    let found = Allocation::holding(address, 0);
    let (allocation, _) = found.map_err(|refusal| refusal.with_code(CUDA_ERROR_NOT_FOUND))?;
    start.offer(allocation.memory.address());
    size.offer(allocation.memory.size());
    Ok(())
}
