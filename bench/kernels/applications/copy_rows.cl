/* launch
n, width = 8192, 500
size = (n,)
args = [zeros(n * width, "u1"), ints(n * width, 0, 256, "u1"), np.random.default_rng(1).permutation(n).astype("i4"), i32(width)]
*/
// Reorders records of bytes.
kernel void copy_rows(global uchar *out, global const uchar *in, global const int *order, int width) {
    int i = get_global_id(0), from = order[i];
    for (int k = 0; k < width; k++) out[i * width + k] = in[from * width + k];
}
