//! The guard around every entry point: it stops panics, reports refusals and returns C's values.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use heddle_runtime::trace::Shown;
use heddle_runtime::trace::observe_call;
use heddle_runtime::{Error, log};

use super::sys::CUresult;
use super::{CUDA_SUCCESS, CuResult, Refusal};

/// `show` adds the arguments to a trace.
#[inline]
pub fn enter(
    call: &'static str,
    show: impl FnOnce(&mut Shown),
    body: impl FnOnce() -> CuResult<()>,
) -> u32 {
    let guarded = move || match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => CUDA_SUCCESS,
        Ok(Err(refusal)) => report(call, refusal),
        Err(panic) => report(call, Error::of_panic(&*panic).into()),
    };
    observe_call(call, guarded, move |code, shown| {
        show_result(shown, code);
        show(shown);
    }) as u32
}

#[inline(never)]
fn show_result(shown: &mut Shown, code: CUresult) {
    shown.set_result(format!("{code:?}").into(), code == CUDA_SUCCESS);
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn show_text(shown: &mut Shown, name: &'static str, text: *mut c_char) {
    // SAFETY: the caller's promise.
    shown.add(name, (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy()));
}

/// Shows what the call has put there if that is a number, a handle or an address.
///
/// # Safety
/// `place` is null or has room for its type.
pub unsafe fn show_output<T>(shown: &mut Shown, name: &'static str, place: *mut T) {
    // SAFETY: the caller's promise.
    unsafe {
        match size_of::<T>() {
            _ if place.is_null() || !shown.has_succeeded => shown.add_plain(name, &place),
            4 => shown.add(name, place.cast::<i32>().read_unaligned()),
            8 => shown.add_plain(name, &place.cast::<*const u8>().read_unaligned()),
            _ => shown.add_plain(name, &place),
        }
    }
}

#[cold]
fn report(call: &str, refusal: Refusal) -> CUresult {
    if let Some(reason) = refusal.reason() {
        log(format_args!("{call}: {reason} ({:?})", refusal.code()));
    }
    refusal.code()
}
