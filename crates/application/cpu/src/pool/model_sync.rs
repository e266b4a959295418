//! Stands in for `sync.rs` in unit tests, so that the model checker sees every step.

use std::cell::Cell;
use std::io;
use std::time::Duration;

use rustix::thread::CpuSet;
use shuttle::rand::{Rng, thread_rng};
pub(super) use shuttle::sync::{Condvar, Mutex, MutexGuard, atomic};
pub(super) use shuttle::thread::{Thread, current, park};
pub(super) use shuttle::thread_local;

std::thread_local! {
    /// How many more threads the system allows. All of a model's threads share it.
    pub(super) static THREADS_LEFT: Cell<usize> = const { Cell::new(0) };
}

/// The time may run out after any look.
pub(super) fn spin_until(_: u64, done: impl Fn() -> bool) -> bool {
    done() || done()
}

/// The time may run out before any wake-up.
pub(super) fn park_until(_: Duration, done: impl Fn() -> bool) -> bool {
    while thread_rng().gen_bool(0.5) && !done() {
        park();
    }
    done()
}

pub(super) fn spawn(
    _: usize,
    _: Option<CpuSet>,
    body: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    THREADS_LEFT.set(THREADS_LEFT.get().checked_sub(1).ok_or(io::ErrorKind::WouldBlock)?);
    shuttle::thread::spawn(body);
    Ok(())
}
