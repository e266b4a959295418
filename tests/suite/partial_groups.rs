//! Launches whose local size does not divide their global size.

use heddle_tests::{Context, check, sys};

const SOURCE: &str = "kernel void k(global uint *out) {
    local uint members;
    if (get_local_linear_id() == 0) members = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&members);
    barrier(CLK_LOCAL_MEM_FENCE);
    out += 25 * get_global_linear_id();
    for (int d = 0; d < 3; d++)
        vstore8((uint8)(get_global_id(d), get_local_id(d), get_group_id(d), get_local_size(d),
            get_enqueued_local_size(d), get_num_groups(d), get_global_size(d), get_global_offset(d)),
            d, out);
    out[24] = members;
}";

#[test]
fn every_query_is_right_in_faces_edges_and_corners() {
    let cl = Context::new();
    let program = cl.build_with(SOURCE, "-cl-std=CL3.0");
    let (offset, local) = ([5, 0, 9], [8, 3, 2]);
    for global in [[21, 7, 5], [16, 6, 4], [3, 6, 1]] {
        let out = cl.zeros::<u32>(25 * global.iter().product::<usize>());
        check(program.kernel("k", &[&out]).try_run(Some(&offset), &global, Some(&local)));
        for (item, found) in out.read().chunks(25).enumerate() {
            let ids =
                [item % global[0], item / global[0] % global[1], item / global[0] / global[1]];
            let answers = [0, 1, 2].map(|d| {
                let (id, full, all) = (ids[d], local[d], global[d]);
                let size = full.min(all - id / full * full);
                [
                    offset[d] + id,
                    id % full,
                    id / full,
                    size,
                    full,
                    all.div_ceil(full),
                    all,
                    offset[d],
                ]
            });
            let members = answers.iter().map(|answers| answers[3]).product();
            let expected = answers.concat().into_iter().chain([members]).map(|it| it as u32);
            assert_eq!(found, Vec::from_iter(expected), "{ids:?} of {global:?}");
        }
    }
}

#[test]
fn the_options_say_whether_they_are_allowed() {
    let cl = Context::new();
    let source = "kernel void k(global int *out) { out[get_global_id(0)] += 1; }";
    let out = cl.zeros::<i32>(12);
    for (options, code) in [
        ("", sys::CL_INVALID_WORK_GROUP_SIZE),
        ("-cl-std=CL2.0 -cl-uniform-work-group-size", sys::CL_INVALID_WORK_GROUP_SIZE),
        ("-cl-std=CL2.0", sys::CL_SUCCESS),
    ] {
        let kernel = cl.build_with(source, options).kernel("k", &[&out]);
        assert_eq!(kernel.try_run(None, &[10], Some(&[4])), code, "{options}");
    }
    assert_eq!(out.read(), [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0]);
}
