/* launch
n, chunk = 1 << 20, 1024
size, local, options = (n // chunk * 32,), (128,), "-cl-std=CL3.0"
args = [zeros(n), zeros(n // chunk, "i4"), reals(n, -1, 1), i32(chunk)]
*/
// Each warp packs the positive values of its chunk, and finds their places from a ballot.
__attribute__((intel_reqd_sub_group_size(32)))
kernel void ballot_compact(global float *out, global int *counts, global const float *in, int chunk) {
    int warp = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    int lane = get_sub_group_local_id(), count = 0;
    for (int i = 0; i < chunk; i += 32) {
        float x = in[warp * chunk + i + lane];
        uint kept = sub_group_ballot(x > 0).x;
        if (x > 0)
            out[warp * chunk + count + popcount(kept & ((1u << lane) - 1))] = x;
        count += popcount(kept);
    }
    if (lane == 0)
        counts[warp] = count;
}
