//! The three floating-point formats, and errors in units of their last place.

use rug::Float;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    /// Significant bits.
    pub digits: i32,
    /// Every finite number is below two to this power.
    pub max_exponent: i32,
}

impl Format {
    pub const HALF: Self = Self { name: "half", digits: 11, max_exponent: 16 };
    pub const FLOAT: Self = Self { name: "float", digits: 24, max_exponent: 128 };
    pub const DOUBLE: Self = Self { name: "double", digits: 53, max_exponent: 1024 };
    pub const ALL: [Self; 3] = [Self::HALF, Self::FLOAT, Self::DOUBLE];

    /// The power of two that is the least subnormal number.
    pub fn least_place(self) -> i32 {
        3 - self.max_exponent - self.digits
    }

    /// The power of two that is a unit in the last place of `value`.
    pub fn last_place(self, value: &Float) -> i32 {
        let place = value.get_exp().map(|exponent| exponent - self.digits);
        place.unwrap_or(i32::MIN).max(self.least_place())
    }

    /// To nearest, with ties to even.
    pub fn round(self, value: &Float) -> f64 {
        let place = self.last_place(value);
        let rounded = (value.clone() >> place).round_even() << place;
        let overflows = rounded.get_exp().is_some_and(|exponent| exponent > self.max_exponent);
        if overflows { f64::INFINITY.copysign(rounded.to_f64()) } else { rounded.to_f64() }
    }

    /// In units in the last place. As the specification allows, an infinity counts as the number
    /// that would follow the largest.
    pub fn error(self, result: f64, exact: &Float) -> f64 {
        if result.is_nan() || exact.is_nan() {
            return if result.is_nan() == exact.is_nan() { 0.0 } else { f64::INFINITY };
        }
        let limit = Float::with_val(2, 1) << self.max_exponent;
        let [result, exact] = [Float::with_val(exact.prec(), result), exact.clone()]
            .map(|value| value.clamp(&*limit.as_neg(), &limit));
        let place = self.last_place(&exact).min(self.max_exponent - self.digits);
        ((result - exact).abs() >> place).to_f64()
    }
}
