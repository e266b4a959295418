//! The driver as a whole: whether it can be used, its version and the names of its errors.

use std::ffi::{CStr, OsString, c_char};
use std::sync::OnceLock;
use std::{env, ptr};

use heddle_runtime::{Device, Fuse, generation};

use crate::edge::*;
use crate::stream::in_host_function;

/// As on a GPU, a kernel that fails ends all work of the process, in every context and for good.
pub static FUSE: Fuse = Fuse::new();

/// The device, and the generation of the process that called `cuInit`.
static STARTED: OnceLock<(&'static dyn Device, u32)> = OnceLock::new();

/// Refuses all use before `cuInit`, and in the child of a later fork. So a child never meets a lock
/// that was held at the fork.
#[inline]
pub fn ready() -> CuResult<&'static dyn Device> {
    let Some(&(device, started_in)) = STARTED.get() else {
        refuse!(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not been called");
    };
    let is_heir = started_in != generation();
    require!(!is_heir, CUDA_ERROR_NOT_INITIALIZED, "the process has forked since cuInit");
    Ok(device)
}

/// For most calls. NVIDIA's driver lets a host function use little but named streams and events.
#[inline]
pub fn ready_on_this_thread() -> CuResult<&'static dyn Device> {
    require!(!in_host_function(), CUDA_ERROR_NOT_PERMITTED, "a host function cannot call this");
    ready()
}

#[cu_entry(cuInit)]
fn initialize(flags: u32) -> CuResult<()> {
    require!(flags == 0, "flags is {flags:#x}, and must be 0");
    // Whichever GPU the list names, this device stands in for it.
    let hides_all = |list: OsString| matches!(list.as_encoded_bytes(), [] | [b'-', ..]);
    let is_hidden =
        STARTED.get().is_none() && env::var_os("CUDA_VISIBLE_DEVICES").is_some_and(hides_all);
    require!(!is_hidden, CUDA_ERROR_NO_DEVICE, "CUDA_VISIBLE_DEVICES hides the device");
    let device = heddle_cpu::device()?;
    STARTED.get_or_init(|| (device, generation()));
    ready().map(drop)
}

#[cu_entry(cuDriverGetVersion)]
fn version(version: Out<u32>) -> CuResult<()> {
    version.put(sys::CUDA_VERSION)
}

#[cu_entry(cuGetErrorName)]
fn error_name(error: u32, name: Out<*const c_char>) -> CuResult<()> {
    name.offer(ptr::null());
    name.put(describe(error)?.0.as_ptr())
}

#[cu_entry(cuGetErrorString)]
fn error_text(error: u32, text: Out<*const c_char>) -> CuResult<()> {
    text.offer(ptr::null());
    text.put(describe(error)?.1.as_ptr())
}

fn describe(error: u32) -> CuResult<(&'static CStr, &'static CStr)> {
    static ERRORS: &[(u32, &CStr, &CStr)] = include!(concat!(env!("OUT_DIR"), "/errors.rs"));
    let found = ERRORS.iter().find(|(code, ..)| *code == error);
    let &(_, name, text) =
        found.ok_or_else(|| refusal!(CUDA_ERROR_INVALID_VALUE, "{error} is no error code"))?;
    Ok((name, text))
}
