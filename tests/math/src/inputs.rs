//! Arguments at the edges of a format, and seeded ones where functions change their method.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

use fastrand::Rng;
use rug::Float;
use rug::float::Constant;

use crate::Format;

/// The numbers `x`, `y` and `z`, and the integer `n`. A function uses those that it needs.
pub type Input = [f64; 4];

const INTEGERS: [i32; 14] =
    [0, 1, 2, 3, 7, 8, 9, -1, -2, -3, 200, (1 << 24) + 1, i32::MAX, i32::MIN];

/// Gives every pair of edge values, the hardest angles, then `count` seeded inputs.
pub fn inputs(format: Format, count: usize) -> Vec<Input> {
    let mut source = Source { format, random: Rng::with_seed(format.digits as u64) };
    let edges = edges(format);
    let mut inputs = Vec::new();
    for &x in &edges {
        for (i, &y) in edges.iter().enumerate() {
            let z = edges[source.random.usize(..edges.len())];
            inputs.push([x, y, z, INTEGERS[i % INTEGERS.len()].into()]);
        }
    }
    inputs.extend(angles_near_quarter_turns(format).map(|x| [x, x, x, 0.0]));
    inputs.extend((0..count).map(|_| source.input()));
    inputs
}

fn edges(format: Format) -> Vec<f64> {
    let epsilon = f64::from(1 - format.digits).exp2();
    let least = f64::from(format.least_place()).exp2();
    let largest = (2.0 - epsilon) * f64::from(format.max_exponent - 1).exp2();
    let small = [0.0, least, least / epsilon, 0.5 - epsilon / 4.0, 0.5, 1.0 - epsilon / 2.0];
    let large = [1.0, 1.0 + epsilon, 1.5, 2.0, 3.0, 1.0 / epsilon + 1.0, largest, f64::INFINITY];
    small.into_iter().chain(large).flat_map(|edge| [edge, -edge]).chain([f64::NAN]).collect()
}

/// For each power of two, the multiple of it that is hardest to reduce: the largest numerator that
/// fits the format, among the convergents of the continued fraction of a quarter turn.
fn angles_near_quarter_turns(format: Format) -> impl Iterator<Item = f64> {
    let precision = (format.max_exponent + 4 * format.digits) as u32;
    let quarter_turn = Float::with_val(precision, Constant::Pi) / 2u32;
    (1 - format.digits..=format.max_exponent - format.digits).map(move |place| {
        let mut rest = quarter_turn.clone() >> place;
        let (mut earlier, mut numerator) = (0.0, 1.0);
        loop {
            let (whole, fraction) = rest.trunc_fract(Float::new(precision));
            let next = whole.to_f64() * numerator + earlier;
            if next >= f64::from(format.digits).exp2() {
                return numerator * f64::from(place).exp2();
            }
            (earlier, numerator, rest) = (numerator, next, fraction.recip());
        }
    })
}

struct Source {
    format: Format,
    random: Rng,
}

impl Source {
    fn input(&mut self) -> Input {
        let x = self.number();
        // The power that takes `x` to somewhere in the format's range, or just beyond.
        let power = self.up_to(f64::from(2 - self.format.least_place())) / x.abs().log2();
        let y = match self.random.u8(..4) {
            0 => self.nudged(power),
            1 => self.rounded(power.round()),
            _ => self.number(),
        };
        let z = match self.random.u8(..3) {
            0 => self.nudged(-x * y),
            _ => self.number(),
        };
        let n = match self.random.u8(..3) {
            0 => power as i32,
            1 => self.up_to(f64::from(self.format.max_exponent) * 2.2) as i32,
            _ => self.random.i32(-12..=12),
        };
        [x, y, z, n.into()]
    }

    fn number(&mut self) -> f64 {
        let Format { digits, max_exponent, .. } = self.format;
        let significand = self.up_to(2.0);
        let mut power_of_two = |low, high| f64::from(self.random.i32(low..high)).exp2();
        let any_scale = power_of_two(self.format.least_place(), max_exponent);
        let (modest_scale, fine_scale) = (power_of_two(-12, 36), power_of_two(-digits, 0));
        let value = match self.random.u8(..10) {
            0 | 1 => significand * any_scale,
            2 => significand * modest_scale,
            3 => significand,
            4 => self.up_to(12.0),
            5 => self.up_to(f64::from(-self.format.least_place()) * 1.02),
            // Where reductions cancel, where exponentials overflow, and where a logarithm is small.
            6 => (significand * modest_scale).round() * FRAC_PI_2,
            7 => self.up_to(400.0).round() / 2.0,
            8 => f64::from(max_exponent).mul_add(LN_2, significand).copysign(self.up_to(1.0)),
            _ if self.random.bool() => 1.0 + significand * fine_scale,
            _ => FRAC_1_SQRT_2 + significand * fine_scale,
        };
        self.nudged(value)
    }

    fn up_to(&mut self, magnitude: f64) -> f64 {
        (self.random.f64() * 2.0 - 1.0) * magnitude
    }

    /// The nearest number of the format, or one of its neighbours.
    fn nudged(&mut self, value: f64) -> f64 {
        let unit = f64::from(self.format.last_place(&Float::with_val(53, value))).exp2();
        let steps = [-1.0, 0.0, 0.0, 1.0][self.random.usize(..4)];
        self.rounded(value + steps * unit)
    }

    fn rounded(&self, value: f64) -> f64 {
        self.format.round(&Float::with_val(53, value))
    }
}
