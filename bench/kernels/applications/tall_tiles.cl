/* launch
n = 512
size, local = (n, n // 8), (32, 4)
args = [zeros(n * n), reals(n * n), reals(n * n), i32(n)]
*/
// A tiled matrix product in which each work-item has eight results of one column.
#define TILE 32
#define WORK 8
kernel void tall_tiles(global float *c, global const float *a, global const float *b, const int n) {
    const int x = get_local_id(0), y = get_local_id(1), row = TILE * get_group_id(0) + x, column = TILE * get_group_id(1) + y;
    local float left[TILE][TILE], right[TILE][TILE];
    float sum[WORK];
    for (int w = 0; w < WORK; w++) sum[w] = 0;
    for (int t = 0; t < n / TILE; t++) {
        for (int w = 0; w < WORK; w++) {
            left[y + 4 * w][x] = a[(TILE * t + y + 4 * w) * n + row];
            right[y + 4 * w][x] = b[(column + 4 * w) * n + TILE * t + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            for (int w = 0; w < WORK; w++) sum[w] += left[k][x] * right[y + 4 * w][k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int w = 0; w < WORK; w++) c[(column + 4 * w) * n + row] = sum[w];
}
