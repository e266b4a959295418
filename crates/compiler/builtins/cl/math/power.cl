// Powers and roots.
#include "real.h"
#include "exponential.h"
#include "logarithm.h"

// Whether the processor gives 1 / sqrt(x) to 14 bits. The compiler makes this a constant.
__attribute__((const)) bool __heddle_has_rsqrt_estimate(void);
__attribute__((const)) float __heddle_estimate_rsqrt(float x);

INLINE double inverse_root(double x) { return 1 / SQRT(x); }

INLINE float inverse_root(float x) {
    if (!__heddle_has_rsqrt_estimate())
        return 1 / SQRT(x);
    // One step of Newton's method. It gives a NaN at zero and at infinity, where the guess is right.
    float guess = __heddle_estimate_rsqrt(x), error = mul_add(-x * guess, guess, 1.0f);
    return error != error ? guess : mul_add(0.5f * guess, error, guess);
}

#for T in float double
// Finishes base^y where it is not moderate. Of a nonzero `y`, only the sign counts.
INLINE $T extreme_power(Scaled_$T power, $T base, $T y) {
    $T infinite_log = base == 0 ? -INFINITY : INFINITY;
    power.rounded = base == 0 || base == INFINITY ? y * infinite_log : power.rounded;
    return unscale_extreme(power);
}

BUILTIN $T pow($T x, $T y) {
    // Programs write squares this way, and the test folds away where `y` is a constant.
    if (y == 2)
        return x * x;
    $T base = ABS(x);
    Scaled_$T power = scaled_exp(wide_product(wide_log(base), y));
    $T result = unscale_moderate(power);
    if (UNLIKELY(!is_moderate(power) || x < 0)) {
        bool is_whole = TRUNC(y) == y, is_odd = is_whole && TRUNC(y / 2) != y / 2;
        result = extreme_power(power, base, y);
        result = is_odd ? COPYSIGN(result, x) : result;
        result = x < 0 && is_finite(x) && !is_whole ? NAN : result;
        result = y == 0 || x == 1 || (x == -1 && ABS(y) == INFINITY) ? 1 : result;
    }
    return result;
}

BUILTIN $T powr($T x, $T y) {
    Scaled_$T power = scaled_exp(wide_product(wide_log(x), y));
    $T result = unscale_moderate(power);
    if (UNLIKELY(!is_moderate(power)))
        result = extreme_power(power, x, y);
    return result;
}

// |x|^n or |x|^(1/n) from its logarithm, with the sign of `x` if `n` is odd.
INLINE $T signed_power(Wide_$T logarithm, $T x, int n) {
    Scaled_$T power = scaled_exp(logarithm);
    $T result = unscale_moderate(power);
    if (UNLIKELY(!is_moderate(power)))
        result = extreme_power(power, ABS(x), ($T)n);
    return n & 1 ? COPYSIGN(result, x) : result;
}

BUILTIN $T pown($T x, int n) {
    if ((uint)n < 8) {
        $T square = x * x;
        return (n & 1 ? x : 1) * (n & 2 ? square : 1) * (n & 4 ? square * square : 1);
    }
    // A float does not hold every int.
    Wide_$T y = exact_ordered_sum(($T)(n & ~255), ($T)(n & 255));
    Wide_$T logarithm = wide_log(ABS(x)), product = wide_product(logarithm, y.high);
    product.low = mul_add(logarithm.high, y.low, product.low);
    return signed_power(product, x, n);
}

BUILTIN $T rootn($T x, int n) {
    Wide_$T logarithm = wide_log(ABS(x));
    $T inverse = 1 / ($T)n, quotient = logarithm.high * inverse;
    $T error = (residual(logarithm.high, quotient, ($T)n) + logarithm.low) * inverse;
    $T result = signed_power((Wide_$T){quotient, error}, x, n);
    return n == 0 || (x < 0 && n % 2 == 0) ? NAN : result;
}

BUILTIN $T sqrt($T x) { return SQRT(x); }
BUILTIN $T rsqrt($T x) { return inverse_root(x); }

BUILTIN $T cbrt($T x) {
    $T a = ABS(x), third = ($T)1 / 3;
    $T guess = unscale_moderate(scaled_exp2(log2(a) * third));
    // One step of Newton's method leaves only its own rounding errors.
    $T root = mul_add(a / (guess * guess) - guess, third, guess);
    return a > 0 && is_finite(a) ? COPYSIGN(root, x) : x + x;
}

BUILTIN $T hypot($T x, $T y) {
    $T sum = mul_add(x, x, y * y);
    $T result = SQRT(sum);
    if (UNLIKELY(!(sum >= SMALLEST_NORMAL_$T * 16 && sum < INFINITY))) {
        $T large = power_of_two_$T(BIAS_$T * 3 / 4), small = 1 / large;
        $T scale = sum > 1 ? small : large, a = x * scale, b = y * scale;
        result = SQRT(mul_add(a, a, b * b)) * (sum > 1 ? large : small);
        result = ABS(x) == INFINITY || ABS(y) == INFINITY ? INFINITY : result;
    }
    return result;
}
#endfor

COMPLETE_2(pow)
COMPLETE_2(powr)
COMPLETE_WITH_INT(pown)
COMPLETE_WITH_INT(rootn)
COMPLETE_1(sqrt)
COMPLETE_1(rsqrt)
COMPLETE_1(cbrt)
COMPLETE_2(hypot)
