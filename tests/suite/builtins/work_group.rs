//! Work-group collectives against their definitions, one straight after another.

use heddle_tests::Context;

/// An expression, and its value for an item of a group with these `x`.
type Case = (&'static str, fn(&[i32], usize) -> i32);

const CASES: &[Case] = &[
    ("work_group_reduce_add(x)", |all, _| all.iter().sum()),
    ("work_group_scan_inclusive_add((double)x)", |all, item| all[..=item].iter().sum()),
    ("work_group_scan_exclusive_add((long)x)", |all, item| all[..item].iter().sum()),
    ("work_group_broadcast(x, LAST(0), LAST(1), 0)", |all, _| all[all.len() - 1]),
    ("work_group_scan_exclusive_min(x)", |all, item| {
        all[..item].iter().copied().fold(i32::MAX, i32::min)
    }),
    ("work_group_reduce_max((float)x)", |all, _| all.iter().copied().fold(i32::MIN, i32::max)),
    ("work_group_scan_inclusive_max((uint)x)", |all, item| {
        all[..=item].iter().map(|&x| x as u32).fold(0, u32::max) as i32
    }),
    ("work_group_any(x == 13)", |all, _| all.contains(&13).into()),
    ("work_group_all(x - 13)", |all, _| (!all.contains(&13)).into()),
];

#[test]
fn collectives_hold_in_groups_of_any_shape() {
    const GROUPS: usize = 3;
    let stores: String = CASES.iter().map(|(call, _)| format!("*out++ = {call};\n")).collect();
    let cl = Context::new();
    let source = format!(
        "#define LAST(axis) get_local_size(axis) - 1
         kernel void k(global int *out, global int *in) {{
             int id = get_group_id(0) * get_local_size(0) * get_local_size(1);
             id += get_local_linear_id();
             int x = in[id];
             out += {} * id;
             {stores}
         }}",
        CASES.len()
    );
    let program = cl.build_with(&source, "-cl-std=CL3.0");
    // The later shapes run on code that does not know the group's size.
    for local in [[64, 1], [1, 1], [100, 1], [7, 5], [16, 16], [4096, 1], [3, 11]] {
        let group = local[0] * local[1];
        let values: Vec<_> = (0..GROUPS * group).map(|id| (id * id % 1999) as i32 - 36).collect();
        let (input, out) = (cl.buffer(&values), cl.zeros::<i32>(values.len() * CASES.len()));
        program.kernel("k", &[&out, &input]).run_groups(&[GROUPS * local[0], local[1]], &local);
        // Checking an item takes as long as its group is large, so large groups are sampled.
        let out = out.read();
        for (id, results) in out.chunks(CASES.len()).enumerate().step_by(group / 200 + 1) {
            let all = &values[id / group * group..][..group];
            for ((call, definition), &result) in CASES.iter().zip(results) {
                assert_eq!(result, definition(all, id % group), "{call} for {id} in {local:?}");
            }
        }
    }
}
