//! Objects, and the handles by which the application knows them.
//!
//! A handle is the address of an [`Object`] inside an `Arc`. Each reference that the application
//! holds is one strong count, and so is each use by another object. Only the former show in
//! `CL_*_REFERENCE_COUNT`. A handle stays valid for as long as either kind remains, because queries
//! such as `CL_EVENT_CONTEXT` give out handles that the application has already released.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use opencl_sys::{cl_icd::cl_icd_dispatch, *};

use super::{ClResult, FromC, Refusal, Returned, Shown, leaks, refusal, require, show_list};
use crate::context::Context;

/// A type of object that the application can hold.
pub trait Kind: Send + Sync + Sized + 'static {
    /// Four letters that no other kind has.
    const TAG: [u8; 4];
    /// What the specification calls it, with an article.
    const NOUN: &str;
    /// The error for a handle that is not of this kind.
    const INVALID: cl_int;

    fn context(this: Handle<Self>) -> Option<Handle<Context>>;
}

#[repr(C)]
pub struct Object<T> {
    header: Header,
    value: T,
}

/// What every object starts with, whatever its kind.
#[repr(C)]
struct Header {
    /// The loader finds the driver through the first word of a handle.
    dispatch: &'static cl_icd_dispatch,
    tag: [u8; 4],
    references: AtomicU32,
}

impl Drop for Header {
    fn drop(&mut self) {
        // A stale handle is refused for as long as its memory is not reused. The write is volatile
        // because a plain one just before the memory is freed would be optimized away.
        // SAFETY: the pointer comes from a reference.
        unsafe { (&raw mut self.tag).write_volatile([0; 4]) };
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

/// One object's hold on another. The application does not see it in the reference count.
pub struct Shared<T>(Arc<Object<T>>);

impl<T: Kind> Shared<T> {
    pub fn new(value: T) -> Self {
        let dispatch = &crate::dispatch::TABLE;
        let header = Header { dispatch, tag: T::TAG, references: AtomicU32::new(0) };
        Self(Arc::new(Object { header, value }))
    }

    #[inline]
    pub fn handle(&self) -> Handle<'_, T> {
        // SAFETY: an `Arc` is not null.
        Handle(unsafe { NonNull::new_unchecked(Arc::as_ptr(&self.0).cast_mut()) }, PhantomData)
    }

    #[inline]
    pub fn raw(&self) -> *mut c_void {
        self.handle().raw()
    }

    /// Turns this hold into a reference of the application's.
    pub fn hand_over(self) -> *mut c_void {
        if self.0.header.references.fetch_add(1, Relaxed) == 0 {
            leaks::count(T::NOUN, 1);
        }
        Arc::into_raw(self.0).cast_mut().cast()
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Kind> From<Shared<T>> for Returned {
    fn from(object: Shared<T>) -> Self {
        object.hand_over().into()
    }
}

/// A borrowed object whose kind has been checked.
#[repr(transparent)]
pub struct Handle<'a, T>(NonNull<Object<T>>, PhantomData<&'a Object<T>>);

impl<'a, T: Kind> Handle<'a, T> {
    /// # Safety
    /// `raw` is null, or a handle of some kind that stays valid for `'a`.
    #[inline]
    pub unsafe fn checked(raw: *mut c_void) -> Option<Self> {
        let header = NonNull::new(raw.cast::<Header>()).filter(|header| header.is_aligned())?;
        // SAFETY: every kind of object starts with a header.
        let tag = unsafe { header.as_ref() }.tag;
        (tag == T::TAG).then_some(Self(header.cast(), PhantomData))
    }

    #[inline]
    pub fn raw(self) -> *mut c_void {
        self.0.as_ptr().cast()
    }

    /// The value, for as long as the handle could be used.
    #[inline]
    pub fn get(self) -> &'a T {
        self.object()
    }

    #[inline]
    fn object(self) -> &'a Object<T> {
        // SAFETY: the object lives for `'a`.
        unsafe { self.0.as_ref() }
    }

    pub fn share(self) -> Shared<T> {
        // SAFETY: the pointer came from a live `Arc`, and the new count pays for the new `Arc`.
        unsafe {
            Arc::increment_strong_count(self.0.as_ptr());
            Shared(Arc::from_raw(self.0.as_ptr()))
        }
    }

    pub fn reference_count(self) -> cl_uint {
        self.object().header.references.load(Relaxed)
    }

    /// Gives up a reference of the application's.
    ///
    /// # Safety
    /// Nothing borrowed from the handle, or a copy of it, is used after this succeeds.
    pub unsafe fn release(self) -> ClResult<()> {
        let references = &self.object().header.references;
        let held = references.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        if held == Ok(1) {
            leaks::count(T::NOUN, -1);
        }
        require!(
            held.is_ok(),
            T::INVALID,
            "{} was released more often than it was retained",
            T::NOUN
        );
        // SAFETY: the reference that was just given up owned one strong count.
        unsafe { Arc::decrement_strong_count(self.0.as_ptr()) };
        Ok(())
    }
}

/// Defines the two entry points that count the application's references to a kind of object.
macro_rules! reference_counted {
    ($name:ident: $kind:ty, $retain:ident, $release:ident) => {
        #[cl_entry($retain)]
        fn retain($name: Handle<$kind>) -> ClResult<()> {
            $name.share().hand_over();
            Ok(())
        }

        #[cl_entry($release)]
        fn release($name: Handle<$kind>) -> ClResult<()> {
            // SAFETY: this is the call's last use of the handle.
            unsafe { $name.release() }
        }
    };
}

pub(crate) use reference_counted;

impl<T> Clone for Handle<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<'_, T> {}

impl<T> PartialEq for Handle<'_, T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: Kind> Deref for Handle<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.get()
    }
}

#[cold]
fn wrong_kind<T: Kind>(code: cl_int, raw: *mut c_void, name: &str) -> Refusal {
    if raw.is_null() {
        refusal!(code, "{name} is null, where {} is needed", T::NOUN)
    } else {
        refusal!(code, "{name} is not {}", T::NOUN)
    }
}

impl<T: Kind> FromC for Handle<'_, T> {
    type C = *mut c_void;

    #[inline]
    unsafe fn from_c(raw: Self::C, name: &'static str) -> ClResult<Self> {
        // SAFETY: the caller passes null or a handle.
        unsafe { Self::checked(raw) }.ok_or_else(|| wrong_kind::<T>(T::INVALID, raw, name))
    }

    unsafe fn context(raw: Self::C) -> Option<Handle<'static, Context>> {
        // SAFETY: the caller passes null or a handle.
        unsafe { Handle::<T>::checked(raw) }.and_then(T::context)
    }
}

impl<T: Kind> FromC for Option<Handle<'_, T>> {
    type C = *mut c_void;

    #[inline]
    unsafe fn from_c(raw: Self::C, name: &'static str) -> ClResult<Self> {
        // SAFETY: the caller passes null or a handle.
        (!raw.is_null()).then(|| unsafe { Handle::from_c(raw, name) }).transpose()
    }
}

/// A count and an array of handles. The array is null exactly when the count is zero.
pub type Handles<'a, T> = &'a [Handle<'a, T>];

/// Checks a count and an array of handles. A fault in the pair is refused with `bad_list`, and a
/// fault in an entry with `bad_entry`.
///
/// # Safety
/// `list` is null or has `count` entries, each null or a handle, and all stay valid for `'a`.
#[inline]
pub unsafe fn checked_handles<'a, T: Kind>(
    (count, list): (cl_uint, *const *mut c_void),
    name: &'static str,
    [bad_list, bad_entry]: [cl_int; 2],
) -> ClResult<Handles<'a, T>> {
    if count == 0 {
        require!(list.is_null(), bad_list, "{name} is not null, but its count is 0");
        return Ok(&[]);
    }
    require!(!list.is_null(), bad_list, "{name} is null, but its count is {count}");
    // SAFETY: the array has `count` entries.
    let entries = unsafe { std::slice::from_raw_parts(list, count as usize) };
    // SAFETY: each entry is null or a handle.
    let wrong = entries.iter().position(|&raw| unsafe { Handle::<T>::checked(raw) }.is_none());
    if let Some(index) = wrong {
        return Err(wrong_kind::<T>(bad_entry, entries[index], &format!("{name}[{index}]")));
    }
    // SAFETY: a `Handle` is a transparent pointer, and every entry has been checked.
    Ok(unsafe { std::slice::from_raw_parts(list.cast(), entries.len()) })
}

impl<T: Kind> FromC for Handles<'_, T> {
    type C = (cl_uint, *const *mut c_void);

    #[inline]
    unsafe fn from_c(raw: Self::C, name: &'static str) -> ClResult<Self> {
        // SAFETY: the caller passes a count and an array of handles.
        unsafe { checked_handles(raw, name, [CL_INVALID_VALUE, T::INVALID]) }
    }

    unsafe fn context((count, list): Self::C) -> Option<Handle<'static, Context>> {
        // SAFETY: the array, if there is one, has `count` handles.
        (count > 0 && !list.is_null()).then(|| unsafe { Handle::<T>::context(*list) })?
    }

    unsafe fn show((count, list): Self::C, name: &'static str, shown: &mut Shown) {
        // SAFETY: the array, if there is one, has `count` entries.
        unsafe { show_list(shown, name, list, count as usize) }
    }
}
