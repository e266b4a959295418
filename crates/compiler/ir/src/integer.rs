//! Integer arithmetic on up to 128 bits, for folding and for the interpreter.
//!
//! A value of `width` bits is held in the low bits of a `u128`, with zeros above.

use crate::{Binary, Compare};

pub fn truncate(bits: u128, width: u32) -> u128 {
    if width >= 128 { bits } else { bits & ((1 << width) - 1) }
}

pub fn signed(bits: u128, width: u32) -> i128 {
    let unused = 128_u32.saturating_sub(width);
    (bits << unused) as i128 >> unused
}

/// `None` where the result is arbitrary, and for operations on floats.
pub fn binary(op: Binary, a: u128, b: u128, width: u32) -> Option<u128> {
    let (signed_a, signed_b) = (signed(a, width), signed(b, width));
    let all_ones = truncate(u128::MAX, width);
    let highest = (all_ones >> 1) as i128;
    let saturate = |exact: i128| exact.clamp(-highest - 1, highest) as u128;
    let shift = u32::try_from(b).ok().filter(|&amount| amount < width);
    let quotient = || signed_a.checked_div(signed_b).filter(|&exact| exact <= highest);
    let result = match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::SDiv => quotient()? as u128,
        Binary::UDiv => a.checked_div(b)?,
        Binary::SRem => (signed_a - quotient()? * signed_b) as u128,
        Binary::URem => a.checked_rem(b)?,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << shift?,
        Binary::LShr => a >> shift?,
        Binary::AShr => (signed_a >> shift?) as u128,
        Binary::SMin => signed_a.min(signed_b) as u128,
        Binary::SMax => signed_a.max(signed_b) as u128,
        Binary::UMin => a.min(b),
        Binary::UMax => a.max(b),
        Binary::SAddSat => saturate(signed_a.saturating_add(signed_b)),
        Binary::UAddSat => a.saturating_add(b).min(all_ones),
        Binary::SSubSat => saturate(signed_a.saturating_sub(signed_b)),
        Binary::USubSat => a.saturating_sub(b),
        Binary::FAdd
        | Binary::FSub
        | Binary::FMul
        | Binary::FDiv
        | Binary::FMin
        | Binary::FMax
        | Binary::CopySign => return None,
    };
    Some(truncate(result, width))
}

/// `None` for comparisons of floats.
pub fn compare(op: Compare, a: u128, b: u128, width: u32) -> Option<bool> {
    let (signed_a, signed_b) = (signed(a, width), signed(b, width));
    Some(match op {
        Compare::Eq => a == b,
        Compare::Ne => a != b,
        Compare::SLt => signed_a < signed_b,
        Compare::SLe => signed_a <= signed_b,
        Compare::SGt => signed_a > signed_b,
        Compare::SGe => signed_a >= signed_b,
        Compare::ULt => a < b,
        Compare::ULe => a <= b,
        Compare::UGt => a > b,
        Compare::UGe => a >= b,
        Compare::Float { .. } => return None,
    })
}
