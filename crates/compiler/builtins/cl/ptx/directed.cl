// PTX's arithmetic that rounds toward zero (rz), down (rm) or up (rp).
//
// The processor always rounds to nearest. Each function finds on which side of the exact result
// that fell, and steps to the neighbour if it is the wrong one.
#include "../math/real.h"
#include "../math/odd.h"
#include "../math/representation.h"

#for T in float double, U = unsigned(T)
// The nearest number, and whether it is above or below the exact result.
typedef struct {
    $T near;
    bool is_high, is_low;
} Rounded_$T;

INLINE bool is_beyond(Rounded_$T x) { return is_negative(x.near) ? x.is_low : x.is_high; }

INLINE $T step_if(bool is_needed, $T x, bool is_inward) {
    return is_needed ? as_$T(as_$U(x) + (is_inward ? -1 : 1)) : x;
}

INLINE $T round_rz(Rounded_$T x) { return step_if(is_beyond(x), x.near, true); }
INLINE $T round_rm(Rounded_$T x) { return step_if(x.is_high, x.near, !is_negative(x.near)); }
INLINE $T round_rp(Rounded_$T x) { return step_if(x.is_low, x.near, is_negative(x.near)); }

// Terms that cancel give -0 only when rounding down, so that is done as the mirror of rounding up.
INLINE $T round_mirrored(Rounded_$T x) { return -round_rp(x); }

INLINE Rounded_$T with_error($T near, $T error) { return (Rounded_$T){near, error < 0, error > 0}; }

// Whether a * b + c < 0, unless both terms are -0. A sum that underflows still has its sign.
INLINE bool is_below_zero($T a, $T b, $T c) {
    $T sum = __builtin_elementwise_fma(a, b, c);
    return is_negative(sum) & (sum == sum);
}

// Where the error of `near` has the sign of a * b - c.
INLINE Rounded_$T with_error($T near, $T a, $T b, $T c) {
    return (Rounded_$T){near, is_below_zero(a, b, -c), is_below_zero(-a, b, c)};
}

INLINE Rounded_$T sum($T a, $T b) {
    Wide_$T exact = exact_ordered_sum(ABS(a) < ABS(b) ? b : a, ABS(a) < ABS(b) ? a : b);
    return with_error(exact.high, exact.low);
}

INLINE Rounded_$T product($T a, $T b) { return with_error(a * b, a, b, a * b); }

INLINE Rounded_$T quotient($T a, $T b) {
    $T near = a / b;
    return with_error(near, -near, ABS(b), is_negative(b) ? a : -a);
}

INLINE Rounded_$T root($T a) {
    $T near = SQRT(a);
    return with_error(near, -near, near, -ABS(a));
}
#endfor

// A number with the sign of a * b + c - near.
INLINE float fused_error(float a, float b, float c, float near) {
    double exact = sum_to_odd((double)a * b, (double)c);
    return exact > near ? 1 : exact < near ? -1 : 0;
}

// Boldo and Muller's method, on significands so that nothing overflows or underflows on the way.
INLINE double fused_error(double a, double b, double c, double near) {
    Parts_double x = parts_of(a), y = parts_of(b), z = parts_of(c);
    int scale = x.exponent + y.exponent, lead = z.exponent - scale;
    // Of a term far below the other's last place, only the sign counts.
    double addend = z.significand * power_of_two_double(within(lead, 200));
    Wide_double product = exact_product(x.significand, y.significand);
    Wide_double tail = exact_sum(addend, product.low), head = exact_sum(product.high, tail.high);
    double error = head.high - scale_by_two(near, -scale) + head.low + tail.low;
    error = !is_finite(near) ? -near : c != 0 && lead > 60 ? product.high : error;
    return has_exponent(a) && has_exponent(b) && is_finite(c) ? error : 0;
}

#for T in float double, B = bits(T)
// Where the addend dominates, taking it from the result is exact.
INLINE Rounded_$T fused($T a, $T b, $T c) {
    $T near = __builtin_elementwise_fma(a, b, c), gain = near - c;
    bool is_high = is_below_zero(a, b, c - near), is_low = is_below_zero(-a, b, gain);
    if (UNLIKELY(!(ABS(gain) < ABS(c) / 2)))
        return with_error(near, fused_error(a, b, c, near));
    return (Rounded_$T){near, is_high, is_low};
}

#for R in rz rp
$T __ptx_add_$R_f$B($T a, $T b) { return round_$R(sum(a, b)); }
$T __ptx_fma_$R_f$B($T a, $T b, $T c) { return round_$R(fused(a, b, c)); }
#endfor
$T __ptx_add_rm_f$B($T a, $T b) { return round_mirrored(sum(-a, -b)); }
$T __ptx_fma_rm_f$B($T a, $T b, $T c) { return round_mirrored(fused(-a, b, -c)); }

#for R in rz rm rp
$T __ptx_mul_$R_f$B($T a, $T b) { return round_$R(product(a, b)); }
$T __ptx_div_$R_f$B($T a, $T b) { return round_$R(quotient(a, b)); }
$T __ptx_sqrt_$R_f$B($T a) { return round_$R(root(a)); }
#endfor
#endfor

// The same where c is known to be positive and to dominate.
float __ptx_fma_rm_dominated(float a, float b, float c) {
    float near = __builtin_elementwise_fma(a, b, c);
    return as_float(as_uint(near) - is_negative(__builtin_elementwise_fma(a, b, c - near)));
}

// These round to odd, for the caller to round again to a 16-bit type.
float __ptx_fma_f16(float a, float b, float c) { return sum_to_odd(a * b, c); }

float __ptx_fma_bf16(float a, float b, float c) {
    float near = __builtin_elementwise_fma(a, b, c);
    Rounded_float x = with_error(near, fused_error(a, b, c, near));
    return as_float(as_uint(round_rz(x)) | x.is_high | x.is_low);
}
