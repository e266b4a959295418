// Barriers and fences.
//
// One thread runs a whole work-group, so only global memory, which other groups see, needs the
// costly fence that orders stores before loads.

#include "group/lanes.h"

COLLECTIVE void __heddle_barrier(void);

INLINE bool leaves_group(cl_mem_fence_flags flags, memory_scope scope) {
    bool is_in_group = scope == memory_scope_work_item || scope == memory_scope_sub_group ||
                       scope == memory_scope_work_group;
    return (flags & ~CLK_LOCAL_MEM_FENCE) && !is_in_group;
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __heddle_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __heddle_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (leaves_group(flags, scope)) __atomic_thread_fence(__ATOMIC_ACQ_REL);
    __heddle_barrier();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) {
    __heddle_sub_group_barrier(EVERY_LANE);
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (leaves_group(flags, scope)) __atomic_thread_fence(__ATOMIC_ACQ_REL);
    __heddle_sub_group_barrier(EVERY_LANE);
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
    __atomic_thread_fence(leaves_group(flags, scope) || order != memory_order_seq_cst
                              ? order
                              : memory_order_acq_rel);
}

// Programs older than memory scopes use these to talk between groups.
BUILTIN void mem_fence(cl_mem_fence_flags flags) {
    __atomic_thread_fence(flags & CLK_GLOBAL_MEM_FENCE ? __ATOMIC_SEQ_CST : __ATOMIC_ACQ_REL);
}

BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }

BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_RELEASE); }
