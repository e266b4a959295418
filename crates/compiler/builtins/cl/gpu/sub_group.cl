// The operations that `group/lanes.h` declares. A sub-group is a warp, or an aligned part of one.

#include "machine.h"
#include "../group/lanes.h"

#define WARP 32u

uint lane_of_warp(void) NVVM("read.ptx.sreg.laneid");
uint lanes_here(void) NVVM("activemask");
void warp_barrier(uint lanes) NVVM("bar.warp.sync");
uint warp_ballot(uint lanes, bool vote) NVVM("vote.ballot.sync");
uint warp_shuffle(uint lanes, uint x, uint from, uint last) NVVM("shfl.sync.idx.i32");

ulong __heddle_sub_group_lane(void) { return lane_of_warp() % CAPACITY; }
ulong __heddle_sub_group_id(void) { return (uint)get_local_linear_id() / CAPACITY; }

INLINE uint first_lane(void) { return lane_of_warp() & -CAPACITY; }
INLINE uint lowest_bits(uint count) { return UINT_MAX >> (WARP - count); }

// The lanes of the warp that take part.
INLINE uint taking_part(ulong members) {
    uint own = lowest_bits(get_sub_group_size()) << first_lane();
    return members == EVERY_LANE ? own : own & lanes_here();
}

COLLECTIVE void __heddle_sub_group_barrier(ulong members) { warp_barrier(taking_part(members)); }

COLLECTIVE ulong __heddle_sub_group_ballot(bool vote, ulong members) {
    uint lanes = taking_part(members);
    return (warp_ballot(lanes, vote) & lanes) >> first_lane();
}

#for T in types, U = unsigned(T)
// `from` is a lane of the sub-group, modulo its capacity.
INLINE $T fetch($T x, uint from, uint lanes) {
    ulong bits = as_$U(x);
    from = first_lane() | from % CAPACITY;
    ulong high = sizeof(x) > 4 ? warp_shuffle(lanes, bits >> 32, from, WARP - 1) : 0;
    return as_$T(($U)(high << 32 | warp_shuffle(lanes, bits, from, WARP - 1)));
}

COLLECTIVE $T __heddle_sub_group_shuffle_$T($T x, uint lane, ulong members) {
    return fetch(x, lane, taking_part(members));
}
#endfor

// Steps that double their reach need every lane to pass values on. Otherwise the lanes that are
// present take turns.
#define FOLDS(T, name, compilers_name, identity)                                                   \
    INLINE T in_turn_##name(T x, uint lanes, uint wanted) {                                        \
        T total = identity;                                                                        \
        for (uint left = lanes >> first_lane(); left != 0; left &= left - 1) {                     \
            T part = fetch(x, __builtin_ctz(left), lanes);                                         \
            if (wanted & left & -left) total = combine_##name(total, part);                        \
        }                                                                                          \
        return total;                                                                              \
    }                                                                                              \
    COLLECTIVE T __heddle_sub_group_reduce_##compilers_name##_##T(T x, uint cluster,               \
                                                                  ulong members) {                 \
        uint lanes = taking_part(members), size = cluster < CAPACITY ? cluster : CAPACITY;         \
        if (lanes >> first_lane() != lowest_bits(CAPACITY))                                        \
            return in_turn_##name(x, lanes, lowest_bits(size) << (LANE & -size));                  \
        for (uint reach = size / 2; reach > 0; reach /= 2)                                         \
            x = combine_##name(x, fetch(x, LANE ^ reach, lanes));                                  \
        return x;                                                                                  \
    }                                                                                              \
    COLLECTIVE T __heddle_sub_group_scan_##compilers_name##_##T(T x, ulong members) {              \
        uint lanes = taking_part(members);                                                         \
        if (members != EVERY_LANE) return in_turn_##name(x, lanes, (1u << LANE) - 1);              \
        for (uint reach = 1; reach < CAPACITY; reach *= 2) {                                       \
            T earlier = fetch(x, LANE - reach, lanes);                                             \
            if (LANE >= reach) x = combine_##name(earlier, x);                                     \
        }                                                                                          \
        T below = fetch(x, LANE - 1, lanes);                                                       \
        return LANE == 0 ? identity : below;                                                       \
    }

#for T in integers
FOLDS($T, add, add, ($T)0)
FOLDS($T, mul, mul, ($T)1)
FOLDS($T, and, and, ($T)-1)
FOLDS($T, or, or, ($T)0)
FOLDS($T, xor, xor, ($T)0)
#endfor

#for T in signed, U = unsigned(T)
FOLDS($T, min, smin, ($T)MAX_$T)
FOLDS($T, max, smax, ($T)MIN_$T)
FOLDS($U, min, umin, ($U)MAX_$U)
FOLDS($U, max, umax, ($U)0)
#endfor

#for T in floats
FOLDS($T, add, fadd, ($T)0)
FOLDS($T, mul, fmul, ($T)1)
FOLDS($T, min, fmin, ($T)INFINITY)
FOLDS($T, max, fmax, ($T)-INFINITY)
#endfor
