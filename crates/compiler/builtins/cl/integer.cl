// Integer functions. Sums that may wrap are unsigned, as signed overflow is undefined.

#include "generic.h"

#for T in integers, N in widths
BUILTIN $T$N min($T$N x, $T$N y) { return __builtin_elementwise_min(x, y); }
BUILTIN $T$N max($T$N x, $T$N y) { return __builtin_elementwise_max(x, y); }

BUILTIN $T$N clamp($T$N x, $T$N low, $T$N high) {
    return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
}
#endfor

#for T in integers, N in vectors
BUILTIN $T$N min($T$N x, $T y) { return min(x, ($T$N)y); }
BUILTIN $T$N max($T$N x, $T y) { return max(x, ($T$N)y); }
BUILTIN $T$N clamp($T$N x, $T low, $T high) { return clamp(x, ($T$N)low, ($T$N)high); }
#endfor

#for T in signed, U = unsigned(T), N in widths
BUILTIN $U$N abs($T$N x) { return CAST$N($U, __builtin_elementwise_abs(x)); }
BUILTIN $U$N abs($U$N x) { return x; }
#endfor

#for T in integers, U = unsigned(T), B = bits(T), N in widths
BUILTIN $U$N abs_diff($T$N x, $T$N y) {
    $T$N larger = __builtin_elementwise_max(x, y), smaller = __builtin_elementwise_min(x, y);
    return CAST$N($U, larger) - CAST$N($U, smaller);
}

BUILTIN $T$N add_sat($T$N x, $T$N y) { return __builtin_elementwise_add_sat(x, y); }
BUILTIN $T$N sub_sat($T$N x, $T$N y) { return __builtin_elementwise_sub_sat(x, y); }

// x + y is twice the bits that they share, plus those that they do not.
BUILTIN $T$N hadd($T$N x, $T$N y) { return (x & y) + ((x ^ y) >> 1); }
BUILTIN $T$N rhadd($T$N x, $T$N y) { return (x | y) - ((x ^ y) >> 1); }

BUILTIN $T$N clz($T$N x) { return __builtin_elementwise_clzg(x, ($T$N)$B); }
BUILTIN $T$N ctz($T$N x) { return __builtin_elementwise_ctzg(x, ($T$N)$B); }
BUILTIN $T$N popcount($T$N x) { return __builtin_elementwise_popcount(x); }
BUILTIN $T$N rotate($T$N x, $T$N count) { return __builtin_elementwise_fshl(x, x, count); }

BUILTIN $T$N mad_hi($T$N x, $T$N y, $T$N z) {
    return CAST$N($T, CAST$N($U, mul_hi(x, y)) + CAST$N($U, z));
}
#endfor

#for T in char uchar short ushort int uint, U = unsigned(T), B = bits(T), W = wider(T), N in widths
BUILTIN $T$N mul_hi($T$N x, $T$N y) { return CAST$N($T, CAST$N($W, x) * CAST$N($W, y) >> $B); }

BUILTIN $T$N mad_sat($T$N x, $T$N y, $T$N z) {
    return convert_$T$N_sat(($W$N)(CAST$N($W, x) * CAST$N($W, y) + CAST$N($W, z)));
}

BUILTIN $W$N upsample($T$N high, $U$N low) { return CAST$N($W, high) << $B | CAST$N($W, low); }
#endfor

#for N in widths
// Vector units multiply 32 by 32 bits, and nothing wider.
BUILTIN ulong$N mul_hi(ulong$N x, ulong$N y) {
    const ulong low = UINT_MAX;
    ulong$N first = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32);
    ulong$N second = (x & low) * (y >> 32) + (first & low);
    return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
}

// Read as unsigned, a negative factor is 2^64 too large, which adds the other to the high half.
BUILTIN long$N mul_hi(long$N x, long$N y) {
    ulong$N excess = as_ulong$N(x >> 63 & y) + as_ulong$N(y >> 63 & x);
    return as_long$N(mul_hi(as_ulong$N(x), as_ulong$N(y)) - excess);
}

BUILTIN ulong$N mad_sat(ulong$N x, ulong$N y, ulong$N z) {
    return mul_hi(x, y) == 0 ? __builtin_elementwise_add_sat(x * y, z) : ULONG_MAX;
}

BUILTIN long$N mad_sat(long$N x, long$N y, long$N z) {
    ulong$N low = as_ulong$N(x) * as_ulong$N(y) + as_ulong$N(z);
    long$N carry = (low < as_ulong$N(z)) & 1;
    long$N high = mul_hi(x, y) + (z >> 63) + carry;
    return high == as_long$N(low) >> 63 ? as_long$N(low) : high >> 63 ^ LONG_MAX;
}
#endfor

// Factors past 24 bits may give any result, so the full product will do.
#for T in int uint, N in widths
BUILTIN $T$N mul24($T$N x, $T$N y) { return as_$T$N(as_uint$N(x) * as_uint$N(y)); }

BUILTIN $T$N mad24($T$N x, $T$N y, $T$N z) {
    return as_$T$N(as_uint$N(x) * as_uint$N(y) + as_uint$N(z));
}
#endfor
