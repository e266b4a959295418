//! Inserts instructions.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use llvm_sys::prelude::*;

use super::{Type, Value};

const UNNAMED: *const c_char = c"".as_ptr();

pub(crate) struct Builder(LLVMBuilderRef);

impl Builder {
    /// New instructions get the source position of `instruction`.
    pub fn before(instruction: Value) -> Self {
        let builder = ffi!(LLVMCreateBuilderInContext(instruction.context()));
        ffi!(LLVMPositionBuilderBefore(builder, instruction.0));
        ffi!(LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction.0)));
        Self(builder)
    }

    /// A declaration, which must return nothing, first gets a body that only returns.
    pub fn at_start_of(function: Value) -> Self {
        let builder = ffi!(LLVMCreateBuilderInContext(function.context()));
        let first = function.instructions().next().unwrap_or_else(|| {
            let block =
                ffi!(LLVMAppendBasicBlockInContext(function.context(), function.0, UNNAMED));
            ffi!(LLVMPositionBuilderAtEnd(builder, block));
            Value(ffi!(LLVMBuildRetVoid(builder)))
        });
        ffi!(LLVMPositionBuilderBefore(builder, first.0));
        Self(builder)
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let mut raw: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let (signature, start, count) = (function.content_type(), raw.as_mut_ptr(), raw.len());
        let call =
            ffi!(LLVMBuildCall2(self.0, signature.0, function.0, start, count as u32, UNNAMED));
        ffi!(LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function.0)));
        Value(call)
    }

    pub fn alloca(&self, ty: Type, align: u32) -> Value {
        let alloca = ffi!(LLVMBuildAlloca(self.0, ty.0, UNNAMED));
        ffi!(LLVMSetAlignment(alloca, align));
        Value(alloca)
    }

    pub fn store_at(&self, base: Value, offset: u64, value: Value, align: u32) {
        let context = base.context();
        let byte = ffi!(LLVMInt8TypeInContext(context));
        let mut index = ffi!(LLVMConstInt(LLVMInt64TypeInContext(context), offset, 0));
        let address = ffi!(LLVMBuildInBoundsGEP2(self.0, byte, base.0, &mut index, 1, UNNAMED));
        ffi!(LLVMSetAlignment(LLVMBuildStore(self.0, value.0, address), align));
    }

    pub fn copy(&self, to: Value, from: Value, size: Value, align: u32) {
        ffi!(LLVMBuildMemCpy(self.0, to.0, align, from.0, align, size.0));
    }

    pub fn extend_float(&self, value: Value, to: Type) -> Value {
        Value(ffi!(LLVMBuildFPExt(self.0, value.0, to.0, UNNAMED)))
    }

    pub fn unsigned_max(&self, a: Value, b: Value) -> Value {
        let greater = llvm_sys::LLVMIntPredicate::LLVMIntUGT;
        let condition = ffi!(LLVMBuildICmp(self.0, greater, a.0, b.0, UNNAMED));
        Value(ffi!(LLVMBuildSelect(self.0, condition, a.0, b.0, UNNAMED)))
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        ffi!(LLVMDisposeBuilder(self.0));
    }
}
