// Reductions and scans within a sub-group.

#include "lanes.h"

#define REDUCE_AND_SCAN(prefix, members, T, name)                                                  \
    BUILTIN T prefix##reduce_##name(T x) { return reduce_##name(x, WHOLE, members); }              \
    BUILTIN T prefix##scan_exclusive_##name(T x) { return scan_##name(x, members); }               \
    BUILTIN T prefix##scan_inclusive_##name(T x) {                                                 \
        return combine_##name(scan_##name(x, members), x);                                         \
    }

// A program may name a cluster that is too large, in code that it does not run.
#define NON_UNIFORM(T, name)                                                                       \
    REDUCE_AND_SCAN(sub_group_non_uniform_, ACTIVE_LANES, T, name)                                 \
    BUILTIN T sub_group_clustered_reduce_##name(T x, uint cluster) {                               \
        return reduce_##name(x, min(cluster, CAPACITY), ACTIVE_LANES);                             \
    }

#for T in types, F in add min max
REDUCE_AND_SCAN(sub_group_, EVERY_LANE, $T, $F)
#endfor

#for T in types, F in add mul min max
NON_UNIFORM($T, $F)
#endfor

#for T in integers, F in and or xor
NON_UNIFORM($T, $F)
#endfor

// Truth is 1, even where it is the identity of `and`, which has every bit set.
#for F in and or xor
#for K in reduce scan_inclusive scan_exclusive
BUILTIN int sub_group_non_uniform_$K_logical_$F(int predicate) {
    return sub_group_non_uniform_$K_$F(predicate != 0) & 1;
}
#endfor

BUILTIN int sub_group_clustered_reduce_logical_$F(int predicate, uint cluster) {
    return sub_group_clustered_reduce_$F(predicate != 0, cluster);
}
#endfor
