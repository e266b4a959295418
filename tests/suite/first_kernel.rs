//! The shortest ways through the whole path, from source to result.

use heddle_tests::{Child, Context, Local, sys};

#[test]
fn a_kernel_computes() {
    let cl = Context::new();
    let program = cl.build(
        "kernel void scale(global float *values, float factor) {
             values[get_global_id(0)] *= factor;
         }",
    );
    let values = cl.buffer(&[1.0f32, 2.0, 3.0]);
    program.kernel("scale", &[&values, &0.5f32]).run(&[3]);
    assert_eq!(values.read(), [0.5, 1.0, 1.5]);
}

#[test]
fn a_group_shares_local_memory_at_any_width() {
    for width in ["serial", "8"] {
        Child::new().env("HEDDLE_WIDTH", width).run(|| {
            let cl = Context::new();
            let program = cl.build(
                "kernel void mirror(global int *out, local int *tile) {
                     tile[get_local_id(0)] = get_global_id(0);
                     barrier(CLK_LOCAL_MEM_FENCE);
                     out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
                 }",
            );
            let out = cl.zeros::<i32>(6);
            program.kernel("mirror", &[&out, &Local(12)]).run_groups(&[6], &[3]);
            assert_eq!(out.read(), [2, 1, 0, 5, 4, 3]);
        });
    }
}

#[test]
fn a_failed_build_has_a_log_and_prints_nothing() {
    Child::new().run_and_check(
        || {
            let cl = Context::new();
            let failure = cl.try_build("kernel void k() {\n  missing = 1;\n}", "").err().unwrap();
            assert_eq!(failure.code, sys::CL_BUILD_PROGRAM_FAILURE);
            assert!(failure.log.contains(":2:3"), "{}", failure.log);
            assert!(failure.log.contains("missing = 1;"), "{}", failure.log);
        },
        |finished| {
            finished.assert_success();
            assert_eq!(finished.stdout + &finished.stderr, "");
        },
    );
}
