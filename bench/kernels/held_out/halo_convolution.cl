/* launch
n = 1024
size, local = (n, n), (16, 16)
args = [zeros(n * n), reals(n * n), reals(25), i32(n), i32(n)]
*/
// A 5x5 filter whose group first loads its tile and the halo around it.
kernel void halo_convolution(global float *out, global const float *in, constant float *taps, int width, int height) {
    local float tile[20][20];
    int lx = get_local_id(0), ly = get_local_id(1), x0 = get_group_id(0) * 16 - 2, y0 = get_group_id(1) * 16 - 2;
    for (int i = ly * 16 + lx; i < 400; i += 256) {
        int x = x0 + i % 20, y = y0 + i / 20;
        tile[i / 20][i % 20] = x >= 0 && y >= 0 && x < width && y < height ? in[y * width + x] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++) sum += taps[dy * 5 + dx] * tile[ly + dy][lx + dx];
    out[get_global_id(1) * width + get_global_id(0)] = sum;
}
