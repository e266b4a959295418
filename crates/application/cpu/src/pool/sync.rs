//! What the pool needs from the system's threads.

pub(super) use std::sync::{Condvar, Mutex, MutexGuard, atomic};
pub(super) use std::thread::{Thread, current, park};
pub(super) use std::thread_local;
use std::time::{Duration, Instant};
use std::{io, thread};

pub(super) use heddle_runtime::spin_until;
use rustix::thread::{CpuSet, sched_setaffinity};

/// Returns false if the time passes first. Whoever makes `done` true unparks this thread.
pub(super) fn park_until(limit: Duration, done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        let Some(left) = limit.checked_sub(start.elapsed()) else { return false };
        thread::park_timeout(left);
    }
    true
}

pub(super) fn spawn(
    worker: usize,
    cores: Option<CpuSet>,
    body: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    let main = move || {
        if let Some(cores) = cores {
            // If those cores have been taken away, the inherited ones will do.
            let _ = sched_setaffinity(None, &cores);
        }
        body();
    };
    heddle_runtime::spawn(format!("heddle-{worker}"), main)
}
