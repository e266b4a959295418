use std::fs;
use std::path::Path;

use heddle_abi::{Failure, ProgramKind, Response};

use crate::{assert_fails, build, compile_as, program};

const NAMED_BY_HEADER: &str = "#include \"name.h\"\nkernel void NAME(void) {}";

fn kernel_name(response: Response) -> String {
    program(response).kernels.remove(0).name
}

fn digest_of(response: &Response, path: &Path) -> Option<Option<[u8; 32]>> {
    response.consulted.iter().find(|file| file.path == path).map(|file| file.digest)
}

#[test]
fn source_is_taken_as_editors_save_it() {
    let forms: [&[u8]; 4] = [
        b"\xef\xbb\xbfkernel void k(void) {}",
        b"// caf\xe9\r\n#define K \\\r\n k\r\nkernel\tvoid K(void) {}\r\n",
        b"kernel void k(void) {}\0\0",
        b"/* no final newline */ kernel void k(void) {} //",
    ];
    for form in forms {
        let response = compile_as(ProgramKind::Executable, form, "-Werror", &[]);
        assert_eq!(kernel_name(response), "k");
    }
}

#[test]
fn files_that_were_read_or_missed_are_reported() {
    let root = tempfile::tempdir().unwrap();
    let (missing, present) = (root.path().join("not yet"), root.path().join("with space"));
    fs::create_dir(&present).unwrap();
    fs::write(present.join("name.h"), "#define NAME found").unwrap();

    let options = format!("-I '{}' '-I{}'", missing.display(), present.display());
    let response = build(NAMED_BY_HEADER, &options);
    assert_eq!(digest_of(&response, &missing.join("name.h")), Some(None));
    let digest = blake3::hash(b"#define NAME found").into();
    assert_eq!(digest_of(&response, &present.join("name.h")), Some(Some(digest)));
    assert!(response.repeatable);
    assert_eq!(kernel_name(response), "found");
}

#[test]
fn headers_in_memory_come_before_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("name.h"), "#define NAME disk").unwrap();
    let options = format!("-I '{}'", folder.path().display());
    let headers = [
        ("name.h", "#include <deep/inner.h>"),
        ("name.h", "#define NAME second"),
        ("deep/inner.h", "#include \"../last.h\"\n#include <last.h>"),
        ("last.h", "#pragma once\nconstant int once = 1;\n#define NAME memory"),
    ];
    let source = NAMED_BY_HEADER.as_bytes();
    assert_eq!(kernel_name(compile_as(ProgramKind::Object, source, &options, &headers)), "memory");
}

#[test]
fn what_cannot_be_included_fails_quickly() {
    let folder = tempfile::tempdir().unwrap();
    let options = format!("-I '{}'", folder.path().display());
    let header = folder.path().join("name.h");
    let refused =
        |reason| assert_fails(build(NAMED_BY_HEADER, &options), Failure::InvalidProgram, reason);

    refused("'name.h' file not found");
    fs::write(&header, "#include \"name.h\"").unwrap();
    refused("nested too deeply");
    fs::File::create(&header).unwrap().set_len(1 << 30).unwrap();
    refused("larger than 256 MiB");
}

#[test]
fn reading_the_clock_is_not_repeatable() {
    assert!(
        !build("#define JOIN(a, b) a##b\nconstant char t[] = JOIN(__TI, ME__);", "").repeatable
    );
    assert!(build("// __TIME__", "").repeatable);
}
