//! Expressions, with the flags that Clang would give them.

use std::cmp::Ordering;

use heddle_ir::{Access, Binary, Cast, Flags, Op, Ternary, Type, Value};

use super::Emitter;
use crate::syntax::{Expr, Operator, Ty};

/// The variable that carries the result of a choice out of its arms.
const CHOSEN: u32 = u32::MAX;

impl Expr {
    /// Whether LLVM would compute this where the program does not ask for it.
    pub(super) fn can_speculate(&self) -> bool {
        use Binary::{SDiv, SRem, UDiv, URem};
        use Operator::{Collective, Load, Peek, Scramble};
        let is_risky = |expr: &&Self| {
            matches!(
                expr.op,
                Collective(_)
                    | Load
                    | Peek
                    | Scramble
                    | Operator::Binary(SDiv | UDiv | SRem | URem)
            )
        };
        !self.all().iter().any(is_risky)
    }

    /// A comparison of variables and constants, which needs no protection from a `select`.
    fn is_never_poison(&self) -> bool {
        let is_leaf = |arg: &Self| matches!(arg.op, Operator::Variable(_) | Operator::Constant(_));
        matches!(self.op, Operator::Compare(_)) && self.args.iter().all(is_leaf)
    }
}

impl Emitter<'_> {
    /// Needs an open block, and leaves one.
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let truth = |value| Expr::constant(Ty::BOOL, value);
        match (&expr.op, &expr.args[..]) {
            (Operator::Choose, [condition, a, b]) => return self.choose(condition, a, b),
            (op @ (Operator::And | Operator::Or), [a, b]) if b.is_never_poison() => {
                let (a, b) = (self.value(a), self.value(b));
                return self.b.binary(
                    if *op == Operator::And { Binary::And } else { Binary::Or },
                    a,
                    b,
                );
            }
            (Operator::And, [a, b]) => return self.choose(a, b, &truth(0)),
            (Operator::Or, [a, b]) => return self.choose(a, &truth(1), b),
            _ => {}
        }
        let args: Vec<_> = expr.args.iter().map(|arg| self.value(arg)).collect();
        let (b, ty) = (&mut self.b, expr.ty.in_ir());
        match expr.op {
            Operator::Constant(value) => b.function.constant(ty, expr.ty.encode(value).into()),
            Operator::Variable(var) => self.variables[&var.id],
            Operator::Query(query, axis) => b.value(Op::Query(query, axis), &[], ty),
            Operator::Collective(collective) => b.value(Op::Collective(collective), &args, ty),
            Operator::Unary(op) => b.unary(op, args[0]),
            Operator::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul))
                if expr.ty.must_not_wrap() =>
            {
                b.flagged(Op::Binary(op), &args, ty, Flags::NO_SIGNED_WRAP)
            }
            Operator::Binary(op) => b.binary(op, args[0], args[1]),
            Operator::Compare(op) => b.compare(op, args[0], args[1]),
            Operator::Fma => b.value(Op::Ternary(Ternary::Fma), &args, ty),
            Operator::Rotate => {
                b.value(Op::Ternary(Ternary::FunnelLeft), &[args[0], args[0], args[1]], ty)
            }
            Operator::Not => b.not(args[0]),
            Operator::Convert => b.cast(conversion(expr.args[0].ty, expr.ty), args[0], ty),
            Operator::Reinterpret => b.cast(Cast::Bits, args[0], ty),
            Operator::Build if args.len() == 1 => b.splat(args[0], ty.lanes()),
            Operator::Build => b.build(&args),
            Operator::Swizzle(ref picks) if picks.len() == 1 => b.extract(args[0], picks[0]),
            Operator::Swizzle(ref picks) => {
                let unused = b.function.undefined(b.ty(args[0]));
                b.shuffle(args[0], unused, picks.iter().copied())
            }
            Operator::Offset => {
                let index = b.cast(conversion(expr.args[1].ty, Ty::LONG), args[1], Type::I64);
                let factors = [index, b.int(Type::I64, expr.ty.bytes().into())];
                let bytes =
                    b.flagged(Op::Binary(Binary::Mul), &factors, Type::I64, Flags::NO_SIGNED_WRAP);
                b.flagged(Op::PtrAdd, &[args[0], bytes], ty, Flags::IN_BOUNDS)
            }
            Operator::Load => b.load(ty, args[0], Access::aligned(expr.args[0].ty.bytes())),
            Operator::Scramble | Operator::Peek => {
                let helper = self.helpers.iter().find(|(op, _)| *op == expr.op);
                b.value(Op::Call(helper.expect("what is called is defined").1), &args, ty)
            }
            Operator::Undefined => b.function.undefined(ty),
            Operator::Uniform => args[0],
            Operator::Choose | Operator::And | Operator::Or => unreachable!("handled above"),
        }
    }

    fn choose(&mut self, condition: &Expr, a: &Expr, b: &Expr) -> Value {
        if condition.ty.lanes > 1 || a.can_speculate() && b.can_speculate() {
            let [condition, a, b] = [condition, a, b].map(|expr| self.value(expr));
            return self.b.select(condition, a, b);
        }
        let arm = |this: &mut Self, expr| {
            if this.open() {
                let value = this.value(expr);
                this.variables.insert(CHOSEN, value);
            }
        };
        self.either(condition, |this| arm(this, a), |this| arm(this, b));
        self.open();
        self.variables.remove(&CHOSEN).expect("one arm or the other is reached")
    }
}

/// Any cast will do between types that are one in the IR, as the builder drops it.
fn conversion(from: Ty, to: Ty) -> Cast {
    match (from.is_float(), to.is_float(), to.bits().cmp(&from.bits())) {
        (true, true, Ordering::Less) => Cast::FTrunc,
        (true, true, _) => Cast::FExt,
        (true, false, _) if to.is_signed() => Cast::FToS,
        (true, false, _) => Cast::FToU,
        (false, true, _) if from.is_signed() => Cast::SToF,
        (false, true, _) => Cast::UToF,
        (false, false, Ordering::Less) => Cast::Trunc,
        (false, false, _) if from.is_signed() => Cast::SExt,
        (false, false, _) => Cast::ZExt,
    }
}
