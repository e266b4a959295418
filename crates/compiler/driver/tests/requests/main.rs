//! Requests to the compiler, served in this process.

mod descriptions;
mod files;
mod front_ends;
mod generation;
mod linking;
mod options;

use heddle_abi::{Failure, Header, Product, Program, ProgramKind, Request, Response};

fn compile_as(
    kind: ProgramKind,
    source: &[u8],
    options: &str,
    headers: &[(&str, &str)],
) -> Response {
    let header = |&(name, text): &(&str, &str)| Header {
        name: name.to_owned(),
        source: text.as_bytes().to_vec().into(),
    };
    heddle_compiler::respond(&Request::Compile {
        source: source.to_vec().into(),
        options: shlex::split(options).unwrap(),
        headers: headers.iter().map(header).collect(),
        kind,
    })
}

fn build(source: &str, options: &str) -> Response {
    compile_as(ProgramKind::Executable, source.as_bytes(), options, &[])
}

#[track_caller]
fn program(response: Response) -> Program {
    match response.outcome {
        Ok(Product::Program(program)) => program,
        _ => panic!("no program: {}", response.log),
    }
}

#[track_caller]
fn assert_fails(response: Response, failure: Failure, in_log: &str) {
    assert_eq!(response.outcome.err(), Some(failure), "{}", response.log);
    assert!(response.log.contains(in_log), "no `{in_log}` in: {}", response.log);
}

/// Whether the preprocessor finds `condition` true.
#[track_caller]
fn holds(condition: &str, options: &str) -> bool {
    let source = format!("#if {condition}\nkernel void k(void) {{}}\n#endif");
    !program(build(&source, options)).kernels.is_empty()
}
