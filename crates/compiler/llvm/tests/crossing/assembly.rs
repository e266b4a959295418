//! The instructions that wide vector code comes out as.

use heddle_abi::Target;

use crate::{ENTRY_PARAMS, compile, parse};

fn assembly(target: Target, body: &str) -> String {
    let module = parse(&format!("fn @entry({ENTRY_PARAMS}) {{\n{body}\n return\n}}"));
    compile(&module, target, |machine, module| machine.assembly(module).unwrap())
}

/// How many instructions have one of `parts` in their names.
fn count(assembly: &str, parts: &[&str]) -> usize {
    let names = assembly.lines().filter_map(|line| line.strip_prefix('\t')?.split('\t').next());
    names.filter(|name| parts.iter().any(|part| name.contains(part))).count()
}

#[test]
fn a_loop_keeps_its_mask_wide_and_tests_one_register() {
    for (target, element, lanes) in [
        (Target::Sse42, "f32", 16),
        (Target::Avx2, "f32", 8),
        (Target::Avx2, "f32", 16),
        (Target::Avx2, "f32", 32),
        (Target::Avx2, "f64", 16),
    ] {
        for reduction in ["or", "and"] {
            let ty = format!("{element}x{lanes}");
            let body = format!(
                "start: {ty} = load input
                 result = loop (active: i1x{lanes} = true, x: {ty} = start) {{
                   squared = fmul x, x\n y = select active, squared, x
                   is_small = folt y, 4.0\n still = select active, is_small, false
                   again = reduce.{reduction} still\n repeat again next(still, y) exit(y)
                 }}
                 store output, result"
            );
            let code = assembly(target, &body);
            assert_eq!(count(&code, &["pack", "unpck", "pmovzx", "pmovsx", "psll"]), 0, "{code}");
            assert_eq!(count(&code, &["movmsk", "vtest", "ptest"]), 1, "{code}");
        }
    }
}

fn indexed_access(access: &str) -> String {
    format!(
        "indices: i32x16 = load input\n mask = ne indices, 5\n wide: i64x16 = zext indices
         offsets = shl wide, 2\n base: global*x16 = splat output\n places = ptradd base, offsets
         {access}"
    )
}

#[test]
fn a_gather_uses_narrow_indices() {
    let gather = indexed_access("x: f32x16 = gather places, mask\n store local, x");
    let code = assembly(Target::Avx2, &gather);
    assert_eq!((count(&code, &["gather"]), count(&code, &["gatherd"])), (2, 2), "{code}");
}

#[test]
fn a_scatter_is_one_loop_or_straight_code() {
    for (mask, jumps) in [("mask", 2), ("true", 0)] {
        let code =
            assembly(Target::Avx2, &indexed_access(&format!("scatter places, indices, {mask}")));
        assert_eq!(count(&code, &["j"]), jumps, "{code}");
    }
}

#[test]
fn a_blend_into_memory_does_not_become_a_masked_store() {
    let body = "x: f32x16 = load input\n old: f32x16 = load local\n mask = folt x, 4.0
                new = select mask, x, old\n store local, new";
    let code = assembly(Target::Avx2, body);
    assert_eq!((count(&code, &["maskmov"]), count(&code, &["blend"])), (0, 2), "{code}");
}

#[test]
fn vector_division_stays_in_vector_registers() {
    let body = "x: i32x8 = load input\n y: i32x8 = load local\n z = urem x, y\n store output, z";
    let code = assembly(Target::Avx2, body);
    assert_eq!((count(&code, &["div"]), count(&code, &["vdivpd"])), (2, 2), "{code}");

    let code = assembly(Target::Avx512, &body.replace("i32", "i64"));
    assert_eq!((count(&code, &["div"]), count(&code, &["vdivpd"])), (1, 1), "{code}");
}

#[test]
fn buffers_are_never_assumed_aligned_for_vectors() {
    let code = assembly(
        Target::Avx2,
        "x: f32x8 = load.align32 output\n y = fneg x\n store.align32 output, y",
    );
    assert_eq!(count(&code, &["movaps", "movdqa"]), 0, "{code}");
}
