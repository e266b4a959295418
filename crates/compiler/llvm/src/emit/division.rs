//! Integer division that cannot trap, and that stays in vector registers.

use heddle_abi::Target;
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
        // Only AVX-512 converts between doubles and such integers.
        if bits == 64 && a.ty().lanes() >= 4 && self.form.reaches(Target::Avx512) && !is_shift(b) {
            return self.divide_in_two_steps(opcode, a, b);
        }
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
        let [(a, sign), (divisor, divisor_sign)] =
            [a, divisor].map(|it| self.size_and_sign(opcode, it));
        let divisor = b.apply("umax", &[divisor, divisor.ty().int(1)]);

        let [most, real] =
            [divisor.ty().int(-1), divisor].map(|it| b.cast(LLVMUIToFP, it, unit.float(64)));
        let reciprocal = b.cast(LLVMFPToUI, b.binary(LLVMFDiv, most, real), divisor.ty());
        let [reciprocal, divisor] = [reciprocal, divisor].map(|it| self.b.splat(it, ty.lanes()));
        let [wide, reciprocal] = [a, reciprocal].map(|it| b.resize(LLVMZExt, it, 64));
        let product = b.binary(LLVMMul, wide, reciprocal);
        let estimate = b.resize(LLVMZExt, b.binary(LLVMLShr, product, product.ty().int(32)), 32);
        let rest = b.binary(LLVMSub, a, b.binary(LLVMMul, estimate, divisor));
        self.correct(opcode, [estimate, rest, divisor], [sign, b.splat(divisor_sign, ty.lanes())])
    }

    /// Multiplies 64-bit lanes by a reciprocal in a double, and then what that left over.
    ///
    /// The reciprocal is made small by more than the four roundings can add, so no estimate is too
    /// large. The first is short by at most `2^15 + 1`, and the sum of both by at most 1.
    fn divide_in_two_steps(&self, opcode: Opcode, a: Value<'m>, divisor: Value<'m>) -> Value<'m> {
        const NEARLY_ONE: f64 = 1.0 - 4.0 * f64::EPSILON;
        let (b, ty) = (&self.b, a.ty());
        let [(a, sign), (divisor, divisor_sign)] =
            [a, divisor].map(|it| self.size_and_sign(opcode, it));
        let divisor = b.apply("umax", &[divisor, ty.int(1)]);

        let double = b.unit.float(64).with_lanes(ty.lanes());
        let nearly_one = b.cast(LLVMBitCast, ty.int(NEARLY_ONE.to_bits() as i64), double);
        let reciprocal = b.binary(LLVMFDiv, nearly_one, b.cast(LLVMUIToFP, divisor, double));
        let step = |rest| {
            let real = b.binary(LLVMFMul, b.cast(LLVMUIToFP, rest, double), reciprocal);
            let estimate = b.cast(LLVMFPToUI, real, ty);
            (estimate, b.binary(LLVMSub, rest, b.binary(LLVMMul, estimate, divisor)))
        };
        let (coarse, rest) = step(a);
        let (fine, rest) = step(rest);
        self.correct(opcode, [b.binary(LLVMAdd, coarse, fine), rest, divisor], [sign, divisor_sign])
    }

    /// The result, from an estimate of the sizes' quotient that is right or one too small, and from
    /// the rest that it leaves.
    fn correct(
        &self,
        opcode: Opcode,
        [estimate, rest, divisor]: [Value<'m>; 3],
        [sign, divisor_sign]: [Value<'m>; 2],
    ) -> Value<'m> {
        let b = &self.b;
        if matches!(opcode, LLVMSRem | LLVMURem) {
            return self
                .with_sign(b.apply("umin", &[rest, b.binary(LLVMSub, rest, divisor)]), sign);
        }
        let is_short = b.cast(LLVMZExt, b.compare(LLVMIntUGE, rest, divisor), rest.ty());
        self.with_sign(b.binary(LLVMAdd, estimate, is_short), b.binary(LLVMXor, sign, divisor_sign))
    }

    /// The sign is -1 for an operand that `opcode` takes as negative, and 0 for any other.
    fn size_and_sign(&self, opcode: Opcode, value: Value<'m>) -> (Value<'m>, Value<'m>) {
        let (ty, value) = (value.ty(), self.b.freeze(value));
        let top = ty.int(i64::from(ty.element_bits().expect("integers")) - 1);
        let sign = match opcode {
            LLVMSDiv | LLVMSRem => self.b.binary(LLVMAShr, value, top),
            _ => ty.zero(),
        };
        (self.with_sign(value, sign), sign)
    }

    fn with_sign(&self, value: Value<'m>, sign: Value<'m>) -> Value<'m> {
        self.b.binary(LLVMSub, self.b.binary(LLVMXor, value, sign), sign)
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

/// Whether every lane of the vector `divisor` is a power of two.
fn is_shift(divisor: Value) -> bool {
    let is_power = |lane: Value| lane.as_signed().is_some_and(|it| (it as u64).is_power_of_two());
    let mut lanes = 0..divisor.ty().lanes().into();
    divisor.is_constant() && lanes.all(|lane| divisor.member(lane).is_some_and(is_power))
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
