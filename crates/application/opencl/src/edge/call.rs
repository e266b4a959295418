//! The guard around every entry point: it stops panics, reports refusals and returns C's values.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

pub use heddle_runtime::trace::Shown;
use heddle_runtime::trace::observe_call;
use opencl_sys::*;

use super::{ClResult, Handle, Out, Refusal};
use crate::context::Context;

/// One call by the application.
pub struct Call<F, S> {
    pub name: &'static str,
    /// Finds the context whose callback hears of a refusal. Calls that succeed never look.
    pub context: F,
    /// Adds the arguments to a trace, after the call.
    pub show: S,
}

impl<F: FnOnce() -> Option<Handle<'static, Context>>, S: FnOnce(&mut Shown)> Call<F, S> {
    /// Runs a call that returns an error code.
    #[inline]
    pub fn code(self, body: impl FnOnce() -> ClResult<()>) -> cl_int {
        self.run(
            #[inline(always)]
            move || Returned { pointer: ptr::null_mut(), outcome: without_panic(body) },
        )
        .1
    }

    /// Runs a call that returns a pointer and writes its error code to `errcode_ret`.
    #[inline]
    pub fn pointer<T: Into<Returned>>(
        self,
        errcode_ret: Out<cl_int>,
        body: impl FnOnce() -> ClResult<T>,
    ) -> *mut c_void {
        let (pointer, code) = self.run(
            #[inline(always)]
            move || match without_panic(body) {
                Ok(value) => value.into(),
                Err(refusal) => Returned { pointer: ptr::null_mut(), outcome: Err(refusal) },
            },
        );
        errcode_ret.set(code);
        pointer
    }

    #[inline]
    fn run(self, body: impl FnOnce() -> Returned) -> (*mut c_void, cl_int) {
        let Self { name, context, show } = self;
        observe_call(
            name,
            #[inline(always)]
            move || match body() {
                Returned { pointer, outcome: Ok(()) } => (pointer, CL_SUCCESS),
                Returned { pointer, outcome: Err(refusal) } => {
                    (pointer, report(name, context(), refusal))
                }
            },
            move |(pointer, code), shown| {
                shown.set_result(code.into(), code == CL_SUCCESS);
                show(shown);
                if !pointer.is_null() {
                    shown.add_plain("returned", &pointer);
                }
            },
        )
    }
}

/// A pointer for the application. Only a failed link gives one together with an error.
pub struct Returned {
    pub pointer: *mut c_void,
    pub outcome: ClResult<()>,
}

impl From<*mut c_void> for Returned {
    fn from(pointer: *mut c_void) -> Self {
        Self { pointer, outcome: Ok(()) }
    }
}

#[inline]
fn without_panic<T>(body: impl FnOnce() -> ClResult<T>) -> ClResult<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(internal_error(panic)))
}

#[cold]
fn internal_error(panic: Box<dyn Any + Send>) -> Refusal {
    heddle_runtime::Error::of_panic(&*panic).into()
}

#[cold]
fn report(call: &str, context: Option<Handle<Context>>, refusal: Refusal) -> cl_int {
    let sentence = format!("{call}: {} (error {})", refusal.reason(), refusal.code());
    heddle_runtime::log(format_args!("{sentence}"));
    if let Some(context) = context {
        context.notify(&sentence);
    }
    refusal.code()
}
