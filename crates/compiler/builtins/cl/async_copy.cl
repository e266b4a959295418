// Copies between global and local memory.
//
// One thread runs the whole group, so one work-item copies everything at once, and waiting is a
// barrier. Events carry nothing.

INLINE bool is_last(uint axis) { return get_local_id(axis) == get_local_size(axis) - 1; }

// The last one comes after the others, which forgives a missing barrier before the copy.
INLINE bool is_copier(void) { return is_last(0) && is_last(1) && is_last(2); }

#define COPIES(T, to_space, from_space, to_stride, from_stride)                                    \
    BUILTIN event_t async_work_group_copy(to_space T *to, const from_space T *from, size_t count,  \
                                          event_t event) {                                         \
        if (is_copier()) __builtin_memcpy(to, from, count * sizeof(T));                            \
        return 0;                                                                                  \
    }                                                                                              \
    BUILTIN event_t async_work_group_strided_copy(to_space T *to, const from_space T *from,        \
                                                  size_t count, size_t stride, event_t event) {    \
        if (is_copier())                                                                           \
            for (size_t i = 0; i < count; i++)                                                     \
                __builtin_memcpy(to + i * to_stride, from + i * from_stride, sizeof(T));           \
        return 0;                                                                                  \
    }

#for T in types, N in widths
COPIES($T$N, local, global, 1, stride)
COPIES($T$N, global, local, stride, 1)

// A hint for each lane costs more than the processor's own prefetching.
BUILTIN void prefetch(const global $T$N *from, size_t count) {}
#endfor

#for A in private generic
BUILTIN void wait_group_events(int count, $A event_t *events) { barrier(CLK_LOCAL_MEM_FENCE); }
#endfor
