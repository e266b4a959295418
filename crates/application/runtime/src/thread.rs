//! Starting threads in a process that belongs to somebody else.

use std::mem::MaybeUninit;
use std::{io, ptr, thread};

/// The application's callbacks and native kernels run on it.
const STACK_BYTES: usize = 8 << 20;

/// The signals that the threads leave as the application has them: faults, which would be fatal if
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

/// Starts a thread that the application's signals are not delivered to.
pub fn spawn(name: String, main: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let builder = thread::Builder::new().name(name).stack_size(STACK_BYTES);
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
