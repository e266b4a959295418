//! Operations that work lane by lane.

use heddle_abi::Target;
use heddle_ir::{Binary, Cast, Compare, Flags, InstData, Ternary, Unary};

use super::Form;
use super::function::Emitter;
use super::{conversion, zeros};
use crate::handle::{FloatPredicate, FloatPredicate::*, IntPredicate::*, Opcode::*, Value};
use crate::machine;

/// Indexed by four bits: equal, greater, less and unordered, from the lowest.
#[rustfmt::skip]
const FLOAT_PREDICATES: [FloatPredicate; 16] = [
    LLVMRealPredicateFalse, LLVMRealOEQ, LLVMRealOGT, LLVMRealOGE,
    LLVMRealOLT, LLVMRealOLE, LLVMRealONE, LLVMRealORD,
    LLVMRealUNO, LLVMRealUEQ, LLVMRealUGT, LLVMRealUGE,
    LLVMRealULT, LLVMRealULE, LLVMRealUNE, LLVMRealPredicateTrue,
];

impl<'m> Emitter<'_, '_, 'm> {
    pub(super) fn unary(&self, op: Unary, inst: &InstData) -> Value<'m> {
        let [a] = self.args(inst);
        let call = |name| self.b.apply(name, &[a]).with_flags(inst.flags);
        let never_poison = |name| self.b.apply(name, &[a, self.b.unit.int(1).zero()]);
        let counts_by_float = a.ty().is_vector()
            && a.ty().element_bits() == Some(32)
            && matches!(self.form, Form::Native(target) if target < Target::Avx512);
        match op {
            Unary::Abs => never_poison("abs"),
            Unary::LeadingZeros if counts_by_float => zeros::leading(&self.b, a),
            Unary::TrailingZeros if counts_by_float => zeros::trailing(&self.b, a),
            Unary::LeadingZeros => never_poison("ctlz"),
            Unary::TrailingZeros => never_poison("cttz"),
            Unary::CountOnes => call("ctpop"),
            Unary::SwapBytes if a.ty().element_bits() == Some(8) => a,
            Unary::SwapBytes => call("bswap"),
            Unary::ReverseBits => call("bitreverse"),
            Unary::Freeze => self.b.freeze(a),
            Unary::FNeg => self.b.negate_float(a).with_flags(inst.flags),
            Unary::FAbs => call("fabs"),
            Unary::Sqrt => call("sqrt"),
            Unary::EstimateRsqrt => self.estimate_rsqrt(a),
            Unary::Floor => call("floor"),
            Unary::Ceil => call("ceil"),
            Unary::RoundToZero => call("trunc"),
            Unary::RoundToEven => call("roundeven"),
        }
    }

    fn estimate_rsqrt(&self, a: Value<'m>) -> Value<'m> {
        let b = &self.b;
        if !a.ty().is_vector() {
            return b.extract(self.estimate_rsqrt(b.splat(a, 4)), self.lane_index(0));
        }
        let (name, lanes) = machine::rsqrt_estimate(a.ty().lanes());
        let every_lane = b.unit.int(lanes.max(8)).int(-1);
        b.by_registers(a, lanes, |piece| b.intrinsic(name, &[], &[piece, piece, every_lane]))
    }

    pub(super) fn binary(&self, op: Binary, inst: &InstData) -> Value<'m> {
        let [a, b] = self.args(inst);
        let plain = |opcode| self.b.binary(opcode, a, b).with_flags(inst.flags);
        let call = |name| self.b.apply(name, &[a, b]).with_flags(inst.flags);
        match op {
            Binary::Add => plain(LLVMAdd),
            Binary::Sub => plain(LLVMSub),
            Binary::Mul => plain(LLVMMul),
            Binary::SDiv => self.divide(LLVMSDiv, inst),
            Binary::UDiv => self.divide(LLVMUDiv, inst),
            Binary::SRem => self.divide(LLVMSRem, inst),
            Binary::URem => self.divide(LLVMURem, inst),
            Binary::And => plain(LLVMAnd),
            Binary::Or => plain(LLVMOr),
            Binary::Xor => plain(LLVMXor),
            Binary::Shl => plain(LLVMShl),
            Binary::LShr => plain(LLVMLShr),
            Binary::AShr => plain(LLVMAShr),
            Binary::SMin => call("smin"),
            Binary::SMax => call("smax"),
            Binary::UMin => call("umin"),
            Binary::UMax => call("umax"),
            Binary::SAddSat => call("sadd.sat"),
            Binary::UAddSat => call("uadd.sat"),
            Binary::SSubSat => call("ssub.sat"),
            Binary::USubSat => call("usub.sat"),
            Binary::FAdd => plain(LLVMFAdd),
            Binary::FSub => plain(LLVMFSub),
            Binary::FMul => plain(LLVMFMul),
            Binary::FDiv => plain(LLVMFDiv),
            Binary::FMin if self.form == Form::Portable => call("minnum"),
            Binary::FMax if self.form == Form::Portable => call("maxnum"),
            Binary::FMin => self.extremum(LLVMRealOLT, a, b, inst.flags),
            Binary::FMax => self.extremum(LLVMRealOGT, a, b, inst.flags),
            Binary::CopySign => call("copysign"),
        }
    }

    /// `minnum` and `maxnum` may give either of two zeros, depending on the code around them. This
    /// always gives `b`, and makes the same instructions.
    fn extremum(
        &self,
        wins: FloatPredicate,
        a: Value<'m>,
        b: Value<'m>,
        flags: Flags,
    ) -> Value<'m> {
        // Replacing a NaN first leaves the last two instructions in the form of `minps` and `maxps`.
        let b = match flags.contains(Flags::NO_NANS) {
            true => b,
            false => self.b.select(self.b.compare_floats(LLVMRealUNO, b, b), a, b),
        };
        self.b.select(self.b.compare_floats(wins, a, b).with_flags(flags), a, b).with_flags(flags)
    }

    pub(super) fn ternary(&self, op: Ternary, inst: &InstData) -> Value<'m> {
        let args = self.args(inst);
        let name = match op {
            Ternary::MulAdd => match self.form {
                Form::Native(target) => {
                    return self.b.multiply_add(args, inst.flags, machine::has_fma(target));
                }
                Form::Portable => "fmuladd",
            },
            Ternary::Fma => "fma",
            Ternary::FunnelLeft => "fshl",
            Ternary::FunnelRight => "fshr",
        };
        self.b.apply(name, &args).with_flags(inst.flags)
    }

    pub(super) fn compare(&self, op: Compare, inst: &InstData) -> Value<'m> {
        let [a, b] = self.args(inst);
        let predicate = match op {
            Compare::Eq => LLVMIntEQ,
            Compare::Ne => LLVMIntNE,
            Compare::SLt => LLVMIntSLT,
            Compare::SLe => LLVMIntSLE,
            Compare::SGt => LLVMIntSGT,
            Compare::SGe => LLVMIntSGE,
            Compare::ULt => LLVMIntULT,
            Compare::ULe => LLVMIntULE,
            Compare::UGt => LLVMIntUGT,
            Compare::UGe => LLVMIntUGE,
            Compare::Float { less, equal, greater, unordered } => {
                let bits = [unordered, less, greater, equal];
                let index = bits.into_iter().fold(0, |high, bit| high << 1 | usize::from(bit));
                return self.b.compare_floats(FLOAT_PREDICATES[index], a, b).with_flags(inst.flags);
            }
        };
        self.b.compare(predicate, a, b)
    }

    pub(super) fn cast(&self, op: Cast, inst: &InstData) -> Value<'m> {
        let ([a], to) = (self.args(inst), self.ty(inst.results[0]));
        if a.ty() == to {
            return a;
        }
        let opcode = match op {
            Cast::Trunc => LLVMTrunc,
            Cast::ZExt => LLVMZExt,
            Cast::SExt => LLVMSExt,
            Cast::FTrunc => LLVMFPTrunc,
            Cast::FExt => LLVMFPExt,
            Cast::FToS | Cast::FToU if self.form != Form::Portable => {
                return conversion::to_integer(&self.b, a, to, op == Cast::FToS);
            }
            Cast::FToS => LLVMFPToSI,
            Cast::FToU => LLVMFPToUI,
            Cast::SToF => LLVMSIToFP,
            Cast::UToF => LLVMUIToFP,
            Cast::Bits => LLVMBitCast,
            Cast::Space => return self.b.cast_space(a, to),
            Cast::PtrToInt => LLVMPtrToInt,
            Cast::IntToPtr => LLVMIntToPtr,
        };
        self.b.cast(opcode, a, to).with_flags(inst.flags)
    }
}
