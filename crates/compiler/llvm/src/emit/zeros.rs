//! Counts the zeros at either end of 32-bit lanes, as the exponent of a conversion to float.
//!
//! Without an instruction for it, LLVM would look up each half byte in a table.

use crate::handle::{Builder, Opcode::*, Value};

const BIAS: i64 = 127;

pub(super) fn leading<'m>(b: &Builder<'m>, lanes: Value<'m>) -> Value<'m> {
    let ty = lanes.ty();
    // A zero a little below the highest one keeps the conversion from rounding up past it.
    let gaps = b.binary(LLVMXor, b.binary(LLVMLShr, lanes, ty.int(8)), ty.int(-1));
    let exponent = sign_and_exponent(b, b.binary(LLVMAnd, lanes, gaps));
    let count = b.binary(LLVMSub, ty.int(BIAS + 31), exponent);
    b.apply("smin", &[b.apply("smax", &[count, ty.zero()]), ty.int(32)])
}

pub(super) fn trailing<'m>(b: &Builder<'m>, lanes: Value<'m>) -> Value<'m> {
    let ty = lanes.ty();
    let lowest = b.binary(LLVMAnd, lanes, b.binary(LLVMSub, ty.zero(), lanes));
    let exponent = b.binary(LLVMAnd, sign_and_exponent(b, lowest), ty.int(0xff));
    b.apply("umin", &[b.binary(LLVMSub, exponent, ty.int(BIAS)), ty.int(32)])
}

fn sign_and_exponent<'m>(b: &Builder<'m>, lanes: Value<'m>) -> Value<'m> {
    let ty = lanes.ty();
    let float = b.cast(LLVMSIToFP, lanes, b.unit.float(32).with_lanes(ty.lanes()));
    b.binary(LLVMLShr, b.cast(LLVMBitCast, float, ty), ty.int(23))
}
