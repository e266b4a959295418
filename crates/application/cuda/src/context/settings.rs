//! The flags, limits and preferences of a context. They tune a GPU, so here they are only kept.

use super::Context;
use crate::edge::sys::CUctx_flags::*;
use crate::edge::sys::CUfunc_cache::CU_FUNC_CACHE_PREFER_EQUAL;
use crate::edge::sys::CUlimit::*;
use crate::edge::sys::CUsharedconfig::*;
use crate::edge::*;
use crate::lock;

const MAX_STACK_BYTES: usize = 512 << 10;

pub(super) struct Settings {
    pub(super) flags: u32,
    cache: u32,
    stack_bytes: usize,
    print_bytes: usize,
    heap_bytes: usize,
    pending_launches: usize,
    fetch_bytes: usize,
    persisting_bytes: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            flags: 0,
            cache: 0,
            stack_bytes: 1 << 10,
            print_bytes: 1 << 20,
            heap_bytes: 8 << 20,
            pending_launches: 2048,
            fetch_bytes: 64,
            persisting_bytes: 0,
        }
    }
}

impl Settings {
    fn limit(&mut self, limit: u32) -> CuResult<&mut usize> {
        require!(limit < CU_LIMIT_MAX as u32, "{limit} is no limit");
        Ok(by_number!(limit, {
            CU_LIMIT_STACK_SIZE => &mut self.stack_bytes,
            CU_LIMIT_PRINTF_FIFO_SIZE => &mut self.print_bytes,
            CU_LIMIT_MALLOC_HEAP_SIZE => &mut self.heap_bytes,
            CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT => &mut self.pending_launches,
            CU_LIMIT_MAX_L2_FETCH_GRANULARITY => &mut self.fetch_bytes,
            CU_LIMIT_PERSISTING_L2_CACHE_SIZE => &mut self.persisting_bytes,
        } else refuse!(CUDA_ERROR_UNSUPPORTED_LIMIT, "the device has no limit {limit}")))
    }
}

pub(super) fn checked_flags(flags: u32) -> CuResult<u32> {
    require!(flags & !(CU_CTX_FLAGS_MASK as u32) == 0, "flags is {flags:#x}");
    let ways_to_wait = (flags & CU_CTX_SCHED_MASK as u32).count_ones();
    require!(ways_to_wait <= 1, "flags is {flags:#x}, which names several ways to wait");
    Ok(flags)
}

pub fn check_cache_preference(preference: u32) -> CuResult<()> {
    require!(preference <= CU_FUNC_CACHE_PREFER_EQUAL as u32, "{preference} is no preference");
    Ok(())
}

pub fn check_bank_size(size: u32) -> CuResult<()> {
    require!(size <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE as u32, "{size} is no bank size");
    Ok(())
}

#[cu_entry(cuCtxGetFlags)]
fn flags(flags: Out<u32>) -> CuResult<()> {
    let context = Context::current_in_any_state()?.alive()?;
    let implied = if context.is_primary() { CU_CTX_MAP_HOST as u32 } else { 0 };
    flags.put(lock(&context.settings).flags | implied)
}

#[cu_entry(cuCtxSetFlags)]
fn set_flags(flags: u32) -> CuResult<()> {
    let mut settings = lock(&Context::current()?.settings);
    let fixed = CU_CTX_MAP_HOST as u32;
    settings.flags = settings.flags & fixed | checked_flags(flags)? & !fixed;
    Ok(())
}

#[cu_entry(cuCtxGetLimit)]
fn limit(value: Out<usize>, limit: u32) -> CuResult<()> {
    value.put(*lock(&Context::current()?.settings).limit(limit)?)
}

#[cu_entry(cuCtxSetLimit)]
fn set_limit(limit: u32, mut value: usize) -> CuResult<()> {
    let context = Context::current()?;
    if limit == CU_LIMIT_STACK_SIZE as u32 {
        require!(value <= MAX_STACK_BYTES, "a stack has at most {MAX_STACK_BYTES} bytes");
        value = value.next_multiple_of(16);
    }
    *lock(&context.settings).limit(limit)? = value;
    Ok(())
}

#[cu_entry(cuCtxGetCacheConfig)]
fn cache_preference(preference: Out<u32>) -> CuResult<()> {
    preference.put(lock(&Context::current()?.settings).cache)
}

#[cu_entry(cuCtxSetCacheConfig)]
fn set_cache_preference(preference: u32) -> CuResult<()> {
    let context = Context::current()?;
    check_cache_preference(preference)?;
    lock(&context.settings).cache = preference;
    Ok(())
}

#[cu_entry(cuCtxGetSharedMemConfig)]
fn bank_size(size: Out<u32>) -> CuResult<()> {
    Context::current()?;
    size.put(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE as u32)
}

#[cu_entry(cuCtxSetSharedMemConfig)]
fn set_bank_size(size: u32) -> CuResult<()> {
    Context::current().and(check_bank_size(size))
}

/// No lines of the cache persist, and no profiler is attached.
#[cu_entry(cuCtxResetPersistingL2Cache, cuProfilerStart, cuProfilerStop)]
fn without_effect() -> CuResult<()> {
    Context::current().map(drop)
}
