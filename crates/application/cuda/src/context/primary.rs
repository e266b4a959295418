//! The primary context, which the libraries of a process share by counting their uses.

use std::sync::{Mutex, OnceLock};

use super::settings::checked_flags;
use super::{Context, ContextHandle};
use crate::device::Ordinal;
use crate::edge::sys::CUctx_flags::CU_CTX_MAP_HOST;
use crate::edge::*;
use crate::{driver, lock};

static PRIMARY: OnceLock<&'static Context> = OnceLock::new();
/// Is held while the context comes to life or ends.
static RETAINED: Mutex<u32> = Mutex::new(0);

impl Context {
    pub(super) fn is_primary(&self) -> bool {
        PRIMARY.get() == Some(&self)
    }

    fn primary(device: Ordinal) -> CuResult<&'static Self> {
        let device = device.get().and(driver::ready())?;
        Ok(PRIMARY.get_or_init(|| Self::new(device)))
    }
}

#[cu_entry(cuDevicePrimaryCtxRetain)]
fn retain(context: Out<ContextHandle>, device: Ordinal) -> CuResult<()> {
    let primary = Context::primary(device)?;
    context.put_with(|| {
        let mut retained = lock(&RETAINED);
        if !primary.is_alive() {
            primary.come_to_life()?;
        }
        *retained += 1;
        Ok(primary.handle)
    })
}

#[cu_entry(cuDevicePrimaryCtxRelease_v2)]
fn release(device: Ordinal) -> CuResult<()> {
    let (primary, mut retained) = (Context::primary(device)?, lock(&RETAINED));
    require!(*retained > 0, CUDA_ERROR_INVALID_CONTEXT, "the primary context is not retained");
    *retained -= 1;
    if *retained == 0 {
        primary.end();
    }
    Ok(())
}

#[cu_entry(cuDevicePrimaryCtxRelease)]
fn release_if_retained(device: Ordinal) -> CuResult<()> {
    match release(device) {
        Err(refusal) if refusal.code() == CUDA_ERROR_INVALID_CONTEXT => Ok(()),
        outcome => outcome,
    }
}

/// Leaves the count alone: each user must still release the context.
#[cu_entry(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2)]
fn reset(device: Ordinal) -> CuResult<()> {
    let (primary, _retained) = (Context::primary(device)?, lock(&RETAINED));
    primary.end();
    Ok(())
}

#[cu_entry(cuDevicePrimaryCtxGetState)]
fn state(device: Ordinal, flags: Out<u32>, active: Out<i32>) -> CuResult<()> {
    let primary = Context::primary(device)?;
    flags.put(lock(&primary.settings).flags).and(active.put(primary.is_alive().into()))
}

#[cu_entry(cuDevicePrimaryCtxSetFlags_v2)]
fn set_flags(device: Ordinal, flags: u32) -> CuResult<()> {
    let primary = Context::primary(device)?;
    require!(flags & CU_CTX_MAP_HOST as u32 == 0, "a primary context always maps host memory");
    lock(&primary.settings).flags = checked_flags(flags)?;
    Ok(())
}

#[cu_entry(cuDevicePrimaryCtxSetFlags)]
fn set_flags_unless_active(device: Ordinal, flags: u32) -> CuResult<()> {
    let is_active = Context::primary(device)?.is_alive();
    require!(!is_active, CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE, "the primary context is in use");
    set_flags(device, flags)
}
