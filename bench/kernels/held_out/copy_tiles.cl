/* launch
n = 1 << 21
size, local = (n // 4,), (128,)
args = [zeros(n), reals(n + 8)]
*/
// A moving average whose data comes and goes by asynchronous copies.
kernel void copy_tiles(global float *out, global const float *in) {
    local float before[520], after[512];
    event_t copy = async_work_group_copy(before, in + get_group_id(0) * 512, 520, 0);
    wait_group_events(1, &copy);
    for (int i = get_local_id(0); i < 512; i += get_local_size(0))
        after[i] = (before[i] + before[i + 2] + before[i + 4] + before[i + 8]) / 4;
    barrier(CLK_LOCAL_MEM_FENCE);
    copy = async_work_group_copy(out + get_group_id(0) * 512, after, 512, 0);
    wait_group_events(1, &copy);
}
