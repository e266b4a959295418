//! Sub-group functions against their definitions, at each size and in groups of awkward shapes.

use heddle_tests::Context;

use super::ENABLE_HALF;

/// What one work-item can know of its sub-group.
struct Lane<'a> {
    /// The `x` of each lane, or `None` for those that do not reach the call.
    values: &'a [Option<i32>],
    lane: usize,
    capacity: usize,
}

impl Lane<'_> {
    fn at(&self, lane: usize) -> Option<i32> {
        *self.values.get(lane)?
    }

    fn all(&self) -> impl Iterator<Item = i32> {
        self.values.iter().flatten().copied()
    }

    fn before(&self, end: usize) -> impl Iterator<Item = i32> {
        self.values[..end].iter().flatten().copied()
    }

    fn cluster(&self, size: usize) -> impl Iterator<Item = i32> {
        self.values.iter().skip(self.lane / size * size).take(size).flatten().copied()
    }

    fn odd_lanes(&self) -> u64 {
        let is_odd = |&lane: &usize| self.at(lane).is_some_and(|x| x & 1 == 1);
        (0..self.capacity).filter(is_odd).map(|lane| 1 << lane).sum()
    }
}

/// An expression, and its value where that is defined.
type Case = (&'static str, fn(&Lane) -> Option<i32>);

/// Every lane reaches these.
const UNIFORM: &[Case] = &[
    ("get_sub_group_local_id()", |it| Some(it.lane as i32)),
    ("get_sub_group_size()", |it| Some(it.values.len() as i32)),
    ("get_max_sub_group_size()", |it| Some(it.capacity as i32)),
    ("sub_group_all(x > -90)", |it| Some(it.all().all(|x| x > -90).into())),
    ("sub_group_any(x > 90)", |it| Some(it.all().any(|x| x > 90).into())),
    ("sub_group_broadcast((long3)(0, 1, x), 1).z", |it| it.at(1)),
    ("sub_group_reduce_add((float)x)", |it| Some(it.all().sum())),
    ("sub_group_reduce_max((uchar)x)", |it| it.all().map(|x| x & 0xff).max()),
    ("sub_group_scan_inclusive_add(x)", |it| Some(it.before(it.lane + 1).sum())),
    ("sub_group_scan_inclusive_max((half)x)", |it| it.before(it.lane + 1).max()),
    ("sub_group_scan_exclusive_min((short)x)", |it| it.before(it.lane).min().or(Some(0x7fff))),
    ("sub_group_rotate((double)x, -3)", |it| it.at((it.lane + it.capacity - 3) % it.capacity)),
    ("sub_group_clustered_rotate(x, 5, 4)", |it| it.at(it.lane / 4 * 4 + (it.lane + 5) % 4)),
];

/// Only some lanes reach these.
const DIVERGENT: &[Case] = &[
    ("sub_group_elect()", |it| Some((it.before(it.lane).count() == 0).into())),
    ("sub_group_broadcast_first(x)", |it| it.all().next()),
    ("sub_group_non_uniform_all(x % 3)", |_| Some(1)),
    ("sub_group_non_uniform_all_equal(x / 90)", |it| {
        Some((it.all().min()? / 90 == it.all().max()? / 90).into())
    }),
    ("sub_group_shuffle((char)x, x & 3)", |it| it.at(it.at(it.lane)? as usize & 3)),
    ("sub_group_shuffle_xor(x, 3)", |it| it.at(it.lane ^ 3)),
    ("sub_group_shuffle_up(x, 2)", |it| it.at(it.lane.checked_sub(2)?)),
    ("sub_group_shuffle_down(x, 1)", |it| it.at(it.lane + 1)),
    ("ODD.x", |it| Some(it.odd_lanes() as i32)),
    ("ODD.y | ODD.z | ODD.w", |it| Some((it.odd_lanes() >> 32) as i32)),
    ("sub_group_inverse_ballot(ODD)", |it| Some(it.at(it.lane)? & 1)),
    ("sub_group_ballot_bit_count((uint4)-1)", |it| Some(it.capacity as i32)),
    ("sub_group_ballot_exclusive_scan(ODD)", |it| Some(it.before(it.lane).map(|x| x & 1).sum())),
    ("sub_group_ballot_find_msb(ODD)", |it| Some(it.odd_lanes().checked_ilog2()? as i32)),
    ("sub_group_ballot_find_lsb(get_sub_group_ge_mask())", |it| Some(it.lane as i32)),
    ("sub_group_non_uniform_reduce_mul((uint)x)", |it| it.all().reduce(i32::wrapping_mul)),
    ("sub_group_non_uniform_scan_exclusive_and(x)", |it| {
        Some(it.before(it.lane).fold(-1, |all, x| all & x))
    }),
    ("sub_group_non_uniform_scan_inclusive_logical_xor(x & 2)", |it| {
        Some(it.before(it.lane + 1).fold(0, |odd, x| odd ^ (x >> 1 & 1)))
    }),
    ("sub_group_non_uniform_scan_exclusive_logical_and(x & 6)", |it| {
        Some(it.before(it.lane).all(|x| x & 6 != 0).into())
    }),
    ("sub_group_clustered_reduce_min((long)x, 4)", |it| it.cluster(4).min()),
];

fn source(capacity: usize) -> String {
    let store = |cases: &[Case]| -> String {
        cases.iter().map(|(call, _)| format!("*(out += items) = {call};\n")).collect()
    };
    format!(
        "{ENABLE_HALF}
         #define ODD sub_group_ballot(x & 1)
         __attribute__((intel_reqd_sub_group_size({capacity})))
         kernel void k(global int *out, global int *in, int items) {{
             int id = get_group_id(0) * items / 2 + get_local_linear_id(), x = in[id];
             *(out += id) = get_sub_group_id() + 1000 * get_num_sub_groups();
             {}
             if (x % 3 == 0) return;
             {}
         }}",
        store(UNIFORM),
        store(DIVERGENT)
    )
}

/// Runs two groups of the size `local`.
fn assert_definitions(capacity: usize, local: [usize; 2]) {
    let group = local[0] * local[1];
    let items = 2 * group;
    let values: Vec<i32> = (0..items as i32).map(|id| id * id * 37 % 199 - 99).collect();
    let cl = Context::new();
    let program = cl.build_with(&source(capacity), "-cl-std=CL3.0");
    let out = cl.zeros::<i32>(items * (1 + UNIFORM.len() + DIVERGENT.len()));
    let input = cl.buffer(&values);
    let kernel = program.kernel("k", &[&out, &input, &(items as i32)]);
    kernel.run_groups(&[2 * local[0], local[1]], &local);
    let out = out.read();

    for id in 0..items {
        let (sub_group, lane) = (id % group / capacity, id % group % capacity);
        let members = &values[id - lane..][..capacity.min(group - sub_group * capacity)];
        let mut results = out[id..].iter().step_by(items).copied();
        assert_eq!(results.next(), Some((sub_group + 1000 * group.div_ceil(capacity)) as i32));
        for (cases, diverges) in [(UNIFORM, false), (DIVERGENT, true)] {
            let arrives = |x: i32| (!diverges || x % 3 != 0).then_some(x);
            let values: Vec<_> = members.iter().copied().map(arrives).collect();
            let it = Lane { values: &values, lane, capacity };
            for ((call, definition), result) in cases.iter().zip(&mut results) {
                if let Some(expected) = values[lane].and_then(|_| definition(&it)) {
                    assert_eq!(result, expected, "{call} in lane {lane} of {values:?}");
                }
            }
        }
    }
}

#[test]
fn full_sub_groups() {
    assert_definitions(4, [32, 1]);
    assert_definitions(16, [32, 2]);
    assert_definitions(64, [128, 1]);
}

#[test]
fn a_short_last_sub_group() {
    assert_definitions(8, [3, 1]);
    assert_definitions(32, [75, 1]);
}

#[test]
fn sub_groups_that_span_rows() {
    assert_definitions(16, [8, 8]);
    assert_definitions(16, [7, 5]);
}

#[test]
fn a_sub_group_may_wait_for_a_later_one() {
    let cl = Context::new();
    let program = cl.build_with(
        "kernel void k(global int *order) {
             local atomic_uint turn;
             if (get_local_id(0) == 0) atomic_init(&turn, get_num_sub_groups() - 1);
             barrier(CLK_LOCAL_MEM_FENCE);
             if (sub_group_elect()) {
                 while (atomic_load(&turn) != get_sub_group_id()) {}
                 order[0] = 10 * order[0] + get_sub_group_id() + 1;
                 atomic_fetch_sub(&turn, 1);
             }
             sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
         }",
        "-cl-std=CL3.0",
    );
    let order = cl.zeros::<i32>(1);
    program.kernel("k", &[&order]).run_groups(&[64], &[64]);
    assert_eq!(order.read(), [4321]);
}

#[test]
fn the_extensions_need_no_language_option() {
    let cl = Context::new();
    let program = cl.build(
        "kernel void k(global int *out) {
             int i = get_global_id(0);
             out[i] = sub_group_reduce_add(i) + sub_group_shuffle_xor(i, 1) * cl_khr_subgroups;
         }",
    );
    let out = cl.zeros::<i32>(4);
    program.kernel("k", &[&out]).run_groups(&[4], &[4]);
    assert_eq!(out.read(), [7, 6, 9, 8]);
}
