//! Tests, in scalar code, whether a value has the stride that it usually has.
//!
//! Each test takes its operands' strides for granted, extends them to the first and last lane, and
//! checks that its own operation is linear over that whole span.

use heddle_ir::{Binary, Cast, Compare, InstData, Op, Type, Unary, Value};

use super::Widener;
use super::lanes::Form;
use crate::analysis::stride::{Certainty, Shape, keeps_low_bits, takes_first_arm};

impl Widener<'_, '_> {
    /// Whether a `Strided` value keeps its stride across the lanes that are on.
    pub(super) fn holds(&mut self, value: Value) -> Value {
        let is_sure = matches!(self.setting.shapes.of(value), Shape::Strided(_, Certainty::Always));
        if is_sure {
            return self.b.bool(true);
        }
        self.derive(value, Form::Holds(self.mask.lanes), |this| {
            let Some(inst) = this.recipe(value) else { return this.vector_holds(value) };
            if inst.op == Op::Select {
                return this.select_holds(&inst);
            }
            let mut all = this.b.bool(true);
            for &arg in &inst.args {
                let holds = this.holds(arg);
                all = this.b.and_then(all, holds);
            }
            match this.is_linear(&inst) {
                Some(own) => this.b.and_then(all, own),
                None => all,
            }
        })
    }

    /// The test for a value that only its vector holds.
    fn vector_holds(&mut self, value: Value) -> Value {
        let (stride, mut vector) = (self.stride_of(value), self.vector(value));
        let mut first = self.extrapolate_first(value, stride);
        if self.b.ty(value).space().is_some() {
            first = self.b.cast(Cast::PtrToInt, first, Type::I64);
            vector = self.b.cast(Cast::PtrToInt, vector, Type::I64.with_lanes(self.setting.width));
        }
        let numbers = self.lane_numbers();
        let b = &mut self.b;
        let numbers = b.resize(Cast::ZExt, numbers, b.ty(vector));
        let (firsts, steps) =
            (b.splat(first, self.setting.width), b.binary_with(Binary::Mul, numbers, stride));
        let expected = b.binary(Binary::Add, firsts, steps);
        let differs = b.compare(Compare::Ne, vector, expected);
        self.in_no_lane(differs)
    }

    fn in_no_lane(&mut self, condition: Value) -> Value {
        let lanes = self.active_and(condition);
        let in_some = self.b.reduce(Binary::Or, lanes);
        self.b.not(in_some)
    }

    fn stride_of(&self, value: Value) -> i64 {
        self.setting.shapes.stride(value).expect("a strided value has strided operands")
    }

    fn select_holds(&mut self, inst: &InstData) -> Value {
        let (condition, arms) = (inst.args[0], [inst.args[1], inst.args[2]]);
        let strides = arms.map(|arm| self.stride_of(arm));
        let wanted = if strides[0] == strides[1] {
            self.lane(condition, self.mask.anchor)
        } else {
            self.b.bool(takes_first_arm(strides))
        };
        let (conditions, all_wanted) =
            (self.vector(condition), self.b.splat(wanted, self.setting.width));
        let differs = self.b.binary(Binary::Xor, conditions, all_wanted);
        let agree = self.in_no_lane(differs);
        let [yes, no] = arms.map(|arm| self.holds(arm));
        let chosen_holds = self.b.select(wanted, yes, no);
        self.b.and_then(agree, chosen_holds)
    }

    /// `None` for an operation that is linear everywhere.
    fn is_linear(&mut self, inst: &InstData) -> Option<Value> {
        use Binary::*;
        let side = inst.args.iter().position(|&arg| self.stride_of(arg) != 0)?;
        let (rising, stride) = (inst.args[side], self.stride_of(inst.args[side]));
        let is_signed = match inst.op {
            Op::Cast(Cast::SExt)
            | Op::Unary(Unary::Abs)
            | Op::Binary(SMin | SMax | SDiv | SRem | AShr) => true,
            Op::Binary(Xor) if self.b.function.as_signed(inst.args[1 - side]) == Some(-1) => {
                return None;
            }
            Op::Cast(Cast::ZExt)
            | Op::Binary(UMin | UMax | UDiv | URem | LShr | And | Or | Xor) => false,
            _ => return None,
        };
        let span = stride * i64::from(self.setting.width - 1);
        let first = self.extrapolate_first(rising, stride);
        let last = self.b.binary_with(Add, first, span);
        let at_most = if is_signed { Compare::SLe } else { Compare::ULe };
        let no_wrap =
            self.b.compare(if stride > 0 { at_most } else { at_most.swapped() }, first, last);
        let op = match inst.op {
            Op::Binary(op) => op,
            Op::Unary(Unary::Abs) => {
                let is_natural = self.b.compare_with(Compare::SGe, first, 0);
                return Some(self.b.and_then(no_wrap, is_natural));
            }
            _ => return Some(no_wrap),
        };

        let other = self.lane(inst.args[1 - side], self.mask.anchor);
        let b = &mut self.b;
        let is_linear = match op {
            SMin | UMin => b.compare(at_most, last, other),
            SMax | UMax => b.compare(at_most, other, first),
            SDiv | UDiv | SRem | URem => {
                let remainder = b.binary(if is_signed { SRem } else { URem }, first, other);
                let at_last = b.binary_with(Add, remainder, span);
                let stays_below = b.compare(at_most.negated().swapped(), at_last, other);
                let zero = b.int(b.ty(first), 0);
                let is_natural = b.compare(at_most, zero, first);
                b.and_then(is_natural, stays_below)
            }
            LShr | AShr => {
                let [first, last] = [first, last].map(|value| b.binary(op, value, other));
                b.compare(Compare::Eq, first, last)
            }
            _ => {
                // The lanes may differ only below the lowest bit that the mask treats differently.
                let keeps_low = op == And && keeps_low_bits(b.function, inst.args[1 - side]);
                let marks = if keeps_low { b.not(other) } else { other };
                let zero = b.int(b.ty(marks), 0);
                let negated = b.binary(Sub, zero, marks);
                let high_bits = b.binary(Or, marks, negated);
                let changing = b.binary(Xor, first, last);
                let changing_high = b.binary(And, changing, high_bits);
                b.compare(Compare::Eq, changing_high, zero)
            }
        };
        let is_linear = b.unary(Unary::Freeze, is_linear);
        Some(b.and_then(no_wrap, is_linear))
    }
}
