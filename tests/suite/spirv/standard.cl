#include "put.h"

TEST(mathematics) {
    float x = REAL(0), y = REAL(1) + 1, z = REAL(2);
#define ONE(a, b, c, d) PUT(a(x)); PUT(b(x)); PUT(c(x)); PUT(d(x));
    ONE(acos, acospi, asin, asinh) ONE(asinpi, atan, atanh, atanpi) ONE(cbrt, ceil, cos, cosh)
    ONE(cospi, erfc, erf, exp) ONE(exp2, exp10, expm1, fabs) ONE(floor, ilogb, lgamma, log)
    ONE(log2, log10, log1p, logb) ONE(rint, round, rsqrt, sin) ONE(sinh, sinpi, sqrt, tan)
    ONE(tanh, tanpi, tgamma, trunc) ONE(degrees, radians, sign, fabs)
#define RELAXED(P)                                                                \
    ONE(P##cos, P##exp, P##exp2, P##exp10) ONE(P##log, P##log2, P##log10, P##recip) \
    ONE(P##rsqrt, P##sin, P##sqrt, P##tan) PUT(P##divide(x, y)); PUT(P##powr(x, y));
    RELAXED(half_) RELAXED(native_)
#define TWO(a, b, c, d) PUT(a(x, y)); PUT(b(x, y)); PUT(c(x, y)); PUT(d(x, y));
    TWO(atan2, atan2pi, copysign, fdim) TWO(fmax, fmin, fmod, hypot) TWO(max, min, step, powr)
    TWO(maxmag, minmag, nextafter, pow)
    PUT(acosh(y)); PUT(remainder(y, x)); PUT(ldexp(x, 3)); PUT(pown(x, 3)); PUT(rootn(x, 3));
    PUT(fma(x, y, z)); PUT(mad(x, y, z)); PUT(clamp(x, z, y)); PUT(mix(x, y, z));
    PUT(smoothstep(0.0f, y, x)); PUT(nan(in[0]));
}

TEST(other_types) {
    float4 v = (float4)(REAL(0), REAL(1), REAL(2), REAL(3)) * 9 - 4, w = v.yzwx, part;
    double2 wide = convert_double2(v.xy), rest;
    int4 whole;
    PUT(fract(v, &part)); PUT(part); PUT(modf(wide, &rest)); PUT(rest);
    PUT(frexp(v, &whole)); PUT(whole); PUT(remquo(v, w, &whole)); PUT(whole);
    PUT(sincos(v.x, (global float *)row + 8)); row += 8;
    PUT(lgamma_r(v.x, (local int *)shared + id)); PUT(shared[id]);
    PUT(exp(wide)); PUT(sqrt(convert_half2(fabs(v.xy)))); PUT(ilogb(wide)); PUT(nan((ulong)id));
    PUT(fmax(v, w.x)); PUT(ldexp(v, 2)); PUT(mix(v, w, 0.25f)); PUT(step(0.5f, v));
    PUT(cross(v, w)); PUT(dot(v.xyz, w.xyz)); PUT(distance(v, w)); PUT(length(wide));
    PUT(normalize(v)); PUT(fast_distance(v, w)); PUT(fast_length(v)); PUT(fast_normalize(v));
    PUT(isnan(v)); PUT(isinf(v.x)); PUT(isfinite(wide)); PUT(isnormal(v.x)); PUT(signbit(v));
    PUT(islessgreater(v, w)); PUT(isordered(v, w)); PUT(isunordered(v.x, w.x));
    PUT(select(v, w, whole)); PUT(bitselect(v, w, part));
    PUT(shuffle(v, vload2(0, in))); PUT(shuffle2(v.xy, w.zw, vload4(1, in)));
}

#define INTEGERS(T, a, b, c)                                                                   \
    PUT(abs(a)); PUT(abs_diff(a, b)); PUT(add_sat(a, b)); PUT(sub_sat(a, b)); PUT(hadd(a, b)); \
    PUT(rhadd(a, b)); PUT(clamp(a, min(b, c), max(b, c))); PUT(clz(a)); PUT(ctz(a));           \
    PUT(mad_hi(a, b, c)); PUT(mad_sat(a, b, c)); PUT(mul_hi(a, b)); PUT(rotate(a, b));         \
    PUT(popcount(a)); PUT(bit_reverse(a)); PUT(bitfield_insert(a, b, id & 3, 4));              \
    PUT(bitfield_extract_signed(a, 2, id & 3)); PUT(bitfield_extract_unsigned(a, 1, 5));

TEST(integers) {
    uint a = in[0], b = in[1], c = in[2];
    INTEGERS(uint, a, b, c)
    INTEGERS(char4, as_char4(a), as_char4(b), as_char4(c))
    INTEGERS(long, upsample((int)a, b), upsample((int)b, c), (long)c)
    PUT(upsample(as_uchar4(a), as_uchar4(b)));
    PUT(mul24(a >> 8, b >> 8)); PUT(mad24((int)a >> 8, (int)b >> 8, (int)c));
}

TEST(conversions) {
    float4 v = (float4)(REAL(0), REAL(1), REAL(2), REAL(3)) * 600 - 300;
    int a = in[4];
    PUT(convert_int4_rte(v)); PUT(convert_int4_rtp(v)); PUT(convert_char4_sat_rtn(v));
    PUT(convert_uchar4_sat(v)); PUT(convert_float_rtz(a)); PUT(convert_float_rtp(in[5]));
    PUT(convert_half4_rtn(v)); PUT(convert_short_sat(a)); PUT(convert_ushort_sat(in[5]));
    PUT(convert_uint_sat(a)); PUT(convert_int_sat(in[5])); PUT(convert_ulong_sat(a));

    PUT(vload3(1, in).xyzz); PUT(vload2(3, (const global short *)in + 1));
    vstore3(v.xyz, 1, (global float *)row); row += 8;
    global half *halves = (global half *)row;
    vstore_half(v.x, 0, halves); vstore_half_rtp(v.y, 1, halves); vstore_half2(v.zw, 1, halves);
    vstore_half3_rtz(v.xyz, 2, halves); vstorea_half3_rtn(v.wzy, 3, halves); row += 8;
    PUT(vload_half(1, halves)); PUT(vload_half3(2, halves).xyzz); PUT(vloada_half3(3, halves).xyzz);
    prefetch(in, 4);
}
