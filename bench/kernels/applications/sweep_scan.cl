/* launch
n = 1 << 20
size, local = (n // 2,), (128,)
args = [zeros(n, "u4"), ints(n, 0, 16, "u4")]
*/
// The work-efficient scan, with its up-sweep and down-sweep.
kernel void sweep_scan(global uint *out, global const uint *in) {
    local uint t[256];
    int lane = get_local_id(0), i = get_global_id(0), step = 1;
    t[2 * lane] = in[2 * i], t[2 * lane + 1] = in[2 * i + 1];
    for (int active = 128; active > 0; active >>= 1, step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < active)
            t[step * (2 * lane + 2) - 1] += t[step * (2 * lane + 1) - 1];
    }
    if (lane == 0)
        t[255] = 0;
    for (int active = 1; active < 256; active *= 2) {
        step >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < active) {
            int left = step * (2 * lane + 1) - 1, right = left + step;
            uint carried = t[left];
            t[left] = t[right], t[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2 * i] = t[2 * lane], out[2 * i + 1] = t[2 * lane + 1];
}
