//! Keeps LLVM from concluding more about arithmetic than the languages say.
//!
//! Where OpenCL C leaves only a value open, LLVM would drop the code that uses it. And a result must
//! not depend on whether an operand is a constant, as it is in some variants and not in others.

use heddle_ir::Flags;

use crate::Module;
use crate::handle::{Builder, IntPredicate::*, Opcode::*, TypeKind, Unit, Value};

/// LLVM would conclude from `a / b` that `b` is not zero, and drop the program's later test for that.
pub fn guard_divisors(module: &Module) {
    let unit = Unit::of(module);
    for instruction in unit.defined_functions().flat_map(Value::instructions) {
        let Some(opcode @ (LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem)) = instruction.opcode()
        else {
            continue;
        };
        let (dividend, mut divisor) = (instruction.operand(0), instruction.operand(1));
        let (b, one) = (Builder::before(unit, instruction), divisor.ty().int(1));
        let may_overflow = matches!(opcode, LLVMSDiv | LLVMSRem)
            && !divisor.ty().is_vector()
            && divisor.as_signed().is_none_or(|known| known == -1);
        if may_overflow {
            divisor = b.select(is_known_to_overflow(&b, dividend, divisor), one, divisor);
        }
        // Only zero is below one. The guard folds away for a divisor that cannot be zero.
        instruction.set_operand(1, b.apply("umax", &[divisor, one]));
    }
}

/// It folds to false unless the dividend becomes a constant, so it costs nothing at run time.
fn is_known_to_overflow<'m>(b: &Builder<'m>, dividend: Value<'m>, divisor: Value<'m>) -> Value<'m> {
    let ty = dividend.ty();
    let least = b.binary(LLVMShl, ty.int(1), ty.int(ty.element_bits().map_or(0, i64::from) - 1));
    let conditions =
        [b.compare(LLVMIntEQ, dividend, least), b.compare(LLVMIntEQ, divisor, ty.int(-1))];
    let both = |all, next| b.select(all, next, next.ty().zero());
    conditions.into_iter().fold(b.apply("is.constant", &[dividend]), both)
}

/// Makes a float that does not fit its integer give some value, in place of poison.
pub fn freeze_conversions(module: &Module) {
    let unit = Unit::of(module);
    let is_frozen = |value: Value| value.users().iter().all(|it| it.opcode() == Some(LLVMFreeze));
    for instruction in Vec::from_iter(unit.defined_functions().flat_map(Value::instructions)) {
        if matches!(instruction.opcode(), Some(LLVMFPToSI | LLVMFPToUI)) && !is_frozen(instruction)
        {
            let next = instruction.next_instruction().expect("a block ends in a terminator");
            let frozen = Builder::before(unit, next).freeze(instruction);
            instruction.replace_uses(frozen);
            frozen.set_operand(0, instruction);
        }
    }
}

/// Clang has folded such conversions and divisions of literals to poison already.
pub fn replace_undefined_literals(module: &Module) {
    let instructions = Unit::of(module).defined_functions().flat_map(Value::instructions);
    for instruction in instructions.filter(|it| it.opcode() != Some(LLVMPHI)) {
        for (index, operand) in (0..).zip(instruction.operands()) {
            if operand.is_undefined() && operand.ty().kind() == TypeKind::LLVMIntegerTypeKind {
                instruction.set_operand(index, operand.ty().zero());
            }
        }
    }
}

/// Decides how each `a * b + c` rounds. LLVM would round a constant product where the machine does not.
pub fn settle_contractions(module: &mut Module, has_fma: bool) {
    let names = Unit::of(module).declared_functions().map(|function| function.name().into_owned());
    for name in Vec::from_iter(names.filter(|name| name.starts_with("llvm.fmuladd."))) {
        module.replace_calls(&name, |unit, call| {
            let (b, flags) = (Builder::before(unit, call), call.flags());
            let args @ [x, y, z] = [0, 1, 2].map(|index| call.operand(index));
            let sum = match () {
                () if flags & Flags::FAST_MATH != Flags::NONE => b.apply("fmuladd", &args),
                () if has_fma && x.ty().element_bits() != Some(16) => b.apply("fma", &args),
                () => b.binary(LLVMFAdd, b.binary(LLVMFMul, x, y), z),
            };
            Some(sum.with_flags(flags))
        });
    }
}
