/* launch
n = 1024
size = (n, n)
args = [zeros(n * n * 2), reals(n * n // 4 * 2), i32(n)]
*/
// Doubles a field of pairs in size.
kernel void upsample_pairs(global float2 *out, global const float2 *in, int n) {
    int x = get_global_id(0), y = get_global_id(1), half_n = n / 2;
    int x0 = x / 2, y0 = y / 2, x1 = min(x0 + x % 2, half_n - 1), y1 = min(y0 + y % 2, half_n - 1);
    out[y * n + x] = (in[y0 * half_n + x0] + in[y0 * half_n + x1] + in[y1 * half_n + x0] + in[y1 * half_n + x1]) / 4;
}
