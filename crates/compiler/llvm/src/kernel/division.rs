//! Keeps LLVM from reasoning about division by zero.
//!
//! In OpenCL C the quotient is merely unspecified. LLVM would conclude from `a / b` that `b` is not
//! zero, and drop the program's later test for that.

use crate::Module;
use crate::handle::{Builder, Opcode::*, Unit, Value};

pub fn guard_divisors(module: &Module) {
    let unit = Unit::of(module);
    for instruction in unit.defined_functions().flat_map(Value::instructions) {
        if matches!(instruction.opcode(), Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem)) {
            // Only zero is below one. The guard folds away for a divisor that cannot be zero.
            let divisor = instruction.operand(1);
            let builder = Builder::before(unit, instruction);
            instruction.set_operand(1, builder.apply("umax", &[divisor, divisor.ty().int(1)]));
        }
    }
}
