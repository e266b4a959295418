//! What the floating-point instructions share: formats, rounding, flushing and clamping.
//!
//! A 16-bit number is widened to `f32` when it is read, and rounded when it is written. `f32` has
//! enough bits that rounding a sum or a product twice gives the same as rounding it once.

use heddle_ir::{self as ir, Binary, Cast, Compare, Op, Ternary, Value, Values};

use super::{field, overload, resize, with_field};
use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

pub const LESS: Compare = Compare::float("<");
pub const EQUAL: Compare = Compare::float("=");
pub const GREATER: Compare = Compare::float(">");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

impl Rounding {
    pub const ALL: &[(&str, Self)] =
        &[("rn", Self::Nearest), ("rz", Self::Zero), ("rm", Self::Down), ("rp", Self::Up)];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// As OpenCL C's conversions end.
    pub fn suffix(self) -> &'static str {
        ["_rte", "_rtz", "_rtn", "_rtp"][self as usize]
    }
}

/// The type of each number in a value.
pub fn element(ty: Type) -> Type {
    match ty {
        F16x2 => F16,
        BF16x2 => BF16,
        _ => ty,
    }
}

pub fn is_narrow(ty: Type) -> bool {
    element(ty).bits() == 16
}

/// The type in which the numbers of `ty` are computed.
pub fn working(ty: Type) -> Type {
    if ty == F64 { F64 } else { F32 }
}

pub fn least_normal(ty: Type) -> f64 {
    match element(ty) {
        F16 => 1.0 / 16384.0,
        F64 => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    }
}

/// A constant of the type of `like`.
pub fn constant(s: &mut Step, like: Value, value: f64) -> Value {
    let ty = s.b.ty(like);
    let bits = if ty == ir::Type::F64 { value.to_bits() } else { (value as f32).to_bits().into() };
    s.b.function.constant(ty, bits.into())
}

pub fn compare_with(s: &mut Step, relation: Compare, x: Value, value: f64) -> Value {
    let value = constant(s, x, value);
    s.b.compare(relation, x, value)
}

/// `a` if it has the relation to `b`, or else `b`. Unlike `FMin` and `FMax`, this says which of two
/// zeros it gives.
pub fn pick(s: &mut Step, relation: Compare, a: Value, b: Value) -> Value {
    let holds = s.b.compare(relation, a, b);
    s.b.select(holds, a, b)
}

/// Takes `.ftz` if the type has it.
pub fn flushes(s: &mut Step, ty: Type) -> bool {
    matches!(element(ty), F16 | F32) && s.flag("ftz")
}

/// The one or two numbers of an operand, lowest first.
pub fn read(s: &mut Step, index: usize, ty: Type, flushes: bool) -> Result<Values> {
    let whole = s.read(index, ty)?;
    let parts = match element(ty) == ty {
        true => vec![whole],
        false => [0, 16].map(|start| field(s, whole, start, 16, U32)).into(),
    };
    let number = |part| {
        let number = widen(s, element(ty), part);
        if flushes { flush(s, ty, number) } else { number }
    };
    Ok(parts.into_iter().map(number).collect())
}

pub fn widen(s: &mut Step, ty: Type, bits: Value) -> Value {
    match ty {
        F16 => {
            let half = s.resized(bits, ir::Type::F16, Cast::ZExt);
            s.b.cast(Cast::FExt, half, ir::Type::F32)
        }
        BF16 => {
            let word = resize(s, bits, U32, 32);
            let upper = s.b.binary_with(Binary::Shl, word, 16);
            s.b.cast(Cast::Bits, upper, ir::Type::F32)
        }
        _ => bits,
    }
}

/// Writes the result of `compute` for each lane of the first `N` sources.
pub fn for_lanes<const N: usize>(
    s: &mut Step,
    ty: Type,
    flushes: bool,
    compute: impl Fn(&mut Step, [Value; N]) -> Value,
) -> Result<()> {
    let sources = (1..=N).map(|index| read(s, index, ty, flushes)).collect::<Result<Vec<_>>>()?;
    let result = |lane| {
        let number = compute(s, std::array::from_fn(|source| sources[source][lane]));
        round(s, number, element(ty), Rounding::Nearest)
    };
    let results: Values = (0..sources[0].len()).map(result).collect();
    write_packed(s, &results)
}

/// Writes one value, or two of 16 bits, lowest first.
pub fn write_packed(s: &mut Step, parts: &[Value]) -> Result<()> {
    let &[low, high] = parts else { return s.write(0, parts[0]) };
    let [low, high] = [low, high].map(|part| s.resized(part, ir::Type::I32, Cast::ZExt));
    let both = with_field(s, low, 16, 16, high);
    s.write(0, both)
}

/// Converts an `f32` or an `f64` to the scalar type `to`.
pub fn round(s: &mut Step, x: Value, to: Type, rounding: Rounding) -> Value {
    let from = if s.b.ty(x) == ir::Type::F64 { F64 } else { F32 };
    match (from, to, rounding) {
        _ if from == to => x,
        (_, F64, _) => s.b.cast(Cast::FExt, x, ir::Type::F64),
        (_, BF16, _) => round_to_bfloat(s, x, rounding),
        (F32, F16, Rounding::Nearest) => s.b.cast(Cast::FTrunc, x, ir::Type::F16),
        (F64, F32, Rounding::Nearest) => s.b.cast(Cast::FTrunc, x, ir::Type::F32),
        _ => round_by_library(s, x, from, to, rounding),
    }
}

pub fn round_by_library(s: &mut Step, x: Value, from: Type, to: Type, rounding: Rounding) -> Value {
    let (name, result) = match to {
        F16 => ("half", ir::Type::F16),
        F32 => ("float", ir::Type::F32),
        _ => ("double", ir::Type::F64),
    };
    overload(s, &format!("convert_{name}{}", rounding.suffix()), from, &[x], result)
}

/// Adds to the lower half of an `f32` whatever makes it carry just when it should.
fn round_to_bfloat(s: &mut Step, x: Value, rounding: Rounding) -> Value {
    let bits = s.b.cast(Cast::Bits, x, ir::Type::I32);
    let increment = match rounding {
        Rounding::Nearest => {
            let is_odd = field(s, bits, 16, 1, U32);
            s.b.binary_with(Binary::Add, is_odd, 0x7fff)
        }
        Rounding::Zero => s.b.int(ir::Type::I32, 0),
        Rounding::Down | Rounding::Up => {
            let sign = field(s, bits, 31, 1, S32);
            let is_outward = if rounding == Rounding::Down { sign } else { s.b.not(sign) };
            s.b.binary_with(Binary::And, is_outward, 0xffff)
        }
    };
    let sum = s.b.binary(Binary::Add, bits, increment);
    let (is_nan, nan) =
        (s.b.compare(Compare::UNORDERED, x, x), s.b.int(ir::Type::I32, CANONICAL_NAN));
    let word = s.b.select(is_nan, nan, sum);
    let upper = s.b.binary_with(Binary::LShr, word, 16);
    resize(s, upper, U32, 16)
}

/// It stays canonical when it is rounded to 16 bits.
const CANONICAL_NAN: i64 = 0x7fff_ffff;

/// The `f32` `x`, or the canonical NaN where `is_nan`.
pub fn or_nan(s: &mut Step, x: Value, is_nan: Value) -> Value {
    let nan = s.b.int(ir::Type::F32, CANONICAL_NAN);
    s.b.select(is_nan, nan, x)
}

const FLUSH: &str = "__ptx_flush";
const SATURATE: &str = "__ptx_saturate_f32";
pub const FLUSHED_POWER: &str = "__ptx_ex2_ftz";

/// Makes an `f32` zero if it is subnormal as a `ty`.
pub fn flush(s: &mut Step, ty: Type, x: Value) -> Value {
    // With fast math every instruction flushes, and mostly reads what another has flushed.
    let is_rounded = matches!(
        s.b.function.producer(x).map(|inst| &inst.op),
        Some(Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul) | Op::Ternary(Ternary::Fma))
    );
    let is_flushed = (is_rounded && s.frame.is_flushing)
        || [FLUSH, FLUSHED_POWER].iter().any(|symbol| comes_from(s, x, symbol));
    if ty == F32 && (is_flushed || literal(s, x).is_some_and(|x| !x.is_subnormal())) {
        return x;
    }
    flush_result(s, ty, x)
}

/// Flushes the result of an operation that is exact where it is subnormal, or need not be.
pub fn flush_result(s: &mut Step, ty: Type, x: Value) -> Value {
    flush_below(s, x, x, least_normal(ty))
}

/// Flushes the result `x` of an operation, whose double `twice` computes.
///
/// The GPU asks whether the result is subnormal when rounded to full precision. That is not what
/// `x` says if it has been rounded up to the least normal number, but its double tells.
pub fn flush_rounded(
    s: &mut Step,
    ty: Type,
    x: Value,
    twice: impl FnOnce(&mut Step) -> Value,
) -> Value {
    if is_narrow(ty) {
        return flush_below(s, x, x, least_normal(ty) * (1.0 - 1.0 / 4096.0));
    }
    let twice = twice(s);
    flush_below(s, x, twice, 2.0 * least_normal(ty))
}

fn flush_below(s: &mut Step, x: Value, size: Value, limit: f64) -> Value {
    let limit = constant(s, x, limit);
    s.builtin(FLUSH, &[x, size, limit], ir::Type::F32)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clamp {
    /// From 0 to 1, and 0 for a NaN.
    Unit,
    /// From 0 up, and a NaN becomes canonical.
    Positive,
}

pub fn clamp(s: &mut Step, x: Value, clamp: Option<Clamp>) -> Value {
    let ty = s.b.ty(x);
    match clamp {
        None => x,
        Some(Clamp::Unit) if ty == ir::Type::F32 => s.builtin(SATURATE, &[x], ty),
        Some(Clamp::Unit) => s.builtin("__ptx_saturate_f64", &[x], ty),
        Some(Clamp::Positive) => {
            let zero = constant(s, x, 0.0);
            let (positive, is_nan) =
                (pick(s, GREATER, x, zero), s.b.compare(Compare::UNORDERED, x, x));
            or_nan(s, positive, is_nan)
        }
    }
}

/// Whether an `f32` is known to be from 0 to 1.
pub fn is_saturated(s: &Step, x: Value) -> bool {
    comes_from(s, x, SATURATE)
}

pub fn literal(s: &Step, x: Value) -> Option<f32> {
    s.b.function.as_bits(x).map(|bits| f32::from_bits(bits as u32))
}

fn comes_from(s: &Step, x: Value, symbol: &str) -> bool {
    let is_it = |id: ir::FunctionId| s.linked.program.module.functions[id].name == symbol;
    s.b.function.producer(x).is_some_and(|inst| matches!(inst.op, Op::Call(id) if is_it(id)))
}
