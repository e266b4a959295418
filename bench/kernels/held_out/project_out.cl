/* launch
n = 1024
size, local = (n,), (256,)
args = [Out(reals(n * n)), zeros(n * n), reals(n * n), i32(10), i32(n)]
tolerance = 1e-3
*/
// One step of Gram-Schmidt, on each later column.
kernel void project_out(global float *a, global float *r, global const float *q, int k, int n) {
    int j = get_global_id(0);
    if (j > k && j < n) {
        r[k * n + j] = 0;
        for (int i = 0; i < n; i++) r[k * n + j] += q[i * n + k] * a[i * n + j] / n;
        for (int i = 0; i < n; i++) a[i * n + j] -= q[i * n + k] * r[k * n + j];
    }
}
