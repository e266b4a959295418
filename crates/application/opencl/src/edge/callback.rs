//! Functions of the application, with the data that it wants back.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Debug;
use std::ptr;

use heddle_runtime::trace::plain;
use opencl_sys::*;

use super::{ClResult, FromC, Shown, refusal, require};

/// Hears that a program is built, or that an object is about to be destroyed.
pub type OnObject = unsafe extern "C" fn(*mut c_void, *mut c_void);
pub type OnEvent = unsafe extern "C" fn(cl_event, cl_int, *mut c_void);
pub type OnFree = unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void);
pub type OnError = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

/// `pfn_notify` and `user_data`. It is never called with a lock held.
#[derive(Clone, Copy)]
pub struct Callback<F> {
    function: F,
    user_data: *mut c_void,
}

// SAFETY: the specification makes callbacks thread-safe, and only they look at their data.
unsafe impl<F: Send> Send for Callback<F> {}
// SAFETY: as for `Send`.
unsafe impl<F: Sync> Sync for Callback<F> {}

impl Callback<OnObject> {
    pub fn call(&self, object: impl Into<RawHandle>) {
        // SAFETY: the application registered this function with this data.
        unsafe { (self.function)(object.into().pointer(), self.user_data) }
    }
}

impl Callback<OnEvent> {
    pub fn call(&self, event: impl Into<RawHandle>, status: cl_int) {
        // SAFETY: the application registered this function with this data.
        unsafe { (self.function)(event.into().pointer(), status, self.user_data) }
    }
}

impl Callback<OnFree> {
    pub fn call(&self, queue: impl Into<RawHandle>, addresses: &mut [u64]) {
        let (count, pointers) = (addresses.len() as cl_uint, addresses.as_mut_ptr().cast());
        // SAFETY: the application registered this function with this data.
        unsafe { (self.function)(queue.into().pointer(), count, pointers, self.user_data) }
    }
}

impl Callback<OnError> {
    pub fn call(&self, sentence: &CStr) {
        // SAFETY: the application registered this function with this data.
        unsafe { (self.function)(sentence.as_ptr(), ptr::null(), 0, self.user_data) }
    }
}

impl<F: Copy + Debug> FromC for Option<Callback<F>> {
    type C = (Option<F>, *mut c_void);

    unsafe fn from_c((function, user_data): Self::C, name: &'static str) -> ClResult<Self> {
        require!(
            function.is_some() || user_data.is_null(),
            CL_INVALID_VALUE,
            "{name} is null, but user_data is not"
        );
        Ok(function.map(|function| Callback { function, user_data }))
    }

    unsafe fn show(raw: Self::C, name: &'static str, shown: &mut Shown) {
        show_callback(raw, name, shown);
    }
}

/// A callback that may be null whatever its `user_data` is.
pub struct Optional<T>(pub Option<T>);

impl<F: Copy + Debug> FromC for Optional<Callback<F>> {
    type C = (Option<F>, *mut c_void);

    unsafe fn from_c((function, user_data): Self::C, _: &'static str) -> ClResult<Self> {
        Ok(Self(function.map(|function| Callback { function, user_data })))
    }

    unsafe fn show(raw: Self::C, name: &'static str, shown: &mut Shown) {
        show_callback(raw, name, shown);
    }
}

impl<F: Copy + Debug> FromC for Callback<F> {
    type C = (Option<F>, *mut c_void);

    unsafe fn from_c((function, user_data): Self::C, name: &'static str) -> ClResult<Self> {
        let function = function.ok_or_else(|| refusal!(CL_INVALID_VALUE, "{name} is null"))?;
        Ok(Self { function, user_data })
    }

    unsafe fn show(raw: Self::C, name: &'static str, shown: &mut Shown) {
        show_callback(raw, name, shown);
    }
}

fn show_callback<F: Debug>(
    (function, user_data): (Option<F>, *mut c_void),
    name: &'static str,
    shown: &mut Shown,
) {
    shown.add(name, function.map(|function| plain(&function)));
    shown.add_plain("user_data", &user_data);
}

/// A handle that is only ever given back to the application. Its object may be gone.
#[derive(Clone, Copy)]
pub struct RawHandle(usize);

impl RawHandle {
    pub fn pointer(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0)
    }
}

impl From<*mut c_void> for RawHandle {
    fn from(raw: *mut c_void) -> Self {
        Self(raw.expose_provenance())
    }
}

/// Callbacks that are called, last first, when this is dropped.
#[derive(Default)]
pub struct Destructors(Vec<(Callback<OnObject>, RawHandle)>);

impl Destructors {
    pub fn push(&mut self, callback: Callback<OnObject>, object: impl Into<RawHandle>) {
        self.0.push((callback, object.into()));
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        for (callback, object) in self.0.iter().rev() {
            callback.call(*object);
        }
    }
}
