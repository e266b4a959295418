//! What each kind of LLVM construct is imported as.

use crate::import;

#[test]
fn files_import_as_recorded() {
    insta::glob!("inputs/*.ll", |path| {
        let text = std::fs::read_to_string(path).unwrap();
        insta::assert_snapshot!(import(&text, "verify").unwrap());
    });
}

#[test]
fn a_refusal_names_the_construct() {
    let cases = [
        ("%r = frem float 1.0, 2.0", "the LLVM instruction `frem`"),
        ("%r = call float @llvm.sin.f32(float 1.0)", "the LLVM intrinsic `llvm.sin`"),
        ("%r = alloca i32, i32 %n", "an array of variable length"),
        ("%r = load fp128, ptr %p", "the type `fp128`"),
        ("%r = load i8, ptr addrspace(9) null", "address space 9"),
        ("%r = atomicrmw nand ptr %p, i32 1 monotonic", "the atomic operation `nand`"),
        ("call void asm \"nop\", \"\"()", "inline assembly"),
        ("call void @missing()", "using `missing` without a definition"),
        ("call void @f()", "a call of `f` that does not match its definition"),
    ];
    for (line, construct) in cases {
        let text = format!(
            "declare void @missing()\n define void @f(i32 %n, ptr %p) {{\n {line}\n ret void\n}}"
        );
        let error = import(&text, "verify").unwrap_err();
        assert_eq!(error.to_string(), format!("in `f`: {construct} is not supported"));
    }
}
