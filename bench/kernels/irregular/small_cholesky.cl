/* launch
n = 1 << 15
size = (n,)
args = [zeros(36 * n, "f8"), (reals(36 * n, 0, 0.1, "f8").reshape(n, 6, 6) + np.eye(6)).ravel(), i32(6)]
*/
// Factors many small matrices in place in global memory.
kernel void small_cholesky(global double *l, global const double *a, int m) {
    size_t first = get_global_id(0) * m * m;
    l += first, a += first;
    for (int i = 0; i < m; i++)
        for (int j = 0; j <= i; j++) {
            double sum = a[i * m + j];
            for (int k = 0; k < j; k++) sum -= l[i * m + k] * l[j * m + k];
            l[i * m + j] = i == j ? sqrt(sum) : sum / l[j * m + j];
        }
}
