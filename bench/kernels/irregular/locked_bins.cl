/* launch
n = 1 << 18
size, local = (n,), (64,)
args = [zeros(n // 4, "i4"), ints(n, 0, 16)]
*/
// A spin lock in local memory guards each bin.
kernel void locked_bins(global int *out, global const int *bins) {
    local int locks[16], sums[16];
    int lane = get_local_id(0), bin = bins[get_global_id(0)];
    if (lane < 16) locks[lane] = sums[lane] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (bool is_done = false; !is_done;)
        if (atomic_xchg(locks + bin, 1) == 0) {
            sums[bin] += lane;
            atomic_xchg(locks + bin, 0);
            is_done = true;
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < 16) out[get_group_id(0) * 16 + lane] = sums[lane];
}
