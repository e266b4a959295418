// Common functions.

#include "generic.h"

// Lane by lane, because Clang turns a vector's `?:` into bit operations that hide the instruction.
#for T in floats
BUILTIN $T min($T x, $T y) { return y < x ? y : x; }
BUILTIN $T max($T x, $T y) { return x < y ? y : x; }
VECTORIZE_2($T, min, $T, $T)
VECTORIZE_2($T, max, $T, $T)
#endfor

#for T in floats, N in widths
BUILTIN $T$N clamp($T$N x, $T$N low, $T$N high) { return BETWEEN(x, low, high); }

BUILTIN $T$N degrees($T$N radians) { return radians * ($T)(180 / M_PI); }
BUILTIN $T$N radians($T$N degrees) { return degrees * ($T)(M_PI / 180); }
BUILTIN $T$N mix($T$N x, $T$N y, $T$N share) { return mul_add(y - x, share, x); }
BUILTIN $T$N step($T$N edge, $T$N x) { return x < edge ? ($T$N)0 : ($T$N)1; }

BUILTIN $T$N smoothstep($T$N start, $T$N end, $T$N x) {
    $T$N t = clamp((x - start) / (end - start), ($T$N)0, ($T$N)1);
    return t * t * mul_add(t, ($T$N)(-2), ($T$N)3);
}

BUILTIN $T$N sign($T$N x) {
    $T$N unit = __builtin_elementwise_copysign(x == ($T)0 ? ($T$N)0 : ($T$N)1, x);
    return x == x ? unit : ($T$N)0;
}
#endfor

#for T in floats, N in vectors
BUILTIN $T$N min($T$N x, $T y) { return min(x, ($T$N)y); }
BUILTIN $T$N max($T$N x, $T y) { return max(x, ($T$N)y); }
BUILTIN $T$N clamp($T$N x, $T low, $T high) { return clamp(x, ($T$N)low, ($T$N)high); }
BUILTIN $T$N mix($T$N x, $T$N y, $T share) { return mix(x, y, ($T$N)share); }
BUILTIN $T$N step($T edge, $T$N x) { return step(($T$N)edge, x); }
BUILTIN $T$N smoothstep($T start, $T end, $T$N x) { return smoothstep(($T$N)start, ($T$N)end, x); }
#endfor
