//! C arguments as safe types.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{self, NonNull};
use std::slice;

use super::{CUDA_ERROR_INVALID_VALUE, CuResult, refusal, require};

/// A parameter of an entry point.
pub trait FromC {
    type C;

    /// # Safety
    /// `raw` is what the API asks for, and stays so for the lifetimes in `Self`.
    unsafe fn from_c(raw: Self::C, parameter: Parameter) -> Self;
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    /// Whether, for this entry point, the null stream is the calling thread's own.
    pub per_thread: bool,
}

/// For types whose C form is the type itself.
macro_rules! as_they_are {
    ($($type:ty),+) => {
        $(impl $crate::edge::FromC for $type {
            type C = Self;

            #[inline]
            unsafe fn from_c(raw: Self, _: $crate::edge::Parameter) -> Self {
                raw
            }
        })+
    };
}

pub(crate) use as_they_are;

as_they_are!(u8, u16, i32, u32, u64, usize, f32);

/// A pointer that may be null, and the parameter that it came from.
pub struct Pointer<'a, T> {
    raw: *mut T,
    name: &'static str,
    borrow: PhantomData<&'a T>,
}

/// Where a result goes.
pub type Out<'a, T> = Pointer<'a, T>;
/// Points to a value or an array of the application's.
pub type In<'a, T> = Pointer<'a, T>;
/// Points to what another argument describes.
pub type Untyped<'a> = Pointer<'a, c_void>;

impl<T> FromC for Pointer<'_, T> {
    type C = *mut T;

    #[inline]
    unsafe fn from_c(raw: *mut T, Parameter { name, .. }: Parameter) -> Self {
        Self { raw, name, borrow: PhantomData }
    }
}

impl<'a, T> Pointer<'a, T> {
    /// For a pointer that was found inside another argument.
    ///
    /// # Safety
    /// As for [`FromC::from_c`].
    pub unsafe fn new(raw: *mut T, name: &'static str) -> Self {
        Self { raw, name, borrow: PhantomData }
    }

    pub fn is_null(&self) -> bool {
        self.raw.is_null()
    }

    /// Null is refused.
    #[inline]
    pub fn address(&self) -> CuResult<NonNull<T>> {
        let address = NonNull::new(self.raw);
        address.ok_or_else(|| refusal!(CUDA_ERROR_INVALID_VALUE, "{} is null", self.name))
    }

    /// Gives a result that the application must take.
    #[inline]
    pub fn put(&self, value: T) -> CuResult<()> {
        self.address().map(|_| self.offer(value))
    }

    /// Makes the result only if there is a place for it.
    pub fn put_with(&self, make: impl FnOnce() -> CuResult<T>) -> CuResult<()> {
        self.address()?;
        self.put(make()?)
    }

    /// Gives a result that the application may not want.
    #[inline]
    pub fn offer(&self, value: T) {
        if !self.is_null() {
            // SAFETY: a pointer that is not null has room for its type.
            unsafe { self.raw.write_unaligned(value) };
        }
    }

    /// The bytes of the value, which may not be a valid one. Null is refused.
    pub fn copy(&self) -> CuResult<Unchecked<T>> {
        // SAFETY: a pointer that is not null has room for its type.
        Ok(Unchecked(unsafe { self.address()?.cast::<MaybeUninit<T>>().read_unaligned() }))
    }

    /// # Safety
    /// The API says that the pointer is null or has room for a `U`.
    pub unsafe fn cast<U>(&self) -> Pointer<'a, U> {
        Pointer { raw: self.raw.cast(), name: self.name, borrow: PhantomData }
    }

    /// # Safety
    /// The API says that the pointer is null or an array with an entry at `index`.
    #[inline]
    pub unsafe fn at(&self, index: usize) -> Self {
        let raw = if self.is_null() { self.raw } else { self.raw.wrapping_add(index) };
        Self { raw, ..*self }
    }
}

/// Types for which any bits will do.
pub trait Plain: Copy {}

impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}
impl<T> Plain for *mut T {}
impl<T: Plain, const N: usize> Plain for [T; N] {}

impl<T: Plain> Pointer<'_, T> {
    /// Null is refused.
    #[inline]
    pub fn get(&self) -> CuResult<T> {
        // SAFETY: a pointer that is not null has room for its type, and any bits will do.
        Ok(unsafe { self.address()?.read_unaligned() })
    }
}

impl<'a> Pointer<'a, *mut c_void> {
    /// The pointer that this one points to.
    ///
    /// # Safety
    /// The API says that it is null or as valid as this one.
    #[inline]
    pub unsafe fn follow(&self) -> CuResult<Untyped<'a>> {
        Ok(Pointer { raw: self.get()?, name: self.name, borrow: PhantomData })
    }
}

impl<'a> Untyped<'a> {
    /// The pointer as the device would have it.
    pub fn number(&self) -> u64 {
        self.raw.expose_provenance() as u64
    }

    /// Null is refused.
    ///
    /// # Safety
    /// The API gives the memory at least `size` bytes.
    #[inline]
    pub unsafe fn bytes(&self, size: usize) -> CuResult<&'a [u8]> {
        // SAFETY: the caller vouches for the size.
        Ok(unsafe { slice::from_raw_parts(self.address()?.as_ptr().cast(), size) })
    }
}

impl<'a> Pointer<'a, c_char> {
    /// A null or empty string is refused.
    pub fn text(&self) -> CuResult<&'a [u8]> {
        // SAFETY: the API's strings end in a zero.
        let text = unsafe { CStr::from_ptr(self.address()?.as_ptr()) }.to_bytes();
        require!(!text.is_empty(), "{} is empty", self.name);
        Ok(text)
    }

    pub fn path(&self) -> CuResult<&'a Path> {
        Ok(Path::new(OsStr::from_bytes(self.text()?)))
    }

    /// Writes as much of `text` as leaves room for a zero after it. Null is refused.
    ///
    /// # Safety
    /// The API gives the memory `room` bytes.
    pub unsafe fn put_text(&self, text: &str, room: usize) -> CuResult<()> {
        let start = self.address()?.cast::<u8>();
        if let Some(size) = room.checked_sub(1).map(|room| room.min(text.len())) {
            // SAFETY: the caller vouches for the room.
            unsafe {
                ptr::copy_nonoverlapping(text.as_ptr(), start.as_ptr(), size);
                start.add(size).write(0);
            }
        }
        Ok(())
    }
}

/// A structure of the API whose enumerations may hold any number. [`field!`] reads it.
pub struct Unchecked<T>(MaybeUninit<T>);

impl<T> Unchecked<T> {
    pub fn at<F: Plain>(&self, offset: usize) -> F {
        assert!(offset + size_of::<F>() <= size_of::<T>(), "a field is inside its structure");
        // SAFETY: the bytes are the application's and in bounds, and any bits will do.
        unsafe { self.0.as_ptr().byte_add(offset).cast::<F>().read_unaligned() }
    }
}

/// `field!(value, Structure.name as type)` reads a field of an [`Unchecked`] structure.
macro_rules! field {
    ($value:expr, $structure:ident.$name:ident as $type:ty) => {{
        let value: &$crate::edge::Unchecked<$structure> = &$value;
        value.at::<$type>(std::mem::offset_of!($structure, $name))
    }};
}

pub(crate) use field;
