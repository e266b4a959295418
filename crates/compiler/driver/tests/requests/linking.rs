use heddle_abi::{Bytes, Failure, ProgramKind, Request, Response};

use crate::{assert_fails, build, compile_as, program};

const CALLER: &str = "int helper(int);\nkernel void k(global int *o) { *o = helper(*o); }";
const HELPER: &str = "int helper(int x) { barrier(CLK_LOCAL_MEM_FENCE); return x; }";

fn object(source: &str) -> Bytes {
    program(compile_as(ProgramKind::Object, source.as_bytes(), "", &[])).portable
}

fn link(inputs: &[&Bytes], options: &str, kind: ProgramKind) -> Response {
    let inputs = inputs.iter().copied().cloned().collect();
    heddle_compiler::respond(&Request::Link {
        inputs,
        options: shlex::split(options).unwrap(),
        kind,
    })
}

#[test]
fn objects_and_libraries_link_to_an_executable() {
    let options = "-create-library -enable-link-options";
    let library = program(link(&[&object(HELPER)], options, ProgramKind::Library)).portable;
    let inputs = [&object(CALLER), &library];
    let linked = program(link(&inputs, "-cl-fast-relaxed-math", ProgramKind::Executable));
    assert!(linked.kernels[0].sees_groups);

    let stored = program(link(&[&linked.portable], "-D X -w", ProgramKind::Executable));
    assert_eq!(stored.kernels, linked.kernels);
}

#[test]
fn what_is_missing_is_named_where_it_is_used() {
    let missing = "<source>:2: error: the function 'helper' is not defined";
    assert_fails(build(CALLER, ""), Failure::InvalidProgram, missing);
    let linked = link(&[&object(CALLER)], "", ProgramKind::Executable);
    assert_fails(linked, Failure::InvalidProgram, missing);

    let cases = [
        ("__attribute__((overloadable)) int f(float);", "f(1.0f)", "'f(float)'"),
        ("extern constant int table[4];", "table[1]", "variable 'table'"),
        ("int f(void) { __asm__(\"nop\"); return 1; }", "f()", "inline assembly"),
    ];
    for (declaration, value, named) in cases {
        let source = format!("{declaration} kernel void k(global int *o) {{ *o = {value}; }}");
        assert_fails(build(&source, ""), Failure::InvalidProgram, named);
    }
}

#[test]
fn bad_links_are_refused() {
    let helper = object(HELPER);
    let executable = |inputs: &[&Bytes], options| link(inputs, options, ProgramKind::Executable);
    assert_fails(executable(&[&helper, &helper], ""), Failure::InvalidProgram, "helper");
    assert_fails(executable(&[&helper, &object(CALLER)], "-D X"), Failure::InvalidOptions, "-D");
    let needs_library = executable(&[&helper], "-enable-link-options");
    assert_fails(needs_library, Failure::InvalidOptions, "-create-library");
    let cut = helper[..helper.len() / 2].to_vec().into();
    assert_fails(executable(&[&cut], ""), Failure::InvalidBinary, "error:");
}

#[test]
fn a_stored_executable_keeps_its_variables_in_place() {
    let source = "static global long unused __attribute__((used)) = 1;
        constant int table[2] = {3, 4};
        static constant int *global unused_tie __attribute__((used)) = table;
        global int counter = 2;
        kernel void k(global int *o) { *o = table[counter++]; }";
    let built = program(build(source, "-cl-std=CL2.0"));
    let stored = program(link(&[&built.portable], "", ProgramKind::Executable));
    for name in ["table", "counter"] {
        let [before, after] = [&built, &stored].map(|program| {
            let variable = program.variables.list.iter().find(|it| it.name == name).unwrap();
            (variable.offset, variable.bytes.clone())
        });
        assert_eq!(before, after, "{name}");
    }
}
