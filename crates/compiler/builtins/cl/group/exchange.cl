// Values that move between the lanes of a sub-group: broadcasts, shuffles and rotations.

#include "lanes.h"

#for T in types
BUILTIN $T sub_group_broadcast($T x, uint lane) { return from_lane(x, lane); }
BUILTIN $T sub_group_broadcast_first($T x) { return from_lane(x, first_active_lane()); }

BUILTIN $T sub_group_shuffle($T x, uint lane) { return from_lane(x, lane); }
BUILTIN $T sub_group_shuffle_xor($T x, uint mask) { return from_lane(x, LANE ^ mask); }
BUILTIN $T sub_group_shuffle_up($T x, uint delta) { return from_lane(x, LANE - delta); }
BUILTIN $T sub_group_shuffle_down($T x, uint delta) { return from_lane(x, LANE + delta); }

BUILTIN $T sub_group_rotate($T x, int delta) { return from_lane(x, LANE + delta); }

BUILTIN $T sub_group_clustered_rotate($T x, int delta, uint cluster) {
    return from_lane(x, (LANE & -cluster) | ((LANE + delta) & (cluster - 1)));
}
#endfor

#define COMPONENT_FROM(s, lane) sub_group_broadcast(x.s, lane)

#for T in types, N in vectors
BUILTIN $T$N sub_group_broadcast($T$N x, uint lane) {
    return ($T$N)(LANES_$N(COMPONENT_FROM, lane));
}
#endfor

#for T in types, N in widths
BUILTIN $T$N sub_group_non_uniform_broadcast($T$N x, uint lane) {
    return sub_group_broadcast(x, lane);
}
#endfor
