//! OpenCL C to LLVM, through `shim/front_end.cpp`.

use std::ffi::{CString, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;
use std::{ptr, slice};

use llvm_sys::prelude::*;

use crate::error::take_message;
use crate::{Context, Module};

/// Clang's definitions of OpenCL C's types and macros. It knows the functions without a header.
pub const OPENCL_HEADER: &[u8] = include_bytes!(concat!(env!("CLANG_HEADERS"), "/opencl-c-base.h"));

pub struct SourceFile {
    /// Clang's lexer needs a NUL after the text.
    terminated: Vec<u8>,
    identity: u64,
}

impl SourceFile {
    /// All paths to one file have one `identity`, which is how `#pragma once` knows it again.
    pub fn new(mut text: Vec<u8>, identity: u64) -> Self {
        text.push(0);
        Self { terminated: text, identity }
    }
}

/// The files that Clang can see, the main one included.
pub trait SourceFiles {
    /// Clang may ask for a path several times, and must get the same answer.
    fn find(&mut self, path: &Path) -> Option<Rc<SourceFile>>;
}

pub struct Translation<'c> {
    /// `None` after an error.
    pub module: Option<Module<'c>>,
    pub log: String,
    /// Whether the source used `__DATE__` or `__TIME__`.
    pub read_clock: bool,
}

/// Runs Clang as `clang -cc1` would run with `arguments`.
pub fn translate<'c>(
    context: &'c Context,
    arguments: &[CString],
    files: &mut dyn SourceFiles,
) -> Translation<'c> {
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).collect();
    let mut served = Served { files, held: Vec::new() };
    let served = ptr::from_mut(&mut served).cast();
    // SAFETY: the shim keeps none of the pointers, and hands over the module and the log.
    unsafe {
        let raw =
            heddle_translate(context.raw(), arguments.as_ptr(), arguments.len(), find, served);
        Translation {
            module: (!raw.module.is_null()).then(|| Module::from_raw(context, raw.module)),
            log: take_message(raw.log),
            read_clock: raw.read_clock,
        }
    }
}

struct Served<'a> {
    files: &'a mut dyn SourceFiles,
    /// Keeps alive all that Clang has pointers into.
    held: Vec<Rc<SourceFile>>,
}

extern "C" fn find(served: *mut c_void, path: *const u8, size: usize) -> RawFile {
    // SAFETY: the shim passes the pointer that `translate` gave it, and a string of that size.
    let (served, path) =
        unsafe { (&mut *served.cast::<Served>(), slice::from_raw_parts(path, size)) };
    let Some(file) = served.files.find(Path::new(OsStr::from_bytes(path))) else {
        return RawFile { bytes: ptr::null(), size: 0, identity: 0 };
    };
    served.held.push(Rc::clone(&file));
    let (bytes, size) = (file.terminated.as_ptr(), file.terminated.len() - 1);
    RawFile { bytes, size, identity: file.identity }
}

#[repr(C)]
struct RawFile {
    bytes: *const u8,
    size: usize,
    identity: u64,
}

#[repr(C)]
struct RawTranslation {
    module: LLVMModuleRef,
    log: *mut c_char,
    read_clock: bool,
}

unsafe extern "C" {
    fn heddle_translate(
        context: LLVMContextRef,
        arguments: *const *const c_char,
        count: usize,
        find: extern "C" fn(*mut c_void, *const u8, usize) -> RawFile,
        files: *mut c_void,
    ) -> RawTranslation;
}
