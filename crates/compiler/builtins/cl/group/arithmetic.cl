// Reductions and scans within a sub-group.

#include "lanes.h"

#define REDUCE_AND_SCAN(prefix, T, name, operation, operand)                                       \
    BUILTIN T prefix##reduce_##name(T x) { return reduce_##operation(operand, CAPACITY); }         \
    BUILTIN T prefix##scan_inclusive_##name(T x) {                                                 \
        return combine_##operation(scan_##operation(operand), operand);                            \
    }                                                                                              \
    BUILTIN T prefix##scan_exclusive_##name(T x) { return scan_##operation(operand); }

// A program may name a cluster that is too large, in code that it does not run.
#define NON_UNIFORM(T, name, operation, operand)                                                   \
    REDUCE_AND_SCAN(sub_group_non_uniform_, T, name, operation, operand)                           \
    BUILTIN T sub_group_clustered_reduce_##name(T x, uint cluster) {                               \
        return reduce_##operation(operand, __builtin_elementwise_min(cluster, CAPACITY));          \
    }

#for T in types, F in add min max
REDUCE_AND_SCAN(sub_group_, $T, $F, $F, x)
#endfor

#for T in types, F in add mul min max
NON_UNIFORM($T, $F, $F, x)
#endfor

#for F in and or xor
#for T in integers
NON_UNIFORM($T, $F, $F, x)
#endfor

NON_UNIFORM(int, logical_$F, $F, x != 0)
#endfor
