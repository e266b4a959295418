//! The video instructions, which work on the bytes and halves of words.
//!
//! Parts are extended to signed integers in which nothing overflows: 64 bits for the scalar
//! instructions, and 32 for the lanes of the others.

use heddle_ir::{self as ir, Binary, Cast, Compare, Unary, Value};

use super::{WORDS, compare, field, read_two, resize, saturate, with_field};
use crate::error::Result;
use crate::step::{Lowering, Step};
use crate::types::Type::{self, *};

pub fn lowering(opcode: &str) -> Option<Lowering> {
    match opcode.strip_suffix(['2', '4']) {
        Some("vadd" | "vsub" | "vavrg" | "vabsdiff" | "vmin" | "vmax" | "vset") => Some(packed),
        Some(_) => None,
        None => match opcode {
            "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" => {
                Some(scalar)
            }
            "vmad" => Some(multiply_add),
            _ => None,
        },
    }
}

#[derive(Clone, Copy)]
enum Operation {
    Plain(Binary),
    Average,
    Distance,
    /// A shift, and what keeps its count in range.
    Shift(Binary, (Binary, i64)),
    Set(Compare),
}

/// What an instruction does to each pair of parts.
struct Primary {
    operation: Operation,
    /// Of the result and the two sources.
    types: [Type; 3],
    saturates: bool,
}

impl Primary {
    fn take(s: &mut Step) -> Result<Self> {
        let limits = [("clamp", (Binary::UMin, 32)), ("wrap", (Binary::And, 31))];
        let operation = match s.opcode().trim_end_matches(['2', '4']) {
            "vadd" => Operation::Plain(Binary::Add),
            "vsub" => Operation::Plain(Binary::Sub),
            "vmin" => Operation::Plain(Binary::SMin),
            "vmax" => Operation::Plain(Binary::SMax),
            "vavrg" => Operation::Average,
            "vabsdiff" => Operation::Distance,
            "vshl" => Operation::Shift(Binary::Shl, s.required(&limits)?),
            "vshr" => Operation::Shift(Binary::AShr, s.required(&limits)?),
            _ => Operation::Set(s.required(compare::SIGNED)?),
        };
        let types = match operation {
            Operation::Set(_) => [U32, s.ty(WORDS)?, s.ty(WORDS)?],
            Operation::Shift(..) => [s.ty(WORDS)?, s.ty(WORDS)?, s.ty(&[U32])?],
            _ => [s.ty(WORDS)?, s.ty(WORDS)?, s.ty(WORDS)?],
        };
        Ok(Self { operation, types, saturates: s.flag("sat") })
    }

    /// Gives a result for a part of `bits` bits.
    fn apply(&self, s: &mut Step, a: Value, b: Value, bits: u32) -> Value {
        let result = match self.operation {
            Operation::Plain(op) => s.b.binary(op, a, b),
            Operation::Average => {
                let sum = s.b.binary(Binary::Add, a, b);
                let rounds_up = s.b.compare_with(Compare::SGe, sum, 0);
                let rounds_up = s.b.cast(Cast::ZExt, rounds_up, s.b.ty(a));
                let sum = s.b.binary(Binary::Add, sum, rounds_up);
                s.b.binary_with(Binary::AShr, sum, 1)
            }
            Operation::Distance => {
                let difference = s.b.binary(Binary::Sub, a, b);
                s.b.unary(Unary::Abs, difference)
            }
            Operation::Shift(op, (limiter, limit)) => {
                let count = s.b.binary_with(limiter, b, limit);
                let shifted = s.b.binary(op, a, count);
                // The manual gives the intermediate result 34 bits.
                field(s, shifted, 0, 34, S64)
            }
            Operation::Set(relation) => {
                let holds = s.b.compare(relation, a, b);
                s.b.cast(Cast::ZExt, holds, s.b.ty(a))
            }
        };
        if self.saturates { saturate(s, result, bits, self.types[0].is_signed()) } else { result }
    }
}

/// The start and the bits of the part that an operand selects.
fn part(s: &Step, index: usize) -> Result<(u32, u32)> {
    match s.selector(index).map(str::as_bytes) {
        None => Ok((0, 32)),
        Some(&[b'b', digit @ b'0'..=b'3']) => Ok((u32::from(digit - b'0') * 8, 8)),
        Some(&[b'h', digit @ b'0'..=b'1']) => Ok((u32::from(digit - b'0') * 16, 16)),
        Some(_) => Err(s.invalid("a selector must be one of .b0 to .b3, .h0 and .h1")),
    }
}

fn read_part(s: &mut Step, index: usize, ty: Type) -> Result<Value> {
    let ((start, bits), word) = (part(s, index)?, s.read(index, ty)?);
    let part = field(s, word, start, bits, ty);
    Ok(resize(s, part, ty, 64))
}

fn scalar(s: &mut Step) -> Result<()> {
    let primary = Primary::take(s)?;
    let [ty, a_ty, b_ty] = primary.types;
    let (a, b, (start, bits)) = (read_part(s, 1, a_ty)?, read_part(s, 2, b_ty)?, part(s, 0)?);
    let mut result = primary.apply(s, a, b, bits);
    let secondaries = [("add", Binary::Add), ("min", Binary::SMin), ("max", Binary::SMax)];
    if bits < 32 {
        let rest = read_part(s, 3, ty)?;
        result = with_field(s, rest, start, bits, result);
    } else if let Some(secondary) = s.choice(&secondaries) {
        let c = read_part(s, 3, ty)?;
        result = s.b.binary(secondary, result, c);
    }
    let result = resize(s, result, ty, 32);
    s.write(0, result)
}

fn multiply_add(s: &mut Step) -> Result<()> {
    let (_, a_ty, b_ty) = (s.ty(WORDS)?, s.ty(WORDS)?, s.ty(WORDS)?);
    let (negates_product, negates_c) = (s.is_negated(1) != s.is_negated(2), s.is_negated(3));
    let is_product_signed = a_ty.is_signed() || b_ty.is_signed();
    let is_signed = is_product_signed || negates_product || negates_c;
    let (saturates, adds_one) = (s.flag("sat"), s.flag("po"));
    let scale = s.choice(&[("shr7", 7), ("shr15", 15)]).unwrap_or(0);

    let (a, b) = (read_part(s, 1, a_ty)?, read_part(s, 2, b_ty)?);
    let mut product = s.b.binary(Binary::Mul, a, b);
    if saturates && !is_product_signed {
        // Any larger product saturates alike, and would not leave room for a sign.
        product = s.b.binary_with(Binary::UMin, product, 1 << 62);
    }
    let c = read_part(s, 3, if is_signed { S32 } else { U32 })?;
    let mut sum = s.b.int(ir::Type::I64, adds_one.into());
    for (term, is_negated) in [(product, negates_product), (c, negates_c)] {
        sum = s.b.binary(if is_negated { Binary::Sub } else { Binary::Add }, sum, term);
    }
    let scaled = s.b.binary_with(Binary::AShr, sum, scale);
    let result = if saturates { saturate(s, scaled, 32, is_signed) } else { scaled };
    let result = resize(s, result, U32, 32);
    s.write(0, result)
}

/// The digits of an operand's selector from the last, or else `usual`. Each is below `limit`.
fn picks(s: &Step, index: usize, usual: std::ops::Range<u32>, limit: u32) -> Result<Vec<u32>> {
    let Some(selector) = s.selector(index) else { return Ok(usual.collect()) };
    let letter = if usual.len() == 2 { 'h' } else { 'b' };
    let digit = |digit: char| digit.to_digit(limit);
    selector
        .strip_prefix(letter)
        .and_then(|digits| digits.chars().rev().map(digit).collect::<Option<Vec<_>>>())
        .filter(|picks| picks.len() == usual.len() || (index == 0 && !picks.is_empty()))
        .ok_or_else(|| s.invalid(format_args!("'.{selector}' does not select parts of a word")))
}

fn packed(s: &mut Step) -> Result<()> {
    let lanes = if s.opcode().ends_with('2') { 2 } else { 4 };
    let (primary, bits) = (Primary::take(s)?, 32 / lanes);
    let accumulates = !primary.saturates && s.flag("add");
    let sources = [picks(s, 1, 0..lanes, 2 * lanes)?, picks(s, 2, lanes..2 * lanes, 2 * lanes)?];
    let ((low, high), mut result) = (read_two(s, B32)?, s.read(3, B32)?);
    for lane in picks(s, 0, 0..lanes, lanes)? {
        let [a, b] = [0, 1].map(|source| {
            let pick = sources[source][lane as usize];
            let word = if pick < lanes { low } else { high };
            field(s, word, pick % lanes * bits, bits, primary.types[1 + source])
        });
        let part = primary.apply(s, a, b, bits);
        result = match accumulates {
            true => s.b.binary(Binary::Add, result, part),
            false => with_field(s, result, lane * bits, bits, part),
        };
    }
    s.write(0, result)
}
