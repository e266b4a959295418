// Exponentials, and the hyperbolic functions that are made of them.
#include "real.h"
#include "exponential.h"

#for T in float double, U = unsigned(T)
BUILTIN $T exp($T x) {
    Scaled_$T reduced = reduce_exponent(x);
    $T r = reduced.value;
    return unscale((Scaled_$T){mul_add(r, POLYNOMIAL(EXP_$T, r), ($T)1), reduced.rounded});
}

BUILTIN $T exp2($T x) { return unscale(scaled_exp2(x)); }

BUILTIN $T exp10($T x) {
    Scaled_$T reduced = reduce_exponent(x, LOG2_10_$T, LOG10_2_PARTS_$T);
    $T r = reduced.value;
    return unscale((Scaled_$T){mul_add(r, POLYNOMIAL(EXP10_$T, r), ($T)1), reduced.rounded});
}

// e^x is (1 + value) 2^n.
INLINE Scaled_$T split_exp($T x) {
    Scaled_$T reduced = reduce_exponent(x);
    return (Scaled_$T){expm1_near_zero(reduced.value), reduced.rounded};
}

// e^x - 1, for a moderate n.
INLINE $T less_one(Scaled_$T split) {
    $T scale = power_of_two_$T(as_$U(split.rounded));
    return mul_add(scale, split.value, scale - 1);
}

// e^x / 2, which is finite for some x whose e^x is not.
INLINE $T extreme_half(Scaled_$T split) {
    return unscale_extreme((Scaled_$T){1 + split.value, split.rounded - 1});
}

BUILTIN $T expm1($T x) {
    Scaled_$T split = split_exp(at_least(x, ($T)-64));
    $T result = less_one(split);
    if (UNLIKELY(!is_moderate(split)))
        result = 2 * extreme_half(split);
    return COPYSIGN(result, x);
}

BUILTIN $T sinh($T x) {
    Scaled_$T split = split_exp(ABS(x));
    $T m = less_one(split), result = (m + m / (m + 1)) / 2;
    if (UNLIKELY(!is_moderate(split)))
        result = extreme_half(split);
    return COPYSIGN(result, x);
}

BUILTIN $T cosh($T x) {
    Scaled_$T split = split_exp(ABS(x));
    $T scale = power_of_two_$T(as_$U(split.rounded) - 1);
    $T rising = mul_add(scale, split.value, scale);
    $T result = at_least(rising + ($T)0.25 / rising, ($T)1);
    if (UNLIKELY(!is_moderate(split)))
        result = extreme_half(split);
    return result;
}

BUILTIN $T tanh($T x) {
    $T m = less_one(split_exp(2 * at_most(ABS(x), ($T)32)));
    return COPYSIGN(m / (m + 2), x);
}
#endfor

#for F in exp exp2 exp10 expm1 sinh cosh tanh
COMPLETE_1($F)
#endfor
