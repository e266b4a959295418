// Where a work-item stands in its launch.

// The compiler answers these. `dimension` must be a literal below 3.
#for Q in global_id local_id group_id global_size local_size group_count global_offset dimensions
__attribute__((const)) ulong __heddle_$Q(uint dimension);
#endfor
__attribute__((const)) ulong __heddle_enqueued_local_size(uint dimension);

#define QUERY(name, query, past_the_last)                                                          \
    BUILTIN size_t name(uint dimension) {                                                          \
        size_t x = query(0), y = query(1), z = query(2);                                           \
        return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : past_the_last;       \
    }

QUERY(get_global_id, __heddle_global_id, 0)
QUERY(get_local_id, __heddle_local_id, 0)
QUERY(get_group_id, __heddle_group_id, 0)
QUERY(get_global_offset, __heddle_global_offset, 0)
QUERY(get_global_size, __heddle_global_size, 1)
QUERY(get_local_size, __heddle_local_size, 1)
QUERY(get_num_groups, __heddle_group_count, 1)
QUERY(get_enqueued_local_size, __heddle_enqueued_local_size, 1)

BUILTIN uint get_work_dim(void) { return __heddle_dimensions(0); }

BUILTIN size_t get_global_linear_id(void) {
    size_t x = __heddle_global_id(0) - __heddle_global_offset(0);
    size_t y = __heddle_global_id(1) - __heddle_global_offset(1);
    size_t z = __heddle_global_id(2) - __heddle_global_offset(2);
    return (z * __heddle_global_size(1) + y) * __heddle_global_size(0) + x;
}

BUILTIN size_t get_local_linear_id(void) {
    size_t row = __heddle_local_id(2) * __heddle_local_size(1) + __heddle_local_id(1);
    return row * __heddle_local_size(0) + __heddle_local_id(0);
}
