// Values that move between the lanes of a sub-group: broadcasts, shuffles and rotations.

#include "lanes.h"

#for T in types
BUILTIN $T sub_group_broadcast($T x, uint lane) { return from_lane(x, lane, EVERY_LANE); }

BUILTIN $T sub_group_shuffle($T x, uint lane) { return from_lane(x, lane, ACTIVE_LANES); }
BUILTIN $T sub_group_shuffle_xor($T x, uint mask) { return sub_group_shuffle(x, LANE ^ mask); }
BUILTIN $T sub_group_shuffle_up($T x, uint delta) { return sub_group_shuffle(x, LANE - delta); }
BUILTIN $T sub_group_shuffle_down($T x, uint delta) { return sub_group_shuffle(x, LANE + delta); }

BUILTIN $T sub_group_non_uniform_broadcast($T x, uint lane) { return sub_group_shuffle(x, lane); }
BUILTIN $T sub_group_broadcast_first($T x) { return sub_group_shuffle(x, first_active_lane()); }

BUILTIN $T sub_group_rotate($T x, int delta) { return sub_group_shuffle(x, LANE + delta); }

BUILTIN $T sub_group_clustered_rotate($T x, int delta, uint cluster) {
    return sub_group_shuffle(x, (LANE & -cluster) | ((LANE + delta) & (cluster - 1)));
}
#endfor

#define COMPONENT(s, broadcast) broadcast(x.s, lane)

#for F in sub_group_broadcast sub_group_non_uniform_broadcast, T in types, N in vectors
BUILTIN $T$N $F($T$N x, uint lane) { return ($T$N)(LANES_$N(COMPONENT, $F)); }
#endfor
