// Rounding to odd, which lets a result be rounded twice.

#for T in float double, U = unsigned(T)
// a + b, with an inexact sum rounded to whichever neighbour has its last bit set. Rounding that
// again, to two or more bits fewer, gives the same as rounding the exact sum.
INLINE $T sum_to_odd($T a, $T b) {
    Wide_$T sum = exact_sum(a, b);
    $U toward_zero = as_$U(sum.high) - (is_negative(sum.high) != is_negative(sum.low));
    return ABS(sum.low) > 0 ? as_$T(toward_zero | 1) : sum.high;
}
#endfor
