//! When each command may run, and on which thread.
//!
//! Commands wait in *lanes*, which run them one after another. An in-order queue is one lane; an
//! out-of-order queue makes a lane for each command. A lane with commands has exactly one owner:
//!
//! - a thread, which is running it;
//! - the event that its first command waits for; or
//! - the device, to which it has been offered as a [`Task`].
//!
//! The lanes of a finished event go to the device, or to the loop of the thread that finished it, so
//! chains of any length use no stack. A thread that waits takes lanes back and runs them itself, if
//! their device admits it.
//!
//! A device with streams works by itself, and its lanes only feed a [`pipeline`].
//!
//! The lock order is queue, lane, event. No lock is held while a command, a callback or the device
//! is called.

mod callbacks;
mod event;
mod lane;
#[cfg(test)]
mod model;
mod pipeline;
mod queue;

pub use event::{Event, Stage, Status, Times};
pub use lane::Task;
pub use queue::{Fuse, Mode, Order, Queue};

/// Unit tests run under a model checker, which needs to see every synchronizing step.
mod sync {
    #[cfg(test)]
    pub(super) use shuttle::{sync::*, thread_local};
    #[cfg(not(test))]
    pub(super) use std::{sync::*, thread_local};

    #[cfg(not(test))]
    pub(super) use crate::spin_until;

    #[cfg(test)]
    pub(super) fn spin_until(_: u64, done: impl Fn() -> bool) -> bool {
        done()
    }

    /// No code that can panic runs under these locks, so poison says nothing.
    pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}
