//! Keeps LLVM from concluding more about arithmetic than the languages say.
//!
//! Where OpenCL C leaves only a value open, LLVM would drop the code that uses it. And a result must
//! not depend on whether an operand is a constant, as it is in some variants and not in others.

use heddle_ir::Flags;

use crate::Module;
use crate::handle::{Builder, IntPredicate::*, Opcode::*, Type, TypeKind, Unit, Value};

/// Gives -1, which LLVM must not know while it optimizes.
const MINUS_ONE: &str = "heddle.minus_one";

/// LLVM would conclude from `a / b` that `b` is not zero, and drop the program's later test for that.
/// It would also fold the least integer over -1 to poison.
pub fn guard_divisors(module: &Module) {
    let unit = Unit::of(module);
    for instruction in unit.defined_functions().flat_map(Value::instructions) {
        let Some(opcode @ (LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem)) = instruction.opcode()
        else {
            continue;
        };
        let (b, mut divisor) = (Builder::before(unit, instruction), instruction.operand(1));
        let ty = divisor.ty();
        if matches!(opcode, LLVMSDiv | LLVMSRem) && divisor.as_signed().is_none_or(|it| it == -1) {
            let is_minus_one = b.compare(LLVMIntEQ, divisor, ty.int(-1));
            divisor = b.select(is_minus_one, hidden_minus_one(&b, ty), divisor);
        }
        // Only zero is below one. The guard folds away for a divisor that cannot be zero.
        instruction.set_operand(1, b.apply("umax", &[divisor, ty.int(1)]));
    }
}

fn hidden_minus_one<'m>(b: &Builder<'m>, ty: Type<'m>) -> Value<'m> {
    let source = b.unit.declare(MINUS_ONE, b.unit.int(64).function(&[]));
    b.unit.make_pure(source);
    b.unit.add_attribute(source, None, "speculatable", 0);
    let bits = ty.element_bits().expect("it is an integer");
    let scalar = b.resize(LLVMSExt, b.call_function(source, &[]), bits);
    if ty.is_vector() { b.splat(scalar, ty.lanes()) } else { scalar }
}

/// Comes after the passes for a work-item.
pub fn reveal_divisors(module: &mut Module) {
    module.replace_calls(MINUS_ONE, |_, call| Some(call.ty().int(-1)));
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
            let args = [0, 1, 2].map(|index| call.operand(index));
            Some(match flags & Flags::FAST_MATH {
                Flags::NONE => b.multiply_add(args, flags, has_fma),
                _ => b.apply("fmuladd", &args).with_flags(flags),
            })
        });
    }
}
