//! Pointers whose address space is known only at run time.

use heddle_tests::{Context, Local};

const ITEMS: usize = 40;

/// Runs `body` where `p` points to 100 times the number of its place, plus the work-item's id. The
/// places are a buffer, a program's variable, a local argument, a local variable and a private one.
fn run(body: &str) -> impl Iterator<Item = (i32, i32, i32)> {
    let source = format!(
        "global int variable[{ITEMS}];
        kernel void k(global int *io, global int *buffer, local int *argument) {{
            local int shared[{ITEMS}];
            int id = get_local_id(0), own[3] = {{0}}, result;
            int *places[] = {{buffer + id, variable + id, argument + id, shared + id, own + id % 3}};
            for (int place = 0; place < 5; place++) *places[place] = 100 * place + id;
            int *p = places[io[id]];
            {body}
            io[id] = result;
        }}"
    );
    let cl = Context::new();
    let places = Vec::from_iter((0..ITEMS as i32).map(|id| id * 7 % 5));
    let (io, buffer) = (cl.buffer(&places), cl.zeros::<i32>(ITEMS));
    let program = cl.build_with(&source, "-cl-std=CL3.0");
    program.kernel("k", &[&io, &buffer, &Local(4 * ITEMS)]).run_groups(&[ITEMS], &[ITEMS]);
    (0..).zip(places).zip(io.read()).map(|((id, place), result)| (id, place, result))
}

#[test]
fn its_space_can_be_asked_for() {
    let ask = "result = !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p)
        + 8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);";
    for before in ["", "barrier(CLK_LOCAL_MEM_FENCE);", "p += 1;"] {
        for (id, place, result) in run(&format!("{before} {ask}")) {
            assert_eq!(result, [1, 1, 10, 10, 4][place as usize], "item {id} after `{before}`");
        }
    }
}

#[test]
fn stores_through_it_reach_the_named_object_across_a_barrier() {
    let body = "*p += 1000;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        int named[] = {buffer[id], variable[id], argument[id], shared[id], own[id % 3]};
        result = named[io[id]];";
    for (id, place, result) in run(body) {
        assert_eq!(result, 1000 + 100 * place + id);
    }
}

#[test]
fn builtins_take_it() {
    for (id, _, result) in run("frexp((float)(1 << id % 20), p); result = *p;") {
        assert_eq!(result, id % 20 + 1);
    }
}
