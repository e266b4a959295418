/* launch
n = 512
size, local = (n // 8, n // 8), (16, 16)
args = [zeros(n * n), reals(n * n), reals(n * n), i32(n)]
*/
// A tiled matrix product with 8x8 results for each work-item, 16 apart.
kernel void spread_tiles(global float *c, global const float *a, global const float *b, const int n) {
    const int x = get_local_id(0), y = get_local_id(1), row = 128 * get_group_id(0), column = 128 * get_group_id(1);
    local float left[16][128], right[128][18];
    float sum[8][8], kept[8];
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) sum[i][j] = 0;
    for (int t = 0; t < n; t += 16) {
        for (int l = 0; l < 8; l++) {
            int id = l * 256 + y * 16 + x, across = id % 128, k = id / 128;
            left[k][across] = a[(t + k) * n + row + across];
            right[across][k] = b[(t + k) * n + column + across];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) {
            for (int j = 0; j < 8; j++) kept[j] = right[y + 16 * j][k];
            for (int i = 0; i < 8; i++) {
                float value = left[k][x + 16 * i];
                for (int j = 0; j < 8; j++) sum[i][j] += value * kept[j];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) c[(column + y + 16 * j) * n + row + x + 16 * i] = sum[i][j];
}
