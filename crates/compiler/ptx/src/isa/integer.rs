//! Integer arithmetic, with its carry chains.

use heddle_ir::{Binary, Cast, Compare, Unary, Value};

use super::{INTEGERS, WORDS, by_sign, field, overload, read_two, resize};
use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Low,
    High,
    Whole,
}

const HALVES: &[(&str, Part)] = &[("lo", Part::Low), ("hi", Part::High)];
const PARTS: &[(&str, Part)] = &[("lo", Part::Low), ("hi", Part::High), ("wide", Part::Whole)];

pub fn add(s: &mut Step) -> Result<()> {
    let ty = s.ty(INTEGERS)?;
    let (a, b) = read_two(s, ty)?;
    write_sum(s, ty, a, b)
}

/// Adds or subtracts, with the carries or the saturation that the instruction asks for.
///
/// As on the GPU, subtracting is adding the complement, so the flag is set when nothing is borrowed.
fn write_sum(s: &mut Step, ty: Type, a: Value, b: Value) -> Result<()> {
    let subtracts = s.opcode().starts_with("sub");
    let (takes_carry, gives_carry) = (s.opcode().ends_with('c'), ty.bits() > 16 && s.flag("cc"));
    if !takes_carry && !gives_carry {
        let op = match (subtracts, ty == S32 && s.flag("sat")) {
            (false, false) => Binary::Add,
            (false, true) => Binary::SAddSat,
            (true, false) => Binary::Sub,
            (true, true) => Binary::SSubSat,
        };
        let result = s.b.binary(op, a, b);
        return s.write(0, result);
    }

    let b = if subtracts { s.b.not(b) } else { b };
    let carry = if takes_carry { s.carry() } else { s.b.bool(subtracts) };
    let carry = s.b.cast(Cast::ZExt, carry, s.b.ty(a));
    let partial = s.b.binary(Binary::Add, a, b);
    let sum = s.b.binary(Binary::Add, partial, carry);
    if gives_carry {
        let first = s.b.compare(Compare::ULt, partial, a);
        let second = s.b.compare(Compare::ULt, sum, partial);
        let either = s.b.binary(Binary::Or, first, second);
        s.set_carry(either);
    }
    s.write(0, sum)
}

pub fn multiply(s: &mut Step) -> Result<()> {
    let part = s.required(PARTS)?;
    let ty = s.ty(if part == Part::Whole { &[U16, U32, S16, S32] } else { INTEGERS })?;
    let (a, b) = read_two(s, ty)?;
    let product = match part {
        Part::Low => s.b.binary(Binary::Mul, a, b),
        Part::High if ty.bits() == 64 => overload(s, "mul_hi", ty, &[a, b], ty.ir()),
        Part::High => product_from(s, ty, a, b, ty.bits()),
        Part::Whole => whole_product(s, ty, a, b),
    };
    let result = match (part, ty.bits()) {
        (Part::Whole, 16) => U32,
        (Part::Whole, _) => U64,
        _ => ty,
    };
    write_product(s, result, product)
}

pub fn multiply_24(s: &mut Step) -> Result<()> {
    let (part, ty) = (s.required(HALVES)?, s.ty(WORDS)?);
    let (a, b) = read_two(s, ty)?;
    let [a, b] = [a, b].map(|word| field(s, word, 0, 24, ty));
    let product = match part {
        Part::Low => s.b.binary(Binary::Mul, a, b),
        _ => product_from(s, ty, a, b, 16),
    };
    write_product(s, ty, product)
}

fn whole_product(s: &mut Step, ty: Type, a: Value, b: Value) -> Value {
    let [a, b] = [a, b].map(|factor| resize(s, factor, ty, 2 * ty.bits()));
    s.b.binary(Binary::Mul, a, b)
}

/// The bits of the product from `start` up.
fn product_from(s: &mut Step, ty: Type, a: Value, b: Value, start: u32) -> Value {
    let whole = whole_product(s, ty, a, b);
    let shifted = s.b.binary_with(Binary::LShr, whole, start.into());
    resize(s, shifted, ty, ty.bits())
}

fn write_product(s: &mut Step, ty: Type, product: Value) -> Result<()> {
    if s.opcode().starts_with("mul") {
        return s.write(0, product);
    }
    let addend = s.read(3, ty)?;
    write_sum(s, ty, product, addend)
}

pub fn divide(s: &mut Step) -> Result<()> {
    let ty = s.ty(INTEGERS)?;
    let op = match s.opcode() {
        "div" => by_sign(ty, Binary::SDiv, Binary::UDiv),
        _ => by_sign(ty, Binary::SRem, Binary::URem),
    };
    let (a, b) = read_two(s, ty)?;
    let result = s.b.binary(op, a, b);
    s.write(0, result)
}

pub fn sign(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[S16, S32, S64])?;
    let (a, zero) = (s.read(1, ty)?, s.b.int(ty.ir(), 0));
    let result = match s.opcode() {
        "abs" => s.b.unary(Unary::Abs, a),
        _ => s.b.binary(Binary::Sub, zero, a),
    };
    s.write(0, result)
}

pub fn extremum(s: &mut Step) -> Result<()> {
    let ty = s.ty(INTEGERS)?;
    let op = match s.opcode() {
        "min" => by_sign(ty, Binary::SMin, Binary::UMin),
        _ => by_sign(ty, Binary::SMax, Binary::UMax),
    };
    let (a, b) = read_two(s, ty)?;
    let result = s.b.binary(op, a, b);
    s.write(0, result)
}

pub fn distance(s: &mut Step) -> Result<()> {
    let ty = s.ty(INTEGERS)?;
    let ((a, b), addend) = (read_two(s, ty)?, s.read(3, ty)?);
    let larger = s.b.binary(by_sign(ty, Binary::SMax, Binary::UMax), a, b);
    let smaller = s.b.binary(by_sign(ty, Binary::SMin, Binary::UMin), a, b);
    let distance = s.b.binary(Binary::Sub, larger, smaller);
    let sum = s.b.binary(Binary::Add, distance, addend);
    s.write(0, sum)
}

/// The second source always holds bytes. `dp2a` multiplies two of them by halves of the first.
pub fn dot_product(s: &mut Step) -> Result<()> {
    let (terms, first_byte) = match s.opcode() {
        "dp4a" => (4, 0),
        _ => (2, s.required(&[("lo", 0), ("hi", 2)])?),
    };
    let (a_ty, b_ty) = (s.ty(WORDS)?, s.ty(WORDS)?);
    let ((a, b), mut sum) = (read_two(s, B32)?, s.read(3, B32)?);
    for term in 0..terms {
        let a = field(s, a, term * 32 / terms, 32 / terms, a_ty);
        let b = field(s, b, (first_byte + term) * 8, 8, b_ty);
        let product = s.b.binary(Binary::Mul, a, b);
        sum = s.b.binary(Binary::Add, sum, product);
    }
    s.write(0, sum)
}
