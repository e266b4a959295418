// Remainders, which are always exact.
#include "real.h"

#for T in float double, U = unsigned(T)
// Long division of the significands, as many bits at a time as 64-bit integers have room for.
OUTLINED $T long_modulus($T a, $T b) {
    if (!is_finite(a) || !(b > 0))
        return NAN;
    if (a < b)
        return a;

    // A subnormal number has the scale of the least normal one.
    int a_scale = __builtin_elementwise_max((int)(as_$U(a) >> FRACTION_$T), 1);
    int b_scale = __builtin_elementwise_max((int)(as_$U(b) >> FRACTION_$T), 1);
    ulong divisor = as_$U(b) - (($U)(b_scale - 1) << FRACTION_$T);
    ulong rest = as_$U(a) - (($U)(a_scale - 1) << FRACTION_$T);
    int left = a_scale - b_scale;
    do {
        int step = __builtin_elementwise_min(left, 63 - FRACTION_$T);
        rest = (rest << step) % divisor;
        left -= step;
    } while (left > 0);
    return (long)rest * power_of_two_$T(-FRACTION_$T) * power_of_two_$T(b_scale - BIAS_$T);
}

// A quotient with room for a fraction is at most one too large after rounding, and the remainder
// for it fits the format. Without fused multiply-add, doubles give the exact product of floats.
BUILTIN $T fmod($T x, $T y) {
    $T a = ABS(x), b = ABS(y), quotient = TRUNC(a / b);
    $T rest = __heddle_has_fma() ? mul_add(-quotient, b, a) : ($T)(a - (double)quotient * b);
    rest = rest < 0 ? rest + b : rest;
    bool is_exact = __heddle_has_fma() || sizeof($T) < sizeof(double);
    if (UNLIKELY(!(is_exact && quotient < power_of_two_$T(FRACTION_$T) && is_finite(b))))
        rest = long_modulus(a, b);
    return COPYSIGN(rest, x);
}

BUILTIN $T remquo($T x, $T y, private int *quotient) {
    // Taking off multiples of 128 b keeps the seven bits of the quotient that are asked for.
    $T b = ABS(y), a = fmod(ABS(x), 128 * b), rest = fmod(a, b);
    int count = rest == rest ? (int)RINT((a - rest) / b) : 0;
    bool rounds_up = rest > b - rest || (rest == b - rest && count & 1);
    count = (count + rounds_up) & 127;
    *quotient = is_negative(x) != is_negative(y) ? -count : count;
    return negate_if_odd(rounds_up ? rest - b : rest, ($U)is_negative(x));
}

BUILTIN $T remainder($T x, $T y) {
    int quotient;
    return remquo(x, y, &quotient);
}
#endfor

BUILTIN half remquo(half x, half y, private int *quotient) {
    return remquo((float)x, (float)y, quotient);
}

COMPLETE_2(fmod)
COMPLETE_2(remainder)
#for T in floats
VECTORIZE_OUT_2($T, remquo, $T, $T, int)
#endfor
