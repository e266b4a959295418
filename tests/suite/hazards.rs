//! Stress cases drawn from what users of OpenCL runtimes report. Each runs in a process of its own.

use heddle_tests::{CProgram, run, try_run};
use tempfile::TempDir;

/// Runs each case that the C file lists, with an empty cache, and reports all that fail.
pub fn run_cases(file: &str) {
    let program = CProgram::compile(file);
    let names = run(&mut program.command()).stdout;
    assert!(!names.is_empty(), "{file} lists no case");
    let failure = |name| {
        let folder = TempDir::new().unwrap();
        let mut command = program.command();
        command.arg(name).env_remove("HEDDLE_CACHE_DIR");
        command.env("XDG_CACHE_HOME", folder.path()).env("TMPDIR", folder.path());
        let finished = try_run(&mut command);
        let report = format!("{name}: {}\n{}\n", finished.status, finished.stderr);
        (!finished.status.success()).then_some(report)
    };
    let failures: String = names.lines().filter_map(failure).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn reported_faults() {
    run_cases("hazards/cases.c");
}

#[test]
fn queues_threads_and_memory() {
    run_cases("hazards/queues.c");
}

#[test]
fn host_process_and_cache() {
    run_cases("hazards/process.c");
}
