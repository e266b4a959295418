/* launch
n, depth = 256, 64
size, local = (n, n), (32, 8)
args = [zeros(n * n * depth), reals(n * n * depth), i32(n), i32(depth)]
*/
// A stencil whose work-items walk along the third dimension, a plane in local memory at a time.
kernel void marching_stencil(global float *out, global const float *in, int n, int depth) {
    local float plane[10][34];
    int x = get_global_id(0), y = get_global_id(1), lx = get_local_id(0) + 1, ly = get_local_id(1) + 1, at = y * n + x;
    float behind = 0, here = in[at];
    for (int z = 0; z < depth - 1; z++, at += n * n) {
        float ahead = in[at + n * n];
        barrier(CLK_LOCAL_MEM_FENCE);
        plane[ly][lx] = here;
        if (lx == 1) plane[ly][0] = x > 0 ? in[at - 1] : 0;
        if (lx == 32) plane[ly][33] = x < n - 1 ? in[at + 1] : 0;
        if (ly == 1) plane[0][lx] = y > 0 ? in[at - n] : 0;
        if (ly == 8) plane[9][lx] = y < n - 1 ? in[at + n] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[at] = 0.4f * here + 0.1f * (behind + ahead + plane[ly][lx - 1] + plane[ly][lx + 1] + plane[ly - 1][lx] + plane[ly + 1][lx]);
        behind = here, here = ahead;
    }
}
