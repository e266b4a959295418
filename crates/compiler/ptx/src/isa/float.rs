//! Floating-point arithmetic.
//!
//! A NaN is whichever the processor gives, unless the manual names one. A product and a sum are
//! never fused.

use heddle_ir::{self as ir, Binary, Cast, Op, Ternary, Unary, Value};

use super::real::{self, Clamp, Rounding, element, flush, for_lanes, is_narrow, working};
use super::{overload, read_two};
use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

const FLOATS: &[Type] = &[F32, F64, F16, F16x2, BF16, BF16x2];

/// The operations whose result is rounded from the exact one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exact {
    Add,
    Mul,
    Fma,
    Div,
    Sqrt,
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

    fn apply(self, s: &mut Step, op: Exact, args: &[Value]) -> Value {
        let result = self.rounded(s, op, args);
        let twice = |s: &mut Step| {
            let mut args = args.to_vec();
            for term in args.iter_mut().step_by(2) {
                *term = s.b.binary(Binary::FAdd, *term, *term);
            }
            self.rounded(s, op, &args)
        };
        let result = match op {
            _ if !self.flushes => result,
            // A subnormal sum is exact, and a root is never subnormal.
            Exact::Add => flush(s, self.ty, result),
            Exact::Sqrt => result,
            _ => real::flush_rounded(s, self.ty, result, twice),
        };
        real::clamp(s, result, self.clamp)
    }

    fn rounded(self, s: &mut Step, op: Exact, args: &[Value]) -> Value {
        let (name, nearest) = match op {
            Exact::Add => ("add", Op::Binary(Binary::FAdd)),
            Exact::Mul => ("mul", Op::Binary(Binary::FMul)),
            Exact::Fma => ("fma", Op::Ternary(Ternary::Fma)),
            Exact::Div => ("div", Op::Binary(Binary::FDiv)),
            Exact::Sqrt => ("sqrt", Op::Unary(Unary::Sqrt)),
        };
        let result = working(self.ty).ir();
        match (op, element(self.ty), self.rounding) {
            (Exact::Fma, F16, _) => s.builtin("__ptx_fma_f16", args, result),
            (Exact::Fma, BF16, _) => s.builtin("__ptx_fma_bf16", args, result),
            (Exact::Fma, F32, Rounding::Down) if is_dominated(s, args) => {
                s.builtin("__ptx_fma_rm_dominated", args, result)
            }
            (.., Rounding::Nearest) => s.b.value(nearest, args, result),
            (_, ty, rounding) => {
                s.builtin(&format!("__ptx_{name}_{}_f{}", rounding.name(), ty.bits()), args, result)
            }
        }
    }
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
    match s.opcode() {
        "add" => for_lanes::<2>(s, ty, mode.flushes, |s, args| mode.apply(s, Exact::Add, &args)),
        "sub" => for_lanes(s, ty, mode.flushes, |s, [a, b]| {
            let negated = s.b.unary(Unary::FNeg, b);
            mode.apply(s, Exact::Add, &[a, negated])
        }),
        "mul" => for_lanes::<2>(s, ty, mode.flushes, |s, args| mode.apply(s, Exact::Mul, &args)),
        _ => for_lanes::<3>(s, ty, mode.flushes, |s, args| mode.apply(s, Exact::Fma, &args)),
    }
}

pub fn divide(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[F32, F64])?;
    if ty == F32
        && let Some(has_full_range) = s.choice(&[("approx", false), ("full", true)])
    {
        let flushes = s.flag("ftz");
        return for_lanes(s, ty, flushes, |s, [a, b]| {
            let quotient = match has_full_range {
                true => s.b.binary(Binary::FDiv, a, b),
                false => s.builtin("__ptx_div_approx", &[a, b], ty.ir()),
            };
            if flushes { flush(s, ty, quotient) } else { quotient }
        });
    }
    let mode = Mode::take(s, ty, true)?;
    for_lanes::<2>(s, ty, mode.flushes, |s, args| mode.apply(s, Exact::Div, &args))
}

pub fn reciprocal_or_root(s: &mut Step) -> Result<()> {
    if s.flag("approx") {
        return approximation(s);
    }
    let ty = s.ty(&[F32, F64])?;
    let mode = Mode::take(s, ty, true)?;
    for_lanes(s, ty, mode.flushes, |s, [x]| match s.opcode() {
        "rcp" => {
            let one = real::constant(s, x, 1.0);
            mode.apply(s, Exact::Div, &[one, x])
        }
        _ => mode.apply(s, Exact::Sqrt, &[x]),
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
        let is_nan = s.b.compare(real::UNORDERED, a, b);
        real::or_nan(s, result, is_nan)
    })
}

/// Ignores one NaN, and takes -0 to be less than +0.
fn ordered_extremum(s: &mut Step, is_min: bool, a: Value, b: Value) -> Value {
    let (a, b) = if s.b.function.is_literal(a) { (b, a) } else { (a, b) };
    let picked = real::pick(s, if is_min { real::LESS } else { real::GREATER }, a, b);
    let is_nan = s.b.compare(real::UNORDERED, b, b);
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
