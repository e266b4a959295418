//! Comparison and selection.

use heddle_ir::{self as ir, Binary, Compare, Unary, Values};

use super::real::{self, LESS, compare_with, element};
use super::{by_sign, read_two};
use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

const COMPARED: &[Type] = &[B16, B32, B64, U16, U32, U64, S16, S32, S64, F32, F64, F16, F16x2];
const SELECTED: &[Type] = COMPARED.split_at(11).0;

pub const SIGNED: &[(&str, Compare)] = &[
    ("eq", Compare::Eq),
    ("ne", Compare::Ne),
    ("lt", Compare::SLt),
    ("le", Compare::SLe),
    ("gt", Compare::SGt),
    ("ge", Compare::SGe),
];

const UNSIGNED: &[(&str, Compare)] = &[
    ("eq", Compare::Eq),
    ("ne", Compare::Ne),
    ("lt", Compare::ULt),
    ("le", Compare::ULe),
    ("gt", Compare::UGt),
    ("ge", Compare::UGe),
    ("lo", Compare::ULt),
    ("ls", Compare::ULe),
    ("hi", Compare::UGt),
    ("hs", Compare::UGe),
];

const FLOAT: &[(&str, Compare)] = &[
    ("eq", Compare::float("=")),
    ("ne", Compare::float("<>")),
    ("lt", Compare::float("<")),
    ("le", Compare::float("<=")),
    ("gt", Compare::float(">")),
    ("ge", Compare::float("=>")),
    ("num", Compare::float("<=>")),
    ("equ", Compare::float("=?")),
    ("neu", Compare::float("<>?")),
    ("ltu", Compare::float("<?")),
    ("leu", Compare::float("<=?")),
    ("gtu", Compare::float(">?")),
    ("geu", Compare::float("=>?")),
    ("nan", Compare::float("?")),
];

/// Compares each lane of the first two sources.
fn compare(s: &mut Step, ty: Type) -> Result<Values> {
    if !ty.is_float() {
        let is_bits = matches!(ty, B16 | B32 | B64);
        let relation =
            s.required(if is_bits { &SIGNED[..2] } else { by_sign(ty, SIGNED, UNSIGNED) })?;
        let (a, b) = read_two(s, ty)?;
        return Ok(Values::from_iter([s.b.compare(relation, a, b)]));
    }
    let (relation, flushes) = (s.required(FLOAT)?, real::flushes(s, ty));
    let (a, b) = (real::read(s, 1, ty, flushes)?, real::read(s, 2, ty, flushes)?);
    Ok(a.into_iter().zip(b).map(|(a, b)| s.b.compare(relation, a, b)).collect())
}

/// Joins each truth with the third source, if the instruction says how.
fn join(s: &mut Step, mut truths: Values) -> Result<Values> {
    if let Some(op) = s.choice(&[("and", Binary::And), ("or", Binary::Or), ("xor", Binary::Xor)]) {
        let other = s.read(3, Pred)?;
        for truth in &mut truths {
            *truth = s.b.binary(op, *truth, other);
        }
    }
    Ok(truths)
}

/// The second result is for the upper lane, or else for the opposite relation.
pub fn set_predicate(s: &mut Step) -> Result<()> {
    let ty = s.ty(COMPARED)?;
    let mut truths = compare(s, ty)?;
    if let [only] = truths[..] {
        truths.push(s.b.not(only));
    }
    let truths = join(s, truths)?;
    s.write(0, truths[0])?;
    s.write_second(0, truths[1])
}

pub fn set(s: &mut Step) -> Result<()> {
    let (to, from) = (s.ty(&[U16, S16, U32, S32, F16, F16x2, F32])?, s.ty(COMPARED)?);
    let lanes = if from == F16x2 { 2 } else { 1 };
    let lane = ir::Type::int(to.bits() / lanes);
    let yes = match (element(to), lane.bits()) {
        (F16, 16) => 0x3c00,
        (F32, 32) => 1f32.to_bits().into(),
        (U16 | S16 | U32 | S32, 16..) => -1,
        _ => return Err(s.invalid("the types do not go together")),
    };
    let [yes, no] = [yes, 0].map(|bits| s.b.int(lane, bits));
    let truths = compare(s, from)?;
    let results: Values = join(s, truths)?.into_iter().map(|t| s.b.select(t, yes, no)).collect();
    real::write_packed(s, &results)
}

pub fn select(s: &mut Step) -> Result<()> {
    let ty = s.ty(SELECTED)?;
    let ((a, b), condition) = (read_two(s, ty)?, s.read(3, Pred)?);
    let result = s.b.select(condition, a, b);
    s.write(0, result)
}

pub fn select_by_sign(s: &mut Step) -> Result<()> {
    let (ty, sign_ty) = (s.ty(SELECTED)?, s.ty(&[S32, F32])?);
    let ((a, b), flushes) = (read_two(s, ty)?, real::flushes(s, sign_ty));
    let sign = real::read(s, 3, sign_ty, flushes)?[0];
    let at_least = if sign_ty == F32 { Compare::float("=>") } else { Compare::SGe };
    let condition = s.b.compare_with(at_least, sign, 0);
    let result = s.b.select(condition, a, b);
    s.write(0, result)
}

#[derive(Clone, Copy)]
enum Class {
    Finite,
    Infinite,
    Number,
    NotANumber,
    /// Zero counts as normal.
    Normal,
    Subnormal,
}

pub fn classify(s: &mut Step) -> Result<()> {
    let class = s.required(&[
        ("finite", Class::Finite),
        ("infinite", Class::Infinite),
        ("number", Class::Number),
        ("notanumber", Class::NotANumber),
        ("normal", Class::Normal),
        ("subnormal", Class::Subnormal),
    ])?;
    let ty = s.ty(&[F32, F64])?;
    let x = s.read(1, ty)?;
    let size = s.b.unary(Unary::FAbs, x);
    let is_finite = compare_with(s, LESS, size, f64::INFINITY);
    let is_small = compare_with(s, LESS, size, real::least_normal(ty));
    let is_zero = compare_with(s, real::EQUAL, size, 0.0);
    let is_subnormal = s.b.binary(Binary::Xor, is_small, is_zero);
    let result = match class {
        Class::Finite => is_finite,
        Class::Infinite => compare_with(s, real::EQUAL, size, f64::INFINITY),
        Class::Number => s.b.compare(Compare::UNORDERED.negated(), x, x),
        Class::NotANumber => s.b.compare(Compare::UNORDERED, x, x),
        Class::Normal => s.b.binary(Binary::Xor, is_finite, is_subnormal),
        Class::Subnormal => is_subnormal,
    };
    s.write(0, result)
}
