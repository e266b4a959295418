//! The `printf` of OpenCL C and of CUDA.
//!
//! Text goes to the C library's `stdout`, so it keeps its place among what the application prints.

mod conversion;
mod format;
mod packed;

use std::ffi::CStr;
use std::slice;

use heddle_abi::Launch;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

/// Is an [`abi::Print`](heddle_abi::Print). One call's text is written in one piece.
///
/// # Safety
/// As that type says. The launch is not used.
pub unsafe extern "C" fn serve(_: *const Launch, format: *const u8, values: *const u8) -> i32 {
    if format.is_null() {
        return -1;
    }
    // SAFETY: the compiler passes a string and packed values, and `%s` takes only string literals.
    let text = unsafe { format::render(CStr::from_ptr(format.cast()).to_bytes(), &unpack(values)) };
    text.and_then(write).map_or(-1, |()| 0)
}

/// CUDA's `vprintf`.
///
/// # Safety
/// `format` is null or a C string, and `values` holds what it asks for.
pub unsafe fn serve_packed(format: *const u8, values: *const u8) -> i32 {
    if format.is_null() {
        return -1;
    }
    // SAFETY: the caller's promise.
    let (text, count) = unsafe {
        let call = packed::Call::read(CStr::from_ptr(format.cast()).to_bytes(), values);
        (format::render(&call.format, &call.values), call.count)
    };
    text.and_then(write).map_or(-2, |()| count)
}

fn write(text: Vec<u8>) -> Option<()> {
    // SAFETY: the text is this long.
    let written = unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout) };
    (written == text.len()).then_some(())
}

pub fn flush() {
    // SAFETY: `stdout` is the C library's own stream.
    unsafe { libc::fflush(stdout) };
}

/// # Safety
/// `values` has the layout that [`abi::Print`](heddle_abi::Print) gives.
unsafe fn unpack<'a>(values: *const u8) -> Vec<&'a [u8]> {
    let mut word = values.cast::<u64>();
    // SAFETY: the count and the sizes keep each read within the values.
    unsafe {
        let next = |_| {
            let size = *word.add(1) as usize;
            let bytes = slice::from_raw_parts(word.add(2).cast(), size);
            word = word.add(1 + size.div_ceil(8));
            bytes
        };
        (0..*values.cast::<u64>()).map(next).collect()
    }
}
