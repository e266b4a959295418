/* launch
n = 1 << 20
size, local = (n,), (256,)
args = [zeros(n // 256), reals(n)]
*/
// The first reduction of the textbooks, with a remainder.
kernel void interleaved_reduce(global float *out, global const float *in) {
    local float sums[256];
    uint t = get_local_id(0);
    sums[t] = in[get_global_id(0)];
    for (uint s = 1; s < get_local_size(0); s *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t % (2 * s) == 0) sums[t] += sums[t + s];
    }
    if (t == 0) out[get_group_id(0)] = sums[0];
}
