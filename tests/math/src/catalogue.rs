//! Every math builtin, with the specification's error bounds and its exact value.

use std::cmp::Ordering;

use rug::Float;
use rug::ops::Pow;

use crate::{Format, Input};

/// An OpenCL C expression of `x`, `y`, `z` and `n`. Second results go to `w`, or to the integer `k`.
pub struct Case {
    pub expression: &'static str,
    pub bound: Bound,
    value: fn(Exact) -> Float,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    CorrectlyRounded,
    /// Units in the last place for `half`, and for `float` and `double`.
    Ulp(f64, f64),
    /// The `half_` and `native_` forms, which exist only for `float`.
    Relaxed,
}

/// The arguments, with enough precision for the result.
pub struct Exact {
    x: Float,
    y: Float,
    z: Float,
    n: i32,
    format: Format,
}

impl Case {
    /// In units in the last place, or `None` if the builtin does not exist for the format.
    pub fn limit(&self, format: Format) -> Option<f64> {
        match self.bound {
            CorrectlyRounded => Some(0.5),
            Ulp(half, other) => Some(if format == Format::HALF { half } else { other }),
            Relaxed => (format == Format::FLOAT).then_some(8192.0),
        }
    }

    pub fn exact(&self, [x, y, z, n]: Input, format: Format) -> Float {
        // A product and an addend can lie as far apart as three times the range of exponents.
        let is_exact = self.bound == CorrectlyRounded;
        let precision = if is_exact { -4 * format.least_place() } else { format.digits + 64 };
        let [x, y, z] = [x, y, z].map(|value| Float::with_val(precision as u32, value));
        (self.value)(Exact { x, y, z, n: n as i32, format })
    }
}

use Bound::{CorrectlyRounded, Relaxed, Ulp};

const fn case(expression: &'static str, bound: Bound, value: fn(Exact) -> Float) -> Case {
    Case { expression, bound, value }
}

pub const CASES: &[Case] = &[
    case("exp(x)", Ulp(2.0, 3.0), |a| a.x.exp()),
    case("exp2(x)", Ulp(2.0, 3.0), |a| a.x.exp2()),
    case("exp10(x)", Ulp(2.0, 3.0), |a| a.x.exp10()),
    case("expm1(x)", Ulp(2.0, 3.0), |a| a.x.exp_m1()),
    case("sinh(x)", Ulp(2.0, 4.0), |a| a.x.sinh()),
    case("cosh(x)", Ulp(2.0, 4.0), |a| a.x.cosh()),
    case("tanh(x)", Ulp(2.0, 5.0), |a| a.x.tanh()),
    case("log(x)", Ulp(2.0, 3.0), |a| a.x.ln()),
    case("log2(x)", Ulp(2.0, 3.0), |a| a.x.log2()),
    case("log10(x)", Ulp(2.0, 3.0), |a| a.x.log10()),
    case("log1p(x)", Ulp(2.0, 2.0), |a| a.x.ln_1p()),
    case("asinh(x)", Ulp(2.0, 4.0), |a| a.x.asinh()),
    case("acosh(x)", Ulp(2.0, 4.0), |a| a.x.acosh()),
    case("atanh(x)", Ulp(2.0, 5.0), |a| a.x.atanh()),
    case("pow(x, y)", Ulp(4.0, 16.0), |a| a.x.pow(a.y)),
    case("pown(x, n)", Ulp(4.0, 16.0), |a| a.x.pow(a.n)),
    case("powr(x, y)", Ulp(4.0, 16.0), powr),
    case("rootn(x, n)", Ulp(4.0, 16.0), |a| a.x.root_i(a.n)),
    case("sqrt(x)", CorrectlyRounded, |a| a.x.sqrt()),
    case("rsqrt(x)", Ulp(1.0, 2.0), |a| a.x.sqrt().recip()),
    case("cbrt(x)", Ulp(2.0, 2.0), |a| a.x.cbrt()),
    case("hypot(x, y)", Ulp(2.0, 4.0), |a| a.x.hypot(&a.y)),
    case("sin(x)", Ulp(2.0, 4.0), |a| a.x.sin()),
    case("cos(x)", Ulp(2.0, 4.0), |a| a.x.cos()),
    case("sincos(x, &w)", Ulp(2.0, 4.0), |a| a.x.sin()),
    case("(sincos(x, &w), w)", Ulp(2.0, 4.0), |a| a.x.cos()),
    case("tan(x)", Ulp(2.5, 5.0), |a| a.x.tan()),
    case("sinpi(x)", Ulp(2.0, 4.0), |a| a.x.sin_pi()),
    case("cospi(x)", Ulp(2.0, 4.0), |a| a.x.cos_pi()),
    case("tanpi(x)", Ulp(2.0, 6.0), |a| a.x.tan_pi()),
    case("asin(x)", Ulp(2.0, 4.0), |a| a.x.asin()),
    case("acos(x)", Ulp(2.0, 4.0), |a| a.x.acos()),
    case("atan(x)", Ulp(2.0, 5.0), |a| a.x.atan()),
    case("atan2(x, y)", Ulp(2.0, 6.0), |a| a.x.atan2(&a.y)),
    case("asinpi(x)", Ulp(2.0, 5.0), |a| a.x.asin_pi()),
    case("acospi(x)", Ulp(2.0, 5.0), |a| a.x.acos_pi()),
    case("atanpi(x)", Ulp(2.0, 5.0), |a| a.x.atan_pi()),
    case("atan2pi(x, y)", Ulp(2.0, 6.0), |a| a.x.atan2_pi(&a.y)),
    case("erf(x)", Ulp(4.0, 16.0), |a| a.x.erf()),
    case("erfc(x)", Ulp(4.0, 16.0), |a| a.x.erfc()),
    case("tgamma(x)", Ulp(4.0, 16.0), |a| a.x.gamma()),
    // The specification sets no bound. Near the zeros below -2, only the absolute error is small.
    case("lgamma(fabs(x))", Ulp(4.0, 16.0), |a| a.x.abs().ln_gamma()),
    case("fabs(lgamma_r(x, &k)) + 8", Ulp(4.0, 16.0), |a| a.x.ln_abs_gamma().0.abs() + 8),
    case("(lgamma_r(fmin(x, 1), &k), k)", Ulp(0.0, 0.0), sign_of_gamma),
    case("ceil(x)", CorrectlyRounded, |a| a.x.ceil()),
    case("floor(x)", CorrectlyRounded, |a| a.x.floor()),
    case("rint(x)", CorrectlyRounded, |a| a.x.round_even()),
    case("round(x)", CorrectlyRounded, |a| a.x.round()),
    case("trunc(x)", CorrectlyRounded, |a| a.x.trunc()),
    case("fract(x, &w)", CorrectlyRounded, fract),
    case("(fract(x, &w), w)", CorrectlyRounded, |a| a.x.floor()),
    case("modf(x, &w)", CorrectlyRounded, |a| a.x.fract()),
    case("(modf(x, &w), w)", CorrectlyRounded, |a| a.x.trunc()),
    case("fabs(x)", CorrectlyRounded, |a| a.x.abs()),
    case("copysign(x, fmin(y, 1))", CorrectlyRounded, |a| a.x.copysign(&a.y.min(&exactly(1)))),
    case("fdim(x, y)", CorrectlyRounded, |a| a.x.positive_diff(&a.y)),
    // Either zero may be chosen; adding one makes it positive.
    case("fmax(x, y) + 0", CorrectlyRounded, |a| a.x.max(&a.y) + exactly(0)),
    case("fmin(x, y) + 0", CorrectlyRounded, |a| a.x.min(&a.y) + exactly(0)),
    case("maxmag(x, y) + 0", CorrectlyRounded, |a| by_magnitude(a, Ordering::Greater, Float::max)),
    case("minmag(x, y) + 0", CorrectlyRounded, |a| by_magnitude(a, Ordering::Less, Float::min)),
    case("frexp(x, &k)", CorrectlyRounded, |a| a.x.clone() >> a.x.get_exp().unwrap_or(0)),
    case("(frexp(x, &k), k)", CorrectlyRounded, |a| exactly(a.x.get_exp().unwrap_or(0))),
    case("ldexp(x, n)", CorrectlyRounded, |a| a.x << a.n.clamp(-9999, 9999)),
    case("logb(x)", CorrectlyRounded, logb),
    case("clamp(ilogb(x), -2000, 2000)", CorrectlyRounded, clamped_ilogb),
    case("nextafter(x, y)", CorrectlyRounded, next_after),
    case("nan(AS_UNSIGNED(x))", CorrectlyRounded, |_| exactly(f64::NAN)),
    case("fmod(x, y)", CorrectlyRounded, |a| a.x % a.y),
    case("remainder(x, y)", CorrectlyRounded, |a| a.x.remainder(&a.y)),
    case("remquo(x, y, &k)", CorrectlyRounded, |a| a.x.remainder(&a.y)),
    case("(remquo(x, y, &k), k)", CorrectlyRounded, low_quotient),
    case("fma(x, y, z)", CorrectlyRounded, |a| a.x * a.y + a.z),
    // With an exact product, fusing makes no difference.
    case("mad(x, -1, z)", CorrectlyRounded, |a| -a.x + a.z),
    case("half_exp(x)", Relaxed, |a| a.x.exp()),
    case("half_exp2(x)", Relaxed, |a| a.x.exp2()),
    case("half_exp10(x)", Relaxed, |a| a.x.exp10()),
    case("half_log(x)", Relaxed, |a| a.x.ln()),
    case("half_log2(x)", Relaxed, |a| a.x.log2()),
    case("half_log10(x)", Relaxed, |a| a.x.log10()),
    case("half_powr(x, y)", Relaxed, powr),
    case("half_sqrt(x)", Relaxed, |a| a.x.sqrt()),
    case("half_rsqrt(x)", Relaxed, |a| a.x.sqrt().recip()),
    case("half_recip(x)", Relaxed, |a| a.x.recip()),
    case("half_divide(x, y)", Relaxed, |a| a.x / a.y),
    case("half_sin(fmod(x, 65536))", Relaxed, |a| (a.x % 65536u32).sin()),
    case("half_cos(fmod(x, 65536))", Relaxed, |a| (a.x % 65536u32).cos()),
    case("half_tan(x)", Relaxed, |a| a.x.tan()),
];

fn exactly(value: impl Into<f64>) -> Float {
    Float::with_val(53, value.into())
}

/// Has exactly the special cases of its definition.
fn powr(a: Exact) -> Float {
    (a.x.ln() * a.y).exp()
}

fn sign_of_gamma(a: Exact) -> Float {
    let x = a.x.min(&exactly(1));
    let is_pole = x <= 0 && (x.is_integer() || x.is_infinite());
    exactly(if is_pole { 0 } else { x.ln_abs_gamma().1 as i32 })
}

fn fract(a: Exact) -> Float {
    if a.x.is_zero() || a.x.is_infinite() {
        return exactly(0).copysign(&a.x);
    }
    let below_one = 1 - (exactly(1) >> a.format.digits);
    (a.x.clone() - a.x.floor()).clamp(&0, &below_one)
}

fn by_magnitude(a: Exact, wanted: Ordering, otherwise: fn(Float, &Float) -> Float) -> Float {
    let chosen = match a.x.cmp_abs(&a.y) {
        None | Some(Ordering::Equal) => otherwise(a.x, &a.y),
        Some(order) if order == wanted => a.x,
        Some(_) => a.y,
    };
    chosen + exactly(0)
}

fn logb(a: Exact) -> Float {
    a.x.get_exp().map_or_else(|| a.x.abs().log2(), |exponent| exactly(exponent - 1))
}

/// For a NaN, `ilogb` gives the largest integer.
fn clamped_ilogb(a: Exact) -> Float {
    logb(a).min(&exactly(2000)).max(&exactly(-2000))
}

fn next_after(a: Exact) -> Float {
    let direction = match a.x.partial_cmp(&a.y) {
        None => return exactly(f64::NAN),
        Some(Ordering::Equal) => return a.y,
        Some(order) => exactly(-(order as i32)),
    };
    let limit = exactly(1) << a.format.max_exponent;
    let start = a.x.clamp(&*limit.as_neg(), &limit);
    // The spacing changes at a power of two, so it is taken from just beyond the start.
    let beyond = start.clone() + (direction.clone() << (a.format.least_place() - 1));
    (start + (direction << a.format.last_place(&beyond))).copysign(&beyond)
}

fn low_quotient(a: Exact) -> Float {
    let quotient = (a.x / a.y).round_even();
    if quotient.is_finite() { quotient % 128u32 + exactly(0) } else { exactly(0) }
}
