// mad and fma, and the routines that stand in for a fused multiply-add instruction.
#include "real.h"
#include "odd.h"
#include "representation.h"

#for T in float double, N in widths
BUILTIN $T$N mad($T$N a, $T$N b, $T$N c) { return mul_add(a, b, c); }
BUILTIN $T$N fma($T$N a, $T$N b, $T$N c) { return __builtin_elementwise_fma(a, b, c); }
#endfor

BUILTIN half mad(half a, half b, half c) { return fma(a, b, c); }

// The next wider format holds a product exactly.
BUILTIN half fma(half a, half b, half c) { return sum_to_odd((float)a * b, (float)c); }
SUPPORT(float, fmaf, float a, float b, float c) { return sum_to_odd((double)a * b, (double)c); }

// Boldo and Melquiond's method, on significands so that nothing overflows or underflows on the way.
SUPPORT(double, fma, double a, double b, double c) {
    if (!has_exponent(a) || !has_exponent(b))
        return a * b + c;
    if (!has_exponent(c))
        return c == 0 ? a * b : c + c;

    Parts_double x = parts_of(a), y = parts_of(b), z = parts_of(c);
    int scale = x.exponent + y.exponent, lead = z.exponent - scale;
    if (lead > 60)
        return c;
    // Of an addend far below the product's last place, only the sign counts.
    double addend = z.significand * power_of_two_double(within(lead, 200));
    Wide_double product = exact_product_by_halves(x.significand, y.significand);
    Wide_double head = exact_sum(addend, product.high);
    Wide_double sum = exact_sum(head.high, sum_to_odd(head.low, product.low));

    // A subnormal result is rounded a second time, which is wrong if the first rounding made a tie.
    double result = scale_by_two(sum.high, scale);
    double dropped = sum.high - scale_by_two(result, -scale);
    bool is_tie = scale_by_two(ABS(dropped), scale + BIAS_double + FRACTION_double) == 1;
    bool falls_short = is_tie && sum.low != 0 && is_negative(sum.low) == is_negative(dropped);
    return falls_short ? result + COPYSIGN(0x1p-1074, dropped) : result;
}

#for F in mad fma
VECTORIZE_3(half, $F, half, half, half)
#endfor
