//! Binaries that earlier releases wrote must open for ever. Never regenerate one.

use heddle_tests::{CProgram, run, suite_file};

#[test]
fn version_1_opens_and_runs() {
    let open = CProgram::compile("binaries/open.c");
    let finished = run(open.command().arg(suite_file("binaries/version-1.bin")));
    assert_eq!(finished.stdout, "before\nstored 100,3\nafter\n");
}
