// Taking a number apart into significand and exponent, and putting it together.

INLINE int within(int n, int limit) { return n > limit ? limit : n < -limit ? -limit : n; }

#for T in float double, U = unsigned(T)
// significand * 2^exponent, with the significand's magnitude in [1/2, 1).
typedef struct {
    $T significand;
    int exponent;
} Parts_$T;

INLINE bool has_exponent($T x) { return x != 0 && is_finite(x); }

// Zeros, infinities and NaNs are their own significands.
INLINE Parts_$T parts_of($T x) {
    bool is_subnormal = ABS(x) < SMALLEST_NORMAL_$T;
    $U bits = as_$U(is_subnormal ? x * power_of_two_$T(FRACTION_$T) : x);
    $U field = as_$U(($T)INFINITY);
    $T significand = as_$T((bits & ~field) | as_$U(($T)0.5));
    int exponent = (int)((bits & field) >> FRACTION_$T) - (BIAS_$T - 1);
    exponent -= is_subnormal ? FRACTION_$T : 0;
    return (Parts_$T){has_exponent(x) ? significand : x, has_exponent(x) ? exponent : 0};
}

// x * 2^n for any n. The first of the two steps is exact, so there is only one rounding.
INLINE $T scale_by_two($T x, int n) {
    Parts_$T parts = parts_of(x);
    int total = within(parts.exponent + within(n, 4 * BIAS_$T), 3 * BIAS_$T / 2);
    int first = total >> 1;
    return parts.significand * power_of_two_$T(first) * power_of_two_$T(total - first);
}
#endfor
