// Arc sine, cosine and tangent. The helpers take the size of a radian and of a half turn in the
// unit of their result, so that angles such as a quarter turn are exact where they can be.
#include "real.h"

#for T in float double
// asin(a) for `a` up to 1/2. Beyond, it is the half of acos(a), which is asin(sqrt((1 - a) / 2)).
INLINE $T folded_asin($T a) {
    bool is_folded = a > ($T)0.5;
    $T z = is_folded ? mul_add(a, ($T)-0.5, ($T)0.5) : a * a, s = is_folded ? SQRT(z) : a;
    return mul_add(s * z, POLYNOMIAL(ASIN_$T, z), s);
}

INLINE $T arc_sine($T x, $T radian, $T half_turn) {
    $T angle = folded_asin(ABS(x));
    angle = ABS(x) > ($T)0.5 ? mul_add(angle, -2 * radian, half_turn / 2) : angle * radian;
    return COPYSIGN(angle, x);
}

INLINE $T arc_cosine($T x, $T radian, $T half_turn) {
    $T angle = COPYSIGN(folded_asin(ABS(x)) * radian, x);
    return ABS(x) > ($T)0.5 ? mul_add(angle, ($T)2, x < 0 ? half_turn : 0) : half_turn / 2 - angle;
}

// The angle of a point whose coordinates are not negative.
INLINE $T first_quadrant($T y, $T x, $T radian, $T half_turn) {
    bool is_steep = y > x;
    $T slope = (is_steep ? x : y) / (is_steep ? y : x), z = slope * slope;
    // Near 1, the sums of the even and of the odd powers would cancel.
    $T angle = mul_add(slope * z, horner(ATAN_$T, LENGTH(ATAN_$T), z), slope) * radian;
    angle = is_steep ? half_turn / 2 - angle : angle;
    // Two zeros or two infinities have no slope, and programs expect 4 atan(1) to be pi.
    return y == x ? (x == 0 ? 0 : half_turn / 4) : angle;
}

INLINE $T arc_tangent($T y, $T x, $T radian, $T half_turn) {
    $T angle = first_quadrant(ABS(y), ABS(x), radian, half_turn);
    return COPYSIGN(is_negative(x) ? half_turn - angle : angle, y);
}

#define RADIANS_$T ($T)1, PI_$T
#define HALF_TURNS_$T INVERSE_PI_$T, ($T)1

BUILTIN $T asin($T x) { return arc_sine(x, RADIANS_$T); }
BUILTIN $T acos($T x) { return arc_cosine(x, RADIANS_$T); }
BUILTIN $T atan($T x) { return COPYSIGN(first_quadrant(ABS(x), ($T)1, RADIANS_$T), x); }
BUILTIN $T atan2($T y, $T x) { return arc_tangent(y, x, RADIANS_$T); }

BUILTIN $T asinpi($T x) { return arc_sine(x, HALF_TURNS_$T); }
BUILTIN $T acospi($T x) { return arc_cosine(x, HALF_TURNS_$T); }
BUILTIN $T atanpi($T x) { return COPYSIGN(first_quadrant(ABS(x), ($T)1, HALF_TURNS_$T), x); }
BUILTIN $T atan2pi($T y, $T x) { return arc_tangent(y, x, HALF_TURNS_$T); }
#endfor

#for F in asin acos atan asinpi acospi atanpi
COMPLETE_1($F)
#endfor
COMPLETE_2(atan2)
COMPLETE_2(atan2pi)
