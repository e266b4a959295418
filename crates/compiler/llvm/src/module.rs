//! An owned LLVM module.

use std::ffi::CString;
use std::{fmt, mem, ptr, slice};

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::error::LLVMErrorRef;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::*;
use llvm_sys::target_machine::LLVMTargetMachineRef;
use llvm_sys::transforms::pass_builder::*;

use crate::Context;
use crate::error::{Error, take_error, take_message};

pub struct Module<'c> {
    raw: LLVMModuleRef,
    context: &'c Context,
}

impl<'c> Module<'c> {
    pub fn new(context: &'c Context) -> Self {
        // SAFETY: the context is live.
        let raw = unsafe { LLVMModuleCreateWithNameInContext(c"heddle".as_ptr(), context.raw()) };
        Self { raw, context }
    }

    pub fn parse(context: &'c Context, text: &str) -> Result<Self, Error> {
        let (mut raw, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the parser borrows the buffer, and sets either the module or the message.
        unsafe {
            let (start, name) = (text.as_ptr().cast(), c"text".as_ptr());
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(start, text.len(), name);
            let failed = LLVMParseIRInContext2(context.raw(), buffer, &mut raw, &mut message);
            LLVMDisposeMemoryBuffer(buffer);
            if failed != 0 { Err(Error(take_message(message))) } else { Ok(Self { raw, context }) }
        }
    }

    pub fn from_bitcode(context: &'c Context, bitcode: &[u8]) -> Result<Self, Error> {
        let mut raw = ptr::null_mut();
        // SAFETY: the reader borrows the buffer, and keeps nothing of it.
        let failed = unsafe {
            let (start, name) = (bitcode.as_ptr().cast(), c"bitcode".as_ptr());
            let buffer = LLVMCreateMemoryBufferWithMemoryRange(start, bitcode.len(), name, 0);
            let failed = LLVMParseBitcodeInContext2(context.raw(), buffer, &mut raw);
            LLVMDisposeMemoryBuffer(buffer);
            failed
        };
        context.check(failed != 0)?;
        Ok(Self { raw, context })
    }

    /// # Safety
    /// `raw` is a module of `context` that nothing else owns.
    pub(crate) unsafe fn from_raw(context: &'c Context, raw: LLVMModuleRef) -> Self {
        Self { raw, context }
    }

    pub fn raw(&self) -> LLVMModuleRef {
        self.raw
    }

    pub fn context(&self) -> &'c Context {
        self.context
    }

    pub fn to_bitcode(&self) -> Vec<u8> {
        // SAFETY: the module is live, and the writer hands over its buffer.
        unsafe { take_buffer(LLVMWriteBitcodeToMemoryBuffer(self.raw)) }
    }

    pub fn verify(&self) -> Result<(), Error> {
        let mut message = ptr::null_mut();
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        // SAFETY: the module is live, and the verifier hands over its message.
        let (failed, message) =
            unsafe { (LLVMVerifyModule(self.raw, action, &mut message), take_message(message)) };
        if failed != 0 { Err(Error(message)) } else { Ok(()) }
    }

    /// Moves everything of `other` into this module.
    pub fn link(&mut self, other: Self) -> Result<(), Error> {
        // SAFETY: both are live. The linker destroys `other`, which is therefore not dropped.
        let failed = unsafe { LLVMLinkModules2(self.raw, other.raw) };
        mem::forget(other);
        self.context.check(failed != 0)
    }

    /// Takes from `bitcode` the definitions that this module lacks, and all that they need.
    pub(crate) fn link_needed(&mut self, bitcode: &[u8]) -> Result<(), Error> {
        unsafe extern "C" {
            fn heddle_link_needed(
                into: LLVMModuleRef,
                from: *const u8,
                size: usize,
            ) -> LLVMErrorRef;
        }
        // SAFETY: the module is live. The shim keeps nothing of the bytes, and hands over its error.
        let linked =
            unsafe { take_error(heddle_link_needed(self.raw, bitcode.as_ptr(), bitcode.len())) };
        self.context.check(false).and(linked)
    }

    /// Runs a pipeline, written as for `opt -passes=`, with no knowledge of any processor.
    pub fn run_passes(&mut self, pipeline: &str) -> Result<(), Error> {
        // SAFETY: the machine may be null.
        unsafe { self.run_passes_for(pipeline, ptr::null_mut()) }
    }

    /// # Safety
    /// `machine` is null or live.
    pub(crate) unsafe fn run_passes_for(
        &mut self,
        pipeline: &str,
        machine: LLVMTargetMachineRef,
    ) -> Result<(), Error> {
        let pipeline = CString::new(pipeline).map_err(|error| Error(error.to_string()))?;
        // SAFETY: the module and the options are live for the call.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(self.raw, pipeline.as_ptr(), machine, options);
            LLVMDisposePassBuilderOptions(options);
            take_error(error)?;
        }
        self.context.check(false)
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: the module is live, and the printer hands over its text.
        formatter.write_str(&unsafe { take_message(LLVMPrintModuleToString(self.raw)) })
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the module's only owner.
        unsafe { LLVMDisposeModule(self.raw) }
    }
}

/// Copies and frees a buffer.
///
/// # Safety
/// The caller owns `buffer`.
pub(crate) unsafe fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    // SAFETY: the bytes are live until the buffer is freed here.
    unsafe {
        let (start, size) = (LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer));
        let bytes = slice::from_raw_parts(start, size).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_survives_passes_and_bitcode() {
        let context = Context::new();
        let text = "define i32 @f() {\n %sum = add i32 2, 3\n ret i32 %sum\n}";
        let mut module = Module::parse(&context, text).unwrap();
        module.run_passes("instcombine").unwrap();
        let copy = Module::from_bitcode(&context, &module.to_bitcode()).unwrap();
        copy.verify().unwrap();
        assert!(copy.to_string().contains("ret i32 5"));
    }

    #[test]
    fn damaged_bitcode_is_an_error() {
        assert!(Module::from_bitcode(&Context::new(), b"not bitcode").is_err());
    }
}
