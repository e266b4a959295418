//! Arithmetic, logic and comparisons.

use heddle_ir::{self as ir, Binary, Cast, Compare, Flags, Ternary, Type, Unary, Value, Values};
use rspirv::spirv::{FPFastMathMode as FastMath, FPRoundingMode, Op};
use smallvec::smallvec;

use super::Body;
use crate::annotations::Mark;
use crate::error::{Result, require};
use crate::mangle::Sign::{self, Signed, Unsigned};
use crate::read::Instruction;
use crate::types::bits_of;

const LIBERTIES: [(FastMath, Flags); 7] = [
    (FastMath::NOT_NAN, Flags::NO_NANS),
    (FastMath::NOT_INF, Flags::NO_INFINITIES),
    (FastMath::NSZ, Flags::NO_SIGNED_ZEROS),
    (FastMath::ALLOW_RECIP, Flags::RECIPROCAL),
    (FastMath::ALLOW_CONTRACT, Flags::CONTRACT),
    (FastMath::ALLOW_REASSOC, Flags::REASSOCIATE),
    (FastMath::FAST, Flags::FAST_MATH),
];

impl Body<'_, '_> {
    /// What the instruction's decorations and the build's options promise about operands of `ty`.
    pub(super) fn flags(&self, inst: &Instruction, ty: Type) -> Result<Flags> {
        let (annotations, id) = (&self.module.annotations, inst.result);
        let all = |flags, (holds, flag)| if holds { flags | flag } else { flags };
        if ty.is_float() {
            let rounding = annotations.word(id, Mark::Rounding);
            let is_nearest = rounding.is_none_or(|mode| mode == FPRoundingMode::RTE as u32);
            require!(is_nearest, "only a conversion can have a rounding mode");
            let mode =
                FastMath::from_bits_retain(annotations.word(id, Mark::FastMath).unwrap_or(0));
            let liberties = LIBERTIES.map(|(bit, flag)| (mode.contains(bit), flag));
            return Ok(liberties.into_iter().fold(self.module.options.fast_math, all));
        }
        let can_wrap =
            matches!(inst.op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate);
        let promises = [
            (Mark::NoSignedWrap, Flags::NO_SIGNED_WRAP),
            (Mark::NoUnsignedWrap, Flags::NO_UNSIGNED_WRAP),
        ];
        let promises = promises.map(|(mark, flag)| (can_wrap && annotations.has(id, mark), flag));
        Ok(promises.into_iter().fold(Flags::NONE, all))
    }

    /// An operation whose result has the type of its first operand.
    pub(super) fn apply(
        &mut self,
        inst: &Instruction,
        op: ir::Op,
        args: &[Value],
    ) -> Result<Value> {
        let ty = self.b.ty(args[0]);
        Ok(self.b.flagged(op, args, ty, self.flags(inst, ty)?))
    }

    pub(super) fn binary(&mut self, inst: &Instruction, op: Binary) -> Result<Value> {
        let [a, mut b] = self.operands(inst, 0)?;
        if matches!(op, Binary::Shl | Binary::LShr | Binary::AShr) {
            b = self.b.resize(Cast::ZExt, b, self.b.ty(a));
        }
        require!(self.b.ty(a) == self.b.ty(b), "the operands differ in type");
        self.apply(inst, ir::Op::Binary(op), &[a, b])
    }

    pub(super) fn compare(&mut self, inst: &Instruction, op: Compare) -> Result<Value> {
        let [a, b] = self.operands(inst, 0)?;
        let ty = self.b.ty(a);
        require!(ty == self.b.ty(b), "the operands differ in type");
        let truth = Type::BOOL.with_lanes(ty.lanes());
        Ok(self.b.flagged(ir::Op::Compare(op), &[a, b], truth, self.flags(inst, ty)?))
    }

    pub(super) fn unary(&mut self, inst: &Instruction) -> Result<Value> {
        let a = self.operand(inst, 0)?;
        Ok(match inst.op {
            Op::SNegate => {
                let zero = self.b.int(self.b.ty(a), 0);
                self.apply(inst, ir::Op::Binary(Binary::Sub), &[zero, a])?
            }
            Op::FNegate => self.apply(inst, ir::Op::Unary(Unary::FNeg), &[a])?,
            Op::BitReverse => self.b.unary(Unary::ReverseBits, a),
            Op::BitCount => {
                let count = self.b.unary(Unary::CountOnes, a);
                self.b.resize(Cast::ZExt, count, self.result_type(inst)?)
            }
            Op::Any => self.fold_lanes(Binary::Or, a),
            Op::All => self.fold_lanes(Binary::And, a),
            _ => self.b.not(a),
        })
    }

    /// Lane by lane, which is the form that the vectorizer splits vectors into.
    pub(super) fn fold_lanes(&mut self, op: Binary, vector: Value) -> Value {
        (1..self.b.ty(vector).lanes()).fold(self.b.extract(vector, 0), |folded, lane| {
            let next = self.b.extract(vector, lane);
            self.b.binary(op, folded, next)
        })
    }

    pub(super) fn remainder(&mut self, inst: &Instruction) -> Result<Value> {
        let [a, b] = self.operands(inst, 0)?;
        let ty = self.b.ty(a);
        let zero = self.b.int(ty, 0);
        let (rest, is_zero, add) = if inst.op == Op::SMod {
            let rest = self.b.binary(Binary::SRem, a, b);
            (rest, self.b.compare(Compare::Eq, rest, zero), Binary::Add)
        } else {
            let rest = self.call_pure("fmod", &self.numbers(&[a, b], Signed), ty);
            if inst.op == Op::FRem {
                return Ok(rest);
            }
            (rest, self.b.compare(Compare::float("="), rest, zero), Binary::FAdd)
        };
        // The modulus has the sign of the divisor.
        let [rest_bits, b_bits] = [rest, b].map(|x| self.b.cast(Cast::Bits, x, bits_of(ty)));
        let signs = self.b.binary(Binary::Xor, rest_bits, b_bits);
        let differs = self.b.compare_with(Compare::SLt, signs, 0);
        let moved = self.b.binary(add, rest, b);
        let modulus = self.b.select(differs, moved, rest);
        let zero = if ty.is_float() { self.b.binary(Binary::CopySign, zero, b) } else { zero };
        Ok(self.b.select(is_zero, zero, modulus))
    }

    pub(super) fn scale(&mut self, inst: &Instruction) -> Result<Value> {
        let [vector, scalar] = self.operands(inst, 0)?;
        let factor = self.b.splat(scalar, self.b.ty(vector).lanes());
        self.apply(inst, ir::Op::Binary(Binary::FMul), &[vector, factor])
    }

    pub(super) fn dot(&mut self, inst: &Instruction) -> Result<Value> {
        let [a, b] = self.operands(inst, 0)?;
        let ty = self.b.ty(a);
        require!(ty.is_float(), "the operands must be floating-point");
        if ty.lanes <= 4 {
            return Ok(self.call_pure("dot", &self.numbers(&[a, b], Signed), ty.element()));
        }
        let mut lanes = |lane| [a, b].map(|vector| self.b.extract(vector, lane));
        let pairs: Vec<_> = (0..ty.lanes()).map(&mut lanes).collect();
        let first = self.apply(inst, ir::Op::Binary(Binary::FMul), &pairs[0])?;
        pairs[1..].iter().try_fold(first, |sum, &[a, b]| {
            self.apply(inst, ir::Op::Ternary(Ternary::MulAdd), &[a, b, sum])
        })
    }

    pub(super) fn integer_dot(&mut self, inst: &Instruction) -> Result<Value> {
        let extensions = match inst.op {
            Op::SDot | Op::SDotAccSat => [Cast::SExt, Cast::SExt],
            Op::UDot | Op::UDotAccSat => [Cast::ZExt, Cast::ZExt],
            _ => [Cast::SExt, Cast::ZExt],
        };
        let (result, mut factors) = (self.result_type(inst)?, self.operands::<2>(inst, 0)?);
        for (factor, extension) in factors.iter_mut().zip(extensions) {
            if !self.b.ty(*factor).is_vector() {
                *factor = self.reinterpret(*factor, Type::I8.with_lanes(4))?;
            }
            let wide = result.with_lanes(self.b.ty(*factor).lanes());
            *factor = self.b.resize(extension, *factor, wide);
        }
        let products = self.b.binary(Binary::Mul, factors[0], factors[1]);
        let sum = self.fold_lanes(Binary::Add, products);
        let add = match inst.op {
            Op::UDotAccSat => Binary::UAddSat,
            Op::SDotAccSat | Op::SUDotAccSat => Binary::SAddSat,
            _ => return Ok(sum),
        };
        let accumulator = self.operand(inst, 2)?;
        Ok(self.b.binary(add, sum, accumulator))
    }

    /// The low half of a sum or a product, and the high half.
    pub(super) fn two_halves(&mut self, inst: &Instruction) -> Result<Values> {
        let [a, b] = self.operands(inst, 0)?;
        let ty = self.b.ty(a);
        let carry = |this: &mut Self, less, greater| {
            let wraps = this.b.compare(Compare::ULt, less, greater);
            this.b.cast(Cast::ZExt, wraps, ty)
        };
        Ok(match inst.op {
            Op::IAddCarry => {
                let sum = self.b.binary(Binary::Add, a, b);
                smallvec![sum, carry(self, sum, a)]
            }
            Op::ISubBorrow => smallvec![self.b.binary(Binary::Sub, a, b), carry(self, a, b)],
            _ => {
                let sign = if inst.op == Op::SMulExtended { Signed } else { Unsigned };
                let high = self.call_pure("mul_hi", &self.numbers(&[a, b], sign), ty);
                smallvec![self.b.binary(Binary::Mul, a, b), high]
            }
        })
    }

    pub(super) fn classify(&mut self, inst: &Instruction) -> Result<Value> {
        let name = match inst.op {
            Op::IsNan => "isnan",
            Op::IsInf => "isinf",
            Op::IsFinite => "isfinite",
            Op::IsNormal => "isnormal",
            _ => "signbit",
        };
        let x = self.operand(inst, 0)?;
        let truth = if self.b.ty(x).is_vector() { bits_of(self.b.ty(x)) } else { Type::I32 };
        let answer = self.call_pure(name, &[self.number(x, Signed)], truth);
        Ok(self.b.compare_with(Compare::Ne, answer, 0))
    }

    pub(super) fn bit_field(&mut self, inst: &Instruction) -> Result<Value> {
        let (name, values, sign): (_, _, Sign) = match inst.op {
            Op::BitFieldInsert => ("bitfield_insert", 2, Unsigned),
            Op::BitFieldSExtract => ("bitfield_extract_signed", 1, Signed),
            _ => ("bitfield_extract_unsigned", 1, Unsigned),
        };
        let mut arguments = Vec::new();
        for index in 0..values {
            let value = self.operand(inst, index)?;
            arguments.push(self.number(value, sign));
        }
        for index in values..values + 2 {
            let bits = self.unsigned(inst, index, Type::I32)?;
            arguments.push(self.number(bits, Unsigned));
        }
        Ok(self.call_pure(name, &arguments, self.b.ty(arguments[0].0)))
    }

    pub(super) fn select(&mut self, inst: &Instruction) -> Result<Values> {
        let condition = self.operand(inst, 0)?;
        let (then, otherwise) = (self.leaves_of(inst.id(1)?)?, self.leaves_of(inst.id(2)?)?);
        Ok(then.into_iter().zip(otherwise).map(|(a, b)| self.b.select(condition, a, b)).collect())
    }
}
