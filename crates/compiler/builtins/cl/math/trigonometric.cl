// Sine, cosine and tangent, of radians and of half turns.
#include "real.h"
#include "angle.h"

// Payne and Hanek's reduction of a finite x >= 1. Of the product of x and 1 / (2 pi), whole turns
// do not matter, so only a window of the constant's bits is multiplied out.
INLINE Angle_double far_angle(double x) {
    ulong significand = (as_ulong(x) & 0xfffffffffffff) | 1UL << FRACTION_double;
    uint first_bit = (as_ulong(x) >> FRACTION_double) - BIAS_double - FRACTION_double + 64;
    constant uint *window = TURNS_PER_RADIAN + first_bit / 32;

    // The fraction of a turn, in 128 bits. No double is within 2^-64 turns of a quarter.
    ulong high = 0, low = 0, carry = 0;
#pragma nounroll
    for (int i = 5; i >= 0; i--) {
        ulong word = ((ulong)window[i] << 32 | window[i + 1]) << first_bit % 32 >> 32;
        ulong column = (significand & UINT_MAX) * word + (carry & UINT_MAX);
        carry = (significand >> 32) * word + (carry >> 32) + (column >> 32);
        low = low >> 32 | high << 32;
        high = high >> 32 | column << 32;
    }

    // What is left after the nearest quarter, as two signed words.
    ulong quarters = (high + (1UL << 61)) >> 62;
    long rest = high - (quarters << 62) + (low >> 63);
    Wide_double turns = {rest, (rest - (long)(double)rest) + (long)low * 0x1p-64};
    Wide_double radians = wide_product(turns, PI_PARTS_double[0]);
    radians.low = mul_add(turns.high, PI_PARTS_double[1], radians.low);
    return (Angle_double){(radians.high + radians.low) * 0x1p-63, quarters};
}

typedef enum { SINE, COSINE, TANGENT } Ratio;

#for T in float double, U = unsigned(T)
OUTLINED $T far_ratio($T x, Ratio ratio) {
    if (!is_finite(x))
        return NAN;
    Angle_double far = far_angle(ABS(x));
    Direction_$T direction = direction_of((Angle_$T){far.rest, far.quarters});
    $T sine = negate_if_odd(direction.sine, ($U)is_negative(x));
    return ratio == SINE ? sine : ratio == COSINE ? direction.cosine : sine / direction.cosine;
}

// A NaN is near: it passes through the usual path.
INLINE bool is_far($T x) { return ABS(x) >= NEAR_ANGLE_$T; }

BUILTIN $T sin($T x) {
    $T result = near_sin(x);
    if (UNLIKELY(is_far(x)))
        result = far_ratio(x, SINE);
    return result;
}

BUILTIN $T cos($T x) {
    $T result = near_cos(x);
    if (UNLIKELY(is_far(x)))
        result = far_ratio(x, COSINE);
    return result;
}

BUILTIN $T sincos($T x, private $T *cosine) {
    Direction_$T direction = direction_of(near_angle(x));
    if (UNLIKELY(is_far(x)))
        direction = (Direction_$T){far_ratio(x, COSINE), far_ratio(x, SINE)};
    *cosine = direction.cosine;
    return direction.sine;
}

BUILTIN $T tan($T x) {
    $T result = tangent_of(near_angle(x));
    if (UNLIKELY(is_far(x)))
        result = far_ratio(x, TANGENT);
    return result;
}

// The direction of pi x. The reduction is exact, and zeros have the specification's signs.
INLINE Direction_$T direction_of_half_turns($T x) {
    $T within_turn = mul_add(RINT(x / 2), ($T)-2, x);
    $T rounded = mul_add(within_turn, ($T)2, ROUNDER_$T);
    $T rest = mul_add(rounded - ROUNDER_$T, ($T)-0.5, within_turn);
    Direction_$T direction = direction_of((Angle_$T){rest * PI_$T, as_$U(rounded)});
    $T sine = direction.sine == 0 ? COPYSIGN(($T)0, x) : direction.sine;
    return (Direction_$T){direction.cosine + 0, sine};
}

BUILTIN $T sinpi($T x) { return direction_of_half_turns(x).sine; }
BUILTIN $T cospi($T x) { return direction_of_half_turns(x).cosine; }
#endfor

BUILTIN double tanpi(double x) {
    Direction_double direction = direction_of_half_turns(x);
    return direction.sine / direction.cosine;
}

// The function is steep, so the rounding of an argument already takes up most of the bound.
BUILTIN float tanpi(float x) { return tanpi((double)x); }

BUILTIN half sincos(half x, private half *cosine) {
    Direction_float direction = direction_of(near_angle((float)x));
    *cosine = direction.cosine;
    return direction.sine;
}

#for F in sin cos tan sinpi cospi tanpi
COMPLETE_1($F)
#endfor
#for T in floats
VECTORIZE_OUT_1($T, sincos, $T, $T)
#endfor
