/* launch
n = 1 << 12
size, local = (n,), (128,)
args = [zeros(n), np.linspace(0, 1, n, dtype="f4"), reals(n, 0, 1), reals(n), i32(n)]
*/
// Resampling in a particle filter, by linear search.
kernel void find_in_weights(global float *out, global const float *cumulative, global const float *draw, global const float *x, int n) {
    int i = get_global_id(0), found = -1;
    if (i < n) {
        for (int j = 0; j < n; j++)
            if (cumulative[j] >= draw[i]) { found = j; break; }
        out[i] = x[found == -1 ? n - 1 : found];
    }
}
