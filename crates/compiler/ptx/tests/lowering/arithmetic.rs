use heddle_ptx::ErrorKind;

use crate::{kernel, translate};

#[test]
fn only_a_kernel_with_no_use_for_subnormal_numbers_flushes_throughout() {
    let cases = [
        ("ld.f32 r, [a]; cvt.rn.f32.s32 r, r; red.global.add.f32 [a], r;", true),
        ("{ mul.f32 r, r, r; }", false),
        ("add.f64 a, a, a;", false),
        ("cvt.ftz.f64.f32 a, r;", false),
        ("add.rp.ftz.f32 r, r, r;", false),
        ("red.add.f32 [a], r;", false),
        ("call f;", false),
    ];
    for (rest, flushes) in cases {
        let module = format!(".func f() {{}} {}", kernel(&format!("add.ftz.f32 r, r, r; {rest}")));
        let program = translate(&[&module]).unwrap().program;
        assert_eq!(program.kernels[0].attributes.flush_denormals, flushes, "{rest}");
    }
}

#[test]
fn modifiers_that_do_not_go_together_are_refused() {
    let cases = [
        ("mul.s32 r, r, r;", "one of .lo, .hi, .wide is needed"),
        ("mul.wide.s64 a, a, a;", "the type cannot be .s64"),
        ("add.sat.u32 r, r, r;", "'.sat' does not belong"),
        ("add.ftz.f64 a, a, a;", "'.ftz' does not belong"),
        ("fma.rz.f16x2 r, r, r, r;", "one of .rn is needed"),
        ("rcp.approx.f64 a, a;", ".ftz is needed"),
        ("setp.lt.b32 p, r, r;", "one of .eq, .ne is needed"),
        ("set.eq.f32.f16x2 r, r, r;", "the types do not go together"),
        ("cvt.s32.f32 r, r;", "one of .rni"),
        ("lop3.b32 r, r, r, r, r;", "the table must be a number"),
        ("vadd.u32.u32.u32 r, r.h2, r;", "a selector must be"),
        ("vadd2.u32.u32.u32 r, r.h4, r, r;", "'.h4' does not select"),
    ];
    for (body, part) in cases {
        let error = translate(&[&kernel(body)]).err().unwrap_or_else(|| panic!("{body} passes"));
        assert!(error.kind == ErrorKind::Invalid && error.message.contains(part), "{error:?}");
    }
}
