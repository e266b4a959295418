//! Conversions. Their registers may be wider than their types.

use heddle_ir::{self as ir, Binary, Cast, Compare, Unary, Value, Values};

use super::real::{self, Clamp, Rounding, element, working};
use super::{by_sign, overload, read_two, resize, saturate, with_field};
use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

const TARGETS: &[Type] =
    &[U8, U16, U32, U64, S8, S16, S32, S64, F16, F32, F64, BF16, F16x2, BF16x2, TF32];
const SOURCES: &[Type] = TARGETS.split_at(12).0;

const TO_WHOLE: &[(&str, (Rounding, Unary))] = &[
    ("rni", (Rounding::Nearest, Unary::RoundToEven)),
    ("rzi", (Rounding::Zero, Unary::RoundToZero)),
    ("rmi", (Rounding::Down, Unary::Floor)),
    ("rpi", (Rounding::Up, Unary::Ceil)),
];

pub fn convert(s: &mut Step) -> Result<()> {
    if s.flag("pack") {
        return pack(s);
    }
    let to = s.ty(TARGETS)?;
    let from = s.ty(if matches!(to, BF16 | F16x2 | BF16x2 | TF32) { &[F32] } else { SOURCES })?;
    let x = s.read_low(1, from)?;
    let result = match (from.is_float(), to.is_float()) {
        (false, false) => between_integers(s, x, from, to),
        (false, true) => to_float(s, x, from, to)?,
        (true, false) => to_integer(s, x, from, to)?,
        (true, true) if to == TF32 => to_tensor_float(s, x)?,
        (true, true) if element(to) != to => {
            let low = s.read(2, from)?;
            let results = between_floats(s, &[low, x], from, element(to))?;
            return real::write_packed(s, &results);
        }
        (true, true) => between_floats(s, &[x], from, to)?[0],
    };
    s.write_extended(0, to, result)
}

fn between_integers(s: &mut Step, mut x: Value, from: Type, to: Type) -> Value {
    if s.flag("sat") {
        let size_bits = |ty: Type| ty.bits() - u32::from(ty.is_signed());
        let high = (u64::MAX >> (64 - size_bits(to))) as i64;
        if size_bits(to) < size_bits(from) {
            x = s.b.binary_with(by_sign(from, Binary::SMin, Binary::UMin), x, high);
        }
        if from.is_signed() && (!to.is_signed() || to.bits() < from.bits()) {
            x = s.b.binary_with(Binary::SMax, x, by_sign(to, !high, 0));
        }
    }
    resize(s, x, from, to.bits())
}

fn to_float(s: &mut Step, x: Value, from: Type, to: Type) -> Result<Value> {
    let rounding = s.required(Rounding::ALL)?;
    // No integer is subnormal.
    let _flushes = to == F32 && s.flag("ftz");
    let (mut x, from) = match from.bits() {
        ..32 => (resize(s, x, from, 32), S32),
        _ => (x, from),
    };
    if s.flag("sat") {
        x = s.b.binary_with(by_sign(from, Binary::SMax, Binary::UMax), x, 0);
        x = s.b.binary_with(Binary::UMin, x, 1);
    }
    Ok(match (to, rounding) {
        (F32 | F64, Rounding::Nearest) => {
            s.b.cast(by_sign(from, Cast::SToF, Cast::UToF), x, to.ir())
        }
        _ => real::round_by_library(s, x, from, to, rounding),
    })
}

fn to_integer(s: &mut Step, x: Value, from: Type, to: Type) -> Result<Value> {
    let (rounding, _) = s.required(TO_WHOLE)?;
    // It saturates with or without that.
    s.flag("sat");
    let mut x = real::widen(s, from, x);
    // Only rounding down or up tells a subnormal number from zero.
    if from == F32 && s.flag("ftz") && matches!(rounding, Rounding::Down | Rounding::Up) {
        x = real::flush(s, from, x);
    }
    let size = ["char", "short", "int", "long"][to.bytes().ilog2() as usize];
    let name = format!("convert_{}{size}_sat{}", by_sign(to, "", "u"), rounding.suffix());
    let result = overload(s, &name, working(from), &[x], to.ir());
    if from != F64 && to.bits() < 64 {
        return Ok(result);
    }
    // Where either type has 64 bits, a NaN gives the highest bit and not zero.
    let is_nan = s.b.compare(Compare::UNORDERED, x, x);
    let highest = s.b.int(to.ir(), 1 << (to.bits() - 1));
    Ok(s.b.select(is_nan, highest, result))
}

fn between_floats(s: &mut Step, sources: &[Value], from: Type, to: Type) -> Result<Values> {
    let is_narrowing = to.bits() < from.bits();
    let rounding = if is_narrowing { s.required(Rounding::ALL)? } else { Rounding::Nearest };
    let to_whole = if to == from { s.choice(TO_WHOLE) } else { None };
    let flushes = (to == F32 || from == F32) && s.flag("ftz");
    let is_from_word = is_narrowing && from == F32;
    let stays_finite = is_from_word && s.flag("satfinite");
    let clamps = [("sat", Clamp::Unit), ("relu", Clamp::Positive)];
    let clamp = s.choice(&clamps[..if is_from_word { 2 } else { 1 }]);

    let convert = |&source| {
        let mut x = real::widen(s, from, source);
        // The GPU does not flush on the way to `f16`, whatever the manual says.
        if flushes && from == F32 && to != F16 {
            x = real::flush(s, from, x);
        }
        if let Some((_, op)) = to_whole {
            x = s.b.unary(op, x);
        }
        if stays_finite {
            x = keep_finite(s, x, to);
        }
        x = real::clamp(s, x, clamp);
        let result = real::round(s, x, to, rounding);
        if !(flushes && from == F64) {
            return result;
        }
        real::flush_rounded(s, to, result, |s| {
            let twice = s.b.binary(Binary::FAdd, x, x);
            real::round(s, twice, to, rounding)
        })
    };
    Ok(sources.iter().map(convert).collect())
}

/// Limits an `f32` to the finite numbers of a 16-bit type.
fn keep_finite(s: &mut Step, x: Value, to: Type) -> Value {
    let largest = if to == F16 { 65504.0 } else { f32::from_bits(0x7f7f_0000).into() };
    let [low, high] = [-largest, largest].map(|limit| real::constant(s, x, limit));
    let raised = real::pick(s, real::GREATER, x, low);
    let limited = real::pick(s, real::LESS, raised, high);
    let is_nan = s.b.compare(Compare::UNORDERED, x, x);
    real::or_nan(s, limited, is_nan)
}

/// Keeps 10 bits of the fraction, with ties away from zero.
fn to_tensor_float(s: &mut Step, x: Value) -> Result<Value> {
    const LAST_PLACE: i64 = 1 << 13;
    let if_finite = |s: &mut Step, bits, then, otherwise| {
        let size = s.b.binary_with(Binary::And, bits, i32::MAX.into());
        let is_finite = s.b.compare_with(Compare::ULt, size, f32::INFINITY.to_bits().into());
        let [then, otherwise] = [then, otherwise].map(|step| s.b.int(ir::Type::I32, step));
        let step = s.b.select(is_finite, then, otherwise);
        s.b.binary(Binary::Add, bits, step)
    };
    s.required(&[("rna", ())])?;
    let bits = s.b.cast(Cast::Bits, x, ir::Type::I32);
    let raised = if_finite(s, bits, LAST_PLACE / 2, 0);
    let rounded = s.b.binary_with(Binary::And, raised, -LAST_PLACE);
    Ok(if s.flag("satfinite") { if_finite(s, rounded, 0, -LAST_PLACE) } else { rounded })
}

/// Shifts two saturated integers into the low end of a word.
fn pack(s: &mut Step) -> Result<()> {
    s.required(&[("sat", ())])?;
    let (bits, is_signed) = s.required(&[
        ("u2", (2, false)),
        ("u4", (4, false)),
        ("u8", (8, false)),
        ("u16", (16, false)),
        ("s2", (2, true)),
        ("s4", (4, true)),
        ("s8", (8, true)),
        ("s16", (16, true)),
    ])?;
    let ty = s.ty(&[S32])?;
    let (high, low) = read_two(s, ty)?;
    let mut word = s.b.int(ir::Type::I32, 0);
    if bits < 16 {
        let rest_ty = s.ty(&[B32])?;
        let rest = s.read(3, rest_ty)?;
        word = s.b.binary_with(Binary::Shl, rest, (2 * bits).into());
    }
    for (start, value) in [(0, low), (bits, high)] {
        let value = saturate(s, value, bits, is_signed);
        word = with_field(s, word, start, bits, value);
    }
    s.write(0, word)
}
