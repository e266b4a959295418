//! Safe, copyable views of what an LLVM module holds.
//!
//! A handle borrows its module, and nothing but an unsafe method frees anything while
//! the module lives, so handles do not dangle. LLVM's C API casts without checking; each method
//! here asserts the class of object that it needs. Whether operands suit an instruction is for
//! LLVM's verifier to say.

/// Calls LLVM's C API on handles.
macro_rules! ffi {
    ($call:expr) => {
        // SAFETY: handles are live for their lifetime, the calling method has established their
        // class, and each pointer and length comes from one slice or local that outlives the call.
        unsafe { $call }
    };
}

mod attribute;
mod build;
mod constant;
mod instruction;
mod lines;
mod symbol;
mod ty;
mod unit;
mod value;

pub use build::Builder;
pub use lines::Lines;
pub use llvm_sys::{
    LLVMAtomicOrdering as AtomicOrdering, LLVMAtomicRMWBinOp as AtomicOp,
    LLVMIntPredicate as IntPredicate, LLVMOpcode as Opcode, LLVMRealPredicate as FloatPredicate,
    LLVMTypeKind as TypeKind, LLVMValueKind as ValueKind,
};
pub use symbol::{Linkage, space};
pub use ty::Type;
pub use unit::{Metadata, Unit};
pub use value::{Block, Value};

/// The bytes of a string that LLVM owns.
///
/// # Safety
/// `start` is null, or points to `length` bytes that live for `'m`.
unsafe fn bytes<'m>(start: *const std::ffi::c_char, length: usize) -> &'m [u8] {
    if start.is_null() {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(start.cast(), length) }
}
