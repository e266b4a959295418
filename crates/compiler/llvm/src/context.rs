//! The owner of LLVM's types and constants.

use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;

use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::error::{Error, take_message};

pub struct Context {
    raw: LLVMContextRef,
    /// Without a handler that gathers them, LLVM prints its errors and exits.
    errors: Rc<RefCell<Vec<String>>>,
}

impl Context {
    pub fn new() -> Self {
        let errors = Rc::new(RefCell::new(Vec::new()));
        // SAFETY: `errors` stays at its address until the context is disposed.
        let raw = unsafe {
            let raw = LLVMContextCreate();
            LLVMContextSetDiagnosticHandler(raw, Some(gather), Rc::as_ptr(&errors) as *mut c_void);
            raw
        };
        Self { raw, errors }
    }

    pub fn raw(&self) -> LLVMContextRef {
        self.raw
    }

    /// Fails if `failed` is set, or if LLVM has reported errors since the last check.
    pub(crate) fn check(&self, failed: bool) -> Result<(), Error> {
        let errors = self.errors.take();
        if failed || !errors.is_empty() { Err(Error(errors.join("\n"))) } else { Ok(()) }
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: modules borrow their context, so none is in use.
        unsafe { LLVMContextDispose(self.raw) }
    }
}

extern "C" fn gather(diagnostic: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the pointer that `Context::new` gave it.
    unsafe {
        if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSError {
            let text = take_message(LLVMGetDiagInfoDescription(diagnostic));
            (*errors.cast::<RefCell<Vec<String>>>()).borrow_mut().push(text);
        }
    }
}
