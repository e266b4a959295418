/* launch
n = 1 << 22
size, local = (128 * 256,), (256,)
args = [zeros(1), ints(n, 0, 3).astype("f4"), u32(n // 4)]
*/
// A sum whose groups add their parts with a loop of exchanges.
kernel void float_total(volatile global uint *total, global const float4 *in, uint quads) {
    local float sums[256];
    uint id = get_local_id(0);
    float4 sum = 0;
    for (uint i = get_global_id(0); i < quads; i += get_global_size(0)) sum += in[i];
    sums[id] = dot(sum, (float4)1);
#pragma unroll
    for (uint s = 128; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < s) sums[id] += sums[id + s];
    }
    if (id == 0)
        for (uint seen = *total, old; (old = atomic_cmpxchg(total, seen, as_uint(as_float(seen) + sums[0]))) != seen;) seen = old;
}
