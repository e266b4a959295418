/* launch
n = 1 << 21
size, local = (64 * 128,), (128,)
args = [zeros(16 * 64, "u4"), ints(n, 0, 1 << 32, "u4"), i32(n), i32(8), Local(512)]
*/
// Counts the digits for a radix sort in private memory, and sums them across the group.
kernel void digit_counts(global uint *out, global const uint *keys, int n, int shift, local uint *sums) {
    int id = get_local_id(0), share = n / get_num_groups(0), counts[16] = {0};
    for (int i = get_group_id(0) * share + id; i < (get_group_id(0) + 1) * share; i += get_local_size(0))
        counts[keys[i] >> shift & 15]++;
    for (int digit = 0; digit < 16; digit++) {
        sums[id] = counts[digit];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
            if (id < s) sums[id] += sums[id + s];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (id == 0) out[digit * get_num_groups(0) + get_group_id(0)] = sums[0];
    }
}
