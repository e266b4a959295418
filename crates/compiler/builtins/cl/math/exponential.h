// The parts of an exponential: b^x = 2^n b^r, where r = x - n log_b(2) is small.

#for T in float double, U = unsigned(T)
// value * 2^n. `rounded` is n + ROUNDER, which serves both as a number and as an integer.
typedef struct {
    $T value, rounded;
} Scaled_$T;

INLINE $T exponent_of(Scaled_$T x) { return x.rounded - ROUNDER_$T; }

// Whether a value near 1 stays a normal number when it is scaled.
INLINE bool is_moderate(Scaled_$T x) { return ABS(exponent_of(x)) < BIAS_$T - 1; }

INLINE $T unscale_moderate(Scaled_$T x) {
    return as_$T(as_$U(x.value) + (as_$U(x.rounded) << FRACTION_$T));
}

// Takes two steps, so that overflow and underflow happen in the last rounding. Where n is beyond
// even their reach, the value is meaningless and is not used.
INLINE $T unscale_extreme(Scaled_$T x) {
    $U n = as_$U(x.rounded), first = n >> 1;
    $T scaled = x.value * power_of_two_$T(first) * power_of_two_$T(n - first);
    $T reach = 2 * (BIAS_$T - 1);
    return exponent_of(x) > reach ? INFINITY : exponent_of(x) < -reach ? 0 : scaled;
}

INLINE $T unscale(Scaled_$T x) {
    $T result = unscale_moderate(x);
    if (UNLIKELY(!is_moderate(x)))
        result = unscale_extreme(x);
    return result;
}

// Gives r as the value, from log_2(b) and the parts of log_b(2).
INLINE Scaled_$T reduce_exponent($T x, $T log2_base, constant $T *log_2) {
    $T rounded = mul_add(x, log2_base, ROUNDER_$T), n = rounded - ROUNDER_$T;
    return (Scaled_$T){mul_add(n, -log_2[1], mul_add(n, -log_2[0], x)), rounded};
}

INLINE Scaled_$T reduce_exponent($T x) { return reduce_exponent(x, LOG2_E_$T, LN_2_PARTS_$T); }

INLINE $T expm1_near_zero($T r) { return mul_add(r * r, POLYNOMIAL(EXPM1_$T, r), r); }

// Takes the longer polynomial, so that a power that the format holds usually comes out exactly.
INLINE Scaled_$T scaled_exp(Wide_$T x) {
    Scaled_$T reduced = reduce_exponent(x.high);
    return (Scaled_$T){1 + expm1_near_zero(reduced.value + x.low), reduced.rounded};
}

INLINE Scaled_$T scaled_exp2($T x) {
    $T rounded = x + ROUNDER_$T, r = x - (rounded - ROUNDER_$T);
    return (Scaled_$T){mul_add(r, POLYNOMIAL(EXP2_$T, r), ($T)1), rounded};
}
#endfor
