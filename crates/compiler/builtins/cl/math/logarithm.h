// The parts of a logarithm: log(x) = e log(2) + log(1 + f), where x = 2^e (1 + f) and f is small.

#for T in float double
// 1 + fraction is between the square roots of 1/2 and 2. The fraction is always finite: where the
// logarithm is infinite or a NaN, the exponent is that.
typedef struct {
    $T exponent, fraction;
} Split_$T;
#endfor

INLINE Split_float split_normal(float x) {
    uint start = as_uint(SQRT_HALF_float), offset = as_uint(x) - start;
    float significand = as_float((offset & 0x7fffff) + start);
    return (Split_float){as_int(offset) >> FRACTION_float, significand - 1};
}

// Does without an arithmetic shift and a conversion, which AVX2 lacks for 64-bit lanes.
INLINE Split_double split_normal(double x) {
    ulong start = as_ulong(SQRT_HALF_double), offset = as_ulong(x) + (as_ulong(1.0) - start);
    double significand = as_double((offset & 0xfffffffffffff) + start);
    double biased = as_double(offset >> FRACTION_double | as_ulong(ROUNDER_double));
    return (Split_double){biased - (ROUNDER_double + BIAS_double), significand - 1};
}

#for T in float double, U = unsigned(T)
INLINE Split_$T split($T x) {
    Split_$T parts = split_normal(x);
    $U least = as_$U(SMALLEST_NORMAL_$T);
    if (UNLIKELY(as_$U(x) - least >= as_$U(($T)INFINITY) - least)) {
        parts = split_normal(x * power_of_two_$T(FRACTION_$T));
        $T special = x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN;
        parts.exponent = x > 0 && x < 1 ? parts.exponent - FRACTION_$T : special;
    }
    return parts;
}
#endfor

// log(1 + f) - f + addend.
INLINE float log_curvature(float f, float addend) {
    return mul_add(f * f, POLYNOMIAL(LOG_float, f), addend);
}

// One division spares a dozen terms. With s = f / (2 + f), 2 s is f - s f.
INLINE double log_curvature(double f, double addend) {
    double s = f / (2 + f), z = s * s;
    return mul_add(s, mul_add(z, POLYNOMIAL(LOG_ODD_double, z), -f), addend);
}

// Adds what follows 2 s in the series of log((1 + s) / (1 - s)).
INLINE Wide_float add_odd_powers(Wide_float sum, float s) {
    float z = s * s;
    return (Wide_float){sum.high, mul_add(s * z, POLYNOMIAL(LOG_ODD_float, z), sum.low)};
}

// A power of doubles can magnify an error here 745 times, so the first term needs two parts too.
INLINE Wide_double add_odd_powers(Wide_double sum, double s) {
    Wide_double z = exact_product(s, s), cube = wide_product(z, s);
    Wide_double term = wide_product(cube, TWO_THIRDS_PARTS_double[0]);
    double rest = mul_add(z.high, POLYNOMIAL(LOG_FIFTH_double, z.high), TWO_THIRDS_PARTS_double[1]);
    Wide_double total = exact_ordered_sum(sum.high, term.high);
    return (Wide_double){total.high, mul_add(cube.high, rest, total.low + term.low + sum.low)};
}

#for T in float double
// log(x) with some bits to spare, or NaNs if that is not finite.
INLINE Wide_$T wide_log($T x) {
    Split_$T parts = split(x);
    $T f = parts.fraction, inverse = 1 / (2 + f);
    $T s = f * inverse, twice = s + s, s_error = residual(f - twice, s, f) * inverse;
    $T slope = mul_add(twice, s, ($T)2);
    Wide_$T sum = exact_ordered_sum(parts.exponent * LN_2_PARTS_$T[0], twice);
    sum.low = mul_add(s_error, slope, mul_add(parts.exponent, LN_2_PARTS_$T[1], sum.low));
    sum = add_odd_powers(sum, s);
    return exact_ordered_sum(sum.high, sum.low);
}
#endfor
