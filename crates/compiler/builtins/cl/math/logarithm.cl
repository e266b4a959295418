// Logarithms, and the inverse hyperbolic functions that are made of them.
#include "real.h"
#include "logarithm.h"

// Beyond this, 1 is nothing beside x, and the square of x is still finite.
#define VAST 0x1p60f

#for T in float double
INLINE $T log_of_fraction(Split_$T parts) { return log_curvature(parts.fraction, parts.fraction); }

BUILTIN $T log($T x) {
    Split_$T parts = split(x);
    return mul_add(parts.exponent, LN_2_$T, log_of_fraction(parts));
}

BUILTIN $T log2($T x) {
    Split_$T parts = split(x);
    return mul_add(log_of_fraction(parts), LOG2_E_$T, parts.exponent);
}

BUILTIN $T log10($T x) {
    Split_$T parts = split(x);
    $T small = mul_add(log_of_fraction(parts), LOG10_E_$T, parts.exponent * LOG10_2_PARTS_$T[1]);
    return mul_add(parts.exponent, LOG10_2_PARTS_$T[0], small);
}

BUILTIN $T log1p($T x) {
    $T sum = 1 + x, lost = (x - (sum - 1)) / sum;
    Split_$T parts = split(sum);
    $T small = log_curvature(parts.fraction, mul_add(parts.exponent, LN_2_PARTS_$T[1], lost));
    $T result = mul_add(parts.exponent, LN_2_PARTS_$T[0], parts.fraction) + small;
    return is_finite(parts.exponent) ? COPYSIGN(result, x) : parts.exponent;
}

BUILTIN $T asinh($T x) {
    $T a = ABS(x), square = a * a;
    $T result = log1p(a > VAST ? a : a + square / (1 + SQRT(1 + square)));
    return COPYSIGN(a > VAST ? result + LN_2_$T : result, x);
}

BUILTIN $T acosh($T x) {
    $T t = x - 1;
    $T result = log1p(x > VAST ? x : t + SQRT(mul_add(t, t, t + t)));
    return x > VAST ? result + LN_2_$T : x < 1 ? NAN : result;
}

BUILTIN $T atanh($T x) {
    $T a = ABS(x);
    return COPYSIGN(log1p((a + a) / (1 - a)) / 2, x);
}
#endfor

#for F in log log2 log10 log1p asinh acosh atanh
COMPLETE_1($F)
#endfor
