//! Integer functions against 128-bit arithmetic, on all triples of edge values.

use heddle_tests::Context;

use super::{INTEGERS, Integer};

type Reference = fn(Integer, [i128; 3]) -> i128;

/// Each result is compared in the bits of the type.
const FUNCTIONS: &[(&str, Reference)] = &[
    ("abs(x)", |_, [x, ..]| x.abs()),
    ("abs_diff(x, y)", |_, [x, y, _]| (x - y).abs()),
    ("add_sat(x, y)", |ty, [x, y, _]| ty.saturate(x + y)),
    ("sub_sat(x, y)", |ty, [x, y, _]| ty.saturate(x - y)),
    ("hadd(x, y)", |_, [x, y, _]| (x + y) >> 1),
    ("rhadd(x, y)", |_, [x, y, _]| (x + y + 1) >> 1),
    ("clamp(x, min(y, z), max(y, z))", |_, [x, y, z]| x.clamp(y.min(z), y.max(z))),
    ("clz(x)", |ty, [x, ..]| (unsigned(ty, x).leading_zeros() + ty.bits - 128).into()),
    ("ctz(x)", |ty, [x, ..]| x.trailing_zeros().min(ty.bits).into()),
    ("popcount(x)", |ty, [x, ..]| unsigned(ty, x).count_ones().into()),
    ("mul_hi(x, y)", |ty, [x, y, _]| x.wrapping_mul(y) >> ty.bits),
    ("mad_hi(x, y, z)", |ty, [x, y, z]| (x.wrapping_mul(y) >> ty.bits) + z),
    ("mad_sat(x, y, z)", |ty, [x, y, z]| ty.saturate(x.saturating_mul(y).saturating_add(z))),
    ("bitselect(x, y, z)", |_, [x, y, z]| x & !z | y & z),
    ("rotate(x, y)", |ty, [x, y, _]| {
        let shifted = unsigned(ty, x) << y.rem_euclid(ty.bits.into());
        shifted | shifted >> ty.bits
    }),
];

fn unsigned(ty: Integer, value: i128) -> i128 {
    Integer { is_signed: false, ..ty }.wrap(value)
}

fn triples(ty: Integer) -> Vec<[i128; 3]> {
    let root = 1 << (ty.bits / 2);
    let edges =
        [0, 1, -1, 3, root - 1, root, -root, ty.max() / 3, ty.max() - 1, ty.max(), ty.min()]
            .map(|edge| ty.wrap(edge));
    edges.iter().flat_map(|&x| edges.map(|y| edges.map(|z| [x, y, z]))).flatten().collect()
}

/// Stores each function's result as a scalar, and again from the last lane of a vector.
fn source(ty: Integer) -> String {
    let mut body = String::new();
    for (width, lane) in [("", ""), ("3", ".z")] {
        let (scalar, ty) = (ty.name, format!("{}{width}", ty.name));
        body += &format!("{{ {ty} x = ({scalar})in[0], y = ({scalar})in[1], z = ({scalar})in[2];");
        body.extend(FUNCTIONS.iter().map(|(call, _)| format!("*out++ = {call}{lane};")));
        body += "}";
    }
    format!(
        "kernel void k(global long *out, global long *in) {{
             in += 3 * get_global_id(0);
             out += {} * get_global_id(0);
             {body}
         }}",
        2 * FUNCTIONS.len()
    )
}

#[test]
fn integer_functions_are_exact() {
    let cl = Context::new();
    for ty in INTEGERS {
        let triples = triples(ty);
        let input: Vec<_> = triples.as_flattened().iter().map(|&value| value as i64).collect();
        let (input, out) =
            (cl.buffer(&input), cl.zeros::<i64>(triples.len() * 2 * FUNCTIONS.len()));
        let program = cl.build_with(&source(ty), "-cl-std=CL3.0");
        program.kernel("k", &[&out, &input]).run(&[triples.len()]);

        for (&triple, results) in triples.iter().zip(out.read().chunks(2 * FUNCTIONS.len())) {
            for (&result, (call, reference)) in results.iter().zip(FUNCTIONS.iter().cycle()) {
                let expected = ty.wrap(reference(ty, triple));
                assert_eq!(ty.wrap(result.into()), expected, "{call} of {} {triple:?}", ty.name);
            }
        }
    }
}
