//! Floating-point arithmetic.
//!
//! A NaN is whichever the processor gives, unless the manual names one. A product and a sum are
//! never fused.

use heddle_ir::{self as ir, Binary, Cast, Compare, Op, Ternary, Unary, Value, Values};

use super::real::{self, Clamp, Rounding, element, flush, for_lanes, is_narrow, working};
use super::{overload, read_two};
use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

const FLOATS: &[Type] = &[F32, F64, F16, F16x2, BF16, BF16x2];

/// The operations that the processor has instructions for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Basic {
    Add,
    Sub,
    Mul,
    Fma,
    Div,
    Sqrt,
    /// `div.full`.
    RoughDiv,
    /// `div.approx`.
    ShortRangeDiv,
}

/// The modifiers of such an operation.
#[derive(Clone, Copy)]
struct Mode {
    ty: Type,
    rounding: Rounding,
    flushes: bool,
    clamp: Option<Clamp>,
}

impl Mode {
    fn take(s: &mut Step, ty: Type, needs_rounding: bool) -> Result<Self> {
        let roundings = if is_narrow(ty) { &Rounding::ALL[..1] } else { Rounding::ALL };
        let rounding = match needs_rounding {
            true => s.required(roundings)?,
            false => s.choice(roundings).unwrap_or(Rounding::Nearest),
        };
        Ok(Self { ty, rounding, flushes: real::flushes(s, ty), clamp: None })
    }

    fn apply(self, s: &mut Step, op: Basic, args: &[Value]) -> Value {
        let result = match self.flushes && (!s.frame.is_flushing || may_be_folded(s, op, args)) {
            true => self.flushed(s, op, args),
            false => self.rounded(s, op, args),
        };
        real::clamp(s, result, self.clamp)
    }

    fn flushed(self, s: &mut Step, op: Basic, args: &[Value]) -> Value {
        let mut args: Values = args.iter().map(|&x| flush(s, self.ty, x)).collect();
        let result = self.rounded(s, op, &args);
        match op {
            Basic::Sqrt => result,
            Basic::Mul | Basic::Fma | Basic::Div => real::flush_rounded(s, self.ty, result, |s| {
                for term in args.iter_mut().step_by(2) {
                    *term = s.b.binary(Binary::FAdd, *term, *term);
                }
                self.rounded(s, op, &args)
            }),
            _ => real::flush_result(s, self.ty, result),
        }
    }

    fn rounded(self, s: &mut Step, op: Basic, args: &[Value]) -> Value {
        let (name, nearest) = match op {
            Basic::Sub if self.rounding != Rounding::Nearest => {
                let negated = s.b.unary(Unary::FNeg, args[1]);
                return self.rounded(s, Basic::Add, &[args[0], negated]);
            }
            Basic::ShortRangeDiv => return s.builtin("__ptx_div_approx", args, ir::Type::F32),
            Basic::Add => ("add", Op::Binary(Binary::FAdd)),
            Basic::Sub => ("sub", Op::Binary(Binary::FSub)),
            Basic::Mul => ("mul", Op::Binary(Binary::FMul)),
            Basic::Fma => ("fma", Op::Ternary(Ternary::Fma)),
            Basic::Div | Basic::RoughDiv => ("div", Op::Binary(Binary::FDiv)),
            Basic::Sqrt => ("sqrt", Op::Unary(Unary::Sqrt)),
        };
        let result = working(self.ty).ir();
        match (op, element(self.ty), self.rounding) {
            (Basic::Fma, F16, _) => s.builtin("__ptx_fma_f16", args, result),
            (Basic::Fma, BF16, _) => s.builtin("__ptx_fma_bf16", args, result),
            (Basic::Fma, F32, Rounding::Down) if is_dominated(s, args) => {
                s.builtin("__ptx_fma_rm_dominated", args, result)
            }
            (.., Rounding::Nearest) => s.b.value(nearest, args, result),
            (_, ty, rounding) => {
                s.builtin(&format!("__ptx_{name}_{}_f{}", rounding.name(), ty.bits()), args, result)
            }
        }
    }
}

/// Whether LLVM, which knows nothing of flushing, may do without the operation or one of its terms.
fn may_be_folded(s: &Step, op: Basic, args: &[Value]) -> bool {
    let is_special = |at: usize, x: f32| match op {
        _ if x.is_subnormal() => true,
        Basic::Add | Basic::Sub => x == 0.0,
        Basic::Mul | Basic::Fma => at < 2 && (x.abs() == 1.0 || x == 0.0),
        _ => at == 1 && x.abs() == 1.0,
    };
    let literals = || args.iter().map(|&arg| real::literal(s, arg));
    literals().all(|x| x.is_some())
        || literals().enumerate().any(|(at, x)| x.is_some_and(|x| is_special(at, x)))
}

/// Whether `a * b + c` is known to be near a positive `c`. That is how NVIDIA's exponential
/// functions take the floor of a product.
fn is_dominated(s: &Step, args: &[Value]) -> bool {
    let factor_and_addend = real::literal(s, args[1]).zip(real::literal(s, args[2]));
    real::is_saturated(s, args[0])
        && factor_and_addend.is_some_and(|(b, c)| b.abs() < c / 4.0 && c < f32::MAX / 2.0)
}

/// `add`, `sub`, `mul`, `fma` and `mad`.
pub fn arithmetic(s: &mut Step) -> Result<()> {
    let is_fused = matches!(s.opcode(), "fma" | "mad");
    // Of these, `bf16` has only `fma` before compute capability 9.0.
    let ty = s.ty(if is_fused { FLOATS } else { &FLOATS[..4] })?;
    let mut mode = Mode::take(s, ty, is_fused)?;
    if matches!(element(ty), F16 | F32) && s.flag("sat") {
        mode.clamp = Some(Clamp::Unit);
    } else if is_fused && is_narrow(ty) && s.flag("relu") {
        mode.clamp = Some(Clamp::Positive);
    }
    let op = match s.opcode() {
        "add" => Basic::Add,
        "sub" => Basic::Sub,
        "mul" => Basic::Mul,
        _ => return for_lanes::<3>(s, ty, false, |s, args| mode.apply(s, Basic::Fma, &args)),
    };
    for_lanes::<2>(s, ty, false, |s, args| mode.apply(s, op, &args))
}

pub fn divide(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[F32, F64])?;
    let inexact = [("approx", Basic::ShortRangeDiv), ("full", Basic::RoughDiv)];
    let (op, mode) = match (ty == F32).then(|| s.choice(&inexact)).flatten() {
        Some(op) => {
            (op, Mode { ty, rounding: Rounding::Nearest, flushes: s.flag("ftz"), clamp: None })
        }
        None => (Basic::Div, Mode::take(s, ty, true)?),
    };
    for_lanes::<2>(s, ty, false, |s, args| mode.apply(s, op, &args))
}

pub fn reciprocal_or_root(s: &mut Step) -> Result<()> {
    if s.flag("approx") {
        return approximation(s);
    }
    let ty = s.ty(&[F32, F64])?;
    let mode = Mode::take(s, ty, true)?;
    for_lanes(s, ty, false, |s, [x]| match s.opcode() {
        "rcp" => {
            let one = real::constant(s, x, 1.0);
            mode.apply(s, Basic::Div, &[one, x])
        }
        _ => mode.apply(s, Basic::Sqrt, &[x]),
    })
}

pub fn approximate(s: &mut Step) -> Result<()> {
    s.required(&[("approx", ())])?;
    approximation(s)
}

fn approximation(s: &mut Step) -> Result<()> {
    let (name, types): (_, &[_]) = match s.opcode() {
        "rcp" => ("native_recip", &[F32, F64]),
        "sqrt" => ("sqrt", &[F32]),
        "rsqrt" => ("rsqrt", &[F32, F64]),
        "sin" => ("native_sin", &[F32]),
        "cos" => ("native_cos", &[F32]),
        "lg2" => ("log2", &[F32]),
        "ex2" => ("exp2", &[F32, F16, F16x2]),
        _ => ("tanh", &[F32, F16, F16x2]),
    };
    let ty = s.ty(types)?;
    let flushes = !is_narrow(ty) && s.flag("ftz");
    match (ty, flushes) {
        (F64, true) => for_lanes(s, ty, false, |s, [x]| {
            s.builtin(&format!("__ptx_{}_coarse", s.opcode()), &[x], ty.ir())
        }),
        (F32, true) if s.opcode() == "ex2" => {
            for_lanes::<1>(s, ty, false, |s, args| s.builtin(real::FLUSHED_POWER, &args, ty.ir()))
        }
        (F64, false) if s.opcode() == "rcp" => Err(s.invalid(".ftz is needed")),
        _ => for_lanes(s, ty, flushes, |s, [x]| {
            let result = overload(s, name, working(ty), &[x], working(ty).ir());
            // The others take no normal number to a subnormal one.
            if flushes && s.opcode() == "rcp" { flush(s, ty, result) } else { result }
        }),
    }
}

pub fn sign(s: &mut Step) -> Result<()> {
    let ty = s.ty(FLOATS)?;
    let flushes = real::flushes(s, ty);
    let op = if s.opcode() == "abs" { Unary::FAbs } else { Unary::FNeg };
    for_lanes(s, ty, flushes, |s, [x]| s.b.unary(op, x))
}

pub fn copy_sign(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[F32, F64])?;
    let (sign, size) = read_two(s, ty)?;
    let result = s.b.binary(Binary::CopySign, size, sign);
    s.write(0, result)
}

pub fn extremum(s: &mut Step) -> Result<()> {
    let ty = s.ty(FLOATS)?;
    let (flushes, keeps_nan) = (real::flushes(s, ty), ty != F64 && s.flag("NaN"));
    let is_min = s.opcode() == "min";
    for_lanes(s, ty, flushes, |s, [a, b]| {
        let result = ordered_extremum(s, is_min, a, b);
        if !keeps_nan {
            return result;
        }
        let is_nan = s.b.compare(Compare::UNORDERED, a, b);
        real::or_nan(s, result, is_nan)
    })
}

/// Ignores one NaN, and takes -0 to be less than +0.
fn ordered_extremum(s: &mut Step, is_min: bool, a: Value, b: Value) -> Value {
    let (a, b) = if s.b.function.is_literal(a) { (b, a) } else { (a, b) };
    let picked = real::pick(s, if is_min { real::LESS } else { real::GREATER }, a, b);
    let is_nan = s.b.compare(Compare::UNORDERED, b, b);
    let result = s.b.select(is_nan, a, picked);
    let (float, size) = (s.b.ty(a), s.b.ty(a).bits());
    let losing_zero = if is_min { 0 } else { 1 << (size - 1) };
    if s.b.function.as_bits(b).is_some_and(|bits| bits != losing_zero) {
        return result;
    }
    let is_tie = s.b.compare(real::EQUAL, a, b);
    let [a, result] = [a, result].map(|x| s.b.cast(Cast::Bits, x, ir::Type::int(size)));
    let neutral = s.b.int(ir::Type::int(size), if is_min { 0 } else { -1 });
    let rival = s.b.select(is_tie, a, neutral);
    let merged = s.b.binary(if is_min { Binary::Or } else { Binary::And }, result, rival);
    s.b.cast(Cast::Bits, merged, float)
}
