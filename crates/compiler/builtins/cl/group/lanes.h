// The compiler's sub-group operations, with one name for all types.
//
// A sub-group is a run of consecutive local ids, its lanes, and the last of a group may be short.

#include "../generic.h"

#for Q in capacity lane id
__attribute__((const)) ulong __heddle_sub_group_$Q(void);
#endfor

// The size of a full sub-group: a constant power of two, at most 64.
#define CAPACITY ((uint)__heddle_sub_group_capacity())
#define LANE ((uint)__heddle_sub_group_lane())
#define SUB_GROUP ((uint)__heddle_sub_group_id())

// The `members` of an operation: those lanes that reach it together, or a promise that all will.
#define ACTIVE_LANES 0ul
#define EVERY_LANE ~0ul

// A cluster that holds a sub-group of any size.
#define WHOLE 64u

#define COLLECTIVE __attribute__((convergent))

COLLECTIVE void __heddle_sub_group_barrier(ulong members);
COLLECTIVE ulong __heddle_sub_group_ballot(bool vote, ulong members);

// A bit for each lane that takes part and votes true.
INLINE ulong ballot(bool vote, ulong members) { return __heddle_sub_group_ballot(vote, members); }

INLINE uint first_active_lane(void) { return __builtin_ctzl(ballot(true, ACTIVE_LANES)); }

#for T in types
COLLECTIVE $T __heddle_sub_group_shuffle_$T($T x, uint lane, ulong members);

// `lane` counts modulo the capacity.
INLINE $T from_lane($T x, uint lane, ulong members) {
    return __heddle_sub_group_shuffle_$T(x, lane, members);
}
#endfor

// Defines, for an associative operation on `a` and `b`:
// - combine_NAME, the operation itself;
// - reduce_NAME, over each aligned run of `cluster` lanes;
// - scan_NAME, over the lower lanes.
#define OPERATION(T, name, compilers_name, result)                                                 \
    COLLECTIVE T __heddle_sub_group_reduce_##compilers_name##_##T(T, uint cluster, ulong members); \
    COLLECTIVE T __heddle_sub_group_scan_##compilers_name##_##T(T, ulong members);                 \
    INLINE T combine_##name(T a, T b) { return result; }                                           \
    INLINE T reduce_##name(T x, uint cluster, ulong members) {                                     \
        return __heddle_sub_group_reduce_##compilers_name##_##T(x, cluster, members);              \
    }                                                                                              \
    INLINE T scan_##name(T x, ulong members) {                                                     \
        return __heddle_sub_group_scan_##compilers_name##_##T(x, members);                         \
    }

#for T in integers
OPERATION($T, add, add, (ulong)a + (ulong)b)
OPERATION($T, mul, mul, (ulong)a * (ulong)b)
OPERATION($T, and, and, a & b)
OPERATION($T, or, or, a | b)
OPERATION($T, xor, xor, a ^ b)
#endfor

#for F in min max
#for T in signed, U = unsigned(T)
OPERATION($T, $F, s$F, __builtin_elementwise_$F(a, b))
OPERATION($U, $F, u$F, __builtin_elementwise_$F(a, b))
#endfor
#endfor

#for T in floats
OPERATION($T, add, fadd, a + b)
OPERATION($T, mul, fmul, a * b)
OPERATION($T, min, fmin, __builtin_elementwise_minnum(a, b))
OPERATION($T, max, fmax, __builtin_elementwise_maxnum(a, b))
#endfor
