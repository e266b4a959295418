//! A GPU's context. It is Heddle's own, so the application may use CUDA beside it.

use std::marker::PhantomData;
use std::ops::Deref;

use heddle_runtime::Error;

use crate::Spares;
use crate::clock::Clock;
use crate::describe::Card;
use crate::driver::sys::CUctx_flags::CU_CTX_SCHED_BLOCKING_SYNC;
use crate::driver::sys::CUstream_flags::CU_STREAM_NON_BLOCKING;
use crate::driver::{Driver, Handle, call};
use crate::memory::Pool;
use crate::signal::Signal;
use crate::staging::Staging;

pub(crate) struct Context {
    driver: &'static Driver,
    handle: Handle,
    pub(crate) pool: Pool,
    pub(crate) clock: Clock,
    /// Those that keep no time, and those that do.
    pub(crate) events: [Spares<Handle>; 2],
    pub(crate) signals: Spares<Signal>,
    pub(crate) staging: Spares<Staging>,
}

impl Context {
    pub(crate) fn new(card: &Card) -> Result<Self, Error> {
        let (driver, mut handle) = (card.driver, Handle::default());
        let flags = CU_CTX_SCHED_BLOCKING_SYNC as u32;
        // SAFETY: the place is writable.
        unsafe { call!(driver, cuCtxCreate_v2(&mut handle, flags, card.device)) }?;
        // A new context is current.
        let current = Current { driver, _on_this_thread: PhantomData };
        let (pool, clock) = (Pool::new(&current, card)?, Clock::new(&current)?);
        Ok(Self {
            driver,
            handle,
            pool,
            clock,
            events: Default::default(),
            signals: Signal::allocate_all(&current)?,
            staging: Spares::default(),
        })
    }

    #[inline]
    pub(crate) fn enter(&self) -> Result<Current, Error> {
        self.driver.require_this_process()?;
        // SAFETY: the context is never destroyed.
        unsafe { call!(self.driver, cuCtxPushCurrent_v2(self.handle)) }?;
        Ok(Current { driver: self.driver, _on_this_thread: PhantomData })
    }
}

/// The driver, with a context current. Dropping it gives the thread back the one that it had.
pub(crate) struct Current {
    driver: &'static Driver,
    _on_this_thread: PhantomData<*const ()>,
}

impl Current {
    /// A stream that no other waits for unless it is told to.
    pub(crate) fn new_stream(&self) -> Result<Handle, Error> {
        let (mut stream, flags) = (Handle::default(), CU_STREAM_NON_BLOCKING as u32);
        // SAFETY: the place is writable.
        unsafe { call!(self, cuStreamCreate(&mut stream, flags)) }.map(|()| stream)
    }
}

impl Deref for Current {
    type Target = Driver;

    fn deref(&self) -> &Driver {
        self.driver
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        // SAFETY: this thread pushed a context, and the place is writable.
        _ = unsafe { (self.cuCtxPopCurrent_v2)(&mut Handle::default()) };
    }
}
