//! Decides what each of LLVM's intrinsics becomes.

use heddle_ir::{self as ir, Binary, Cast, Flags, Op, Ternary, Type, Unary, Values};

use super::float::{Extremum, NanRule};
use super::function::Importer;
use super::integer::Sign::{Signed, Unsigned};
use super::{Result, types, unsupported};
use crate::handle::Value;

impl<'m> Importer<'_, 'm> {
    pub(super) fn intrinsic(&mut self, name: &str, call: Value<'m>) -> Result<Values> {
        match name {
            // Only the optimizer has a use for these. A trap takes effect where its block ends.
            "assume"
            | "lifetime.start"
            | "lifetime.end"
            | "invariant.start"
            | "invariant.end"
            | "experimental.noalias.scope.decl"
            | "sideeffect"
            | "donothing"
            | "fake.use"
            | "var.annotation"
            | "stacksave"
            | "stackrestore"
            | "trap"
            | "debugtrap"
            | "ubsantrap" => {}
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "arithmetic.fence"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "annotation"
            | "ptr.annotation" => return self.values(call.operand(0)),
            "memcpy" | "memcpy.inline" | "memmove" => self.copy_intrinsic(call)?,
            "memset" | "memset.inline" => self.fill_intrinsic(call)?,
            "prefetch" => {
                let pointer = self.value(call.operand(0))?;
                self.b.inst(Op::Prefetch, &[pointer], &[]);
            }
            _ => {
                let unknown = || unsupported!("the LLVM intrinsic `llvm.{name}`");
                let args = self.all_values(call.arguments()).map_err(|_| unknown())?;
                let types = self.types_of(call)?;
                let values = match types[..] {
                    [_] => {
                        let ty = types::simple(call.ty())?;
                        self.single(name, &args, ty, call.flags()).map(|value| [value][..].into())
                    }
                    [_, second] => self.pair(name, &args, second).map(|pair| pair[..].into()),
                    _ => None,
                };
                return values.ok_or_else(unknown);
            }
        }
        self.undefined(call)
    }

    /// An intrinsic that computes one value.
    fn single(
        &mut self,
        name: &str,
        args: &[ir::Value],
        ty: Type,
        flags: Flags,
    ) -> Option<ir::Value> {
        if let Some((op, count)) = plain_op(name) {
            return Some(self.b.flagged(op, &args[..count], ty, flags));
        }
        if let Some(name) = name.strip_prefix("vector.reduce.") {
            return self.reduction(name, args, flags);
        }
        Some(match (name, args) {
            ("is.constant", _) => self.b.bool(false),
            // The second argument asks for a lower bound, not an upper one.
            ("objectsize", &[_, lower, ..]) => {
                let upper = self.b.not(lower);
                self.b.cast(Cast::SExt, upper, ty)
            }
            ("ptrmask", &[pointer, mask]) => self.mask_pointer(pointer, mask),
            ("scmp", &[a, b]) => self.three_way(Signed, a, b, ty),
            ("ucmp", &[a, b]) => self.three_way(Unsigned, a, b, ty),
            ("sshl.sat", &[a, amount]) => self.saturating_shift(Signed, a, amount),
            ("ushl.sat", &[a, amount]) => self.saturating_shift(Unsigned, a, amount),
            ("fptosi.sat", &[x]) => self.saturating_conversion(Signed, x, ty),
            ("fptoui.sat", &[x]) => self.saturating_conversion(Unsigned, x, ty),
            ("is.fpclass", &[x, classes]) => self.in_classes(x, self.b.function.as_bits(classes)?),
            ("minimum", &[a, b]) => self.extremum(Extremum::Min, NanRule::Keep, a, b),
            ("maximum", &[a, b]) => self.extremum(Extremum::Max, NanRule::Keep, a, b),
            ("minimumnum", &[a, b]) => self.extremum(Extremum::Min, NanRule::Skip, a, b),
            ("maximumnum", &[a, b]) => self.extremum(Extremum::Max, NanRule::Skip, a, b),
            ("canonicalize", &[x]) => {
                let one = self.power_of_two(ty, 0);
                self.b.binary(Binary::FMul, x, one)
            }
            ("round", &[x]) => self.round_half_away(x),
            ("lround" | "llround", &[x]) => {
                let rounded = self.round_half_away(x);
                self.b.cast(Cast::FToS, rounded, ty)
            }
            ("lrint" | "llrint", &[x]) => {
                let rounded = self.b.unary(Unary::RoundToEven, x);
                self.b.cast(Cast::FToS, rounded, ty)
            }
            ("ldexp", &[x, exponent]) => self.scale(x, exponent),
            _ => return None,
        })
    }

    /// An intrinsic that computes two values, the last of type `second`.
    fn pair(&mut self, name: &str, args: &[ir::Value], second: Type) -> Option<[ir::Value; 2]> {
        Some(match (name, args) {
            ("sadd.with.overflow", &[a, b]) => self.checked(Signed, Binary::Add, a, b),
            ("uadd.with.overflow", &[a, b]) => self.checked(Unsigned, Binary::Add, a, b),
            ("ssub.with.overflow", &[a, b]) => self.checked(Signed, Binary::Sub, a, b),
            ("usub.with.overflow", &[a, b]) => self.checked(Unsigned, Binary::Sub, a, b),
            ("smul.with.overflow", &[a, b]) => self.checked(Signed, Binary::Mul, a, b),
            ("umul.with.overflow", &[a, b]) => self.checked(Unsigned, Binary::Mul, a, b),
            ("frexp", &[x]) => self.split_exponent(x, second),
            _ => return None,
        })
    }

    fn reduction(&mut self, name: &str, args: &[ir::Value], flags: Flags) -> Option<ir::Value> {
        let (&vector, start) = args.split_last()?;
        let op = match name {
            "add" => Binary::Add,
            "mul" => Binary::Mul,
            "and" => Binary::And,
            "or" => Binary::Or,
            "xor" => Binary::Xor,
            "smin" => Binary::SMin,
            "smax" => Binary::SMax,
            "umin" => Binary::UMin,
            "umax" => Binary::UMax,
            "fadd" => Binary::FAdd,
            "fmul" => Binary::FMul,
            "fmin" | "fminimum" => Binary::FMin,
            "fmax" | "fmaximum" => Binary::FMax,
            _ => return None,
        };
        let ty = self.b.ty(vector);
        if ty.is_int() {
            return Some(self.b.reduce(op, vector));
        }
        let mut terms = Values::from(start);
        terms.extend((0..ty.lanes()).map(|lane| self.b.extract(vector, lane)));
        terms.into_iter().reduce(|a, b| match name {
            "fminimum" => self.extremum(Extremum::Min, NanRule::Keep, a, b),
            "fmaximum" => self.extremum(Extremum::Max, NanRule::Keep, a, b),
            _ => self.b.flagged(Op::Binary(op), &[a, b], ty.element(), flags),
        })
    }
}

/// The operation for an intrinsic that the IR has, and how many of its arguments that takes.
fn plain_op(name: &str) -> Option<(Op, usize)> {
    let unary = |op| (Op::Unary(op), 1);
    let binary = |op| (Op::Binary(op), 2);
    let ternary = |op| (Op::Ternary(op), 3);
    Some(match name {
        "abs" => unary(Unary::Abs),
        "ctpop" => unary(Unary::CountOnes),
        "ctlz" => unary(Unary::LeadingZeros),
        "cttz" => unary(Unary::TrailingZeros),
        "bswap" => unary(Unary::SwapBytes),
        "bitreverse" => unary(Unary::ReverseBits),
        "fabs" => unary(Unary::FAbs),
        "sqrt" => unary(Unary::Sqrt),
        "floor" => unary(Unary::Floor),
        "ceil" => unary(Unary::Ceil),
        "trunc" => unary(Unary::RoundToZero),
        "roundeven" | "rint" | "nearbyint" => unary(Unary::RoundToEven),
        "smin" => binary(Binary::SMin),
        "smax" => binary(Binary::SMax),
        "umin" => binary(Binary::UMin),
        "umax" => binary(Binary::UMax),
        "sadd.sat" => binary(Binary::SAddSat),
        "uadd.sat" => binary(Binary::UAddSat),
        "ssub.sat" => binary(Binary::SSubSat),
        "usub.sat" => binary(Binary::USubSat),
        "minnum" => binary(Binary::FMin),
        "maxnum" => binary(Binary::FMax),
        "copysign" => binary(Binary::CopySign),
        "fma" => ternary(Ternary::Fma),
        "fmuladd" => ternary(Ternary::MulAdd),
        "fshl" => ternary(Ternary::FunnelLeft),
        "fshr" => ternary(Ternary::FunnelRight),
        _ => return None,
    })
}
