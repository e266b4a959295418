#include "put.h"

TEST(work_groups) {
    int a = in[0];
    float x = in[1] & 255;
    PUT(work_group_all(a != 0)); PUT(work_group_any(a == 1));
    PUT(work_group_broadcast(x, 3)); PUT(work_group_broadcast(a, 5, 0));
    PUT(work_group_reduce_add(x)); PUT(work_group_scan_inclusive_min(a));
    PUT(work_group_scan_exclusive_max(in[0]));
}

TEST(copies) {
    const global uint *start = in - get_local_id(0) * 16;
    event_t event = async_work_group_copy((local uint4 *)shared, (const global uint4 *)start, 8, 0);
    event = async_work_group_strided_copy(shared + 32, start, 32, 3, event);
    wait_group_events(1, &event);
    PUT(shared[id]);
}

TEST(sub_groups) {
    int a = in[0];
    uint lane = in[1] % get_max_sub_group_size();
    PUT(get_sub_group_size()); PUT(get_num_sub_groups()); PUT(get_enqueued_num_sub_groups());
    PUT(get_sub_group_id()); PUT(get_sub_group_local_id()); PUT(get_sub_group_le_mask());
    PUT(sub_group_all(a != 0)); PUT(sub_group_any(a == 1)); PUT(sub_group_broadcast(as_char4(a), 2));
    PUT(sub_group_reduce_min((char)a)); PUT(sub_group_scan_exclusive_add((ulong)a));
    PUT(sub_group_shuffle((double)a, lane)); PUT(sub_group_shuffle_xor((short)a, 3));
    int up = sub_group_shuffle_up(a, 1), down = sub_group_shuffle_down(a, 1);
    PUT(get_sub_group_local_id() ? up : down);
    PUT(sub_group_rotate(a, 3)); PUT(sub_group_clustered_rotate(a, 1, 4));
    PUT(sub_group_clustered_reduce_max(a, 4));
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (a & 1) return;
    uint4 mask = sub_group_ballot(a & 2);
    PUT(mask); PUT(sub_group_inverse_ballot(mask)); PUT(sub_group_ballot_bit_extract(mask, lane));
    PUT(sub_group_ballot_bit_count(mask)); PUT(sub_group_ballot_inclusive_scan(mask));
    PUT(sub_group_ballot_exclusive_scan(mask));
    PUT(sub_group_ballot_find_lsb(mask | 64)); PUT(sub_group_ballot_find_msb(mask | 2));
    PUT(sub_group_elect()); PUT(sub_group_broadcast_first(a));
    PUT(sub_group_non_uniform_all(a & 2)); PUT(sub_group_non_uniform_any(a & 2));
    PUT(sub_group_non_uniform_all_equal(a & 1)); PUT(sub_group_non_uniform_reduce_mul(a | 1));
    PUT(sub_group_non_uniform_scan_inclusive_xor(a));
    PUT(sub_group_non_uniform_scan_exclusive_logical_or(a & 2));
}

TEST(atomics) {
    global int *old = (global int *)row;
    global atomic_long *wide = (global atomic_long *)(row + 2);
    global atomic_float *real = (global atomic_float *)(row + 4);
    global atomic_flag *flag = (global atomic_flag *)(row + 5);
    row += 8;
    int a = in[0];
    PUT(atomic_add(old, a)); PUT(atomic_sub(old, 5)); PUT(atomic_inc(old)); PUT(atomic_dec(old));
    PUT(atomic_min(old, 9)); PUT(atomic_max((global uint *)old, in[1])); PUT(atomic_and(old, ~a));
    PUT(atomic_or(old, 6)); PUT(atomic_xor(old, a)); PUT(atomic_xchg(old, a & 1));
    PUT(atomic_cmpxchg(old, 1, 7));
    atomic_store_explicit(wide, a, memory_order_release, memory_scope_device);
    long expected = a & ~1;
    PUT((int)atomic_compare_exchange_strong(wide, &expected, 3)); PUT(expected);
    PUT(atomic_load(wide)); PUT(atomic_exchange(real, REAL(2))); PUT(atomic_fetch_add(real, 2.0f));
    PUT(atomic_fetch_min(real, 2.5f)); PUT(atomic_fetch_max(real, 2.25f));
    PUT((int)atomic_flag_test_and_set(flag)); PUT((int)atomic_flag_test_and_set(flag));
    atomic_flag_clear(flag);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);

    if (get_local_id(0) == 0) shared[0] = 0;
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(shared, in[0]);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
    PUT(shared[0]);
}
