//! Source that tempts a compiler into a wrong result or a crash.

use heddle_tests::{Context, Local, sys};

/// Runs the kernel `k` on one buffer, with a work-item for each value.
fn apply(source: &str, values: &[i32]) -> Vec<i32> {
    let cl = Context::new();
    let buffer = cl.buffer(values);
    cl.build(source).kernel("k", &[&buffer]).run(&[values.len()]);
    buffer.read()
}

#[test]
fn a_test_for_zero_after_a_division_still_works() {
    let source = "kernel void k(global int *io) {
        int divisor = io[get_global_id(0)], quotient = 100 / divisor + 100u % divisor;
        io[get_global_id(0)] = divisor == 0 ? -7 : quotient;
    }";
    assert_eq!(apply(source, &[0, 1, 30, 0]), [-7, 100, 13, -7]);
}

#[test]
fn a_constant_zero_divisor_spoils_only_its_own_lane() {
    let source = "kernel void k(global int *io) { *io = ((int2)(*io) / (int2)(0, 4)).y; }";
    assert_eq!(apply(source, &[20]), [5]);
}

#[test]
fn memory_may_be_viewed_as_another_type() {
    let source = "kernel void k(global int *io) {
        *io = 0;
        *(global float *)io = 1.0f;
        *io += ((global short *)io)[1];
    }";
    assert_eq!(apply(source, &[9]), [0x3f80_3f80]);
}

#[test]
fn a_programs_names_do_not_replace_the_librarys() {
    let source = "int memcpy(int x) { return x + 1; }
        int memmove(int x) { return x + 2; }
        int memset(int x) { return x + 4; }
        typedef struct { int part[999]; } big;
        kernel void k(global int *io) {
            big a = {{0}}, b;
            a.part[*io] = 10;
            b = a;
            *io = memcpy(memmove(memset(b.part[*io] + b.part[*io + 1])));
        }";
    assert_eq!(apply(source, &[500]), [17]);
}

#[test]
fn constants_may_point_at_constants() {
    let source = "constant int odd[] = {1, 3}, even[] = {2, 4};
        constant int *constant rows[] = {odd, even + 1};
        kernel void k(global int *io) { io[get_global_id(0)] = *rows[io[get_global_id(0)]]; }";
    assert_eq!(apply(source, &[1, 0]), [4, 1]);
}

#[test]
fn recursive_and_merely_inline_functions_run() {
    let source = "inline int less(int n) { return n - 1; }
        int odd(int n);
        __attribute__((noinline)) int even(int n) { return n ? odd(less(n)) : 1; }
        int odd(int n) { return n ? even(less(n)) : 0; }
        kernel void k(global int *io) { io[get_global_id(0)] = even(io[get_global_id(0)]); }";
    assert_eq!(apply(source, &[0, 7, 10]), [1, 0, 1]);
}

#[test]
fn each_work_item_changes_its_own_copy_of_a_struct() {
    let cl = Context::new();
    let program = cl.build(
        "typedef struct { int part[2]; } pair;
         kernel void k(global int *out, pair given) {
             given.part[get_global_id(0) & 1] += 10;
             out[get_global_id(0)] = given.part[0] * 100 + given.part[1];
         }",
    );
    let out = cl.zeros::<i32>(4);
    program.kernel("k", &[&out, &(1i64 | 2 << 32)]).run(&[4]);
    assert_eq!(out.read(), [1102, 112, 1102, 112]);
}

#[test]
fn restrict_does_not_hide_other_work_items() {
    let cl = Context::new();
    let program = cl.build(
        "kernel void k(global int *restrict out, local int *restrict slot) {
             int me = get_local_id(0);
             slot[me] = out[me] = 0;
             barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
             slot[me ^ 1] = me, out[me ^ 1] = 10 * me;
             barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
             out[me] += slot[me];
         }",
    );
    let out = cl.zeros::<i32>(4);
    program.kernel("k", &[&out, &Local(16)]).run_groups(&[4], &[4]);
    assert_eq!(out.read(), [11, 0, 33, 22]);
}

#[test]
fn long_chains_build() {
    let sum = " + x".repeat(20_000);
    let choices: String = (0..500).map(|n| format!("if (x == {n}) x = {}; else ", 2 * n)).collect();
    let source =
        format!("kernel void k(global int *io) {{ int x = *io; {choices}; *io = 0{sum}; }}");
    assert_eq!(apply(&source, &[300]), [600 * 20_000]);
}

#[test]
fn nesting_past_the_limit_is_a_failed_build() {
    let cl = Context::new();
    for (open, close) in [("(", ")"), ("({", ";})"), ("io[", "]")] {
        let value = open.repeat(50_000) + "0" + &close.repeat(50_000);
        let source = format!("kernel void k(global int *io) {{ *io = {value}; }}");
        let failure = cl.try_build(&source, "").err().unwrap();
        assert_eq!(failure.code, sys::CL_BUILD_PROGRAM_FAILURE);
        assert!(failure.log.contains("nesting level exceeded"), "{}", failure.log);
    }
}
