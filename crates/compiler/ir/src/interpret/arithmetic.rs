//! What the operations that work lane by lane give for one lane, and when that is poison.

use std::cmp::Ordering;

use super::float;
use super::lane::{Lane, Noise};
use crate::integer::{self, signed, truncate};
use crate::{Binary, Cast, Compare, Flags, Ternary, Type, Unary};

/// One instruction's promises, and the types of its first operand and of its result.
#[derive(Clone, Copy)]
pub(super) struct Arithmetic {
    pub flags: Flags,
    pub from: Type,
    pub to: Type,
}

impl Arithmetic {
    pub fn unary(self, op: Unary, a: Lane, noise: &mut Noise) -> Lane {
        let (bits, width) = (a.bits, self.to.element_bits());
        let unused = 128 - width;
        let result = match op {
            Unary::Freeze => return Lane::of(if a.is_poison { noise.bits(width) } else { bits }),
            Unary::Abs => signed(bits, width).unsigned_abs(),
            Unary::CountOnes => bits.count_ones().into(),
            Unary::LeadingZeros => (bits.leading_zeros() - unused).into(),
            Unary::TrailingZeros => bits.trailing_zeros().min(width).into(),
            Unary::SwapBytes => bits.swap_bytes() >> unused,
            Unary::ReverseBits => bits.reverse_bits() >> unused,
            _ => float::unary(op, bits, width),
        };
        self.finish(result, &[a])
    }

    pub fn binary(self, op: Binary, a: Lane, b: Lane, noise: &mut Noise) -> Lane {
        let width = self.to.element_bits();
        if self.to.is_float() {
            return self.finish(float::binary(op, a.bits, b.bits, width), &[a, b]);
        }
        let result = match integer::binary(op, a.bits, b.bits, width) {
            Some(bits) => Lane::of(bits).poisoned_if(self.breaks_promise(op, a.bits, b.bits, bits)),
            None if matches!(op, Binary::Shl | Binary::LShr | Binary::AShr) => Lane::POISON,
            None => noise.lane(self.to),
        };
        result.poisoned_if(a.is_poison || b.is_poison)
    }

    fn breaks_promise(self, op: Binary, a: u128, b: u128, result: u128) -> bool {
        if self.flags == Flags::NONE {
            return false;
        }
        let [x, y, z] = [a, b, result].map(|bits| signed(bits, self.to.element_bits()));
        let (signed_fits, unsigned_fits) = match op {
            Binary::Add => (x.checked_add(y) == Some(z), a.checked_add(b) == Some(result)),
            Binary::Sub => (x.checked_sub(y) == Some(z), a >= b),
            Binary::Mul => (x.checked_mul(y) == Some(z), a.checked_mul(b) == Some(result)),
            Binary::Shl => (z >> b == x, result >> b == a),
            Binary::Or => return self.flags.contains(Flags::DISJOINT) && a & b != 0,
            _ => return false,
        };
        self.wraps(signed_fits, unsigned_fits)
    }

    fn wraps(self, signed_fits: bool, unsigned_fits: bool) -> bool {
        self.flags.contains(Flags::NO_SIGNED_WRAP) && !signed_fits
            || self.flags.contains(Flags::NO_UNSIGNED_WRAP) && !unsigned_fits
    }

    pub fn ternary(self, op: Ternary, operands: [Lane; 3], fuses: bool) -> Lane {
        let ([a, b, c], width) = (operands.map(|lane| lane.bits), self.to.element_bits());
        let shift = (c % u128::from(width)) as u32;
        let funnel = |left: u32| a.unbounded_shl(left) | b.unbounded_shr(width - left);
        let result = match op {
            Ternary::MulAdd if !fuses => {
                float::binary(Binary::FAdd, float::binary(Binary::FMul, a, b, width), c, width)
            }
            Ternary::Fma | Ternary::MulAdd => float::fused([a, b, c], width),
            Ternary::FunnelLeft => funnel(shift),
            Ternary::FunnelRight => funnel(width - shift),
        };
        self.finish(result, &operands)
    }

    pub fn compare(self, op: Compare, a: Lane, b: Lane) -> Lane {
        let width = self.from.element_bits();
        let holds = match op {
            Compare::Float { less, equal, greater, unordered } => {
                match float::widen(a.bits, width).partial_cmp(&float::widen(b.bits, width)) {
                    Some(Ordering::Less) => less,
                    Some(Ordering::Equal) => equal,
                    Some(Ordering::Greater) => greater,
                    None => unordered,
                }
            }
            _ => integer::compare(op, a.bits, b.bits, width) == Some(true),
        };
        self.finish(holds.into(), &[a, b])
    }

    pub fn cast(self, op: Cast, a: Lane) -> Lane {
        let (from, to) = (self.from.element_bits(), self.to.element_bits());
        let number = signed(a.bits, from);
        let breaks_sign = self.flags.contains(Flags::NON_NEGATIVE) && number < 0;
        let whole = || float::widen(a.bits, from).trunc();
        let limit = || f64::from(2).powi(to as i32);
        let (result, is_broken) = match op {
            Cast::Trunc => {
                (a.bits, self.wraps(signed(a.bits, to) == number, truncate(a.bits, to) == a.bits))
            }
            Cast::ZExt => (a.bits, breaks_sign),
            Cast::SExt => (number as u128, false),
            Cast::FTrunc | Cast::FExt => (float::round(float::widen(a.bits, from), to), false),
            Cast::FToS => {
                (whole() as i128 as u128, !(-limit() / 2.0..limit() / 2.0).contains(&whole()))
            }
            Cast::FToU => (whole() as u128, !(0.0..limit()).contains(&whole())),
            Cast::SToF => (float::from_integer(number.unsigned_abs(), number < 0, to), false),
            Cast::UToF => (float::from_integer(a.bits, false, to), breaks_sign),
            Cast::Bits | Cast::PtrToInt | Cast::IntToPtr | Cast::Space => (a.bits, false),
        };
        self.finish(result, &[a]).poisoned_if(is_broken)
    }

    /// `stays_inside` tells whether two addresses belong to one object.
    pub fn ptr_add(self, base: Lane, bytes: Lane, stays_inside: impl Fn(u64, u64) -> bool) -> Lane {
        let (address, wrapped) = (base.bits as u64).overflowing_add(bytes.bits as u64);
        let must_stay = self.flags.contains(Flags::IN_BOUNDS) && bytes.bits != 0;
        let is_broken =
            must_stay && !stays_inside(base.bits as u64, address) || self.wraps(true, !wrapped);
        self.finish(address.into(), &[base, bytes]).poisoned_if(is_broken)
    }

    pub fn select(self, condition: Lane, a: Lane, b: Lane) -> Lane {
        let chosen = if condition.bits != 0 { a } else { b };
        chosen.poisoned_if(condition.is_poison || self.is_excluded(chosen.bits, self.to))
    }

    fn finish(self, bits: u128, operands: &[Lane]) -> Lane {
        let spoils = |lane: &Lane| lane.is_poison || self.is_excluded(lane.bits, self.from);
        let result = Lane::of(truncate(bits, self.to.element_bits()));
        result.poisoned_if(operands.iter().any(spoils) || self.is_excluded(bits, self.to))
    }

    /// Whether the flags promise that no operand or result is this float.
    fn is_excluded(self, bits: u128, ty: Type) -> bool {
        let number = || float::widen(bits, ty.element_bits());
        ty.is_float()
            && (self.flags.contains(Flags::NO_NANS) && number().is_nan()
                || self.flags.contains(Flags::NO_INFINITIES) && number().is_infinite())
    }
}
