/* launch
n = 1 << 20
size, local = (n // 2,), (256,)
args = [zeros(n), reals(n), Local(4 * 600), u32(512)]
tolerance = 1e-3
*/
// The work-efficient scan, with padding against a GPU's bank conflicts.
#define PAD(i) ((i) + ((i) >> 4))
kernel void padded_scan(global float *out, global const float *in, local float *t, uint n) {
    uint id = get_local_id(0), base = get_group_id(0) * n, offset = 1;
    t[PAD(id)] = in[base + id];
    t[PAD(id + n / 2)] = in[base + id + n / 2];
    for (uint d = n >> 1; d > 0; d >>= 1, offset *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < d) t[PAD(offset * (2 * id + 2) - 1)] += t[PAD(offset * (2 * id + 1) - 1)];
    }
    if (id == 0) t[PAD(n - 1)] = 0;
    for (uint d = 1; d < n; d *= 2) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < d) {
            uint a = PAD(offset * (2 * id + 1) - 1), b = PAD(offset * (2 * id + 2) - 1);
            float kept = t[a];
            t[a] = t[b];
            t[b] += kept;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + id] = t[PAD(id)];
    out[base + id + n / 2] = t[PAD(id + n / 2)];
}
