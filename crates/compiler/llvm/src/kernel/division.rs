//! Keeps LLVM from reasoning about division by zero.
//!
//! In OpenCL C the quotient is merely unspecified. LLVM would conclude from `a / b` that `b` is not
//! zero, and drop the program's later test for that.

use llvm_sys::LLVMOpcode::*;

use crate::Module;
use crate::edit::{Builder, Value};

pub fn guard_divisors(module: &Module) {
    for instruction in module.definitions().flat_map(Value::instructions) {
        if matches!(instruction.opcode(), Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem)) {
            // Only zero is below one. The guard folds away for a divisor that cannot be zero.
            let divisor = instruction.operand(1);
            let one = divisor.ty().constant(1);
            instruction.set_operand(1, Builder::before(instruction).unsigned_max(divisor, one));
        }
    }
}
