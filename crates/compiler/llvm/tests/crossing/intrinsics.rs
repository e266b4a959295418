//! Each expanded intrinsic gives what LLVM's constant folder gives.

use std::fmt::Write;

use heddle_ir::interpret::{Machine, Settings};
use heddle_ir::{self as ir, Scalar};

use crate::import;

/// An LLVM type, and the bits of the values to try for it.
type Operand = (&'static str, Vec<u64>);

fn bytes() -> Operand {
    ("i8", vec![0, 1, 2, 11, 12, 64, 127, 128, 129, 245, 255])
}

/// Every class of float, and the numbers where rounding and saturation change course.
fn floats(ty: &'static str) -> Operand {
    let (fraction, exponent) = match ty {
        "half" => (10, 5),
        "float" => (23, 8),
        _ => (52, 11),
    };
    let (bias, infinity) = ((1 << (exponent - 1)) - 1, ((1 << exponent) - 1) << fraction);
    let power = |exponent: u64| (exponent + bias) << fraction;
    let (half, middle) = ((bias - 1) << fraction, 1 << (fraction - 1));
    let mut values = vec![0, 1, 3, (1 << fraction) - 1, 1 << fraction, half - 1, half];
    values.extend([power(0) + 1, power(0) + middle, power(1) + middle / 2, power(7) - 1, power(7)]);
    values.extend([power(8), power(fraction) + 1, infinity - 1, infinity, infinity + middle]);
    let sign = 1 << (fraction + exponent);
    (ty, values.into_iter().flat_map(|bits| [bits, bits | sign]).collect())
}

/// Tries `call`, in which `$0` and `$1` stand for the operands, on every combination of them.
fn check(returned: &str, call: &str, operands: &[Operand]) {
    let mut rows = vec![Vec::new()];
    for (_, values) in operands {
        let extend = |row: &Vec<u64>| {
            values.iter().map(|&bits| [row, &[bits][..]].concat()).collect::<Vec<_>>()
        };
        rows = rows.iter().flat_map(extend).collect();
    }
    let function = |name: &str, params: &str, args: Vec<String>| {
        let call = (0..)
            .zip(args)
            .fold(call.to_owned(), |call, (i, arg)| call.replace(&format!("${i}"), &arg));
        format!(
            "define {returned} @{name}({params}) {{\n %r = call {returned} @llvm.{call}\n ret {returned} %r\n}}\n"
        )
    };
    let params: Vec<_> = (0..).zip(operands).map(|(i, (ty, _))| format!("{ty} %p{i}")).collect();
    let expanded = import(&function("f", &params.join(", "), params.clone()), "verify").unwrap();
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        let args = operands.iter().zip(row).map(|(&(ty, _), &bits)| literal(ty, bits));
        write!(text, "{}", function(&format!("f{index}"), "", args.collect())).unwrap();
    }
    let folded = import(&text, "instsimplify").unwrap();

    let settings = Settings { is_strict: true, ..Settings::default() };
    let (mut ours, mut theirs) =
        (Machine::new(&expanded, settings), Machine::new(&folded, settings));
    let id = expanded.function_named("f").unwrap();
    for (row, (constant, source)) in rows.iter().zip(&folded.functions) {
        assert!(source.all_insts().is_empty(), "LLVM does not fold {call} of {row:x?}");
        let args: Vec<_> = row.iter().map(|&bits| vec![bits.into()]).collect();
        let [actual, expected] =
            [ours.call(id, &args), theirs.call(constant, &[])].map(|results| {
                results
                    .unwrap()
                    .into_iter()
                    .zip(&source.returns)
                    .map(|(lanes, &ty)| unless_nan(lanes[0], ty))
                    .collect::<Vec<_>>()
            });
        assert_eq!(actual, expected, "{call} of {row:x?}");
    }
}

fn literal(ty: &str, bits: u64) -> String {
    let int = match ty {
        "half" => "i16",
        "float" => "i32",
        "double" => "i64",
        _ => return format!("{ty} {bits}"),
    };
    format!("{ty} bitcast ({int} {bits} to {ty})")
}

/// Which NaN an operation gives is not specified.
fn unless_nan(bits: u128, ty: ir::Type) -> Option<u128> {
    let is_nan = match ty.scalar {
        Scalar::F16 => bits & 0x7fff > 0x7c00,
        Scalar::F32 => f32::from_bits(bits as u32).is_nan(),
        Scalar::F64 => f64::from_bits(bits as u64).is_nan(),
        _ => false,
    };
    (!is_nan).then_some(bits)
}

#[test]
fn integers() {
    for sign in ["s", "u"] {
        for op in ["add", "sub", "mul"] {
            check("{i8, i1}", &format!("{sign}{op}.with.overflow($0, $1)"), &[bytes(), bytes()]);
        }
        check("i32", &format!("{sign}cmp($0, $1)"), &[bytes(), bytes()]);
    }
}

#[test]
fn saturating_shifts() {
    for (sign, expected) in [("s", [4, 127, 128, 252]), ("u", [4, 255, 255, 255])] {
        let text = format!(
            "define <4 x i8> @f(<4 x i8> %a) {{
               %r = call <4 x i8> @llvm.{sign}shl.sat(<4 x i8> %a, <4 x i8> splat (i8 2))
               ret <4 x i8> %r
             }}"
        );
        let module = import(&text, "verify").unwrap();
        let id = module.function_named("f").unwrap();
        let results = Machine::new(&module, Settings::default()).call(id, &[vec![1, 64, 129, 255]]);
        assert_eq!(results.unwrap(), [expected]);
    }
}

#[test]
fn rounding_and_conversion() {
    for ty in ["half", "float", "double"] {
        check(ty, "round($0)", &[floats(ty)]);
        for int in ["i8", "i32", "i128"] {
            check(int, "fptosi.sat($0)", &[floats(ty)]);
            check(int, "fptoui.sat($0)", &[floats(ty)]);
        }
    }
}

#[test]
fn extrema() {
    for name in ["minimum", "maximum", "minimumnum", "maximumnum"] {
        check("float", &format!("{name}($0, $1)"), &[floats("float"), floats("float")]);
    }
}

#[test]
fn classes() {
    for ty in ["half", "float", "double"] {
        for classes in (0..10).map(|bit| 1 << bit).chain([3, 60, 96, 504, 519, 963, 1022]) {
            check("i1", &format!("is.fpclass($0, i32 {classes})"), &[floats(ty)]);
        }
    }
}

#[test]
fn exponents() {
    let sizes =
        [0, 1, 14, 24, 25, 40, 127, 128, 149, 150, 254, 277, 1023, 1074, 1075, 2097, i32::MAX];
    let exponents = sizes.into_iter().flat_map(|size| [size, -size]).map(|n| u64::from(n as u32));
    let exponents = ("i32", exponents.collect::<Vec<_>>());
    for ty in ["half", "float", "double"] {
        check(ty, "ldexp($0, $1)", &[floats(ty), exponents.clone()]);
        check(&format!("{{{ty}, i32}}"), "frexp($0)", &[floats(ty)]);
    }
}
