use heddle_ptx::ErrorKind;

use crate::{kernel, translate};

#[test]
fn modules_share_what_is_visible_and_keep_the_rest() {
    let first = format!(
        ".extern .func f(); .extern .global .u32 shared; .global .u32 own = 1; {}",
        kernel("call f; st.u32 [shared], 0; st.u32 [own], 0;")
    );
    let second = ".visible .global .u32 shared = 2; .global .u32 own = 3;
        .visible .func f() { st.u32 [own], 0; }";
    let module = translate(&[&first, second]).unwrap().program.module;
    let first_bytes = |name: &str| -> Vec<u8> {
        let function = &module.functions[module.function_named(name).unwrap()];
        let first_byte = |inst: heddle_ir::Inst| match function[inst].op {
            heddle_ir::Op::GlobalAddress(id) => Some(module.globals[id].bytes[0]),
            _ => None,
        };
        function.all_insts().into_iter().filter_map(first_byte).collect()
    };
    assert_eq!(first_bytes("k"), [2, 1]);
    assert_eq!(first_bytes("ptx.f"), [3]);
}

#[test]
fn a_weak_definition_yields() {
    let [one, two] = [1, 2].map(|value| format!(".weak .global .u8 x = {value};"));
    for (third, kept) in [("", 1), (".visible .global .u8 x = 3;", 3)] {
        let module = translate(&[&one, &two, third]).unwrap().program.module;
        assert_eq!(module.globals.values().map(|it| it.bytes[0]).collect::<Vec<_>>(), [kept]);
    }
}

#[test]
fn errors_name_the_module() {
    let (visible, user) =
        (".visible .func f() {}", format!(".extern .func f(); {}", kernel("call f;")));
    let cases = [
        ([visible, visible], ErrorKind::Invalid, "second:2: error: 'f' is defined twice"),
        ([".func f() {}", &user], ErrorKind::Unresolved, "second:2: error: 'f' is not defined"),
    ];
    for (modules, kind, message) in cases {
        let error = translate(&modules).err().unwrap();
        assert_eq!((error.kind, error.to_string().as_str()), (kind, message));
    }
}
