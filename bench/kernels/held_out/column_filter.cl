/* launch
n = 1024
size, local = (n, n // 4), (32, 8)
args = [zeros(n * n), reals(n * n), reals(17), i32(n)]
*/
// The column pass of a separable filter, with a halo in local memory.
kernel void column_filter(global float *out, global const float *in, constant float *weights, int n) {
    local float tile[32][49];
    int lx = get_local_id(0), ly = get_local_id(1), x = get_global_id(0), top = get_group_id(1) * 32;
    for (int i = ly; i < 48; i += 8) {
        int y = top + i - 8;
        tile[lx][i] = y >= 0 && y < n ? in[y * n + x] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = ly; i < 32; i += 8) {
        float sum = 0;
        for (int k = 0; k <= 16; k++) sum += weights[k] * tile[lx][i + k];
        out[(top + i) * n + x] = sum;
    }
}
