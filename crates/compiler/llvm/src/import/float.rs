//! Expands the floating-point intrinsics that the IR has no operation for. The expansions are
//! exact, so they take no fast-math flags.

use heddle_ir::{Binary, Cast, Compare, Scalar, Type, Unary, Value};

use super::function::Importer;
use super::integer::Sign;

#[derive(Clone, Copy)]
pub enum Extremum {
    Min,
    Max,
}

/// What an extremum gives if just one operand is a NaN.
#[derive(Clone, Copy)]
pub enum NanRule {
    Keep,
    Skip,
}

/// An IEEE 754 binary format.
#[derive(Clone, Copy)]
struct Format {
    fraction_bits: i64,
    /// Also the highest exponent.
    bias: i64,
}

impl Format {
    fn of(ty: Type) -> Self {
        match ty.scalar {
            Scalar::F16 => Self { fraction_bits: 10, bias: 15 },
            Scalar::F32 => Self { fraction_bits: 23, bias: 127 },
            _ => Self { fraction_bits: 52, bias: 1023 },
        }
    }

    fn lowest_exponent(self) -> i64 {
        1 - self.bias
    }

    /// The bits of a normal power of two, or of infinity if that is too large.
    fn power(self, exponent: i64) -> i64 {
        (exponent.min(self.bias + 1) + self.bias) << self.fraction_bits
    }

    fn infinity(self) -> i64 {
        self.power(self.bias + 1)
    }
}

impl Importer<'_, '_> {
    pub(super) fn power_of_two(&mut self, ty: Type, exponent: i64) -> Value {
        self.b.int(ty, Format::of(ty).power(exponent))
    }

    fn bits_of(&mut self, x: Value) -> Value {
        self.b.cast(Cast::Bits, x, self.bits_type(x))
    }

    fn magnitude_bits(&mut self, x: Value) -> Value {
        let magnitude = self.b.unary(Unary::FAbs, x);
        self.bits_of(magnitude)
    }

    /// Whether `start <= bits < end`.
    fn in_range(&mut self, bits: Value, start: i64, end: i64) -> Value {
        let distance = self.b.binary_with(Binary::Sub, bits, start);
        self.b.compare_with(Compare::ULt, distance, end.wrapping_sub(start))
    }

    /// `llvm.is.fpclass`. From the lowest bit, `classes` names signalling and quiet NaNs, and then
    /// the eight classes of numbers from negative infinity upwards.
    pub(super) fn in_classes(&mut self, x: Value, classes: u128) -> Value {
        let ty = self.b.ty(x);
        let format = Format::of(ty);
        let (normal, infinity) = (format.power(format.lowest_exponent()), format.infinity());
        let quiet = infinity | 1 << (format.fraction_bits - 1);
        let sign_bit = 1_i64 << (ty.element_bits() - 1);
        // Each class of magnitudes, with its bits in `classes` for the positive and the negative.
        let ranges = [
            (0, 1, [6, 5]),
            (1, normal, [7, 4]),
            (normal, infinity, [8, 3]),
            (infinity, infinity + 1, [9, 2]),
            (infinity + 1, quiet, [0, 0]),
            (quiet, sign_bit, [1, 1]),
        ];
        let mut wanted: Vec<(i64, i64, [bool; 2])> = Vec::new();
        for (start, end, bits) in ranges {
            let signs = bits.map(|bit| classes >> bit & 1 != 0);
            match wanted.last_mut() {
                Some(last) if last.2 == signs => last.1 = end,
                _ => wanted.push((start, end, signs)),
            }
        }
        let mut found = self.b.int(Type::BOOL.with_lanes(ty.lanes()), 0);
        for (start, end, signs) in wanted {
            let (bits, sign) = match signs {
                [false, false] => continue,
                [true, true] => (self.magnitude_bits(x), 0),
                [true, false] => (self.bits_of(x), 0),
                [false, true] => (self.bits_of(x), sign_bit),
            };
            let is_inside = self.in_range(bits, start.wrapping_add(sign), end.wrapping_add(sign));
            found = self.b.binary(Binary::Or, found, is_inside);
        }
        found
    }

    /// The extrema of IEEE 754-2019, for which -0 is less than +0.
    pub(super) fn extremum(&mut self, which: Extremum, nans: NanRule, a: Value, b: Value) -> Value {
        let (op, merge_signs) = match which {
            Extremum::Min => (Binary::FMin, Binary::Or),
            Extremum::Max => (Binary::FMax, Binary::And),
        };
        let [a_bits, b_bits] = [a, b].map(|x| self.bits_of(x));
        let tie = self.b.binary(merge_signs, a_bits, b_bits);
        let tie = self.b.cast(Cast::Bits, tie, self.b.ty(a));
        let (is_tie, winner) = (self.b.compare(Compare::float("="), a, b), self.b.binary(op, a, b));
        let number = self.b.select(is_tie, tie, winner);
        match nans {
            NanRule::Skip => number,
            NanRule::Keep => {
                let (has_nan, nan) =
                    (self.b.compare(Compare::UNORDERED, a, b), self.b.binary(Binary::FAdd, a, b));
                self.b.select(has_nan, nan, number)
            }
        }
    }

    /// Adding a whole half would round the number just below it up to one.
    pub(super) fn round_half_away(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        let almost_half = self.b.int(ty, Format::of(ty).power(-1) - 1);
        let outwards = self.b.binary(Binary::CopySign, almost_half, x);
        let moved = self.b.binary(Binary::FAdd, x, outwards);
        self.b.unary(Unary::RoundToZero, moved)
    }

    pub(super) fn saturating_conversion(&mut self, sign: Sign, x: Value, to: Type) -> Value {
        let ty = self.b.ty(x);
        let ceiling = self.power_of_two(ty, i64::from(to.element_bits()) - sign.pick(1, 0));
        let floor = match sign {
            Sign::Signed => self.b.unary(Unary::FNeg, ceiling),
            Sign::Unsigned => self.b.int(ty, 0),
        };
        let [lowest, highest] = self.limits(sign, to);
        let zero = self.b.int(to, 0);
        let mut result = self.b.cast(sign.pick(Cast::FToS, Cast::FToU), x, to);
        for (relation, bound, limit) in [
            (Compare::float(">="), ceiling, highest),
            (Compare::float("<="), floor, lowest),
            (Compare::UNORDERED, x, zero),
        ] {
            let applies = self.b.compare(relation, x, bound);
            result = self.b.select(applies, limit, result);
        }
        result
    }

    /// `x * 2^exponent`, rounded once.
    ///
    /// An exponent outside the normal range is applied in up to three steps. A step down stays a
    /// whole precision above the lowest exponent: if it rounds, the result is zero anyway.
    pub(super) fn scale(&mut self, mut x: Value, mut exponent: Value) -> Value {
        let ty = self.b.ty(x);
        if ty.scalar == Scalar::F16 {
            let wide = self.b.cast(Cast::FExt, x, Type::F32.with_lanes(ty.lanes()));
            let scaled = self.scale(wide, exponent);
            return self.b.cast(Cast::FTrunc, scaled, ty);
        }
        let format = Format::of(ty);
        let (lowest, highest) = (format.lowest_exponent(), format.bias);
        if self.b.ty(exponent).element_bits() < 32 {
            exponent = self.b.cast(Cast::SExt, exponent, Type::I32.with_lanes(ty.lanes()));
        }
        let steps = [highest, lowest + format.fraction_bits + 1, 0];
        let [up, down, none] = steps.map(|step| self.b.int(self.b.ty(exponent), step));
        for _ in 0..2 {
            let is_high = self.b.compare_with(Compare::SGt, exponent, highest);
            let is_low = self.b.compare_with(Compare::SLt, exponent, lowest);
            let step = self.b.select(is_low, down, none);
            let step = self.b.select(is_high, up, step);
            x = self.scale_once(x, step);
            exponent = self.b.binary(Binary::Sub, exponent, step);
        }
        let rest = self.b.binary_with(Binary::SMax, exponent, lowest);
        let rest = self.b.binary_with(Binary::SMin, rest, highest);
        self.scale_once(x, rest)
    }

    /// `x * 2^exponent`, for an exponent in the normal range.
    fn scale_once(&mut self, x: Value, exponent: Value) -> Value {
        if self.b.function.as_bits(exponent) == Some(0) {
            return x;
        }
        let ty = self.b.ty(x);
        let format = Format::of(ty);
        let biased = self.b.binary_with(Binary::Add, exponent, format.bias);
        let biased = self.b.resize(Cast::ZExt, biased, self.bits_type(x));
        let bits = self.b.binary_with(Binary::Shl, biased, format.fraction_bits);
        let factor = self.b.cast(Cast::Bits, bits, ty);
        self.b.binary(Binary::FMul, x, factor)
    }

    /// `llvm.frexp`: a fraction from a half up to one, and the exponent that goes with it.
    pub(super) fn split_exponent(&mut self, x: Value, exponent_type: Type) -> [Value; 2] {
        let ty = self.b.ty(x);
        let format = Format::of(ty);
        let magnitude = self.magnitude_bits(x);
        let is_subnormal = self.in_range(magnitude, 0, format.power(format.lowest_exponent()));
        let [lift, zero] =
            [format.fraction_bits, 0].map(|number| self.b.int(exponent_type, number));
        let lift = self.b.select(is_subnormal, lift, zero);
        let normal = self.scale_once(x, lift);

        let bits = self.bits_of(normal);
        let field = self.b.binary_with(Binary::And, bits, format.infinity());
        let rest = self.b.binary(Binary::Xor, bits, field);
        let fraction = self.b.binary_with(Binary::Or, rest, format.power(-1));
        let fraction = self.b.cast(Cast::Bits, fraction, ty);
        let biased = self.b.binary_with(Binary::LShr, field, format.fraction_bits);
        let biased = self.b.resize(Cast::ZExt, biased, exponent_type);
        let exponent = self.b.binary_with(Binary::Sub, biased, format.bias - 1);
        let exponent = self.b.binary(Binary::Sub, exponent, lift);

        let splits = self.in_range(magnitude, 1, format.infinity());
        [self.b.select(splits, fraction, x), self.b.select(splits, exponent, zero)]
    }
}
