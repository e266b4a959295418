// The gamma function and its logarithm: by recurrence for small arguments, by Stirling's series for
// large ones, and by gamma(-a) gamma(a) = -pi / (a sin(pi a)) for large negative ones.
#include "real.h"
#include "exponential.h"
#include "logarithm.h"

#define STIRLING_FROM 8

#for T in float double
// gamma(x) is product / (1 + excess) for x > 1/2, and 1 / (product (1 + excess)) otherwise.
typedef struct {
    $T product, excess;
} Recurrence_$T;

// Steps by ones to between 1/2 and 3/2. Every factor is exact, so factorials are too.
INLINE Recurrence_$T recurrence($T x) {
    $T nearest = RINT(x), fraction = x - nearest;
    $T product = 1, factor = nearest > 0 ? x - 1 : x, step = nearest > 0 ? -1 : 1;
    for (int count = (int)ABS(nearest - 1); count > 0; count--, factor += step)
        product *= factor;
    return (Recurrence_$T){product, fraction * POLYNOMIAL(GAMMA_$T, fraction)};
}

INLINE $T stirling_correction($T a) {
    $T inverse = 1 / a;
    return inverse * POLYNOMIAL(STIRLING_$T, inverse * inverse);
}

// log(gamma(a) / sqrt(2 pi)).
INLINE Wide_$T stirling($T a) {
    Wide_$T growth = wide_product(wide_log(a), a - ($T)0.5);
    Wide_$T sum = exact_ordered_sum(growth.high, -a);
    return exact_ordered_sum(sum.high, sum.low + growth.low + stirling_correction(a));
}

INLINE bool is_negative_integer($T x) { return x < 0 && RINT(x) == x; }

BUILTIN $T tgamma($T x) {
    $T result;
    if (ABS(x) < STIRLING_FROM) {
        Recurrence_$T parts = recurrence(x);
        $T reciprocal = 1 + parts.excess;
        result = x > ($T)0.5 ? parts.product / reciprocal : 1 / reciprocal / parts.product;
    } else {
        // Every result has overflowed or underflowed by this limit.
        $T a = at_most(ABS(x), ($T)256), sign = COPYSIGN(($T)1, x);
        Wide_$T logarithm = stirling(a);
        Scaled_$T power = scaled_exp((Wide_$T){sign * logarithm.high, sign * logarithm.low});
        $T factor = x > 0 ? SQRT_TWO_PI_$T : SQRT_TWO_PI_$T / 2 / (a * sinpi(x));
        power.value *= factor;
        result = COPYSIGN(unscale_extreme(power), factor);
    }
    return is_negative_integer(x) ? NAN : result;
}

BUILTIN $T lgamma($T x) {
    $T a = ABS(x);
    if (a < STIRLING_FROM) {
        Recurrence_$T parts = recurrence(x);
        $T steps = log(ABS(parts.product));
        return (x > ($T)0.5 ? steps : -steps) - log1p(parts.excess);
    }
    $T rest = LOG_SQRT_TWO_PI_$T - ($T)0.5 + stirling_correction(a);
    $T result = mul_add(a - ($T)0.5, log(a) - 1, rest);
    if (x < 0)
        result = is_negative_integer(x) ? INFINITY : log(PI_$T / ABS(a * sinpi(a))) - result;
    return result;
}

BUILTIN $T lgamma_r($T x, private int *sign) {
    bool is_below_zero = x < 0 && TRUNC(x / 2) == TRUNC(x) / 2;
    *sign = x == 0 || is_negative_integer(x) ? 0 : is_below_zero ? -1 : 1;
    return lgamma(x);
}
#endfor

BUILTIN half lgamma_r(half x, private int *sign) { return lgamma_r((float)x, sign); }

COMPLETE_1(tgamma)
COMPLETE_1(lgamma)
#for T in floats
VECTORIZE_OUT_1($T, lgamma_r, $T, int)
#endfor
