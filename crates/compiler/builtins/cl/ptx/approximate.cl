// Flushing, saturating, and those of PTX's approximate instructions that have no twin in OpenCL C.
#include "../math/real.h"
#include "../math/exponential.h"

// Zero, with the sign of x, if `size` is within `limit` of it.
float __ptx_flush(float x, float size, float limit) {
    return as_float(as_uint(x) & (ABS(size) < limit ? 1u << 31 : UINT_MAX));
}

#for T in float double, B = bits(T)
$T __ptx_saturate_f$B($T x) { return at_most(x > 0 ? x : 0, ($T)1); }
#endfor

// With no subnormal results, the exponent never needs a second step.
float __ptx_ex2_ftz(float x) {
    float power = unscale_moderate(scaled_exp2(at_most(x, 128.0f)));
    return x >= -126 ? power : at_least(x, 0.0f);
}

// The GPU multiplies by the reciprocal, which for the largest divisors is flushed to zero.
float __ptx_div_approx(float a, float b) { return a / (ABS(b) > 0x1p126f ? b * INFINITY : b); }

// The upper word of a number, flushed.
INLINE double coarse(double x) {
    return as_double(as_ulong(x) & (ABS(x) < DBL_MIN ? 1UL << 63 : ULONG_MAX << 32));
}

INLINE double coarse_result(double x) { return x == x ? coarse(x) : as_double(0x7fffffffUL << 32); }

double __ptx_rcp_coarse(double x) { return coarse_result(1 / coarse(x)); }
double __ptx_rsqrt_coarse(double x) { return coarse_result(1 / SQRT(coarse(x))); }
