//! Places where the application wants results. Any of them may be null or misaligned.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use opencl_sys::*;

use super::{ClResult, FromC, Refusal, Shown, refusal, require};

/// A place for one value.
pub struct Out<'a, T>(*mut T, PhantomData<&'a mut T>);

impl<T> Out<'_, T> {
    /// # Safety
    /// `place` is null, or writable for as long as the result lives.
    #[inline]
    pub unsafe fn new(place: *mut T) -> Self {
        Self(place, PhantomData)
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    #[inline]
    pub fn set(self, value: T) {
        if self.is_wanted() {
            // SAFETY: `new` was promised that the place is writable.
            unsafe { self.0.write_unaligned(value) };
        }
    }

    /// The place of an array's entry.
    ///
    /// # Safety
    /// The specification makes this place the start of an array with more than `index` entries.
    pub unsafe fn entry(&self, index: usize) -> Out<'_, T> {
        let offset = if self.is_wanted() { index } else { 0 };
        Out(self.0.wrapping_add(offset), PhantomData)
    }
}

impl<T> Default for Out<'_, T> {
    fn default() -> Self {
        Self(ptr::null_mut(), PhantomData)
    }
}

impl<T> FromC for Out<'_, T> {
    type C = *mut T;

    #[inline]
    unsafe fn from_c(raw: Self::C, _: &'static str) -> ClResult<Self> {
        // SAFETY: it is null or writable.
        Ok(unsafe { Self::new(raw) })
    }
}

/// A capacity, an array, and a place for the number of entries that there are.
pub struct ListOut<'a, T> {
    capacity: usize,
    entries: Out<'a, T>,
    count: Out<'a, cl_uint>,
    name: &'static str,
}

impl<T> ListOut<'_, T> {
    /// The size of the array, if there is one.
    pub fn capacity(&self) -> Option<usize> {
        self.entries.is_wanted().then_some(self.capacity)
    }

    pub fn require_room(&self) -> ClResult<()> {
        let name = self.name;
        require!(
            self.capacity() != Some(0),
            CL_INVALID_VALUE,
            "num_entries is 0, but {name} is not null"
        );
        Ok(())
    }

    pub fn require_wanted(&self) -> ClResult<()> {
        let is_wanted = self.entries.is_wanted() || self.count.is_wanted();
        require!(is_wanted, CL_INVALID_VALUE, "both {} and its count are null", self.name);
        self.require_room()
    }

    /// Gives the number of `items`, and takes as many of them as there is room for.
    pub fn put(self, items: impl ExactSizeIterator<Item = T>) {
        let capacity = self.capacity().unwrap_or(0);
        self.count.set(items.len() as cl_uint);
        for (index, item) in items.take(capacity).enumerate() {
            // SAFETY: the array has `capacity` entries.
            unsafe { self.entries.entry(index) }.set(item);
        }
    }
}

impl<T> FromC for ListOut<'_, T> {
    type C = (cl_uint, *mut T, *mut cl_uint);

    unsafe fn from_c((capacity, entries, count): Self::C, name: &'static str) -> ClResult<Self> {
        // SAFETY: both are null or writable.
        let (entries, count) = unsafe { (Out::new(entries), Out::new(count)) };
        Ok(Self { capacity: capacity as usize, entries, count, name })
    }

    unsafe fn show((capacity, entries, count): Self::C, name: &'static str, shown: &mut Shown) {
        shown.add("num_entries", capacity);
        shown.add_plain(name, &entries);
        // SAFETY: a call that succeeds writes the count.
        shown.add(
            "num_ret",
            (shown.has_succeeded && !count.is_null()).then(|| unsafe { count.read_unaligned() }),
        );
    }
}

/// A type that a query can return: it has no padding, and C knows its layout.
pub trait Plain: Copy {}

impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for isize {}
impl Plain for usize {}
impl Plain for *mut c_void {}
impl Plain for cl_image_format {}
impl Plain for cl_name_version {}

/// `param_value_size`, `param_value` and `param_value_size_ret`.
///
/// Only the bytes of the answer are written: bindings often overstate the size of their buffer.
pub struct InfoOut<'a> {
    capacity: usize,
    value: *mut u8,
    size: Out<'a, usize>,
}

impl InfoOut<'_> {
    /// `param_value_size`, for the queries whose answer depends on it.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub fn put<T: Plain>(self, value: T) -> ClResult<()> {
        self.put_slice(&[value])
    }

    pub fn put_bool(self, value: bool) -> ClResult<()> {
        self.put(cl_bool::from(value))
    }

    #[inline]
    pub fn put_slice<T: Plain>(self, values: &[T]) -> ClResult<()> {
        let size = size_of_val(values);
        if let Some(place) = self.reserve(size)? {
            // SAFETY: the place has room for `size` bytes.
            unsafe { ptr::copy_nonoverlapping(values.as_ptr().cast(), place, size) };
        }
        Ok(())
    }

    pub fn put_text(self, text: impl AsRef<[u8]>) -> ClResult<()> {
        self.put_slice(&[text.as_ref(), b"\0"].concat())
    }

    /// Copies each item to where the application's array of pointers says, unless that is null.
    ///
    /// # Safety
    /// The query is one for which the application passes pointers to large enough buffers.
    pub unsafe fn put_through_pointers(self, items: &[Vec<u8>]) -> ClResult<()> {
        let Some(place) = self.reserve(items.len() * size_of::<*mut u8>())? else { return Ok(()) };
        for (index, item) in items.iter().enumerate() {
            // SAFETY: the place holds a pointer for each item, and the caller vouches for those.
            unsafe {
                let buffer = place.cast::<*mut u8>().add(index).read_unaligned();
                if !buffer.is_null() {
                    ptr::copy_nonoverlapping(item.as_ptr(), buffer, item.len());
                }
            }
        }
        Ok(())
    }

    /// Gives the size of the answer, and returns the place for it if the answer is wanted.
    #[inline]
    fn reserve(self, size: usize) -> ClResult<Option<*mut u8>> {
        let Self { capacity, value, .. } = self;
        if !value.is_null() && capacity < size {
            return Err(too_small(capacity, size));
        }
        self.size.set(size);
        Ok((!value.is_null()).then_some(value))
    }
}

#[cold]
fn too_small(capacity: usize, size: usize) -> Refusal {
    refusal!(CL_INVALID_VALUE, "param_value_size is {capacity}, but the answer has {size} bytes")
}

/// Refuses a `param_name`.
#[cold]
pub fn unknown_query(param_name: cl_uint) -> ClResult<()> {
    Err(refusal!(CL_INVALID_VALUE, "param_name {param_name:#x} is not a query of this call"))
}

impl FromC for InfoOut<'_> {
    type C = (usize, *mut c_void, *mut usize);

    #[inline]
    unsafe fn from_c((capacity, value, size): Self::C, _: &'static str) -> ClResult<Self> {
        // SAFETY: it is null or writable.
        Ok(Self { capacity, value: value.cast(), size: unsafe { Out::new(size) } })
    }

    unsafe fn show((size, value, size_ret): Self::C, _: &'static str, shown: &mut Shown) {
        shown.add("param_value_size", size);
        shown.add_plain("param_value", &value);
        shown.add_plain("param_value_size_ret", &size_ret);
    }
}
