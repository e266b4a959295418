//! Logic, shifts, and work on single bits and fields.

use heddle_ir::{self as ir, Binary, Cast, Compare, Op, Ternary, Unary, Value};

use super::{BITS, INTEGERS, WORDS, WORDS_AND_LONGS, read_two, resize};
use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

const LOGICAL: &[Type] = &[Pred, B16, B32, B64];

/// Whether a count past 31 starts again from 0.
const WRAPS: &[(&str, bool)] = &[("wrap", true), ("clamp", false)];

/// The controls that each mode of `prmt` stands for, from the last to the first of its four.
const PERMUTATIONS: &[(&str, i64)] = &[
    ("f4e", 0x6543_5432_4321_3210),
    ("b4e", 0x0123_7012_6701_5670),
    ("rc8", 0x3333_2222_1111_0000),
    ("ecl", 0x3333_3222_3211_3210),
    ("ecr", 0x3210_2210_1110_0000),
    ("rc16", 0x3232_1010_3232_1010),
];

pub fn logic(s: &mut Step) -> Result<()> {
    let op = match s.opcode() {
        "and" => Binary::And,
        "or" => Binary::Or,
        _ => Binary::Xor,
    };
    let ty = s.ty(LOGICAL)?;
    let (a, b) = read_two(s, ty)?;
    let result = s.b.binary(op, a, b);
    s.write(0, result)
}

pub fn not(s: &mut Step) -> Result<()> {
    let ty = s.ty(LOGICAL)?;
    let a = s.read(1, ty)?;
    let result = s.b.not(a);
    s.write(0, result)
}

pub fn is_zero(s: &mut Step) -> Result<()> {
    let ty = s.ty(BITS)?;
    let a = s.read(1, ty)?;
    let is_zero = s.b.compare_with(Compare::Eq, a, 0);
    let result = s.b.cast(Cast::ZExt, is_zero, ty.ir());
    s.write(0, result)
}

pub fn truth_table(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[B32])?;
    let (inputs, table) = ([s.read(1, ty)?, s.read(2, ty)?, s.read(3, ty)?], s.read(4, ty)?);
    let table =
        s.b.function.as_bits(table).ok_or_else(|| s.invalid("the table must be a number"))?;
    let result = look_up(s, table, &inputs);
    if let Some(op) = s.choice(&[("and", Binary::And), ("or", Binary::Or)]) {
        let (is_set, other) = (s.b.compare_with(Compare::Ne, result, 0), s.read(5, Pred)?);
        let joined = s.b.binary(op, is_set, other);
        s.write_second(0, joined)?;
    }
    s.write(0, result)
}

/// The first input chooses between the halves of the table.
fn look_up(s: &mut Step, table: u128, inputs: &[Value]) -> Value {
    let Some((&first, rest)) = inputs.split_first() else {
        return s.b.int(ir::Type::I32, -i64::from(table & 1 == 1));
    };
    let when_clear = look_up(s, table, rest);
    let difference = look_up(s, table ^ (table >> (1 << rest.len())), rest);
    let change = s.b.binary(Binary::And, first, difference);
    s.b.binary(Binary::Xor, when_clear, change)
}

pub fn shift(s: &mut Step) -> Result<()> {
    let is_left = s.opcode() == "shl";
    let ty = if is_left { s.ty(BITS)? } else { s.ty(&[BITS, INTEGERS].concat())? };
    let (a, count) = (s.read(1, ty)?, s.read(2, U32)?);
    let last = i64::from(ty.bits()) - 1;
    let result = if ty.is_signed() {
        let count = s.b.binary_with(Binary::UMin, count, last);
        let count = resize(s, count, U32, ty.bits());
        s.b.binary(Binary::AShr, a, count)
    } else {
        let fits = s.b.compare_with(Compare::ULe, count, last);
        let (count, zero) = (resize(s, count, U32, ty.bits()), s.b.int(ty.ir(), 0));
        let shifted = s.b.binary(if is_left { Binary::Shl } else { Binary::LShr }, a, count);
        s.b.select(fits, shifted, zero)
    };
    s.write(0, result)
}

pub fn funnel_shift(s: &mut Step) -> Result<()> {
    let op = s.required(&[("l", Ternary::FunnelLeft), ("r", Ternary::FunnelRight)])?;
    let (wraps, ty) = (s.required(WRAPS)?, s.ty(&[B32])?);
    let ((low, high), count) = (read_two(s, ty)?, s.read(3, U32)?);
    let mut result = s.b.value(Op::Ternary(op), &[high, low, count], ty.ir());
    if !wraps {
        let fits = s.b.compare_with(Compare::ULt, count, 32);
        result = s.b.select(fits, result, if op == Ternary::FunnelLeft { low } else { high });
    }
    s.write(0, result)
}

pub fn count(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[B32, B64])?;
    let a = s.read(1, ty)?;
    let op = if s.opcode() == "popc" { Unary::CountOnes } else { Unary::LeadingZeros };
    let count = s.b.unary(op, a);
    let count = resize(s, count, ty, 32);
    s.write(0, count)
}

/// Finds the highest bit that differs from the sign.
pub fn find_highest(s: &mut Step) -> Result<()> {
    let ty = s.ty(WORDS_AND_LONGS)?;
    let (mut a, last) = (s.read(1, ty)?, i64::from(ty.bits()) - 1);
    if ty.is_signed() {
        let sign = s.b.binary_with(Binary::AShr, a, last);
        a = s.b.binary(Binary::Xor, a, sign);
    }
    let zeros = s.b.unary(Unary::LeadingZeros, a);
    let zeros = resize(s, zeros, U32, 32);
    let result = if s.flag("shiftamt") {
        let (is_found, none) = (s.b.compare_with(Compare::Ne, a, 0), s.b.int(ir::Type::I32, -1));
        s.b.select(is_found, zeros, none)
    } else {
        let last = s.b.int(ir::Type::I32, last);
        s.b.binary(Binary::Sub, last, zeros)
    };
    s.write(0, result)
}

pub fn reverse(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[B32, B64])?;
    let a = s.read(1, ty)?;
    let result = s.b.unary(Unary::ReverseBits, a);
    s.write(0, result)
}

pub fn find_nth(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[B32])?;
    let args = [s.read(1, ty)?, s.read(2, U32)?, s.read(3, S32)?];
    write_call(s, "__ptx_fns", &args)
}

pub fn extract(s: &mut Step) -> Result<()> {
    let ty = s.ty(WORDS_AND_LONGS)?;
    let args = [s.read(1, ty)?, s.read(2, U32)?, s.read(3, U32)?];
    write_call(s, &symbol(s, ty), &args)
}

pub fn insert(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[B32, B64])?;
    let args = [s.read(1, ty)?, s.read(2, ty)?, s.read(3, U32)?, s.read(4, U32)?];
    write_call(s, &symbol(s, ty), &args)
}

pub fn extend(s: &mut Step) -> Result<()> {
    let (wraps, ty) = (s.required(WRAPS)?, s.ty(WORDS)?);
    let args = [s.read(1, ty)?, read_count(s, 2, wraps)?];
    write_call(s, &symbol(s, ty), &args)
}

pub fn mask(s: &mut Step) -> Result<()> {
    let (wraps, _) = (s.required(WRAPS)?, s.ty(&[B32])?);
    let args = [read_count(s, 1, wraps)?, read_count(s, 2, wraps)?];
    write_call(s, "__ptx_bmsk", &args)
}

pub fn permute(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[B32])?;
    let ((low, high), mut control) = (read_two(s, ty)?, s.read(3, ty)?);
    if let Some(controls) = s.choice(PERMUTATIONS) {
        let choice = s.b.binary_with(Binary::And, control, 3);
        let start = s.b.binary_with(Binary::Mul, choice, 16);
        let (controls, start) = (s.b.int(ir::Type::I64, controls), resize(s, start, U32, 64));
        let chosen = s.b.binary(Binary::LShr, controls, start);
        control = resize(s, chosen, U64, 32);
    }
    write_call(s, "__ptx_prmt", &[low, high, control])
}

fn read_count(s: &mut Step, index: usize, wraps: bool) -> Result<Value> {
    let count = s.read(index, U32)?;
    Ok(if wraps { s.b.binary_with(Binary::And, count, 31) } else { count })
}

fn symbol(s: &Step, ty: Type) -> String {
    format!("__ptx_{}{ty}", s.opcode()).replace('.', "_")
}

/// The result has the type of the first argument.
fn write_call(s: &mut Step, symbol: &str, args: &[Value]) -> Result<()> {
    let result = s.builtin(symbol, args, s.b.ty(args[0]));
    s.write(0, result)
}
