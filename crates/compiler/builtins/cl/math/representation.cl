// Functions of a number's exponent and bits.
#include "real.h"
#include "representation.h"

#for T in float double
BUILTIN $T frexp($T x, private int *exponent) {
    Parts_$T parts = parts_of(x);
    *exponent = parts.exponent;
    return parts.significand;
}

BUILTIN $T ldexp($T x, int n) {
    $T result = x * power_of_two_$T(n);
    if (UNLIKELY(n <= -BIAS_$T || n > BIAS_$T))
        result = scale_by_two(x, n);
    return result;
}

BUILTIN int ilogb($T x) {
    int special = x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
    return has_exponent(x) ? parts_of(x).exponent - 1 : special;
}

BUILTIN $T logb($T x) {
    return has_exponent(x) ? parts_of(x).exponent - 1 : x == 0 ? -INFINITY : x * x;
}
#endfor

BUILTIN half frexp(half x, private int *exponent) { return frexp((float)x, exponent); }
BUILTIN int ilogb(half x) { return ilogb((float)x); }

COMPLETE_WITH_INT(ldexp)
COMPLETE_1(logb)

#for T in floats, U = unsigned(T)
BUILTIN $T nan($U code) { return as_$T(($U)(code | as_$U(($T)NAN))); }

// Numbers of one sign are in the order of their bits.
BUILTIN $T nextafter($T x, $T y) {
    $T next = as_$T(($U)(as_$U(x) + ((x < y) == (x > 0) ? 1 : -1)));
    next = x == 0 ? COPYSIGN(as_$T(($U)1), y) : next;
    return x == y ? y : x != x || y != y ? x + y : next;
}

VECTORIZE_OUT_1($T, frexp, $T, int)
VECTORIZE_1(int, ilogb, $T)
VECTORIZE_1($T, nan, $U)
VECTORIZE_2($T, nextafter, $T, $T)
#for N in vectors
BUILTIN $T$N ldexp($T$N x, int n) { return ldexp(x, (int$N)n); }
#endfor
#endfor
