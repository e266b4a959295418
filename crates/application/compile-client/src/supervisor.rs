//! Runs the compiler as a process that the host cannot notice.
//!
//! A child that has called `exec` always sends SIGCHLD, and can be reaped by the host's `wait`. So
//! the compiler is a grandchild. The process between, the supervisor, never calls `exec` and is made
//! with no exit signal, which hides it from an ordinary `wait` and from an ignored SIGCHLD.
//!
//! Both are made as `vfork` would: they borrow the host's memory, so its size does not matter, and
//! the thread that made them sleeps meanwhile. They make system calls only, and no handler of the
//! host's can run in them.

use std::convert::Infallible;
use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicI32, Ordering};
use std::{env, io, ptr};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::Client;

const STACK_BYTES: usize = 128 << 10;
/// The supervisor's status for a compiler that a signal ended, less the signal's number.
const KILLED: c_int = 128;
/// The compiler receives only these, so a Ctrl-C that the host survives does not fail a build.
const COMPILER_SIGNALS: [c_int; 6] =
    [libc::SIGALRM, libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];

pub(crate) enum Ending {
    Exited(c_int),
    Killed(c_int),
}

/// All that the two processes need, prepared beforehand because they must not allocate.
struct Plan {
    arguments: [*const c_char; 2],
    environment: Vec<*const c_char>,
    streams: [c_int; 3],
    seconds: u32,
    memory: Rlimit,
    compiler_stack: *mut c_void,
    /// Why the compiler did not start, or 0.
    errno: AtomicI32,
}

/// Blocks the calling thread, and all its signals, so the thread should exist for this alone.
pub(crate) fn run(client: &Client, data: BorrowedFd, errors: BorrowedFd) -> io::Result<Ending> {
    let program = CString::new(client.compiler.as_os_str().as_bytes())?;
    let environment = environment();
    let mut stacks = [(); 2].map(|()| Box::<[u128]>::new_uninit_slice(STACK_BYTES / 16));
    let [own_stack, compiler_stack] =
        stacks.each_mut().map(|stack| stack.as_mut_ptr_range().end.cast());
    let memory = client.memory_limit.min(getrlimit(Resource::Data).current.unwrap_or(u64::MAX));
    let plan = Plan {
        arguments: [program.as_ptr(), ptr::null()],
        environment: environment.iter().map(|entry| entry.as_ptr()).chain([ptr::null()]).collect(),
        streams: [data.as_raw_fd(), data.as_raw_fd(), errors.as_raw_fd()],
        seconds: client.time_limit.as_secs().try_into().unwrap_or(u32::MAX),
        memory: Rlimit { current: Some(memory), maximum: Some(memory) },
        compiler_stack,
        errno: AtomicI32::new(0),
    };
    block_signals_except(&[]);
    // SAFETY: the stack is unused, signals are blocked, and `supervise` keeps to system calls.
    let status = unsafe { run_process(supervise, own_stack, 0, &plan) }?;
    match (plan.errno.into_inner(), status) {
        (0, KILLED..) => Ok(Ending::Killed(status - KILLED)),
        (0, _) => Ok(Ending::Exited(status)),
        (errno, _) => Err(io::Error::from_raw_os_error(errno)),
    }
}

/// Leaves out the host's library paths and preloads, which are meant for another program.
fn environment() -> Vec<CString> {
    env::vars_os()
        .filter(|(name, _)| name.as_bytes().starts_with(b"HEDDLE_") || name == "TZ")
        .filter_map(|(name, value)| {
            CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()).ok()
        })
        .collect()
}

/// Runs `main(plan)` as a process on `stack`, and returns its status as a shell would give it.
///
/// # Safety
/// `stack` is the top of unused memory, all signals are blocked, and `main` takes no lock.
unsafe fn run_process(
    main: extern "C" fn(*mut c_void) -> c_int,
    stack: *mut c_void,
    exit_signal: c_int,
    plan: &Plan,
) -> io::Result<c_int> {
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | exit_signal;
    let mut status = 0;
    // SAFETY: this thread sleeps for as long as the child uses `plan`, `stack` and its `errno`.
    unsafe {
        let child = check(libc::clone(main, stack, flags, ptr::from_ref(plan).cast_mut().cast()))?;
        check(libc::waitpid(child, &mut status, libc::__WALL))?;
    }
    Ok(if libc::WIFEXITED(status) {
        libc::WEXITSTATUS(status)
    } else {
        KILLED + libc::WTERMSIG(status)
    })
}

extern "C" fn supervise(plan: *mut c_void) -> c_int {
    // SAFETY: `run_process` passes a plan that outlives this process.
    let plan = unsafe { &*plan.cast::<Plan>() };
    plan.start_compiler().unwrap_or_else(|error| plan.fail(&error))
}

extern "C" fn become_compiler(plan: *mut c_void) -> c_int {
    // SAFETY: `run_process` passes a plan that lasts until this process calls `exec` or ends.
    let plan = unsafe { &*plan.cast::<Plan>() };
    let Err(error) = plan.exec();
    plan.fail(&error)
}

impl Plan {
    fn start_compiler(&self) -> io::Result<c_int> {
        // SAFETY: the descriptors and signal actions are this process's own copies. The stack is
        // unused, signals are still blocked, and `become_compiler` keeps to system calls.
        unsafe {
            check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))?;
            for (target, source) in (0..).zip(self.streams) {
                check(libc::dup2(source, target))?;
            }
            // Before Linux 5.9 this fails, and the host's other files stay open during the build.
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0);
            for signal in COMPILER_SIGNALS.into_iter().chain([libc::SIGCHLD]) {
                libc::signal(signal, libc::SIG_DFL);
            }
            run_process(become_compiler, self.compiler_stack, libc::SIGCHLD, self)
        }
    }

    fn exec(&self) -> io::Result<Infallible> {
        setrlimit(Resource::Data, self.memory)?;
        setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
        block_signals_except(&COMPILER_SIGNALS);
        // SAFETY: both lists hold C strings and end with null.
        unsafe {
            check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))?;
            libc::alarm(self.seconds);
            libc::execve(self.arguments[0], self.arguments.as_ptr(), self.environment.as_ptr());
        }
        Err(io::Error::last_os_error())
    }

    fn fail(&self, error: &io::Error) -> c_int {
        self.errno.store(error.raw_os_error().unwrap_or(libc::EINVAL), Ordering::Relaxed);
        1
    }
}

fn block_signals_except(allowed: &[c_int]) {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigfillset` initializes the set.
    unsafe {
        libc::sigfillset(set.as_mut_ptr());
        for &signal in allowed {
            libc::sigdelset(set.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, set.as_ptr(), ptr::null_mut());
    }
}

fn check(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
