// Barriers, fences and exchanges. A fence is costly here, so each reaches no further than it must.

#include "machine.h"

void block_barrier(uint number) NVVM("barrier.cta.sync.aligned.all");
void block_fence(void) NVVM("membar.cta");

__attribute__((convergent)) void __heddle_barrier(void) { block_barrier(0); }

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
    bool reaches_far = scope == memory_scope_device || scope == memory_scope_all_devices;
    if (reaches_far && (flags & ~CLK_LOCAL_MEM_FENCE)) __atomic_thread_fence(order);
    else if (order != memory_order_relaxed) block_fence();
}

// Programs older than memory scopes use these to talk between groups.
#for F in mem_fence read_mem_fence write_mem_fence
BUILTIN void $F(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_seq_cst, memory_scope_device);
}
#endfor

// The exchanges of OpenCL 1.x promise no order, and a GPU's programs bring their own fences.
#define EXCHANGES(prefix, A, T)                                                                    \
    BUILTIN T prefix##_xchg(volatile A T *at, T x) {                                               \
        return __atomic_exchange_n((A T *)at, x, __ATOMIC_RELAXED);                                \
    }                                                                                              \
    BUILTIN T prefix##_cmpxchg(volatile A T *at, T seen, T x) {                                    \
        __atomic_compare_exchange_n((A T *)at, &seen, x, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);   \
        return seen;                                                                               \
    }

#for A in global local
#for T in int uint
EXCHANGES(atomic, $A, $T)
#endfor
#for T in int uint long ulong
EXCHANGES(atom, $A, $T)
#endfor
#endfor
