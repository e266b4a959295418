//! What the pool needs from the system's threads.

use std::mem::MaybeUninit;
pub(super) use std::sync::{Condvar, Mutex, MutexGuard, atomic};
pub(super) use std::thread::{Thread, current, park};
pub(super) use std::thread_local;
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

pub(super) use heddle_runtime::spin_until;
use rustix::thread::{CpuSet, sched_setaffinity};

/// The application's callbacks and native kernels run on it.
const STACK_BYTES: usize = 8 << 20;

/// The signals that workers leave as the application has them: faults, which would be fatal if
/// blocked, and those with which garbage collectors stop a thread that has run a callback.
const UNTOUCHED_SIGNALS: [libc::c_int; 8] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGTRAP,
    libc::SIGSYS,
    libc::SIGPWR,
    libc::SIGXCPU,
];

/// Returns false if the time passes first. Whoever makes `done` true unparks this thread.
pub(super) fn park_until(limit: Duration, done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        let Some(left) = limit.checked_sub(start.elapsed()) else { return false };
        thread::park_timeout(left);
    }
    true
}

/// Starts a thread that the application's signals are not delivered to.
pub(super) fn spawn(
    worker: usize,
    cores: Option<CpuSet>,
    body: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    let builder = thread::Builder::new().name(format!("heddle-{worker}")).stack_size(STACK_BYTES);
    let main = move || {
        if let Some(cores) = cores {
            // If those cores have been taken away, the inherited ones will do.
            let _ = sched_setaffinity(None, &cores);
        }
        body();
    };
    let (mut blocked, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: `sigfillset` and the first `pthread_sigmask` initialize the two sets.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for signal in UNTOUCHED_SIGNALS.into_iter().chain(libc::SIGRTMIN()..=libc::SIGRTMAX()) {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), before.as_mut_ptr());
        let started = builder.spawn(main);
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), ptr::null_mut());
        started.map(drop)
    }
}
