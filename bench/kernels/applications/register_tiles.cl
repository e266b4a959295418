/* launch
n = 512
size, local = (n // 4, n // 4), (16, 16)
args = [zeros(n * n), reals(n * n), reals(n * n), i32(n)]
*/
// A matrix product with tiles in local memory, and 4x4 results for each work-item.
kernel void register_tiles(global float *c, global const float *a, global const float *b, int n) {
    local float left[16][64], right[16][64];
    int x = get_local_id(0), y = get_local_id(1), row = 64 * get_group_id(1), column = 64 * get_group_id(0);
    float sum[4][4] = {0};
    for (int t = 0; t < n; t += 16) {
        for (int i = 0; i < 4; i++) {
            left[x][y + 16 * i] = a[(row + y + 16 * i) * n + t + x];
            right[y][x + 16 * i] = b[(t + y) * n + column + x + 16 * i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += left[k][4 * y + i] * right[k][4 * x + j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(row + 4 * y + i) * n + column + 4 * x + j] = sum[i][j];
}
