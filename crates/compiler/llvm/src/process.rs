//! The state that LLVM keeps for the whole process.

use std::ffi::{CStr, c_char};
use std::sync::{Once, OnceLock};

use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use llvm_sys::support::LLVMParseCommandLineOptions;

use crate::{machine, passes};

pub(crate) fn configure() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        machine::register_targets();
        let words = [&[c"heddle"], passes::SETTINGS].concat();
        let words: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
        // SAFETY: the strings are static, and no pass reads a setting before this has returned.
        unsafe { LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr()) };
    });
}

/// Has LLVM call `report` where it would otherwise print a message and exit. The first call wins.
pub fn on_fatal_error(report: fn(&str) -> !) {
    static REPORT: OnceLock<fn(&str) -> !> = OnceLock::new();

    extern "C" fn handler(reason: *const c_char) {
        if let Some(report) = REPORT.get() {
            // SAFETY: LLVM passes a string.
            report(&unsafe { CStr::from_ptr(reason) }.to_string_lossy());
        }
    }

    if REPORT.set(report).is_ok() {
        // SAFETY: the handler has the type that LLVM calls, and is installed once.
        unsafe { LLVMInstallFatalErrorHandler(Some(handler)) };
    }
}
