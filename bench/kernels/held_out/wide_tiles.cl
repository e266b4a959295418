/* launch
n = 512
size, local = (n // 4, n), (8, 32)
args = [zeros(n * n), reals(n * n), reals(n * n), i32(n)]
*/
// A tiled matrix product over float4 values.
kernel void wide_tiles(global float4 *c, global const float4 *a, global const float4 *b, const int n) {
    const int x = get_local_id(0), y = get_local_id(1), row = get_global_id(0), column = get_global_id(1);
    local float4 left[32][8], right[32][8];
    float4 sum = 0;
    for (int t = 0; t < n / 32; t++) {
        left[y][x] = a[(32 * t + y) * (n / 4) + row];
        right[y][x] = b[column * (n / 4) + 8 * t + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 8; k++) {
            float4 factors = right[y][k];
            sum += left[4 * k][x] * factors.x;
            sum += left[4 * k + 1][x] * factors.y;
            sum += left[4 * k + 2][x] * factors.z;
            sum += left[4 * k + 3][x] * factors.w;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[column * (n / 4) + row] = sum;
}
