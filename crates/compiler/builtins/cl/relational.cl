// Relational functions. As with the operators, truth is 1 for a scalar and -1 in a vector's lane.

#include "generic.h"

#for T in floats, I = signed(T), N in widths
BUILTIN TRUTH$N($I) isequal($T$N x, $T$N y) { return x == y; }
BUILTIN TRUTH$N($I) isnotequal($T$N x, $T$N y) { return x != y; }
BUILTIN TRUTH$N($I) isgreater($T$N x, $T$N y) { return x > y; }
BUILTIN TRUTH$N($I) isgreaterequal($T$N x, $T$N y) { return x >= y; }
BUILTIN TRUTH$N($I) isless($T$N x, $T$N y) { return x < y; }
BUILTIN TRUTH$N($I) islessequal($T$N x, $T$N y) { return x <= y; }
BUILTIN TRUTH$N($I) islessgreater($T$N x, $T$N y) { return (x < y) | (x > y); }
BUILTIN TRUTH$N($I) isordered($T$N x, $T$N y) { return (x == x) & (y == y); }
BUILTIN TRUTH$N($I) isunordered($T$N x, $T$N y) { return (x != x) | (y != y); }
BUILTIN TRUTH$N($I) isnan($T$N x) { return x != x; }
BUILTIN TRUTH$N($I) isinf($T$N x) { return __builtin_elementwise_abs(x) == ($T)INFINITY; }
BUILTIN TRUTH$N($I) isfinite($T$N x) { return __builtin_elementwise_abs(x) < ($T)INFINITY; }
BUILTIN TRUTH$N($I) signbit($T$N x) { return as_$I$N(x) < ($I)0; }

BUILTIN TRUTH$N($I) isnormal($T$N x) {
    $T$N size = __builtin_elementwise_abs(x);
    return (size >= SMALLEST_NORMAL_$T) & (size < ($T)INFINITY);
}
#endfor

#for T in signed
BUILTIN int any($T x) { return x < 0; }
BUILTIN int all($T x) { return x < 0; }

#for N in vectors
BUILTIN int any($T$N x) {
    $T bits = 0;
#pragma unroll
    for (int lane = 0; lane < $N; lane++) bits |= x[lane];
    return bits < 0;
}

BUILTIN int all($T$N x) {
    $T bits = -1;
#pragma unroll
    for (int lane = 0; lane < $N; lane++) bits &= x[lane];
    return bits < 0;
}
#endfor
#endfor

#for T in types, I = signed(T), U = unsigned(T), N in widths
BUILTIN $T$N bitselect($T$N if_clear, $T$N if_set, $T$N mask) {
    $U$N clear = as_$U$N(if_clear);
    return as_$T$N(($U$N)(clear ^ ((clear ^ as_$U$N(if_set)) & as_$U$N(mask))));
}

// Like `?:`, this tests a whole scalar, but only the top bit of a lane.
BUILTIN $T$N select($T$N if_false, $T$N if_true, $I$N test) { return test ? if_true : if_false; }
BUILTIN $T$N select($T$N if_false, $T$N if_true, $U$N test) { return test ? if_true : if_false; }
#endfor
