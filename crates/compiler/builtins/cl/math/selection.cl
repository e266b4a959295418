// Signs, and choices between two numbers.
#include "real.h"

#for T in float double, N in widths
BUILTIN $T$N fabs($T$N x) { return ABS(x); }
BUILTIN $T$N fmax($T$N x, $T$N y) { return __builtin_elementwise_maxnum(x, y); }
BUILTIN $T$N fmin($T$N x, $T$N y) { return __builtin_elementwise_minnum(x, y); }
#endfor

#for T in float double
BUILTIN $T copysign($T x, $T y) { return COPYSIGN(x, y); }
BUILTIN $T fdim($T x, $T y) { return x <= y ? 0 : x - y; }

BUILTIN $T maxmag($T x, $T y) {
    $T larger = fmax(x, y);
    return ABS(x) > ABS(y) ? x : ABS(y) > ABS(x) ? y : larger;
}

BUILTIN $T minmag($T x, $T y) {
    $T smaller = fmin(x, y);
    return ABS(x) < ABS(y) ? x : ABS(y) < ABS(x) ? y : smaller;
}
#endfor

HALVES_1(fabs)
HALVES_2(fmax)
HALVES_2(fmin)
#for F in copysign fdim maxmag minmag
COMPLETE_2($F)
#endfor

#for F in fmax fmin, T in floats, N in vectors
BUILTIN $T$N $F($T$N x, $T y) { return $F(x, ($T$N)y); }
#endfor

// LLVM calls these for an atomic minimum or maximum of halves.
SUPPORT(float, fminf, float x, float y) { return fmin(x, y); }
SUPPORT(float, fmaxf, float x, float y) { return fmax(x, y); }
