//! Integer division that cannot trap, and that stays in vector registers.

use heddle_ir::{InstData, Op};

use super::Form;
use super::function::Emitter;
use crate::handle::{IntPredicate::*, Opcode, Opcode::*, Value};

impl<'m> Emitter<'_, '_, 'm> {
    /// `opcode` is one of the four divisions and remainders.
    pub(super) fn divide(&self, opcode: Opcode, inst: &InstData) -> Value<'m> {
        let [a, b] = self.args(inst);
        let is_signed = matches!(opcode, LLVMSDiv | LLVMSRem);
        let bits = a.ty().element_bits().expect("integers");
        // Portable code is guarded later, as Clang's is, unless the builder would fold it now.
        if is_safe_constant(b, is_signed) || (self.form == Form::Portable && !b.is_constant()) {
            return self.b.binary(opcode, a, b);
        }
        if let Some(splat) = self.source.producer(inst.args[1]).filter(|it| it.op == Op::Splat)
            && bits == 32
        {
            return self.divide_by_scalar(opcode, a, self.value(splat.args[0]));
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

    /// Multiplies 32-bit lanes by the divisor's reciprocal, which LLVM takes out of loops.
    ///
    /// `(2^32 - 1) / b`, rounded down, is less than 1 short of `2^32 / b`. So the quotient that it
    /// gives is right, or one too small.
    fn divide_by_scalar(&self, opcode: Opcode, a: Value<'m>, divisor: Value<'m>) -> Value<'m> {
        let (b, ty, unit) = (&self.b, a.ty(), self.b.unit);
        let (a, divisor) = (b.freeze(a), b.freeze(divisor));
        let sign_of = |value: Value<'m>| match opcode {
            LLVMSDiv | LLVMSRem => b.binary(LLVMAShr, value, value.ty().int(31)),
            _ => value.ty().zero(),
        };
        let with_sign = |value, sign| b.binary(LLVMSub, b.binary(LLVMXor, value, sign), sign);
        let (sign, divisor_sign) = (sign_of(a), sign_of(divisor));
        let a = with_sign(a, sign);
        let divisor = b.apply("umax", &[with_sign(divisor, divisor_sign), divisor.ty().int(1)]);

        let [most, real] =
            [divisor.ty().int(-1), divisor].map(|it| b.cast(LLVMUIToFP, it, unit.float(64)));
        let reciprocal = b.cast(LLVMFPToUI, b.binary(LLVMFDiv, most, real), divisor.ty());
        let [reciprocal, divisor] = [reciprocal, divisor].map(|it| self.b.splat(it, ty.lanes()));
        let [wide, reciprocal] = [a, reciprocal].map(|it| b.resize(LLVMZExt, it, 64));
        let product = b.binary(LLVMMul, wide, reciprocal);
        let estimate = b.resize(LLVMZExt, b.binary(LLVMLShr, product, product.ty().int(32)), 32);
        let rest = b.binary(LLVMSub, a, b.binary(LLVMMul, estimate, divisor));
        if matches!(opcode, LLVMSRem | LLVMURem) {
            return with_sign(b.apply("umin", &[rest, b.binary(LLVMSub, rest, divisor)]), sign);
        }
        let is_short = b.resize(LLVMZExt, b.compare(LLVMIntUGE, rest, divisor), 32);
        let sign = b.binary(LLVMXor, sign, self.b.splat(divisor_sign, ty.lanes()));
        with_sign(b.binary(LLVMAdd, estimate, is_short), sign)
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
