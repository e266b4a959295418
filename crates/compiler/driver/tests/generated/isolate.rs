//! Runs a check in a child process, so that a crash or a hang is a failure that can be shrunk, and
//! so that what Clang never frees does not add up.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use heddle_kernelgen::{Mismatch, catch_panic};

const TIME_LIMIT_SECONDS: u32 = 120;

pub fn in_child(check: impl FnOnce() -> Result<(), Mismatch>) -> Result<(), Mismatch> {
    let (reader, mut writer) = io::pipe().unwrap();
    // SAFETY: this binary has one test, so the other threads are only waiting and hold no lock.
    let child = unsafe { libc::fork() };
    assert!(child >= 0, "{}", io::Error::last_os_error());
    if child == 0 {
        // SAFETY: the call has no preconditions.
        unsafe { libc::alarm(TIME_LIMIT_SECONDS) };
        let sent = catch_panic(check)
            .or_else(|Mismatch { summary, listing }| write!(writer, "{summary}\0{listing}"));
        // SAFETY: the call has no preconditions, and keeps the child out of the test harness.
        unsafe { libc::_exit(sent.is_err().into()) };
    }
    drop(writer);
    let (message, mut status) = (io::read_to_string(reader).unwrap(), 0);
    // SAFETY: `status` is writable.
    assert_eq!(unsafe { libc::waitpid(child, &raw mut status, 0) }, child);
    match (ExitStatus::from_raw(status), message.split_once('\0')) {
        (_, Some((summary, listing))) => {
            Err(Mismatch { summary: summary.into(), listing: listing.into() })
        }
        (status, None) if status.success() => Ok(()),
        (status, None) => Err(format!("the compiler or the native code ends with {status}").into()),
    }
}
