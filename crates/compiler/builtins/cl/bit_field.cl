// Extended bit operations. A field may be empty, or as wide as its type.

#include "generic.h"

#define LOW_BITS(U, count) ((U)(count ? MAX_##U >> (8 * sizeof(U) - count) : 0))

#for T in integers, S = signed(T), U = unsigned(T), B = bits(T), N in widths
BUILTIN $T$N bitfield_insert($T$N base, $T$N insert, uint offset, uint count) {
    $U field = LOW_BITS($U, count) << offset;
    $U$N moved = CAST$N($U, insert) << ($U)offset;
    return CAST$N($T, (CAST$N($U, base) & ($U)~field) | (moved & field));
}

BUILTIN $U$N bitfield_extract_unsigned($T$N base, uint offset, uint count) {
    return CAST$N($U, base) >> ($U)offset & LOW_BITS($U, count);
}

BUILTIN $S$N bitfield_extract_signed($T$N base, uint offset, uint count) {
    $S$N at_top = CAST$N($S, CAST$N($U, base) << ($U)($B - offset - count));
    return count ? at_top >> ($S)($B - count) : ($S$N)0;
}

BUILTIN $T$N bit_reverse($T$N base) { return __builtin_elementwise_bitreverse(base); }
#endfor
