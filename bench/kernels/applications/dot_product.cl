/* launch
n, groups = 1 << 22, 64
size, local, tolerance = (256 * groups,), (256,), 1e-3
args = [zeros(groups), reals(n), reals(n), u32(n), Local(1024)]
*/
// A dot product: a strided loop, then a tree.
kernel void dot_product(global float *partial, global const float *x, global const float *y, uint n, local float *sums) {
    uint lane = get_local_id(0);
    sums[lane] = 0;
    for (uint i = get_group_id(0) * get_local_size(0) + lane; i < n; i += get_num_groups(0) * get_local_size(0))
        sums[lane] += x[i] * y[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint s = 1; s < get_local_size(0); s *= 2) {
        if (lane % (2 * s) == 0)
            sums[lane] += sums[lane + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0)
        partial[get_group_id(0)] = sums[0];
}
