/* launch
n, m = 4096, 128
size = (n,)
args = [zeros(n * m, "f8"), reals(n * m, -1, 0, "f8"), reals(n * m, 3, 4, "f8"), reals(n * m, 0, 1, "f8")]
*/
// The Thomas algorithm, with one system for each work-item.
#define M 128
kernel void tridiagonal(global double *x, global const double *side, global const double *diagonal, global const double *right) {
    int base = get_global_id(0) * M;
    double c[M], d[M];
    c[0] = side[base] / diagonal[base];
    d[0] = right[base] / diagonal[base];
    for (int i = 1; i < M; i++) {
        double w = 1 / (diagonal[base + i] - side[base + i] * c[i - 1]);
        c[i] = side[base + i] * w;
        d[i] = (right[base + i] - side[base + i] * d[i - 1]) * w;
    }
    double next = 0;
    for (int i = M - 1; i >= 0; i--) x[base + i] = next = d[i] - c[i] * next;
}
