//! Finds the worst error of one-argument `float` builtins over all 2^32 inputs.
//!
//! A kernel screens each result against the `double` builtin, whose own error is a hundred-millionth
//! of a `float`'s last place. MPFR then measures the worst input of every batch, and must agree.
//! The arguments name the builtins; with none, the common ones are checked.

use std::env;
use std::process::ExitCode;

use heddle_math_tests::{CASES, Case, Format};
use heddle_tests::Context;

const COMMON: &str = "exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan \
                      sinh cosh tanh erf sqrt rsqrt cbrt";

const ITEMS: usize = 1 << 12;
const STEPS: usize = 1 << 11;

/// Measures errors as `Format::error` does.
const SCREEN: &str = "
double error(float result, double exact) {
    double a = clamp((double)result, -0x1p128, 0x1p128), b = clamp(exact, -0x1p128, 0x1p128);
    double size = as_double(as_ulong(clamp(fabs(b), 0x1p-126, 0x1p127)) & 0x7ffUL << 52);
    return isnan(result) != isnan(exact) ? INFINITY : fabs(a - b) / size * 0x1p23;
}

kernel void screen(global double *errors, global float *inputs, uint first) {
    double worst = -1;
    float worst_input = 0;
    for (uint step = 0; step < STEPS; step++) {
        float x = as_float(first + step * ITEMS + (uint)get_global_id(0));
        double here = error(FUNCTION(x), FUNCTION((double)x));
        worst_input = here > worst ? x : worst_input;
        worst = here > worst ? here : worst;
    }
    errors[get_global_id(0)] = worst;
    inputs[get_global_id(0)] = worst_input;
}

kernel void evaluate(global float *result, float x) { *result = FUNCTION(x); }
";

fn main() -> ExitCode {
    let mut names: Vec<_> = env::args().skip(1).collect();
    if names.is_empty() {
        names.extend(COMMON.split_whitespace().map(String::from));
    }
    let cl = Context::new();
    let mut outcome = ExitCode::SUCCESS;
    for name in names {
        let case = CASES.iter().find(|case| case.expression == format!("{name}(x)"));
        let Some((case, limit)) = case.and_then(|case| Some((case, case.limit(Format::DOUBLE)?)))
        else {
            eprintln!("error: {name} is not a builtin of one float or double");
            return ExitCode::FAILURE;
        };
        let (error, input) = worst_error(&cl, &name, case);
        let verdict = if error <= limit { "within" } else { "BEYOND" };
        println!("{name:8} {error:.3} ulp at {input:<15e} {verdict} the bound of {limit}");
        if error > limit {
            outcome = ExitCode::FAILURE;
        }
    }
    outcome
}

fn worst_error(cl: &Context, name: &str, case: &Case) -> (f64, f32) {
    let options = format!("-DFUNCTION={name} -DITEMS={ITEMS} -DSTEPS={STEPS}");
    let program = cl.build_with(SCREEN, &options);
    let (errors, inputs) = (cl.zeros::<f64>(ITEMS), cl.zeros::<f32>(ITEMS));
    let result = cl.zeros::<f32>(1);
    let by_error = |a: &(f64, f32), b: &(f64, f32)| a.0.total_cmp(&b.0);

    let batches = (0..=u32::MAX).step_by(ITEMS * STEPS).map(|first| {
        program.kernel("screen", &[&errors, &inputs, &first]).run(&[ITEMS]);
        let found = errors.read().into_iter().zip(inputs.read());
        let (screened, x) = found.max_by(by_error).expect("a batch has items");

        program.kernel("evaluate", &[&result, &x]).run(&[1]);
        let exact = case.exact([x.into(), 0.0, 0.0, 0.0], Format::FLOAT);
        let error = Format::FLOAT.error(result.read()[0].into(), &exact);
        let agrees = error == screened || (error - screened).abs() < 1e-6;
        assert!(agrees, "{name}({x:e}) is off by {error} ulp, but the screen says {screened}");
        (error, x)
    });
    batches.max_by(by_error).expect("there are batches")
}
