//! Variables that last as long as their program.

use std::ptr::null_mut;

use heddle_tests::{Context, Program, check, sys};

const OPTIONS: &str = "-cl-std=CL2.0";

fn total_size(cl: &Context, program: &Program) -> usize {
    let (mut size, name) = (0_usize, sys::CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
    let (room, value) = (size_of_val(&size), (&raw mut size).cast());
    // SAFETY: the handles are valid, and `value` has this much room.
    check(unsafe {
        sys::clGetProgramBuildInfo(program.raw(), cl.device(), name, room, value, null_mut())
    });
    size
}

#[test]
fn kernels_share_them_and_each_program_has_its_own() {
    let source = "global int counts[4] = {10, 20};
        static int visits(void) { static global int so_far; return ++so_far; }
        kernel void count(void) { atomic_inc(&counts[get_global_id(0) % 4]); }
        kernel void report(global int *out) {
            vstore4(vload4(0, counts), 0, out);
            out[4] = visits();
        }";
    let cl = Context::new();
    let [first, second] = [(); 2].map(|()| cl.build_with(source, OPTIONS));
    let out = cl.zeros::<i32>(5);
    let report = |program: &Program| {
        program.kernel("report", &[&out]).run(&[1]);
        out.read()
    };
    first.kernel("count", &[]).run(&[4000]);
    assert_eq!(report(&first), [1010, 1020, 1000, 1000, 1]);
    assert_eq!(report(&second), [10, 20, 0, 0, 1]);
    assert_eq!(report(&first)[4], 2);
    assert_eq!(total_size(&cl, &first), 20);
}

#[test]
fn initializers_may_hold_addresses() {
    let source = "constant int primes[] = {2, 3, 5};
        global int cells[2] = {7, 11};
        constant int *global last_prime = primes + 2;
        global int *constant fixed[2] = {cells + 1, cells};
        struct node { int value; struct node *next; };
        global struct node ring = {13, &ring};
        kernel void k(global int *io) {
            *fixed[io[0]] += 100;
            io[0] = *last_prime;
            io[1] = last_prime - primes;
            io[2] = cells[1];
            io[3] = ring.next->next->value;
        }";
    let cl = Context::new();
    let io = cl.zeros::<i32>(4);
    cl.build_with(source, OPTIONS).kernel("k", &[&io]).run(&[1]);
    assert_eq!(io.read(), [5, 2, 111, 13]);
}

#[test]
fn a_kept_pointer_may_lead_into_an_argument() {
    let source = "global int *global kept;
        kernel void keep(global int *io) { kept = io; }
        kernel void k(global int *io) { io[0] = 1; *kept = 2; io[1] = io[0]; }";
    let cl = Context::new();
    let (program, io) = (cl.build_with(source, OPTIONS), cl.zeros::<i32>(2));
    for name in ["keep", "k"] {
        program.kernel(name, &[&io]).run(&[1]);
    }
    assert_eq!(io.read(), [2, 2]);
}

#[test]
fn a_recursive_function_reaches_a_huge_one() {
    let source = "global char huge[3ul << 30] = {5};
        static int sum(ulong at) { return huge[at] + (at ? sum(at >> 31) + sum(0) : 0); }
        kernel void k(global int *out) { huge[sizeof huge - 1] = 9; *out = sum(sizeof huge - 1); }";
    let cl = Context::new();
    let (program, out) = (cl.build_with(source, OPTIONS), cl.zeros::<i32>(1));
    program.kernel("k", &[&out]).run(&[1]);
    assert_eq!(out.read(), [24]);
    assert_eq!(total_size(&cl, &program), 3 << 30);
}

#[test]
fn more_than_memory_holds_fails_the_build() {
    let failure = Context::new().try_build("global char vast[1ul << 55];", OPTIONS).err().unwrap();
    assert!(failure.log.contains("variables do not fit"), "{failure:?}");
}
