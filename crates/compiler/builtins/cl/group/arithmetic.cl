// Reductions and scans within a sub-group.

#include "lanes.h"

#define REDUCE_AND_SCAN(prefix, members, T, name, operation, operand)                              \
    BUILTIN T prefix##reduce_##name(T x) { return reduce_##operation(operand, WHOLE, members); }   \
    BUILTIN T prefix##scan_exclusive_##name(T x) { return scan_##operation(operand, members); }    \
    BUILTIN T prefix##scan_inclusive_##name(T x) {                                                 \
        return combine_##operation(scan_##operation(operand, members), operand);                   \
    }

// A program may name a cluster that is too large, in code that it does not run.
#define NON_UNIFORM(T, name, operation, operand)                                                   \
    REDUCE_AND_SCAN(sub_group_non_uniform_, ACTIVE_LANES, T, name, operation, operand)             \
    BUILTIN T sub_group_clustered_reduce_##name(T x, uint cluster) {                               \
        return reduce_##operation(operand, min(cluster, CAPACITY), ACTIVE_LANES);                  \
    }

#for T in types, F in add min max
REDUCE_AND_SCAN(sub_group_, EVERY_LANE, $T, $F, $F, x)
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
