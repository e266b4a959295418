/* launch
n, m = 1 << 12, 300
size = (n,)
args = [zeros(n, "f8"), reals(n * m, 0, 1, "f8"), i32(m)]
*/
// The variance of each row, by Welford's method.
kernel void welford(global double *out, global const double *in, int m) {
    double mean = 0, squares = 0;
    for (int j = 0; j < m; j++) {
        double x = in[get_global_id(0) * m + j], delta = x - mean;
        mean += delta / (j + 1);
        squares += delta * (x - mean);
    }
    out[get_global_id(0)] = squares / m;
}
