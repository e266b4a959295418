//! Memory that is allocated and freed in a stream's order, and the pools that it is counted in.
//!
//! An allocation exists at once. A pool keeps nothing for later, since the device does that itself.

use std::sync::{Arc, LazyLock, Mutex};

use super::managed::Location;
use super::{Allocation, Source, new_memory};
use crate::device::Ordinal;
use crate::edge::sys::CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
use crate::edge::sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
use crate::edge::sys::CUmemPool_attribute::*;
use crate::edge::sys::{CUmemAccessDesc, CUmemPoolProps};
use crate::edge::*;
use crate::stream::StreamName;
use crate::{driver, lock};

const FULL_ACCESS: u32 = CU_MEM_ACCESS_FLAGS_PROT_READWRITE as u32;

static DEFAULT: LazyLock<Handle<Pool>> = LazyLock::new(|| Pool::create(usize::MAX));
/// The pool that `cuDeviceSetMemPool` chose, which may have been destroyed since.
static CHOSEN: Mutex<Handle<Pool>> = Mutex::new(Handle::NULL);

pub(super) struct Pool {
    pub(super) handle: Handle<Pool>,
    max_bytes: usize,
    state: Mutex<State>,
}

kind!(Pool, "memory pool");

#[derive(Default)]
struct State {
    used: usize,
    most_used: usize,
    most_reserved: usize,
    release_threshold: usize,
    /// The three policies of reuse.
    reuses: [i32; 3],
}

impl Pool {
    fn create(max_bytes: usize) -> Handle<Self> {
        let state = Mutex::new(State { reuses: [1; 3], ..State::default() });
        let handle = Handle::reserve();
        handle.bind(Arc::new(Self { handle, max_bytes, state }))
    }

    fn named(handle: Handle<Self>) -> CuResult<Arc<Self>> {
        driver::ready()?;
        handle.get().map_err(|refusal| refusal.with_code(CUDA_ERROR_INVALID_VALUE))
    }

    fn current() -> Handle<Self> {
        let chosen = *lock(&CHOSEN);
        chosen.find().map_or(*DEFAULT, |_| chosen)
    }

    fn lend(&self, bytes: usize) -> CuResult<()> {
        let mut state = lock(&self.state);
        require!(
            bytes <= self.max_bytes - state.used,
            CUDA_ERROR_OUT_OF_MEMORY,
            "the pool is full"
        );
        state.used += bytes;
        state.most_used = state.most_used.max(state.used);
        state.most_reserved = state.most_reserved.max(state.used);
        Ok(())
    }

    pub(super) fn take_back(&self, bytes: usize) {
        lock(&self.state).used -= bytes;
    }
}

#[cu_entry(cuMemAllocAsync, cuMemAllocAsync_ptsz)]
fn allocate(address: Out<u64>, size: usize, stream: StreamName) -> CuResult<()> {
    driver::ready()?;
    allocate_from(address, size, Pool::current(), stream)
}

#[cu_entry(cuMemAllocFromPoolAsync, cuMemAllocFromPoolAsync_ptsz)]
fn allocate_from(
    address: Out<u64>,
    size: usize,
    pool: Handle<Pool>,
    stream: StreamName,
) -> CuResult<()> {
    let (device, pool) = (stream.get()?.context.device, Pool::named(pool)?);
    if size == 0 {
        return address.put(0);
    }
    address.put_with(|| {
        let memory = new_memory(device, size)?;
        pool.lend(size)?;
        Allocation::add(memory, Source::Pool(pool), None)
    })
}

#[cu_entry(cuMemFreeAsync, cuMemFreeAsync_ptsz)]
fn free(address: u64, stream: StreamName) -> CuResult<()> {
    stream.get()?;
    if address == 0 {
        return Ok(());
    }
    let allocation = Allocation::starting_at(address)?;
    match allocation.source {
        Source::Pool(_) | Source::Device => allocation.free(),
        Source::Managed(_) => refuse!(CUDA_ERROR_NOT_SUPPORTED, "cuMemFree frees managed memory"),
        _ => refuse!(CUDA_ERROR_INVALID_VALUE, "{address:#x} is the host's memory or a module's"),
    }
}

#[cu_entry(cuMemPoolCreate)]
fn create(pool: Out<Handle<Pool>>, properties: In<CUmemPoolProps>) -> CuResult<()> {
    let properties = driver::ready().and(properties.copy())?;
    require_device_memory(
        Location::from(field!(properties, CUmemPoolProps.location as [u32; 2])),
        field!(properties, CUmemPoolProps.allocType as u32),
    )?;
    let is_private = field!(properties, CUmemPoolProps.handleTypes as u32) == 0;
    require!(is_private, CUDA_ERROR_NOT_SUPPORTED, "a pool cannot be shared with other processes");
    let max_bytes = field!(properties, CUmemPoolProps.maxSize as usize);
    pool.put_with(|| Ok(Pool::create(if max_bytes == 0 { usize::MAX } else { max_bytes })))
}

fn require_device_memory(location: Location, kind: u32) -> CuResult<()> {
    let is_plain = kind == CU_MEM_ALLOCATION_TYPE_PINNED as u32;
    require!(is_plain && location == Location::DEVICE, "a pool holds plain memory of device 0");
    Ok(())
}

#[cu_entry(cuMemPoolDestroy)]
fn destroy(pool: Handle<Pool>) -> CuResult<()> {
    require!(Pool::named(pool)?.handle != *DEFAULT, "the default pool cannot be destroyed");
    pool.remove().map(drop)
}

#[cu_entry(cuDeviceGetDefaultMemPool)]
fn default_of_device(pool: Out<Handle<Pool>>, device: Ordinal) -> CuResult<()> {
    pool.put(device.get().map(|_| *DEFAULT)?)
}

#[cu_entry(cuDeviceGetMemPool)]
fn current_of_device(pool: Out<Handle<Pool>>, device: Ordinal) -> CuResult<()> {
    pool.put(device.get().map(|_| Pool::current())?)
}

#[cu_entry(cuDeviceSetMemPool)]
fn choose_for_device(device: Ordinal, pool: Handle<Pool>) -> CuResult<()> {
    *lock(&CHOSEN) = device.get().and(Pool::named(pool))?.handle;
    Ok(())
}

#[cu_entry(cuMemGetDefaultMemPool)]
fn default_at(pool: Out<Handle<Pool>>, location: In<[u32; 2]>, kind: u32) -> CuResult<()> {
    require_device_memory(location.get()?.into(), kind)?;
    default_of_device(pool, Ordinal::ONLY)
}

#[cu_entry(cuMemGetMemPool)]
fn current_at(pool: Out<Handle<Pool>>, location: In<[u32; 2]>, kind: u32) -> CuResult<()> {
    require_device_memory(location.get()?.into(), kind)?;
    current_of_device(pool, Ordinal::ONLY)
}

#[cu_entry(cuMemSetMemPool)]
fn choose_at(location: In<[u32; 2]>, kind: u32, pool: Handle<Pool>) -> CuResult<()> {
    require_device_memory(location.get()?.into(), kind)?;
    choose_for_device(Ordinal::ONLY, pool)
}

#[cu_entry(cuMemPoolTrimTo)]
fn trim(pool: Handle<Pool>, _kept_bytes: usize) -> CuResult<()> {
    Pool::named(pool).map(drop)
}

#[cu_entry(cuMemPoolGetAttribute)]
fn attribute(pool: Handle<Pool>, attribute: u32, value: Untyped) -> CuResult<()> {
    let pool = Pool::named(pool)?;
    let state = lock(&pool.state);
    // SAFETY: a policy is an `int`, and the other attributes have 64 bits.
    let (policy, bytes) = unsafe { (value.cast::<i32>(), value.cast::<usize>()) };
    by_number!(attribute, {
        CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES => policy.put(state.reuses[0]),
        CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC => policy.put(state.reuses[1]),
        CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES => policy.put(state.reuses[2]),
        CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => bytes.put(state.release_threshold),
        CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT
            | CU_MEMPOOL_ATTR_USED_MEM_CURRENT => bytes.put(state.used),
        CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH => bytes.put(state.most_reserved),
        CU_MEMPOOL_ATTR_USED_MEM_HIGH => bytes.put(state.most_used),
    } else refuse!(CUDA_ERROR_INVALID_VALUE, "{attribute} is no attribute of a pool"))
}

#[cu_entry(cuMemPoolSetAttribute)]
fn set_attribute(pool: Handle<Pool>, attribute: u32, value: Untyped) -> CuResult<()> {
    let pool = Pool::named(pool)?;
    let mut state = lock(&pool.state);
    // SAFETY: a policy is an `int`, and the other attributes have 64 bits.
    let (policy, bytes) = unsafe { (value.cast::<i32>(), value.cast::<usize>()) };
    let used = state.used;
    let reset_mark = || {
        require!(bytes.get()? == 0, "a high mark can only be set to 0");
        Ok::<_, Refusal>(used)
    };
    by_number!(attribute, {
        CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES => state.reuses[0] = policy.get()?,
        CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC => state.reuses[1] = policy.get()?,
        CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES => state.reuses[2] = policy.get()?,
        CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => state.release_threshold = bytes.get()?,
        CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH => state.most_reserved = reset_mark()?,
        CU_MEMPOOL_ATTR_USED_MEM_HIGH => state.most_used = reset_mark()?,
    } else refuse!(CUDA_ERROR_INVALID_VALUE, "attribute {attribute} of a pool cannot be set"));
    Ok(())
}

#[cu_entry(cuMemPoolGetAccess)]
fn access(flags: Out<u32>, pool: Handle<Pool>, location: In<[u32; 2]>) -> CuResult<()> {
    Pool::named(pool)?;
    require!(Location::from(location.get()?) == Location::DEVICE, "the location is not device 0");
    flags.put(FULL_ACCESS)
}

#[cu_entry(cuMemPoolSetAccess)]
fn set_access(pool: Handle<Pool>, list: In<CUmemAccessDesc>, count: usize) -> CuResult<()> {
    Pool::named(pool)?;
    (0..count).try_for_each(|index| {
        // SAFETY: the list has `count` entries.
        let entry = unsafe { list.at(index) }.copy()?;
        let location = Location::from(field!(entry, CUmemAccessDesc.location as [u32; 2]));
        let is_full = field!(entry, CUmemAccessDesc.flags as u32) == FULL_ACCESS;
        require!(location == Location::DEVICE && is_full, "only device 0 uses a pool, and fully");
        Ok(())
    })
}
