// What the math functions share: the layout of numbers, polynomials, and exact sums and products.
//
// Each algorithm is written once for `float` and `double`; `half` is computed in `float`. Every
// function meets its bound whether or not `mul_add` is fused. The usual path is straight-line,
// reads no table at run time, and keeps to integer operations that AVX2 has for both lane sizes.
#include "../generic.h"
#include "coefficients.h"

// The width of the fraction field, and what the exponent field holds for 1.
#define FRACTION_float 23
#define FRACTION_double 52
#define BIAS_float 127
#define BIAS_double 1023

// Adding this rounds a small number to an integer, which is then the low bits of the sum.
#define ROUNDER_float 0x1.8p23f
#define ROUNDER_double 0x1.8p52

#define ABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define RINT __builtin_elementwise_roundeven
#define SQRT __builtin_elementwise_sqrt
#define TRUNC __builtin_elementwise_trunc

#define LENGTH(table) (sizeof(table) / sizeof(table[0]))
#define POLYNOMIAL(table, x) polynomial(table, LENGTH(table), x)

// Define the `half` overloads from the `float` scalar. A builtin of one instruction defines its other
// vectors itself, so that they stay whole.
#define HALVES_1(name)                                                                             \
    BUILTIN half name(half x) { return (half)name((float)x); }                                     \
    VECTORIZE_1(half, name, half)
#define HALVES_2(name)                                                                             \
    BUILTIN half name(half x, half y) { return (half)name((float)x, (float)y); }                   \
    VECTORIZE_2(half, name, half, half)

// Define the `half` overloads, and all other vector overloads, from the `float` and `double` scalars.
#define COMPLETE_1(name)                                                                           \
    HALVES_1(name) VECTORIZE_1(float, name, float) VECTORIZE_1(double, name, double)
#define COMPLETE_2(name)                                                                           \
    HALVES_2(name) VECTORIZE_2(float, name, float, float) VECTORIZE_2(double, name, double, double)
#define COMPLETE_WITH_INT(name)                                                                    \
    BUILTIN half name(half x, int n) { return (half)name((float)x, n); }                           \
    VECTORIZE_2(half, name, half, int)                                                             \
    VECTORIZE_2(float, name, float, int) VECTORIZE_2(double, name, double, int)

#for T in float double, U = unsigned(T), B = bits(T)
INLINE bool is_finite($T x) { return ABS(x) < INFINITY; }
INLINE bool is_negative($T x) { return as_$U(x) >> ($B - 1); }

// Unlike fmin and fmax, these keep a NaN in `x`, and are one instruction.
INLINE $T at_most($T x, $T limit) { return limit < x ? limit : x; }
INLINE $T at_least($T x, $T limit) { return limit > x ? limit : x; }
INLINE $T within($T x, $T limit) { return at_least(at_most(x, limit), -limit); }

INLINE $T negate_if_odd($T x, $U n) { return as_$T(as_$U(x) ^ n << ($B - 1)); }

// 2^n, which must be a normal number.
INLINE $T power_of_two_$T($U n) { return as_$T((n + BIAS_$T) << FRACTION_$T); }

INLINE $T horner(constant $T *coefficients, int count, $T x) {
    $T sum = coefficients[count - 1];
#pragma unroll
    for (int i = count - 2; i >= 0; i--)
        sum = mul_add(sum, x, coefficients[i]);
    return sum;
}

// Summing the even and the odd powers side by side halves the latency of a long polynomial.
INLINE $T polynomial(constant $T *coefficients, int count, $T x) {
    if (count < 8)
        return horner(coefficients, count, x);
    $T square = x * x, sum = coefficients[count - 1], other = coefficients[count - 2];
#pragma unroll
    for (int i = count - 3; i >= 0; i--) {
        $T next = mul_add(sum, square, coefficients[i]);
        sum = other;
        other = next;
    }
    return mul_add(sum, x, other);
}

// A number with twice the precision: the sum of its two parts.
typedef struct {
    $T high, low;
} Wide_$T;

INLINE Wide_$T exact_sum($T a, $T b) {
    $T sum = a + b, from_b = sum - a;
    return (Wide_$T){sum, (a - (sum - from_b)) + (b - from_b)};
}

// The same, where `large` is zero or the larger in magnitude.
INLINE Wide_$T exact_ordered_sum($T large, $T small) {
    $T sum = large + small;
    return (Wide_$T){sum, small - (sum - large)};
}

// Dekker's product, which multiplies halves of the significands. Only `a` is rounded to its upper
// half, so that `b` may be as large as any finite number.
INLINE Wide_$T exact_product_by_halves($T a, $T b) {
    $U unit = ($U)1 << (FRACTION_$T + 2) / 2;
    $T a_high = as_$T((as_$U(a) + unit / 2) & -unit), a_low = a - a_high;
    $T b_high = as_$T(as_$U(b) & -unit), b_low = b - b_high;
    $T product = a * b;
    $T error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
    return (Wide_$T){product, error};
}

INLINE Wide_$T exact_product($T a, $T b) {
    if (!__heddle_has_fma())
        return exact_product_by_halves(a, b);
    $T product = a * b;
    return (Wide_$T){product, mul_add(a, b, -product)};
}

// c - a * b with one rounding, where the two nearly cancel.
INLINE $T residual($T c, $T a, $T b) {
    if (__heddle_has_fma())
        return mul_add(-a, b, c);
    Wide_$T product = exact_product_by_halves(a, b);
    return c - product.high - product.low;
}

INLINE Wide_$T wide_product(Wide_$T a, $T b) {
    Wide_$T product = exact_product(a.high, b);
    return (Wide_$T){product.high, mul_add(a.low, b, product.low)};
}
#endfor
