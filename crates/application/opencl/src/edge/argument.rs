//! C arguments as safe types.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use heddle_runtime::trace::plain;
use opencl_sys::*;

use super::{ClResult, Handle, Shown, refusal, require};
use crate::context::Context;

/// A parameter of an entry point.
pub trait FromC: Sized {
    /// The C argument, or a tuple of neighbouring ones.
    type C: Copy;

    /// # Safety
    /// `raw` is what the specification asks for, and stays so for the lifetimes in `Self`.
    unsafe fn from_c(raw: Self::C, name: &'static str) -> ClResult<Self>;

    /// The context that the argument belongs to, if it is valid and has one.
    ///
    /// # Safety
    /// As for `from_c`, and the result is not kept past the call.
    #[inline]
    unsafe fn context(_raw: Self::C) -> Option<Handle<'static, Context>> {
        None
    }

    /// Adds the argument to a trace.
    ///
    /// # Safety
    /// As for `from_c`, but the call is over, and may have released a handle.
    unsafe fn show(raw: Self::C, name: &'static str, shown: &mut Shown)
    where
        Self::C: Debug,
    {
        shown.add_plain(name, &raw);
    }
}

/// Shows an array, or null.
///
/// # Safety
/// `start` is null, or has `count` entries.
pub unsafe fn show_list<T: Debug>(
    shown: &mut Shown,
    name: &'static str,
    start: *const T,
    count: usize,
) {
    // SAFETY: the caller's promise.
    let entry = |index| plain(&unsafe { start.add(index).read_unaligned() });
    shown.add(name, (!start.is_null()).then(|| Vec::from_iter((0..count).map(entry))));
}

/// Names a field of a tuple, so that `cl_entry` can declare each as an argument.
pub trait Part<const INDEX: usize> {
    type Type;
}

macro_rules! parts {
    ($($index:literal of ($($field:ident),+) is $part:ident;)+) => {
        $(impl<$($field),+> Part<$index> for ($($field),+) {
            type Type = $part;
        })+
    };
}

parts! {
    0 of (A, B) is A;
    1 of (A, B) is B;
    0 of (A, B, C) is A;
    1 of (A, B, C) is B;
    2 of (A, B, C) is C;
    0 of (A, B, C, D) is A;
    1 of (A, B, C, D) is B;
    2 of (A, B, C, D) is C;
    3 of (A, B, C, D) is D;
}

macro_rules! as_they_are {
    ($($number:ty),+) => {
        $(impl FromC for $number {
            type C = Self;

            #[inline]
            unsafe fn from_c(raw: Self, _: &'static str) -> ClResult<Self> {
                Ok(raw)
            }
        })+
    };
}

as_they_are!(i32, u32, u64, usize);

impl FromC for bool {
    type C = cl_bool;

    #[inline]
    unsafe fn from_c(raw: cl_bool, _: &'static str) -> ClResult<Self> {
        Ok(raw != CL_FALSE)
    }
}

/// An origin or a region.
impl FromC for [usize; 3] {
    type C = *const usize;

    #[inline]
    unsafe fn from_c(raw: Self::C, name: &'static str) -> ClResult<Self> {
        require!(!raw.is_null(), CL_INVALID_VALUE, "{name} is null");
        // SAFETY: it has three entries.
        Ok(unsafe { raw.cast::<Self>().read_unaligned() })
    }

    unsafe fn show(raw: Self::C, name: &'static str, shown: &mut Shown) {
        // SAFETY: it is null or has three entries.
        unsafe { show_list(shown, name, raw, 3) }
    }
}

/// A row pitch and a slice pitch.
pub type Pitches = [usize; 2];

impl FromC for Pitches {
    type C = (usize, usize);

    unsafe fn from_c(raw: Self::C, _: &'static str) -> ClResult<Self> {
        Ok(raw.into())
    }

    unsafe fn show((row, slice): Self::C, name: &'static str, shown: &mut Shown) {
        shown.add(name, [row, slice]);
    }
}

macro_rules! optional_structures {
    ($($structure:ty),+) => {
        $(impl FromC for Option<$structure> {
            type C = *const $structure;

            unsafe fn from_c(raw: Self::C, _: &'static str) -> ClResult<Self> {
                // SAFETY: it is null or points to the structure.
                Ok((!raw.is_null()).then(|| unsafe { raw.read_unaligned() }))
            }
        })+
    };
}

optional_structures!(cl_image_format, cl_image_desc);

impl FromC for Option<&CStr> {
    type C = *const c_char;

    unsafe fn from_c(raw: Self::C, _: &'static str) -> ClResult<Self> {
        // SAFETY: it is null or a C string.
        Ok((!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }))
    }

    unsafe fn show(raw: Self::C, name: &'static str, shown: &mut Shown) {
        // SAFETY: as above.
        shown.add(
            name,
            unsafe { Self::from_c(raw, name) }.ok().flatten().map(CStr::to_string_lossy),
        );
    }
}

/// An array, or null, whose length follows from another argument.
pub struct List<'a, T> {
    start: *const T,
    name: &'static str,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T> List<'a, T> {
    /// # Safety
    /// `start` is null, or an array that stays valid for `'a`.
    #[inline]
    pub unsafe fn new(start: *const T, name: &'static str) -> Self {
        Self { start, name, borrow: PhantomData }
    }

    pub fn null() -> Self {
        Self { start: std::ptr::null(), name: "an array", borrow: PhantomData }
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        self.start.is_null()
    }

    /// The entries, or `None` for null.
    ///
    /// # Safety
    /// The specification gives the array at least `count` entries.
    #[inline]
    pub unsafe fn optional(&self, count: usize) -> Option<&'a [T]> {
        // SAFETY: the caller vouches for the length.
        (!self.is_null()).then(|| unsafe { slice::from_raw_parts(self.start, count) })
    }

    /// The entries. Null is refused.
    ///
    /// # Safety
    /// The specification gives the array at least `count` entries.
    #[inline]
    pub unsafe fn first(&self, count: usize) -> ClResult<&'a [T]> {
        require!(!self.is_null(), CL_INVALID_VALUE, "{} is null", self.name);
        // SAFETY: the caller vouches for the length.
        Ok(unsafe { slice::from_raw_parts(self.start, count) })
    }

    /// The entries. The array must be null exactly when there are none, or it is refused with `code`.
    ///
    /// # Safety
    /// The specification gives the array `count` entries.
    pub unsafe fn counted(&self, count: cl_uint, code: cl_int) -> ClResult<&'a [T]> {
        require!(
            self.is_null() == (count == 0),
            code,
            "{} does not suit its count, {count}",
            self.name
        );
        // SAFETY: the caller vouches for the length.
        Ok(unsafe { self.optional(count as usize) }.unwrap_or_default())
    }
}

macro_rules! lists {
    ($($entry:ty: $pointer:ty),+) => {
        $(impl FromC for List<'_, $entry> {
            type C = $pointer;

            #[inline]
            unsafe fn from_c(start: Self::C, name: &'static str) -> ClResult<Self> {
                // SAFETY: it is null or an array.
                                Ok(unsafe { Self::new(start, name) })
            }

            unsafe fn show(start: Self::C, name: &'static str, shown: &mut Shown) {
                match shown.number("work_dim").filter(|count| *count <= 3 && name.contains("_work_")) {
                    // SAFETY: each array of a range has `work_dim` entries.
                    Some(count) => unsafe { show_list(shown, name, start, count as usize) },
                    None => shown.add_plain(name, &start),
                }
            }
        })+
    };
}

lists!(u32: *const u32, usize: *const usize);

impl<T> FromC for List<'_, *const T> {
    type C = *mut *const T;

    unsafe fn from_c(start: Self::C, name: &'static str) -> ClResult<Self> {
        // SAFETY: it is null or an array.
        Ok(unsafe { Self::new(start, name) })
    }
}

/// The application's memory, or null. `P` is `*const c_void` or `*mut c_void`.
pub struct Host<'a, P = *const c_void>(List<'a, u8>, PhantomData<P>);

pub type HostMut<'a> = Host<'a, *mut c_void>;

impl<'a, P> Host<'a, P> {
    #[inline]
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// The address as a number, which is 0 for null.
    #[inline]
    pub fn number(&self) -> u64 {
        self.0.start.expose_provenance() as u64
    }

    /// The address. Null is refused.
    #[inline]
    pub fn address(&self) -> ClResult<NonNull<u8>> {
        let address = NonNull::new(self.0.start.cast_mut());
        address.ok_or_else(|| refusal!(CL_INVALID_VALUE, "{} is null", self.0.name))
    }

    /// The bytes. Null is refused.
    ///
    /// # Safety
    /// The specification gives the memory at least `size` bytes.
    #[inline]
    pub unsafe fn bytes(&self, size: usize) -> ClResult<&'a [u8]> {
        // SAFETY: the caller vouches for the size.
        unsafe { self.0.first(size) }
    }

    /// The value that the memory holds. Null is refused.
    ///
    /// # Safety
    /// The specification says that it holds a `T`.
    #[inline]
    pub unsafe fn read<T>(&self) -> ClResult<T> {
        // SAFETY: the caller vouches for the type.
        Ok(unsafe { self.address()?.cast::<T>().read_unaligned() })
    }
}

macro_rules! host_pointers {
    ($($pointer:ty),+) => {
        $(impl FromC for Host<'_, $pointer> {
            type C = $pointer;

            #[inline]
            unsafe fn from_c(raw: Self::C, name: &'static str) -> ClResult<Self> {
                Ok(Self(List { start: raw as *const u8, name, borrow: PhantomData }, PhantomData))
            }
        })+
    };
}

host_pointers!(*const c_void, *mut c_void);

/// Pairs of a name and a value, ended by a name of zero.
#[derive(Clone, Copy, Default)]
pub struct Properties<'a, T>(&'a [T]);

impl<'a, T: Copy + PartialEq + std::fmt::LowerHex> Properties<'a, T> {
    /// The list with its terminator, or nothing if the application passed null.
    pub fn as_given(self) -> Box<[T]> {
        self.0.into()
    }

    /// The pairs. A name that comes twice is refused with `code`.
    pub fn pairs(self, code: cl_int) -> ClResult<&'a [[T; 2]]> {
        let (pairs, _terminator) = self.0.as_chunks::<2>();
        for (index, [name, _]) in pairs.iter().enumerate() {
            let is_new = pairs[..index].iter().all(|[earlier, _]| earlier != name);
            require!(is_new, code, "properties has {name:#x} twice");
        }
        Ok(pairs)
    }
}

impl<T: Copy + Default + PartialEq> FromC for Properties<'_, T> {
    type C = *const T;

    unsafe fn from_c(raw: Self::C, _: &'static str) -> ClResult<Self> {
        if raw.is_null() {
            return Ok(Self(&[]));
        }
        let mut end = 0;
        // SAFETY: the list is made of pairs up to its terminator.
        unsafe {
            while raw.add(end).read() != T::default() {
                end += 2;
            }
            Ok(Self(slice::from_raw_parts(raw, end + 1)))
        }
    }
}
