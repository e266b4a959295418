/* launch
w, c = 56, 128
size = (c, w, w)
args = [zeros(w * w * c), reals(w * w * c), reals(9 * c), i32(w), i32(c), i32(3)]
*/
// A depthwise convolution with channels last, padding and a clamp.
kernel void depthwise(global float *out, global const float *in, global const float *weights, int side, int channels, int k) {
    int c = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
    float sum = 0;
    for (int j = 0; j < k; j++)
        for (int i = 0; i < k; i++) {
            int u = x + i - k / 2, v = y + j - k / 2;
            if (u >= 0 && v >= 0 && u < side && v < side) sum += in[(v * side + u) * channels + c] * weights[(j * k + i) * channels + c];
        }
    out[(y * side + x) * channels + c] = clamp(sum, 0.0f, 6.0f);
}
