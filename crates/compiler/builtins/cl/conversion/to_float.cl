// Conversions to floating-point types.
//
// The processor rounds to nearest. A directed rounding converts that result back to see which side
// of the argument it fell on, and steps to its neighbour if it is the wrong one.

#include "../generic.h"

#for D in floats, I = signed(D), B = bits(D), N in widths
// Adding this to the bits of a number gives the next larger one.
INLINE $I$N upward($D$N x) { return as_$I$N(x) >> ($B - 1) | ($I)1; }

INLINE $D$N mend_rtp($D$N near, $I$N is_above, $I$N is_below) {
    return is_below ? as_$D$N(($I$N)(as_$I$N(near) + upward(near))) : near;
}

INLINE $D$N mend_rtn($D$N near, $I$N is_above, $I$N is_below) {
    return is_above ? as_$D$N(($I$N)(as_$I$N(near) - upward(near))) : near;
}

INLINE $D$N mend_rtz($D$N near, $I$N is_above, $I$N is_below) {
    $I$N bits = as_$I$N(near);
    $I$N is_beyond = bits < ($I)0 ? is_below : is_above;
    return is_beyond ? as_$D$N(($I$N)(bits - ($I)1)) : near;
}
#endfor

#for D in float double, S in types, N in widths
BUILTIN $D$N convert_$D$N($S$N x) { return CAST$N($D, x); }
#endfor

// Any integer that a float rounds is far past the largest half.
#for S in integers half float, N in widths
BUILTIN half$N convert_half$N($S$N x) { return CAST$N(half, CAST$N(float, x)); }
#endfor

// No instruction turns a double into a half. Marking an inexact float in its last bit keeps the
// second rounding from seeing a tie where there was none.
#for N in widths
BUILTIN half$N convert_half$N(double$N x) {
    float$N cut = convert_float$N_rtz(x);
    int$N is_inexact = CAST$N(int, CAST$N(double, cut) != x) & 1;
    return CAST$N(half, as_float$N(as_int$N(cut) | is_inexact));
}
#endfor

#for D in floats, S in types, N in widths
BUILTIN $D$N convert_$D$N_rte($S$N x) { return convert_$D$N(x); }
#endfor

#for R in _rtz _rtp _rtn, N in widths
#for D in float double, I = signed(D), S in integers, B = bits(S)
BUILTIN $D$N convert_$D$N$R($S$N x) {
    $D$N near = CAST$N($D, x);
#if $B <= DIGITS_$D
    return near;
#else
    $S$N back = convert_$S$N_sat(near);
    // The largest integer rounds up to a power of two, which comes back as that same integer.
    return mend$R(near, CAST$N($I, (back > x) | (back == MAX_$S)), CAST$N($I, back < x));
#endif
}
#endfor

#for D in floats, I = signed(D), S in floats
#if DIGITS_$S <= DIGITS_$D
BUILTIN $D$N convert_$D$N$R($S$N x) { return CAST$N($D, x); }
#else
BUILTIN $D$N convert_$D$N$R($S$N x) {
    $D$N near = convert_$D$N(x);
    $S$N back = CAST$N($S, near);
    return mend$R(near, CAST$N($I, back > x), CAST$N($I, back < x));
}
#endif
#endfor

#for S in integers
BUILTIN half$N convert_half$N$R($S$N x) { return convert_half$N$R(CAST$N(float, x)); }
#endfor
#endfor
