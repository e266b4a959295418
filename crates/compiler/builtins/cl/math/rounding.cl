// Rounding to integers, and splitting into whole and fractional parts.
#include "real.h"

#define BELOW_ONE_half 0x1.ffcp-1h
#define BELOW_ONE_float 0x1.fffffep-1f
#define BELOW_ONE_double 0x1.fffffffffffffp-1

#for T in float double
BUILTIN $T ceil($T x) { return __builtin_elementwise_ceil(x); }
BUILTIN $T floor($T x) { return __builtin_elementwise_floor(x); }
BUILTIN $T rint($T x) { return RINT(x); }
BUILTIN $T trunc($T x) { return TRUNC(x); }

// Adding a whole 1/2 would round the number just below 1/2 up to 1.
BUILTIN $T round($T x) { return TRUNC(x + COPYSIGN(BELOW_ONE_$T / 2, x)); }
#endfor

#for F in ceil floor rint trunc round
COMPLETE_1($F)
#endfor

#for T in floats
BUILTIN $T fract($T x, private $T *whole) {
    $T below = floor(x), part = x - below;
    *whole = below;
    part = part > BELOW_ONE_$T ? BELOW_ONE_$T : part;
    return x == 0 || ABS(x) == INFINITY ? COPYSIGN(($T)0, x) : part;
}

BUILTIN $T modf($T x, private $T *whole) {
    $T inner = trunc(x);
    *whole = inner;
    return COPYSIGN(ABS(x) == INFINITY ? ($T)0 : x - inner, x);
}

VECTORIZE_OUT_1($T, fract, $T, $T)
VECTORIZE_OUT_1($T, modf, $T, $T)
#endfor
