// Routines that generated machine code calls where the processor has no instruction.
// Each must avoid the operation that it stands for.

typedef uint8 __attribute__((aligned(1))) Chunk;

// Keeps LLVM from turning a loop back into a call.
#define PLAIN_LOOPS __attribute__((no_builtin))

PLAIN_LOOPS INLINE void copy_rising(uchar *to, const uchar *from, size_t size) {
    size_t at = 0;
    for (; at + sizeof(Chunk) <= size; at += sizeof(Chunk))
        *(Chunk *)(to + at) = *(const Chunk *)(from + at);
    for (; at < size; at++) to[at] = from[at];
}

PLAIN_LOOPS INLINE void copy_falling(uchar *to, const uchar *from, size_t size) {
    for (; size >= sizeof(Chunk); size -= sizeof(Chunk))
        ((Chunk *)(to + size))[-1] = ((const Chunk *)(from + size))[-1];
    for (; size > 0; size--) to[size - 1] = from[size - 1];
}

SUPPORT(void *, memcpy, void *to, const void *from, size_t size) PLAIN_LOOPS {
    copy_rising(to, from, size);
    return to;
}

SUPPORT(void *, memmove, void *to, const void *from, size_t size) PLAIN_LOOPS {
    if (to < from) copy_rising(to, from, size);
    else copy_falling(to, from, size);
    return to;
}

SUPPORT(void *, memset, void *start, int value, size_t size) PLAIN_LOOPS {
    uchar *to = start;
    size_t at = 0;
    for (; at + sizeof(Chunk) <= size; at += sizeof(Chunk))
        *(Chunk *)(to + at) = (uchar)value * 0x01010101u;
    for (; at < size; at++) to[at] = value;
    return start;
}

// How far the fields of a float lie above those of a half, and how much larger its bias is.
#define HALF_SHIFT (FLT_MANT_DIG - HALF_MANT_DIG)
#define HALF_REBIAS ((FLT_MAX_EXP - HALF_MAX_EXP) << (FLT_MANT_DIG - 1))
#define HALF_INFINITY 0x7c00
#define HALF_QUIET_NAN 0x7e00

INLINE float widen(half x) {
    uint size = as_ushort(x) & 0x7fff, sign = (as_ushort(x) & 0x8000u) << 16;
    uint normal = (size << HALF_SHIFT) + HALF_REBIAS;
    uint bits = size >= HALF_INFINITY          ? normal + HALF_REBIAS
                : size >= as_ushort(HALF_MIN) ? normal
                                               : as_uint(size * 0x1p-24f);
    return as_float(sign | bits);
}

INLINE half narrow(float x) {
    uint size = as_uint(x) & 0x7fffffff, sign = as_uint(x) >> 16 & 0x8000;
    uint is_odd = size >> HALF_SHIFT & 1, under_half = (1 << (HALF_SHIFT - 1)) - 1;
    uint normal = (size - HALF_REBIAS + under_half + is_odd) >> HALF_SHIFT;
    // The floats from 0.5 up are as far apart as the denormal halves, so this sum rounds it.
    uint denormal = as_uint(as_float(size) + 0.5f) - as_uint(0.5f);
    uint bits = size > as_uint(INFINITY)         ? HALF_QUIET_NAN | (size >> HALF_SHIFT & 0x3ff)
                : size < as_uint((float)HALF_MIN) ? denormal
                : normal < HALF_INFINITY          ? normal
                                                  : HALF_INFINITY;
    return as_half((ushort)(sign | bits));
}

SUPPORT(float, __extendhfsf2, half x) { return widen(x); }
SUPPORT(double, __extendhfdf2, half x) { return widen(x); }
SUPPORT(half, __truncsfhf2, float x) { return narrow(x); }

SUPPORT(half, __truncdfhf2, double x) {
    // Cut to a float's digits, with the last one set if any were lost, it rounds only once more.
    const ulong lost = (1L << (DBL_MANT_DIG - FLT_MANT_DIG)) - 1;
    ulong bits = as_ulong(x);
    return narrow(as_double((bits | ((bits & lost) + lost)) & ~lost));
}

// Clang gives OpenCL's reserved `long long` 128 bits.
typedef long long int128;
typedef unsigned long long uint128;

INLINE uint128 quotient(uint128 dividend, uint128 divisor) {
    uint128 result = 0, rest = 0;
#pragma nounroll
    for (int step = 0; step < 128; step++, dividend <<= 1) {
        rest = rest << 1 | dividend >> 127;
        bool fits = rest >= divisor;
        rest -= fits ? divisor : 0;
        result = result << 1 | fits;
    }
    return result;
}

INLINE uint128 magnitude(int128 x) { return x < 0 ? -(uint128)x : x; }

INLINE uint128 signed_quotient(int128 x, int128 y) {
    uint128 size = quotient(magnitude(x), magnitude(y));
    return (x ^ y) < 0 ? -size : size;
}

SUPPORT(uint128, __udivti3, uint128 x, uint128 y) { return quotient(x, y); }
SUPPORT(uint128, __umodti3, uint128 x, uint128 y) { return x - quotient(x, y) * y; }
SUPPORT(int128, __divti3, int128 x, int128 y) { return signed_quotient(x, y); }
SUPPORT(int128, __modti3, int128 x, int128 y) { return x - signed_quotient(x, y) * y; }
