//! Converts floats to integers so that one out of range gives the same value at every width.
//!
//! Only the signed conversions to 32 and 64 bits are single instructions that all agree. LLVM builds
//! the others in one way for scalars and in another for vectors.

use crate::handle::{Builder, FloatPredicate::LLVMRealOGE, Opcode::*, Type, Value};

pub(super) fn to_integer<'m>(
    b: &Builder<'m>,
    float: Value<'m>,
    to: Type<'m>,
    is_signed: bool,
) -> Value<'m> {
    let bits = to.element_bits().expect("it is an integer");
    if bits < 32 {
        let wide = b.freeze(b.cast(LLVMFPToSI, float, to.with_int_bits(32)));
        return b.cast(LLVMTrunc, wide, to);
    }
    if is_signed || float.ty().element_bits() == Some(16) {
        return b.cast(LLVMFPToSI, float, to);
    }
    let top_bit = b.binary(LLVMShl, to.int(1), to.int(i64::from(bits) - 1));
    let half_range = b.cast(LLVMUIToFP, top_bit, float.ty());
    let is_high = b.compare_floats(LLVMRealOGE, float, half_range);
    let rest = b.binary(LLVMFSub, float, b.select(is_high, half_range, float.ty().zero()));
    b.binary(LLVMXor, b.cast(LLVMFPToSI, rest, to), b.select(is_high, top_bit, to.zero()))
}
