/* launch
n = 1 << 19
size, local = (n // 2,), (256,)
args = [zeros(n, "u4"), ints(n, 0, 1 << 30, "u4")]
*/
// Sorts 512 keys in local memory, with each work-item on one pair.
kernel void local_sort(global uint *out, global const uint *in) {
    local uint keys[512];
    uint i = get_local_id(0), base = get_group_id(0) * 512;
    keys[i] = in[base + i];
    keys[i + 256] = in[base + i + 256];
    for (uint size = 2; size <= 512; size <<= 1)
        for (uint stride = size / 2; stride > 0; stride >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint at = 2 * i - (i & (stride - 1)), a = keys[at], b = keys[at + stride];
            if ((a > b) == ((i & (size / 2)) == 0)) {
                keys[at] = b;
                keys[at + stride] = a;
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + i] = keys[i];
    out[base + i + 256] = keys[i + 256];
}
