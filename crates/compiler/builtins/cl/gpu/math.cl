// The float functions for which the GPU's own instructions are exact enough.

#include "machine.h"
#include "../math/coefficients.h"

float quick_exp2(float) NVVM("ex2.approx.f32");
float quick_log2(float) NVVM("lg2.approx.f");
float quick_divide(float, float) NVVM("div.approx.f");
#for F in sin cos sqrt rsqrt
float quick_$F(float) NVVM("$F.approx.f");
#endfor

// Both are within 2 ULP.
BUILTIN float exp2(float x) { return quick_exp2(x); }
BUILTIN float rsqrt(float x) { return quick_rsqrt(x); }

// What the product with log2(e) loses to rounding comes back as a factor of 1 + rest.
BUILTIN float exp(float x) {
    const float low = LOG2_E_double - LOG2_E_float;
    float high = x * LOG2_E_float, power = quick_exp2(high);
    float rest = mul_add(x, low, mul_add(x, LOG2_E_float, -high)) * LN_2_float;
    return power > 0 && power < INFINITY ? mul_add(power, rest, power) : power;
}

BUILTIN float native_exp2(float x) { return quick_exp2(x); }
BUILTIN float native_exp(float x) { return quick_exp2(x * LOG2_E_float); }
BUILTIN float native_exp10(float x) { return quick_exp2(x * LOG2_10_float); }
BUILTIN float native_log2(float x) { return quick_log2(x); }
BUILTIN float native_log(float x) { return quick_log2(x) * LN_2_float; }
BUILTIN float native_log10(float x) { return quick_log2(x) * (1 / LOG2_10_float); }
BUILTIN float native_powr(float x, float y) { return quick_exp2(y * quick_log2(x)); }
BUILTIN float native_divide(float x, float y) { return quick_divide(x, y); }
BUILTIN float native_recip(float x) { return quick_divide(1, x); }
BUILTIN float native_tan(float x) { return quick_divide(quick_sin(x), quick_cos(x)); }
#for F in sin cos sqrt rsqrt
BUILTIN float native_$F(float x) { return quick_$F(x); }
#endfor

#for F in exp exp2 rsqrt
VECTORIZE_1(float, $F, float)
#endfor
#for F in exp exp2 exp10 log log2 log10 sqrt rsqrt sin cos tan recip
VECTORIZE_1(float, native_$F, float)
#endfor
VECTORIZE_2(float, native_divide, float, float)
VECTORIZE_2(float, native_powr, float, float)
