// Lets one text serve scalars and vectors of every type. A macro ends in the width that it is for.
#ifndef GENERIC_H
#define GENERIC_H

// C's conversion of each lane to the scalar type T.
#define CAST(T, x) ((T)(x))
// The type of a comparison of lanes that are as large as the integer type I.
#define TRUTH(I) int
#for N in vectors
#define CAST$N(T, x) __builtin_convertvector(x, T##$N)
#define TRUTH$N(I) I##$N
#endfor

// Clamps floating-point values. A NaN gives `low`.
#define BETWEEN(x, low, high)                                                                      \
    __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x, low), high)

#define MIN_char CHAR_MIN
#define MIN_short SHRT_MIN
#define MIN_int INT_MIN
#define MIN_long LONG_MIN
#for U in unsigned
#define MIN_$U 0
#endfor

#define MAX_char CHAR_MAX
#define MAX_short SHRT_MAX
#define MAX_int INT_MAX
#define MAX_long LONG_MAX
#define MAX_uchar UCHAR_MAX
#define MAX_ushort USHRT_MAX
#define MAX_uint UINT_MAX
#define MAX_ulong ULONG_MAX

// The significant bits of a floating-point type.
#define DIGITS_half HALF_MANT_DIG
#define DIGITS_float FLT_MANT_DIG
#define DIGITS_double DBL_MANT_DIG

#define SMALLEST_NORMAL_half HALF_MIN
#define SMALLEST_NORMAL_float FLT_MIN
#define SMALLEST_NORMAL_double DBL_MIN

#endif
