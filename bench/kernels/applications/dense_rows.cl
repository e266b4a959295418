/* launch
n = 1 << 14
size, local = (n,), (64,)
args = [zeros(n * 48), reals(n * 32), reals(48 * 32, -1, 1), i32(48)]
tolerance = 1e-3
*/
// A dense layer, with a work-item for each sample.
kernel void dense_rows(global float *out, global const float *x, global const float *w, int outputs) {
    uint i = get_global_id(0);
    for (int o = 0; o < outputs; o++) {
        float s = 0;
        for (int j = 0; j < 32; j++) s += x[i * 32 + j] * w[o * 32 + j];
        out[o * get_global_size(0) + i] = fmax(s, 0);
    }
}
