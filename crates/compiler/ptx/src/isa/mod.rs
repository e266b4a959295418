//! The instructions that only compute: arithmetic, logic, comparison and conversion.
//!
//! The common ones become plain operations of the IR. The others call the OpenCL C library, or its
//! additions for PTX in `builtins/cl/ptx`. No instruction changes the floating-point mode.
//! `tests/suite/recorded` holds a GPU's results for all of them.

mod bits;
mod compare;
mod convert;
mod float;
mod flushing;
mod integer;
mod real;
mod video;

use heddle_ir::{self as ir, Binary, Cast, Value};

pub use self::flushing::flushes_throughout;
use crate::error::Result;
use crate::step::{Lowering, Step};
use crate::types::Type::{self, *};

const BITS: &[Type] = &[B16, B32, B64];
const INTEGERS: &[Type] = &[U16, U32, U64, S16, S32, S64];
const WORDS: &[Type] = &[U32, S32];
const WORDS_AND_LONGS: &[Type] = &[U32, S32, U64, S64];

pub(crate) fn lowering(opcode: &str) -> Option<Lowering> {
    Some(match opcode {
        "add" | "sub" => |s| by_type(s, integer::add, float::arithmetic),
        "mul" | "mad" => |s| by_type(s, integer::multiply, float::arithmetic),
        "div" => |s| by_type(s, integer::divide, float::divide),
        "abs" | "neg" => |s| by_type(s, integer::sign, float::sign),
        "min" | "max" => |s| by_type(s, integer::extremum, float::extremum),

        "addc" | "subc" => integer::add,
        "madc" => integer::multiply,
        "mul24" | "mad24" => integer::multiply_24,
        "rem" => integer::divide,
        "sad" => integer::distance,
        "dp2a" | "dp4a" => integer::dot_product,

        "and" | "or" | "xor" => bits::logic,
        "not" => bits::not,
        "cnot" => bits::is_zero,
        "lop3" => bits::truth_table,
        "shl" | "shr" => bits::shift,
        "shf" => bits::funnel_shift,
        "popc" | "clz" => bits::count,
        "bfind" => bits::find_highest,
        "fns" => bits::find_nth,
        "brev" => bits::reverse,
        "bfe" => bits::extract,
        "bfi" => bits::insert,
        "szext" => bits::extend,
        "bmsk" => bits::mask,
        "prmt" => bits::permute,

        "fma" => float::arithmetic,
        "rcp" | "sqrt" => float::reciprocal_or_root,
        "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => float::approximate,
        "copysign" => float::copy_sign,

        "setp" => compare::set_predicate,
        "set" => compare::set,
        "selp" => compare::select,
        "slct" => compare::select_by_sign,
        "testp" => compare::classify,
        "cvt" => convert::convert,

        _ => return video::lowering(opcode),
    })
}

fn by_type(s: &mut Step, integer: Lowering, float: Lowering) -> Result<()> {
    if s.peek_ty().is_some_and(Type::is_float) { float(s) } else { integer(s) }
}

/// The first two sources.
fn read_two(s: &mut Step, ty: Type) -> Result<(Value, Value)> {
    Ok((s.read(1, ty)?, s.read(2, ty)?))
}

fn by_sign<T>(ty: Type, signed: T, unsigned: T) -> T {
    if ty.is_signed() { signed } else { unsigned }
}

/// Cuts an integer to `bits`, or extends it as the sign of `ty` says.
fn resize(s: &mut Step, value: Value, ty: Type, bits: u32) -> Value {
    s.b.resize(by_sign(ty, Cast::SExt, Cast::ZExt), value, ir::Type::int(bits))
}

/// The `bits` of `word` from `start` up, extended as the sign of `ty` says.
fn field(s: &mut Step, word: Value, start: u32, bits: u32, ty: Type) -> Value {
    let spare = s.b.ty(word).bits() - bits;
    let at_top = s.b.binary_with(Binary::Shl, word, (spare - start).into());
    s.b.binary_with(by_sign(ty, Binary::AShr, Binary::LShr), at_top, spare.into())
}

/// `word`, with its `bits` from `start` up replaced by the lowest of `value`.
fn with_field(s: &mut Step, word: Value, start: u32, bits: u32, value: Value) -> Value {
    let mask = ((1 << bits) - 1) << start;
    let moved = s.b.binary_with(Binary::Shl, value, start.into());
    let new = s.b.binary_with(Binary::And, moved, mask);
    let kept = s.b.binary_with(Binary::And, word, !mask);
    s.b.binary(Binary::Or, kept, new)
}

/// Limits a signed integer to what fewer `bits` can hold.
fn saturate(s: &mut Step, value: Value, bits: u32, is_signed: bool) -> Value {
    let high = i64::MAX >> (63 - bits + u32::from(is_signed));
    let raised = s.b.binary_with(Binary::SMax, value, if is_signed { !high } else { 0 });
    s.b.binary_with(Binary::SMin, raised, high)
}

/// Calls the overload of an OpenCL C function whose parameters are all of `ty`.
fn overload(s: &mut Step, name: &str, ty: Type, args: &[Value], result: ir::Type) -> Value {
    let code = match ty {
        S32 => "i",
        U32 => "j",
        S64 => "l",
        U64 => "m",
        F32 => "f",
        F64 => "d",
        _ => unreachable!("narrow types are widened first"),
    };
    s.builtin(&format!("_Z{}{name}{}", name.len(), code.repeat(args.len())), args, result)
}
