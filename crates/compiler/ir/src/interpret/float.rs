//! Floating-point arithmetic on the bits of one lane.
//!
//! A double holds narrower floats exactly, and has enough further bits that rounding a sum, product,
//! quotient or root to it first changes nothing.

use half::f16;

use crate::{Binary, Unary};

pub(super) fn widen(bits: u128, width: u32) -> f64 {
    match width {
        16 => f16::from_bits(bits as u16).into(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    }
}

pub(super) fn round(number: f64, width: u32) -> u128 {
    match width {
        16 => f16::from_f32(round_to_odd(number)).to_bits().into(),
        32 => (number as f32).to_bits().into(),
        _ => number.to_bits().into(),
    }
}

/// Keeps a trace of what it drops in the last bit, so that a second rounding is still right.
fn round_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    match f64::from(nearest).partial_cmp(&number) {
        _ if nearest.to_bits() & 1 == 1 => nearest,
        Some(std::cmp::Ordering::Less) => nearest.next_up(),
        Some(std::cmp::Ordering::Greater) => nearest.next_down(),
        _ => nearest,
    }
}

pub(super) fn from_integer(magnitude: u128, is_negative: bool, width: u32) -> u128 {
    let bits = match width {
        32 => (magnitude as f32).to_bits().into(),
        _ => round(magnitude as f64, width),
    };
    bits | u128::from(is_negative) << (width - 1)
}

pub(super) fn unary(op: Unary, bits: u128, width: u32) -> u128 {
    let (number, sign) = (widen(bits, width), 1 << (width - 1));
    let result = match op {
        Unary::FNeg => return bits ^ sign,
        Unary::FAbs => return bits & !sign,
        Unary::Sqrt => number.sqrt(),
        Unary::EstimateRsqrt => number.sqrt().recip(),
        Unary::Floor => number.floor(),
        Unary::Ceil => number.ceil(),
        Unary::RoundToZero => number.trunc(),
        Unary::RoundToEven => number.round_ties_even(),
        _ => unreachable!("{op:?} does not take floats"),
    };
    round(result, width)
}

pub(super) fn binary(op: Binary, a: u128, b: u128, width: u32) -> u128 {
    let (x, y, sign) = (widen(a, width), widen(b, width), 1 << (width - 1));
    let result = match op {
        Binary::CopySign => return a & !sign | b & sign,
        Binary::FAdd => x + y,
        Binary::FSub => x - y,
        Binary::FMul => x * y,
        Binary::FDiv => x / y,
        // Of two zeros, native code gives the second.
        Binary::FMin => return if x < y || y.is_nan() { a } else { b },
        Binary::FMax => return if x > y || y.is_nan() { a } else { b },
        _ => unreachable!("{op:?} does not take floats"),
    };
    round(result, width)
}

pub(super) fn fused(operands: [u128; 3], width: u32) -> u128 {
    let [a, b, c] = operands.map(|bits| widen(bits, width));
    match width {
        32 => (a as f32).mul_add(b as f32, c as f32).to_bits().into(),
        _ => round(a.mul_add(b, c), width),
    }
}
