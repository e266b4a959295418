//! Every conversion against exact arithmetic, around each power of two that matters to a type.

use heddle_tests::{Child, Context};

use super::{ENABLE_HALF, INTEGERS, Integer};

#[derive(Clone, Copy)]
struct Float {
    name: &'static str,
    digits: i32,
    /// The power of two that is just too large.
    max_exponent: i32,
}

const FLOATS: [Float; 3] = [
    Float { name: "half", digits: 11, max_exponent: 16 },
    Float { name: "float", digits: 24, max_exponent: 128 },
    Float { name: "double", digits: 53, max_exponent: 1024 },
];

const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

/// An argument or a result. It travels as a `long`, or as the bits of a `double`.
#[derive(Clone, Copy, Debug)]
enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    fn bits(self) -> u64 {
        match self {
            Self::Whole(value) => value as u64,
            Self::Real(value) => value.to_bits(),
        }
    }

    fn is(self, bits: u64) -> bool {
        let is_nan = matches!(self, Self::Real(value) if value.is_nan());
        if is_nan { f64::from_bits(bits).is_nan() } else { self.bits() == bits }
    }

    /// The sign, and the magnitude as a whole number times a power of two.
    fn parts(self) -> (bool, u128, i32) {
        match self {
            Self::Whole(value) => (value < 0, value.unsigned_abs(), 0),
            Self::Real(value) => {
                let exponent = (value.abs().to_bits() >> 52).max(1);
                let digits = value.abs().to_bits() - ((exponent - 1) << 52);
                (value.is_sign_negative(), digits.into(), exponent as i32 - 1075)
            }
        }
    }
}

fn to_integer(x: Number, ty: Integer, saturates: bool, rounding: &str) -> Option<Number> {
    let whole = match (x, rounding) {
        (Number::Whole(value), _) if !saturates => ty.wrap(value),
        (Number::Whole(value), _) => value,
        (Number::Real(value), _) if value.is_nan() && !saturates => return None,
        (Number::Real(value), "_rte") => value.round_ties_even() as i128,
        (Number::Real(value), "_rtp") => value.ceil() as i128,
        (Number::Real(value), "_rtn") => value.floor() as i128,
        (Number::Real(value), _) => value as i128,
    };
    (saturates || ty.saturate(whole) == whole).then_some(Number::Whole(ty.saturate(whole)))
}

fn to_float(x: Number, ty: Float, rounding: &str) -> Number {
    if matches!(x, Number::Real(value) if !value.is_finite() || ty.name == "double") {
        return x;
    }
    let (is_negative, digits, exponent) = x.parts();
    let length = (u128::BITS - digits.leading_zeros()) as i32;
    let spacing = (exponent + length).max(3 - ty.max_exponent) - ty.digits;
    let cut = (spacing - exponent).clamp(0, 100);
    let (kept, lost) = (digits >> cut, digits % (1 << cut));

    let is_nearest = matches!(rounding, "" | "_rte");
    let is_outward = rounding == if is_negative { "_rtn" } else { "_rtp" };
    let steps = if is_nearest { 2 * lost + kept % 2 > 1 << cut } else { is_outward && lost > 0 };
    let size = (kept + u128::from(steps)) as f64 * 2f64.powi(spacing.max(exponent));

    let largest = (2.0 - 2f64.powi(1 - ty.digits)) * 2f64.powi(ty.max_exponent - 1);
    let overflows = size > largest && (is_nearest || is_outward);
    let size = if overflows { f64::INFINITY } else { size.min(largest) };
    Number::Real(if is_negative { -size } else { size })
}

/// Powers of two, moved by the amounts at which a rounding changes, and by a little more and less.
fn whole_edges() -> impl Iterator<Item = i128> {
    [0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64].into_iter().flat_map(|exponent| {
        let power = 1i128 << exponent;
        let steps = [0, power >> 11, (3 * power) >> 11, power >> 12, power >> 24, power >> 53];
        let offsets = steps.into_iter().flat_map(|step| [step - 1, step, step + 1]);
        offsets.flat_map(move |by| [power + by, power - by, by - power, -by - power])
    })
}

fn real_edges() -> impl Iterator<Item = f64> {
    let scaled = [-1074, -213, -190, -89, -78, -64, -48, -1, 0, 64, 900]
        .into_iter()
        .flat_map(|exponent| whole_edges().map(move |edge| edge as f64 * 2f64.powi(exponent)));
    scaled.chain([-0.0, 2.5, -2.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN])
}

struct Conversion {
    /// Gives a `ulong` from `x`.
    call: String,
    reference: Box<dyn Fn(Number) -> Option<Number>>,
}

fn conversions(width: &str, lane: &str) -> Vec<Conversion> {
    let mut all = Vec::new();
    for rounding in ROUNDINGS {
        for (ty, sat) in INTEGERS.into_iter().flat_map(|ty| [(ty, ""), (ty, "_sat")]) {
            all.push(Conversion {
                call: format!("convert_{}{width}{sat}{rounding}(x){lane}", ty.name),
                reference: Box::new(move |x| to_integer(x, ty, !sat.is_empty(), rounding)),
            });
        }
        for ty in FLOATS {
            all.push(Conversion {
                call: format!("as_ulong((double)convert_{}{width}{rounding}(x){lane})", ty.name),
                reference: Box::new(move |x| Some(to_float(x, ty, rounding))),
            });
        }
    }
    all
}

/// `carrier` is the 64-bit type in which the arguments, all exact in the type `from`, travel.
fn check(cl: &Context, from: &str, carrier: &str, arguments: &[Number]) {
    let input = cl.buffer(&arguments.iter().map(|x| x.bits()).collect::<Vec<_>>());
    for (width, lane) in [("", ""), ("3", ".z")] {
        let conversions = conversions(width, lane);
        let stores: String = conversions
            .iter()
            .map(|Conversion { call, .. }| format!("*out = {call}; out += get_global_size(0);"))
            .collect();
        let program = cl.build(&format!(
            "{ENABLE_HALF}
             kernel void k(global ulong *out, global {carrier} *in) {{
                 {from}{width} x = ({from})in[get_global_id(0)];
                 out += get_global_id(0);
                 {stores}
             }}"
        ));
        let out = cl.zeros::<u64>(conversions.len() * arguments.len());
        program.kernel("k", &[&out, &input]).run(&[arguments.len()]);

        for (conversion, results) in conversions.iter().zip(out.read().chunks(arguments.len())) {
            for (&x, &result) in arguments.iter().zip(results) {
                let (call, expected) = (&conversion.call, (conversion.reference)(x));
                assert!(
                    expected.is_none_or(|expected| expected.is(result)),
                    "{call} of the {from} {x:?} is {result:#x}, not {expected:?}"
                );
            }
        }
    }
}

fn check_floats() {
    let cl = Context::new();
    for ty in FLOATS {
        let arguments: Vec<_> = real_edges().map(|x| to_float(Number::Real(x), ty, "")).collect();
        check(&cl, ty.name, "double", &arguments);
    }
}

#[test]
fn integers_convert_exactly() {
    let cl = Context::new();
    for ty in INTEGERS {
        let arguments: Vec<_> = whole_edges().map(|x| Number::Whole(ty.wrap(x))).collect();
        check(&cl, ty.name, "long", &arguments);
    }
}

#[test]
fn floats_convert_exactly() {
    check_floats();
}

#[test]
fn floats_convert_exactly_without_half_instructions() {
    Child::new().env("HEDDLE_TARGET", "sse4.2").run(check_floats);
}
