/* launch
n = 1 << 20
size, local = (n,), (256,)
args = [zeros(n), zeros(n // 256, "i4"), reals(n)]
*/
// Each group packs its positive elements, with a scan that doubles its step.
kernel void compact_block(global float *out, global int *counts, global const float *in) {
    local int sums[2][256];
    int id = get_local_id(0), side = 0;
    float value = in[get_global_id(0)];
    sums[0][id] = value > 0.5f;
    for (int step = 1; step < 256; step <<= 1, side ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[side ^ 1][id] = id >= step ? sums[side][id] + sums[side][id - step] : sums[side][id];
    }
    if (value > 0.5f) out[get_group_id(0) * 256 + sums[side][id] - 1] = value;
    if (id == 255) counts[get_group_id(0)] = sums[side][id];
}
