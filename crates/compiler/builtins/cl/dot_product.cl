// Dot products of four bytes. They work on whole words, so a work-item loads its bytes at once.

#define BYTE(T, word, index) ((T)(word >> 8 * index))
#define TERM(A, B, index) BYTE(A, a, index) * BYTE(B, b, index)

#define DOT_PRODUCTS(R, signs, A, B)                                                               \
    BUILTIN R dot_4x8packed_##signs##_##R(uint a, uint b) {                                        \
        return TERM(A, B, 0) + TERM(A, B, 1) + TERM(A, B, 2) + TERM(A, B, 3);                      \
    }                                                                                              \
    BUILTIN R dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R sum) {                         \
        return add_sat(dot_4x8packed_##signs##_##R(a, b), sum);                                    \
    }                                                                                              \
    BUILTIN R dot(A##4 a, B##4 b) { return dot_4x8packed_##signs##_##R(as_uint(a), as_uint(b)); }  \
    BUILTIN R dot_acc_sat(A##4 a, B##4 b, R sum) { return add_sat(dot(a, b), sum); }

DOT_PRODUCTS(uint, uu, uchar, uchar)
DOT_PRODUCTS(int, ss, char, char)
DOT_PRODUCTS(int, us, uchar, char)
DOT_PRODUCTS(int, su, char, uchar)
