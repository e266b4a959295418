use heddle_ptx::ErrorKind::{self, *};
use heddle_ptx::{MAX_NESTING, MAX_TEXT_BYTES};

use crate::{kernel, translate, translate_bytes};

fn assert_refused(module: &str, kind: ErrorKind, part: &str) {
    let error = translate(&[module]).err().unwrap_or_else(|| panic!("{module} is accepted"));
    assert!(error.kind == kind && error.message.contains(part), "{module}: {error:?}");
}

#[test]
fn mistakes_in_instructions_are_named() {
    let cases = [
        ("mud.lo.s32 r, r, r;", "'mud' is no instruction"),
        ("add.s32.fast r, r, r;", "in 'add.s32.fast': '.fast' does not belong here"),
        ("add.s32 r, r;", "an operand is missing"),
        ("add.s32 r, r, r, r;", "too many operands"),
        ("add.s32 r, r, a;", "'a' does not have the size of .s32"),
        ("add.s32 a, r, r;", "'a' does not have the size of the result"),
        ("add.s32 r, r, 1.5;", "a number is no .s32"),
        ("add.s32 r, -r, r;", "'r' cannot be negated"),
        ("add.s32 r, r, 1 / 0;", "has no value"),
        (".reg .b32 %r<2>; mov.b32 %r2, 0;", "'%r2' is not declared"),
        ("{ inner: } bra inner;", "'inner' is not declared"),
        ("twice: twice:", "'twice' is defined twice"),
        ("@r ret;", "'r' does not have the size of .pred"),
        ("ld.v4.b32 {r, r}, [a];", "must have 4 element"),
        (".shared .b32 s; ld.global.b32 r, [s];", "another state space"),
        ("st.const.b32 [a], r;", "cannot be written"),
        ("mov.b32 r, r /* open", "expected ';'"),
    ];
    cases.into_iter().for_each(|(body, part)| assert_refused(&kernel(body), Invalid, part));
}

#[test]
fn mistakes_in_declarations_are_named() {
    let cases = [
        (".global .align 3 .b8 x;", "power of two"),
        (".global .b8 x[2] = {1, 2, 3};", "too many elements"),
        (".shared .b8 x = 1;", "only .global and .const"),
        (".reg .b32 x;", "must be inside a function"),
        (".entry k() .maxntid 0 {}", "none is zero"),
        (".func f(.param .b32 x) {} .entry k() { call f; }", "other parameters"),
        (".extern .func free(); .entry k() { call free; }", "wrong types"),
    ];
    cases.into_iter().for_each(|(module, part)| assert_refused(module, Invalid, part));
}

#[test]
fn what_heddle_lacks_is_named() {
    let cases = [
        (
            "mma.sync.aligned.m16n8k8 {r}, {r};",
            "tensor-core instruction 'mma.sync.aligned.m16n8k8'",
        ),
        ("tex.2d.v4.f32.f32 {r, r, r, r}, [a, {r, r}];", "texture instruction 'tex.2d.v4.f32.f32'"),
        ("barrier.cluster.arrive;", "cluster instruction"),
        ("mov.u32 r, %clusterid.x;", "'%clusterid'"),
        (".global .texref t;", "texture variable"),
        ("mov.u64 a, k;", "launching a kernel"),
        ("ld.b32 r, [a]; ld.local.b32 r, [r];", "32-bit address"),
        (".global .u8 x[2] = {0xff(x), 0xff00(x)};", "all 64 bits"),
    ];
    cases.into_iter().for_each(|(body, part)| assert_refused(&kernel(body), Unsupported, part));
}

#[test]
fn an_error_has_its_line() {
    let error = translate(&[&kernel("\r\n/* one\ntwo */ // three\n\nret 1;")]).err().unwrap();
    assert_eq!(error.to_string(), "first:6: error: in 'ret': there are too many operands");
}

#[test]
fn other_text_and_later_versions_are_told_apart() {
    let kind = |text: &str| translate_bytes(&[text.as_bytes()]).err().map(|error| error.kind);
    let kinds =
        ["", "kernel void k() {}", ".version 10.0", ".version 9.9 .target sm_90a, debug"].map(kind);
    assert_eq!(kinds, [Some(NotPtx), Some(NotPtx), Some(TooNew), None]);
    assert_eq!([".version 8.0", ".version 8.0 .target sm_999"].map(kind), [Some(Invalid); 2]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let depth = MAX_NESTING as usize;
    let blocks = |depth| kernel(&("{".repeat(depth) + &"}".repeat(depth)));
    assert!(translate(&[&blocks(depth)]).is_ok());
    assert_refused(&blocks(depth + 1), Invalid, "256 levels");
    for opener in ["(", "-", "1?"] {
        assert_refused(
            &format!(".global .b8 x = {}", opener.repeat(1 << 20)),
            Invalid,
            "256 levels",
        );
    }
    assert_refused(".global .b8 x[1 << 30][1 << 30];", Invalid, "too large");
    assert_refused(".global .b8 x[2][1 << 30] = {{1}, {2}};", Invalid, "span over 256 MiB");
    assert_refused(".entry k(.param .b8 x[40000]) {}", Invalid, "32764 bytes");
    assert_refused(&kernel(".shared .b8 s[1 << 32]; st.b8 [s], 0;"), Invalid, "of shared memory");
    let error = translate_bytes(&[&vec![0; MAX_TEXT_BYTES + 1]]).err().unwrap();
    assert!(error.message.contains("larger than 256 MiB"));
}
