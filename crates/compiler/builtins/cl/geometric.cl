// Geometric functions.

#include "generic.h"

// Below this, a sum of squares may have lost digits to underflow.
#define SMALL_SQUARE_float 0x1p-100f
#define SMALL_SQUARE_double 0x1p-900
// Scaling up by this mends any underflow of the squares, and scaling down any overflow.
#define RESCALE_float 0x1p100f
#define RESCALE_double 0x1p700

#for T in float double
INLINE $T sum_products($T a, $T b) { return a * b; }
INLINE $T sum_products($T2 a, $T2 b) { return mul_add(a.y, b.y, a.x * b.x); }
INLINE $T sum_products($T3 a, $T3 b) { return mul_add(a.z, b.z, mul_add(a.y, b.y, a.x * b.x)); }

INLINE $T sum_products($T4 a, $T4 b) {
    return mul_add(a.w, b.w, mul_add(a.z, b.z, mul_add(a.y, b.y, a.x * b.x)));
}

INLINE $T root($T x) { return __builtin_elementwise_sqrt(x); }
INLINE bool is_accurate($T square) { return (square >= SMALL_SQUARE_$T) & (square < INFINITY); }

#for N in _ 2 3 4
BUILTIN $T dot($T$N a, $T$N b) { return sum_products(a, b); }
#endfor

BUILTIN $T3 cross($T3 a, $T3 b) { return mul_add(a.yzx, b.zxy, -(a.zxy * b.yzx)); }
BUILTIN $T4 cross($T4 a, $T4 b) { return ($T4)(cross(a.xyz, b.xyz), 0); }

BUILTIN $T length($T x) { return __builtin_elementwise_abs(x); }

BUILTIN $T normalize($T x) {
    return x < 0 || x > 0 ? __builtin_elementwise_copysign(($T)1, x) : x;
}

#for N in 2 3 4
BUILTIN $T length($T$N v) {
    $T square = sum_products(v, v);
    if (LIKELY(is_accurate(square))) return root(square);

    bool is_large = square > 1;
    v *= is_large ? 1 / RESCALE_$T : RESCALE_$T;
    return root(sum_products(v, v)) * (is_large ? RESCALE_$T : 1 / RESCALE_$T);
}

BUILTIN $T$N normalize($T$N v) {
    $T square = sum_products(v, v);
    if (LIKELY(is_accurate(square))) return v * (1 / root(square));

    bool is_large = square > 1;
    $T$N scaled = v * (is_large ? 1 / RESCALE_$T : RESCALE_$T);
    $T scaled_square = sum_products(scaled, scaled);
    $T factor = 1 / root(scaled_square);
    // Scaling down comes last, so that small lanes keep their digits.
    $T$N finite = is_large ? v * factor * (1 / RESCALE_$T) : scaled * factor;

    // Beside an infinite lane, finite ones count as zero.
    $T$N weights = __builtin_elementwise_abs(v) == ($T)INFINITY ? ($T$N)1 : ($T$N)0;
    $T count = sum_products(weights, weights);
    $T$N infinite = __builtin_elementwise_copysign(weights, v) / root(count);
    return scaled_square == 0 ? v : scaled_square == INFINITY ? infinite : finite;
}
#endfor

#for N in _ 2 3 4
BUILTIN $T distance($T$N a, $T$N b) { return length(a - b); }
#endfor
#endfor

#for N in _ 2 3 4
BUILTIN float fast_length(float$N v) { return root(sum_products(v, v)); }
BUILTIN float fast_distance(float$N a, float$N b) { return root(sum_products(a - b, a - b)); }

BUILTIN float$N fast_normalize(float$N v) {
    float square = sum_products(v, v);
    return v * (square == 0 ? 1 : 1 / root(square));
}
#endfor

// The squares of halves neither overflow nor underflow a float.
#for N in _ 2 3 4
BUILTIN half dot(half$N a, half$N b) { return sum_products(CAST$N(float, a), CAST$N(float, b)); }
BUILTIN half length(half$N v) { return fast_length(CAST$N(float, v)); }
BUILTIN half$N normalize(half$N v) { return CAST$N(half, normalize(CAST$N(float, v))); }

BUILTIN half distance(half$N a, half$N b) {
    return fast_distance(CAST$N(float, a), CAST$N(float, b));
}
#endfor

#for N in 3 4
BUILTIN half$N cross(half$N a, half$N b) {
    return CAST$N(half, cross(CAST$N(float, a), CAST$N(float, b)));
}
#endfor
