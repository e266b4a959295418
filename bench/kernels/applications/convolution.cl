/* launch
side, inputs, outputs = 56, 32, 32
size = (side, side, outputs)
args = [zeros(side * side * outputs), reals(side * side * inputs), reals(9 * inputs * outputs, -1, 1), i32(side), i32(inputs)]
tolerance = 1e-3
*/
// A padded 3x3 convolution layer with ReLU.
kernel void convolution(global float *out, global const float *in, global const float *weights, int side, int inputs) {
    int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    float sum = 0;
    for (int c = 0; c < inputs; c++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++) {
                int u = x + i - 1, v = y + j - 1;
                if (u >= 0 && u < side && v >= 0 && v < side)
                    sum += in[(c * side + v) * side + u] * weights[((filter * inputs + c) * 3 + j) * 3 + i];
            }
    out[(filter * side + y) * side + x] = fmax(sum, 0.0f);
}
