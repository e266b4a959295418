// Copies between global and local memory. The work-items of a group share each one.

#define COPIES(T, to_space, from_space, to_stride, from_stride)                                    \
    BUILTIN event_t async_work_group_strided_copy(to_space T *to, const from_space T *from,        \
                                                  size_t count, size_t stride, event_t event) {    \
        size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);                  \
        for (size_t i = get_local_linear_id(); i < count; i += items)                              \
            __builtin_memcpy(to + i * to_stride, from + i * from_stride, sizeof(T));               \
        return 0;                                                                                  \
    }                                                                                              \
    BUILTIN event_t async_work_group_copy(to_space T *to, const from_space T *from, size_t count,  \
                                          event_t event) {                                         \
        return async_work_group_strided_copy(to, from, count, 1, event);                           \
    }

#for T in types, N in widths
COPIES($T$N, local, global, 1, stride)
COPIES($T$N, global, local, stride, 1)
#endfor
