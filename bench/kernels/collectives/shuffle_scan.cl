/* launch
n = 1 << 20
size, local, options = (n,), (256,), "-cl-std=CL3.0"
args = [zeros(n, "i4"), ints(n, 0, 16)]
*/
int scan_warp(int x) {
    int lane = get_sub_group_local_id();
    for (int distance = 1; distance < 32; distance *= 2) {
        int below = sub_group_shuffle(x, (lane - distance) & 31);
        if (lane >= distance)
            x += below;
    }
    return x;
}

// Each warp scans by shuffles, first its own values and then the warps' totals.
__attribute__((intel_reqd_sub_group_size(32)))
kernel void shuffle_scan(global int *out, global const int *in) {
    local int totals[32];
    int lane = get_sub_group_local_id(), warp = get_sub_group_id();
    int sum = scan_warp(in[get_global_id(0)]);
    if (lane == 31)
        totals[warp] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    int total = lane < get_num_sub_groups() ? totals[lane] : 0;
    out[get_global_id(0)] = sum + sub_group_shuffle(scan_warp(total) - total, warp);
}
