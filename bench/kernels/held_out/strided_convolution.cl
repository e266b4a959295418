/* launch
side, inputs, outputs = 56, 16, 32
size = (side * side * outputs // 4,)
args = [zeros(side * side * outputs // 4), reals(side * side * inputs), reals(25 * inputs * outputs), i32(side), i32(inputs), i32(5), i32(2), i32(2)]
*/
// A general convolution layer over a flat range, with every size an argument.
kernel void strided_convolution(global float *out, global const float *in, global const float *weights, int side, int inputs, int k, int stride, int pad) {
    int i = get_global_id(0), small = (side + 2 * pad - k) / stride + 1, x = i % small, y = i / small % small, o = i / (small * small);
    float sum = 0;
    for (int c = 0; c < inputs; c++)
        for (int ky = 0; ky < k; ky++)
            for (int kx = 0; kx < k; kx++) {
                int v = y * stride - pad + ky, u = x * stride - pad + kx;
                if (v >= 0 && v < side && u >= 0 && u < side) sum += in[(c * side + v) * side + u] * weights[((o * inputs + c) * k + ky) * k + kx];
            }
    out[i] = sum > 0 ? sum : 0.1f * sum;
}
