//! PTX as people and other compilers write it. `recorded.rs` has each instruction, and NVRTC's PTX.

use std::process::Command;

use heddle_tests::{run, suite_file, tool};

fn run_python_tests(name: &str) {
    let mut python = Command::new(tool("cuda-python/bin/python"));
    python.env("PYTHONPATH", suite_file("recorded")).current_dir(suite_file("ptx"));
    let finished = run(python.args(["-B", "-m", "unittest", name]));
    assert!(finished.stderr.ends_with("\nOK\n"), "{}", finished.stderr);
}

#[test]
fn handwritten_ptx_does_what_the_manual_says() {
    run_python_tests("handwritten.Running");
}

/// A trap spoils the context, so this has a process to itself.
#[test]
fn a_kernel_that_outgrows_its_stack_traps() {
    run_python_tests("handwritten.Trapping");
}

#[test]
fn clangs_ptx_runs() {
    run_python_tests("from_clang");
}

#[test]
fn kernels_built_on_nvidias_libraries_run() {
    run_python_tests("libraries");
}

/// The kernels that exercise the language, since floating-point results depend on optimization.
#[test]
fn nvrtcs_ptx_for_a_debugger_gives_the_same_results() {
    let mut python = Command::new(tool("cuda-python/bin/python"));
    python.arg("-B").arg(suite_file("recorded")).args(["programs", "--nvrtc=-G", "--only"]);
    let finished = run(python.arg("structures|recursion|pointers|virtual|heap|printing"));
    assert!(finished.stdout.starts_with("7 of 7 cases"), "{}", finished.stdout);
}
