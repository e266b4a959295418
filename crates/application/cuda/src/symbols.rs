//! Every function of the API. Those that no other module defines are refused, by name.

use std::ffi::{CStr, c_char};

use crate::driver;
use crate::edge::sys::CUdriverProcAddress_flags::*;
use crate::edge::sys::CUdriverProcAddressQueryResult::{self as Outcome, *};
use crate::edge::*;

/// Each function has parameters of its own, which only its caller needs to know.
type Function = unsafe extern "C" fn() -> u32;

/// One version of a function.
struct Symbol {
    /// The name without `_v2`, `_ptsz` and the like.
    base: &'static str,
    /// The version of CUDA that brought it.
    since: u32,
    per_thread: bool,
    function: Function,
}

impl Symbol {
    const fn new(base: &'static str, since: u32, per_thread: bool, function: Function) -> Self {
        Self { base, since, per_thread, function }
    }
}

/// Is [`heddle_abi::CPU_DRIVER_MARK`].
#[unsafe(no_mangle)]
extern "C" fn heddleCpuDriver() {}

macro_rules! unsupported {
    ($name:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> u32 {
            refuse_by_name(stringify!($name))
        }
    };
}

mod generated {
    use super::{Symbol, refuse_by_name};

    include!(concat!(env!("OUT_DIR"), "/symbols.rs"));
}

#[inline(never)]
fn refuse_by_name(name: &'static str) -> u32 {
    enter(
        name,
        |_| {},
        || {
            // NVIDIA's runtime library asks for its tables before it calls `cuInit`.
            if name != "cuGetExportTable" {
                driver::ready()?;
            }
            refuse!(CUDA_ERROR_NOT_SUPPORTED, "Heddle does not support this function")
        },
    )
}

#[cu_entry(cuGetProcAddress_v2)]
fn address_and_outcome(
    symbol: In<c_char>,
    function: Out<Option<Function>>,
    version: u32,
    flags: u64,
    outcome: Out<Outcome>,
) -> CuResult<()> {
    let found = find(&symbol, version, flags)?;
    outcome.offer(found.err().unwrap_or(CU_GET_PROC_ADDRESS_SUCCESS));
    function.put(found.ok())
}

#[cu_entry(cuGetProcAddress)]
fn address(
    symbol: In<c_char>,
    function: Out<Option<Function>>,
    version: u32,
    flags: u64,
) -> CuResult<()> {
    let found = find(&symbol, version, flags)?;
    function.put(found.ok())?;
    require!(found.is_ok(), CUDA_ERROR_NOT_FOUND, "CUDA {version} has no such function");
    Ok(())
}

/// The newest version that a program for CUDA `version` knows.
fn find(symbol: &In<c_char>, version: u32, flags: u64) -> CuResult<Result<Function, Outcome>> {
    let [legacy, per_thread] =
        [CU_GET_PROC_ADDRESS_LEGACY_STREAM, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM]
            .map(|flag| flag as u64);
    require!(flags & !(legacy | per_thread) == 0, "flags is {flags:#x}");
    if version > sys::CUDA_VERSION {
        return Err(Refusal::answer(CUDA_ERROR_INVALID_VALUE));
    }
    // SAFETY: the name ends in a zero.
    let base = unsafe { CStr::from_ptr(symbol.address()?.as_ptr()) }.to_bytes();
    let versions = || generated::SYMBOLS.iter().filter(|symbol| symbol.base.as_bytes() == base);
    if versions().next().is_none() {
        return Ok(Err(CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND));
    }
    let per_thread = flags & per_thread != 0 && versions().any(|symbol| symbol.per_thread);
    let known = versions().filter(|it| it.per_thread == per_thread && it.since <= version);
    let newest = known.max_by_key(|symbol| symbol.since);
    Ok(newest.map(|symbol| symbol.function).ok_or(CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT))
}
