//! Objects, and the handles by which the application knows them.
//!
//! A handle is a number that is never used twice, and no address. So one that is stale, or of the
//! wrong kind, is always refused, and a call keeps its object even if another thread destroys it.

use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

use rustc_hash::FxBuildHasher;

use super::{CUDA_ERROR_INVALID_HANDLE, CuResult, FromC, Parameter, refusal, require};
use crate::{driver, read, write};

/// A type of object that the application can hold.
pub trait Kind: Sized + 'static {
    /// What the API calls it.
    const NOUN: &str;

    fn registry() -> &'static Registry<Self>;
}

/// Makes a type a [`Kind`].
macro_rules! kind {
    ($type:ty, $noun:literal) => {
        impl Kind for $type {
            const NOUN: &str = $noun;

            #[inline]
            fn registry() -> &'static Registry<Self> {
                static REGISTRY: Registry<$type> = Registry::new();
                &REGISTRY
            }
        }
    };
}

pub(crate) use kind;

/// The objects of one kind that have handles.
pub struct Registry<T>(RwLock<HashMap<usize, Arc<T>, FxBuildHasher>>);

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(HashMap::with_hasher(FxBuildHasher)))
    }

    /// Never waits, since it is asked at exit.
    pub fn count(&self) -> usize {
        self.0.try_read().map_or(0, |all| all.len())
    }

    /// Ends the handles of the objects that `doomed` picks, and returns those.
    pub fn remove_where(&self, doomed: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        write(&self.0).extract_if(|_, object| doomed(object)).map(|(_, object)| object).collect()
    }
}

/// A number that no other call gives. It also serves for the API's ids.
pub fn unique_number() -> usize {
    // Small numbers name the default streams. These look like the addresses that programs expect.
    static NEXT: AtomicUsize = AtomicUsize::new(0x1_0000);
    NEXT.fetch_add(16, Relaxed)
}

#[repr(transparent)]
pub struct Handle<T>(usize, PhantomData<fn() -> T>);

impl<T: Kind> Handle<T> {
    pub const NULL: Self = Self::from_number(0);

    pub fn new(object: T) -> Self {
        Self::reserve().bind(Arc::new(object))
    }

    /// For an object that must know its handle. It is refused until [`bind`](Self::bind).
    pub fn reserve() -> Self {
        Self::from_number(unique_number())
    }

    pub fn bind(self, object: Arc<T>) -> Self {
        write(&T::registry().0).insert(self.0, object);
        self
    }

    pub const fn from_number(number: usize) -> Self {
        Self(number, PhantomData)
    }

    pub fn number(self) -> usize {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn get(self) -> CuResult<Arc<T>> {
        self.check()?;
        self.or_refuse(self.find())
    }

    /// The driver must be known to be ready.
    #[inline]
    pub fn find(self) -> Option<Arc<T>> {
        read(&T::registry().0).get(&self.0).cloned()
    }

    /// Ends the handle.
    pub fn remove(self) -> CuResult<Arc<T>> {
        self.check()?;
        self.or_refuse(write(&T::registry().0).remove(&self.0))
    }

    #[inline]
    fn check(self) -> CuResult<()> {
        require!(!self.is_null(), CUDA_ERROR_INVALID_HANDLE, "the {} is null", T::NOUN);
        driver::ready().map(drop)
    }

    #[inline]
    fn or_refuse(self, object: Option<Arc<T>>) -> CuResult<Arc<T>> {
        object.ok_or_else(|| {
            refusal!(CUDA_ERROR_INVALID_HANDLE, "{:#x} is no {}, or no longer one", self.0, T::NOUN)
        })
    }
}

impl<T> FromC for Handle<T> {
    type C = Self;

    #[inline]
    unsafe fn from_c(raw: Self, _: Parameter) -> Self {
        raw
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:#x}", self.0)
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
