// Votes within a sub-group, and ballots: sets of lanes, a bit for each in a `uint4`.

#include "lanes.h"

BUILTIN int sub_group_all(int predicate) { return !ballot(!predicate, EVERY_LANE); }
BUILTIN int sub_group_any(int predicate) { return !!ballot(predicate, EVERY_LANE); }

BUILTIN int sub_group_non_uniform_all(int predicate) { return !ballot(!predicate, ACTIVE_LANES); }
BUILTIN int sub_group_non_uniform_any(int predicate) { return !!ballot(predicate, ACTIVE_LANES); }

BUILTIN int sub_group_elect(void) { return LANE == first_active_lane(); }

#for T in types
BUILTIN int sub_group_non_uniform_all_equal($T x) {
    return sub_group_non_uniform_all(x == sub_group_broadcast_first(x));
}
#endfor

INLINE ulong all_lanes(void) { return ULONG_MAX >> (64 - CAPACITY); }
INLINE ulong lanes_below(void) { return (1ul << LANE) - 1; }
INLINE ulong lanes_through(void) { return (2ul << LANE) - 1; }

// Bits past the capacity are dropped. That also lets the upper word fold away, where a sub-group
// has at most 32 lanes.
INLINE uint4 to_ballot(ulong lanes) { return (uint4)(as_uint2(lanes & all_lanes()), 0, 0); }
INLINE uint2 words(uint4 set) { return set.lo & as_uint2(all_lanes()); }

BUILTIN uint4 sub_group_ballot(int predicate) { return to_ballot(ballot(predicate, ACTIVE_LANES)); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return to_ballot(1ul << LANE); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return to_ballot(lanes_below()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return to_ballot(lanes_through()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return to_ballot(~lanes_below()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return to_ballot(~lanes_through()); }

BUILTIN int sub_group_ballot_bit_extract(uint4 set, uint lane) {
    return (CAPACITY > 32 && lane >= 32 ? set.y : set.x) >> lane & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 set) { return sub_group_ballot_bit_extract(set, LANE); }

BUILTIN uint sub_group_ballot_bit_count(uint4 set) {
    return popcount(words(set).x) + popcount(words(set).y);
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 set) {
    return sub_group_ballot_bit_count(set & get_sub_group_le_mask());
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 set) {
    return sub_group_ballot_bit_count(set & get_sub_group_lt_mask());
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 set) { return ctz(as_ulong(words(set))); }
BUILTIN uint sub_group_ballot_find_msb(uint4 set) { return 63 - clz(as_ulong(words(set))); }
