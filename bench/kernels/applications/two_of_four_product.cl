/* launch
m, k, n = 256, 512, 256
size, local = (n // 4, m), (16, 4)
args = [zeros(m * n), reals(m * k // 2, -1, 1), np.array([4, 8, 12, 9, 13, 14], "u1")[ints(m * k // 4, 0, 6)], reals(k * n, -1, 1), i32(k), i32(n // 4)]
*/
// A product whose left matrix keeps two of every four weights.
kernel void two_of_four_product(global float4 *C, global const float2 *values, global const uchar *meta, global const float4 *B, int K, int N4) {
    const int col = get_global_id(0), row = get_global_id(1);
    float4 acc = (float4)(0.0f);
    for (int g = 0; g < K / 4; ++g) {
        const uchar m = meta[row * (K / 4) + g];
        const float2 a = values[row * (K / 4) + g];
        acc += a.s0 * B[(4 * g + (m & 3)) * N4 + col];
        acc += a.s1 * B[(4 * g + (m >> 2)) * N4 + col];
    }
    C[row * N4 + col] = acc;
}
