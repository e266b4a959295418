//! The front end by itself. `tests/suite` runs what it makes.

mod arithmetic;
mod linking;
mod refusals;

use std::fs;

use heddle_abi::Pace;
use heddle_ptx::{Error, Source, Translation};

const HEADER: &str = ".version 8.0 .target sm_80 .address_size 64\n";

fn translate_bytes(texts: &[&[u8]]) -> Result<Translation, Error> {
    let names = ["first", "second", "third"].into_iter();
    let sources: Vec<_> = names.zip(texts).map(|(name, text)| Source { name, text }).collect();
    let translation = heddle_ptx::translate(&sources)?;
    heddle_ir::verify(&translation.program.module).unwrap();
    Ok(translation)
}

/// Each module starts on line 2.
fn translate(modules: &[&str]) -> Result<Translation, Error> {
    let texts: Vec<_> = modules.iter().map(|module| format!("{HEADER}{module}")).collect();
    translate_bytes(&texts.iter().map(String::as_bytes).collect::<Vec<_>>())
}

fn kernel(body: &str) -> String {
    format!(".entry k() {{ .reg .pred p; .reg .b32 r; .reg .b64 a; {body} }}")
}

fn printed(text: &[u8]) -> String {
    let Translation { program, facts } = translate_bytes(&[text]).unwrap();
    let kernels = program.kernels.iter().map(|kernel| {
        let name = &program.module.functions[kernel.function].name;
        format!("{name}: {:?}\n", facts[name])
    });
    format!("{}\n{}", program.module, kernels.collect::<String>())
}

#[test]
fn samples_lower_as_recorded() {
    insta::glob!("samples/*.ptx", |path| insta::assert_snapshot!(printed(
        &fs::read(path).unwrap()
    )));
}

#[test]
fn text_may_be_saved_in_any_usual_way() {
    let clean = include_str!("samples/variables.ptx");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace("    ", "\t"));
    let latin = [b"/* caf\xe9 */ ", clean.as_bytes(), b"\0 and what follows in memory"].concat();
    for text in [windows.as_bytes(), &latin] {
        assert_eq!(printed(text), printed(clean.as_bytes()));
    }
}

#[test]
fn a_kernel_that_may_wait_for_the_host_says_so() {
    let poll = ".func poll() { .reg .b32 r; ld.relaxed.sys.b32 r, [64]; }";
    let cases = [
        ("ld.volatile.b32 r, [a]; @p bra over; over:", Pace::Fixed),
        ("again: ld.b32 r, [a]; red.add.u32 [a], 1; @p bra again;", Pace::Looping),
        ("again: ld.volatile.b32 r, [a]; @p bra again;", Pace::Waiting),
        ("again: mov.u32 r, %clock; @p bra again;", Pace::Waiting),
        ("again: call poll; @p bra again;", Pace::Waiting),
    ];
    for (body, pace) in cases {
        let translation = translate(&[&format!("{poll} {}", kernel(body))]).unwrap();
        assert_eq!(translation.facts["k"].pace, pace, "{body}");
    }
}

#[test]
fn a_kernel_has_no_room_for_shared_variables_that_it_never_reaches() {
    let function =
        |name| format!(".shared .b8 {name}_own[1000]; .func {name}() {{ st.b8 [{name}_own], 0; }}");
    let kernels = ".entry one() { call f; } .entry other() { call g; st.b8 [unused_own], 0; }";
    let module = ["unused", "f", "g"].map(function).concat() + kernels;
    let facts = translate(&[&module]).unwrap().facts;
    assert_eq!(["one", "other"].map(|name| facts[name].static_shared_bytes), [1000, 2000]);
}

#[test]
fn a_long_function_needs_little_stack() {
    let step = "add.s64 a, a, 4; @p ret; @p add.s32 r, r, 1;";
    let body = format!(".local .b8 x[8]; mov.u64 a, x; {} st.b32 [a], r;", step.repeat(20_000));
    let module = translate(&[&kernel(&body)]).unwrap().program.module.to_string();
    assert_eq!(module.matches("ptradd").count(), 20_000);
}
