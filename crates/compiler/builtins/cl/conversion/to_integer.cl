// Conversions to integer types.

#include "../generic.h"

#for D in integers, S in integers, N in widths
BUILTIN $D$N convert_$D$N($S$N x) { return CAST$N($D, x); }

BUILTIN $D$N convert_$D$N_sat($S$N x) {
    const $S low = (long)MIN_$D > (long)MIN_$S ? ($S)MIN_$D : MIN_$S;
    const $S high = (ulong)MAX_$D < (ulong)MAX_$S ? ($S)MAX_$D : MAX_$S;
    x = __builtin_elementwise_min(__builtin_elementwise_max(x, ($S$N)low), ($S$N)high);
    return CAST$N($D, x);
}
#endfor

// These round to a whole number as far as the cast that follows does not.
#define WHOLE(x) (x)
#define WHOLE_rtz(x) (x)
#define WHOLE_rte __builtin_elementwise_roundeven
#define WHOLE_rtp __builtin_elementwise_ceil
#define WHOLE_rtn __builtin_elementwise_floor

#for D in integers, I = signed(D), B = bits(D), S in float double, N in widths
INLINE $D$N truncated_$D($S$N x) {
#if $B < 32
    // Going through `int` makes a value out of range wrap, whatever instructions are chosen.
    return CAST$N($D, CAST$N(int, x));
#else
    return CAST$N($D, x);
#endif
}

INLINE $D$N saturated_$D($S$N x) {
    // One past the largest result is a power of two, so it is exact.
    const $S low = MIN_$D, past = ($S)(MAX_$D / 2 + 1) * 2;
    const bool holds_largest = $B <= DIGITS_$S;
    const $S high = holds_largest ? ($S)MAX_$D : past - past / (1L << DIGITS_$S);

    // A NaN must give 0, which the clamp sees to if that is `low`.
    $S$N number = low < 0 ? (x == x ? x : 0) : x;
    $D$N result = truncated_$D(BETWEEN(number, ($S$N)low, ($S$N)high));
    return holds_largest ? result : CAST$N($I, x >= past) ? ($D$N)MAX_$D : result;
}

#for R in roundings
BUILTIN $D$N convert_$D$N$R($S$N x) { return truncated_$D(WHOLE$R(x)); }
BUILTIN $D$N convert_$D$N_sat$R($S$N x) { return saturated_$D(WHOLE$R(x)); }
#endfor
#endfor

#for D in integers, N in widths, O in _ _sat, R in roundings
BUILTIN $D$N convert_$D$N$O$R(half$N x) { return convert_$D$N$O$R(CAST$N(float, x)); }
#endfor

// Integers need no rounding.
#for D in integers, S in integers, N in widths, O in _ _sat, R in _rte _rtz _rtp _rtn
BUILTIN $D$N convert_$D$N$O$R($S$N x) { return convert_$D$N$O(x); }
#endfor
