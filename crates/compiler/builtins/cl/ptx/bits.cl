// PTX's instructions on bits and bytes. Their positions and lengths may pass the end of the word.

#for U in uint ulong, B = bits(U)
INLINE $U shifted_left($U x, uint count) { return count < $B ? x << count : 0; }
INLINE $U low_bits_$B(uint count) { return ~shifted_left(~($U)0, count); }

// The manual allows 0 to 255. Beyond that, the GPU reads only the low byte for 32-bit types.
INLINE uint field_operand_$B(uint x) { return $B == 32 ? x & 0xff : x < 0xff ? x : 0xff; }

$U __ptx_bfe_u$B($U x, uint start, uint length) {
    start = field_operand_$B(start);
    return start < $B ? x >> start & low_bits_$B(field_operand_$B(length)) : 0;
}

$U __ptx_bfi_b$B($U field, $U base, uint start, uint length) {
    start = field_operand_$B(start);
    $U mask = shifted_left(low_bits_$B(field_operand_$B(length)), start);
    return (base & ~mask) | (field << start & mask);
}
#endfor

#for S in int long, B = bits(S)
// The low `length` bits of x, with their sign extended.
INLINE $S sign_extended($S x, uint length) {
    uint spare = length < $B ? $B - length : 0;
    return length ? ($S)((u$S)x << spare) >> spare : 0;
}

$S __ptx_bfe_s$B($S x, uint start, uint length) {
    start = field_operand_$B(start);
    return sign_extended(x >> (start < $B ? start : $B - 1), field_operand_$B(length));
}
#endfor

uint __ptx_szext_u32(uint x, uint length) { return x & low_bits_32(length); }
int __ptx_szext_s32(int x, uint length) { return sign_extended(x, length); }
uint __ptx_bmsk(uint start, uint length) { return shifted_left(low_bits_32(length), start); }

// The place of the set bit that is `offset` set bits up or down from `base`, counting that one.
uint __ptx_fns(uint mask, uint base, int offset) {
    uint ahead = offset < 0 ? __builtin_bitreverse32(mask) >> (31 - base) : mask >> base;
    uint wanted = offset < 0 ? -(uint)offset : offset, distance = 0;
    bool is_found = offset ? __builtin_popcount(ahead) >= wanted : ahead & 1;
#pragma unroll
    for (uint step = 16; step > 0; step /= 2)
        distance += __builtin_popcount(ahead & low_bits_32(distance + step)) < wanted ? step : 0;
    return !is_found ? UINT_MAX : offset < 0 ? base - distance : base + distance;
}

// Each hexadecimal digit of `control` picks a byte of `high:low`, or with 8 added, its sign.
uint __ptx_prmt(uint low, uint high, uint control) {
    uint result = 0;
#pragma unroll
    for (int place = 0; place < 4; place++) {
        uint digit = control >> 4 * place;
        uint byte = (digit & 4 ? high : low) >> 8 * (digit & 3) & 0xff;
        result |= (digit & 8 ? (byte >> 7) * 0xff : byte) << 8 * place;
    }
    return result;
}
