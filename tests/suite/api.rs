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
fn rival_builds_give_the_same_results_and_can_be_turned_off() {
    let program = CProgram::compile("api/tuning.c");
    let builds = |tuning| {
        let mut command = program.command();
        let log = run(command.env("HEDDLE_LOG", "1").env("HEDDLE_TUNING", tuning)).stderr;
        Vec::from_iter(log.lines().filter(|line| line.contains(" code for ")).map(str::to_owned))
    };
    let tuned = builds("1");
    for rival in
        ["constants: [(1, 7), (3, 200)]", "constants: [(3, 200)]", "Width(", "[(1, 12347), "]
    {
        assert!(tuned.iter().any(|build| build.contains(rival)), "{rival}: {tuned:#?}");
    }
    assert_eq!(builds("0").len(), 2);
}

#[test]
fn a_value_that_is_left_open_is_the_same_at_every_width_and_harms_no_other() {
    let program = CProgram::compile("api/open_values.c");
    let printed = |width| run(program.command().env("HEDDLE_WIDTH", width)).stdout;
    assert_eq!(printed("serial"), printed("16"));
}

#[test]
fn an_index_that_wraps_round_a_row_stays_in_it() {
    run(CProgram::compile("api/rings.c").command().env("HEDDLE_WIDTH", "1"));
}

#[test]
fn a_short_table_may_end_with_its_page() {
    run(CProgram::compile("api/tables.c").command().env("HEDDLE_WIDTH", "32"));
}

#[test]
fn sub_groups() {
    passes("api/sub_groups.c");
}

#[test]
fn volatile_memory_and_work_queues() {
    let program = CProgram::compile("api/volatile.c");
    for width in ["serial", "1", "4", "32"] {
        run(program.command().env("HEDDLE_WIDTH", width));
    }
}

#[test]
fn images() {
    passes("api/images.c");
}
