use heddle_abi::{ArgumentKind, ImageAccess, ImageShape, Kernel};

use crate::{build, program};

fn describe(source: &str) -> Kernel {
    program(build(source, "")).kernels.pop().unwrap()
}

#[test]
fn arguments_are_laid_out_and_named() {
    let kernel = describe(
        "typedef struct { char c; float4 v; } pair;
         kernel void k(char c, pair p, float3 v, global const volatile unsigned *restrict g,
                       constant int *t, local int *l, sampler_t s, write_only image2d_array_t i) {}",
    );
    let places: Vec<_> = kernel.arguments.iter().map(|a| (a.kind, a.offset, a.size)).collect();
    let image = ArgumentKind::Image(ImageShape::TwoDArray, ImageAccess::WriteOnly);
    let expected = [
        (ArgumentKind::Value, 0, 1),
        (ArgumentKind::Value, 16, 32),
        (ArgumentKind::Value, 48, 16),
        (ArgumentKind::GlobalPointer, 64, 8),
        (ArgumentKind::ConstantPointer, 72, 8),
        (ArgumentKind::LocalPointer, 80, 8),
        (ArgumentKind::Sampler, 88, 4),
        (image, 96, 40),
    ];
    assert_eq!(places, expected);
    assert_eq!(kernel.argument_bytes, 136);
    let buffer = &kernel.arguments[3];
    assert_eq!((&*buffer.name, &*buffer.type_name), ("g", "uint*"));
    assert!(buffer.is_const && buffer.is_volatile && buffer.is_restrict);
}

#[test]
fn attributes_are_spelled_out() {
    let kernel = describe(
        "kernel __attribute__((vec_type_hint(ushort4), reqd_work_group_size(4, 2, 1))) void k() {}",
    );
    assert_eq!(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(ushort4)");
    assert_eq!(kernel.required_local_size, Some([4, 2, 1]));
}

#[test]
fn a_kernel_has_the_needs_of_what_it_calls() {
    let source = "kernel void inner(global int *o) { local int t[5]; t[*o] = 1; *o = t[1]; }
        void report(int x) { int own[100]; own[x] = 1; printf(\"%d\", own[3]); }
        kernel void outer(global int *o) { inner(o); report(*o); }
        kernel void apart(global int *o) { *o = get_global_id(0) + get_global_size(1); }";
    let kernels = program(build(source, "")).kernels;
    let needs = |name: &str| {
        let kernel = kernels.iter().find(|kernel| kernel.name == name).unwrap();
        (kernel.local_bytes, kernel.private_bytes, kernel.sees_groups, kernel.prints)
    };
    assert_eq!(needs("outer"), (20, 400, true, true));
    assert_eq!(needs("apart"), (0, 0, false, false));
}

#[test]
fn every_way_of_seeing_groups_is_noticed() {
    let ways = [
        "*o = get_local_id(0)",
        "*o = get_local_size(0)",
        "*o = get_group_id(0)",
        "*o = get_num_groups(0)",
        "barrier(CLK_GLOBAL_MEM_FENCE)",
    ];
    for way in ways {
        assert!(
            describe(&format!("kernel void k(global int *o) {{ {way}; }}")).sees_groups,
            "{way}"
        );
    }
}
