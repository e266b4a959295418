//! The rules of the OpenCL API, checked from C: each file of `api/` is a program of assertions.

use heddle_tests::{CProgram, run};

#[track_caller]
fn passes(name: &str) {
    let finished = run(CProgram::compile(name).command().env_remove("HEDDLE_LOG"));
    assert_eq!(finished.stdout + &finished.stderr, "", "the driver printed something");
}

#[test]
fn errors() {
    passes("api/errors.c");
}

#[test]
fn refusals_are_printed_on_request() {
    let printed = run(CProgram::compile("api/errors.c").command().env("HEDDLE_LOG", "1")).stderr;
    assert!(printed.contains("clCreateBuffer: size is 0"), "{printed}");
}

#[test]
fn devices() {
    passes("api/devices.c");
}

#[test]
fn queues() {
    passes("api/queues.c");
}

#[test]
fn events() {
    passes("api/events.c");
}

#[test]
fn buffers() {
    passes("api/buffers.c");
}

#[test]
fn shared_virtual_memory() {
    passes("api/svm.c");
}

#[test]
fn unified_shared_memory() {
    passes("api/usm.c");
}

#[test]
fn command_buffers() {
    passes("api/command_buffers.c");
}

#[test]
fn programs() {
    passes("api/programs.c");
}

#[test]
fn kernels() {
    passes("api/kernels.c");
}

#[test]
fn sub_groups() {
    passes("api/sub_groups.c");
}

#[test]
fn images() {
    passes("api/images.c");
}
