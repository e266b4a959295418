/* launch
n = 256
size = (n // 16, n)
args = [zeros(n * n), reals(n * n), reals(n * n), i32(n)]
*/
// A matrix product that its author has vectorized with float16.
kernel void wide_vectors(global float *c, global const float *a, global const float *b, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float16 sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * vload16(x, b + k * n);
    vstore16(sum, x, c + y * n);
}
