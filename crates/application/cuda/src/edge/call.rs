//! The guard around every entry point: it stops panics, reports refusals and returns C's values.

use std::panic::{AssertUnwindSafe, catch_unwind};

use heddle_runtime::{Error, log};

use super::{CUDA_SUCCESS, CuResult, Refusal};

#[inline]
pub fn enter(call: &'static str, body: impl FnOnce() -> CuResult<()>) -> u32 {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => CUDA_SUCCESS as u32,
        Ok(Err(refusal)) => report(call, refusal),
        Err(panic) => report(call, Error::of_panic(&*panic).into()),
    }
}

#[cold]
fn report(call: &str, refusal: Refusal) -> u32 {
    if let Some(reason) = refusal.reason() {
        log(format_args!("{call}: {reason} ({:?})", refusal.code()));
    }
    refusal.code() as u32
}
