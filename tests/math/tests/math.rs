//! Every math builtin on edge and seeded inputs, with and without fused multiply-add.

use heddle_math_tests::{Bound, CASES, Case, Format, Input, inputs};
use heddle_tests::{Child, Context};

const SEEDED_INPUTS: usize = 2000;

/// Evaluates `expression` on `lanes` inputs at a time.
fn evaluate(
    cl: &Context,
    expression: &str,
    format: Format,
    lanes: usize,
    inputs: &[Input],
) -> Vec<f64> {
    let unsigned = match format {
        Format::HALF => "ushort",
        Format::FLOAT => "uint",
        _ => "ulong",
    };
    let (scalar, width) = (format.name, if lanes == 1 { String::new() } else { lanes.to_string() });
    let program = cl.build(&format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         #define AS_UNSIGNED as_{unsigned}{width}
         kernel void evaluate(global double *results, global const double4 *inputs) {{
             size_t first = get_global_id(0) * {lanes};
             {scalar}{width} x, y, z, w;
             int{width} n, k;
             for (int i = 0; i < {lanes}; i++) {{
                 double4 input = inputs[first + i];
                 (({scalar} *)&x)[i] = input.x;
                 (({scalar} *)&y)[i] = input.y;
                 (({scalar} *)&z)[i] = input.z;
                 ((int *)&n)[i] = input.w;
             }}
             double{width} result = convert_double{width}({expression});
             for (int i = 0; i < {lanes}; i++)
                 results[first + i] = ((double *)&result)[i];
         }}"
    ));
    let items = inputs.len() / lanes;
    let results = cl.zeros::<f64>(items * lanes);
    program.kernel("evaluate", &[&results, &cl.buffer(inputs)]).run(&[items]);
    results.read()
}

fn is_same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// Describes the first result that the specification does not allow.
fn first_mistake(cl: &Context, case: &Case, format: Format, inputs: &[Input]) -> Option<String> {
    let limit = case.limit(format)?;
    let results = evaluate(cl, case.expression, format, 1, inputs);
    inputs.iter().zip(results).find_map(|(&input, result)| {
        let exact = case.exact(input, format);
        let rounded = format.round(&exact);
        // No error is allowed in the special cases of C99's annex F and of the specification.
        let is_special = |value: f64| value == 0.0 || value.is_infinite();
        let is_prescribed = exact == rounded && (is_special(rounded) || is_special(input[0]));
        let error = format.error(result, &exact);
        let must_match = is_prescribed || case.bound == Bound::CorrectlyRounded;
        let is_allowed = if must_match { is_same(result, rounded) } else { error <= limit };
        (!is_allowed).then(|| {
            let call = format!("{} {} of {input:?}", format.name, case.expression);
            format!("{call} is {result:?}, not {rounded:?}: {error:.2} ulp")
        })
    })
}

fn check_every_case(formats: &[Format]) {
    let cl = Context::new();
    let mut mistakes = Vec::new();
    for &format in formats {
        let inputs = inputs(format, SEEDED_INPUTS);
        mistakes.extend(CASES.iter().filter_map(|case| first_mistake(&cl, case, format, &inputs)));
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn results_are_within_their_bounds() {
    check_every_case(&Format::ALL);
}

#[test]
fn results_are_within_their_bounds_without_fused_multiply_add() {
    Child::new()
        .env("HEDDLE_TARGET", "sse4.2")
        .run(|| check_every_case(&[Format::FLOAT, Format::DOUBLE]));
}

/// One expression for each way in which vector overloads are made.
#[test]
fn vectors_give_what_scalars_do() {
    let cl = Context::new();
    for (expression, format, lanes) in [
        ("exp(x)", Format::FLOAT, 16),
        ("cos(x)", Format::DOUBLE, 3),
        ("atan2(x, y)", Format::HALF, 4),
        ("pown(x, n)", Format::FLOAT, 2),
        ("fma(x, y, z)", Format::HALF, 8),
        ("fmax(x, 1.5f)", Format::FLOAT, 4),
        ("ldexp(x, -1030)", Format::DOUBLE, 2),
        ("ilogb(x)", Format::HALF, 3),
        ("(z = sincos(x, &w), z - w)", Format::FLOAT, 3),
        ("(remquo(x, y, &k), k)", Format::DOUBLE, 4),
    ] {
        let inputs = inputs(format, 200);
        let [vectors, scalars] = [lanes, 1].map(|n| evaluate(&cl, expression, format, n, &inputs));
        for ((vector, scalar), input) in vectors.into_iter().zip(scalars).zip(&inputs) {
            assert!(is_same(vector, scalar), "{expression} of {input:?}: {vector}, not {scalar}");
        }
    }
}

/// The specification leaves these open, but programs count on them.
#[test]
fn familiar_values_are_exact() {
    let cl = Context::new();
    let whole: Vec<Input> = (1..=7).map(|n| [n, 2, 3, 0].map(f64::from)).collect();
    let expectations: [(&str, [f64; 7]); 6] = [
        ("pow(10, x)", [1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7]),
        ("pow(x, z)", [1.0, 8.0, 27.0, 64.0, 125.0, 216.0, 343.0]),
        ("log10(pown(y * 5, (int)x))", [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]),
        ("log2(exp2(x))", [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]),
        ("cbrt(x * x * x)", [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]),
        ("tgamma(x)", [1.0, 1.0, 2.0, 6.0, 24.0, 120.0, 720.0]),
    ];
    for format in [Format::FLOAT, Format::DOUBLE] {
        for (expression, expected) in expectations {
            assert_eq!(evaluate(&cl, expression, format, 1, &whole), expected, "{expression}");
        }
    }
}

/// Rounding a decimal argument moves these by most of the error that the specification allows.
#[test]
fn steep_float_functions_leave_room_for_rounded_arguments() {
    let cl = Context::new();
    let inputs = inputs(Format::FLOAT, SEEDED_INPUTS);
    for expression in ["exp10(x)", "tanpi(x)"] {
        let case = CASES.iter().find(|case| case.expression == expression).unwrap();
        let results = evaluate(&cl, expression, Format::FLOAT, 1, &inputs);
        for (&input, result) in inputs.iter().zip(results) {
            let error = Format::FLOAT.error(result, &case.exact(input, Format::FLOAT));
            assert!(error <= 1.25, "{expression} of {input:?} is off by {error:.2} ulp");
        }
    }
}

#[test]
fn sine_and_cosine_never_pass_one() {
    let cl = Context::new();
    let angles: Vec<Input> = (0..4096).map(|i| [f64::from(i) * 1e-7, 0.0, 0.0, 0.0]).collect();
    for (format, expression) in [
        (Format::FLOAT, "fmax(cos(x), sin(x + M_PI_2_F))"),
        (Format::DOUBLE, "fmax(cos(x / 1e4), sin(x / 1e4 + M_PI_2))"),
    ] {
        let largest = evaluate(&cl, expression, format, 1, &angles).into_iter().fold(0.0, f64::max);
        assert_eq!(largest, 1.0);
    }
}

#[test]
fn relaxed_sine_and_cosine_are_bounded_outside_their_range() {
    let cl = Context::new();
    let mut inputs = inputs(Format::FLOAT, SEEDED_INPUTS);
    inputs.retain(|input| input[0].is_finite());
    let expression = "fabs(half_sin(x)) <= 1 && fabs(half_cos(x)) <= 1";
    assert_eq!(evaluate(&cl, expression, Format::FLOAT, 1, &inputs), vec![1.0; inputs.len()]);
}

#[test]
fn native_forms_give_what_half_forms_do() {
    let cl = Context::new();
    let inputs = inputs(Format::FLOAT, 200);
    let relaxed = CASES.iter().filter(|case| case.bound == Bound::Relaxed);
    let differs = relaxed.map(|case| {
        let native = case.expression.replace("half_", "native_");
        format!("(as_uint({native}) != as_uint({}) && !isnan({native}))", case.expression)
    });
    let count = evaluate(&cl, &differs.collect::<Vec<_>>().join(" + "), Format::FLOAT, 1, &inputs);
    assert_eq!(count, vec![0.0; inputs.len()]);
}
