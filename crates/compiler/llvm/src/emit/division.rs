//! Integer division that cannot trap, and that stays in vector registers.

use super::Form;
use super::function::Emitter;
use crate::handle::{IntPredicate::LLVMIntEQ, Opcode, Opcode::*, Value};

impl<'m> Emitter<'_, '_, 'm> {
    /// `opcode` is one of the four divisions and remainders.
    pub(super) fn divide(&self, opcode: Opcode, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        let is_signed = matches!(opcode, LLVMSDiv | LLVMSRem);
        let bits = a.ty().element_bits().expect("integers");
        // Portable code is guarded later, as Clang's is, unless the builder would fold it now.
        if is_safe_constant(b, is_signed) || (self.form == Form::Portable && !b.is_constant()) {
            return self.b.binary(opcode, a, b);
        }
        if a.ty().is_vector() && bits <= 32 {
            let quotient = self.float_quotient(a, b, is_signed, bits);
            return match opcode {
                LLVMSDiv | LLVMUDiv => quotient,
                _ => self.b.binary(LLVMSub, a, self.b.binary(LLVMMul, quotient, b)),
            };
        }
        // Poison would slip past the guard.
        let (ty, b) = (a.ty(), self.b.freeze(b));
        if !is_signed {
            return self.b.binary(opcode, a, self.b.apply("umax", &[b, ty.int(1)]));
        }
        let a = self.b.freeze(a);
        let lowest = self.b.binary(LLVMShl, ty.int(1), ty.int(i64::from(bits) - 1));
        let equals = |value, constant| self.b.compare(LLVMIntEQ, value, constant);
        let overflows = self.b.binary(LLVMAnd, equals(a, lowest), equals(b, ty.int(-1)));
        let traps = self.b.binary(LLVMOr, overflows, equals(b, ty.zero()));
        self.b.binary(opcode, a, self.b.select(traps, ty.int(1), b))
    }

    /// A quotient that is not whole lies at least `1 / b` from an integer, which is `1 / a` of its
    /// size. Floats with more bits than `a` therefore never round it to that integer.
    fn float_quotient(&self, a: Value<'m>, b: Value<'m>, is_signed: bool, bits: u32) -> Value<'m> {
        let float = self.b.unit.float(if bits <= 16 { 32 } else { 64 }).with_lanes(a.ty().lanes());
        let (extension, to_float, to_int) = match (is_signed, bits) {
            (true, _) => (LLVMSExt, LLVMSIToFP, LLVMFPToSI),
            (false, ..32) => (LLVMZExt, LLVMSIToFP, LLVMFPToSI),
            (false, _) => (LLVMZExt, LLVMUIToFP, LLVMFPToUI),
        };
        let [a, b] =
            [a, b].map(|int| self.b.cast(to_float, self.b.resize(extension, int, 32), float));
        let quotient = self.b.cast(to_int, self.b.binary(LLVMFDiv, a, b), float.with_int_bits(32));
        self.b.resize(extension, self.b.freeze(quotient), bits)
    }
}

/// Whether no lane of `divisor` can trap, whatever it divides.
fn is_safe_constant(divisor: Value, is_signed: bool) -> bool {
    let ty = divisor.ty();
    let is_safe = |lane: Value| {
        lane.as_words().is_some() && !lane.is_zero() && !(is_signed && lane == ty.element().int(-1))
    };
    match ty.lanes() {
        _ if !divisor.is_constant() => false,
        1 => is_safe(divisor),
        lanes => (0..lanes.into()).all(|lane| divisor.member(lane).is_some_and(is_safe)),
    }
}
