//! Builtins through which work-items cooperate: atomics and asynchronous copies.

use heddle_tests::Context;

#[test]
fn atomic_updates_are_all_counted() {
    let cl = Context::new();
    let program = cl.build(
        "kernel void k(global long *wide, global int *narrow) {
             local int count;
             int id = get_global_id(0);
             if (get_local_id(0) == 0) count = 0;
             barrier(CLK_LOCAL_MEM_FENCE);
             if (atomic_inc(&count) == get_local_size(0) - 1) atomic_dec(&narrow[0]);
             atomic_min(&narrow[1], 10 - id);
             atomic_max((global uint *)&narrow[2], (uint)(10 - id));
             atomic_or(&narrow[3], 1 << id % 8);
             atom_add(&wide[0], (long)id << 32);
             long seen = 0, expected;
             do {
                 expected = seen;
                 seen = atom_cmpxchg(&wide[1], expected, expected + 3);
             } while (seen != expected);
         }",
    );
    let (wide, narrow) = (cl.zeros::<i64>(2), cl.zeros::<i32>(4));
    program.kernel("k", &[&wide, &narrow]).run_groups(&[1000], &[20]);
    assert_eq!(narrow.read(), [-50, -989, -1, 255]);
    assert_eq!(wide.read(), [499_500 << 32, 3000]);
}

#[test]
fn c11_atomics_add_floats_and_elect_one_item() {
    let cl = Context::new();
    let program = cl.build_with(
        "kernel void k(global atomic_float *sum, global atomic_flag *flag, global atomic_int *won) {
             float seen = atomic_load_explicit(sum, memory_order_relaxed, memory_scope_device);
             while (!atomic_compare_exchange_weak(sum, &seen, seen + 0.5f)) {}
             if (!atomic_flag_test_and_set(flag))
                 atomic_fetch_add_explicit(won, 1, memory_order_release);
         }",
        "-cl-std=CL3.0",
    );
    let (sum, flag, won) = (cl.zeros::<f32>(1), cl.zeros::<i32>(1), cl.zeros::<i32>(1));
    program.kernel("k", &[&sum, &flag, &won]).run(&[1001]);
    assert_eq!((sum.read(), won.read()), (vec![500.5], vec![1]));
}

#[test]
fn float_atomics_work_through_any_pointer() {
    let cl = Context::new();
    let program = cl.build_with(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         void add(atomic_float *at, float x) {
             atomic_fetch_add_explicit(at, x, memory_order_relaxed);
         }
         kernel void k(global atomic_float *sums, global atomic_double *ends,
                       global atomic_half *h) {
             local atomic_float own;
             int id = get_global_id(0);
             if (get_local_id(0) == 0) atomic_init(&own, 0);
             barrier(CLK_LOCAL_MEM_FENCE);
             add(id % 2 ? (atomic_float *)&own : (atomic_float *)&sums[0], 0.5f);
             barrier(CLK_LOCAL_MEM_FENCE);
             if (get_local_id(0) == 0) atomic_fetch_sub(&sums[1], atomic_load(&own));
             atomic_fetch_min(&ends[0], id == 7 ? NAN : 3.0 - id);
             atomic_fetch_max(&ends[1], (double)id);
             atomic_fetch_add(&h[0], 1.0h);
             if (id == 5) atomic_store(&h[2], 3.0h);
             atomic_fetch_max(&h[1], (half)(id % 3));
         }",
        "-cl-std=CL3.0",
    );
    let (sums, ends, halves) =
        (cl.zeros::<f32>(2), cl.buffer(&[f64::NAN, 0.0]), cl.zeros::<u16>(3));
    program.kernel("k", &[&sums, &ends, &halves]).run_groups(&[1024], &[32]);
    assert_eq!(sums.read(), [256.0, -256.0]);
    assert_eq!(ends.read(), [-1020.0, 1023.0]);
    // The bits of 1024, 2 and 3.
    assert_eq!(halves.read(), [0x6400, 0x4000, 0x4200]);
}

#[test]
fn asynchronous_copies_gather_and_scatter() {
    let cl = Context::new();
    let program = cl.build(
        "kernel void k(global int *out, global int *in) {
             local int tile[24];
             int group = get_group_id(0);
             event_t events[2];
             events[0] = async_work_group_copy(tile, in + 21 * group, 21, 0);
             events[1] = async_work_group_strided_copy(tile + 21, in + group, 3, 10, 0);
             wait_group_events(2, events);
             tile[23 - get_local_id(0)] += 100;
             barrier(CLK_LOCAL_MEM_FENCE);
             events[0] = async_work_group_strided_copy(out + group, tile, 24, 2, 0);
             wait_group_events(1, events);
         }",
    );
    let (out, input) = (cl.zeros::<i32>(48), cl.buffer(&Vec::from_iter(0..42)));
    program.kernel("k", &[&out, &input]).run_groups(&[4], &[2]);
    let expected: Vec<_> =
        (0..21).flat_map(|i| [i, 21 + i]).chain([0, 1, 110, 111, 120, 121]).collect();
    assert_eq!(out.read(), expected);
}
