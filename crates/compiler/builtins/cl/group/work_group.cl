// Work-group collectives: each sub-group does its part, and they meet in local memory.
//
// Each sub-group has a slot there. Up to a collective's first barrier a sub-group touches only its
// own slot, and so it does after the last. So one collective may follow another at once, even where
// sub-groups run concurrently.
//
// What stands between two barriers is either uniform, and then the vectorizer runs it once for the
// group, or is for the first work-item alone.

#include "lanes.h"

// The compiler supplies these, and counts them in the kernel's local memory.
__attribute__((const)) local ulong *__heddle_group_slots(void);

#define SLOT(T, sub_group) (*(local T *)&__heddle_group_slots()[sub_group])
#define OWN_SLOT(T) SLOT(T, SUB_GROUP)

INLINE bool is_item(size_t x, size_t y, size_t z) {
    return get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z;
}

#for T in int uint long ulong floats
BUILTIN $T work_group_broadcast($T value, size_t x, size_t y, size_t z) {
    uint sub_group = ((z * get_local_size(1) + y) * get_local_size(0) + x) / CAPACITY;
    if (is_item(x, y, z)) SLOT($T, sub_group) = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    $T result = SLOT($T, sub_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}

BUILTIN $T work_group_broadcast($T value, size_t x, size_t y) {
    return work_group_broadcast(value, x, y, 0);
}

BUILTIN $T work_group_broadcast($T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
#endfor

// The identities of the operations.
#define NEUTRAL_add(T) 0
#define NEUTRAL_min(T) MAX_##T
#define NEUTRAL_max(T) MIN_##T
#for T in floats
#define MAX_$T INFINITY
#define MIN_$T -INFINITY
#endfor

#for T in int uint long ulong floats, F in add min max
BUILTIN $T work_group_reduce_$F($T x) {
    $T part = reduce_$F(x, WHOLE, EVERY_LANE);
    if (LANE == 0) OWN_SLOT($T) = part;
    barrier(CLK_LOCAL_MEM_FENCE);
    $T total = SLOT($T, 0);
    // Taking four at a time shortens the chain that the whole group waits for.
    uint count = get_num_sub_groups(), singles = (count - 1) % 4 + 1;
    for (uint i = 1; i < singles; i++) total = combine_$F(total, SLOT($T, i));
    for (uint i = singles; i < count; i += 4) {
        $T low = combine_$F(SLOT($T, i), SLOT($T, i + 1));
        $T high = combine_$F(SLOT($T, i + 2), SLOT($T, i + 3));
        total = combine_$F(total, combine_$F(low, high));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

// Combines all of the earlier sub-groups, given the inclusive scan within each.
INLINE $T earlier_$F($T through) {
    if (LANE == get_sub_group_size() - 1) OWN_SLOT($T) = through;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_item(0, 0, 0)) {
        $T total = NEUTRAL_$F($T);
        for (uint i = 0, count = get_num_sub_groups(); i < count; i++) {
            $T part = SLOT($T, i);
            SLOT($T, i) = total;
            total = combine_$F(total, part);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    $T earlier = OWN_SLOT($T);
    __heddle_sub_group_barrier(EVERY_LANE);
    return earlier;
}

BUILTIN $T work_group_scan_inclusive_$F($T x) {
    $T through = combine_$F(scan_$F(x, EVERY_LANE), x);
    return combine_$F(earlier_$F(through), through);
}

BUILTIN $T work_group_scan_exclusive_$F($T x) {
    $T below = scan_$F(x, EVERY_LANE);
    return combine_$F(earlier_$F(combine_$F(below, x)), below);
}
#endfor

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
