/* launch
side, c = 56, 32
size = (c, side, side)
args = [zeros(side * side * c), reals(side * side * c), reals(9 * c * c), reals(c), i32(side), i32(c)]
*/
// A 3x3 convolution whose channels are innermost, with each filter's weights together.
kernel void channels_last(global float *out, global const float *in, global const float *weights, global const float *bias, int side, int channels) {
    int o = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
    float sum = bias[o];
    for (int ky = 0; ky < 3; ky++)
        for (int kx = 0; kx < 3; kx++) {
            int sy = y + ky - 1, sx = x + kx - 1;
            if (sy < 0 || sx < 0 || sy >= side || sx >= side) continue;
            for (int c = 0; c < channels; c++)
                sum += in[(sy * side + sx) * channels + c] * weights[((o * 3 + ky) * 3 + kx) * channels + c];
        }
    out[(y * side + x) * channels + o] = fmax(sum, 0);
}
