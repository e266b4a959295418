//! What belongs to the process as a whole: the clock, the log, and whether it has forked.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Once};
use std::time::Duration;
use std::{env, fmt, hint, thread};

use rustix::time::{ClockId, clock_gettime};

/// Nanoseconds on the clock that profiling uses.
pub fn now() -> u64 {
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Waits without sleeping. Returns false if the time passes first.
pub fn spin_until(limit_ns: u64, done: impl Fn() -> bool) -> bool {
    /// After this long, the thread gives way to any other that wants its core.
    const GREEDY_NS: u64 = 20_000;
    if done() {
        return true;
    }
    let start = now();
    while !done() {
        match now() - start {
            spent if spent > limit_ns => return false,
            spent if spent > GREEDY_NS => thread::yield_now(),
            _ => hint::spin_loop(),
        }
    }
    true
}

/// Waits for a device that wakes nobody. It spins at first, and then sleeps for a small share of
/// the time so far, so that neither the core nor much time is lost.
pub fn poll_until<T>(poll: impl Fn() -> Option<T>) -> T {
    const SPIN_NS: u64 = 2_000_000;
    const LONGEST_NAP_NS: u64 = 2_000_000;
    let start = now();
    loop {
        if let Some(outcome) = poll() {
            return outcome;
        }
        match now() - start {
            ..SPIN_NS => hint::spin_loop(),
            spent => thread::sleep(Duration::from_nanos((spent / 64).min(LONGEST_NAP_NS))),
        }
    }
}

/// Whether `HEDDLE_LOG` asks for messages.
pub fn logging() -> bool {
    static WANTED: LazyLock<bool> = LazyLock::new(|| {
        env::var_os("HEDDLE_LOG").is_some_and(|value| !value.is_empty() && value != "0")
    });
    *WANTED
}

/// Writes a line to standard error, under `HEDDLE_LOG`.
pub fn log(message: fmt::Arguments) {
    if logging() {
        tell(format_args!("heddle: {message}"));
    }
}

/// Writes a line to standard error. One write keeps it whole, and takes no lock that a fork could
/// leave held.
pub fn tell(line: fmt::Arguments) {
    let _ = rustix::io::write(std::io::stderr(), format!("{line}\n").as_bytes());
}

/// Changes in the child of a fork. The threads of an earlier generation do not exist.
pub fn generation() -> u32 {
    static GENERATION: AtomicU32 = AtomicU32::new(0);
    static WATCH: Once = Once::new();
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Ordering::Relaxed);
    }
    WATCH.call_once(|| {
        // SAFETY: the handler only adds to an atomic, which a forked child may do.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    });
    GENERATION.load(Ordering::Relaxed)
}
