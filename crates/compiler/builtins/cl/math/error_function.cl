// The error function and its complement.
#include "real.h"
#include "exponential.h"

#for T in float double
// erfc(a) for a >= 0. It is zero well before the limit.
INLINE $T upper_tail($T a) {
    a = at_most(a, ($T)32);
    $T t = a / (a + 3);
    $T factor = mul_add(t, POLYNOMIAL(ERFC_$T, t - ($T)0.5), ($T)1) / mul_add(a, ($T)2, ($T)1);
    Scaled_$T bell = scaled_exp(exact_product(a, -a));
    return unscale_extreme((Scaled_$T){bell.value * factor, bell.rounded});
}

BUILTIN $T erfc($T x) {
    $T tail = upper_tail(ABS(x));
    return x < 0 ? 2 - tail : tail;
}
#endfor

// Past 4 the result rounds to 1.
BUILTIN float erf(float x) {
    float a = ABS(x), z = a * a;
    float ratio = a * POLYNOMIAL(ERF_float, z) / POLYNOMIAL(ERF_DENOMINATOR_float, z);
    return COPYSIGN(a > 4 ? 1 : at_most(ratio, 1.0f), x);
}

BUILTIN double erf(double x) {
    if (ABS(x) < 1)
        return x * POLYNOMIAL(ERF_double, x * x);
    return COPYSIGN(1 - upper_tail(ABS(x)), x);
}

COMPLETE_1(erf)
COMPLETE_1(erfc)
