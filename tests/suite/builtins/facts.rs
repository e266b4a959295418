//! Single values that the specification fixes, each stated as a condition in OpenCL C.

use heddle_tests::Context;

use super::ENABLE_HALF;

/// In a fact, `V(x)` is `x` hidden from the optimizer, `SAME` compares bits, and `NEAR` allows
/// three ulp. `memory` is 16 bytes counting up from 0, and may be written.
fn assert_facts(facts: &[&str]) {
    let tests: String =
        facts.iter().map(|fact| format!("bytes = V(COUNT); *out++ = {fact};\n")).collect();
    let cl = Context::new();
    let program = cl.build(&format!(
        "{ENABLE_HALF}
         #define V(...) ({{ volatile __typeof__(__VA_ARGS__) v = __VA_ARGS__; v; }})
         #define COUNT (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
         #define SAME(x, y) (as_uint((float)(x)) == as_uint((float)(y)))
         #define NEAR(x, y) (abs_diff(as_int((float)(x)), as_int((float)(y))) <= 3)
         kernel void k(global int *out) {{
             uchar16 bytes;
             uchar *memory = (uchar *)&bytes;
             {tests}
         }}"
    ));
    let out = cl.zeros::<i32>(facts.len());
    program.kernel("k", &[&out]).run(&[1]);
    let untrue: Vec<_> = facts.iter().zip(out.read()).filter(|(_, truth)| *truth != 1).collect();
    assert!(untrue.is_empty(), "{untrue:#?}");
}

#[test]
fn common_functions() {
    assert_facts(&[
        "SAME(sign(V(-0.0f)), -0.0f) && SAME(sign(V(0.0f)), 0.0f) && SAME(sign(V(-NAN)), 0.0f)",
        "all(sign(V((double2)(-0x1p-1074, INFINITY))) == (double2)(-1, 1))",
        "all(clamp(V((float4)(NAN, -5, 1.5f, INFINITY)), 1.0f, 2.0f) == (float4)(1, 1, 1.5f, 2))",
        "all(step(1.0h, V((half3)(0, 1, 2))) == (half3)(0, 1, 1))",
        "all(smoothstep(2.0f, 4.0f, V((float4)(1, 2.5f, 3, 9))) == (float4)(0, 0.15625f, 0.5f, 1))",
        "all(mix(V((double2)(2, 4)), (double2)(6, 0), 0.25) == (double2)(3, 3))",
        "all(max(V((half2)(1, 3)), 2.0h) == (half2)(2, 3)) && min(V(1.0), -1.0) == -1",
        "NEAR(degrees(V(M_PI_F)), 180) && NEAR(radians(V(90.0f)), M_PI_2_F)",
    ]);
}

#[test]
fn geometric_functions_neither_overflow_nor_underflow() {
    assert_facts(&[
        "dot(V((float4)(1, 2, 3, 4)), (float4)(5, 6, 7, 8)) == 70",
        "all(cross(V((float4)(1, 2, 3, 9)), (float4)(4, 5, 6, 9)) == (float4)(-3, 6, -3, 0))",
        "length(V((float2)(0x3p124f, 0x4p124f))) == 0x5p124f",
        "length(V((float3)(0, 0x3p-149f, 0x4p-149f))) == 0x5p-149f",
        "length(V((double2)(0x3p1020, 0x4p1020))) == 0x5p1020",
        "distance(V((double2)(0x3p-1074, 0)), (double2)(0, 0x4p-1074)) == 0x5p-1074",
        "length(V((half2)(3072, 4096))) == 5120 && length(V(-2.0f)) == 2",
        "length(V((float4)0)) == 0 && length(V((float2)(1, -INFINITY))) == INFINITY",
        "NEAR(normalize(V((float2)(0x3p124f, 0x4p124f))).x, 0.6f)",
        "NEAR(normalize(V((float2)(0x3p-149f, 0x4p-149f))).y, 0.8f)",
        "NEAR(normalize(V((float2)(0x1p70f, 0x1.234568p-50f))).y, 0x1.234568p-120f)",
        "SAME(normalize(V((float2)(0, -0.0f))).y, -0.0f) && normalize(V(-0x1p-140f)) == -1",
        "all(normalize(V((float3)(-INFINITY, 5, 0))) == (float3)(-1, 0, 0))",
        "all(isnan(normalize(V((double3)(INFINITY, NAN, 1)))))",
        "all(fast_normalize(V((float3)0)) == 0)",
        "fast_distance(V((float2)(3, 0)), (float2)(0, 4)) == 5",
    ]);
}

#[test]
fn relational_functions() {
    assert_facts(&[
        "isnan(V(NAN)) == 1 && isnan(V((float2)NAN)).y == -1 && isnan(V((double2)1)).x == 0",
        "isnotequal(V(NAN), NAN) == 1 && islessgreater(V(NAN), 1.0f) == 0",
        "isunordered(V(1.0), (double)NAN) == 1 && isordered(V(1.0h), 2.0h) == 1",
        "all(isnormal(V((float4)(0, 0x1p-127f, FLT_MIN, INFINITY))) == (int4)(0, 0, -1, 0))",
        "all(isfinite(V((half3)(HALF_MAX, INFINITY, NAN))) == (short3)(-1, 0, 0))",
        "signbit(V(-0.0h)) == 1 && all(signbit(V((double2)(-0.0, 0.0))) == (long2)(-1, 0))",
        "any(V((int3)(1, 1, -1))) == 1 && any(V(1)) == 0 && all(V((char2)(-1, 127))) == 0",
        "select(1, 2, V(4u)) == 2 && select(1.0f, 2.0f, V(0)) == 1",
        "all(select((float2)1, (float2)2, V((uint2)(4, 1u << 31))) == (float2)(1, 2))",
        "bitselect(V(1.0f), -2.0f, -0.0f) == -1",
    ]);
}

#[test]
fn lanes_are_picked_and_joined() {
    assert_facts(&[
        "all(shuffle(V((int4)(5, 6, 7, 8)), V((uint2)(3, 9))) == (int2)(8, 6))",
        "all(shuffle2((half2)(1, 2), (half2)(3, 4), V((ushort2)(6, 5))) == (half2)(3, 2))",
        "upsample(V((char)-1), (uchar)2) == -254 && upsample(V(1u), 2u) == 0x100000002",
        "mul24(V(-3), 0x7fffff) == -25165821 && mad24(V(0xffffffu), 0x100u, 0x101u) == 1",
    ]);
}

#[test]
fn bit_fields_may_be_empty_or_whole() {
    assert_facts(&[
        "bitfield_insert(V(0x1234), 0xfab, V(4u), V(8u)) == 0x1ab4",
        "bitfield_insert(V(5ul), ~0ul, V(64u), V(0u)) == 5",
        "all(bitfield_insert(V((char2)(1, 2)), (char2)(-1, 3), V(0u), V(8u)) == (char2)(-1, 3))",
        "bitfield_extract_unsigned(V((char)-2), V(1u), V(7u)) == 127",
        "bitfield_extract_unsigned(V(-1), V(0u), V(32u)) == UINT_MAX",
        "bitfield_extract_signed(V((uchar)0x34), V(2u), V(4u)) == -3",
        "bitfield_extract_signed(V(-1l), V(9u), V(0u)) == 0",
        "all(bitfield_extract_signed(V((ushort2)(0x7000, 0x8000)), 12, 4) == (short2)(7, -8))",
        "bit_reverse(V((char)1)) == -128 && bit_reverse(V((ulong3)6)).z == 3ul << 61",
    ]);
}

#[test]
fn dot_products_extend_signs_and_saturate() {
    assert_facts(&[
        "dot(V((uchar4)255), V((uchar4)255)) == 260100",
        "dot(V((char4)(-128, 1, 2, 3)), V((char4)(-128, -1, 0, 5))) == 16398",
        "dot_4x8packed_us_int(V(0xff000002u), V(0x80000003u)) == -32634",
        "dot_4x8packed_su_int(V(0xff000002u), V(0x80000003u)) == -122",
        "dot_acc_sat(V((uchar4)1), V((uchar4)1), UINT_MAX - 3) == UINT_MAX",
        "dot_acc_sat_4x8packed_ss_int(V(0xffu), V(5u), INT_MIN + 4) == INT_MIN",
    ]);
}

#[test]
fn vector_accesses_touch_only_their_elements() {
    assert_facts(&[
        "all(vload3(2, memory + 1) == (uchar3)(7, 8, 9))",
        "vload2(1, (uint *)memory).x == 0x0b0a0908 && vload8(0, memory + 3).s7 == 10",
        "(vstore3((uchar3)99, 1, memory), all(bytes.lo == (uchar8)(0, 1, 2, 99, 99, 99, 6, 7)))",
        "vload_half3(1, (half *)memory).x == as_half((ushort)0x0706)",
        "vloada_half3(1, (half *)memory).x == as_half((ushort)0x0908)",
        "(vstorea_half3_rtz(V((float3)1e9f), 1, (half *)memory), \
          all(as_ushort8(bytes).hi == (ushort4)(0x7bff, 0x7bff, 0x7bff, 0x0f0e)))",
        "(vstore_half_rtp(V(0x1p-1000), 1, (half *)memory), as_uint4(bytes).x == 0x00010100)",
    ]);
}

#[test]
fn wide_integers_divide() {
    assert_facts(&[
        "V((long long)-7 << 70) / V((long long)2 << 70) == -3",
        "V((long long)-7 << 70) % V((long long)2 << 70) == -((long long)1 << 70)",
        "V(~0ull) / V(~1ull) == 1",
        "V(~0ull) % V(1ull << 127) == ~0ull >> 1",
    ]);
}
