/* launch
n = 512
size, local = (n // 4, n // 4), (8, 8)
args = [zeros(n * n), reals(n * n), reals(n * n), i32(n)]
*/
// Each work-item keeps a 4x4 block of the product in float4 values.
kernel void blocked_product(global float4 *c, global const float4 *a, global const float4 *b, int n) {
    int x = get_global_id(0), y = get_global_id(1), quads = n / 4;
    float4 sum[4] = {0, 0, 0, 0};
    for (int k = 0; k < quads; k++)
        for (int r = 0; r < 4; r++) {
            float4 left = a[(4 * y + r) * quads + k];
            sum[r] += left.x * b[4 * k * quads + x] + left.y * b[(4 * k + 1) * quads + x]
                    + left.z * b[(4 * k + 2) * quads + x] + left.w * b[(4 * k + 3) * quads + x];
        }
    for (int r = 0; r < 4; r++)
        c[(4 * y + r) * quads + x] = sum[r];
}
