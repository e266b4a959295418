//! The entry points of features that Heddle does not advertise. Each returns its specified error.

use std::ffi::c_void;

use opencl_sys::*;

use crate::edge::*;

/// An entry point that checks its first argument and then refuses.
pub trait Absent {
    type First: FromC<C = *mut c_void>;
    const NAME: &str;
    const CODE: cl_int;
    /// What the device lacks.
    const FEATURE: &str;
}

/// A type of C function. The slot of the dispatch table chooses it, and so the number of arguments.
pub trait Signature<A: Absent> {
    const REFUSING: Self;
}

/// # Safety
/// `first` is null or a handle.
unsafe fn refuse_call<A: Absent>(first: *mut c_void) -> cl_int {
    // SAFETY: the caller passes null or a handle.
    let context = || unsafe { A::First::context(first) };
    let call = Call { name: A::NAME, context, show: |_: &mut Shown| {} };
    call.code(|| {
        // SAFETY: the caller passes null or a handle.
        unsafe { A::First::from_c(first, "the first argument") }?;
        refuse!(A::CODE, "the device does not support {}", A::FEATURE)
    })
}

/// Implements `Signature` for functions with these arguments after the first, and with fewer.
macro_rules! signatures {
    ($($argument:ident)*) => {
        impl<A: Absent, $($argument),*> Signature<A>
            for unsafe extern "C" fn(*mut c_void, $($argument),*) -> cl_int
        {
            const REFUSING: Self = {
                unsafe extern "C" fn entry<A: Absent, $($argument),*>(
                    first: *mut c_void,
                    $(_: $argument),*
                ) -> cl_int {
                    // SAFETY: the application passes null or a handle.
                    unsafe { refuse_call::<A>(first) }
                }
                entry::<A, $($argument),*>
            };
        }

        impl<A: Absent, $($argument),*> Signature<A>
            for unsafe extern "C" fn(*mut c_void, $($argument,)* *mut cl_int) -> *mut c_void
        {
            const REFUSING: Self = {
                unsafe extern "C" fn entry<A: Absent, $($argument),*>(
                    first: *mut c_void,
                    $(_: $argument,)*
                    errcode_ret: *mut cl_int,
                ) -> *mut c_void {
                    // SAFETY: the application passes a handle and a writable place, or nulls.
                    unsafe { Out::new(errcode_ret).set(refuse_call::<A>(first)) };
                    std::ptr::null_mut()
                }
                entry::<A, $($argument),*>
            };
        }

        signatures!(@fewer $($argument)*);
    };
    (@fewer $first:ident $($rest:ident)*) => { signatures!($($rest)*); };
    (@fewer) => {};
}

signatures!(B C D E F G H I);

/// The function for a slot of the dispatch table whose feature is absent.
macro_rules! absent {
    ($name:ident, $first:ty, $code:expr, $feature:literal) => {{
        struct Entry;
        impl $crate::absent::Absent for Entry {
            type First = $crate::edge::Handle<'static, $first>;
            const NAME: &str = stringify!($name);
            const CODE: cl_int = $code;
            const FEATURE: &str = $feature;
        }
        $crate::absent::Signature::<Entry>::REFUSING
    }};
}

pub(crate) use absent;

/// This one has a signature of its own.
#[cl_entry(clGetGLContextInfoKHR)]
fn gl_context_info(
    _properties: Properties<cl_context_properties>,
    _param_name: cl_gl_context_info,
    _out: InfoOut,
) -> ClResult<()> {
    refuse!(CL_INVALID_OPERATION, "the device does not support sharing with OpenGL")
}
