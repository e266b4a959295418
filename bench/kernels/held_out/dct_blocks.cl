/* launch
w, h = 1280, 720
basis = np.cos(np.outer(np.arange(8), 2 * np.arange(8) + 1) * np.pi / 16) / 2
basis[0] /= np.sqrt(2)
size, local, outliers = (w, h), (8, 8), 0.001
args = [zeros(w * h, "i2"), ints(w * h, 0, 256, "u1"), basis.astype("f4"), reals(64, 4, 40), i32(w)]
*/
// The cosine transform and quantization of an image's 8x8 blocks.
kernel void dct_blocks(global short *levels, global const uchar *pixels, constant float *basis,
                       constant float *steps, int width) {
    local float block[8][8], columns[8][8];
    int u = get_local_id(0), v = get_local_id(1), at = get_global_id(1) * width + get_global_id(0);
    block[v][u] = pixels[at] - 128.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < 8; k++)
        sum += basis[v * 8 + k] * block[k][u];
    columns[v][u] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (int k = 0; k < 8; k++)
        sum += columns[v][k] * basis[u * 8 + k];
    levels[at] = convert_short_sat_rte(sum / steps[v * 8 + u]);
}
