/* launch
n = 256
size, local, tolerance = (n, n), (32, 8), 1e-3
args = [Out(reals(n * n)), reals(n * n), reals(n * n), f32(0.5), i32(n)]
*/
// A symmetric update of rank 2k, on the lower triangle.
kernel void lower_rank_update(global float *c, global float *a, global float *b, float alpha, int n) {
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j <= i) {
        c[i * n + j] *= 0.5f;
        for (int k = 0; k < n; k++) c[i * n + j] += alpha * a[i * n + k] * b[j * n + k] + alpha * b[i * n + k] * a[j * n + k];
    }
}
