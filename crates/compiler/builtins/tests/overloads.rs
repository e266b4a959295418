//! Every overload that Clang declares for the advertised features is in the library.
//!
//! The compiler gets its declarations from a table inside Clang, which cannot be listed. So these
//! tests call each function of `opencl-c.h`, and look up the symbols that the calls come out as.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use heddle_builtins::{EXTENSIONS, module_defining};

const ENABLE_HALF: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

fn clang(standard: &str, arguments: &[&str], source: &str) -> String {
    let extensions: String = EXTENSIONS.iter().map(|name| format!(",+{name}")).collect();
    let mut child = Command::new(env!("HEDDLE_CLANG"))
        .args(["--target=spir64-unknown-unknown", "-xcl", "-w", "-", "-o", "-"])
        .args([&format!("-cl-std={standard}"), "-Xclang", &format!("-cl-ext=-all{extensions}")])
        // Stored binaries call these overloads, as well as those for generic pointers.
        .arg("-D__opencl_c_named_address_space_builtins")
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

/// The name and the parameter list of each function in the header.
fn declarations(header: &str) -> impl Iterator<Item = (&str, &str)> {
    header.split(';').filter(|text| text.contains("((overloadable))")).map(|text| {
        let (before, parameters) = text.rsplit_once('(').unwrap();
        (before.split_whitespace().last().unwrap(), parameters.trim_end().trim_end_matches(')'))
    })
}

/// The header names a few parameters. A type of several words ends in `*` or, for images, in `_t`.
fn type_of(parameter: &str) -> &str {
    let parameter = parameter.trim();
    let before_last_word = parameter.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    if before_last_word.is_empty() || parameter.ends_with("_t") {
        parameter
    } else {
        before_last_word
    }
}

/// A function that passes its parameters on to `name`.
fn caller(number: usize, name: &str, declared: &str) -> String {
    let types = declared.split(',').map(type_of).filter(|ty| !["", "void"].contains(ty));
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (index, ty) in types.enumerate() {
        parameters.push(format!("{ty} p{index}"));
        arguments.push(format!("p{index}"));
    }
    format!("void call{number}({}) {{ {name}({}); }}", parameters.join(","), arguments.join(","))
}

fn assert_complete(standard: &str) {
    let header = clang(standard, &["-cl-no-stdinc", "-E", "-P"], "#include <opencl-c.h>");
    let mut source = ENABLE_HALF.to_owned();
    for (number, (name, declared)) in declarations(&header).enumerate() {
        writeln!(source, "{}", caller(number, name, declared)).unwrap();
    }

    let assembly = clang(standard, &["-O0", "-S", "-emit-llvm"], &source);
    let symbols: Vec<_> = assembly
        .lines()
        .filter_map(|line| line.strip_prefix("declare ")?.split_once('@')?.1.split('(').next())
        .collect();
    assert!(symbols.len() > 10_000, "only {} overloads were found", symbols.len());
    let missing: Vec<_> = symbols.iter().filter(|name| module_defining(name).is_none()).collect();
    assert!(missing.is_empty(), "{} are missing: {missing:?}", missing.len());
}

#[test]
fn opencl_c_1_2_is_complete() {
    assert_complete("CL1.2");
}

#[test]
fn opencl_c_3_0_is_complete() {
    assert_complete("CL3.0");
}

#[test]
fn support_routines_have_their_plain_names() {
    let routines = "memcpy memmove memset fma fmaf fminf fmaxf __extendhfsf2 __extendhfdf2 \
        __truncsfhf2 __truncdfhf2 __udivti3 __umodti3 __divti3 __modti3";
    for name in routines.split(' ') {
        assert!(module_defining(name).is_some(), "{name} is missing");
    }
}

#[test]
fn other_names_are_not_found() {
    for name in ["", "main", "memcp", "memcpyy", "__heddle_barrier", "~"] {
        assert_eq!(module_defining(name), None, "{name}");
    }
}
